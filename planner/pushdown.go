package planner

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

// pushDown returns n filtered by conditions, with every filter as early as it can be.
func (b *binder) pushDown(n *node, conditions []*expr.Expr) *node {
	if slices.ContainsFunc(conditions, isConstant) { // splitConditions drops the true ones
		return n.emptied()
	}
	var below, above []*expr.Expr
	switch op := n.op.(type) {
	case filter:
		return b.pushDown(n.inputs[0], slices.Concat(splitConditions(op.conditions...), conditions))
	case scan:
		return skipFiles(tellReader(op, conditions), conditions)
	case join:
		if op.kind == operators.InnerJoin {
			return b.orderJoins(n, conditions)
		}
		if narrower := withoutPadding(n, op, conditions); narrower != nil {
			return b.pushDown(narrower, conditions)
		}
		if sunk := sinkSemiJoins(n, conditions); sunk != n {
			return b.pushDown(sunk, conditions)
		}
		return b.pushIntoJoin(n, op, conditions)
	case union:
		inputs := slices.Clone(n.inputs)
		for i, branch := range op.branches {
			inline := inlining(definitionsOf(op.columns, branch))
			inputs[i] = b.pushDown(inputs[i], splitConditions(inline.list(conditions)...))
		}
		return newNode(op, inputs...)
	case aggregate:
		if above = conditions; len(op.always) == 0 {
			below, above = movable(conditions, mentioned(columnsOf(op.keys)...).covers)
			below = splitConditions(inlining(op.keys).list(below)...)
		}
	case window:
		below, above = movable(conditions, mentioned(only(op.partition, isColumn)...).covers)
	case extend, generate, expand, sort:
		below, above = movable(conditions, mentioned(n.inputs[0].columns...).covers)
	default:
		above = conditions
	}
	return newNode(n.op, each(n.inputs, func(input *node) *node { return b.pushDown(input, below) })...).filtered(above...)
}

func (b *binder) pushIntoJoin(n *node, op join, conditions []*expr.Expr) *node {
	left, right := n.inputs[0], n.inputs[1]
	op.conditions = splitConditions(op.conditions...)
	var toLeft, toRight []*expr.Expr
	if op.kind != operators.FullJoin {
		toLeft, conditions = movable(conditions, mentioned(left.columns...).covers)
		inRight := mentioned(right.columns...)
		toRight, op.conditions = movable(op.conditions, inRight.covers)
	}
	return b.newJoin(op, b.pushDown(left, toLeft), b.pushDown(right, toRight)).filtered(conditions...)
}

// skipFiles leaves out the files whose name and folders fail a condition.
func skipFiles(op scan, conditions []*expr.Expr) *node {
	var perFile []int
	for i, column := range op.table.Columns {
		if column.PerFile {
			perFile = append(perFile, i)
		}
	}
	columns := each(perFile, func(i int) *expr.Expr { return op.columns[i] })
	tests, rest := movable(conditions, mentioned(columns...).covers)
	if len(tests) == 0 {
		return newNode(op).filtered(conditions...)
	}
	files := &vector.Batch{Len: len(op.table.Files)}
	for _, column := range perFile {
		v := vector.New(op.table.Columns[column].Type, 0)
		for file := range op.table.Files {
			v.Append(op.table.FileValue(file, column).Repeat(1), nil)
		}
		files.Columns = append(files.Columns, v)
	}
	passed, err := expr.CompileSelector(placing(columns)(logic(expr.And, tests...)))(files, nil)
	if err != nil { // it is an error only if such a file has rows
		return newNode(op).filtered(conditions...)
	}
	if op.files = each(passed, func(file int32) int { return int(file) }); len(passed) == 0 {
		return newNode(op).emptied()
	}
	return newNode(op).filtered(rest...)
}

func definitionsOf(columns, values []*expr.Expr) []definition {
	definitions := make([]definition, len(columns))
	for i, column := range columns {
		definitions[i] = definition{column, values[i]}
	}
	return definitions
}
