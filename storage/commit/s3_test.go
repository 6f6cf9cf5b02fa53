package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/testing/s3test"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/s3"
	"github.com/mrql/mrql/storage/stores"
)

func inBucket(t *testing.T, mock *s3test.Mock, key string, mode Mode) Target {
	store := s3.New(mock.Settings, 0)
	t.Cleanup(store.Close)
	return Target{Path: "s3://bucket/" + key, Mode: mode, Stores: stores.Set{S3: store}, Context: t.Context()}
}

func expectObjects(t *testing.T, mock *s3test.Mock, want tree) {
	t.Helper()
	if got := mock.Objects(); !maps.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

// unstaged leaves out the staging folders.
func unstaged(mock *s3test.Mock) tree {
	objects := mock.Objects()
	maps.DeleteFunc(objects, func(key, _ string) bool { return strings.Contains(key, stagingPrefix) })
	return objects
}

func beatEvery(t *testing.T, d time.Duration) {
	usual := heartbeat
	t.Cleanup(func() { heartbeat = usual })
	heartbeat = d
}

func TestABucketEndsAsADiskDoes(t *testing.T) {
	for _, s := range scenarios {
		mock := s3test.NewMock(t, s.before)
		j := started(t, inBucket(t, mock, s.path, s.mode), s.files)
		if got := unstaged(mock); !maps.Equal(got, s.before) {
			t.Errorf("%s: before the commit there is %q", s.name, got)
		}
		j.Abort()
		expectObjects(t, mock, s.before)
		mock.Requests()
		check(t, run(disk{}, inBucket(t, mock, s.path, s.mode), s.files))
		expectObjects(t, mock, s.after)
		puts := slices.DeleteFunc(mock.Requests(), func(r string) bool { return !strings.HasPrefix(r, "PUT") || strings.HasSuffix(r, Unfinished) })
		if strings.HasSuffix(s.path, "/") && !strings.HasSuffix(puts[len(puts)-1], Success) {
			t.Errorf("%s: wrote %q", s.name, puts)
		}
	}
}

func TestABucketRefusesWhatADiskDoes(t *testing.T) {
	for _, c := range []struct {
		before, files tree
		path          string
		mode          Mode
		input, want   string
	}{
		{tree{"a.csv": "old"}, tree{"": "new"}, "a.csv", Refuse, "", "already exists"},
		{tree{"a.csv": "old"}, tree{"": "new"}, "a.csv", Overwrite, "a.csv", "which the query reads"},
		{tree{"out": "old"}, tree{part: "new"}, "out/", OverwriteAll, "", "a file has that name"},
		{week, tree{"": "new"}, "out", Overwrite, "", "is a folder"},
		{week, tree{monday: "new"}, "out/", Refuse, "", "already exists"},
		{week, tree{monday: "new"}, "out/", Overwrite, "", `would delete the partition "day=5"`},
		{week, tree{monday: "new"}, "out/", OverwriteAll, "out/" + friday, "which the query reads"},
		{week, tree{"x=1/" + part: "new"}, "out/", OverwritePartitions, "", "is partitioned by (day)"},
		{week, tree{"_x=1/" + part: "new"}, "out/", OverwriteAll, "", "readers would skip"},
		{week, tree{"x=" + strings.Repeat("y", 1020) + "/" + part: "new"}, "out/", OverwriteAll, "", "too long"},
		{week, tree{part: "new"}, "", OverwriteAll, "", "not a job's output"},
		{tree{"out/notes.txt": "mine"}, tree{part: "new"}, "out/", OverwriteAll, "", `holds "notes.txt"`},
		{tree{"out//" + part: "mine"}, tree{part: "new"}, "out/", OverwriteAll, "", "not a job's output"},
		{tree{"out/" + Unfinished: "mine"}, tree{part: "new"}, "out/", OverwriteAll, "", "mrql did not write"},
		{
			tree{"out/a.txt_$folder$": "", "out/" + Unfinished: fmt.Sprintf(`{"Note": %q, "Pending": {"Staging": "%s1", "Remove": ["../a.csv"]}}`, markerNote, stagingPrefix)},
			tree{part: "new"}, "out/", OverwriteAll, "", "mrql did not write",
		},
	} {
		mock := s3test.NewMock(t, c.before)
		target := inBucket(t, mock, c.path, c.mode)
		target.Inputs = []string{"s3://bucket/" + c.input}
		expectError(t, run(disk{}, target, c.files), c.want)
		expectObjects(t, mock, c.before)
	}
}

// Whichever request fails, the folder is old, new or marked, and the next job finds it whole.
func TestEachRequestOfAnOverwriteMayFail(t *testing.T) {
	beatEvery(t, 300*time.Millisecond)
	var recovering sync.WaitGroup
	defer recovering.Wait()
	before := tree{"out/" + monday: "old", "out/" + friday: "old", "out/day=5/part-r-00001.csv": "old", "out/_SUCCESS": ""}
	after := tree{"out/" + monday: "old", "out/" + friday: "new", "out/" + sunday: "new", "out/_SUCCESS": ""}
	for _, kind := range []string{"done but refused", "refused", "killed"}[:testenv.Pick(1, 3)] {
		var marked int
		for n, reached := int32(1), true; reached; n += testenv.Pick[int32](2, 1) {
			mock := s3test.NewMock(t, before)
			var turn atomic.Int32
			mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				now := turn.Add(1)
				if now < n || now > n && kind != "killed" {
					next.ServeHTTP(w, r)
					return
				}
				if kind == "done but refused" {
					next.ServeHTTP(httptest.NewRecorder(), r)
				}
				s3test.Refuse(w, http.StatusBadRequest, "Trouble")
			})
			target := inBucket(t, mock, "out/", OverwritePartitions)
			err := run(disk{}, target, tree{friday: "new", sunday: "new"})
			mock.SetFault(nil)
			reached = turn.Load() >= n
			got := unstaged(mock)
			_, isMarked := got["out/"+Unfinished]
			_, hasSuccess := got["out/"+Success]
			delete(got, "out/"+Unfinished)
			isWhole := maps.Equal(got, before) || maps.Equal(got, after)
			if !isWhole && (hasSuccess || !isMarked) || err == nil && (isMarked || !maps.Equal(got, after)) || err != nil && !isMarked && !maps.Equal(got, before) {
				t.Errorf("%s at request %d: the error %v, marked %t, and %q", kind, n, err, isMarked, got)
			}
			if !isMarked {
				continue
			}
			marked++
			recovering.Go(func() {
				err := run(disk{}, target, tree{"day=9/" + part: "next"})
				got := unstaged(mock)
				next := got["out/day=9/"+part]
				if delete(got, "out/day=9/"+part); err != nil || next != "next" || !maps.Equal(got, before) && !maps.Equal(got, after) {
					t.Errorf("%s at request %d: the next job gave the error %v and %q", kind, n, err, got)
				}
			})
		}
		if marked == 0 {
			t.Errorf("%s: no failure left a marker", kind)
		}
	}
}

