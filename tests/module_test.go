package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func TestASeparateModuleBuilds(t *testing.T) {
	if !testenv.Long() {
		t.Skip("only a long run compiles the library again")
	}
	const module = "github.com/mrql/mrql"
	t.Chdir("..")
	here, err := filepath.Abs(".")
	noError(t, err)
	read := func(path string) string {
		content, err := os.ReadFile(path)
		noError(t, err)
		return string(content)
	}
	// With this module's own requirements and sums, nothing has to be fetched.
	folder := t.TempDir()
	requirements := strings.Replace(read("go.mod"), module, "example.com/embedder", 1)
	putFile(t, folder+"/go.mod", requirements+fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module, here))
	putFile(t, folder+"/go.sum", read("go.sum"))
	putFile(t, folder+"/main.go", read("testdata/embedder/main.go"))
	run := exec.CommandContext(t.Context(), "go", "run", ".")
	run.Dir, run.Env = folder, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GOFLAGS=", "GOGC=77", "GOMEMLIMIT=1GiB", "CGO_ENABLED=0")
	printed, err := run.CombinedOutput()
	if want := "goroutines: 1\na 1 true\nb 2 true\n0.3\ncollector: 77 1073741824\n"; err != nil || string(printed) != want {
		t.Errorf("printed\n%s(error %v), want\n%s", printed, err, want)
	}
}
