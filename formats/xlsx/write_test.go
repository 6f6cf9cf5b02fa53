package xlsx

import (
	"archive/zip"
	"bytes"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

// partOf also has the standard library check the part's size and checksum.
func partOf(t *testing.T, file []byte, name string) string {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	noError(t, err)
	part, err := archive.Open(name)
	noError(t, err)
	data, err := io.ReadAll(part)
	noError(t, err)
	return string(data)
}

func addSheet(t *testing.T, b *Book, title string, values ...any) {
	t.Helper()
	column := vectortest.Column(values...)
	noError(t, b.StartSheet(title, []vector.Column{{Name: "a", Type: column.Type}}, nil))
	noError(t, b.Write(vectortest.Batch(column)))
	noError(t, b.FinishSheet())
}

func saved(t *testing.T, b *Book) []byte {
	t.Helper()
	defer b.Close()
	var file bytes.Buffer
	noError(t, b.Save(&file))
	return file.Bytes()
}

func TestSheetNames(t *testing.T) {
	long := strings.Repeat("x", 40)
	cases := [][2]string{
		{"", "Sheet1"}, {"sheet3", "sheet3"}, {"?*", "Sheet3 (2)"}, {"History", "History (2)"},
		{"Été", "Été"}, {"ÉTÉ (2)", "ÉTÉ (2)"}, {"été", "été (3)"},
		{"'Q1/Q2: [net]?\t\\ all*'", "Q1-Q2- (net) - all"}, {`<a href="x">&_x0041_`, `<a href="x">&_x0041_`}, {"caf\xe9", "caf\ufffd"},
		{long, long[:31]}, {long + "y", long[:27] + " (2)"}, {long[:30] + "😀", long[:30]}, {long[:28] + "y 'z'", long[:28] + "y"},
	}
	b := NewBook(format.TableOptions{})
	for i, c := range cases {
		addSheet(t, b, c[0], i)
	}
	file := saved(t, b)
	for i, c := range cases {
		if b.sheets[i].name != c[1] {
			t.Errorf("%q names the sheet %q, want %q", c[0], b.sheets[i].name, c[1])
		}
		wantLines(t, read(t, []format.Field{field("sheet", vector.TextValue(c[1]))}, file), "a BIGINT", vector.IntValue(int64(i)).String())
	}
}

func TestASheetThatIsNotFinishedLeavesNothing(t *testing.T) {
	b := NewBook(format.TableOptions{})
	for range 2 {
		noError(t, b.StartSheet("Sales", []vector.Column{{Name: "b", Type: vector.Varchar.Type()}}, nil))
		noError(t, b.Write(vectortest.Batch(vectortest.Column("x"))))
		if b.IsEmpty() {
			addSheet(t, b, "Sales", 1, nil)
		}
	}
	wantLines(t, read(t, nil, saved(t, b)), "a BIGINT", "1", "NULL")
}

func TestNoTitleOrParagraphIsLost(t *testing.T) {
	b := NewBook(format.TableOptions{})
	b.AddTitle("R&D: 2026")
	b.AddTitle("Costs")
	addSheet(t, b, "Costs", 1)
	file := saved(t, b)
	if sheet := partOf(t, file, firstSheet); len(b.sheets) != 1 || !strings.Contains(sheet, "&amp;CR&#38;&#38;D: 2026\nCosts<") {
		t.Errorf("there are %d sheets, and the first is %s", len(b.sheets), sheet)
	}

	b = NewBook(format.TableOptions{})
	b.AddTitle("Notes")
	b.AddProse("=1+1\n\n\nSecond\n")
	addSheet(t, b, "Notes", 1)
	file = saved(t, b)
	wantLines(t, read(t, nil, file), "a BIGINT", "1")
	wantLines(t, read(t, []format.Field{field("sheet", vector.TextValue("Notes (2)")), field("header", vector.BoolValue(false))}, file),
		"column0 VARCHAR", "Notes", "=1+1", "Second")
}

func TestTheLastRowCountsForTheWidth(t *testing.T) {
	numbers := vector.New(vector.BigInt.Type(), 10_000)
	numbers.Ints[numbers.Len()-1] = -123_456_789_012_345
	if sheet := partOf(t, written(t, vectortest.Batch(numbers), "n"), firstSheet); !strings.Contains(sheet, ` width="21" `) {
		t.Errorf("the sheet starts %s", sheet[:500])
	}
}

func TestLongNumbersReadBackAsNumbers(t *testing.T) {
	rows := vectortest.Batch(vectortest.Column(math.MaxInt64), vectortest.Column("9223372036854775807"))
	wantLines(t, read(t, nil, written(t, rows, "n", "code")), "n BIGINT|code VARCHAR", "9223372036854775807|9223372036854775807")
}

func TestWithoutTemporaryFilesMemoryServes(t *testing.T) {
	const memory = 3 << 20
	s := newStore(memory, filesIn(filepath.Join(t.TempDir(), "missing")))
	defer s.blocks.Close()
	_, err := s.writer.KeepColumns(0, make([]byte, memory/4))
	noError(t, err)
	if _, err = s.writer.KeepColumns(0, make([]byte, memory/4)); err == nil || !strings.Contains(err.Error(), "cannot spill") {
		t.Errorf("got the error %v", err)
	}
}
