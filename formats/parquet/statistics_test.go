package parquet

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"

	"github.com/mrql/mrql/internal/testing/testenv"
)

// kept returns a digit for each row group: 1 if it would be read.
func kept(d format.Dataset, column int, relation format.Relation, values ...vector.Value) (digits string) {
	options := format.ScanOptions{Conditions: []format.Condition{{Column: column, Relation: relation, Values: values}}}
	_ = d.(*dataset).eachGroup(context.Background(), options, func(_ int, _ *file, _ int, wanted bool) { digits += string(rune('0' + vector.Bit(wanted))) })
	return digits
}

// The columns of groups.parquet.
const (
	signedColumn = iota
	unsignedColumn
	floatColumn
	textColumn
	decimalColumn
	dateColumn
	boolColumn
)

func TestSkipping(t *testing.T) {
	d := mustOpen(t, fixture(t, "groups"))
	integer, text := vector.IntValue, vector.TextValue
	double := func(x float64) vector.Value { return vector.Value{Type: vector.Double.Type(), Float: x} }
	for _, c := range []struct {
		column   int
		relation format.Relation
		value    vector.Value
		want     string
	}{
		{signedColumn, format.Equal, integer(3), "010"},
		{signedColumn, format.NotEqual, integer(3), "100"},
		{signedColumn, format.Less, integer(3), "100"},
		{signedColumn, format.LessOrEqual, integer(3), "110"},
		{signedColumn, format.Greater, integer(2), "010"},
		{signedColumn, format.GreaterOrEqual, vector.Value{Type: vector.DecimalType(1), Int: 21}, "010"},
		{signedColumn, format.IsNull, integer(0), "111"},
		{signedColumn, format.IsNotNull, integer(0), "110"},
		{unsignedColumn, format.Greater, integer(math.MaxInt64), "110"},
		{unsignedColumn, format.Less, integer(1), "001"},
		{floatColumn, format.Greater, double(100), "111"},
		{floatColumn, format.NotEqual, double(1), "111"},
		{floatColumn, format.Equal, double(math.NaN()), "111"},
		{floatColumn, format.Equal, double(0), "010"},
		{floatColumn, format.Less, double(5), "110"},
		{textColumn, format.Greater, text("z"), "100"},
		{textColumn, format.Equal, text(""), "010"},
		{decimalColumn, format.Less, integer(0), "100"},
		{dateColumn, format.Greater, vector.Value{Type: vector.Timestamp.Type(), Int: 3*calendar.Day - 1}, "011"},
		{boolColumn, format.Equal, vector.BoolValue(true), "101"},
	} {
		if got := kept(d, c.column, c.relation, c.value); got != c.want {
			t.Errorf("%+v: kept %s", c, got)
		}
	}
}

func TestOlderStatisticsServeOnlyForSignedNumbers(t *testing.T) {
	d := mustOpen(t, fixture(t, "groups"))
	f, _ := d.(*dataset).footer(t.Context(), 0)
	f.Ordered = false
	for _, g := range f.Groups {
		for i := range g.Chunks {
			s := &g.Chunks[i].Statistics
			*s = meta.Statistics{Min: s.MinValue, Max: s.MaxValue}
		}
	}
	wantLines(t, []string{
		kept(d, signedColumn, format.Equal, vector.IntValue(3)), kept(d, unsignedColumn, format.Equal, vector.IntValue(0)),
		kept(d, textColumn, format.Equal, vector.TextValue("x")), kept(d, decimalColumn, format.Equal, vector.IntValue(5)),
	}, "011", "111", "111", "111")
}

func TestSkippingLosesNoRow(t *testing.T) {
	r, skipped := rand.New(rand.NewPCG(3, 3)), 0
	for range testenv.Pick(60, 300) {
		kind := scalarTypes[r.IntN(len(scalarTypes))]
		v, constants := randomValues(r, kind, 1+r.IntN(1<<r.IntN(8)), 40), randomValues(r, kind, 10, 40)
		d := mustOpen(t, written(t, "none", vectortest.Batch(v)))
		for k := range constants.Len() {
			for relation := format.Equal; relation < format.IsNull && !constants.IsNull(k); relation++ {
				if kept(d, 0, relation, constants.Value(k)) == "1" {
					continue
				}
				skipped++
				for row := range v.Len() {
					order := v.Compare(row, constants, k)
					if !v.IsNull(row) && []bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}[relation] {
						t.Fatalf("relation %d to %s skips %s", relation, constants.Value(k), v.Value(row))
					}
				}
			}
		}
	}
	if skipped < testenv.Pick(150, 1000) {
		t.Errorf("only %d conditions skipped anything", skipped)
	}
}
