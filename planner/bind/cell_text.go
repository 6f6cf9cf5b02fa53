package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A text function sees a cell as it was written, whatever type was inferred for it.
// Binding marks the implicit casts to VARCHAR. readCellText then has the scans give
// the cell's text in another column, and carries that up to each marked cast.

// arguments converts a function's arguments to its parameters' types.
func (b *binder) arguments(at parser.Node, args []*expr.Expr, params []vector.Type) []*expr.Expr {
	converted := b.convertEach(at, args, params)
	for i, arg := range args {
		if params[i] != varchar || arg.Type.Kind == vector.Varchar || arg.Type.Kind == vector.JSON || arg.Type.Kind.IsNested() {
			continue
		}
		for _, c := range lists.Filter(b.sourcesOf(arg).list, func(c cellSource) bool { return c.HasText }) {
			if isDateOrTime(c.value.Type) && c.Respelled == nil && c.Table != nil {
				b.verifyProfile(at, c)
			} else {
				converted[i], b.marksText = b.cast(at, arg, varchar, functions.CastOptions{Written: true}), true
			}
		}
	}
	return converted
}

func isDateOrTime(t vector.Type) bool {
	return t.Kind.HasDate() || t.Kind == vector.Time
}

func isMarked(e *expr.Expr) bool { return e.Op == expr.Cast && e.Cast.Written }

// textRewrite replaces the marked casts of a tree, from its root down.
type textRewrite struct {
	*binder
	texts   map[int]*expr.Expr // for each column whose text some step above has asked for, the column that holds it
	lambdas map[int]*expr.Expr // the list of each lambda around the expression at hand
}

func (b *binder) readCellText(r result) result {
	if !b.marksText {
		return r
	}
	t := textRewrite{b, map[int]*expr.Expr{}, nil}
	if r.order = logical.ExprRewrite(t.resolve).Ordering(r.order); r.partitioning != nil {
		r.partitioning.Keys = lists.Map(r.partitioning.Keys, t.resolve)
	}
	root, subplans := logical.WithOwnSubplans(r.node)
	r.node = t.node(root)
	for _, subplan := range subplans {
		subplan.Rewrite(t.node)
	}
	return r
}

func (t textRewrite) resolve(e *expr.Expr) *expr.Expr {
	return e.Replace(func(e *expr.Expr) *expr.Expr {
		switch date := markedDate(e); {
		case date != nil:
			return t.bothReadings(e, date)
		case isMarked(e):
			return t.written(e.Args[0])
		case e.Op == expr.Transform, e.Op == expr.Filter, e.Op == expr.Reduce:
			return t.lambda(e)
		}
		return nil
	})
}

func (t textRewrite) lambda(e *expr.Expr) *expr.Expr {
	inner, resolved := textRewrite{t.binder, t.texts, map[int]*expr.Expr{}}, *e
	maps.Copy(inner.lambdas, t.lambdas)
	inner.lambdas[e.Column] = e.Args[0]
	resolved.Args = slices.Concat([]*expr.Expr{t.resolve(e.Args[0]), inner.resolve(e.Args[1])}, lists.Map(e.Args[2:], t.resolve))
	return &resolved
}

// markedDate returns the date or time under a marked cast that e is, or reaches through VARCHAR arguments only.
func markedDate(e *expr.Expr) *expr.Expr {
	if isMarked(e) && isDateOrTime(e.Args[0].Type) {
		return e.Args[0]
	}
	for _, arg := range e.Args {
		if arg.Type == varchar && !isMarked(e) {
			if date := markedDate(arg); date != nil {
				return date
			}
		}
	}
	return nil
}

// bothReadings evaluates e on a date both as its cell is written and as it prints. The query
// may mean either, so the expression fails for a row in which the results differ.
func (t textRewrite) bothReadings(e, date *expr.Expr) *expr.Expr {
	written, printed := t.reading(e, t.written), t.reading(e, t.printed)
	if logical.IsCall(e, "strptime") || logical.IsCall(e, "try_strptime") || expr.Equal(written, printed) {
		return written
	}
	same := func(written, printed *expr.Expr, nullYields bool) *expr.Expr {
		name := t.sourcesOf(date).list[0].written
		return t.call(noPos, functions.SameReading, written, printed, t.written(date), logical.Text(name), expr.NewConstant(vector.BoolValue(nullYields)))
	}
	if e.Op != expr.Cast || e.Type == varchar {
		return same(written, printed, false)
	}
	// A form that cannot be cast was not meant.
	tried := func(cast expr.Expr) *expr.Expr {
		cast.Cast.Try = true
		return &cast
	}
	return logical.Coalesce(same(tried(*written), tried(*printed), true), written)
}

