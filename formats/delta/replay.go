package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/lake"
	"github.com/mrql/mrql/formats/parquet"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/vector"
)

// An action is a line of a commit, or a row of a checkpoint.
type action struct {
	Add, Remove *dataFile
	MetaData    *metaData
	Protocol    *protocol
	Sidecar     *struct{ Path string }
}

type dataFile struct {
	Path                   string
	PartitionValues        map[string]string
	Size, ModificationTime int64
	Stats                  string
	DeletionVector         deletionVector
}

type metaData struct {
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    map[string]string
}

type protocol struct {
	MinReaderVersion int
	ReaderFeatures   []string
}

// checkpointParts is what a reader needs of a checkpoint. Its tombstones are only for VACUUM.
var checkpointParts = map[string][]string{
	"add":      {"path", "partitionValues", "size", "modificationTime", "stats", "deletionVector"},
	"metaData": {"format", "schemaString", "partitionColumns", "configuration"},
	"protocol": {"minReaderVersion", "readerFeatures"},
	"sidecar":  {"path"},
}

// A snapshot is the state of a table after some actions.
type snapshot struct {
	files    map[string]*dataFile // by path, without escapes
	metaData *metaData
	protocol *protocol
	sidecars []string
}

// apply takes the actions of one file, whose order means nothing.
func (s *snapshot) apply(actions []action) {
	for _, a := range actions {
		if a.Remove == nil {
			continue
		}
		if path := unescape(a.Remove.Path); s.files[path] != nil && s.files[path].DeletionVector.is(a.Remove.DeletionVector) {
			delete(s.files, path)
		}
	}
	for _, a := range actions {
		if a.Add != nil {
			s.files[unescape(a.Add.Path)] = a.Add
		}
		if a.MetaData != nil {
			s.metaData = a.MetaData
		}
		if a.Protocol != nil {
			s.protocol = a.Protocol
		}
		if a.Sidecar != nil {
			s.sidecars = append(s.sidecars, a.Sidecar.Path)
		}
	}
}

// trim drops the statistics that there is no room for. The file's footer has them too.
func (a *action) trim(budget *input.Budget) {
	if a.Add != nil && !budget.Keep(len(a.Add.Stats)) {
		a.Add.Stats = ""
	}
	if a.Remove != nil {
		a.Remove.Stats, a.Remove.PartitionValues = "", nil
	}
}

func decodeActions(r io.Reader, budget *input.Budget) (actions []action, _ error) {
	for decoder, lines := json.NewDecoder(r), 0; ; lines++ {
		var a action
		switch err := decoder.Decode(&a); {
		case errors.Is(err, io.EOF) && lines > 0:
			return actions, nil
		case err != nil:
			return nil, fmt.Errorf("its action %d cannot be decoded: %w", lines+1, err)
		case a.Add != nil && a.Add.Path == "" || a.Remove != nil && a.Remove.Path == "":
			return nil, fmt.Errorf("its action %d has no path", lines+1)
		case a != action{}:
			a.trim(budget)
			actions = append(actions, a)
		}
	}
}

