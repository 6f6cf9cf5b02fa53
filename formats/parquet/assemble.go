package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

var errBadLevels = damaged("the parts of a nested value do not agree")

// assembler makes a column's vectors, or those of a part of it, from the levels and values of its leaves.
type assembler struct {
	node     *node // nil if every value is NULL
	as       reading
	within   levels // from which an entry is an item of the innermost list around the node
	children []*assembler
	// leaf is one of those below the node. Any of them has the levels that give the node's NULLs and lengths.
	leaf    *leafReader
	variant *variantColumn

	values          vector.Vector
	vectors         []*vector.Vector // of the children
	rows, rowLevels []int32
	distinct        format.DistinctKeys
}

// newAssembler adds the leaves that a type needs of a node to the column's, and no others.
func (c *columnReader) newAssembler(n *node, as reading, within levels) (_ *assembler, err error) {
	a := &assembler{node: n, as: as, within: within}
	add := func(child *node, t vector.Type, within levels) {
		var inner *assembler
		if err == nil {
			inner, err = c.newAssembler(child, as.Of(t), within)
		}
		if a.children = append(a.children, inner); err == nil && a.leaf == nil {
			a.leaf = inner.leaf
		}
	}
	switch {
	case n == nil || n.Form == scalar && n.Leaves[0].Meaning == isNothing:
		a.node = nil
		return a, nil
	case n.Unsupported != "":
		return nil, fmt.Errorf("mrql cannot read the type %s", n.Unsupported)
	case n.Form == constant:
		return a, nil
	case n.Variant:
		var stored vector.Type
		group := *n
		group.Variant, as.Declared = false, false
		a.variant, stored, err = newVariantColumn(n)
		add(&group, stored, within)
	case n.Form == scalar:
		a.leaf = c.addLeaf(n.Leaves[0], as)
	case !as.Type.Kind.IsNested(): // JSON holds every value exactly
		add(n, n.sqlType().Transform(func(vector.Type) vector.Type { return vector.JSONType() }), within)
	case n.Form == object:
		children := make(map[string]*node, len(n.Children))
		for i, name := range distinctNames(n.Children) {
			children[strings.ToLower(name)] = n.Children[i]
		}
		for _, field := range as.Type.All() {
			add(children[strings.ToLower(field.Name)], field.Type, within)
		}
	default:
		add(n.Children[0], as.Type.Element(), levels{n.Defined + 1, within.repetition + 1})
	}
	if a.leaf == nil && err == nil {
		a.leaf = c.addLeaf(n.Leaves[0], reading{Type: n.Leaves[0].sqlType()})
		a.leaf.levelsOnly = true
	}
	a.vectors = make([]*vector.Vector, len(a.children))
	return a, err
}

// assemble returns the node's n values in the records that the leaves hold.
func (a *assembler) assemble(n int) (_ *vector.Vector, err error) {
	v, inner := &a.values, n
	switch {
	case a.node == nil:
		v.Fill(vector.NullValue(a.as.Type), n)
		return v, nil
	case a.node.Form == constant:
		v.Fill(constantAs(*a.node.Value, a.as.Type), n)
		return v, nil
	case a.node.Form == scalar:
		return a.assembleScalars(n)
	case a.as.Type.Kind.HasElements():
		inner, err = a.findLists(n)
	case a.as.Type.Kind == vector.Struct:
		err = a.findStructs(n)
	}
	for i := 0; i < len(a.children) && err == nil; i++ {
		a.vectors[i], err = a.children[i].assemble(inner)
	}
	switch {
	case err != nil:
		return nil, err
	case a.as.Type.Kind == vector.Map && slices.Contains(a.vectors[0].Children[0].Nulls, true) && !a.leaf.misfits:
		return nil, errors.New("a map has a NULL key")
	case a.as.Type.Kind == vector.Map:
		v.BorrowChildren(a.distinct.Entries(v.Spans, a.vectors[0]))
	case a.as.Type.Kind.IsNested():
		v.BorrowChildren(a.vectors...)
	case a.variant != nil:
		return v, a.variant.decode(v, a.as.Type, a.vectors[0])
	default:
		format.SpellNested(v, a.as.Type, a.vectors[0])
	}
	return v, nil
}