// reading returns e with one form of the dates that markedDate would find.
func (t textRewrite) reading(e *expr.Expr, form logical.ExprRewrite) *expr.Expr {
	if isMarked(e) {
		return form(e.Args[0])
	}
	read := *e
	read.Args = lists.Map(e.Args, func(arg *expr.Expr) *expr.Expr {
		if arg.Type == varchar && markedDate(arg) != nil {
			return t.reading(arg, form)
		}
		return t.resolve(arg)
	})
	return &read
}

func (t textRewrite) printed(e *expr.Expr) *expr.Expr {
	return t.convert(noPos, t.resolve(e), source.TextType(e.Type))
}

// written returns the text of a value: that of its cell, or for one that is computed, the printed form.
func (t textRewrite) written(e *expr.Expr) *expr.Expr {
	text := source.TextType(e.Type)
	switch step, _ := logical.StepOf(e); {
	case !slices.ContainsFunc(t.sourcesOf(e).list, func(c cellSource) bool { return c.HasText }), e.Type == varchar, e.Type.Kind == vector.JSON:
		return t.printed(e)
	case e.Op == expr.Cast && e.Args[0].Type.Kind == vector.JSON:
		return t.convert(noPos, t.resolve(e.Args[0]), text)
	case e.Op == expr.Cast:
		return t.printed(e)
	case logical.IsColumn(e):
		if t.texts[e.Column] == nil {
			t.texts[e.Column] = t.NewColumn("written("+e.Name+")", text)
		}
		return t.texts[e.Column]
	case e.Op == expr.Variable:
		first := e.Column - expr.ElementParameter
		return t.call(noPos, "list_extract", t.written(t.lambdas[first]), &expr.Expr{Op: expr.Variable, Column: first + expr.IndexParameter, Name: "index", Type: bigint})
	case e.Op == expr.Filter:
		return t.filtered(e)
	case step != logical.NoStep:
		return t.call(noPos, e.Name, append([]*expr.Expr{t.written(e.Args[0])}, lists.Map(e.Args[1:], t.resolve)...)...)
	case logical.IsCall(e, "nullif"):
		return logical.Case(t.isNull(t.resolve(e)), logical.Null(text), t.written(e.Args[0]))
	}
	alternatives := &expr.Expr{Op: e.Op, Type: text, Args: slices.Clone(e.Args)}
	for i, arg := range e.Args {
		if e.Op == expr.Case && i%2 == 0 && i+1 < len(e.Args) {
			alternatives.Args[i] = t.resolve(arg)
		} else {
			alternatives.Args[i] = t.alternative(arg)
		}
	}
	return alternatives
}

// filtered returns the texts of the elements that a list_filter keeps.
func (t textRewrite) filtered(e *expr.Expr) *expr.Expr {
	kept := t.lambda(e)
	element := t.call(noPos, "list_extract", kept.Args[0], &expr.Expr{Op: expr.Variable, Column: e.Column + expr.IndexParameter, Name: "index", Type: bigint})
	kept.Type, kept.Args = source.TextType(e.Type), []*expr.Expr{t.written(e.Args[0]), kept.Args[1].Replace(func(inner *expr.Expr) *expr.Expr {
		if inner.Op == expr.Variable && inner.Column == e.Column+expr.ElementParameter {
			return element
		}
		return nil
	})}
	return kept
}

// alternative is like written, for a branch of a CASE or UNION, which may have been widened to a common type.
func (t textRewrite) alternative(e *expr.Expr) *expr.Expr {
	if logical.IsConstant(e) && !e.Value.Null && e.Type.Scale > 0 { // trailing zeros come from the widening
		return logical.Text(strings.TrimSuffix(strings.TrimRight(e.Value.String(), "0"), "."))
	}
	if e.Op == expr.Cast && e.Type.Kind.IsNested() && e.Type.Kind == e.Args[0].Type.Kind {
		return t.convert(noPos, t.written(e.Args[0]), source.TextType(e.Type))
	}
	if e.Op == expr.Cast && e.Cast == (functions.CastOptions{}) && e.Type != e.Args[0].Type && e.Args[0].Type.Kind.IsNumber() {
		e = e.Args[0]
	}
	return t.written(e)
}