// replay reads the log up to a version.
func replay(ctx context.Context, folder *lake.Folder, version int64) (*snapshot, error) {
	log := folder.Store().Join(folder.Path, LogFolder)
	names, err := folder.Names(ctx, log)
	if err != nil {
		return nil, err
	}
	found, err := findSegment(folder.Path, names, version)
	if err != nil {
		return nil, err
	}
	s := &snapshot{files: map[string]*dataFile{}}
	if err := s.read(ctx, folder, log, found.checkpoint); err != nil {
		return nil, err
	}
	for i, sidecar := range s.sidecars { // they all lie in one folder
		s.sidecars[i] = "_sidecars/" + unescape(sidecar[strings.LastIndex(sidecar, "/")+1:])
	}
	if err := s.read(ctx, folder, log, slices.Concat(s.sidecars, found.commits)); err != nil {
		return nil, err
	}
	if s.metaData == nil || s.protocol == nil {
		return nil, lake.Errorf(log, "the log is damaged: it lacks the table's schema or protocol")
	}
	if err := s.protocol.check(); err != nil {
		return nil, lake.Errorf(folder.Path, "%w", err)
	}
	if found.checksum == "" {
		return s, nil
	}
	// Only this tells of a commit that has lost whole lines. A writer need not finish it.
	checksum := struct{ NumFiles int }{-1}
	if folder.Read(ctx, folder.Store().Join(log, found.checksum), func(r io.Reader) error { return json.NewDecoder(r).Decode(&checksum) }) == nil &&
		checksum.NumFiles >= 0 && checksum.NumFiles != len(s.files) {
		return nil, lake.Errorf(log, "the log is damaged: it gives %d data files, but %s says %d", len(s.files), found.checksum, checksum.NumFiles)
	}
	return s, nil
}

// read applies some files of the log in order, and fetches several at once.
func (s *snapshot) read(ctx context.Context, folder *lake.Folder, log string, names []string) error {
	for names := range slices.Chunk(names, 4*storage.RequestsAtOnce) {
		actions := make([][]action, len(names))
		err := storage.Each(len(names), func(i int) (err error) {
			path := folder.Store().Join(log, names[i])
			if !strings.HasSuffix(path, ".json") {
				return folder.ReadFile(ctx, path, func(file *input.File) error {
					actions[i], err = readCheckpoint(ctx, file, folder.Budget)
					return err
				})
			}
			return folder.Read(ctx, path, func(r io.Reader) error {
				actions[i], err = decodeActions(r, folder.Budget)
				return err
			})
		})
		if err != nil {
			return err
		}
		for _, actions := range actions {
			s.apply(actions)
		}
	}
	return nil
}

// readCheckpoint turns each row into the JSON that a commit would have.
func readCheckpoint(ctx context.Context, file *input.File, budget *input.Budget) (actions []action, err error) {
	dataset, err := parquet.Open(ctx, format.Call{Files: []*input.File{file}, Options: format.NewOptions("", nil)})
	if err != nil {
		return nil, err
	}
	columns, options := dataset.Columns(), format.ScanOptions{Projections: map[int]*format.Projection{}}
	for i, c := range columns {
		if parts := checkpointParts[c.Name]; parts != nil {
			options.Used, options.Projections[i] = append(options.Used, i), &format.Projection{Fields: map[string]*format.Projection{}}
			for _, part := range parts {
				options.Projections[i].Fields[part] = nil
			}
		}
	}
	if !slices.ContainsFunc(columns, func(c format.Column) bool { return checkpointParts[c.Name] != nil || c.Name == "remove" }) {
		return nil, file.WrapError(errors.New("it is not a checkpoint"))
	}
	scan, err := dataset.Scan(ctx, options)
	if err != nil {
		return nil, err
	}
	r := scan.NewReader()
	defer r.Close()
	var line []byte
	for _, _, ok := r.Next(); ok && err == nil; _, _, ok = r.Next() {
		_, err = r.Read(func(rows int, loader vector.Loader) error {
			for _, column := range options.Used {
				v, err := loader.Load(column, nil, new(vector.Vector))
				if err != nil {
					return err
				}
				for i := range rows {
					if v.IsNull(i) {
						continue
					}
					line = append(v.AppendJSON(fmt.Appendf(line[:0], `{"%s":`, columns[column].Name), i), '}')
					if actions = append(actions, action{}); json.Unmarshal(line, &actions[len(actions)-1]) != nil {
						return file.WrapError(fmt.Errorf("its column %s is not that of a checkpoint", columns[column].Name))
					}
					actions[len(actions)-1].trim(budget)
				}
			}
			return nil
		})
	}
	return actions, errors.Join(err, scan.Close())
}
