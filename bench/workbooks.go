package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mrql/mrql/internal/testing/shapes"
)

// invoicesCSV has the rows of the workbooks, for DuckDB, which needs an extension to read those.
var invoicesCSV = dataset{name: "invoices.csv", header: "id,day,customer,amount\n", rows: 1_000_000, fixed: true, shape: invoiceRows}

var workbookWorkloads = []workload{workbookWorkload("xlsx-shared", true), workbookWorkload("xlsx-inline", false)}

func invoiceRows(r *rand.Rand) appendRow {
	return func(buf []byte, i int) []byte {
		day := time.Date(2024, 1, 1+r.IntN(1000), 0, 0, 0, 0, time.UTC)
		return fmt.Appendf(buf, "%d,%s,Customer %d,%d.%02d\n", i+1, day.Format(time.DateOnly), r.IntN(50_000), r.IntN(1000), r.IntN(100))
	}
}

func workbookWorkload(name string, shared bool) workload {
	input := dataset{name: "invoices-" + name + ".xlsx", generate: func(dir, staged string, _ float64) error {
		text, err := os.ReadFile(filepath.Join(dir, invoicesCSV.name))
		if err != nil {
			return err
		}
		return writeInvoices(staged, string(text), shared)
	}}
	query := func(d dataset) string {
		return `SELECT day, COUNT(*) AS n, MAX(id) AS id, SUM(length(customer)) AS customer, AVG(amount) AS amount FROM '` + d.name + `' GROUP BY day`
	}
	return workload{
		name: name, inputs: []dataset{invoicesCSV, input}, answer: shape{keys: 1},
		sql: query(input), duckdb: []string{query(invoicesCSV)}, onlyOracle: true,
		polars: []string{`pl.read_excel('` + input.name + `', engine='calamine').lazy().group_by('day').agg(pl.len().alias('n'), pl.max('id'), pl.col('customer').str.len_chars().sum(), pl.mean('amount'))`},
	}
}

// writeInvoices spells rows as Excel does, with 17 digits for a fraction. Its texts are shared strings, and those of many libraries are inline.
func writeInvoices(path, csv string, shared bool) error {
	var texts []string
	numbers := map[string]int{}
	textCell := func(text string) string {
		if !shared {
			return ` t="inlineStr"><is><t>` + text + "</t></is></c>"
		}
		if _, known := numbers[text]; !known {
			numbers[text], texts = len(texts), append(texts, text)
		}
		return fmt.Sprintf(` t="s"><v>%d</v></c>`, numbers[text])
	}
	return shapes.WriteWorkbook(path, func(w *bufio.Writer) {
		fmt.Fprintf(w, `<dimension ref="A1:D%d"/><sheetData>`, strings.Count(csv, "\n"))
		row := 0
		for line := range strings.Lines(csv) {
			f := strings.Split(strings.TrimSpace(line), ",")
			if row++; row == 1 {
				f = []string{textCell(f[0]), textCell(f[1]), textCell(f[2]), textCell(f[3])}
			} else {
				const daysTo1970 = 25569
				day, _ := time.Parse(time.DateOnly, f[1])
				amount, _ := strconv.ParseFloat(f[3], 64)
				stored := strconv.FormatFloat(amount, 'g', 17, 64)
				f = []string{"><v>" + f[0] + "</v></c>", fmt.Sprintf(` s="1"><v>%d</v></c>`, day.Unix()/(24*60*60)+daysTo1970), textCell(f[2]), "><v>" + stored + "</v></c>"}
			}
			fmt.Fprintf(w, `<row r="%d" spans="1:4" x14ac:dyDescent="0.25"><c r="A%[1]d"%[2]s<c r="B%[1]d"%[3]s<c r="C%[1]d"%[4]s<c r="D%[1]d"%[5]s</row>`, row, f[0], f[1], f[2], f[3])
		}
		fmt.Fprint(w, "</sheetData>")
	}, func(w *bufio.Writer) {
		for _, text := range texts {
			fmt.Fprintf(w, "<si><t>%s</t></si>", text)
		}
	})
}
