package orc

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

type reading = format.Reading

// decoder reads a node, and those below it that its type needs. It works in two steps:
// advance takes some rows from the streams, and vector converts them if they are wanted.
type decoder struct {
	node     *node // nil if every value is NULL, or the JSON of the one child
	as       reading
	children []*decoder

	stripe *openStripe
	// The streams, in the order of a row index. first and second are DATA and then LENGTH or SECONDARY.
	presence, first, second runs
	dictionary              *dictionary
	clock                   clock

	// What advance took. Only the rows that are present have values.
	rows, present int
	marked        primitive.Mask // those rows, unless they are all
	booleans      primitive.Mask
	ints, extra   []int64 // from first and second
	data          []byte
	digits        vector.Vector

	own, dense, spread vector.Vector
	vectors            []*vector.Vector // of the children
	entries            vector.Vector    // of a map
	distinct           format.DistinctKeys
	variants           []variant // of a union
	codes, places      []int32
	misfits            []int32 // the rows whose values the type cannot hold, in order
	text               []byte
}

func newDecoder(n *node, as reading) *decoder {
	d := &decoder{node: n, as: as}
	add := func(child *node, t vector.Type) { d.children = append(d.children, newDecoder(child, as.Of(t))) }
	switch {
	case n == nil || !n.Kind.isNested():
	case !as.Type.Kind.IsNested(): // JSON holds every value exactly
		d.node = nil
		add(n, n.Type.Transform(func(vector.Type) vector.Type { return vector.JSONType() }))
	case n.Kind == listKind:
		add(n.Children[0], as.Type.Element())
	case n.Kind == mapKind:
		for i, part := range as.Type.Element().All() {
			add(n.Children[i], part.Type)
		}
	default:
		named := make(map[string]*node, len(n.Children))
		for _, child := range n.Children {
			named[strings.ToLower(child.Name)] = child
		}
		for _, field := range as.Type.All() {
			add(named[strings.ToLower(field.Name)], field.Type)
		}
	}
	d.vectors = make([]*vector.Vector, len(d.children))
	return d
}

// each visits the decoders that have streams.
func (d *decoder) each(visit func(*decoder) error) (err error) {
	if d.node != nil && d.node.Kind != tagKind {
		err = visit(d)
	}
	for i := 0; i < len(d.children) && err == nil; i++ {
		err = d.children[i].each(visit)
	}
	return err
}

// start moves to the first row of a stripe.
func (d *decoder) start(o *openStripe, shared *dictionaries) (err error) {
	e := &o.encodings[d.node.ID]
	open := func(r *runs, kind int, l layout, signed uint) {
		*r = runs{stream: r.stream, layout: l, signed: signed, decoded: r.decoded[:0]}
		r.reset(o.source, e.streams[kind].start, e.streams[kind].end)
	}
	d.stripe, d.dictionary = o, nil
	if open(&d.presence, presentStream, bitRuns, 0); d.presence.start == d.presence.end {
		d.presence.layout = unused
	}
	d.second.layout = unused
	switch k := d.node.Kind; {
	case k == structKind:
	case k == booleanKind:
		open(&d.first, dataStream, bitRuns, 0)
	case k == byteKind || k == unionKind:
		open(&d.first, dataStream, byteRuns, 0)
	case k.isInteger() || k == dateKind:
		open(&d.first, dataStream, e.integers, 1)
	case k == floatKind || k == doubleKind:
		open(&d.first, dataStream, rawBytes, 0)
	case k.hasBytes() && e.hasDictionary:
		open(&d.first, dataStream, e.integers, 0)
		d.dictionary, err = shared.get(o, d.node, d.ownType())
	case k.hasBytes():
		open(&d.first, dataStream, rawBytes, 0)
		open(&d.second, lengthStream, e.integers, 0)
	case k == decimalKind:
		open(&d.first, dataStream, rawBytes, 0)
		open(&d.second, secondaryStream, e.integers, 1)
	case k.isTimestamp():
		open(&d.first, dataStream, e.integers, 1)
		open(&d.second, secondaryStream, e.integers, 0)
		d.clock, err = o.clock(k)
	case k == listKind || k == mapKind:
		open(&d.second, lengthStream, e.integers, 0)
	default:
		return fmt.Errorf("mrql cannot read the ORC type with the number %d", k)
	}
	if e.hasDictionary && d.dictionary == nil {
		return errBadStripe
	}
	return err
}

var errNoPositions = errors.New("no row index says where the rows are")

// positions returns where the streams are at an entry of the row index, or errNoPositions.
func (d *decoder) positions(entry int64) ([]int64, error) {
	count := d.presence.positions() + d.first.positions() + d.second.positions()
	if count == 0 {
		return nil, nil
	}
	index, err := d.stripe.rowIndex(d.node)
	if err != nil || index == nil {
		return nil, cmp.Or(err, errNoPositions)
	}
	if positions := index[entry].counts(1); len(positions) == count {
		return positions, nil
	}
	return nil, errNoPositions
}

