// The Go programs of the last release, as they were. They must still compile, and print the same.
package released_test

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	check(os.Chdir("../.."))
	m.Run()
}
