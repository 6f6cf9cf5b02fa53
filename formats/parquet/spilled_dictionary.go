package parquet

import (
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// A dictionary is held beyond its share of memory if it has under largeDictionary bytes, or entries of under longEntry on average.
const largeDictionary, longEntry = 2 << 20, 32

// spilledDictionary is one that is too large to hold. Its entries are read from a temporary file as pages refer to them.
type spilledDictionary struct {
	file   spill.Records
	places []int64 // of each entry, and of the end
	data   []byte
	spans  []vector.Span
}

func (c *cursor) shouldSpillDictionary() bool {
	size, count := int(c.pages.header.UncompressedPageSize), int(c.pages.header.DictionaryPageHeader.V.NumValues)
	return size > min(largeDictionary, 8*c.pages.file.pageMemory()) && size > longEntry*count && c.pages.isTooLarge() && c.pages.shouldStream(meta.Plain)
}

func (c *cursor) spillDictionary() error {
	d, count := &c.dictionary.spilled, int(c.pages.header.DictionaryPageHeader.V.NumValues)
	if err := c.pages.file.checkSize("the index of a dictionary", wordSize*count); err != nil {
		return err
	}
	if err := c.stream.start(&c.pages, c.pages.chunk.Codec, 0); err != nil {
		return err
	}
	entries, err := c.decoder.decode(c.leaf, meta.Plain, values{stream: &c.stream}, count)
	if err != nil {
		return err
	}
	d.file.NewFile = c.pages.file.newSpillFile
	d.file.Clear()
	for range count + 1 {
		var entry []byte
		if len(d.places) < count {
			one, err := entries.take(1)
			if err != nil {
				return err
			}
			entry = one.at(0)
		}
		at, err := d.file.Append(entry)
		if err != nil {
			return err
		}
		d.places, c.dictionary.longest = append(d.places, at), max(c.dictionary.longest, len(entry))
	}
	return nil
}

// lookUp returns some entries, which last until the next call.
func (d *spilledDictionary) lookUp(indices []int32, width int) (_ values, err error) {
	d.data, d.spans = d.data[:0], vector.Resize(d.spans, len(indices))
	for i, index := range indices {
		if int(uint32(index)) >= len(d.places)-1 {
			return values{}, errBadIndex
		}
		start := len(d.data)
		if d.data, _, err = d.file.Read(d.data, d.places[index]); err != nil {
			return values{}, err
		}
		d.spans[i] = vector.Span{Start: uint32(start), End: uint32(len(d.data))}
	}
	d.data = slices.Grow(d.data, padding)
	return values{data: d.data, width: width, spans: d.spans}, nil
}

// sizeOf returns about how many bytes an entry has, or 0 if there is no such entry.
func (d *dictionary) sizeOf(index int) int {
	switch places := d.spilled.places; {
	case index < len(places)-1:
		return int(places[index+1] - places[index])
	case index >= d.entries:
		return 0
	case len(d.codeOf) > 0:
		index = int(d.codeOf[index])
	}
	return d.values.RangeSize(index, index+1)
}
