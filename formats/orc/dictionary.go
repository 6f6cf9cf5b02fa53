package orc

import (
	"bytes"
	"maps"
	"math"
	"sync"
	"weak"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"
)

// dictionary is the texts that one node has in one stripe. Once it is read, it does not change.
type dictionary struct {
	reading sync.Once
	err     error

	// The last code stands for NULL.
	encoding vector.DictionaryEncoding
	values   vector.Vector // with an empty text for the last code
	nullable vector.Vector // with NULL for it
}

// dictionaries lets the readers of a stripe share its dictionaries, for as long as one of them is in it.
type dictionaries struct {
	mu    sync.Mutex
	known map[dictionaryKey]weak.Pointer[dictionary]
}

type dictionaryKey struct {
	file   *input.File
	stripe int64 // its start
	node   int
	kind   vector.Kind
}

func (all *dictionaries) get(o *openStripe, n *node, t vector.Type) (*dictionary, error) {
	key := dictionaryKey{o.file.File, o.Start, n.ID, t.Kind}
	all.mu.Lock()
	d := all.known[key].Value()
	if d == nil {
		const sweptEvery = 4096
		if d = new(dictionary); len(all.known)%sweptEvery == sweptEvery-1 {
			maps.DeleteFunc(all.known, func(_ dictionaryKey, d weak.Pointer[dictionary]) bool { return d.Value() == nil })
		}
		all.known[key] = weak.Make(d)
	}
	all.mu.Unlock()
	d.reading.Do(func() { d.err = d.read(o, n, t) })
	return d, d.err
}

func (d *dictionary) read(o *openStripe, n *node, t vector.Type) error {
	e := &o.encodings[n.ID]
	room, tooLong := o.allowance("the dictionary of a stripe")
	var texts stream
	lengths := runs{layout: e.integers}
	texts.reset(o.source, e.streams[dictionaryStream].start, e.streams[dictionaryStream].end)
	lengths.reset(o.source, e.streams[lengthStream].start, e.streams[lengthStream].end)
	d.values.Reset(t, 0)
	size := 0
	for left := e.dictionarySize; left > 0; left -= format.BatchSize {
		some, err := lengths.integers(int(min(left, format.BatchSize)))
		if err != nil {
			return err
		}
		more, fits := sum(some, room-size-8*len(d.values.Spans))
		if !fits {
			return tooLong()
		}
		have := len(d.values.Spans)
		d.values.Spans = vector.Extend(d.values.Spans, have+len(some))
		setSpans(d.values.Spans[have:], some, size)
		size += more
	}
	data, err := texts.take(size)
	if err != nil {
		return err
	}
	if d.values.Borrow(data); n.Kind == charKind {
		trimPadding(&d.values)
	}
	d.encoding = vector.DictionaryEncoding{Dictionary: vector.NewDictionary(), Size: d.values.Len() + 1, Rows: o.Rows}
	d.values.Lengthen(d.encoding.Size, false)
	d.nullable = d.values.View(0, d.encoding.Size)
	d.nullable.Nulls = make([]bool, d.encoding.Size)
	d.nullable.Nulls[d.encoding.Size-1] = true
	return nil
}

// sum adds up some lengths, unless that comes to more than a limit.
func sum(lengths []int64, limit int) (total int, fits bool) {
	var all, used uint64
	for _, n := range lengths {
		all, used = all+uint64(n), used|uint64(n)
	}
	return int(all), used <= math.MaxInt32 && limit >= 0 && all <= uint64(limit)
}

func setSpans(spans []vector.Span, lengths []int64, first int) {
	at := uint32(first)
	for i, n := range lengths[:len(spans)] {
		spans[i] = vector.Span{Start: at, End: at + uint32(n)}
		at += uint32(n)
	}
}

// trimPadding drops the spaces that fill a CHAR to its length, as Hive does.
func trimPadding(v *vector.Vector) {
	for i := range v.Spans {
		v.Spans[i].End = v.Spans[i].Start + uint32(len(bytes.TrimRight(v.Text(i), " ")))
	}
}
