package engine

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// with returns a copy of a map that has one more entry.
func with[V any](old map[string]V, key string, value V) map[string]V {
	changed := maps.Clone(old) // which hashes no key again
	if changed == nil {
		changed = map[string]V{}
	}
	changed[key] = value
	return changed
}

// without returns a copy of a map that lacks a key.
func without[V any](old map[string]V, key string) map[string]V {
	changed := maps.Clone(old)
	delete(changed, key)
	return changed
}

// TableInfo describes a name that FROM can use.
type TableInfo struct {
	Name string
	Path string // of a named file, glob or folder
	View bool
}

// Tables returns the session's tables and views, in name order.
func (s *Session) Tables() []TableInfo {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return lists.Map(s.catalog.Names(), func(name string) TableInfo {
		return TableInfo{Name: name, Path: redact.URLs(s.catalog.Paths[name]), View: s.catalog.Views.Get(strings.ToLower(name)) != nil}
	})
}

// Describe returns the columns of a FROM item, as inferred from a sample.
func (s *Session) Describe(ctx context.Context, from string, args ...any) (columns []vector.Column, err error) {
	sql := "SELECT * FROM " + from
	parsed, err := s.parse(sql, args)
	if err != nil {
		return nil, inScript(sql, err)
	}
	statement := parsed.statements[0].(*parser.QueryStatement)
	if len(parsed.statements) > 1 || statement.Into != nil {
		return nil, inScript(sql, errors.New("only a table can be described"))
	}
	parsed.arguments.bind(statement)
	err = s.perform(ctx, s.planning, func(q *query) (err error) {
		columns, err = q.planner.Columns(statement.Query)
		return err
	})
	return columns, inScript(sql, err)
}

func (q *query) createView(view *parser.CreateView) error {
	checked := q.planner.CheckView(view)
	q.mutex.Lock()
	defer q.mutex.Unlock()
	name := strings.ToLower(view.Name)
	switch kind := q.catalog.KindOf(name); {
	case kind != "" && view.IfNotExists:
		return nil
	case q.catalog.Views.Get(name) != nil && !view.Replace:
		return parser.Errorf(view, "the view %s exists: write CREATE OR REPLACE VIEW to change it", parser.QuoteName(view.Name))
	case q.catalog.Views.Get(name) == nil && kind != "":
		return parser.Errorf(view, "%s is already the name of %s", parser.QuoteName(view.Name), kind)
	case checked == nil:
		q.catalog.Views = q.catalog.Views.With(name, view)
	}
	return checked
}

func (q *query) createMacro(macro *parser.CreateMacro) error {
	if err := q.planner.CheckMacro(macro); err != nil {
		return err
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	macros := &q.catalog.Macros
	if macro.Overloads[0].Query != nil {
		macros = &q.catalog.TableMacros
	} else if !parser.IsCallable(macro.Name) {
		return parser.Errorf(macro, "%s cannot name a macro: write one word that SQL does not use", parser.QuoteName(macro.Name))
	}
	switch exists := (*macros).Get(macro.Name) != nil; {
	case !exists || macro.Replace:
		*macros = (*macros).With(macro.Name, macro)
	case !macro.IfNotExists:
		return parser.Errorf(macro, "the macro %s exists: write CREATE OR REPLACE MACRO to change it", parser.QuoteName(macro.Name))
	}
	return nil
}

// Macros returns the names of the macros that give a value, and of those that give a table.
func (s *Session) Macros() (scalars, tables []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.catalog.Macros.Names(), s.catalog.TableMacros.Names()
}

func (s *Session) drop(drop *parser.Drop) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	c, name, isMacro := &s.catalog, strings.ToLower(drop.Name), strings.HasPrefix(drop.Kind, "MACRO")
	switch {
	case drop.Kind == "VIEW" && c.Views.Get(name) != nil:
		c.Views = c.Views.With(name, nil)
	case drop.Kind == "TABLE" && c.Temporaries.Get(name) != nil:
		s.dropTable(name)
	case drop.Kind == "MACRO" && c.Macros.Get(name) != nil:
		c.Macros = c.Macros.With(name, nil)
	case isMacro && c.TableMacros.Get(name) != nil:
		c.TableMacros = c.TableMacros.With(name, nil)
	case !isMacro && c.KindOf(name) != "":
		return parser.Errorf(drop, "DROP %s cannot drop %s, which is %s", drop.Kind, parser.QuoteName(drop.Name), c.KindOf(name))
	case !drop.IfExists:
		return parser.Errorf(drop, "there is no %s named %s", strings.ToLower(strings.Fields(drop.Kind)[0]), parser.QuoteName(drop.Name))
	}
	return nil
}