func (d *decoder) seek(entry int64) error {
	positions, err := d.positions(entry)
	for _, r := range []*runs{&d.presence, &d.first, &d.second} {
		if n := r.positions(); n > 0 && err == nil {
			positions, err = positions[n:], r.seekRun(positions[:n])
		}
	}
	return err
}

// checkEnd is called after the last row of a stripe. Without checksums, it is what tells of much damage.
func (d *decoder) checkEnd() error {
	if d.first.hasMore() || d.second.hasMore() {
		return damaged("a stream has more values than its stripe has rows")
	}
	return nil
}

var errNoRoom = errors.New("the rows take too much memory")

// advance takes the next n rows. It takes their size from room, or fails with errNoRoom.
func (d *decoder) advance(n int, room *int) (err error) {
	if *room -= 8 * n; *room < 0 {
		return errNoRoom
	}
	if d.rows, d.present = n, n; d.presence.layout != unused {
		if err := d.presence.booleans(&d.marked, n); err != nil {
			return err
		}
		d.present = d.marked.Count()
	}
	n = d.present
	switch d.first.layout {
	case bitRuns:
		err = d.first.booleans(&d.booleans, n)
	case byteRuns, runsV1, runsV2:
		d.ints, err = d.first.integers(n)
	}
	if d.second.layout != unused && err == nil {
		d.extra, err = d.second.integers(n)
	}
	if err != nil {
		return err
	}
	if d.node != nil {
		switch k := d.node.Kind; {
		case k == floatKind:
			d.data, err = d.first.take(4 * n)
		case k == doubleKind:
			d.data, err = d.first.take(8 * n)
		case k == decimalKind:
			err = d.takeDigits()
		case k == unionKind:
			return d.advanceVariants(room)
		case d.dictionary != nil:
			err = d.takeCodes()
		case k.hasBytes() || k == listKind || k == mapKind:
			var fits bool
			if n, fits = sum(d.extra, *room); !fits {
				return errNoRoom
			}
			if k.hasBytes() {
				*room -= n
				d.data, err = d.first.take(n)
			}
		}
	}
	for i := 0; i < len(d.children) && err == nil; i++ {
		err = d.children[i].advance(n, room)
	}
	return err
}

func (d *decoder) takeCodes() error {
	entries := uint32(d.dictionary.encoding.Size - 1)
	d.codes = vector.Resize(d.codes, d.present)
	if primitive.Offsets(d.codes, d.ints, 0, entries); d.present > 0 && primitive.Greatest(d.codes) == entries {
		return damaged("a stream refers to a value that its dictionary lacks")
	}
	return nil
}

// vector returns the rows that advance took, with NULL for any value that the type cannot hold. It lists those rows in misfits.
func (d *decoder) vector() (v *vector.Vector, err error) {
	d.misfits = d.misfits[:0]
	for i, child := range d.children {
		if d.vectors[i], err = child.vector(); err != nil {
			return nil, err
		}
	}
	switch v = &d.dense; {
	case d.node == nil && d.children == nil:
		v.Fill(vector.NullValue(d.as.Type), d.rows)
	case d.node == nil:
		format.SpellNested(v, d.as.Type, d.vectors[0])
	case d.node.Kind.isNested():
		err = d.assemble()
	default:
		d.convert()
		for i, null := range v.Nulls {
			if null {
				d.misfits = append(d.misfits, int32(i))
			}
		}
	}
	if d.present == d.rows || err != nil {
		return v, err
	}
	if len(d.misfits) > 0 {
		d.places = d.marked.Rows(d.places, nil, d.rows)
		for i, row := range d.misfits {
			d.misfits[i] = d.places[row]
		}
	}
	d.spread.Expand(v, d.marked, d.rows)
	return &d.spread, nil
}

// widerType returns the type to try next, in place of one that could not hold the latest values. The last is JSON.
func (d *decoder) widerType() vector.Type {
	t := d.as.Type
	switch {
	case len(d.misfits) == 0:
		return t
	case t.Kind == vector.Map:
		return vector.MapType(d.children[0].widerType(), d.children[1].widerType())
	case t.Kind.IsNested():
		fields := t.Fields()
		for i := range fields {
			fields[i].Type = d.children[i].widerType()
		}
		return format.NestedType(t.Kind, fields)
	case d.node.Kind.isTimestamp() && t.Kind.IsTimestamp() && !t.Kind.HasNanos():
		return vector.TimestampKind(t.Kind.IsInstant(), true).Type()
	}
	return vector.JSONType()
}
