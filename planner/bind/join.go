package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// earlierTables are those before a comma, as the joins after it see them.
type earlierTables struct {
	*selectBinder
	joined bool // an ON or a lateral table has read them, so the rows after the comma include theirs
}

// join binds a chain of joins. earlier is nil unless it follows a comma. The index is that of the fields so far.
func (b *binder) join(syntax *parser.Join, e env, earlier *earlierTables, index *fieldIndex) relation {
	if syntax.Kind == "POSITIONAL" {
		return b.positionalJoin(syntax, e)
	}
	syntax = b.withoutOuterUnnest(syntax)
	left := b.joinSide(syntax.Left, e, earlier, index)
	around := e
	if earlier != nil {
		around.outer = earlier.selectBinder
	}
	var right relation
	var beforeRight *earlierTables
	if chain, ok := syntax.Right.(*parser.Join); ok && syntax.Kind == "CROSS" {
		beforeRight = &earlierTables{selectBinder: b.newSelection(e, left)}
		right = b.join(chain, e, beforeRight, new(fieldIndex))
	} else {
		right = b.lateralTable(syntax.Right, e, b.newSelection(around, left))
	}
	if _, chain := syntax.Left.(*parser.Join); !chain {
		left.fields, left.order.Keys = slices.Clip(left.fields), slices.Clip(left.order.Keys) // others grow in place along the chain
	} else if syntax.Natural || len(syntax.Using) > 1 || syntax.Using != nil && (syntax.AsOf || syntax.Kind == "SEMI" || syntax.Kind == "ANTI") {
		left.fields = slices.Clip(left.fields) // they are read again after USING has changed the join's
	}
	r := relation{fields: append(left.fields, right.fields...), order: logical.Ordering{Keys: append(left.order.Keys, right.order.Keys...)}}
	if beforeRight != nil && beforeRight.joined {
		r.node = right.node
		return r
	}
	var conditions []*expr.Expr
	var merged []logical.Definition
	scopes := [2]*scope{{left.fields, index}, newScope(right.fields)}
	for _, name := range b.usingNames(syntax, left, right) {
		var condition *expr.Expr
		condition, r.fields = b.using(syntax, name, scopes, r.fields, &merged)
		conditions = append(conditions, condition)
	}
	if len(r.fields) > len(left.fields)+len(right.fields) { // USING has moved some
		*index = fieldIndex{}
	}
	s := b.newSelection(around, r)
	s.scope.index = index
	conditions = append(conditions, s.conjuncts(syntax.On)...)
	s.forbid(conditions, "ON", aggregatePhase, groupingPhase, windowPhase)
	if earlier != nil {
		left.node = earlier.joinIfRead(syntax, left.node, slices.Concat(conditions, logical.ReadBy(right.node)), s.pending(subqueryPhase))
	}
	if syntax.Kind == "INNER" && !syntax.AsOf || syntax.Kind == "CROSS" {
		s.node = b.crossJoin(left.node, right.node)
		s.applyFilter(conditions)
		r.node = s.node.Extended(merged...)
		return r
	}
	inner, sameRow := b.forEachRow(left.node, right.node)
	if conditions = append(sameRow, conditions...); sameRow != nil && (syntax.Kind == "RIGHT" || syntax.Kind == "FULL") {
		fail(syntax, "the right side of a %s JOIN cannot read the left side", syntax.Kind)
	}
	sides, conditions := s.applySubqueriesToSides(syntax, conditions, left.node, inner)
	if left.node, right.node = sides[0], sides[1]; syntax.AsOf {
		r.node = b.asOf(syntax, left, right, conditions)
	} else {
		r.node = b.joinOfKind(syntax.Kind, conditions, left.node, right.node)
	}
	if syntax.Kind == "SEMI" || syntax.Kind == "ANTI" {
		left.node, *index = r.node, fieldIndex{}
		return left
	}
	r.node = r.node.Extended(merged...)
	return r
}

func (b *binder) joinOfKind(kind string, conditions []*expr.Expr, left, right *logical.Node) *logical.Node {
	op := logical.Join{Conditions: conditions}
	switch kind {
	case "LEFT":
		op.Kind = operators.LeftJoin
	case "RIGHT":
		op.Kind, left, right = operators.LeftJoin, right, left
	case "FULL":
		op.Kind = operators.FullJoin
	case "SEMI", "ANTI":
		op.Kind, op.Mark = operators.MarkJoin, b.NewColumn("matched", boolean)
		return logical.NewNode(op, left, right).Filtered(b.negatedIf(kind == "ANTI", op.Mark))
	}
	return logical.NewNode(op, left, right)
}

func (b *binder) joinSide(syntax parser.Table, e env, earlier *earlierTables, index *fieldIndex) relation {
	if chain, ok := syntax.(*parser.Join); ok {
		return b.join(chain, e, earlier, index)
	}
	if earlier == nil {
		return b.from(syntax, e)
	}
	r := b.lateralTable(syntax, e, earlier.selectBinder)
	if earlier.node.ColumnSet().ReadIn(r.node) {
		r.node, earlier.joined = b.crossJoin(earlier.node, r.node), true
	}
	return r
}

