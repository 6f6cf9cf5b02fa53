package editor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func open(t *testing.T, path string) *History {
	h, err := OpenHistory(path)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "history")
	const writers, each = 4, 100
	padding := strings.Repeat("x", historyBytes*3/2/(writers*each)) // so that the file fills once
	var group sync.WaitGroup
	for w := range writers {
		h := open(t, path)
		group.Go(func() {
			for i := range each {
				if err := h.Add(fmt.Sprintf("%d\n\t\"%d\\\x1b%s", w, i, padding)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	entries := open(t, path).Entries
	if slices.Sort(entries); len(slices.Compact(entries)) != writers*each || entries[0] != "0\n\t\"0\\\x1b"+padding {
		t.Errorf("%d entries are left", len(entries))
	}
	if info, err := os.Stat(path); err != nil || info.Size() > historyBytes {
		t.Errorf("the file was not retired (error %v)", err)
	}
}

func TestUnwritableHistoryIsKeptInMemory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	h := open(t, path)
	if err := os.Mkdir(path, 0o777); err != nil {
		t.Fatal(err)
	}
	if h.Add("0") == nil {
		t.Error("the first failure is not reported")
	}
	for i := range historyLimit {
		if err := h.Add(fmt.Sprint(i + 1)); err != nil {
			t.Fatal(err)
		}
	}
	if len(h.Entries) != historyLimit || h.Entries[0] != "1" {
		t.Errorf("%d entries are kept, from %s", len(h.Entries), h.Entries[0])
	}
}

func TestTheLastReleasesHistoryIsRead(t *testing.T) {
	folder := t.TempDir()
	stored, err := os.ReadFile("../../testdata/released/history")
	if err == nil {
		err = os.WriteFile(folder+"/history", stored, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, want := open(t, folder+"/history").Entries, []string{"SELECT 1;", "SELECT 'é\\\"',\n2;", ".mode csv"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyTheFileLacksCredentials(t *testing.T) {
	for typed, saved := range map[string]string{
		"FROM 'S3://k:s@b/a.csv';":            "FROM 'S3://***********';",
		".open t=https://a:b@c/d":             ".open t=https://***@c/d",
		"DESCRIBE 'https://c/d?token=abcde';": "DESCRIBE 'https://c/d?***********';",
		"FROM 'https://c/d?page=2';":          "FROM 'https://c/d?page=2';",
	} {
		path := filepath.Join(t.TempDir(), "history")
		now, _ := OpenHistory(path)
		if err := now.Add(typed); err != nil {
			t.Fatal(err)
		}
		if later, _ := OpenHistory(path); now.Entries[0] != typed || later.Entries[0] != saved {
			t.Errorf("%s is recalled as %s, and saved as %s", typed, now.Entries[0], later.Entries[0])
		}
	}
}
