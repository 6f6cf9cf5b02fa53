package tests

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// megabytesAllocated stands in for time and memory, which a busy machine would blur.
func megabytesAllocated(do func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / (1 << 20)
}

// putHugeFile writes a file that goes on with zero bytes, which most file systems do not store.
func putHugeFile(t *testing.T, path, start string) {
	putFile(t, path, start)
	noError(t, os.Truncate(path, 200<<20))
}

func TestPastALimitTheRefusalIsCheap(t *testing.T) {
	t.Chdir(t.TempDir())
	putHugeFile(t, "endless.log", "")
	putHugeFile(t, "endless.csv", "a,b\n"+strings.Repeat("1,2\n", 50_000))
	putFile(t, "quote.csv", "a,b\n1,\"x\n"+strings.Repeat("1,2\n", 6<<20))
	putFile(t, "far.csv", "a,b\n"+strings.Repeat("1,2\n", 50_000)+"1,\"x\n"+strings.Repeat(strings.Repeat("1", 1000)+",\"\"\n", 70_000))
	putFile(t, "wide.csv", strings.Repeat(strings.Repeat("c,", 1_000_000)+"c\n", 2))
	putFile(t, "late.csv", "a,b\n"+strings.Repeat("1,2\n", 50_000)+strings.Repeat("1,", 3_000_000)+"\n")
	putFile(t, "deep.jsonl", strings.Repeat("[", 1_000_000)+"\n")
	putFile(t, "unique.csv", "k,n\n"+numberLines("%d,1", 300_000))
	const little = 32_000_000
	for _, c := range []struct {
		query     string
		memory    int64
		want      string
		megabytes float64
	}{
		{"FROM 'endless.log'", 0, "longer than the limit of 128 MB", 10},
		{"FROM 'endless.csv' ORDER BY a", 0, "longer than the limit of 128 MB", 30},
		{"FROM 'endless.log'", little, "limit of 10 MB; a larger --memory allows more", 10},
		{"FROM read_lines('endless.log', encoding => 'latin1')", little, "limit of 10 MB", 20},
		{"FROM read_lines('endless.log', encoding => 'latin1')", 0, "limit of 128 MB", 40},
		{"SELECT COUNT(*) FROM 'quote.csv'", little, "quote.csv, line 2: a quote may never be closed", 40},
		{"SELECT COUNT(*) FROM 'quote.csv'", 0, `quote.csv, line 2: the quote that starts "\"x" is never closed`, 40},
		{"SELECT COUNT(*) FROM 'far.csv'", 0, `far.csv, line 50002: the quote that starts "\"x" is not closed within 64 MB`, 40},
		{"FROM 'wide.csv'", 0, "wide.csv, line 1: there are more columns than the limit of 100000", 60},
		{"SELECT COUNT(*) FROM 'late.csv'", 0, "late.csv, line 50002: there are more columns", 40},
		{"FROM 'deep.jsonl'", 0, "nests more than 1000 deep", 30},
		{"FROM 'unique.csv' PARTITION BY k INTO 'out/'", 0, "more than the limit of 100000 partitions", 60},
		{"SELECT k, SUM(n) FROM 'unique.csv' GROUP BY k PARTITION BY k", 0, "more than the limit of 100000 partitions", 150},
		{"SELECT '" + strings.Repeat("x", 17<<20) + "'", 0, "too long: the limit is 16 MB", 1},
		{"SELECT " + strings.Repeat("(", 100_000), 0, "nested too deeply", 60},
	} {
		megabytes := megabytesAllocated(func() {
			printed, err := printCSV(t, mrql.Options{}, Tuning{Workers: 2, Memory: c.memory}, c.query)
			wantError(t, err, c.want)
			wantText(t, printed, "")
		})
		if megabytes > c.megabytes {
			t.Errorf("%.60s: the refusal allocates %.0f MB", c.query, megabytes)
		}
	}
}

func TestRecordsThatWaitOnDiskComeBackWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	line, lines := strings.Repeat("0123456789", 500_000), numberLines("%d \"\"", 700_000)
	putFile(t, "t.csv", "a,b\n"+strings.Repeat("1,x\n", 50_000)+"2,\""+lines+"\"\n3,"+line+"\r\n4,"+line)
	want := fmt.Sprintf("a,h\n2,%x\n3,%x\n4,%[2]x\n", sha256.Sum256([]byte(strings.ReplaceAll(lines, `""`, `"`))), sha256.Sum256([]byte(line)))
	for _, tempDir := range []string{"", "missing"} {
		for _, encoding := range []string{"utf-8", "latin1"} {
			query := fmt.Sprintf("SELECT a, sha256(b) AS h FROM read_csv('t.csv', encoding => '%s') WHERE a > 1", encoding)
			printed, err := printCSV(t, mrql.Options{TempDir: tempDir}, Tuning{Workers: 2}, query)
			noError(t, err)
			wantText(t, printed, want)
		}
	}
}

func TestOnlyPartitionsThatAreMadeCount(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "t.csv", "k\n"+numberLines("%d", 100_001)+"7\n")
	wantText(t, mustPrint(t, Tunings[0], "SELECT k, COUNT(*) AS n FROM 't.csv' GROUP BY k HAVING n > 1 PARTITION BY k"), "k,n\n7,2\n")
}

