package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/lake"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/storage"
)

// A manifest is a row of a manifest list. Writers have two names for each count.
type manifest struct {
	Path         string `avro:"manifest_path"`
	Length       int64  `avro:"manifest_length"`
	SpecID       int32  `avro:"partition_spec_id"`
	Sequence     int64  `avro:"sequence_number"`
	Added        int32  `avro:"added_files_count"`
	AddedData    int32  `avro:"added_data_files_count"`
	Existing     int32  `avro:"existing_files_count"`
	ExistingData int32  `avro:"existing_data_files_count"`
	Deleted      int32  `avro:"deleted_files_count"`
	DeletedData  int32  `avro:"deleted_data_files_count"`
}

// What a file holds, and the status of one that is no longer the table's.
const (
	dataContent, positionContent, equalityContent = 0, 1, 2
	deletedStatus                                 = 2
)

// An entry is a row of a manifest.
type entry struct {
	Status   int32       `avro:"status"`
	Sequence *int64      `avro:"sequence_number"`
	File     contentFile `avro:"data_file"`
}

// A contentFile holds rows of the table, or says which are deleted.
type contentFile struct {
	Content     int32           `avro:"content"`
	Location    string          `avro:"file_path"`
	Format      string          `avro:"file_format"`
	Partition   map[string]any  `avro:"partition"`
	Rows        int64           `avro:"record_count"`
	Size        int64           `avro:"file_size_in_bytes"`
	Nulls       []keyed[int64]  `avro:"null_value_counts"`
	Least       []keyed[[]byte] `avro:"lower_bounds"`
	Most        []keyed[[]byte] `avro:"upper_bounds"`
	EqualityIDs []int32         `avro:"equality_ids"`
	Referenced  string          `avro:"referenced_data_file"`
	Offset      int64           `avro:"content_offset"`

	sequence int64
	specID   int32
	spec     []partitionField
	values   []any // of each field of the spec
}

type keyed[T any] struct {
	ID    int32 `avro:"key"`
	Value T     `avro:"value"`
}

func lookUp[T any](all []keyed[T], id int32, absent T) T {
	for _, k := range all {
		if k.ID == id {
			return k.Value
		}
	}
	return absent
}

