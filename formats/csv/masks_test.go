package csv

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

func (p *parser) dump(result records.Result) (values []any) {
	values = append(values, result.Rows, result.Used, result.Fault == nil)
	for row := range result.Rows {
		values = append(values, p.Start(row))
	}
	for column := range p.Width {
		texts := infer.Texts{Vector: new(vector.Vector)}
		p.Cells(column, vector.Sequence(nil, 0, result.Rows), &texts)
		for row := range result.Rows {
			values = append(values, texts.Value(row), len(texts.Quoted) > 0 && texts.Quoted[row])
		}
	}
	return values
}

// Whatever the masks accept, they cut as the byte-wise path does.
func TestGridEqualsRecords(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	plain := []string{"", "a", " b", "c ", "é", strings.Repeat("d", 61), `"e,f"`, `""`, `"g""h"`, "\"i\r\nj\"", `" "`}
	const noise = "\",\r\n \xff"
	grids := 0
	for round := range 5000 {
		width, ends := 1+r.IntN(3), []string{"\n", "\r\n"}[:1+r.IntN(2)]
		stride, choices, rows := width+r.IntN(4)/3, plain[:2+r.IntN(len(plain)-1)], 1+r.IntN(12)
		if round%100 == 0 {
			rows = 2000 // several tiles
		}
		var data []byte
		for range rows {
			for i := range width {
				data = append(append(data, ","[:min(i, 1)]...), choices[r.IntN(len(choices))]...)
			}
			data = append(append(data, ","[:stride-width]...), ends[r.IntN(len(ends))]...)
		}
		if r.IntN(2) == 0 {
			data = slices.Insert(data, r.IntN(len(data)), noise[r.IntN(len(noise))])
		}
		d := dialect{Delimiter: ",", Quote: '"', Escape: '"', Trim: r.IntN(2) == 0}
		p := parser{data: data, layout: &layout{dialect: d, Width: width, Stride: stride, Widest: stride, Fields: format.FieldMap{Count: 3}}}
		got := p.dump(p.parseBody(data, false))
		if !p.isGrid {
			continue
		}
		grids, p.isGrid = grids+1, false
		if want := p.dump(p.parseRecords(data, false)); !slices.Equal(got, want) {
			t.Fatalf("%q gives\n%v by masks, and\n%v by bytes", data, got, want)
		}
	}
	if grids < 2500 {
		t.Errorf("only %d windows were grids", grids)
	}
}
