package delta

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/mrql/mrql/formats/lake"
)

// Nothing marks the end of a commit, so one that has lost whole lines shows only in counts that are kept elsewhere.

const lastCheckpointName = "_last_checkpoint"

// totals is what a version's checksum file, or _last_checkpoint, says of the table. Each is -1 if it is not said.
type totals struct {
	Version                                                       int64
	NumFiles, NumOfAddFiles, TableSizeBytes, NumDeletedRecordsOpt int64

	name string
}

// readTotals takes an empty name for no file. It passes over one that cannot be read, since a writer need not finish it.
func readTotals(ctx context.Context, folder *lake.Folder, log, name string) totals {
	unknown := totals{-1, -1, -1, -1, -1, name}
	t := unknown
	if name == "" || folder.Read(ctx, folder.Store().Join(log, name), func(r io.Reader) error { return json.NewDecoder(r).Decode(&t) }) != nil {
		return unknown
	}
	return t
}

func (t totals) check(s *snapshot) error {
	var size, deleted int64
	for _, f := range s.files {
		size, deleted = size+f.Size, deleted+f.DeletionVector.Cardinality
	}
	for _, c := range []struct {
		what       string
		found, due int64
	}{
		{"data files", int64(len(s.files)), max(t.NumFiles, t.NumOfAddFiles)}, {"bytes of data", size, t.TableSizeBytes}, {"deleted rows", deleted, t.NumDeletedRecordsOpt},
	} {
		if c.due >= 0 && c.found != c.due {
			return fmt.Errorf("the log is damaged: it gives %d %s, but %s says %d", c.found, c.what, t.name, c.due)
		}
	}
	return nil
}

// checkMetrics holds a commit's actions against the counts that delta-rs puts in its first line. Files of changes count as added.
// Spark's metrics have other names, and count files that it leaves out of the commit.
func checkMetrics(commitInfo []byte, added, removed int64) error {
	info := newStatistics(string(commitInfo))
	for name, found := range map[string]int64{
		"num_added_files": added, "num_target_files_added": added, "numFilesAdded": added, "numRestoredFile": added,
		"num_removed_files": removed, "num_target_files_removed": removed, "numFilesRemoved": removed, "numRemovedFile": removed,
	} {
		if found < info.count("operationMetrics", name) {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}
