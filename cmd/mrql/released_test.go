package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheLastReleasesCommandsAndFilesStillWork(t *testing.T) {
	folder, err := filepath.Abs("../../testdata/released")
	noError(t, err)
	transcripts, err := filepath.Glob(filepath.Join(folder, "*.console"))
	if err != nil || len(transcripts) == 0 {
		t.Fatalf("found no transcripts (error %v)", err)
	}
	for _, path := range transcripts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Chdir(t.TempDir())
			noError(t, os.CopyFS(".", os.DirFS(folder)))
			replayConsole(t, readText(t, path), func(command, got string) { t.Errorf("%snow prints\n%s", command, got) })
		})
	}
}