func TestJobsTakeTurnsAtABucket(t *testing.T) {
	beatEvery(t, 250*time.Millisecond)
	for _, mode := range []Mode{Refuse, OverwriteAll} {
		mock := s3test.NewMock(t, nil)
		var jobs []*Job
		for _, name := range []string{"a", "b", "c"} {
			jobs = append(jobs, started(t, inBucket(t, mock, "out/", mode), tree{monday: name, "day=" + name + "/" + part: name}))
		}
		// The first copy outlasts a marker that nobody renews.
		var delayed atomic.Bool
		mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if testenv.Long() && mode == OverwriteAll && r.Header.Get("X-Amz-Copy-Source") != "" && !delayed.Swap(true) {
				time.Sleep((beatsMissed + 3) * heartbeat)
			}
			next.ServeHTTP(w, r)
		})
		var committing sync.WaitGroup
		var won atomic.Int32
		for _, j := range jobs {
			committing.Go(func() {
				if err := j.Commit(); err == nil {
					won.Add(1)
				} else if mode != Refuse || !strings.Contains(err.Error(), "already exists") {
					t.Error(err)
				}
			})
		}
		if committing.Wait(); mode == Refuse && won.Load() != 1 {
			t.Errorf("%d jobs made the same new folder", won.Load())
		}
		name := mock.Objects()["out/"+monday]
		expectObjects(t, mock, tree{"out/" + monday: name, "out/day=" + name + "/" + part: name, "out/_SUCCESS": ""})
	}
}

