package parquet

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

func allRows(t *testing.T, d format.Dataset, options format.ScanOptions) *vector.Batch {
	t.Helper()
	all := new(vector.Batch)
	noError(t, scanAll(t, d, options, func(b *vector.Batch) error { all.Append(b, nil); return nil }))
	return all
}

// passing returns the rows that pass a condition, as text.
func passing(rows *vector.Batch, c format.Condition) (passed []string) {
	constant := c.Values[0].Repeat(1)
	for i, text := range vectortest.Rows(rows) {
		v := rows.Columns[c.Column]
		if order := v.Compare(i, constant, 0); !v.IsNull(i) && []bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}[c.Relation] {
			passed = append(passed, text)
		}
	}
	return passed
}

func TestIndexesSkipRowsButLoseNone(t *testing.T) {
	r, d := rand.New(rand.NewPCG(7, 7)), mustOpen(t, fixture(t, "indexes"))
	all := allRows(t, d, format.ScanOptions{})
	for column, most := range []int{100, 400, 450} { // the rows that an equality should read on average
		read, equalities := 0, 0
		for round := range testenv.Pick(18, 60) {
			value := all.Columns[column].Value(r.IntN(all.Len))
			if value.Null {
				continue
			}
			c := format.Condition{Column: column, Relation: format.Relation(round % 6 * (round / 6 % 2)), Values: []vector.Value{value}}
			got := allRows(t, d, format.ScanOptions{Conditions: []format.Condition{c}, SplitSize: 1 + r.IntN(400), BatchSize: r.IntN(50)})
			if wantLines(t, passing(got, c), passing(all, c)...); c.Relation == format.Equal {
				read, equalities = read+got.Len, equalities+1
			}
		}
		if read > most*equalities {
			t.Errorf("an equality on column %d reads %d rows", column, read/equalities)
		}
	}
}

func TestBloomFiltersOfDuckDB(t *testing.T) {
	testenv.DuckDB(t)
	t.Chdir(t.TempDir())
	out, err := exec.CommandContext(t.Context(), "duckdb", "-c", `COPY (
		SELECT n::TINYINT, n::INTEGER, n::BIGINT, n::DECIMAL(4,1), n::DECIMAL(18,3), DATE '1970-01-01' + n::INTEGER, make_timestamp(n), make_timestamp_ns(n), 'a' || n, md5(n::VARCHAR)::UUID
		FROM (SELECT i % 4 * 2 + i // 2048 - 4 AS n FROM range(4096) t(i))) TO 'a.parquet' (ROW_GROUP_SIZE 2048)`).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	data, err := os.ReadFile("a.parquet")
	noError(t, err)
	d := mustOpen(t, data)
	all := allRows(t, d, format.ScanOptions{})
	for column, v := range all.Columns {
		for _, row := range []int{1, 2, 2048, 2050} {
			got := allRows(t, d, format.ScanOptions{Conditions: []format.Condition{{Column: column, Values: []vector.Value{v.Value(row)}}}})
			if got.Len != 2048 || got.Columns[column].Value(row%2048) != v.Value(row) {
				t.Errorf("%s = %s reads %d rows", v.Type, v.Value(row), got.Len)
			}
		}
	}
}

func TestExtremesAreExactOrUnknown(t *testing.T) {
	r, answered := rand.New(rand.NewPCG(8, 8)), 0
	for range testenv.Pick(50, 200) {
		kind := scalarTypes[r.IntN(len(scalarTypes))]
		a, b := randomValues(r, kind, 1+r.IntN(4), 40), randomValues(r, kind, 1+r.IntN(4), 40)
		d := mustOpen(t, written(t, "", vectortest.Batch(a)), written(t, "", vectortest.Batch(b))).(format.Grouped)
		least, most, known := d.Extremes(nil, 0)
		if !known {
			continue
		}
		a.Append(b, nil)
		rows := slices.DeleteFunc(vector.Sequence(nil, 0, a.Len()), func(i int32) bool { return a.IsNull(int(i)) })
		slices.SortFunc(rows, func(i, j int32) int { return a.Compare(int(i), a, int(j)) })
		if answered++; len(rows) == 0 && (!least.Null || !most.Null) || len(rows) > 0 && (least != a.Value(int(rows[0])) || most != a.Value(int(rows[len(rows)-1]))) {
			t.Fatalf("got %s and %s of %s", least, most, vectortest.Rows(vectortest.Batch(a)))
		}
	}
	if answered < testenv.Pick(10, 50) {
		t.Errorf("only %d had extremes", answered)
	}
}
