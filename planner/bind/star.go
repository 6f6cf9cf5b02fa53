package bind

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
)

// star returns the items that * or table.* stands for.
func (s *selectBinder) star(e *parser.Star) []*item {
	fields := lists.Filter(s.scope.fields, func(f field) bool {
		return !f.hidden && (e.Table == "" && !f.merged || e.Table != "" && strings.EqualFold(f.table, e.Table))
	})
	if len(fields) == 0 && e.Table != "" {
		fields = s.keysOf(e)
	}
	switch {
	case len(fields) > 0:
	case e.Table != "":
		s.failIfColumnsMayBeMissing()
		failOnTable(e, e.Table, s.scope.fields)
	default:
		fail(e, "* needs a FROM with columns")
	}
	s.needAllColumns(fields)
	items := lists.Map(fields, func(f field) *item { return &item{name: f.name, syntax: e, value: s.refer(e, f.column)} })
	verbs := map[int]string{}
	change := func(written *parser.Name, verb string, changed func(*item) *item) {
		table, name := nameParts(written)
		found := false
		for i, f := range fields {
			switch {
			case !strings.EqualFold(f.name, name) || table != "" && !strings.EqualFold(f.table, table):
			case verbs[i] == verb || items[i] == nil:
				fail(written, "%s is already listed to %s", parser.Format(written), verbs[i])
			default:
				items[i], verbs[i], found = changed(items[i]), verb, true
			}
		}
		if !found {
			s.readAsLogs(name, fields)
			s.failIfColumnsMayBeMissing()
			names := lists.Map(fields, func(f field) string { return f.name })
			fail(written, "there is no column named %s to %s%s", parser.Format(written), verb, didYouMean(name, names))
		}
	}
	for _, name := range e.Exclude {
		change(name, "exclude", func(*item) *item { return nil })
	}
	for _, written := range e.Replace {
		name := &parser.Name{Pos: written.Expr.Position(), Parts: []string{written.Alias}}
		change(name, "replace", func(it *item) *item { return &item{name: it.name, aliased: true, syntax: written.Expr} })
	}
	for _, written := range e.Rename {
		change(written.Expr.(*parser.Name), "rename", func(it *item) *item {
			it.name, it.aliased = written.Alias, true
			return it
		})
	}
	return slices.DeleteFunc(items, func(it *item) bool { return it == nil })
}
