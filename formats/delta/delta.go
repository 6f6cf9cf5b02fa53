// Package delta reads Delta Lake tables: it replays the log, and describes the files that are left to package parquet.
package delta

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/lake"
	"github.com/mrql/mrql/formats/parquet"
	"github.com/mrql/mrql/vector"
)

// Open returns the table in a folder, at its latest version or that of the option.
func Open(ctx context.Context, options *format.Options, folder *lake.Folder) (format.Dataset, error) {
	version, given := options.Count("version")
	if !given {
		version = -1
	}
	return parquet.OpenTable(ctx, options, folder.Path, func() (*parquet.Table, error) {
		s, err := replay(ctx, folder, int64(version))
		if err != nil {
			return nil, err
		}
		return s.table(ctx, folder)
	})
}

// CodecTypes lists the types that a table holds in interfaces, for the codec.
func CodecTypes() []any { return lake.CodecTypes() }

// unescape decodes a URI. Some old writers left a % as it was.
func unescape(uri string) string {
	if plain, err := url.PathUnescape(uri); err == nil {
		return plain
	}
	return uri
}

func locate(folder *lake.Folder, location string) (string, error) {
	if lake.IsAbsolute(location) {
		return folder.Locate(location)
	}
	return folder.Below(location), nil
}

func (s *snapshot) table(ctx context.Context, folder *lake.Folder) (*parquet.Table, error) {
	columns, err := s.schema()
	if provider := s.metaData.Format.Provider; err == nil && provider != "" && !strings.EqualFold(provider, "parquet") {
		err = fmt.Errorf("its files are in the format %s, and not Parquet", format.Quote(provider))
	}
	if err != nil {
		return nil, lake.Errorf(folder.Path, "%w", err)
	}
	var partitions []*parquet.Field
	for _, name := range s.metaData.PartitionColumns {
		i := slices.IndexFunc(columns.fields, func(f *parquet.Field) bool { return strings.EqualFold(f.Name, name) })
		if i < 0 {
			return nil, lake.Errorf(folder.Path, "its schema lacks the partition column %s", format.Quote(name))
		}
		partitions = append(partitions, columns.fields[i])
	}
	// The oldest come first, whichever checkpoint the log starts at.
	locations := slices.SortedFunc(maps.Keys(s.files), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.files[a].ModificationTime, s.files[b].ModificationTime), cmp.Compare(a, b))
	})
	paths := make([]string, len(locations))
	for i, location := range locations {
		if paths[i], err = locate(folder, location); err != nil {
			return nil, err
		}
	}
	files, err := folder.OpenData(ctx, paths)
	if err != nil {
		return nil, err
	}
	t := &parquet.Table{Fields: columns.fields, ByID: columns.mapping == "id", Files: make([]parquet.DataFile, len(files))}
	var vectors []*lake.DeletionVector
	var vectorPaths []string
	for i, file := range files {
		added, f := s.files[locations[i]], &t.Files[i]
		stats := newStatistics(added.Stats)
		f.File, f.RecordedSize, f.Rows, added.Stats = file, added.Size, stats.count("numRecords"), ""
		f.RulesOut = func(field *parquet.Field, c format.Condition) bool { return stats.rulesOut(columns, field, c) }
		if f.Constants, err = columns.partitionValues(partitions, added.PartitionValues); err != nil {
			return nil, file.WrapError(err)
		}
		if added.DeletionVector.PathOrInlineDv == "" && added.DeletionVector.Cardinality == 0 {
			continue
		}
		v := &lake.DeletionVector{File: file, Offset: cmp.Or(added.DeletionVector.Offset, 1), Cardinality: added.DeletionVector.Cardinality}
		var path string
		if v.Inline, path, err = added.DeletionVector.locate(); err != nil {
			return nil, file.WrapError(err)
		}
		if f.Positions = []parquet.Positions{v}; v.Inline == nil {
			if path, err = locate(folder, path); err != nil {
				return nil, err
			}
			vectors, vectorPaths = append(vectors, v), append(vectorPaths, path)
		}
	}
	vectorFiles, err := folder.OpenDeletes(ctx, vectorPaths)
	for i := 0; i < len(vectors) && err == nil; i++ {
		vectors[i].File = vectorFiles[vectorPaths[i]]
	}
	return t, err
}

func (s *schema) partitionValues(partitions []*parquet.Field, texts map[string]string) (constants []parquet.Constant, _ error) {
	for _, field := range partitions {
		text, found := texts[s.physical[field]]
		for name, other := range texts {
			if !found && strings.EqualFold(name, s.physical[field]) {
				text = other
			}
		}
		value, ok := vector.NullValue(field.Type), true
		if text != "" {
			value, ok = lake.Parse(field, text)
		}
		if !ok {
			return nil, fmt.Errorf("its partition value %s is not a %s, in column %s", format.Quote(text), field.Type, format.Printable(field.Name))
		}
		if field.Type.Kind == vector.Blob {
			value.Text = unescapeBytes(value.Text)
		}
		constants = append(constants, parquet.Constant{ID: field.ID, Value: value})
	}
	return constants, nil
}

// unescapeBytes reads a text of which each byte is spelled \u00XX, as delta-rs has it. Spark's is the bytes themselves.
func unescapeBytes(text string) string {
	var data []byte
	for escape := range slices.Chunk([]byte(text), len(`\u00XX`)) {
		digits, ok := strings.CutPrefix(string(escape), `\u00`)
		b, err := strconv.ParseUint(digits, 16, 8)
		if !ok || err != nil || len(digits) != 2 {
			return text
		}
		data = append(data, byte(b))
	}
	return string(data)
}
