package shapes

import (
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/mrql/mrql/operators"
)

// checkOperators looks for each operator in the plans of the jobs' first statements.
func checkOperators(t *testing.T, site Site) {
	wanted := map[string]bool{}
	for _, operator := range operators.CodecTypes() {
		wanted[reflect.TypeOf(operator).Name()] = true
	}
	delete(wanted, "IntSumReducer")   // no SQL has it
	delete(wanted, "IterationMapper") // every recursion has it, but no plan shows it
	for _, job := range operatorJobs() {
		first, _, _ := strings.Cut(job.Text(site.Scale), ";")
		job.SQL, job.Script = "EXPLAIN "+first, nil
		args, err := site.Prepare(t.Context(), job)
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), site.Mrql, args...)
		cmd.Dir = site.Dir
		plan, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", job.Name, err, plan)
		}
		for _, name := range regexp.MustCompile(`[A-Z]\w+er\b`).FindAllString(string(plan), -1) {
			delete(wanted, name)
		}
	}
	for name := range wanted {
		t.Errorf("no job has a %s", name)
	}
}
