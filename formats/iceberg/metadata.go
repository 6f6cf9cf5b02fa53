package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/lake"
)

const (
	// MetadataFolder is the folder of a table that holds its metadata files.
	MetadataFolder = "metadata"
	hintFile       = "version-hint.text"
)

var metadataName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:v(\d+)|(\d+)-[\w-]+)(?:\.gz)?\.metadata\.json(?:\.gz)?$`)
})

// IsMetadata reports whether a name is one that Iceberg gives to a metadata file.
func IsMetadata(name string) bool {
	return strings.Contains(name, ".metadata.json") && metadataName().MatchString(name)
}

// metadata is a table's metadata file. Version 1 may have one schema and one spec in place of the lists.
type metadata struct {
	FormatVersion   int    `json:"format-version"`
	UUID            string `json:"table-uuid"`
	Location        string
	Schema          *dataType
	Schemas         []*dataType
	CurrentSchemaID int              `json:"current-schema-id"`
	PartitionSpec   []partitionField `json:"partition-spec"`
	PartitionSpecs  []struct {
		ID     int32 `json:"spec-id"`
		Fields []partitionField
	} `json:"partition-specs"`
	Properties        map[string]any
	CurrentSnapshotID *int64 `json:"current-snapshot-id"`
	Snapshots         []*snapshot
	Refs              map[string]struct {
		SnapshotID int64 `json:"snapshot-id"`
		Type       string
	}
}

type snapshot struct {
	ID           int64  `json:"snapshot-id"`
	Time         int64  `json:"timestamp-ms"`
	SchemaID     *int   `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	Manifests    []string
	Summary      map[string]any
}

func decodeMetadata(r io.Reader) (*metadata, error) {
	m := new(metadata)
	if err := json.NewDecoder(r).Decode(m); err != nil {
		return nil, fmt.Errorf("it is not the metadata of an Iceberg table: %w", err)
	}
	if len(m.Schemas) == 0 && m.Schema != nil {
		m.Schemas, m.CurrentSchemaID = []*dataType{m.Schema}, m.Schema.SchemaID
	}
	switch {
	case m.FormatVersion < 1 || len(m.Schemas) == 0 || slices.Contains(m.Schemas, nil) || slices.Contains(m.Snapshots, nil):
		return nil, errors.New("it is not the metadata of an Iceberg table")
	case m.FormatVersion > 3:
		return nil, fmt.Errorf("the table has version %d of Iceberg's format, and mrql knows 1 to 3", m.FormatVersion)
	}
	return m, nil
}

func readMetadata(ctx context.Context, folder *lake.Folder, path string) (m *metadata, err error) {
	err = folder.Read(ctx, path, func(r io.Reader) error {
		m, err = decodeMetadata(r)
		return err
	})
	return m, err
}

// currentMetadata returns the path of the newest metadata file in a table's folder. Only a catalog could tell between rivals.
func currentMetadata(ctx context.Context, folder *lake.Folder) (string, error) {
	within := folder.Store().Join(folder.Path, MetadataFolder)
	names, err := folder.Names(ctx, within)
	if err != nil {
		return "", err
	}
	hint := ""
	if slices.Contains(names, hintFile) {
		err = folder.Read(ctx, folder.Store().Join(within, hintFile), func(r io.Reader) error {
			text, err := io.ReadAll(io.LimitReader(r, 1<<10))
			hint = strings.TrimSpace(string(text))
			return err
		})
		if err != nil {
			return "", err
		}
	}
	byVersion := map[int][]string{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		if match := metadataName().FindStringSubmatch(name); match != nil {
			if name == hint || strings.HasPrefix(name, hint+".") && match[2] != "" {
				return folder.Store().Join(within, name), nil
			}
			version, _ := strconv.Atoi(match[1] + match[2]) // the greatest, if it is out of range
			byVersion[version] = append(byVersion[version], folder.Store().Join(within, name))
		}
	}
	versions := slices.Sorted(maps.Keys(byVersion))
	if len(versions) == 0 {
		return "", lake.Missing(folder.Path, "it is not an Iceberg table, since it has no metadata file in %s/", MetadataFolder)
	}
	newest := versions[len(versions)-1]
	// A number in the hint may lag, since it is written after the commit.
	if hinted, err := strconv.Atoi(hint); hinted > newest || err != nil && hint != "" {
		return "", lake.Errorf(within, "%s names the version %s, whose metadata file is missing", hintFile, format.Quote(hint))
	}
	rivals := byVersion[newest]
	if first := slices.IndexFunc(versions, func(v int) bool { return len(byVersion[v]) > 1 }); first >= 0 && len(rivals) == 1 {
		// A table that was dropped and made again counts anew. A commit that failed leaves a file too, but of the same table.
		tables := map[string]bool{}
		for _, path := range byVersion[versions[first]] {
			if m, err := readMetadata(ctx, folder, path); err == nil {
				tables[m.UUID] = true
			}
		}
		if len(tables) > 1 {
			return "", lake.Errorf(folder.Path, "it holds the metadata of several tables; give read_iceberg the metadata file that your catalog names")
		}
	}
	if len(rivals) > 1 {
		return "", lake.Errorf(folder.Path, "both %s and %s may be the current metadata; give read_iceberg the one that your catalog names", format.Literal(rivals[0]), format.Literal(rivals[1]))
	}
	return rivals[0], nil
}

// choose returns the snapshot that an id, a branch or a tag names, and its schema. A table that was never written to has none.
func (m *metadata) choose(version string) (*snapshot, *dataType, error) {
	ref, isRef := m.Refs[version]
	id, err := strconv.ParseInt(version, 10, 64)
	switch {
	case isRef:
		id = ref.SnapshotID
	case version == "" || version == "main":
		id, ref.Type = *cmp.Or(m.CurrentSnapshotID, new(int64(-1))), "branch"
	case err != nil:
		return nil, nil, fmt.Errorf("the table has no branch or tag named %s", format.Literal(version))
	}
	var chosen *snapshot
	schemaID := m.CurrentSchemaID
	if i := slices.IndexFunc(m.Snapshots, func(s *snapshot) bool { return s.ID == id }); i >= 0 {
		if chosen = m.Snapshots[i]; chosen.SchemaID != nil && ref.Type != "branch" {
			schemaID = *chosen.SchemaID
		}
	} else if id != -1 || ref.Type != "branch" {
		return nil, nil, fmt.Errorf("the table has no snapshot with the id %d%s", id, m.latestSnapshots())
	}
	i := slices.IndexFunc(m.Schemas, func(s *dataType) bool { return s.SchemaID == schemaID })
	if i < 0 {
		return nil, nil, fmt.Errorf("the table has no schema with the id %d", schemaID)
	}
	return chosen, m.Schemas[i], nil
}

func (m *metadata) latestSnapshots() (text string) {
	const shown = 5
	all := slices.SortedStableFunc(slices.Values(m.Snapshots), func(a, b *snapshot) int { return cmp.Compare(a.Time, b.Time) })
	for _, s := range all[max(len(all)-shown, 0):] {
		text = fmt.Sprintf("%s %d,", cmp.Or(text, "; the latest, in order, are"), s.ID)
	}
	return strings.TrimSuffix(text, ",")
}

func (m *metadata) spec(id int32) (_ []partitionField, found bool) {
	for _, spec := range m.PartitionSpecs {
		if spec.ID == id {
			return spec.Fields, true
		}
	}
	return m.PartitionSpec, len(m.PartitionSpecs) == 0
}