// decodeAll returns the records of an Avro file, and the reader for what its header says. trim may change each.
func decodeAll[T any](r io.Reader, trim func(*T)) (records []T, _ *ocf.Reader, _ error) {
	reader, err := ocf.NewReader(r, ocf.WithSchemaOpts(avro.WithLaxNames(nil)), ocf.WithDecodeOpts(avro.SkipUnknown()))
	if err != nil {
		return nil, nil, err
	}
	for err == nil {
		var record T
		if err = reader.Decode(&record); err == nil {
			trim(&record)
			records = append(records, record)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return records, reader, errors.Join(err, reader.Close())
}

// files returns those of a snapshot, the oldest first.
func (t *table) files(ctx context.Context, s *snapshot) ([]*contentFile, error) {
	manifests, err := t.manifests(ctx, s)
	if err != nil {
		return nil, err
	}
	slices.Reverse(manifests)
	listed := make([][]*contentFile, len(manifests))
	err = storage.Each(len(manifests), func(i int) error {
		path, err := t.locate(manifests[i].Path)
		if err != nil {
			return err
		}
		return t.folder.ReadRecords(ctx, path, func(r io.Reader) (err error) {
			listed[i], err = t.decodeManifest(r, manifests[i])
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	files := slices.Concat(listed...)
	slices.SortStableFunc(files, func(a, b *contentFile) int { return cmp.Compare(a.sequence, b.sequence) })
	return files, t.checkSummary(s, files)
}

// checkSummary finds a manifest list that was cut between two blocks. Some writers count too few files, so more are no fault.
func (t *table) checkSummary(s *snapshot, files []*contentFile) error {
	data := len(lists.Filter(files, func(f *contentFile) bool { return f.Content == dataContent }))
	for i, kind := range []string{"data", "delete"} {
		found := []int{data, len(files) - data}[i]
		if due, _ := strconv.Atoi(fmt.Sprint(s.Summary["total-"+kind+"-files"])); found < due {
			return lake.Errorf(cmp.Or(s.ManifestList, t.folder.Path), "it is truncated: it leads to %d %s files, but its snapshot's summary says %d", found, kind, due)
		}
	}
	return nil
}

func (t *table) manifests(ctx context.Context, s *snapshot) (manifests []manifest, _ error) {
	if s.ManifestList == "" {
		if s.Manifests == nil {
			return nil, lake.Errorf(t.folder.Path, "its snapshot %d has no manifest list", s.ID)
		}
		for _, path := range s.Manifests {
			manifests = append(manifests, manifest{Path: path, SpecID: -1})
		}
		return manifests, nil
	}
	path, err := t.locate(s.ManifestList)
	if err != nil {
		return nil, err
	}
	err = t.folder.ReadRecords(ctx, path, func(r io.Reader) (err error) {
		manifests, _, err = decodeAll(r, func(*manifest) {})
		return err
	})
	return manifests, err
}

func (t *table) decodeManifest(r io.Reader, m manifest) (files []*contentFile, _ error) {
	unread := &io.LimitedReader{R: r, N: math.MaxInt64}
	entries, reader, err := decodeAll(unread, func(e *entry) {
		// The file's footer has the statistics that there is no room for.
		const countSize, boundSize = 16, 48
		if f := &e.File; e.Status == deletedStatus || f.Content == dataContent && !t.folder.Budget.Keep(countSize*len(f.Nulls)+boundSize*(len(f.Least)+len(f.Most))) {
			f.Nulls, f.Least, f.Most = nil, nil, nil
		}
	})
	if err != nil {
		return nil, err
	}
	if m.SpecID < 0 {
		id, _ := strconv.ParseInt(string(reader.Metadata()["partition-spec-id"]), 10, 32) // the first, if it is absent
		m.SpecID = int32(id)
	}
	spec, found := t.spec(m.SpecID)
	stored := fieldNamed(fieldNamed(reader.Schema().Root().Fields, "data_file"), "partition")
	if !found || len(stored) != len(spec) {
		return nil, fmt.Errorf("its partition spec %d is not one of the table's", m.SpecID)
	}
	for i := range entries {
		f := &entries[i].File
		if entries[i].Status == deletedStatus {
			continue
		}
		if err := f.check(); err != nil {
			return nil, err
		}
		f.sequence, f.specID, f.spec = *cmp.Or(entries[i].Sequence, &m.Sequence), m.SpecID, spec
		for _, field := range stored {
			f.values = append(f.values, f.Partition[field.Name])
		}
		f.Partition, files = nil, append(files, f)
	}
	// The length decides only where version 1 leaves out the counts, since tools that rewrite paths do not update it.
	live := int(m.Added + m.AddedData + m.Existing + m.ExistingData)
	if len(files) < live || live == 0 && m.Deleted+m.DeletedData == 0 && math.MaxInt64-unread.N < m.Length {
		return nil, io.ErrUnexpectedEOF
	}
	return files, nil
}

// fieldNamed returns the fields of a record that is one of some fields.
func fieldNamed(fields []avro.SchemaField, name string) []avro.SchemaField {
	if i := slices.IndexFunc(fields, func(f avro.SchemaField) bool { return f.Name == name }); i >= 0 {
		return fields[i].Type.Fields
	}
	return nil
}

func (f *contentFile) isVector() bool {
	return f.Content == positionContent && strings.EqualFold(f.Format, "puffin")
}

func (f *contentFile) check() error {
	switch {
	case f.Location == "" || f.Rows < 0 || f.Content < dataContent || f.Content > equalityContent,
		f.Content == equalityContent && len(f.EqualityIDs) == 0, f.isVector() && f.Referenced == "":
		return errors.New("it is damaged, or not a manifest")
	case !f.isVector() && !strings.EqualFold(f.Format, "parquet"):
		return fmt.Errorf("it lists a file in the format %s, but mrql reads only Iceberg tables of Parquet files", format.Printable(strings.ToUpper(f.Format)))
	}
	return nil
}
