package bind

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/storage"
)

func (b *binder) from(syntax parser.Table, e env) relation {
	switch t := syntax.(type) {
	case *parser.TablePath:
		if t.Parameter != nil { // named for the parameter, since its value must not change what a name means
			return b.open(source.Request{Paths: b.paths(t.Parameter)}).named(t, t.Parameter.Name, t.Alias)
		}
		return b.open(source.Request{Paths: []string{t.Path}}).named(t, TableName(t.Path), t.Alias)
	case *parser.TableName:
		return b.namedTable(t, e).named(t, t.Name, t.Alias)
	case *parser.TableCall:
		return b.tableCall(t, e).named(t, t.Name, t.Alias)
	case *parser.TableQuery:
		return b.query(t.Query, e).named(t, "", t.Alias)
	case *parser.Sample:
		return b.sample(t, e)
	case *parser.Join:
		return b.join(t, e, nil, new(fieldIndex))
	}
	return oneRow()
}

// TableName returns the name of the table that a path gives: its base name up to the first dot.
func TableName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(storage.WithoutQuery(path)), ".")
	return name
}

// named gives a relation's fields their table's name, and any new names of their own.
func (r relation) named(at parser.Node, name string, alias parser.Alias) relation {
	r.fields = slices.Clone(r.fields)
	names := alias.Columns
	for i := range r.fields {
		f := &r.fields[i]
		f.table, f.constant = cmp.Or(alias.Name, name), nil
		if len(names) > 0 && !f.hidden {
			f.name, names = names[0], names[1:]
		}
	}
	if len(names) > 0 {
		fail(at, "%s are given for only %s", plural.Count(len(alias.Columns), "name"), plural.Count(len(alias.Columns)-len(names), "column"))
	}
	return r
}

func (b *binder) namedTable(t *parser.TableName, e env) relation {
	name := strings.ToLower(t.Name)
	for with := e.with; with != nil; with = with.env.with {
		if strings.EqualFold(with.Name, name) && with.recursion != nil {
			return b.workTable(with.recursion, t.Recurring)
		}
		if strings.EqualFold(with.Name, name) && !t.Recurring {
			return b.cte(with).named(with, "", parser.Alias{Columns: with.Columns})
		}
	}
	if t.Recurring {
		fail(t, "%s can be read only after the UNION of WITH RECURSIVE %s", parser.Format(&parser.TableName{Name: t.Name, Recurring: true}), parser.QuoteName(t.Name))
	}
	if view := b.catalog.Views.Get(name); view != nil {
		return b.viewAt(t, view)
	}
	if table := b.catalog.Temporaries.Get(name); table != nil {
		return b.temporaryTable(table)
	}
	if b.catalog.Env.UserTables[name] != nil {
		return b.open(source.Request{UserTable: name})
	}
	path, ok := b.catalog.Paths[name]
	switch {
	case ok:
	case name == "information_schema.tables", name == "information_schema.columns":
		return b.informationSchema(t, name == "information_schema.columns")
	case name == "_":
		return b.lastResult(t)
	case name == "stdin":
		path = "-"
	case strings.ContainsAny(name, "./"):
		path = t.Name
	case strings.EqualFold(e.defining, name):
		fail(t, "%s refers to itself, which it may only under WITH RECURSIVE, after its last UNION or UNION ALL", parser.QuoteName(t.Name))
	default:
		known := b.catalog.Names()
		for with := e.with; with != nil; with = with.env.with {
			known = append(known, with.Name)
		}
		fail(t, "there is no table named %s%s", parser.QuoteName(t.Name),
			cmp.Or(didYouMean(name, known), "; a file's path goes in single quotes, as in FROM '"+t.Name+".csv'"))
	}
	return b.open(source.Request{Paths: []string{path}})
}

// cte binds one use of a CTE. The optimizer finds the uses that can run as one, unless the query decides.
func (b *binder) cte(with *cte) relation {
	defer func(outer int) { b.scanCopy = outer }(b.scanCopy)
	if !with.NotMaterialized {
		defer func(outer int64) { b.place = outer }(b.place)
		b.place = with.place
	}
	if with.Materialized {
		b.scanCopy = 0
	} else if with.NotMaterialized {
		b.scanCopy = b.queries + 1
	}
	if with.NotMaterialized {
		return b.cteQuery(with)
	}
	r := b.use(with, func() relation { return b.cteQuery(with) })
	if with.Materialized {
		r.node = logical.NewNode(logical.Materialize{}, r.node)
	}
	return r
}

func (b *binder) view(view *parser.CreateView) relation {
	b.openViews[strings.ToLower(view.Name)] = true
	defer delete(b.openViews, strings.ToLower(view.Name))
	return b.query(view.Query, env{}).named(view, "", parser.Alias{Columns: view.Columns})
}

// viewAt binds a view, whose errors are reported where it is used, since its own text is gone.
func (b *binder) viewAt(at parser.Node, view *parser.CreateView) (r relation) {
	if b.openViews[strings.ToLower(view.Name)] {
		fail(at, "the view %s refers to itself", parser.QuoteName(view.Name))
	}
	if r, ok := b.checkedView(view); ok {
		return r
	}
	outerUse := b.viewUse
	b.viewUse = b.statementPosition(at)
	err := logical.Catch(func() { r = b.use(view, func() relation { return b.view(view) }) })
	b.viewUse = outerUse
	if inner, ok := errors.AsType[*parser.Error](err); ok {
		*inner = *parser.Errorf(at, "in the view %s: %s", parser.QuoteName(view.Name), inner.Message)
	}
	logical.Check(err)
	return r
}
