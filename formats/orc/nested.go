package orc

import (
	"errors"
	"slices"
	"sort"

	"github.com/mrql/mrql/vector"
)

// variant is one child of a union.
type variant struct {
	rows   []int32 // those of the union's values that it has
	spread vector.Vector
}

func (d *decoder) advanceVariants(room *int) error {
	if slices.ContainsFunc(d.ints, func(tag int64) bool { return int(byte(tag)) >= len(d.node.Children)-1 }) {
		return damaged("a union has a tag that its type lacks")
	}
	d.variants = vector.Extend(d.variants, len(d.children))
	for i, child := range d.children {
		own, rows := slices.Index(d.node.Children, child.source())-1, d.variants[i].rows[:0]
		isTag := own == -1
		for row, tag := range d.ints {
			if isTag || int(byte(tag)) == own {
				rows = append(rows, int32(row))
			}
		}
		if d.variants[i].rows = rows; isTag {
			child.ints = d.ints
		}
		if *room -= 8 * d.present; *room < 0 {
			return errNoRoom
		}
		if err := child.advance(len(rows), room); err != nil {
			return err
		}
	}
	return nil
}

// source returns the node that the decoder reads, also if that is as JSON.
func (d *decoder) source() *node {
	if d.node == nil && d.children != nil {
		return d.children[0].node
	}
	return d.node
}

// assemble makes dense the nested values, from the vectors of the children.
func (d *decoder) assemble() error {
	v, children := &d.dense, d.vectors
	if v.Reset(d.as.Type, 0); v.Type.Kind == vector.Struct {
		v.Structs = d.present
	} else {
		v.Spans = vector.Resize(v.Spans, d.present)
		setSpans(v.Spans, d.extra, 0)
	}
	for i, child := range d.children {
		if d.node.Kind == unionKind {
			own := &d.variants[i]
			own.spread.Spread(children[i], own.rows, d.present)
			children[i] = &own.spread
		}
		for _, row := range child.misfits {
			d.misfits = append(d.misfits, d.holder(i, row))
		}
	}
	slices.Sort(d.misfits)
	if d.node.Kind == mapKind && len(d.children[0].misfits) == 0 && slices.Contains(children[0].Nulls, true) {
		return errors.New("a map has a NULL key")
	}
	if d.node.Kind == mapKind {
		d.entries.Reset(v.Type.Element(), 0)
		d.entries.Structs = children[0].Len()
		d.entries.BorrowChildren(children...)
		children = []*vector.Vector{d.distinct.Entries(v.Spans, &d.entries)}
	}
	v.BorrowChildren(children...)
	return nil
}

// holder returns the value in dense that a row of a child is part of.
func (d *decoder) holder(child int, row int32) int32 {
	switch d.node.Kind {
	case structKind:
		return row
	case unionKind:
		return d.variants[child].rows[row]
	}
	return int32(sort.Search(d.present, func(i int) bool { return d.dense.Spans[i].End > uint32(row) }))
}
