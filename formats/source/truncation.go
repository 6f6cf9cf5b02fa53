package source

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/stores"
)

// refuseTruncated holds the files of Hadoop's formats that do not mark their end against their checksum files.
// Only a disk has those, and that of a file which is being written may be ahead of it.
func (t *Table) refuseTruncated(ctx context.Context, env Env) error {
	isContainer := t.Format == "avro" || t.Format == "sequence"
	return storage.Each(len(t.entries), func(i int) error {
		e := t.entries[i]
		if !isContainer && !slices.Contains([]string{".snappy", ".lz4"}, filepath.Ext(e.path)) ||
			e.reader == nil || e.store == nil || e.leftOut || env.Follower != nil || stores.IsRemote(e.path) {
			return nil
		}
		if err := input.CheckHadoopCRC(ctx, *e.store, e.reader.Info()); err != nil {
			return (&input.File{Path: e.path}).WrapError(err)
		}
		return nil
	})
}
