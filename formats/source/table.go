package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/mrql/mrql/formats"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/lake"
	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/storage"
)

// listOrFindTable returns a request's files, or else the reader of the table whose metadata lists them.
func listOrFindTable(ctx context.Context, request Request, env Env) (found []entry, table *tableFolder, err error) {
	if reader, _ := readerNamed(request.Reader); reader != nil && reader.OpenTable != nil && !namesArchive(ctx, request.Paths, env) {
		return nil, &tableFolder{reader: reader.Reader}, nil
	}
	found, err = env.Follower.list(ctx, request, env)
	if request.Reader != "" || len(request.Paths) != 1 {
		return found, nil, err
	}
	path, _ := env.Stores.Expand(request.Paths[0]) // list has reported any error
	if table, ok := errors.AsType[*tableFolder](err); ok && table.path == path {
		return nil, table, nil
	}
	if len(found) == 1 && found[0].reader != nil && found[0].folders == nil && isIcebergMetadataPath(found[0].path) {
		found[0].reader.Close()
		return nil, &tableFolder{reader: icebergReader}, nil
	}
	return found, nil, err
}

// namesArchive reports whether some paths are that of one archive, or lead into it.
func namesArchive(ctx context.Context, paths []string, env Env) bool {
	if len(paths) != 1 || !mayLieInArchive(paths[0]) {
		return false
	}
	found, _ := list(ctx, paths, env) // the table's reader will say what is wrong
	for _, e := range found {
		defer e.reader.Close()
	}
	return len(found) == 1 && input.IsArchiveName(found[0].path)
}

// tableInArchive returns the table that an error says a request's archive to be, if that is what it asks for.
func tableInArchive(request Request, err error) *tableFolder {
	table, ok := errors.AsType[*tableFolder](err)
	if ok && table.archive != nil && (request.Reader == "" || strings.EqualFold(request.Reader, table.reader)) {
		return table
	}
	return nil
}

// openTable is openDataset for a format whose metadata lists its files.
func (t *Table) openTable(ctx context.Context, request Request, found *tableFolder, env Env) error {
	reader, err := readerNamed(found.reader)
	if err != nil {
		return err
	}
	folder, err := folderOf(request, reader, env)
	if err != nil {
		return err
	}
	if folder.Listing = found.listing; found.archive != nil {
		folder.Archive, folder.Path = found.archive, found.path
	}
	options := format.NewOptions(reader.Reader, request.Options)
	t.readCommonOptions(options)
	t.Format = strings.TrimPrefix(reader.Reader, "read_")
	t.Dataset, err = reader.OpenTable(ctx, options, folder)
	t.entries, t.Inputs, t.deletes = nil, folder.Data, folder.Deletes
	for _, file := range t.Inputs {
		t.Files = append(t.Files, File{file.Path, file.Size})
	}
	return err
}

func folderOf(request Request, reader *formats.Entry, env Env) (*lake.Folder, error) {
	if _, err := readerArguments(reader, request.Args); err != nil {
		return nil, err
	}
	if len(request.Paths) != 1 {
		return nil, fmt.Errorf("%s reads one table; put several together with UNION ALL BY NAME", reader.Reader)
	}
	path, err := env.Stores.Expand(request.Paths[0])
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", format.Literal(redact.URLs(request.Paths[0])), err)
	}
	var mu sync.Mutex
	return &lake.Folder{Path: path, Stores: env.Stores, TempDir: env.TempDir, Budget: env.budget, Adopt: func(r storage.Reader) (*input.File, error) {
		file, err := input.NewCached(r, env.TempDir, nil, env.Cache, nil)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			env.adopt(file)
		}
		return file, err
	}}, nil
}
