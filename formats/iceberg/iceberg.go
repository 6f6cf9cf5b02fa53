// Package iceberg reads Apache Iceberg tables: it follows a snapshot's manifests, and describes their files to package parquet.
package iceberg

import (
	"context"
	"strconv"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/lake"
	"github.com/mrql/mrql/formats/parquet"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// Open returns the table of a folder or a metadata file, at its current snapshot or that of the option.
func Open(ctx context.Context, options *format.Options, folder *lake.Folder) (format.Dataset, error) {
	option, given := options.Get("version")
	version, isText := option.Text()
	if option.Value.Type.Kind == vector.BigInt && !option.Value.Null {
		version = strconv.FormatInt(option.Value.Int, 10)
	} else if given && (!isText || version == "") {
		options.Reject("version", "takes a snapshot's id, or the name of a branch or tag, not %s", option)
	}
	return parquet.OpenTable(ctx, options, folder.Path, func() (*parquet.Table, error) { return load(ctx, folder, version) })
}

// CodecTypes lists the types that a table holds in interfaces, for the codec.
func CodecTypes() []any { return append(lake.CodecTypes(), (*positionDeletes)(nil)) }

// A table is one that is being loaded.
type table struct {
	*metadata
	folder *lake.Folder
	fields []*parquet.Field
	// origins are where the table was written. What lay below them lies below the folder now.
	origins []string
}

func load(ctx context.Context, folder *lake.Folder, version string) (_ *parquet.Table, err error) {
	path, hasRoot := folder.Path, true
	if parent, name := folder.Store().Split(path); strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".json.gz") {
		_, within := folder.Store().Split(folder.Store().Resolve(parent))
		if hasRoot = within == MetadataFolder; hasRoot {
			folder.Path = above(folder, parent)
		}
	} else if path, err = currentMetadata(ctx, folder); err != nil {
		return nil, err
	}
	t := &table{folder: folder}
	if t.metadata, err = readMetadata(ctx, folder, path); err != nil {
		return nil, err
	}
	s, schema, err := t.choose(version)
	if err == nil {
		r := t.schemaReader()
		t.fields = r.fieldsOf(schema)
		err = r.err
	}
	if err != nil {
		return nil, lake.Errorf(folder.Path, "%w", err)
	}
	if s == nil {
		return t.describe(ctx, nil)
	}
	if hasRoot {
		t.origins = []string{t.Location, s.ManifestList[:max(strings.LastIndex(s.ManifestList, "/"+MetadataFolder+"/"), 0)]}
	}
	files, err := t.files(ctx, s)
	if err != nil {
		return nil, err
	}
	return t.describe(ctx, files)
}

// above returns the parent of a folder, which may be the current one.
func above(folder *lake.Folder, path string) string {
	if parent, name := folder.Store().Split(path); name == MetadataFolder {
		return parent
	}
	return folder.Store().Join(path, "..")
}

// locate returns the path of a file that the metadata names.
func (t *table) locate(location string) (string, error) {
	host, path := lake.Split(location)
	for _, origin := range t.origins {
		originHost, originPath := lake.Split(origin)
		if below, ok := strings.CutPrefix(path, strings.TrimRight(originPath, "/")+"/"); ok && origin != "" && host == originHost {
			return t.folder.Below(strings.TrimLeft(below, "/")), nil
		}
	}
	return t.folder.Locate(location)
}

func (t *table) locateAll(files []*contentFile) (paths []string, err error) {
	paths = make([]string, len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		paths[i], err = t.locate(files[i].Location)
	}
	return paths, err
}

func (t *table) describe(ctx context.Context, files []*contentFile) (*parquet.Table, error) {
	data, deletes := lists.Partition(files, func(f *contentFile) bool { return f.Content == dataContent })
	paths, err := t.locateAll(data)
	if err != nil {
		return nil, err
	}
	opened, err := t.folder.OpenData(ctx, paths)
	if err != nil {
		return nil, err
	}
	index, err := t.indexDeletes(ctx, deletes)
	if err != nil {
		return nil, err
	}
	described := &parquet.Table{Fields: t.fields, ByID: true, Files: make([]parquet.DataFile, len(data))}
	for i, f := range data {
		d := &described.Files[i]
		*d = parquet.DataFile{File: opened[i], RecordedSize: f.Size, Rows: f.Rows, Sequence: f.sequence, RulesOut: f.rulesOut}
		if d.Constants, err = f.constants(t.fields); err != nil {
			return nil, d.WrapError(err)
		}
		index.apply(f, d)
	}
	return described, nil
}
