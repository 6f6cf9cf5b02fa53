package parquet

import (
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

// smallDictionary is the most values that are worth looking up again for each row group.
const smallDictionary = 1024

var errBadIndex = damaged("a page refers to a value that its dictionary lacks")

// dictionary is the values that a leaf's pages refer to. Row groups tend to have the same few
// values, each in an order of its own. Those keep their codes, so that what was
// worked out for a code holds for the next group too.
type dictionary struct {
	// The last code stands for NULL.
	vector.DictionaryEncoding
	values vector.Vector // for each code, with NULL only for one that does not fit the type

	entries int               // in the row group's own dictionary
	codeOf  []uint16          // for each of those; empty if that is its index
	known   map[string]uint16 // by physical value; nil for a large dictionary

	nullable vector.Vector // values, with NULL for the last code
	marked   primitive.Mask

	longest int               // of its entries, in bytes
	spilled spilledDictionary // in place of all the above, if it has places
}

// learn takes the dictionary of a row group, which must last until the next.
func (d *dictionary) learn(c *converter, entries values, rows int64) {
	for _, span := range entries.spans {
		d.longest = max(d.longest, span.Len())
	}
	if d.entries = entries.len(); !d.recognizes(entries) {
		d.Dictionary, d.Size, d.Rows, d.codeOf, d.known = vector.NewDictionary(), d.entries+1, 0, d.codeOf[:0], nil
		if c.convert(&d.values, entries); d.entries <= smallDictionary {
			var own vector.Vector
			own.Append(&d.values, nil)
			d.values, d.known = own, make(map[string]uint16, d.entries)
			for i := range d.entries {
				d.known[string(entries.at(i))] = uint16(i)
			}
		}
		d.values.Lengthen(d.Size, false)
		nulls := vector.Extend(d.nullable.Nulls[:0], d.Size)
		d.nullable = d.values.View(0, d.Size)
		d.nullable.Nulls, nulls[d.entries] = nulls, true
	}
	d.Rows += rows
}

// recognizes reports whether every value has a code, and lists those in codeOf.
func (d *dictionary) recognizes(entries values) bool {
	d.codeOf = d.codeOf[:0]
	for i := range entries.len() {
		code, ok := d.known[string(entries.at(i))]
		if !ok {
			return false
		}
		d.codeOf = append(d.codeOf, code)
	}
	return d.known != nil
}

// encode turns a page's indices into codes.
func (d *dictionary) encode(indices []int32) error {
	if len(indices) > 0 && primitive.Greatest(indices) >= uint32(d.entries) {
		return errBadIndex
	}
	if len(d.codeOf) > 0 {
		simd.Translate(indices, d.codeOf)
	}
	return nil
}

// lookUp makes dst the values of some codes.
func (d *dictionary) lookUp(dst *vector.Vector, encoding *vector.DictionaryEncoding, hasNulls bool) {
	codes := encoding.Codes
	dst.Gather(&d.values, codes)
	if dst.DictionaryEncoding = encoding; !hasNulls {
		return
	}
	primitive.MarkEqual(&d.marked, codes, int32(d.Size-1))
	d.marked.Invert(len(codes))
	dst.Nulls = d.marked.Unmarked(dst.Nulls, len(codes))
}
