package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// merge binds the rows of a table after a MERGE: a full join with the source, in which the first WHEN that fits decides each row.
// A row of the table with several matches takes the first for which some WHEN fits.
func (b *binder) merge(m *parser.Merge, old *Temporary, source relation, e env) relation {
	t := b.Change.Table
	target := b.temporaryTable(old).named(m.Table, cmp.Or(m.Table.Alias.Name, m.Table.Name), parser.Alias{})
	rowID, given := target.fields[len(t.columns)].column, b.Define("given", logical.Integer(1))
	both := relation{fields: slices.Concat(target.fields, source.fields), order: logical.Ordering{Keys: slices.Concat(logical.Ascending(rowID), source.order.Keys)}}
	join := logical.Join{Kind: operators.FullJoin, Conditions: b.newSelection(e, both).mergeCondition(m, target, source)}
	both.node = logical.NewNode(join, target.node, source.node.Extended(given))

	s := b.newSelection(e, both)
	isNew, isAlone := b.isNull(rowID), b.isNull(given.Column)
	matches := map[parser.Match]*expr.Expr{parser.Matched: logical.And(b.not(isNew), b.not(isAlone)), parser.OnlySource: isNew, parser.OnlyTarget: isAlone}
	var choices []*expr.Expr
	for i, when := range m.Whens {
		choices = append(choices, logical.Case(matches[when.Match], logical.And(s.conjuncts(when.Condition)...), logical.False), logical.Integer(i))
	}
	s.forbid(choices, "WHEN", aggregatePhase, groupingPhase, windowPhase)
	s.applySubqueries(choices...)
	none := logical.Integer(len(m.Whens))
	chosen := b.Define("action", logical.Case(append(choices, none)...))
	idle := b.Define("idle", b.equals(chosen.Column, none))
	node, place := b.rowNumbers(s.node.Extended(chosen).Extended(idle), []*expr.Expr{rowID}, logical.Ordering{Keys: slices.Concat(logical.Ascending(idle.Column), source.order.Keys)})
	both.node = node.Filtered(logical.Case(isNew, b.not(idle.Column), b.equals(place, logical.Integer(1))))

	s = b.newSelection(e, both)
	branches := make([][]*expr.Expr, len(t.columns))
	var marks []*expr.Expr
	for i, when := range m.Whens {
		applies := b.equals(chosen.Column, logical.Integer(i))
		switch {
		case when.Action == "UPDATE":
			marks = append(marks, applies, logical.Integer(1))
		case when.Action == "INSERT":
			marks = append(marks, applies, logical.Integer(2))
		case when.Action == "DELETE" || when.Match == parser.OnlySource:
			s.node = s.node.Filtered(b.not(applies))
			continue
		default:
			continue
		}
		for column, value := range s.mergedValues(when, source) {
			if value != nil {
				branches[column] = append(branches[column], applies, value)
			}
		}
	}
	values := target.columns()[:len(t.columns)]
	for i, branch := range branches {
		if branch != nil {
			to := b.zoned(t.columns[i].stored.InZone(0)) // which some value may have widened
			for j := 1; j < len(branch); j += 2 {
				branch[j] = b.convert(m, branch[j], to)
			}
			values[i] = logical.Case(append(branch, b.convert(m, values[i], to))...)
		}
	}
	r := s.checked(m, values)
	if b.Change.Merges = true; marks != nil {
		mark := b.Define("changes", logical.Case(append(marks, logical.Integer(0))...))
		r.node, r.fields, b.Change.Marks = r.node.Extended(mark), append(r.fields, field{name: "changes", column: mark.Column}), true
	}
	return r
}

func (s *selectBinder) mergeCondition(m *parser.Merge, target, source relation) []*expr.Expr {
	conditions := s.conjuncts(m.On)
	for _, name := range m.Using {
		column := &parser.Name{Pos: m.Pos, Parts: []string{name}}
		side := func(r relation) parser.Expr {
			i := slices.IndexFunc(r.fields, func(f field) bool { return strings.EqualFold(f.name, name) })
			if i < 0 {
				fail(m, "the column %s of USING must be in both tables", parser.QuoteName(name))
			}
			return s.bound(column, r.fields[i].column)
		}
		conditions = append(conditions, s.predicate(&parser.Binary{Pos: m.Pos, Op: "=", Left: side(target), Right: side(source)}))
	}
	for _, d := range s.deferred {
		fail(m, "the ON of MERGE cannot use %s", d.phase)
	}
	return conditions
}

// mergedValues returns what an UPDATE or INSERT gives each column of the table, or nil for one that it leaves.
func (s *selectBinder) mergedValues(when parser.MergeWhen, source relation) []*expr.Expr {
	t, names, given := s.Change.Table, when.Columns, when.Values
	if given == nil {
		for _, f := range source.fields {
			if f.hidden {
				continue
			}
			if given = append(given, s.bound(&parser.Name{Pos: when.Pos, Parts: []string{f.name}}, f.column)); when.ByName {
				names = append(names, f.name)
			}
		}
	}
	if names == nil {
		names = t.names()
	}
	if len(names) != len(given) {
		fail(when, "this sets %s to %s", plural.Count(len(names), "column"), plural.Count(len(given), "value"))
	}
	values := make([]*expr.Expr, len(t.columns))
	for i, column := range t.indexes(when, names) {
		values[column] = s.assigned(given[i], &t.columns[column])
	}
	for i := range values {
		if values[i] == nil && when.Action == "INSERT" {
			values[i] = s.defaultOf(when, &t.columns[i])
		}
	}
	return values
}

