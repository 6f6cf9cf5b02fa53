package engine

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/sink"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/formats/xlsx"
	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/storage/commit"
	"github.com/mrql/mrql/storage/local"
	"github.com/mrql/mrql/storage/stores"
)

// outputPath reads ~/ as FROM does, and refuses what may not be written, or would become a file of an unintended name.
func (s *Session) outputPath(path string) (string, error) {
	env := s.env()
	mount, _ := env.Stores.Local.Mounted(path)
	expanded, err := env.Stores.Expand(path)
	switch {
	case s.options.ReadOnly:
		err = ErrReadOnly
	case path == "-":
		return "", errors.New("INTO names a file or folder: leave it out to write to standard output")
	case err == nil && stores.IsWeb(path):
		err = stores.ErrReadOnly
	case mount != nil || env.Streams[path] != nil:
		err = errors.New("the program provides that path, and it can only be read")
	}
	if err != nil {
		return "", fmt.Errorf("cannot write '%s': %w", redact.URLs(path), err)
	}
	return expanded, nil
}

func (s *Session) env() source.Env {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.catalog.Env
}

// File is a file that appears whole or not at all. The caller must end it with Commit or Abort.
type File struct {
	list       *openFiles
	system     local.System
	path       string
	target     commit.Target
	format     sink.Format // as its name says
	lacksTable bool        // it is to hold a table, and none is complete
	book       *xlsx.Book  // nil unless it is a workbook that takes results
	memory     *exec.Memory
	job        *commit.Job
	staged     io.WriteCloser
	buffer     *bufio.Writer
	compressor io.WriteCloser
	refusal    error // guarded by the list
}

// CreateFile starts a file for the results of statements, and protects their inputs from being replaced by it.
func (s *Session) CreateFile(path string) (_ *File, err error) {
	if path != "" && os.IsPathSeparator(path[len(path)-1]) {
		return nil, fmt.Errorf("'%s' is a folder: name a file, or end the query with INTO '%[1]s'", redact.URLs(path))
	}
	f := &File{list: &s.files, system: local.Under(s.options.Root), memory: s.running.Memory}
	if f.path, err = s.outputPath(path); err != nil {
		return nil, err
	}
	f.target = commit.Target{Path: f.path, Mode: commit.Overwrite, Stores: s.env().Stores, Context: s.life}
	f.format, _ = sink.NamedBy(path) // a name that INTO would refuse, such as a.html, says nothing of compression
	if f.format.IsBinary() {
		if f.format, err = sink.Choose(path, "", ""); err != nil {
			return nil, err
		}
	}
	for _, table := range s.Tables() {
		if table.Path != "" && slices.ContainsFunc(s.filesAtRisk(s.life, f, table.Path), f.replaces) {
			return nil, fmt.Errorf("cannot write results over %s, which is the table %s, or part of it", path, table.Name)
		}
	}
	if err := f.begin(); err != nil {
		return nil, err
	}
	s.files.add(f)
	return f, nil
}

// begin starts an empty file.
func (f *File) begin() error {
	job, err := commit.Begin(f.target)
	if err != nil {
		return err
	}
	f.job = job
	if f.staged, err = job.Create(""); err == nil {
		f.buffer = bufio.NewWriter(f.staged)
		f.compressor, err = f.format.Compress(f.buffer)
	}
	if err != nil {
		job.Abort()
	}
	return err
}

func (f *File) Write(p []byte) (int, error) { return f.compressor.Write(p) }

// Commit puts the file in the place of any old one.
func (f *File) Commit() error {
	defer f.job.Abort()
	if err := cmp.Or(f.list.remove(f), f.saveBook(), f.compressor.Close(), f.buffer.Flush(), f.staged.Close()); err != nil {
		return err
	}
	if f.lacksTable {
		return fmt.Errorf("there was no result to write to '%s'", f.path)
	}
	return f.job.Commit()
}

// Abort leaves any old file as it was. After Commit it does nothing.
func (f *File) Abort() {
	_ = f.list.remove(f) // nothing is published anyway
	if f.job.Abort(); f.book != nil {
		f.book.Close()
	}
}

// openFiles are a session's Files that have not ended.
type openFiles struct {
	mutex sync.Mutex
	files []*File
}

func (o *openFiles) add(f *File) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.files = append(o.files, f)
}

func (o *openFiles) remove(f *File) (refusal error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.files = slices.DeleteFunc(o.files, func(other *File) bool { return other == f })
	return f.refusal
}

// refuse fails if a File would replace one of the paths that a query reads or writes.
func (o *openFiles) refuse(paths []string, verb string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, f := range o.files {
		if i := slices.IndexFunc(paths, f.replaces); i >= 0 {
			f.refusal = fmt.Errorf("writing '%s' would replace '%s', which the query %s; choose another path", f.path, paths[i], verb)
			return f.refusal
		}
	}
	return nil
}

// protectNamed keeps a File from replacing what a statement names but did not read or write.
func (q *query) protectNamed(statement parser.Statement) error {
	q.files.mutex.Lock()
	open := slices.Clone(q.files.files)
	q.files.mutex.Unlock()
	if len(open) == 0 {
		return nil
	}
	if q.latest.Load() == nil { // else the run has checked them
		if err := q.files.refuse(q.inputs(), "reads"); err != nil {
			return err
		}
	}
	var paths []string
	for _, path := range q.planner.Unopened(statement) {
		for _, f := range open {
			paths = append(paths, q.filesAtRisk(q.ctx, f, path)...)
		}
	}
	if explain, ok := statement.(*parser.Explain); ok {
		if query, ok := explain.Statement.(*parser.QueryStatement); ok && query.Into != nil {
			if path, err := q.intoPath(query.Into); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return q.files.refuse(paths, "names")
}

// filesAtRisk returns the files of a path, glob or folder, but does not list them if f cannot replace one.
func (s *Session) filesAtRisk(ctx context.Context, f *File, path string) []string {
	if expanded, _ := f.target.Stores.Expand(path); stores.IsRemote(f.path) || stores.IsRemote(expanded) {
		if !stores.MayCover(expanded, f.path) {
			return nil
		}
	} else if _, err := f.system.Stat(f.path); err != nil {
		return nil
	}
	paths, _ := source.Paths(ctx, path, s.env()) // what cannot be listed cannot be read either
	return paths
}

func (f *File) replaces(path string) bool {
	if stores.IsRemote(f.path) || stores.IsRemote(path) {
		return f.target.Stores.SameRemoteFile(f.target.Context, f.path, path)
	}
	same := func(a, b string) (same, ordinary bool) {
		x, errX := f.system.Stat(a)
		y, errY := f.system.Stat(b)
		return errX == nil && errY == nil && os.SameFile(x, y), errX == nil && x.Mode().IsRegular()
	}
	if same, ordinary := same(f.path, path); same {
		return ordinary
	}
	sameFolder, _ := same(filepath.Dir(f.path), filepath.Dir(path))
	return sameFolder && filepath.Base(f.path) == filepath.Base(path)
}
