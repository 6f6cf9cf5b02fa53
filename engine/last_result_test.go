package engine

import (
	"strings"
	"testing"
)

func TestALastResultOverTheLimitIsAnError(t *testing.T) {
	s := Open(Options{})
	defer s.Close() //nolint:errcheck // it has no files
	var text strings.Builder
	csv, _ := NewTextOutput(&text, "csv")
	ctx := WithResultKept(t.Context(), 1<<20)
	for _, out := range []Output{csv, new(firstRow)} {
		if err := s.Exec(ctx, out, "SELECT 1; SELECT md5(range::TEXT) AS m FROM range(50000)"); err != nil {
			t.Fatal(err)
		}
		if err := s.Exec(ctx, out, "FROM _"); err == nil || !strings.Contains(err.Error(), "was not kept: it is over 1 MB") {
			t.Errorf("_ gives the error %v", err)
		}
	}
	if got, want := text.Len(), len("\"1\"\n1\nm\n")+50000*33; got != want {
		t.Errorf("%d bytes were shown, want %d", got, want)
	}
}
