package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// leafWriter makes the pages of one leaf, and holds those of the open row group.
type leafWriter struct {
	place
	element  int // its place in the flattened schema
	physical meta.Type
	// The next page.
	values  *vector.Vector
	entries entries

	chunkWriter
	dictionary dictionaryWriter
	first      storedPage // of the dictionary

	// Parquet's INTERVAL cannot hold every interval, and the schema is not written until the file
	// ends. So intervals are also kept as text, and the footer refers to that if one was a misfit,
	// or if the file is one of several, of which another may have one.
	text   *leafWriter
	misfit bool
}

// chunkWriter is what a leafWriter starts anew for each row group.
type chunkWriter struct {
	pages                []*storedPage // those beyond the length are kept for their memory
	spilled              []int64       // the places of the pages before those, some in each record
	stored, uncompressed int64         // the bytes of the pages that have been taken
	count, nulls         int64
	bounds               bounds
}

func newLeafWriter(t vector.Type, at place) *leafWriter {
	l := &leafWriter{place: at, physical: leafElement(vector.Column{Type: t}, meta.Optional).Type.V}
	if t.Kind == vector.Interval {
		l.text = newLeafWriter(vector.Varchar.Type(), at)
	}
	return l
}

// pageEncoder is the memory in which one worker makes pages.
type pageEncoder struct {
	compressor *compressor
	pageBuffers
	runs                     []byte
	definitions              []uint8
	indices                  []int32
	dense, intervalText, key vector.Vector
	extremes                 [2]vector.Vector
}

// writePage makes a page of what the shredder gave.
func (l *leafWriter) writePage(e *pageEncoder) error {
	v := &e.dense
	v.Gather(l.values, l.entries.rows)
	v.Nulls = v.Nulls[:0]
	if l.text != nil {
		e.intervalText.Reset(vector.Varchar.Type(), v.Len())
		for i := range v.Len() {
			l.misfit = l.misfit || !isStorable(v.Interval(i))
			e.intervalText.EndText(i, v.AppendText(e.intervalText.Data, i))
		}
		if err := l.text.encode(e, &e.intervalText, l.entries); err != nil || l.misfit {
			return err
		}
	}
	return l.encode(e, v, l.entries)
}

func (l *leafWriter) encode(e *pageEncoder, v *vector.Vector, in entries) error {
	count := len(in.definitions)
	l.count, l.nulls, e.body = l.count+int64(count), l.nulls+int64(count-v.Len()), e.body[:0]
	if l.repetition > 0 {
		e.appendLevels(in.repetitions, l.repetition)
	}
	if e.definitions = filled(e.definitions, count, uint8(l.definition)); v.Len() < count {
		for i, level := range in.definitions {
			e.definitions[i] = min(level, uint8(l.definition))
		}
	}
	e.appendLevels(e.definitions, l.definition)
	encoding := meta.Plain
	if e.indices = vector.Resize(e.indices, v.Len()); l.dictionary.code(e.indices, v, &e.key) {
		runs := rle.Encoding{BitWidth: int(max(levelWidth(int32(l.dictionary.used-1)), 1))}
		e.runs, _ = runs.EncodeInt32(e.runs, e.indices) // only a width can be wrong
		e.body, encoding = append(append(e.body, byte(runs.BitWidth)), e.runs...), meta.RLEDictionary
	} else if err := l.appendValues(e, v); err != nil {
		return err
	}
	last := len(l.pages)
	if l.pages = slices.Grow(l.pages, 1)[:last+1]; l.pages[last] == nil {
		l.pages[last] = new(storedPage)
	}
	return l.endPage(e, l.pages[last], pageHeader{Type: meta.DataPage, Data: &dataPageHeader{int32(count), encoding, meta.RLE, meta.RLE}})
}