func TestBelowTheLimitsCostGrowsInStep(t *testing.T) {
	wide := func(t *testing.T, n int) string {
		header, row := oracleRepeat(n, "c%d", ",")+"\n", oracleRepeat(n, "%d", ",")+"\n"
		putFile(t, "t.csv", header+strings.Repeat(row, 3))
		return header + row
	}
	numbers := func(t *testing.T) { putFile(t, "t.csv", "n\n"+numberLines("%d", 3000)) }
	field := func(path, format, unit string) func(*testing.T, int) (string, string) {
		return func(t *testing.T, n int) (string, string) {
			putFile(t, path, fmt.Sprintf(format, strings.Repeat(unit, n/len(unit))))
			return "SELECT MAX(strlen(b)) AS n FROM '" + path + "'", fmt.Sprintf("n\n%d\n", n)
		}
	}
	for _, c := range []struct {
		name        string
		size, quick int
		prepare     func(t *testing.T, n int) (query, want string)
	}{
		{"parentheses", 200, 200, func(t *testing.T, n int) (string, string) {
			numbers(t)
			return "SELECT MIN(" + strings.Repeat("(1 + ", n) + "n" + strings.Repeat(")", n) + ") AS n FROM 't.csv'", fmt.Sprintf("n\n%d\n", n+1)
		}},
		{"IN", 50_000, 50_000, func(t *testing.T, n int) (string, string) {
			numbers(t)
			return "SELECT COUNT(*) AS n FROM 't.csv' WHERE n IN (" + oracleRepeat(n, "%d0", ", ") + ")", "n\n300\n"
		}},
		{"OR", 5000, 5000, func(t *testing.T, n int) (string, string) {
			numbers(t)
			return "SELECT COUNT(*) AS n FROM 't.csv' WHERE " + oracleRepeat(n, "n = %d0", " OR "), "n\n300\n"
		}},
		{"columns", 10_000, 10_000, func(t *testing.T, n int) (string, string) {
			return "SELECT * FROM 't.csv' GROUP BY ALL INTO 'out.csv'; SELECT DISTINCT * FROM 'out.csv'", wide(t, n)
		}},
		{"a field", 50e6, 8e6, field("t.csv", "a,b\n1,%s\n2,y\n", "x")},
		{"a field of many lines", 50e6, 8e6, field("t.csv", "a,b\n1,\"%s\"\n2,y\n", "123456789\n")},
		{"a JSON string", 50e6, 8e6, field("t.jsonl", `{"b":"%s"}`+"\n"+`{"b":"y"}`, "x")},
		{"files", 50_000, 1000, func(t *testing.T, n int) (string, string) {
			for i := range n {
				putFile(t, fmt.Sprintf("in/%d.csv", i), "n\n2\n")
			}
			return "SELECT SUM(n) AS n FROM 'in/'", fmt.Sprintf("n\n%d\n", 2*n)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cost := func(n int) float64 {
				t.Chdir(t.TempDir())
				query, want := c.prepare(t, n)
				// A second worker allocates only if it starts before the tasks run out.
				return megabytesAllocated(func() { wantText(t, mustPrint(t, Tuning{Workers: 1, Memory: 200e6}, query), want) })
			}
			size := testenv.Pick(c.quick, c.size)
			small, large := cost(size/4), cost(size)
			if large > 7*small {
				t.Errorf("four times the size takes %.1f times the memory", large/small)
			}
		})
	}
}

func TestEstimatesBuildNoValueThatAGuardKeepsSmall(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "t.csv", "n\n"+numberLines("%d", 1000))
	for _, size := range []string{"length(repeat('x', n * 500))", "length(lpad(n::VARCHAR, 200000, 'x'))", "len(range(n * 50))"} {
		query := "SELECT count(*) AS c FROM 't.csv' JOIN range(10) r(n) USING (n) WHERE n = 1 AND " + size + " > 0"
		if megabytes := megabytesAllocated(func() { wantText(t, mustPrint(t, Tuning{Workers: 1}, query), "c\n1\n") }); megabytes > 100 {
			t.Errorf("%s: the query allocates %.0f MB", size, megabytes)
		}
	}
}

func TestWhatIsJustWithinALimitReadsBack(t *testing.T) {
	t.Chdir(t.TempDir())
	deep := strings.Repeat("[", 100) + "1" + strings.Repeat("]", 100)
	queries := map[string]string{"SELECT " + deep + " AS c": deep}
	if testenv.Long() {
		putFile(t, "wide.csv", strings.Repeat("d,", 99_999)+"c\n"+strings.Repeat("1,", 99_999)+"2\n")
		queries["FROM 'wide.csv'"] = "2"
	}
	for query, want := range queries {
		for _, path := range []string{"a.parquet", "a.avro"} {
			printed, err := printCSV(t, mrql.Options{}, Tuning{Workers: 2}, query+" INTO '"+path+"' OVERWRITE; SELECT c FROM '"+path+"'")
			noError(t, err)
			wantText(t, printed, "c\n"+want+"\n")
		}
	}
}
