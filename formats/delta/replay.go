package delta

import (
	"cmp"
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
	var commitInfo []byte
	var added, removed int64
	for decoder, lines := json.NewDecoder(r), 0; ; lines++ {
		var line struct {
			action
			CommitInfo json.RawMessage
			CDC        *struct{}
		}
		err := decoder.Decode(&line)
		a := line.action
		if lines == 0 {
			commitInfo = line.CommitInfo
		}
		added, removed = added+vector.Bit(a.Add != nil || line.CDC != nil), removed+vector.Bit(a.Remove != nil)
		switch {
		case errors.Is(err, io.EOF) && lines > 0:
			return actions, checkMetrics(commitInfo, added, removed)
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
	last := totals{Version: -1}
	if slices.Contains(names, lastCheckpointName) {
		last = readTotals(ctx, folder, log, lastCheckpointName)
	}
	if version < 0 && last.Version > found.version { // the next commit is lost, unless it came after the listing
		if err := folder.Read(ctx, folder.Store().Join(log, commitName(found.version+1)), func(io.Reader) error { return nil }); err != nil {
			return nil, fmt.Errorf("%w; %s names version %d", err, lastCheckpointName, last.Version)
		}
	}
	s := &snapshot{files: map[string]*dataFile{}}
	if err := s.read(ctx, folder, log, found.checkpoint); err != nil {
		return nil, err
	}
	for i, sidecar := range s.sidecars { // they all lie in one folder
		s.sidecars[i] = "_sidecars/" + unescape(sidecar[strings.LastIndex(sidecar, "/")+1:])
	}
	if err := s.read(ctx, folder, log, s.sidecars); err != nil {
		return nil, err
	}
	var mismatch error
	if found.checkpoint != nil && last.Version == found.start-1 {
		mismatch = last.check(s)
	}
	if err := s.read(ctx, folder, log, found.commits[:found.checked]); err != nil {
		return nil, err
	}
	mismatch = cmp.Or(mismatch, readTotals(ctx, folder, log, found.checksum).check(s))
	if err := s.read(ctx, folder, log, found.commits[found.checked:]); err != nil {
		return nil, err
	}
	if s.metaData == nil || s.protocol == nil {
		return nil, lake.Errorf(log, "the log is damaged: it lacks the table's schema or protocol")
	}
	if err := s.protocol.check(); err != nil {
		return nil, lake.Errorf(folder.Path, "%w", err)
	}
	if mismatch != nil {
		return nil, lake.Errorf(log, "%w", mismatch)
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
			return folder.ReadRecords(ctx, path, func(r io.Reader) error {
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
