package orc

import (
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// The kinds of stream that are read.
const (
	presentStream    = 0
	dataStream       = 1
	lengthStream     = 2
	dictionaryStream = 3
	secondaryStream  = 5
	indexStream      = 6
	streamKinds      = 7
)

type extent struct{ start, end int64 }

// encoding is how a stripe stores one node.
type encoding struct {
	streams        [streamKinds]extent // empty for one that it lacks
	integers       layout
	hasDictionary  bool
	dictionarySize int64
	index          []message // the entries of its row index, once they are read
}

// openStripe is a stripe whose footer has been read.
type openStripe struct {
	*stripe
	*source
	encodings []encoding // by the ID of a node
	zoneName  string
}

func (s *source) openStripe(of *stripe) (*openStripe, error) {
	footer, err := s.message(of.FooterAt, of.End, true)
	if err != nil {
		return nil, err
	}
	o, at := &openStripe{stripe: of, source: s, zoneName: string(footer.part(3))}, of.Start
	for e := range footer.all(2) {
		const dictionaryBit, version2Bit = 1, 2
		kind := e.data.count(1)
		if !e.data.valid() || kind > dictionaryBit|version2Bit || len(o.encodings) > vector.MaxTypeSize+format.MaxColumns {
			return nil, errBadStripe
		}
		o.encodings = append(o.encodings, encoding{integers: runsV1 + layout(kind/version2Bit), hasDictionary: kind&dictionaryBit != 0, dictionarySize: e.data.count(2)})
	}
	for e := range footer.all(1) {
		kind, id, end := e.data.count(1), e.data.count(2), at+e.data.count(3)
		if !e.data.valid() || id >= int64(len(o.encodings)) || end > of.FooterAt {
			return nil, errBadStripe
		}
		if kind < streamKinds {
			o.encodings[id].streams[kind] = extent{at, end}
		}
		at = end
	}
	if last := s.file.Fields; at != of.FooterAt || len(last) > 0 && last[len(last)-1].lastID() >= len(o.encodings) {
		return nil, errBadStripe
	}
	return o, nil
}

var errBadStripe = damaged("the footer of a stripe makes no sense")

func (n *node) lastID() int {
	if len(n.Children) == 0 {
		return n.ID
	}
	return n.Children[len(n.Children)-1].lastID()
}

// rowIndex returns a node's entry for each Stride rows, or none if the stripe has no such index.
func (o *openStripe) rowIndex(n *node) ([]message, error) {
	e := &o.encodings[n.ID]
	if at := &e.streams[indexStream]; at.end > at.start && o.file.Stride > 0 {
		index, err := o.message(at.start, at.end, false)
		if err != nil {
			return nil, err
		}
		if *at, e.index = (extent{}), index.parts(1); int64(len(e.index)) != (o.Rows+o.file.Stride-1)/o.file.Stride {
			e.index = nil
		}
	}
	return e.index, nil
}
