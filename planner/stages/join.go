package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A join is one whose stages are being built. Its right side may be built long before its left.
type join struct {
	logical.Join
	node         *logical.Node
	equalities   []logical.Equality
	searched     logical.Inequalities
	alternatives []alternative
	rest         []*expr.Expr
	wanted       logical.ColumnSet // of both sides, beside the keys
	keys         [2][]*expr.Expr   // of each side, in their common types
	holdsLeft    bool

	right      *stageBuilder
	rightStage *plan.Stage // if it may be broadcast
}

func (s *splitter) joinOf(n *logical.Node) *join {
	if s.joins[n] != nil {
		return s.joins[n]
	}
	j := &join{Join: n.Op.(logical.Join), node: n}
	j.equalities, j.rest = logical.JoinKeys(j.Conditions, n.Inputs[0], n.Inputs[1])
	if s.Enabled("alternatives") {
		j.alternatives = j.findAlternatives()
	}
	if j.alternatives == nil {
		j.searched, j.rest = logical.JoinInequalities(j.rest, n.Inputs[0], n.Inputs[1], len(j.equalities) > 0)
	}
	if len(j.equalities) > 0 && !lists.All(j.searched.Sides(1), logical.IsColumn) { // it computes those for rows whose key nothing has
		if s.speculative = !s.NoSpeculation; s.NoSpeculation {
			j.searched = logical.Inequalities{}
		}
	}
	j.wanted = n.ColumnSet().Union(logical.Referenced(slices.Concat(j.rest, j.searched.Sides(0))...))
	for _, equality := range j.equalities {
		for side, e := range equality.InOneType() {
			j.keys[side] = append(j.keys[side], e)
		}
	}
	s.joins[n] = j
	return j
}

// searches reports whether the join's table has more than an index of its keys.
func (j *join) searches() bool { return len(j.searched.Bounds) > 0 || j.alternatives != nil }

// A side is shuffled at once if it is estimated at this many rows, and this many times the memory.
const minHopelessRows, hopelessMemory = 1 << 24, 4

// size returns about the bytes of a side.
func (j *join) size(side int) float64 {
	return [2]float64{j.LeftRows, j.RightRows}[side] * 8 * float64(max(len(j.node.Inputs[side].Columns), 1))
}

// mayFit reports whether a side is worth a stage of its own, which costs a copy of its rows if they are shuffled after all.
func (s *splitter) mayFit(j *join, side int) bool {
	return j.Adaptive && ([2]float64{j.LeftRows, j.RightRows}[side] < minHopelessRows || j.size(side) < hopelessMemory*float64(s.Memory))
}

func (s *splitter) mayBroadcast(j *join) bool {
	return j.Broadcast || s.mayFit(j, 1) && j.Kind != operators.FullJoin && !j.holdsLeft
}

// prefersLeft reports whether the left side should be broadcast. The smaller side of an inner join is on the right already,
// and that of a full join on the left. The steps of a recursion, which have no filters, would note matches in one table again and again.
func (s *splitter) prefersLeft(j *join) bool {
	possible := operators.Join{Kind: j.Kind, Keys: make([]operators.JoinKey, len(j.equalities))}.MayHoldLeft() && !j.searches()
	return possible && !s.noFilters && s.mayFit(j, 0) && j.Kind != operators.InnerJoin && (j.size(0) < j.size(1) || j.Kind == operators.FullJoin)
}

// keysFirst leaves b with a side's keys, so that one partitioner serves both sides, and then what else the join needs.
func (s *splitter) keysFirst(b *stageBuilder, j *join, side int) {
	s.project(b, withExtras(j.keys[side], lists.Filter(b.layout, j.wanted.Has)))
}

func (s *splitter) buildRight(j *join) {
	j.right = s.build(j.node.Inputs[1])
	j.searched = s.computeSorted(j)
	if s.keysFirst(j.right, j, 1); s.mayBroadcast(j) {
		if j.rightStage = s.reuseBroadcast(j); j.rightStage != nil {
			return
		}
		j.right.Broadcast = &plan.Broadcast{Site: j.Site}
		if !j.Broadcast {
			j.right.Broadcast.Need = plan.TableIfSmall
		}
		j.rightStage = s.finish(j.right)
	}
}

