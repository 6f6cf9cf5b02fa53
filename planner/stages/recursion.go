package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/logical"
)

// recursion builds the stage that repeats, and starts the one that reads it.
func (s *splitter) recursion(op logical.Recursion, n *logical.Node) *stageBuilder {
	anchor := s.build(n.Inputs[0])
	s.project(anchor, op.Anchor)
	s.readyToShuffle(anchor)

	// A run-time filter from the work table would make what it filters differ in each iteration.
	first, outer, noFilters := len(s.stages), s.workTables[op.Depth], s.noFilters
	s.workTables[op.Depth], s.noFilters = nil, true
	step := s.build(storingInvariants(n.Inputs[1], op.Depth))
	s.project(step, op.Step)
	s.finish(step)
	anchor.Loop = &plan.Loop{Body: loopBody(s.stages[first:], s.workTables[op.Depth]), Distinct: op.Distinct}
	if limit, ok := s.limitsAbove[n]; ok {
		counted := s.workTable(logical.WorkTable{Depth: op.Depth, Columns: op.Columns}).Inputs[0]
		counted.Mapper = operators.FilterMapper{Condition: logical.ByPosition(op.Columns)(limit.condition)}
		anchor.Loop.Counted, anchor.Loop.Enough = counted, limit.rows
	}
	stage := s.finish(anchor)
	for _, table := range s.workTables[op.Depth] {
		table.Stage = stage.Number
	}
	s.workTables[op.Depth], s.noFilters = outer, noFilters
	return newStageBuilder(&plan.Input{Stage: stage}, op.Columns)
}

func (s *splitter) workTable(op logical.WorkTable) *stageBuilder {
	table := &plan.WorkTable{All: op.All}
	s.workTables[op.Depth] = append(s.workTables[op.Depth], table)
	return newStageBuilder(&plan.Input{WorkTable: table}, op.Columns)
}

// storingInvariants returns the step of a recursion with its parts that are the same in every iteration stored.
func storingInvariants(n *logical.Node, depth int) *logical.Node {
	switch n.Op.(type) {
	case logical.SharedScan, logical.Values:
		return n
	}
	if n.OpenRecursions()>>depth == 0 {
		return &logical.Node{Op: logical.SharedScan{Subplan: n, Sources: n.Columns}, Columns: n.Columns}
	}
	stored := &logical.Node{Op: n.Op, Inputs: slices.Clone(n.Inputs), Columns: n.Columns}
	for i, input := range n.Inputs {
		if join, ok := n.Op.(logical.Join); !ok || !join.Broadcast || i == 0 || input.OpenRecursions()>>depth != 0 { // a broadcast is kept anyway
			stored.Inputs[i] = storingInvariants(input, depth)
		}
	}
	return stored
}

// loopBody returns the stages that depend on some work tables, without those that an inner loop repeats. It has what they read kept.
func loopBody(stages []*plan.Stage, tables []*plan.WorkTable) (body []*plan.Stage) {
	varies := map[int]bool{}
	isVarying := func(number int) bool { return varies[number] }
	for _, stage := range stages {
		read := operators.BroadcastsOf(stage.Reducer)
		for _, input := range stage.Inputs {
			varies[stage.Number] = varies[stage.Number] || slices.Contains(tables, input.WorkTable)
			if read = append(read, operators.BroadcastsOf(input.Mapper)...); input.Stage != nil {
				read = append(read, input.Stage.Number)
			}
		}
		if stage.Loop != nil {
			read = append(read, lists.Map(stage.Loop.Body, func(s *plan.Stage) int { return s.Number })...)
		}
		// If a rewrite has found that the step gives no rows, it reads no work table.
		varies[stage.Number] = varies[stage.Number] || slices.ContainsFunc(read, isVarying) || stage == stages[len(stages)-1]
		if varies[stage.Number] && !stage.Repeated {
			stage.Repeated, body = true, append(body, stage)
		}
	}
	for _, stage := range body {
		for _, input := range stage.Inputs {
			if input.Stage != nil && !slices.Contains(body, input.Stage) {
				input.Stage.Kept = true
			}
		}
	}
	return body
}

// A limitAbove says that a LIMIT has all that it needs once some rows of a recursion have passed a condition.
type limitAbove struct {
	condition *expr.Expr
	rows      int64
}

// noteLimit lets a LIMIT end a recursion, which may have no other end, if only filters and projections come between them.
func (s *splitter) noteLimit(op logical.Limit, n *logical.Node) {
	condition := logical.True
	var steps []*logical.Node
	for ; len(n.Inputs) == 1; n = n.Inputs[0] {
		steps = append(steps, n)
	}
	recursion, ok := n.Op.(logical.Recursion)
	if !ok || op.Count == operators.Unlimited {
		return
	}
	if keys := op.Order.Keys; len(keys) > 0 && !expr.Equal(keys[0].Value, recursion.Columns[len(recursion.Columns)-1]) {
		return
	}
	for _, step := range steps {
		switch op := step.Op.(type) {
		case logical.Filter:
			condition = logical.And(logical.SplitConditions(append(slices.Clip(op.Conditions), condition)...)...)
		case logical.Extend:
			condition = logical.Inlining(op.Definitions)(condition)
		case logical.Materialize:
		default:
			return
		}
	}
	s.limitsAbove[n] = limitAbove{condition, op.Offset + op.Count}
}
