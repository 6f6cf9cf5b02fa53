package parquet

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

var scalarTypes = append(lists.Map([]vector.Kind{
	vector.Boolean, vector.Date, vector.Time, vector.Timestamp, vector.TimestampTZ, vector.TimestampNS, vector.TimestampTZNS,
	vector.Blob, vector.UUID, vector.BigInt, vector.Double, vector.Varchar,
}, vector.Kind.Type), vector.DecimalType(2))

func randomType(r *rand.Rand, depth int, leaves []vector.Type) vector.Type {
	switch r.IntN(4) * min(depth, 1) {
	case 1:
		return vector.ListType(randomType(r, depth-1, leaves))
	case 2:
		return vector.MapType(leaves[r.IntN(len(leaves))], randomType(r, depth-1, leaves))
	case 3:
		fields := make([]vector.Column, 1+r.IntN(3))
		for i := range fields {
			fields[i] = vector.Column{Name: []string{"z", "a.b", "list"}[i], Type: randomType(r, depth-1, leaves)}
		}
		return vector.StructType(fields...)
	}
	return leaves[r.IntN(len(leaves))]
}

// randomValues returns values that are sound in their types, which those of vectortest need not be.
func randomValues(r *rand.Rand, t vector.Type, n, variety int) *vector.Vector {
	v := vectortest.Random(r, t.Transform(func(leaf vector.Type) vector.Type {
		if leaf.Kind.HasBytes() {
			return vector.Varchar.Type()
		}
		return leaf
	}), n, variety)
	makeSound(v, t)
	return v
}

func makeSound(v *vector.Vector, t vector.Type) {
	v.Type = t
	for i, field := range t.All() {
		makeSound(v.Children[i], field.Type)
	}
	for i := range v.Len() {
		switch kind := t.Kind; {
		case v.IsNull(i):
		case kind == vector.Map: // keys must differ, and not be NULL
			keys, entries := v.Elements().Children[0], &v.Spans[i]
			for at := int(entries.Start); at < int(entries.End); at++ {
				if keys.IsNull(at) || at > int(entries.Start) && keys.Compare(at-1, keys, at) >= 0 {
					entries.End = uint32(at)
				}
			}
		case kind == vector.Varchar:
			v.SetText(i, bytes.ToValidUTF8(v.Text(i), []byte("é")))
		case kind == vector.JSON:
			v.EndText(i, fmt.Appendf(v.Data, `[%d,"a"]`, len(v.Text(i))))
		case kind == vector.UUID:
			sum := sha256.Sum256(v.Text(i))
			v.EndText(i, vector.AppendUUID(v.Data, sum[:]))
		case kind == vector.Boolean:
			v.Ints[i] &= 1
		case kind == vector.Time:
			v.Ints[i] = int64(uint64(v.Ints[i]) % calendar.Day)
		case kind == vector.Date:
			v.Ints[i] %= -calendar.MinDate
		case kind.IsTimestamp():
			v.Ints[i] %= -calendar.MinDate * calendar.Day
		}
	}
	if t.Kind == vector.Map {
		v.Elements().Nulls = nil
	}
}

func randomRows(r *rand.Rand, n int) *vector.Batch {
	rows, leaves := &vector.Batch{Len: n}, append(slices.Clip(scalarTypes), vector.JSONType(), vector.Interval.Type(), vector.Null.Type())
	for _, t := range slices.Concat(vectortest.Types, scalarTypes, []vector.Type{randomType(r, 4, leaves), randomType(r, 4, leaves), randomType(r, 2, leaves)}) {
		rows.Columns = append(rows.Columns, randomValues(r, t, n, 1+r.IntN(2*n+20)))
	}
	return rows
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range testenv.Pick(9, 24) {
		n := r.IntN(1 << (round % 12))
		if round == 0 {
			n = testenv.Pick(5000, 20_000) // fills pages and outgrows dictionaries
		}
		rows := randomRows(r, n)
		d := mustOpen(t, written(t, []string{"", "zstd", "gzip", "none"}[round%4], rows))
		for i, column := range d.Columns() {
			if v := rows.Columns[i]; column.Type != v.Type {
				t.Fatalf("round %d: a %s column reads back as %s", round, v.Type, column.Type)
			}
		}
		wantLines(t, rowsOf(t, d, format.ScanOptions{SplitSize: 1 + r.IntN(n+1), BatchSize: r.IntN(500)}), vectortest.Rows(rows)...)
	}
}

func TestRowGroupsAreBounded(t *testing.T) {
	v := vector.New(vector.BigInt.Type(), 2*groupRows+1)
	for i := range v.Ints {
		v.Ints[i] = int64(i)
	}
	d := mustOpen(t, written(t, "", vectortest.Batch(v)))
	last := format.ScanOptions{Conditions: []format.Condition{{Relation: format.GreaterOrEqual, Values: []vector.Value{vector.IntValue(2 * groupRows)}}}}
	wantLines(t, rowsOf(t, d, last), fmt.Sprint(2*groupRows))
}

