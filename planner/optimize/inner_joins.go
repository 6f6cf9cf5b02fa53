package optimize

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// innerJoins are the inputs and conditions of a run of inner joins and filters.
type innerJoins struct {
	inputs     []*logical.Node
	conditions []*expr.Expr
}

func (j *innerJoins) add(n *logical.Node) {
	if op, joins := n.Op.(logical.Join); !isFilter(n) && (!joins || op.Kind != operators.InnerJoin) {
		j.inputs = append(j.inputs, n)
		return
	}
	for _, input := range n.Inputs {
		j.add(input)
	}
	j.conditions = append(j.conditions, logical.SplitConditions(logical.Reads(n.Op)...)...)
}

// groups cuts a run that is too long to order at once. Each group is to be joined with the result of those before it.
func (j innerJoins) groups() []innerJoins {
	if len(j.inputs) <= logical.MaxOrderedJoins {
		return []innerJoins{j}
	}
	const size = logical.MaxOrderedJoins - 1
	graph := logical.NewJoinGraph(j.inputs, nil)
	groups, groupOf := make([]innerJoins, (len(j.inputs)+size-1)/size), make([]int, len(j.inputs))
	for place, input := range j.byKeys(graph) {
		groupOf[input] = place / size
		groups[place/size].inputs = append(groups[place/size].inputs, j.inputs[input])
	}
	latest, checked := 0, 0 // the last group with any condition so far, and with one that Raises
	for _, e := range j.conditions {
		group := checked
		for _, input := range graph.InputsOf(e) {
			group = max(group, groupOf[input])
		}
		if latest = max(latest, group); logical.MayFail(e) && keyInputs(graph, e) == nil {
			group = latest
		}
		if groups[group].conditions = append(groups[group].conditions, e); logical.Raises(e) {
			checked = group
		}
	}
	return groups
}

// byKeys returns the inputs breadth first along their keys, so that no group needs a cross product that the whole does not.
func (j innerJoins) byKeys(graph *logical.JoinGraph) (order []int) {
	partners, seen := make([][]int, len(j.inputs)), make([]bool, len(j.inputs))
	for _, e := range j.conditions {
		if pair := keyInputs(graph, e); pair != nil {
			partners[pair[0]], partners[pair[1]] = append(partners[pair[0]], pair[1]), append(partners[pair[1]], pair[0])
		}
	}
	for start := range j.inputs {
		for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
			if input := queue[0]; !seen[input] {
				seen[input], order, queue = true, append(order, input), append(queue, partners[input]...)
			}
		}
	}
	return order
}

// keyInputs returns the two inputs that an equality reads, and nil for any other condition.
func keyInputs(graph *logical.JoinGraph, e *expr.Expr) []int {
	if _, ok := logical.AsEquality(e); ok && len(graph.InputsOf(e)) == 2 {
		return graph.InputsOf(e)
	}
	return nil
}
