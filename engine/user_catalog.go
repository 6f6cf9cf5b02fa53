package engine

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/storage/stores"
)

// AddTable names a file, glob or folder, without opening it. Without a name it replaces nothing.
func (s *Session) AddTable(name, path string) error {
	if shown := redact.URLs(path); shown != path && !stores.IsWeb(path) {
		return fmt.Errorf("cannot read %s: %w", shown, stores.ErrCredentials)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if name == "" {
		name = bind.TableName(path)
		if other, taken := s.catalog.Paths[strings.ToLower(name)]; taken {
			return fmt.Errorf("%s and %s would both be the table %s: name them as a=FILE b=FILE, or read them as one table with %[3]s='GLOB'", redact.URLs(other), redact.URLs(path), name)
		} else if s.catalog.KindOf(name) != "" {
			return nameTaken(name)
		}
	}
	err := s.freeName(name)
	if err == nil {
		s.catalog.Paths = with(s.catalog.Paths, strings.ToLower(name), path)
	}
	return err
}

func nameTaken(name string) error {
	return fmt.Errorf("there is already a table or view named %s", parser.QuoteName(name))
}

// RemoveTable removes a table that the program has added.
func (s *Session) RemoveTable(name string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if c, key := &s.catalog, strings.ToLower(name); c.Views.Get(key) != nil || c.Temporaries.Get(key) != nil {
		return fmt.Errorf("%s is %s that SQL has made: remove it with DROP", parser.QuoteName(name), c.KindOf(name))
	} else if c.KindOf(name) == "" {
		return fmt.Errorf("there is no table named %s", parser.QuoteName(name))
	}
	return s.freeName(name)
}

// freeName removes any table of the program's that has a name. The caller holds the mutex.
func (s *Session) freeName(name string) error {
	c, key := &s.catalog, strings.ToLower(name)
	if c.Views.Get(key) != nil || c.Temporaries.Get(key) != nil {
		return nameTaken(name)
	} else if err := context.Cause(s.life); err != nil {
		return err
	}
	// Another table may be named for a path that leads into this one, so only a mount's own table takes it along.
	if path, found := c.Paths[key]; found && strings.EqualFold(bind.TableName(path), name) {
		if stream := c.Env.Streams[path]; stream != nil {
			stream.Release()
		}
		c.Env.Streams, c.Env.Stores.Local.Mounts = without(c.Env.Streams, path), without(c.Env.Stores.Local.Mounts, path)
	}
	c.Paths, c.Env.UserTables = without(c.Paths, key), without(c.Env.UserTables, key)
	return nil
}

// AddUserTable names a table of Go values, unless making it failed with err.
func (s *Session) AddUserTable(name string, table source.UserTable, err error) error {
	if err != nil {
		return fmt.Errorf("the table %s: %w", parser.QuoteName(name), err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err = s.freeName(name); err == nil {
		s.catalog.Env.UserTables = with(s.catalog.Env.UserTables, strings.ToLower(name), table)
	}
	return err
}

// AddReader makes r stand in for the file of a name, and makes that a table.
func (s *Session) AddReader(name string, r io.Reader) error {
	return s.mount(name, func(env *source.Env) {
		stream := source.NewStream(guardedReader{r}, s.options.TempDir)
		stream.KeepAll = true
		stream.Hold()
		env.Streams = with(env.Streams, name, stream)
	})
}

// A guardedReader is read on a goroutine of the library's, where its panic would end the program.
type guardedReader struct{ io.Reader }

func (g guardedReader) Read(p []byte) (n int, err error) {
	err = gofunc.Guard("the reader", func() error {
		n, err = g.Reader.Read(p)
		return err
	})
	return n, err
}

// AddFS makes files stand in for the folder of a name, and makes that a table.
func (s *Session) AddFS(name string, files fs.FS) error {
	return s.mount(name, func(env *source.Env) { env.Stores.Local.Mounts = with(env.Stores.Local.Mounts, name, files) })
}

func (s *Session) mount(name string, add func(*source.Env)) error {
	table := bind.TableName(name)
	if table == "" || name == "-" || name == "~" || strings.ContainsAny(name, `/\*?[`) {
		return fmt.Errorf("%q cannot name a table: write a plain name, without folders, as in orders.csv", name)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.freeName(table); err != nil {
		return err
	}
	add(&s.catalog.Env)
	s.catalog.Paths = with(s.catalog.Paths, strings.ToLower(table), name)
	return nil
}

// A Function gives a function of the program's the context of a statement.
type Function func(context.Context) bind.UserFunction

// AddFunction registers the function that build makes, under a name that no other has.
func (s *Session) AddFunction(name string, build func(name string) (Function, error)) error {
	name = strings.ToLower(name)
	function, err := build(name)
	if err != nil {
		return fmt.Errorf("the function %s: %w", name, err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, taken := s.functions[name]
	switch {
	case taken || reference.Named(name) != nil || functions.ScalarNamed(name) != nil,
		function(s.life).Table != nil && slices.Contains(bind.TableFunctionNames(), name):
		return fmt.Errorf("there is already a function named %s", name)
	case !parser.IsCallable(name) || name == "hash" || name == "range":
		return fmt.Errorf("%q cannot name a function: write one word that SQL does not use", name)
	}
	s.functions = with(s.functions, name, function)
	return nil
}