// maxUnread is how many columns that nothing reads a chain of broadcast joins may pass on.
const maxUnread = 32

func (s *splitter) join(n *logical.Node) *stageBuilder {
	j := s.joinOf(n)
	left, leftKeys := s.build(n.Inputs[0]), j.keys[0]
	if read := n.Inputs[0].Columns; len(left.layout) > len(read)+maxUnread {
		s.keep(left, read)
	}
	var targets []target
	if j.right == nil {
		targets = s.rightTargets(j)
	}
	if targets != nil || !j.Broadcast {
		s.keysFirst(left, j, 0)
		leftKeys = left.layout[:len(leftKeys)]
	}
	leftStage := left.Stage
	if j.holdsLeft = j.right == nil && s.prefersLeft(j); targets != nil || j.holdsLeft { // its keys cut down the right side
		leftStage.Broadcast = &plan.Broadcast{Need: plan.KeysOnly, Site: j.Site}
		s.startNext(left)
		s.attach(leftStage, targets)
	}
	if j.right == nil {
		s.buildRight(j)
	}
	delete(s.joins, n)
	spec, layout := j.describe(left.layout, leftKeys)
	spec.Inequalities = placeInequalities(j.searched, left, j.right, j.KeepsOrder)
	right := j.right
	var mapper operators.Mapper
	if j.rightStage != nil {
		j.rightStage.Broadcast.Join, mapper = spec, operators.JoinMapper{Join: spec, Broadcast: j.rightStage.Number}
		right = newStageBuilder(&plan.Input{Stage: j.rightStage}, right.layout)
	}
	if j.holdsLeft {
		leftStage.Broadcast.Join, leftStage.Broadcast.Need = spec, plan.LeftTableIfSmall
		mapper = operators.RightJoinMapper{Join: spec, Broadcast: leftStage.Number}
	}
	if j.Broadcast {
		s.add(left, mapper, layout)
		return left
	}
	both := &stageBuilder{Stage: &plan.Stage{MapJoin: mapper, HoldsRight: true, MayHoldLeft: spec.MayHoldLeft()}, layout: layout, partitioning: j.partitioning()}
	s.takeInputs(both, left, 0)
	s.takeInputs(both, right, 1)
	keys := make([]*expr.Expr, len(leftKeys))
	for i, key := range leftKeys { // a key may repeat an earlier one on one side only
		keys[i] = expr.NewColumn(i, key.Name, key.Type)
	}
	both.Partitioner, both.Reducer = byKeys(keys, len(left.layout)+len(right.layout)), operators.JoinReducer{Join: spec}
	if mapper != nil { // nothing may follow in reducers that may never run
		s.estimate(both, n)
		both.Estimate.MapOutput = both.Estimate.ReduceOutput
		s.startNext(both)
	}
	return both
}

// describe returns the operator for a left side with some columns and keys, and the columns of its rows.
func (j *join) describe(left, leftKeys []*expr.Expr) (spec operators.Join, layout []*expr.Expr) {
	right := j.right.layout
	typeOf := func(e *expr.Expr) vector.Type { return e.Type }
	spec = operators.Join{Kind: j.Kind, Left: lists.Map(left, typeOf), Right: lists.Map(right, typeOf)}
	if j.Subquery != (parser.Pos{}) {
		spec.ManyRows = parser.Errorf(j.Subquery, "%v", operators.ErrManyRows)
	}
	leftKeys, rightKeys := logical.ByPosition(left).List(leftKeys), logical.ByPosition(right).List(right[:len(leftKeys)])
	for i, equality := range j.equalities {
		spec.Keys = append(spec.Keys, operators.JoinKey{Left: leftKeys[i], Right: rightKeys[i], NullsMatch: equality.NullsMatch})
	}
	for _, a := range j.alternatives {
		spec.Alternatives = append(spec.Alternatives, a.placed(spec.Keys, left, right))
	}
	if layout = slices.Concat(left, right); len(j.rest) > 0 {
		spec.Condition = logical.ByPosition(layout)(logical.And(j.rest...))
	}
	if j.Kind == operators.MarkJoin {
		layout = slices.Concat(left, []*expr.Expr{j.Mark})
	}
	return spec, layout
}