func (e *pageEncoder) appendLevels(levels []uint8, most int32) {
	runs := rle.Encoding{BitWidth: int(levelWidth(most))}
	e.runs, _ = runs.EncodeLevels(e.runs, levels) // only a width can be wrong
	e.body = append(binary.LittleEndian.AppendUint32(e.body, uint32(len(e.runs))), e.runs...)
}

// appendValues adds values to the page plainly. Each value of a chunk passes through here, if only in its dictionary.
func (l *leafWriter) appendValues(e *pageEncoder, v *vector.Vector) error {
	if v.Type.Kind == vector.Varchar || v.Type.Kind == vector.JSON {
		if text := firstInvalid(v); text != nil {
			return columnError(l.path[0], fmt.Errorf("has the text %s, which is not UTF-8 as Parquet requires; give the reader's option encoding", format.Quote(string(text))))
		}
	}
	l.bounds.include(v, &e.extremes)
	e.body = appendPlain(e.body, v)
	return nil
}

// endPage has the encoder's page compressed into p.
func (l *leafWriter) endPage(e *pageEncoder, p *storedPage, h pageHeader) error {
	if len(e.body) > math.MaxInt32/8*6 { // compression may add a sixth
		return columnError(l.path[0], errors.New("has values too large for a page of Parquet, which holds 1.5 GB"))
	}
	e.compressor.store(p, h, &e.pageBuffers)
	return nil
}

// writeDictionary makes the page that goes before the others, unless l is nil.
func (l *leafWriter) writeDictionary(e *pageEncoder) error {
	if l == nil {
		return nil
	}
	if l.first.data, l.first.uncompressed = l.first.data[:0], 0; l.dictionary.used == 0 {
		return nil
	}
	e.body = e.body[:0]
	if err := l.appendValues(e, l.dictionary.entries(&e.key)); err != nil {
		return err
	}
	return l.endPage(e, &l.first, pageHeader{Type: meta.DictionaryPage, Dictionary: &meta.DictionaryPageHeader{NumValues: int32(l.dictionary.used), Encoding: meta.Plain}})
}

// takePages counts the pages that are held, once they are compressed, and returns their bytes.
func (l *leafWriter) takePages() (pages [][]byte, _ error) {
	for _, p := range l.pages {
		if p.err != nil {
			return nil, p.err
		}
		pages, l.stored, l.uncompressed = append(pages, p.data), l.stored+int64(len(p.data)), l.uncompressed+int64(p.uncompressed)
	}
	l.pages = l.pages[:0]
	return pages, nil
}

func (l *leafWriter) spillPages(file *spill.Records) error {
	pages, err := l.takePages()
	if l.pages = nil; err != nil || pages == nil {
		return err
	}
	at, err := file.Append(pages...)
	l.spilled = append(l.spilled, at)
	return err
}

// endChunk writes the pages of the row group, once they are compressed. Those that were spilled pass through buffer.
func (l *leafWriter) endChunk(out *countingWriter, file *spill.Records, buffer *[]byte) (*meta.ColumnMetaData, error) {
	m := &meta.ColumnMetaData{Type: l.physical, PathInSchema: l.path, Encoding: []meta.Encoding{meta.Plain, meta.RLE}, NumValues: l.count}
	if l.dictionary.used > 0 {
		m.DictionaryPageOffset, m.Encoding = out.size, append(m.Encoding, meta.RLEDictionary)
	}
	out.write(l.first.data)
	m.DataPageOffset, m.Statistics = out.size, l.bounds.statistics(l.nulls)
	pages, err := l.takePages()
	for i := 0; i < len(l.spilled) && err == nil; i++ {
		*buffer, _, err = file.Read((*buffer)[:0], l.spilled[i])
		out.write(*buffer)
	}
	out.write(pages...)
	m.TotalCompressedSize, m.TotalUncompressedSize = l.stored+int64(len(l.first.data)), l.uncompressed+int64(l.first.uncompressed)
	l.chunkWriter = chunkWriter{pages: l.pages}
	l.dictionary.clear()
	return m, cmp.Or(err, l.first.err, out.err)
}
