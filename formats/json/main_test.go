package json

import (
	"runtime/debug"
	"testing"
)

// The tests open thousands of small tables, whose buffers would keep the collector of so small a heap busy.
func TestMain(m *testing.M) {
	debug.SetGCPercent(1000)
	m.Run()
}