// conflictKeys returns the keys of the table that an ON CONFLICT is about.
func (t *Temporary) conflictKeys(c *parser.Conflict) [][]string {
	sorted := func(key []string) []int { return slices.Sorted(slices.Values(t.indexes(c, key))) }
	keys, _ := lists.Partition(t.Keys, func(key []string) bool { return c.Key == nil || slices.Equal(sorted(key), sorted(c.Key)) })
	switch {
	case len(keys) == 0 && c.Key != nil:
		fail(c, "(%s) is no UNIQUE or PRIMARY KEY of %s", strings.Join(lists.Map(c.Key, parser.QuoteName), ", "), parser.QuoteName(t.Name))
	case len(keys) == 0:
		fail(c, "the table %s has no UNIQUE or PRIMARY KEY on which rows could conflict; MERGE needs none", parser.QuoteName(t.Name))
	case len(keys) > 1 && c.Key == nil && (c.Replace || c.Set != nil):
		fail(c, "the table %s has several keys; name one, as in ON CONFLICT (%s) DO UPDATE", parser.QuoteName(t.Name), strings.Join(lists.Map(keys[0], parser.QuoteName), ", "))
	}
	return keys
}

// firstOfEachKey drops the rows that repeat a key of an earlier row. One with a NULL repeats none.
// With several keys, it fails if a row would be dropped only for rows that are dropped themselves.
func (b *binder) firstOfEachKey(at parser.Node, rows relation, keys ...[]int) relation {
	columnsOf := func(key []int) []*expr.Expr {
		return lists.Map(key, func(i int) *expr.Expr { return rows.fields[i].column })
	}
	hasNull := func(key []int) *expr.Expr { return logical.Or(lists.Map(columnsOf(key), b.isNull)...) }
	var kept []*expr.Expr // by each key so far
	for _, key := range keys {
		node, place := b.rowNumbers(rows.node, append(columnsOf(key), kept...), rows.order)
		first := b.Define("first", logical.Or(hasNull(key), b.equals(place, logical.Integer(1))))
		rows.node, kept = node.Extended(first), append(kept, first.Column)
	}
	keep := logical.And(kept...)
	if len(keys) > 1 {
		var conflicts []*expr.Expr
		for _, key := range keys {
			taken := logical.WindowCall{Column: b.NewColumn("taken", boolean)}
			taken.Function, taken.Args, taken.Frame.End.Kind = "bool_or", []*expr.Expr{keep}, window.CurrentRow
			rows.node = logical.NewNode(logical.Window{Partition: columnsOf(key), Order: rows.order, Calls: []logical.WindowCall{taken}}, rows.node)
			conflicts = append(conflicts, logical.And(taken.Column, b.not(hasNull(key))))
		}
		refusal := b.call(noPos, "error", logical.Text("the new rows conflict with each other by several keys: name one, as in ON CONFLICT (key), or insert them in parts"))
		keep = logical.Case(keep, logical.True, logical.Or(conflicts...), logical.False, b.cast(at, refusal, boolean, functions.CastOptions{}))
	}
	rows.node = rows.node.Filtered(keep)
	return rows
}

// withoutConflicts returns the rows that ON CONFLICT DO NOTHING inserts.
func (b *binder) withoutConflicts(c *parser.Conflict, old *Temporary, rows relation) relation {
	keys := lists.Map(old.conflictKeys(c), func(key []string) []int { return old.indexes(c, key) })
	for _, key := range keys {
		stored := b.temporaryTable(old)
		same := lists.Map(key, func(i int) *expr.Expr {
			return b.equals(rows.fields[i].column, b.convert(c, stored.fields[i].column, rows.fields[i].column.Type))
		})
		rows.node = logical.NewNode(logical.Join{Kind: operators.LeftJoin, Conditions: same}, rows.node, stored.node).Filtered(b.isNull(stored.fields[len(old.columns)].column))
	}
	return b.firstOfEachKey(c, rows, keys...)
}

// upsert binds ON CONFLICT DO UPDATE, or INSERT OR REPLACE of the named columns, as a MERGE.
func (b *binder) upsert(insert *parser.Insert, old *Temporary, rows relation, columns []int, e env) relation {
	c := insert.Conflict
	key := old.conflictKeys(c)[0]
	rows = b.firstOfEachKey(c, rows, old.indexes(c, key)).named(c, "excluded", parser.Alias{})
	for i := range rows.fields {
		rows.fields[i].merged = true // a name alone is the table's
	}
	update := parser.MergeWhen{Pos: c.Pos, Match: parser.Matched, Condition: c.Where, Action: "UPDATE"}
	for _, set := range c.Set {
		update.Columns, update.Values = append(update.Columns, set.Name), append(update.Values, set.Value)
	}
	if c.Replace {
		update.Columns = lists.Map(columns, func(i int) string { return old.columns[i].Name })
		update.Values = lists.Map(update.Columns, func(name string) parser.Expr { return &parser.Name{Pos: c.Pos, Parts: []string{"excluded", name}} })
	}
	whens := []parser.MergeWhen{update, {Pos: c.Pos, Match: parser.OnlySource, Action: "INSERT"}}
	return b.merge(&parser.Merge{Pos: insert.Pos, Target: insert.Target, Using: key, Whens: whens}, old, rows, e)
}
