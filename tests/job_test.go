package tests

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/operators"
)

func addUp[K any](key K, values iter.Seq[int], emit func(K, int)) error {
	sum := 0
	for n := range values {
		sum += n
	}
	emit(key, sum)
	return nil
}

func hadoopJobs(t *testing.T) map[string][]mrql.Job {
	spec := func(text string) *operators.FieldSpec {
		parsed, err := operators.ParseFieldSpec(text, "\t")
		noError(t, err)
		return parsed
	}
	fields := func(mapped, reduced string) []mrql.Job {
		return []mrql.Job{{Mapper: operators.FieldSelectionMapper{Spec: spec(mapped)}, Reducer: operators.FieldSelectionReducer{Spec: spec(reduced)}}}
	}
	tokens, ints, longs, userSum := operators.TokenCounterMapper{}, operators.IntSumReducer{}, operators.LongSumReducer{}, mrql.Reduce(addUp[string])
	lower := mrql.Map(func(word string, n int, emit func(string, int)) error { emit(strings.ToLower(word), n); return nil })
	numbers := mrql.Map(func(key, n int64, emit func(int64, int64)) error { emit(key, n); return nil })
	return map[string][]mrql.Job{
		"identity-lf": {{}, {Reducers: mrql.MapOnly}}, "identity-crlf": {{}},
		"wordcount-r1": {{Mapper: tokens, Reducer: ints}},
		"wordcount-r4": {
			{Mapper: tokens, Combiner: ints, Reducers: 4, Reducer: ints}, {Mapper: tokens, Combiner: userSum, Reducers: 4, Reducer: userSum},
			{Mapper: tokens, Combiner: longs, Reducers: 4, Reducer: userSum}, {Mapper: tokens, Combiner: userSum, Reducers: 4, Reducer: ints},
		},
		"wordcount-r7":      {{Mapper: tokens, Partitioner: operators.HashPartitioner{}, Reducers: 7, Reducer: operators.WrappedReducer{Reducer: ints}}},
		"wordcount-longsum": {{Mapper: tokens, Combiner: longs, Reducer: longs}},
		"wordcount-split":   {{Mapper: operators.SplitMapper{Pattern: "[ ,]"}, Reducer: ints}},
		"multithreaded":     {{Mapper: operators.MultithreadedMapper{Mapper: tokens, Threads: 4}, Reducer: ints}},
		"firstletter-r27":   {{Mapper: tokens, Combiner: ints, Partitioner: mrql.Partition(firstLetter), Reducers: 27, Reducer: ints}},
		"regex-group1":      {{Mapper: operators.RegexMapper{Pattern: "user=([^ ;]*)", Group: 1}, Reducer: longs}},
		"inverse-kv":        {{Query: "FROM read_pairs('input')", Mapper: operators.InverseMapper{}}},
		"sum-longkey-r3":    {{Query: "FROM read_pairs('input')", Mapper: numbers, Reducers: 3, Reducer: longs}},
		"fieldsel-max":      {{Mapper: operators.FieldSelectionMapper{Spec: spec("0:1")}, Reducer: mrql.Reduce(maxPrice)}},
		"chain": {{
			Mapper: operators.ChainMapper{tokens, lower}, Combiner: ints,
			Reducer: operators.ChainReducer{Reducer: ints, Mappers: []operators.Mapper{operators.InverseMapper{}}},
		}},
		"fieldsel-reduce-empty-key": fields("0:1-", ":2,0"),
		"fieldsel-empty-value":      fields("1,0:", "0:1-"),
	}
}

func TestGoJobsMatchHadoop(t *testing.T) {
	root, err := filepath.Abs("../testdata/hadoop")
	noError(t, err)
	for name, jobs := range hadoopJobs(t) {
		t.Run(name, func(t *testing.T) {
			want := readTree(t, filepath.Join(root, name, "expected"))
			want["_SUCCESS"] = ""
			t.Chdir(t.TempDir())
			noError(t, os.CopyFS("input", os.DirFS(filepath.Join(root, name, "input"))))
			for _, tuning := range Tunings {
				for i, job := range jobs {
					if job.Output, job.Overwrite = "out", true; job.Query == "" {
						job.Input = "input"
					}
					_, err := newTunedSession(t, tuning).RunJob(t.Context(), job)
					noError(t, err)
					if got := readTree(t, "out"); !maps.Equal(got, want) {
						t.Errorf("job %d, %s: wrote\n%q, want\n%q", i, tuning.Name, got, want)
					}
				}
			}
		})
	}
}

