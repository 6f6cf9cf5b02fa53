//go:build excelize

// These tests hold the writer to another library, which takes long to compile.

package xlsx

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func TestCellNamesAgreeWithExcelize(t *testing.T) {
	for column := 1; column <= maxColumns; column++ {
		name, err := excelize.CoordinatesToCellName(column, 7, column%2 == 0)
		noError(t, err)
		if got, row, err := parseCellName(name); got != column || row != 7 || err != nil || columnLetters(column)+"7" != strings.ReplaceAll(name, "$", "") {
			t.Fatalf("%s is column %d, row %d (error %v), and column %d is %s", name, got, row, err, column, columnLetters(column))
		}
	}
}

func TestHeaderIsBoldAndFrozen(t *testing.T) {
	name := strings.Repeat("n", 30)
	book, err := excelize.OpenReader(bytes.NewReader(written(t, vectortest.Batch(vectortest.Column(1), vectortest.Column("x")), "a", name)))
	noError(t, err)
	for cell, bold := range map[string]bool{"B1": true, "B2": false} {
		index, _ := book.GetCellStyle("Sheet1", cell)
		if style, err := book.GetStyle(index); err != nil || style.Font.Bold != bold {
			t.Errorf("%s has the style %+v (error %v)", cell, style, err)
		}
	}
	panes, _ := book.GetPanes("Sheet1")
	if width, _ := book.GetColWidth("Sheet1", "B"); !panes.Freeze || panes.YSplit != 1 || width < float64(len(name)) {
		t.Errorf("the panes are %+v, and the column is %v wide", panes, width)
	}
}

func TestCellsHaveExcelsTypes(t *testing.T) {
	value := func(kind vector.Kind, x int64) vector.Value { return vector.Value{Type: kind.Type(), Int: x} }
	for _, c := range []struct {
		value vector.Value
		shown string
		text  bool
	}{
		{vector.TextValue("=SUM(A1:A9)"), "=SUM(A1:A9)", true},
		{vector.IntValue(999_999_999_999_999), "999999999999999", false},
		{vector.IntValue(1_000_000_000_000_001), "1000000000000001", true},
		{vector.Value{Type: vector.DecimalType(2), Int: 150}, "1.50", false},
		{vector.Value{Type: vector.DecimalType(17), Int: 15e16}, "1.5", false},
		{vector.Value{Type: vector.Double.Type(), Float: math.Inf(1)}, "inf", true},
		{value(vector.Date, 20484), "2026-01-31", false},
		{value(vector.Date, calendar.Days(1899, 1, 1)), "1899-01-01", true},
		{value(vector.Timestamp, calendar.Hour), "1970-01-01 01:00:00", false},
		{value(vector.Timestamp, 1), "1970-01-01 00:00:00.000001", true},
	} {
		book, err := excelize.OpenReader(bytes.NewReader(written(t, vectortest.Batch(c.value.Repeat(1)), "a")))
		noError(t, err)
		shown, _ := book.GetCellValue("Sheet1", "A2")
		kind, _ := book.GetCellType("Sheet1", "A2")
		formula, _ := book.GetCellFormula("Sheet1", "A2")
		if shown != c.shown || (kind == excelize.CellTypeInlineString) != c.text || formula != "" {
			t.Errorf("%s shows as %q, of type %d, with the formula %q", c.value, shown, kind, formula)
		}
	}
}

func TestWhatExcelizeSavesIsRead(t *testing.T) {
	rows := [][]any{{"name", "n", "at", "ok"}, {"a<b", 1.5, time.Date(2026, 1, 31, 9, 30, 0, 0, time.UTC), true}, {"é", 2, nil, false}}
	for _, streams := range []bool{false, true} {
		book := excelize.NewFile()
		stream, err := book.NewStreamWriter("Sheet1")
		if noError(t, err); !streams {
			book = excelize.NewFile()
		}
		for i, row := range rows {
			if cell := "B" + strconv.Itoa(i+2); streams {
				noError(t, stream.SetRow(cell, row))
			} else {
				noError(t, book.SetSheetRow("Sheet1", cell, &row))
			}
		}
		noError(t, stream.Flush())
		file, err := book.WriteToBuffer()
		noError(t, err)
		wantLines(t, read(t, nil, file.Bytes()), "name VARCHAR|n DECIMAL(38,1)|at TIMESTAMP|ok BOOLEAN", "a<b|1.5|2026-01-31 09:30:00|true", "é|2.0|NULL|false")
	}
}
