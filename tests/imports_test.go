package tests

import (
	"go/build"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down, as docs/architecture.md does. One imports only from later rows.
var layers = []string{
	"cmd/mrql bench bench/duckdb2 bench/hdfs bench/library bench/profile bench/serial scripts/release",
	"shell sqldriver",
	"shell/editor report .",
	"engine",
	"engine/job engine/gotable internal/testing/clustertest exec/spark",
	"engine/gofunc exec/cluster",
	"engine/govalue exec/output",
	"exec planner",
	"planner/bind planner/optimize planner/stages",
	"planner/estimate",
	"plan planner/logical",
	"operators",
	"expr",
	"functions/reference",
	"functions/window",
	"functions/aggregate internal/testing/functest",
	"functions formats/source formats/sink",
	"formats",
	"formats/delta formats/iceberg",
	"formats/lake",
	"formats/xlsx formats/logs formats/fixed",
	"formats/avro formats/sequence formats/csv formats/json formats/lines formats/parquet formats/orc",
	"formats/archive formats/container formats/records formats/follow formats/temporary formats/whole",
	"formats/format",
	"formats/input",
	"formats/infer",
	"storage/commit internal/testing/hdfstest internal/testing/s3test",
	"storage/stores storage/hive",
	"storage/hdfs storage/http storage/local storage/s3",
	"storage/remote",
	"storage",
	"parser",
}

// helperLayer is below all those, and holds vector and the rest of internal/. These import only each other.
var helperLayer = len(layers)

func layerOf(folder string) (layer int, placed bool) {
	if layer = slices.IndexFunc(layers, func(row string) bool { return slices.Contains(strings.Fields(row), folder) }); layer >= 0 {
		return layer, true
	}
	return helperLayer, folder == "vector" || strings.HasPrefix(folder, "internal/")
}

// isRemoteStore takes a package in storage/ for a store unless it is listed here, so that a new store is covered.
func isRemoteStore(folder string) bool {
	name, inside := strings.CutPrefix(folder, "storage/")
	return inside && !slices.Contains([]string{"commit", "hive", "local", "stores"}, name)
}

func mayNameStores(folder string) bool {
	return strings.HasPrefix(folder, "storage/") || strings.HasPrefix(folder, "internal/testing/")
}

func TestPackagesImportDownwardsAndHaveDocs(t *testing.T) {
	const module = "github.com/mrql/mrql"
	t.Chdir("..")
	everyFile, seen := build.Default, 0
	everyFile.UseAllFiles = true
	noError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" || entry.Name() == ".git" {
			return fs.SkipDir
		}
		p, _ := everyFile.ImportDir(path, 0)
		if len(p.GoFiles) == 0 {
			return nil
		}
		seen++
		own, placed := layerOf(filepath.ToSlash(path))
		if !placed || p.Doc == "" {
			t.Errorf("%s needs a place in layers, and a package comment", path)
		}
		for _, imported := range p.Imports {
			if folder, ours := strings.CutPrefix(imported, module); ours {
				if folder = filepath.ToSlash(filepath.Clean("." + folder)); isRemoteStore(folder) && !mayNameStores(filepath.ToSlash(path)) {
					t.Errorf("%s imports %s; reach it through storage/stores", path, imported)
				}
				if theirs, _ := layerOf(folder); theirs <= own && theirs != helperLayer {
					t.Errorf("%s imports %s, which is not below it", path, imported)
				}
			}
		}
		return nil
	}))
	if listed := len(strings.Fields(strings.Join(layers, " "))); seen < listed {
		t.Errorf("found %d packages, but layers alone lists %d", seen, listed)
	}
}

func TestImportsOfTheLibraryHaveNoTerminalCode(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..", "../sqldriver").Output()
	noError(t, err)
	terminal := regexp.MustCompile(`(?m)^.*(/mrql/(shell|report|cmd)|/x/term|readline|tablewriter|progressbar|isatty|colorable|/color|/pty|/pflag|goldmark|os/signal)\b.*$`)
	if found := terminal.FindAllString(string(listed), -1); found != nil || !strings.Contains(string(listed), "/mrql/engine\n") {
		t.Errorf("a program that imports the library links %q", found)
	}
}
