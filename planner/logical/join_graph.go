package logical

import (
	"slices"

	"github.com/mrql/mrql/expr"
)

// MaxOrderedJoins is the most inputs whose joins are ordered together, which takes the square of their number.
const MaxOrderedJoins = 64

// A JoinGraph is the inputs of some joins, and how their conditions connect them.
type JoinGraph struct {
	Inputs  []*Node
	Classes []KeyClass
	Others  []*expr.Expr // the conditions that are in no class
	inputOf map[int]int
}

// A KeyClass is an equivalence class: keys, each of another input, that are all equal in the joined rows.
type KeyClass struct {
	Keys       []Key
	Conditions []*expr.Expr // the equalities that say so
	NullsMatch bool
}

// A Key is an expression of one input of a JoinGraph.
type Key struct {
	Input int
	Value *expr.Expr
}

// NewJoinGraph finds the classes of keys. One has more than two only if they are columns of one type, among which = is transitive.
func NewJoinGraph(inputs []*Node, conditions []*expr.Expr) *JoinGraph {
	g := &JoinGraph{Inputs: inputs, inputOf: map[int]int{}}
	for i := 0; len(inputs) > MaxOrderedJoins && i < len(inputs); i++ { // too many to search for each column
		for _, column := range inputs[i].Columns {
			g.inputOf[column.Column] = i
		}
	}
	var classes []*KeyClass
	classOf := map[int]*KeyClass{}
	for _, condition := range conditions {
		class := g.asClass(condition)
		if class == nil {
			g.Others = append(g.Others, condition)
			continue
		}
		classes = append(classes, class)
		if !EquatesColumns(condition) {
			continue
		}
		for _, column := range condition.Args {
			if other := classOf[column.Column]; other != nil && other != class {
				class.absorb(other)
			}
		}
		for _, key := range class.Keys {
			if other := classOf[key.Value.Column]; other == nil || len(other.Keys) == 0 {
				classOf[key.Value.Column] = class
			}
		}
	}
	for _, class := range classes {
		if len(class.Keys) > 0 {
			g.Classes = append(g.Classes, *class)
		}
	}
	return g
}

// EquatesColumns reports whether a condition is = of two columns of one type.
func EquatesColumns(e *expr.Expr) bool {
	return IsCall(e, "=") && IsColumn(e.Args[0]) && IsColumn(e.Args[1]) && e.Args[0].Type == e.Args[1].Type
}

// asClass returns the class of an equality between two inputs, and nil for any other condition.
func (g *JoinGraph) asClass(condition *expr.Expr) *KeyClass {
	equality, ok := AsEquality(condition)
	if !ok {
		return nil
	}
	a, b := g.InputsOf(equality.Sides[0]), g.InputsOf(equality.Sides[1])
	if len(a) != 1 || len(b) != 1 || a[0] == b[0] {
		return nil
	}
	return &KeyClass{[]Key{{a[0], equality.Sides[0]}, {b[0], equality.Sides[1]}}, []*expr.Expr{condition}, equality.NullsMatch}
}

// absorb empties another class into this one, unless that would give it two keys of one input, whose equality no join would test.
func (c *KeyClass) absorb(other *KeyClass) {
	keys := other.Keys // which keeps its length if this gives up
	for _, key := range c.Keys {
		switch i := slices.IndexFunc(keys, func(k Key) bool { return k.Input == key.Input }); {
		case i < 0:
			keys = append(keys, key)
		case !expr.Equal(keys[i].Value, key.Value):
			return
		}
	}
	c.Keys, c.Conditions, *other = keys, append(other.Conditions, c.Conditions...), KeyClass{}
}

// InputOf returns the input that has a column.
func (g *JoinGraph) InputOf(column *expr.Expr) int {
	input, known := g.inputOf[column.Column]
	if !known {
		input = max(slices.IndexFunc(g.Inputs, func(n *Node) bool { return n.Has(column) }), 0)
		g.inputOf[column.Column] = input
	}
	return input
}

// InputsOf returns the inputs that an expression reads, in order.
func (g *JoinGraph) InputsOf(e *expr.Expr) (inputs []int) {
	e.Walk(func(e *expr.Expr) {
		if IsColumn(e) {
			inputs = append(inputs, g.InputOf(e))
		}
	})
	slices.Sort(inputs)
	return slices.Compact(inputs)
}