func (t textRewrite) node(n *logical.Node) *logical.Node {
	op := logical.MapExprs(t.withTexts(n.Op), t.resolve)
	n = logical.NewNode(op, lists.Map(n.Inputs, t.node)...)
	given := n.ColumnSet()
	var missing []logical.Definition
	for _, column := range n.Columns {
		if text := t.texts[column.Column]; text != nil && !given.Has(text) {
			missing = append(missing, logical.Definition{Column: text, Value: t.printed(column)})
		}
	}
	return n.Extended(missing...)
}

// withTexts returns an operator that also gives the texts of its own columns, where it can and they are asked for.
func (t textRewrite) withTexts(op logical.Operator) logical.Operator {
	switch op := op.(type) {
	case logical.Scan:
		op.Texts = slices.Clip(op.Texts)
		for i, column := range op.Columns {
			if text := t.texts[column.Column]; text != nil {
				op.Texts = append(op.Texts, logical.ScannedText{CellText: op.Table.TextOf(i), Result: text})
			}
		}
		return op
	case logical.Extend:
		return logical.Extend{Definitions: slices.Concat(op.Definitions, t.definitions(op.Definitions))}
	case logical.Generate:
		for i, list := range op.Args { // the texts of a list are unnested beside it
			if text := t.texts[op.Columns[i].Column]; text != nil && list.Type.Kind == vector.List {
				op.Args, op.Columns = append(slices.Clip(op.Args), t.written(list)), slices.Insert(slices.Clip(op.Columns), len(op.Args), text)
			}
		}
		return op
	case logical.SharedScan:
		columns, sources := t.table(op.Columns, [][]*expr.Expr{op.Sources})
		op.Columns, op.Sources = columns, sources[0]
		return op
	case logical.Expand:
		op.Columns, op.Sets = t.table(op.Columns, op.Sets)
		return op
	case logical.Union:
		op.Columns, op.Branches = t.table(op.Columns, op.Branches)
		return op
	case logical.Aggregate:
		calls := slices.Clip(op.Calls)
		for _, key := range t.definitions(op.Keys) {
			call := t.newAggregate(nil, "min", key.Value)
			call.Column = key.Column
			calls = append(calls, call)
		}
		for _, call := range op.Calls {
			if call.Args, call.Column = t.textCall(call.Function, call.Args, call.Column); call.Column != nil {
				calls = append(calls, call)
			}
		}
		op.Calls = calls
		return op
	case logical.Window:
		calls := slices.Clip(op.Calls)
		for _, call := range op.Calls {
			if call.Args, call.Column = t.textCall(call.Function, call.Args, call.Column); call.Column != nil {
				calls = append(calls, call)
			}
		}
		op.Calls = calls
		return op
	}
	return op
}

func (t textRewrite) definitions(definitions []logical.Definition) (texts []logical.Definition) {
	for _, d := range definitions {
		if text := t.texts[d.Column.Column]; text != nil {
			texts = append(texts, logical.Definition{Column: text, Value: t.written(d.Value)})
		}
	}
	return texts
}

func (t textRewrite) table(columns []*expr.Expr, rows [][]*expr.Expr) ([]*expr.Expr, [][]*expr.Expr) {
	all, rows := slices.Clip(columns), lists.Map(rows, slices.Clip)
	for i, column := range columns {
		if text := t.texts[column.Column]; text != nil {
			all = append(all, text)
			for row := range rows {
				rows[row] = append(rows[row], t.alternative(rows[row][i]))
			}
		}
	}
	return all, rows
}

// textCall returns the arguments and column of a second call, which gives the text of the cell that the first gives, or nil.
func (t textRewrite) textCall(function string, args []*expr.Expr, column *expr.Expr) ([]*expr.Expr, *expr.Expr) {
	byValue := []string{"min", "max", "mode", "quantile_disc"}
	if t.texts[column.Column] == nil || slices.Contains(byValue, function) {
		return nil, nil
	}
	values := passedThroughCall(function, args, column.Type)
	return lists.Map(args, func(arg *expr.Expr) *expr.Expr {
		if len(values) > 0 && arg == values[0] {
			values = values[1:]
			return t.alternative(arg)
		}
		return arg
	}), t.texts[column.Column]
}
