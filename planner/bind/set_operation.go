package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (b *binder) setOperation(syntax *parser.SetOperation, e env) relation {
	// A run of UNIONs is one step, however long it is.
	operands := []parser.Body{syntax.Right, syntax.Left}
	for {
		left, ok := operands[len(operands)-1].(*parser.SetOperation)
		if !ok || syntax.Op != "UNION" || left.Op != "UNION" || left.All != syntax.All || left.ByName != syntax.ByName {
			break
		}
		operands = append(operands[:len(operands)-1], left.Right, left.Left)
	}
	slices.Reverse(operands)
	branches := lists.Map(operands, func(operand parser.Body) relation { return b.body(operand, e) })
	if syntax.ByName {
		alignByName(syntax, branches)
	}
	for i, branch := range branches {
		if len(branch.fields) != len(branches[0].fields) {
			fail(operands[i], "this side of %s has %s, but the first has %d", syntax.Op, plural.Count(len(branch.fields), "column"), len(branches[0].fields))
		}
	}
	all := b.unionAll(syntax, syntax.Op, branches)
	if syntax.Op == "UNION" && syntax.All {
		return all
	}
	b.useAsKeys(syntax, all.columns()...)
	return b.compareSides(syntax, all)
}

// alignByName gives every branch the columns of all, with NULL for those that it lacks.
func alignByName(at parser.Node, branches []relation) {
	var all []field
	places := map[string]int{}
	for _, branch := range branches {
		for _, f := range branch.fields {
			if _, known := places[strings.ToLower(f.name)]; !known {
				places[strings.ToLower(f.name)], all = len(all), append(all, field{name: f.name, constant: logical.Null(vector.Null.Type())})
			}
		}
	}
	for i, branch := range branches {
		branches[i].fields = slices.Clone(all)
		for _, f := range branch.fields {
			aligned := &branches[i].fields[places[strings.ToLower(f.name)]]
			if aligned.column != nil {
				fail(at, "UNION BY NAME cannot tell two columns named %s apart", parser.QuoteName(f.name))
			}
			*aligned = f
		}
	}
}

// unifyColumns returns new fields for the columns of branches, and each branch's values of them.
func (b *binder) unifyColumns(at parser.Node, what string, branches []relation) (fields []field, rows [][]*expr.Expr) {
	rows = make([][]*expr.Expr, len(branches))
	for i, first := range branches[0].fields {
		values := lists.Map(branches, func(r relation) *expr.Expr { return r.fields[i].value() })
		if common, ok := functions.Unify(expr.Arguments(values)); ok && what == "UNION" && unparsable(values, common) != nil { // a label, such as 'Total'
			values = lists.Map(values, func(e *expr.Expr) *expr.Expr { return b.convert(at, e, varchar) })
		}
		values = b.unify(at, what, values...)
		for branch, value := range values {
			rows[branch] = append(rows[branch], value)
		}
		fields = append(fields, field{name: first.name, column: b.NewColumn(parser.QuoteName(first.name), values[0].Type, values...)})
	}
	return fields, rows
}

// value returns a field's column, or the constant that it holds, so that '2026-01-31' can meet a DATE.
func (f *field) value() *expr.Expr { return cmp.Or(f.constant, f.column) }

// unionAll returns the rows of each branch in turn. Their order begins with the branch's number.
func (b *binder) unionAll(at parser.Node, what string, branches []relation) relation {
	fields, rows := b.unifyColumns(at, what, branches)
	number, place := b.NewColumn("branch", bigint), b.NewColumn("position", varchar)
	r := relation{fields: fields, order: logical.Ordering{Keys: logical.Ascending(number, place)}}
	inputs := make([]*logical.Node, len(branches))
	for i, branch := range branches {
		if inputs[i] = branch.node; branch.order.Requested > 0 {
			inputs[i] = logical.NewNode(logical.Sort{Order: branch.order}, branch.node)
		}
		rows[i] = append(rows[i], logical.Integer(i), b.convert(at, b.sortValue(branch.order.Keys), varchar))
	}
	r.node = logical.NewNode(logical.Union{Columns: append(r.columns(), number, place), Branches: rows}, inputs...)
	return r
}

// compareSides groups the rows of all sides, and keeps the groups that a set operation asks for.
func (b *binder) compareSides(syntax *parser.SetOperation, all relation) relation {
	input, values, side := all.node, all.columns(), all.order.Keys[0].Value
	if syntax.All { // the nth copy of a row on one side meets the nth on the other
		var copyNumber *expr.Expr
		input, copyNumber = b.rowNumbers(input, append(slices.Clip(values), side), logical.Ordering{})
		values = append(values, copyNumber)
	}
	op := logical.Aggregate{Keys: b.DefineEach(values)}
	var conditions []*expr.Expr
	if syntax.Op != "UNION" {
		first, last := b.newAggregate(nil, "min", side), b.newAggregate(nil, "max", side)
		op.Calls, conditions = []logical.AggregateCall{first, last}, []*expr.Expr{b.equals(last.Column, logical.Integer(0))}
		if syntax.Op == "INTERSECT" {
			conditions[0] = b.call(noPos, "<", first.Column, last.Column)
		}
	}
	r := relation{node: logical.NewNode(op, input).Filtered(conditions...), order: logical.Ordering{Keys: logical.Ascending(logical.ColumnsOf(op.Keys)...)}, keyed: true}
	for i, f := range all.fields {
		r.fields = append(r.fields, field{name: f.name, column: op.Keys[i].Column})
	}
	return r
}
