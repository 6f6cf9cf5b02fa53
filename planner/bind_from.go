package planner

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

func (b *binder) from(syntax parser.Table, e env) relation {
	switch t := syntax.(type) {
	case *parser.TablePath:
		return b.open(source.Request{Paths: []string{t.Path}}).named(t, TableName(t.Path), t.Alias)
	case *parser.TableName:
		return b.namedTable(t, e).named(t, t.Name, t.Alias)
	case *parser.TableCall:
		return b.reader(t).named(t, t.Name, t.Alias)
	case *parser.TableQuery:
		return b.query(t.Query, e).named(t, "", t.Alias)
	case *parser.Join:
		return b.join(t, e)
	}
	return oneRow()
}

// TableName returns the name of the table that a path gives: its base name up to the first dot.
func TableName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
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
		fail(at, "%s are given, but there are only %s", plural(len(alias.Columns), "name"), plural(len(alias.Columns)-len(names), "column"))
	}
	return r
}

func (b *binder) namedTable(t *parser.TableName, e env) relation {
	name := strings.ToLower(t.Name)
	known := slices.Concat(slices.Sorted(maps.Keys(b.catalog.Views)), slices.Sorted(maps.Keys(b.catalog.Paths)))
	for with := e.with; with != nil; with = with.env.with {
		if strings.EqualFold(with.Name, name) {
			return b.query(with.Query, with.env).named(with, "", parser.Alias{Columns: with.Columns})
		}
		known = append(known, with.Name)
	}
	if view := b.catalog.Views[name]; view != nil {
		return b.viewAt(t, view)
	}
	path, ok := b.catalog.Paths[name]
	switch {
	case ok:
	case name == "stdin":
		path = "-"
	case strings.ContainsAny(name, "./"):
		path = t.Name
	default:
		fail(t, "there is no table named %s%s", parser.QuoteName(t.Name),
			cmp.Or(didYouMean(name, known), "; a file's path goes in single quotes, as in FROM '"+t.Name+".csv'"))
	}
	return b.open(source.Request{Paths: []string{path}})
}

func (b *binder) view(view *parser.CreateView) relation {
	b.openViews = append(b.openViews, view)
	defer func() { b.openViews = b.openViews[:len(b.openViews)-1] }()
	return b.query(view.Query, env{}).named(view, "", parser.Alias{Columns: view.Columns})
}

// viewAt binds a view, whose errors are reported where it is used, since its own text is gone.
func (b *binder) viewAt(at parser.Node, view *parser.CreateView) (r relation) {
	if slices.ContainsFunc(b.openViews, func(open *parser.CreateView) bool { return strings.EqualFold(open.Name, view.Name) }) {
		fail(at, "the view %s refers to itself", parser.QuoteName(view.Name))
	}
	err := attempt(func() { r = b.view(view) })
	if inner, ok := errors.AsType[*parser.Error](err); ok {
		*inner = *parser.Errorf(at, "in the view %s: %s", parser.QuoteName(view.Name), inner.Message)
	}
	check(err)
	return r
}

func (b *binder) join(syntax *parser.Join, e env) relation {
	left, right := b.from(syntax.Left, e), b.from(syntax.Right, e)
	r := relation{fields: slices.Concat(left.fields, right.fields), order: ordering{keys: slices.Concat(left.order.keys, right.order.keys)}}
	kind := map[string]operators.JoinKind{"LEFT": operators.LeftJoin, "RIGHT": operators.LeftJoin, "FULL": operators.FullJoin}[syntax.Kind]
	var conditions []*expr.Expr
	var merged []definition
	for _, name := range syntax.Using {
		var condition *expr.Expr
		condition, r.fields = b.using(syntax, name, left, right, r.fields, &merged)
		conditions = append(conditions, condition)
	}
	s := b.newSelection(e, r)
	conditions = append(conditions, s.conjuncts(syntax.On)...)
	s.forbid(conditions, "ON", aggregatePhase, groupingPhase, windowPhase)
	if kind == operators.InnerJoin {
		s.node = newNode(join{}, left.node, right.node)
		s.keepWhere(conditions)
		r.node = s.node.extended(merged...)
		return r
	}
	sides := s.applySubqueriesToSides(left.node, right.node)
	if syntax.Kind == "RIGHT" {
		slices.Reverse(sides)
	}
	r.node = newNode(join{kind: kind, conditions: conditions}, sides...).extended(merged...)
	return r
}

// applySubqueriesToSides joins each subquery of an outer join's ON to the side whose columns it reads.
func (s *selection) applySubqueriesToSides(sides ...*node) []*node {
	for _, d := range s.pending(subqueryPhase) {
		readsLeft := mentioned(sides[0].columns...).readIn(d.subquery.node)
		side := int(vector.Bit(!readsLeft))
		if readsLeft && mentioned(sides[1].columns...).readIn(d.subquery.node) {
			fail(d.at, "a subquery that reads both sides of an outer join is not supported in its ON")
		}
		sides[side] = s.joinSubquery(sides[side], sides[side], d)
	}
	return sides
}

// using returns the condition for a name in USING, and the fields with that name's two merged into one.
func (b *binder) using(syntax *parser.Join, name string, left, right relation, fields []field, merged *[]definition) (*expr.Expr, []field) {
	var pair []field
	for i, side := range []relation{left, right} {
		f, ok := newScope(side.fields, nil).find(syntax, "", name)
		if !ok {
			names := each(side.fields, func(f field) string { return f.name })
			fail(syntax, "the %s side of the join has no column named %s%s", [...]string{"left", "right"}[i], parser.QuoteName(name), didYouMean(name, names))
		}
		pair = append(pair, f)
	}
	condition := b.call(syntax, "=", pair[0].column, pair[1].column)
	both := field{name: pair[0].name, column: pair[0].column}
	switch syntax.Kind {
	case "RIGHT":
		both.column = pair[1].column
	case "FULL":
		either := b.define(parser.QuoteName(name), coalesce(b.unify(syntax, "USING", pair[0].column, pair[1].column)...))
		both.column, *merged = either.column, append(*merged, either)
	}
	first := slices.Index(fields, pair[0])
	if first < 0 {
		fail(syntax, "USING names %s twice", parser.QuoteName(name))
	}
	fields[first].merged, fields[slices.Index(fields, pair[1])].merged = true, true
	return condition, slices.Insert(fields, first, both)
}
