package optimize

import (
	"context"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// skipFiles leaves out the files whose name and folders fail a condition.
func skipFiles(ctx context.Context, op logical.Scan, conditions []*expr.Expr) *logical.Node {
	var perFile []int
	for i, column := range op.Table.Columns {
		if column.PerFile {
			perFile = append(perFile, i)
		}
	}
	columns := lists.Map(perFile, func(i int) *expr.Expr { return op.Columns[i] })
	tests, rest := movable(conditions, logical.Referenced(columns...).Covers)
	if len(tests) == 0 {
		return logical.NewNode(op).Filtered(conditions...)
	}
	files := &vector.Batch{Len: len(op.Table.Files)}
	for _, column := range perFile {
		v := vector.New(op.Table.Columns[column].Type, 0)
		for file := range op.Table.Files {
			v.Append(op.Table.FileValue(file, column).Repeat(1), nil)
		}
		files.Columns = append(files.Columns, v)
	}
	passed, err := expr.CompileSelector(ctx, logical.ByPosition(columns)(logical.And(tests...)))(files, nil)
	if err != nil { // it is an error only if such a file has rows
		return logical.NewNode(op).Filtered(conditions...)
	}
	if op.Files = lists.Map(passed, func(file int32) int { return int(file) }); len(passed) == 0 {
		op.Table.Want([]int{})
		return logical.NewNode(op).Emptied()
	}
	return logical.NewNode(op).Filtered(rest...)
}
