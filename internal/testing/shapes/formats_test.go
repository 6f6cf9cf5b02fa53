package shapes

import (
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats"
)

func TestEveryReaderAndWriterHasAJob(t *testing.T) {
	var wanted []string
	for _, entry := range formats.Registry {
		wanted = append(wanted, entry.Reader+"(")
	}
	for w := range formats.Writers {
		wanted = append(wanted, "format => '"+w.Name+"'")
	}
	for _, job := range Jobs() {
		script := job.Text(1)
		wanted = slices.DeleteFunc(wanted, func(call string) bool { return strings.Contains(script, call) })
	}
	if len(wanted) > 0 {
		t.Errorf("no job has any of %q", wanted)
	}
}
