package parquet

import (
	"math"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/vector"
)

const (
	// The leaves share some memory for their dictionaries, within these bounds for each.
	allDictionaryBytes, minDictionaryBytes, maxDictionaryBytes = 64 << 20, 1 << 20, 8 << 20
	// tightDictionaryBytes is the least for each where memory is short.
	tightDictionaryBytes = 128 << 10
	// maxDictionaries bounds the memory of a very wide table, since each takes tens of kilobytes at least.
	maxDictionaries = 1000
	// From dictionaryTrial values on, they must repeat as often as if drawn evenly from usefulValues.
	dictionaryTrial, usefulValues = 4096, groupRows / 3
	// A dictionary that was given up is not tried for one row group, then three, and so on up to this many.
	maxRest = 7
)

// shareDictionaries gives the first leaves their limits, as far as some memory lasts.
func shareDictionaries(leaves []*leafWriter, memory int) {
	limit := min(max(allDictionaryBytes/max(len(leaves), 1), minDictionaryBytes), maxDictionaryBytes)
	limit = min(limit, max(memory/max(len(leaves), 1), tightDictionaryBytes))
	for _, l := range leaves[:min(len(leaves), maxDictionaries, memory/limit)] {
		l.dictionary.limit, l.dictionary.values = limit, new(hashtable.Table)
	}
}

// dictionaryWriter numbers the values of a leaf in one row group, until that no longer pays.
type dictionaryWriter struct {
	limit      int // in bytes; 0 for no dictionary
	values     *hashtable.Table
	doubles    bool // the values are their bits, since the table takes the two zeros for one
	seen, used int  // values, and those entries that pages refer to
	givenUp    bool
	rest, last int // row groups to go without a dictionary, and how many that was
}

// code lists the places of some values in the dictionary, unless they are to be written plainly.
func (d *dictionaryWriter) code(indices []int32, v, scratch *vector.Vector) bool {
	kind := v.Type.Kind
	if d.limit == 0 || d.rest > 0 || d.givenUp || v.Len() == 0 || kind == vector.Boolean || kind == vector.Interval || kind == vector.JSON {
		return false
	}
	for from := 0; from < v.Len(); from += format.BatchSize {
		part := v.Slice(from, min(from+format.BatchSize, v.Len()))
		if d.doubles = kind == vector.Double; d.doubles {
			scratch.Reset(vector.BigInt.Type(), part.Len())
			for i, x := range part.Floats {
				scratch.Ints[i] = int64(math.Float64bits(x))
			}
			part = scratch
		}
		for i, group := range d.values.Insert([]*vector.Vector{part}, part.Len()) {
			indices[from+i] = int32(group)
		}
		d.seen += part.Len()
		expected := -usefulValues * math.Expm1(-float64(d.seen)/usefulValues)
		if d.givenUp = d.values.Size() > d.limit || d.values.Len() > max(dictionaryTrial, int(expected)); d.givenUp {
			return false
		}
	}
	d.used = d.values.Len()
	return true
}

// entries returns the values that pages refer to, in dst's memory.
func (d *dictionaryWriter) entries(dst *vector.Vector) *vector.Vector {
	if d.values.Key(dst, 0, 0, d.used); !d.doubles {
		return dst
	}
	doubles := vector.New(vector.Double.Type(), d.used)
	for i, bits := range dst.Ints {
		doubles.Floats[i] = math.Float64frombits(uint64(bits))
	}
	return doubles
}

// clear starts the next row group.
func (d *dictionaryWriter) clear() {
	switch {
	case d.limit == 0:
		return
	case d.rest > 0:
		d.rest--
	case d.givenUp:
		d.last = min(2*d.last+1, maxRest)
		d.rest = d.last
	default:
		d.last = 0
	}
	d.values.Clear()
	d.seen, d.used, d.givenUp = 0, 0, false
}