func (a *assembler) assembleScalars(n int) (*vector.Vector, error) {
	dense := &a.leaf.records.values
	if dense.Len() == n {
		return dense, nil
	}
	rows, found, present := vector.Resize(a.rows, len(a.leaf.records.definitions)+1), int32(0), 0
	for _, level := range a.leaf.records.definitions {
		rows[present] = found
		present += int(vector.Bit(level == a.node.Defined))
		found += int32(vector.Bit(level >= a.within.definition))
	}
	if a.rows = rows; int(found) != n {
		return nil, errBadLevels
	}
	a.values.Spread(dense, rows[:present], n)
	return &a.values, nil
}

func (a *assembler) findStructs(n int) error {
	a.values.Reset(a.as.Type, 0)
	oneEach := a.leaf.leaf.MaxRepetition == a.within.repetition
	if a.values.Structs = n; oneEach && a.leaf.records.present == n || a.node.Defined == a.within.definition { // none is NULL
		return nil
	}
	_, err := a.findValues(n)
	return err
}

// findLists returns the number of their elements.
func (a *assembler) findLists(n int) (elements int, _ error) {
	a.values.Reset(a.as.Type, n)
	starts, err := a.findValues(n)
	if err != nil {
		return 0, err
	}
	for i := range a.values.Spans {
		a.values.Spans[i] = vector.Span{Start: uint32(starts[i]), End: uint32(starts[i+1])}
	}
	return int(starts[n]), nil
}

// findValues marks which of the node's n values are NULL. If they are lists, it
// returns the number of elements before each, and after the last.
func (a *assembler) findValues(n int) (starts []int32, _ error) {
	r, within, defined := &a.leaf.records, a.within, a.node.Defined
	starts, own := vector.Resize(a.rows, len(r.definitions)+1), vector.Resize(a.rowLevels, len(r.definitions)+1)
	a.rows, a.rowLevels = starts, own
	found, elements, repetitions := 0, int32(0), r.repetitions[:len(r.definitions)]
	if r.present == len(repetitions) && a.node.Form != object && a.leaf.leaf.MaxRepetition == within.repetition+1 {
		if !findStarts(starts, repetitions, within.repetition, n) {
			return nil, errBadLevels
		}
		return starts, nil
	}
	for i, level := range r.definitions {
		starts[found], own[found] = elements, level
		found += int(vector.Bit(repetitions[i] <= within.repetition) & vector.Bit(level >= within.definition))
		elements += int32(vector.Bit(repetitions[i] <= within.repetition+1) & vector.Bit(level > defined))
	}
	if starts[found] = elements; found != n || starts[0] != 0 && a.node.Form != object {
		return nil, errBadLevels
	}
	if n > 0 && slices.Min(own[:n]) < defined {
		a.values.Nulls = vector.Resize(a.values.Nulls, n)
		for i, level := range own[:n] {
			a.values.Nulls[i] = level < defined
		}
	}
	return starts, nil
}

// findStarts is findValues where every entry is an element. It reports whether they make n lists.
func findStarts(starts, repetitions []int32, outer int32, n int) bool {
	found := 0
	for i, level := range repetitions {
		starts[found] = int32(i)
		found += int(vector.Bit(level <= outer))
	}
	starts[found] = int32(len(repetitions))
	return found == n && starts[0] == 0
}

// widerType returns the type to try next, in place of one that could not hold the latest values.
func (a *assembler) widerType() vector.Type {
	t := a.as.Type
	switch {
	case a.node == nil:
		return t
	case a.node.Form == scalar && a.leaf.misfits:
		return a.node.Leaves[0].widerType(t)
	case t.Kind.IsNested():
		fields := t.Fields()
		for i := range fields {
			fields[i].Type = a.children[i].widerType()
		}
		return format.NestedType(t.Kind, fields)
	}
	return t
}
