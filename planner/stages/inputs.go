package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (s *splitter) scan(op logical.Scan, wanted logical.ColumnSet) *stageBuilder {
	op.Files = op.Table.FilesWhere(op.Files, op.Conditions)
	op.Table.Want(op.Files)
	input := &plan.Input{Scan: &plan.Scan{Table: op.Table.Where(op.Files, op.Conditions), Used: []int{}, Files: op.Files, Projections: op.Projections}}
	s.scans = append(s.scans, input.Scan)
	var fields []*expr.Expr
	for i, column := range op.Columns {
		if wanted.Has(column) {
			input.Scan.Used = append(input.Scan.Used, i)
		}
		if c := op.Table.Columns[i]; wanted.Has(column) || !c.Hidden {
			fields, input.Scan.Columns = append(fields, column), append(input.Scan.Columns, i)
		}
	}
	if op.Table.NeedsAllColumns {
		input.Scan.Used = append(input.Scan.Used, source.LateColumns)
	}
	used := slices.Clone(input.Scan.Used)
	for _, text := range lists.Filter(op.Texts, func(text logical.ScannedText) bool { return wanted.Has(text.Result) }) {
		fields, input.Scan.Texts, used = append(fields, text.Result), append(input.Scan.Texts, text.CellText), append(used, text.From)
	}
	slices.Sort(used)
	op.Table.Used = slices.Compact(slices.Sorted(slices.Values(append(op.Table.Used, used...))))
	input.Scan.Inferred = lists.Filter(slices.Compact(used), op.Table.IsInferred)
	b := newStageBuilder(input, fields)
	s.project(b, lists.Filter(fields, wanted.Has))
	if wanted.Has(op.Position) {
		s.add(b, operators.PositionMapper{}, slices.Concat(b.layout, []*expr.Expr{op.Position}))
	}
	return b
}

// sharedScan starts a stage that reads a subplan, whose own stages its first reader builds.
func (s *splitter) sharedScan(op logical.SharedScan, columns []*expr.Expr) *stageBuilder {
	if s.shared[op.Subplan] == nil {
		b := s.build(op.Subplan)
		s.project(b, op.Subplan.Columns)
		s.shared[op.Subplan] = s.finish(b)
	}
	s.shared[op.Subplan].Readers++
	b := newStageBuilder(&plan.Input{Stage: s.shared[op.Subplan]}, op.Subplan.Columns)
	s.project(b, op.Sources)
	b.layout = columns
	return b
}

func valuesStage(op logical.Values) *stageBuilder {
	rows := &vector.Batch{Len: len(op.Rows)}
	for i, column := range op.Columns {
		v := vector.New(column.Type, 0)
		for _, row := range op.Rows {
			v.Append(row[i].Repeat(1), nil)
		}
		rows.Columns = append(rows.Columns, v)
	}
	return newStageBuilder(&plan.Input{Rows: rows}, op.Columns)
}

func (s *splitter) union(op logical.Union, inputs []*logical.Node) *stageBuilder {
	all := &stageBuilder{Stage: new(plan.Stage), layout: op.Columns}
	for i, input := range inputs {
		b := s.build(input)
		s.project(b, op.Branches[i])
		s.takeInputs(all, b, 0)
	}
	return all
}

// takeInputs makes b's rows one side of the input of another stage.
func (s *splitter) takeInputs(into, b *stageBuilder, side int) {
	s.readyToShuffle(b)
	into.Estimate.MapOutput += b.Estimate.MapOutput
	for _, input := range b.Inputs {
		input.Side = side
	}
	into.Inputs, into.mapSide = append(into.Inputs, b.Inputs...), append(into.mapSide, b.mapSide...)
}
