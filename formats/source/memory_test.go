package source

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// readWithin reads all the columns of standard input under a limit of 32 MB.
func readWithin(t *testing.T, reader string, data []byte) error {
	table, err := Open(t.Context(), Request{Reader: reader, Paths: []string{"-"}}, Env{Stdin: NewStream(bytes.NewReader(data), ""), Memory: 32e6})
	if err != nil {
		return err
	}
	defer func() { _ = table.Close() }()
	scan, err := table.Scan(t.Context(), ScanOptions{})
	if err != nil {
		return err
	}
	r := scan.NewReader()
	defer r.Close()
	for _, ok := r.Next(); ok && err == nil; _, ok = r.Next() {
		_, err = r.Read(func(*vector.Batch) error { return nil })
	}
	return errors.Join(err, scan.Close())
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func TestALongWindowIsRefusedOnceItWouldBeFilled(t *testing.T) {
	const window = 32 << 20
	block := bytes.Repeat([]byte(strings.Repeat("x", 1023)+"\n"), 1024)
	var small bytes.Buffer
	w, err := xz.WriterConfig{DictCap: 1 << 20}.NewWriter(&small)
	if err == nil {
		_, err = w.Write(block)
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	// Only the first stream states the long window, which makes the file quick to write.
	var wide bytes.Buffer
	if w, err = (xz.WriterConfig{DictCap: window}).NewWriter(&wide); err == nil {
		_, err = w.Write([]byte("a\n"))
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	wantRefusal(t, readWithin(t, "read_lines", wide.Bytes()), "")
	wantRefusal(t, readWithin(t, "read_lines", append(wide.Bytes(), bytes.Repeat(small.Bytes(), 17)...)), "the xz data needs a window of 32 MB; give --memory 68MB")

	z, err := zstd.NewWriter(nil, zstd.WithWindowSize(window), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithSingleSegment(false))
	if err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, readWithin(t, "read_lines", z.EncodeAll(block, nil)), "")
	wantRefusal(t, readWithin(t, "read_lines", z.EncodeAll(bytes.Repeat(block, 20), nil)), "the zstd data needs a window of 32 MB; give --memory 68MB")
}

func TestMoreColumnsThanFitAreRefused(t *testing.T) {
	for columns, want := range map[int]string{8000: "", 9000: "reading 9001 columns needs --memory 37MB", 23_000: "inferring the types of 23000 columns needs --memory 35MB"} {
		var text []byte
		for i := range columns {
			text = fmt.Appendf(text, ",c%d", i)
		}
		wantRefusal(t, readWithin(t, "read_csv", fmt.Appendf(text[1:], "\n1%s\n", strings.Repeat(",1", columns-1))), want)
	}
}

func TestALineJustBelowTheLimitInAFileThatIsDecoded(t *testing.T) {
	if !testenv.Long() {
		t.Skip("it takes long")
	}
	inFolder(t, map[string]string{"a.txt": "\xff\xfe" + strings.Repeat("x\x00", 9_000_000-10) + strings.Repeat("\n\x00b\x00", 5000)})
	rows, err := scanRows(t.Context(), open(t, paths("a.txt"), Env{Memory: 27_000_000}), ScanOptions{}, 1)
	if n := strings.Count(rows, "\n"); n != 5001 {
		t.Errorf("there are %d rows; %v", n, err)
	}
}