func TestJobsWithStructsAndLongGroups(t *testing.T) {
	type key struct {
		Odd  bool
		Rest int
	}
	underEveryTuning(t, func(t *testing.T, tuning Tuning) {
		s := newTunedSession(t, tuning)
		noError(t, mrql.AddSlice(s, "t", upTo(600)))
		job := mrql.Job{
			Query:  "SELECT value FROM t WHERE value >= ? ORDER BY -value",
			Mapper: mrql.Map(func(n int, _ struct{}, emit func(key, int)) error { emit(key{n%2 == 1, n % 3}, n); return nil }),
			Reducer: mrql.Reduce(func(k key, values iter.Seq[int], emit func(key, string)) error {
				var first []int
				for n := range values {
					if first = append(first, n); len(first) == 2 {
						break
					}
				}
				emit(k, fmt.Sprint(first))
				return nil
			}),
		}
		got, err := rowsText(s.QueryJob(t.Context(), job, 6))
		noError(t, err)
		wantText(t, got, "false,0,[6 12];false,1,[10 16];false,2,[8 14];true,0,[9 15];true,1,[7 13];true,2,[11 17]")

		job.Mapper = mrql.Map(func(n int, _ struct{}, emit func(struct{}, int)) error { emit(struct{}{}, n); return nil })
		for _, job.Reducer = range []operators.Reducer{operators.LongSumReducer{}, mrql.Reduce(addUp[struct{}])} {
			for from, want := range map[int]string{0: "179700", 600: ""} {
				got, err = rowsText(s.QueryJob(t.Context(), job, from))
				noError(t, err)
				wantText(t, got, want)
			}
		}
	})
}

func TestJobCounters(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "a.txt", "a b a\nb a\n")
	for _, sum := range []operators.Reducer{operators.IntSumReducer{}, mrql.Reduce(addUp[string])} {
		job := mrql.Job{Input: "a.txt", Mapper: operators.TokenCounterMapper{}, Combiner: sum, Reducer: sum, Output: "out/", Format: "csv", Overwrite: true}
		stats, err := newSession(t, mrql.Options{}).RunJob(t.Context(), job)
		noError(t, err)
		got := stats.Stages[0]
		want := mrql.Counters{
			MapInputRecords: 2, MapOutputRecords: 5, CombineInputRecords: 5, CombineOutputRecords: 2,
			ReduceInputGroups: 2, ReduceInputRecords: 2, ReduceOutputRecords: 2, BytesRead: 10, ShuffledBytes: got.ShuffledBytes,
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", sum, got, want)
		}
		wantText(t, readTree(t, "out")["part-r-00000.csv"], "key,value\na,3\nb,2\n")
	}
}

func TestMultithreadedMapperRunsASlowMapperConcurrently(t *testing.T) {
	const threads = 5
	var all sync.WaitGroup
	all.Add(threads)
	s := newSession(t, mrql.Options{Workers: 1})
	noError(t, mrql.AddSlice(s, "t", upTo(threads)))
	meet := mrql.Map(func(n int, _ struct{}, emit func(int, int)) error {
		all.Done()
		all.Wait() // forever, unless all are running
		emit(n, n*n)
		return nil
	})
	got, err := rowsText(s.QueryJob(t.Context(), mrql.Job{Query: "FROM t", Mapper: operators.MultithreadedMapper{Mapper: meet, Threads: threads}, Reducers: mrql.MapOnly}))
	noError(t, err)
	wantText(t, got, "0,0;1,1;2,4;3,9;4,16")
}