// joinIfRead returns a join's left side, crossed with the earlier tables if its ON is the first to read them.
func (t *earlierTables) joinIfRead(syntax *parser.Join, left *logical.Node, conditions []*expr.Expr, subqueries []*deferred) *logical.Node {
	for _, d := range t.deferred {
		fail(d.at, "ON cannot use %s", d.phase)
	}
	columns := t.node.ColumnSet()
	if !t.joined && (slices.ContainsFunc(conditions, columns.Overlaps) ||
		slices.ContainsFunc(subqueries, func(d *deferred) bool { return d.subquery.node != nil && columns.ReadIn(d.subquery.node) })) {
		left, t.joined = logical.NewNode(logical.Join{}, t.node, left), true
	}
	// Its unmatched rows could belong to each row of the earlier tables, or to none.
	if t.joined && (syntax.Kind == "RIGHT" || syntax.Kind == "FULL") {
		fail(syntax, "a %s JOIN is not supported where ON reads a table before a comma: write CROSS JOIN for the comma", syntax.Kind)
	}
	return left
}

// usingNames returns the names in USING, or for a NATURAL join those that both sides have.
func (b *binder) usingNames(syntax *parser.Join, left, right relation) (names []string) {
	if !syntax.Natural {
		return syntax.Using
	}
	b.failIfColumnsMayBeMissing()
	b.wantAllFiles(left.fields)
	b.wantAllFiles(right.fields)
	inRight := newScope(right.fields)
	for _, f := range left.fields {
		if other, ok := inRight.find(syntax, "", f.name); ok && !f.hidden && !f.merged && !other.hidden {
			names = append(names, f.name)
		}
	}
	if len(names) == 0 {
		fail(syntax, "NATURAL JOIN needs a column that both sides have: write ON, or CROSS JOIN for every pair")
	}
	return names
}

// applySubqueriesToSides joins each subquery of an outer join's ON to the side whose columns it reads, and returns the conditions.
// One that reads both goes to the side whose unmatched rows are dropped, which then depends on the other as under LATERAL.
func (s *selectBinder) applySubqueriesToSides(syntax *parser.Join, conditions []*expr.Expr, sides ...*logical.Node) ([]*logical.Node, []*expr.Expr) {
	kept, dependent := int(vector.Bit(syntax.Kind == "RIGHT")), false
	for _, d := range s.pending(subqueryPhase) {
		if d.subquery.draw != nil {
			fail(d.at, "a random value is not supported in the ON of an outer, semi or anti join: draw it in a subquery")
		}
		readsLeft := sides[0].ColumnSet().ReadIn(d.subquery.node)
		side := int(vector.Bit(!readsLeft))
		if readsLeft && sides[1].ColumnSet().ReadIn(d.subquery.node) {
			if side, dependent = 1-kept, true; syntax.Kind == "FULL" || syntax.AsOf {
				fail(d.at, "a subquery that reads both sides of a FULL or ASOF JOIN is not supported in its ON")
			}
		}
		sides[side] = s.joinSubquery(sides[side], sides[side], d)
	}
	if dependent {
		sides[1-kept], conditions = s.forEachRow(sides[kept], sides[1-kept].Filtered(conditions...))
	}
	return sides, conditions
}

// using returns the condition for a name in USING, and the fields with that name's two merged into one.
func (b *binder) using(syntax *parser.Join, name string, sides [2]*scope, fields []field, merged *[]logical.Definition) (*expr.Expr, []field) {
	var pair []field
	for i, side := range sides {
		f, ok := side.find(syntax, "", name)
		if !ok {
			b.readAsLogs(name, side.fields)
			b.failIfColumnsMayBeMissing()
			names := lists.Map(side.fields, func(f field) string { return f.name })
			fail(syntax, "the %s side of the join has no column named %s%s", [...]string{"left", "right"}[i], parser.QuoteName(name), didYouMean(name, names))
		}
		b.noteName(f)
		pair = append(pair, f)
	}
	operator := "="
	if syntax.AsOf && name == syntax.Using[len(syntax.Using)-1] {
		operator = ">="
	}
	condition := b.call(syntax, operator, pair[0].column, pair[1].column)
	both := field{name: pair[0].name, column: pair[0].column}
	switch syntax.Kind {
	case "RIGHT":
		both.column = pair[1].column
	case "FULL":
		either := b.Define(parser.QuoteName(name), logical.Coalesce(b.unify(syntax, "USING", pair[0].column, pair[1].column)...))
		both.column, *merged = either.Column, append(*merged, either)
	}
	ofRight := fields[len(fields)-len(sides[1].fields):]
	first, second := slices.Index(fields, pair[0]), slices.Index(ofRight, pair[1])
	if first < 0 || second < 0 {
		fail(syntax, "USING names %s twice", parser.QuoteName(name))
	}
	if ofRight[second].merged = true; pair[0].table == "" { // no name could reach it
		fields[first] = both
		return condition, fields
	}
	fields[first].merged = true
	return condition, slices.Insert(fields, first, both)
}