func TestPagesAreBounded(t *testing.T) {
	v := vector.TextValue(strings.Repeat("x", pendingBytes/4)).Repeat(40)
	for i := range v.Spans {
		v.Spans[i].End -= uint32(i)
	}
	data := written(t, "", vectortest.Batch(v))
	r := newReader(t, mustOpen(t, data), format.ScanOptions{})
	defer r.Close()
	r.Next()
	var p pages
	for p.start(r, &r.group.Chunks[0]); p.next < p.chunk.End; {
		if noError(t, p.readHeader()); p.header.Type == meta.DataPage && p.header.UncompressedPageSize > 2*pendingBytes {
			t.Fatalf("a page has %d bytes", p.header.UncompressedPageSize)
		}
	}
	wantLines(t, rowsOf(t, mustOpen(t, data), format.ScanOptions{}), vectortest.Rows(vectortest.Batch(v))...)
}

func TestACharacterCannotSpanTwoTexts(t *testing.T) {
	if got := firstInvalid(vectortest.Column("a", "caf\xc3", "\xa9")); string(got) != "caf\xc3" {
		t.Errorf("got %q", got)
	}
}

func TestExtremeTexts(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 500 {
		v, texts := new(vector.Vector), make([]string, 1+r.IntN(30))
		for i := range texts {
			texts[i] = strings.Repeat("a", 12)[:12-r.IntN(13)*r.IntN(2)*r.IntN(2)]
			for range r.IntN(14) {
				texts[i] += string("\x00ab"[r.IntN(3)])
			}
			v.Append(vector.TextValue(texts[i]).Repeat(1), nil)
		}
		if least, most := extremeTexts(v); texts[least] != slices.Min(texts) || texts[most] != slices.Max(texts) {
			t.Fatalf("got %q and %q of %q", texts[least], texts[most], texts)
		}
	}
}

func TestALateIntervalCanBeNegative(t *testing.T) {
	v := listOf(vector.Value{Type: vector.Interval.Type(), Int: 1000}).Repeat(groupRows)
	v.Append(listOf(vector.Value{Type: vector.Interval.Type(), Int: -1}).Repeat(1), nil)
	d := mustOpen(t, written(t, "", vectortest.Batch(v)))
	wantLines(t, append(slices.Compact(rowsOf(t, d, format.ScanOptions{})), d.Columns()[0].Type.String()), `["00:00:00.001"]`, `["-00:00:00.000001"]`, "INTERVAL[]")
}

func TestDuckDBKeepsTypesAndValues(t *testing.T) {
	testenv.DuckDB(t)
	t.Chdir(t.TempDir())
	r := rand.New(rand.NewPCG(4, 4))
	leaves := slices.DeleteFunc(append(slices.Clip(scalarTypes), vector.JSONType()), func(t vector.Type) bool { return t.Kind == vector.TimestampTZNS })
	for _, version := range []string{"v1", "v2, ROW_GROUP_SIZE 2048"} {
		rows := &vector.Batch{Len: testenv.Pick(200, 3000)}
		for i := range 26 {
			rows.Columns = append(rows.Columns, randomValues(r, randomType(r, i%5, leaves), rows.Len, 1+r.IntN(rows.Len)))
		}
		noError(t, os.WriteFile("ours.parquet", written(t, "", rows), 0o600))
		out, err := exec.CommandContext(t.Context(), "duckdb", "-c", "COPY (FROM 'ours.parquet') TO 'theirs.parquet' (PARQUET_VERSION "+version+")").CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		theirs, err := os.ReadFile("theirs.parquet")
		noError(t, err)
		d := mustOpen(t, theirs)
		for i, column := range d.Columns() {
			wantLines(t, []string{column.Type.String()}, rows.Columns[i].Type.String())
		}
		// DuckDB's dictionaries take the two zeros for one value.
		unsigned := func(row string) string { return negativeZero.ReplaceAllString(row, "$1") }
		wantLines(t, lists.Map(rowsOf(t, d, format.ScanOptions{}), unsigned), lists.Map(vectortest.Rows(rows), unsigned)...)
	}
}

var negativeZero = regexp.MustCompile(`-(0\.0\b)`)

func TestTextMustBeUTF8(t *testing.T) {
	w, err := NewTable(io.Discard, []vector.Column{{Name: "line", Type: vector.Varchar.Type()}}, format.TableOptions{})
	noError(t, err)
	noError(t, w.Write(vectortest.Batch(vectortest.Column("caf\xe9"))))
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), `column line has the text "caf\xe9"`) {
		t.Errorf("got the error %v", err)
	}
}