func TestFaultyJobs(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "a.txt", "1 2\nx\n")
	s, tokens := newSession(t, mrql.Options{}), operators.TokenCounterMapper{}
	panics := mrql.Map(func(_ int, line string, emit func(string, string)) error { emit(line[:2], ""); return nil })
	twice := mrql.Reduce(func(_ string, values iter.Seq[int], emit func(int, int)) error {
		emit(len(slices.Collect(values)), len(slices.Collect(values)))
		return nil
	})
	for _, c := range []struct {
		job  mrql.Job
		want string
	}{
		{mrql.Job{Mapper: panics}, "a.txt, line 2: tests.TestFaultyJobs.func1 panicked"},
		{mrql.Job{Mapper: operators.MultithreadedMapper{Mapper: panics}}, "a.txt, line 2: tests.TestFaultyJobs.func1 panicked"},
		{mrql.Job{Mapper: tokens, Reducer: twice}, "for the key 1: a key's values can be ranged over only once"},
		{mrql.Job{Mapper: tokens, Combiner: twice}, "a combiner must give the types that it gets"},
		{mrql.Job{Mapper: tokens, Reducer: mrql.Reduce(addUp[int])}, "a Go int cannot hold 'x'"},
		{mrql.Job{Mapper: tokens, Reducer: mrql.Reduce(addUp[struct{ A, B int }])}, "takes pairs of (BIGINT, BIGINT; BIGINT), but gets (VARCHAR; BIGINT)"},
		{mrql.Job{Mapper: tokens, Reducer: mrql.Reduce(func(string, iter.Seq[int], func(int, int)) error { return errors.New("no") })}, "for the key 1: no"},
		{mrql.Job{Mapper: tokens, Reducer: mrql.Reduce(func(string, iter.Seq[int], func(int, int)) error { panic("no") })}, "panicked: no"},
		{mrql.Job{Mapper: tokens, Reducers: 3, Partitioner: mrql.Partition(firstLetter)}, "the key x goes to 24, but the partitions are 0 to 2"},
		{mrql.Job{Reducer: operators.IntSumReducer{}}, "adds integers, but value is VARCHAR"},
		{mrql.Job{Mapper: operators.FieldSelectionMapper{}}, "needs a Spec"},
		{mrql.Job{Mapper: operators.RegexMapper{Pattern: "a", Group: 1}}, "has no group 1"},
		{mrql.Job{Mapper: operators.FilterMapper{}}, "cannot be a job's mapper"},
		{mrql.Job{Reducers: mrql.MapOnly, Reducer: twice}, "MapOnly"},
		{mrql.Job{Reducers: -2}, "reducers"},
		{mrql.Job{Query: "SELECT 1"}, "either an Input or a Query"},
		{mrql.Job{Format: "xml"}, "cannot write the job's Format 'xml'"},
	} {
		c.job.Input, c.job.Output = "a.txt", "out"
		_, err := s.RunJob(t.Context(), c.job)
		if wantError(t, err, c.want); err != nil && strings.Contains(err.Error(), "line 0") {
			t.Errorf("%v names a place that is not there", err)
		}
	}
	if files := readTree(t, "."); len(files) != 1 {
		t.Errorf("failed jobs left %q", files)
	}
}

func TestStructsOfAJobAreFilledByName(t *testing.T) {
	type tagged struct {
		B int `mrql:"high"`
		A int `mrql:"low"`
	}
	type named struct{ High, Low int }
	type other struct{ X, Y int }
	s := newSession(t, mrql.Options{})
	const query = "SELECT 'k' AS k, 1 AS low, 9 AS high"
	span := func(key string, v tagged, emit func(string, int)) error { emit(key, v.B-v.A); return nil }
	pass := mrql.Reduce(func(key string, values iter.Seq[named], emit func(string, named)) error {
		for v := range values {
			emit(key, v)
		}
		return nil
	})
	byHigh := mrql.Partition(func(key tagged, _ int) int { return key.B - 9 })
	for want, j := range map[string]mrql.Job{
		"k,8":   {Query: query, Mapper: mrql.Map(span)},
		"k,9,1": {Query: query, Reducer: pass},
		"k,1,9": {Query: query, Combiner: pass},
		"1,9,k": {Query: query, Mapper: operators.InverseMapper{}, Partitioner: byHigh},
		"k,1":   {Query: query, Mapper: mrql.Map(func(key string, v other, emit func(string, int)) error { emit(key, v.X); return nil })},
	} {
		if got, err := rowsText(s.QueryJob(t.Context(), j)); got != want || err != nil {
			t.Errorf("got %q and the error %v, want %q", got, err, want)
		}
	}
	_, err := rowsText(s.QueryJob(t.Context(), mrql.Job{Query: "SELECT 'k', 9 AS high, 1 AS lo", Mapper: mrql.Map(span)}))
	wantError(t, err, "the field low has no column of its name among (high, lo)")
	_, err = rowsText(s.QueryJob(t.Context(), mrql.Job{Query: "SELECT 'k', 1 AS lo, 9 AS high", Reducer: pass}))
	wantError(t, err, "the field Low has no column")
}

// firstLetter sends the words of a to z to 1 to 26, and all others to 0.
func firstLetter(word string, _ int) int {
	first, _ := utf8.DecodeRuneInString(word)
	if letter := unicode.ToLower(first); 'a' <= letter && letter <= 'z' {
		return int(letter-'a') + 1
	}
	return 0
}

// maxPrice keeps a product's highest price, and passes over empty ones.
func maxPrice(product string, prices iter.Seq[string], emit func(string, int)) error {
	highest := math.MinInt32
	for text := range prices {
		if text == "" {
			continue
		}
		price, err := strconv.Atoi(text)
		if err != nil {
			return err
		}
		highest = max(highest, price)
	}
	emit(product, highest)
	return nil
}