func TestCancellingLeavesABucketOldOrNew(t *testing.T) {
	after := tree{"out/" + sunday: "new", "out/_SUCCESS": ""}
	for n, reached := int32(1), true; reached; n++ {
		mock := s3test.NewMock(t, week)
		target := inBucket(t, mock, "out/", OverwriteAll)
		ctx, cancel := context.WithCancel(t.Context())
		var turn atomic.Int32
		mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if next.ServeHTTP(w, r); turn.Add(1) == n {
				cancel()
			}
		})
		target.Context = ctx
		if err := run(disk{}, target, tree{sunday: "new"}); errors.Is(err, context.Canceled) {
			expectObjects(t, mock, week)
		} else {
			check(t, err)
			expectObjects(t, mock, after)
		}
		reached = ctx.Err() != nil
		cancel()
	}
}

func TestOnlyOldStagingFoldersAreSwept(t *testing.T) {
	live := "out/" + stagingPrefix + "live/1"
	mock := s3test.NewMock(t, tree{live: "theirs"})
	mock.Put("out/"+stagingPrefix+"dead/1", "left", time.Now().Add(-leftoverAge-time.Hour))
	check(t, run(disk{}, inBucket(t, mock, "out/", Refuse), tree{part: "new"}))
	expectObjects(t, mock, tree{live: "theirs", "out/" + part: "new", "out/_SUCCESS": ""})
}

func TestOnlyAdoptedFilesReachTheOutput(t *testing.T) {
	for _, s := range scenarios {
		for _, missing := range []bool{false, true} {
			mock, root := s3test.NewMock(t, s.before), plant(t, s.before)
			for _, target := range []Target{inBucket(t, mock, s.path, s.mode), {Path: root + "/" + s.path, Mode: s.mode}} {
				j := started(t, target, nil)
				scratch, err := j.Scratch()
				check(t, err)
				attempt := func(name, content string) storage.Writer {
					w, err := CreateIn(t.Context(), target.Stores.For(scratch), scratch, name)
					check(t, err)
					_, err = io.WriteString(w, content)
					check(t, err)
					return w
				}
				check(t, attempt("loser", "wrong").Close())
				attempt("abandoned", "wrong").Abort()
				if missing {
					_ = j.Adopt("abandoned", map[bool]string{true: "day=8/" + part}[j.isFolder()]) // Commit must fail too
					if j.Commit() == nil {
						t.Errorf("%s: committed a file that was abandoned", target.Path)
					}
					continue
				}
				for i, relative := range slices.Sorted(maps.Keys(s.files)) {
					check(t, attempt(fmt.Sprint(i), s.files[relative]).Close())
					check(t, j.Adopt(fmt.Sprint(i), relative))
				}
				check(t, j.Commit())
			}
			want := map[bool]tree{false: s.after, true: s.before}[missing]
			expectObjects(t, mock, want)
			expectTree(t, root, want)
		}
	}
}

func TestAdoptChecksNames(t *testing.T) {
	for _, c := range [][3]string{{"../lock", part, "not a plain name"}, {"a", "../" + part, "does not name a file inside"}, {"a", monday, "the same name"}} {
		for _, target := range []Target{inBucket(t, s3test.NewMock(t, nil), "out/", Refuse), {Path: t.TempDir() + "/out/"}} {
			j := started(t, target, tree{monday: "first"})
			scratch, err := j.Scratch()
			check(t, err)
			w, err := CreateIn(t.Context(), target.Stores.For(scratch), scratch, "a")
			check(t, err)
			check(t, w.Close())
			expectError(t, j.Adopt(c[0], c[1]), c[2])
		}
	}
}
