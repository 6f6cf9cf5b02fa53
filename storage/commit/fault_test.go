package commit

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

var errInjected = errors.New("injected failure")

// stride is how far apart the steps are that a test fails.
var stride = testenv.Pick(7, 1)

// failing fails the nth operation. With killed, nothing after it happens
// either, as when the process dies there.
func failing(d disk, n int, killed bool) (faulty disk, reached *bool) {
	reached = new(bool)
	return disk{fault: func(operation, path string) error {
		if n--; n == 0 || n < 0 && killed {
			*reached = true
			return errInjected
		}
		return d.fault(operation, path)
	}}, reached
}

// readOnly imitates a folder in which nothing can be made.
func readOnly(t *testing.T, folder string, d disk) disk {
	folder, err := resolve(folder)
	check(t, err)
	return disk{fault: func(operation, path string) error {
		if filepath.Dir(path) == folder && isWorkName(filepath.Base(path)) {
			return syscall.EROFS
		}
		return d.fault(operation, path)
	}}
}

func isWorkName(name string) bool { return strings.HasPrefix(name, ".mrql-") }

// visible drops what readers skip: our hidden files, and empty folders.
func visible(files tree) tree {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, ".mrql-") || strings.HasSuffix(name, "/") })
	return files
}

func TestFailureOrDeathAtEachStep(t *testing.T) {
	for i, s := range scenarios {
		for _, system := range []string{"native", "plain renames", "no links", "read-only parent"} {
			_, replacesFolder := s.before["out/_SUCCESS"]
			if system == "no links" && s.name != "some partitions" || system == "read-only parent" && s.name != "all partitions" {
				continue
			}
			if !testenv.Long() && system == []string{"plain renames", "native"}[i%2] {
				continue
			}
			t.Run(s.name+"/"+system, func(t *testing.T) {
				t.Parallel()
				for _, killed := range []bool{false, true} {
					for step := 1 + i%stride; ; step += stride {
						root := plant(t, s.before)
						d := map[string]disk{
							"native": lacking("flush"), "plain renames": lacking("flush", "exchange", "renameNew"),
							"no links": lacking("flush", "link"), "read-only parent": readOnly(t, root, lacking("flush")),
						}[system]
						target := Target{Path: root + "/" + s.path, Mode: s.mode}
						faulty, reached := failing(d, step, killed)
						err := run(faulty, target, s.files)
						if !*reached {
							check(t, err)
							expectTree(t, root, s.after)
							break
						}
						want := s.before
						if err == nil {
							want = s.after
						}
						got := visible(snapshot(t, root))
						if _, marked := got["out/"+Unfinished]; !maps.Equal(got, want) && (!marked || !killed || err == nil) {
							t.Fatalf("step %d, killed %v: %v\ngot  %q\nwant %q", step, killed, err, got, want)
						}
						if err != nil && !killed {
							expectTree(t, root, s.before)
						}
						// The next job tidies up, even if it then fails itself.
						if replacesFolder {
							j, err := begin(target, d)
							check(t, err)
							j.Abort()
							expectTree(t, root, want)
						}
						target.Mode = max(target.Mode, Overwrite)
						check(t, run(d, target, s.files))
						expectTree(t, root, s.after)
					}
				}
			})
		}
	}
}

func TestDeathWhileRestoring(t *testing.T) {
	for step := 1; ; step += stride {
		root := plant(t, week)
		target := Target{Path: root + "/out/", Mode: OverwriteAll}
		dead := false
		err := run(disk{fault: func(operation, path string) error {
			if dead = dead || operation == "remove" && filepath.Base(path) == Unfinished; dead {
				return errInjected
			}
			return lacking("flush", "exchange").fault(operation, path)
		}}, target, tree{friday: "new", sunday: "new"})
		expectError(t, err, "stays marked _UNFINISHED")

		faulty, reached := failing(lacking("flush"), step, true)
		if j, err := begin(target, faulty); err == nil {
			j.Abort()
		}
		if _, err := os.Stat(root + "/out/" + Unfinished); err != nil && !maps.Equal(visible(snapshot(t, root)), week) {
			t.Fatalf("step %d: unmarked, yet %q", step, snapshot(t, root))
		}
		started(t, target, nil).Abort()
		expectTree(t, root, week)
		if !*reached {
			return
		}
	}
}
