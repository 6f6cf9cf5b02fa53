package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go/bloom"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

const (
	// maxProbes bounds the constants that are looked for in a Bloom filter or a dictionary.
	maxProbes = 32
	// maxProbedDictionary bounds the bytes that are decompressed twice if a dictionary has a constant.
	maxProbedDictionary = 64 << 10
)

// rowRange is the rows of a group from up to to.
type rowRange struct{ from, to int64 }

// excludedRows returns the rows of the group that a Bloom filter, dictionary or page index rules out, in the order of their starts.
func (r *reader) excludedRows() (excluded []rowRange, _ error) {
	for _, c := range r.scan.options.Conditions {
		// A remote store takes as long for a request as for many bytes.
		l, chunks := r.file.column(c.Column).comparableLeaf(), r.group.Chunks
		if l == nil || chunks[len(chunks)-1].End-chunks[0].Start < int64(r.leastRead())*int64(3+len(c.Values)) {
			continue
		}
		lacks, err := r.lacksAll(l, c)
		if lacks && err == nil {
			return []rowRange{{0, r.group.Rows}}, nil
		} else if err == nil {
			excluded, err = r.appendExcludedPages(excluded, l, c)
		}
		if err != nil {
			return nil, r.fault(err, c.Column)
		}
	}
	slices.SortFunc(excluded, func(a, b rowRange) int { return cmp.Compare(a.from, b.from) })
	return excluded, nil
}

// lacksAll reports whether the group is sure to have none of the constants of an equality.
func (r *reader) lacksAll(l *leaf, c format.Condition) (bool, error) {
	chunk := &r.group.Chunks[l.Index]
	if c.Relation != format.Equal || len(c.Values) > maxProbes || r.scan.readings[c.Column].Type != l.sqlType() {
		return false, nil
	}
	constants := make([][]byte, len(c.Values))
	for i, value := range c.Values {
		if constants[i] = l.physical(value); constants[i] == nil {
			return false, nil
		}
	}
	switch {
	case chunk.BloomFilter.At != 0:
		return r.bloomFilterLacks(chunk.BloomFilter, constants)
	case chunk.AllCoded:
		return r.dictionaryLacks(l, constants)
	}
	return false, nil
}

// physical returns the only bytes in which a leaf can store a value, or nil if those are not known.
func (l *leaf) physical(value vector.Value) []byte {
	if value.Type != l.sqlType() || l.Calendar != proleptic && value.Type.Kind.HasDate() {
		return nil
	}
	switch {
	case l.Meaning == isText:
		return append([]byte{}, value.Text...)
	case l.Meaning == isUUID:
		return vector.AppendUUIDBytes(nil, []byte(value.Text))
	case !l.isInteger():
	case l.Meaning == isSigned, l.Meaning == isDecimal, l.Meaning == isDate, l.Meaning == isTimestamp && l.Tick <= time.Microsecond:
		return binary.LittleEndian.AppendUint64(nil, uint64(value.Int))[:l.Width]
	}
	return nil
}

func (r *reader) bloomFilterLacks(filter extent, constants [][]byte) (bool, error) {
	var h meta.BloomFilterHeader
	size, err := r.readIndex(filter, &h)
	start := filter.At + int64(size)
	if size == 0 || h.Algorithm.Value == nil || h.Hash.Value == nil || h.Compression.Value == nil || h.Compression.Value.FieldID() != 1 ||
		h.NumBytes <= 0 || h.NumBytes%bloom.BlockSize != 0 || start+int64(h.NumBytes) > r.file.Bytes {
		return false, err
	}
	blocks := io.NewSectionReader(r, start, int64(h.NumBytes))
	for _, constant := range constants {
		if has, err := bloom.CheckSplitBlock(blocks, blocks.Size(), xxhash.Sum64(constant)); has || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (r *reader) dictionaryLacks(l *leaf, constants [][]byte) (bool, error) {
	c := &r.probe
	c.leaf = l
	c.start(r, &r.group.Chunks[l.Index])
	if err := c.pages.readHeader(); err != nil || c.pages.header.Type != meta.DictionaryPage || c.pages.header.UncompressedPageSize > maxProbedDictionary {
		return false, err
	}
	entries, err := c.readEntries()
	if err != nil {
		return false, err
	}
	for i := range entries.len() {
		if slices.ContainsFunc(constants, func(constant []byte) bool { return bytes.Equal(constant, entries.at(i)) }) {
			return false, nil
		}
	}
	return true, nil
}

func (r *reader) appendExcludedPages(excluded []rowRange, l *leaf, c format.Condition) ([]rowRange, error) {
	var offsets meta.OffsetIndex
	var index meta.ColumnIndex
	chunk := &r.group.Chunks[l.Index]
	if size, err := r.readIndex(chunk.OffsetIndex, &offsets); size == 0 || len(offsets.PageLocations) < 2 {
		return excluded, err
	}
	n := len(offsets.PageLocations)
	if size, err := r.readIndex(chunk.ColumnIndex, &index); size == 0 || len(index.NullPages) != n || len(index.MinValues) != n || len(index.MaxValues) != n {
		return excluded, err
	}
	starts := make([]int64, n, n+1)
	for i, page := range offsets.PageLocations {
		starts[i] = page.FirstRowIndex
	}
	if starts = append(starts, r.group.Rows); starts[0] != 0 || !slices.IsSorted(starts) {
		return excluded, nil
	}
	for i := range n {
		var statistics meta.Statistics
		if !index.NullPages[i] {
			statistics.MinValue, statistics.MaxValue = index.MinValues[i], index.MaxValues[i]
		} else if len(index.NullCounts) == n { // some writers mark any page without bounds as all NULL
			statistics.NullCount = index.NullCounts[i]
		}
		if r.file.rulesOut(l, &statistics, starts[i+1]-starts[i], c, r.scan.readings[c.Column]) {
			excluded = append(excluded, rowRange{starts[i], starts[i+1]})
		}
	}
	return excluded, nil
}

// readIndex decodes the structure that some bytes start with. Its size is 0 if
// it is absent or cannot be decoded, since the rows can be read without it.
func (r *reader) readIndex(e extent, structure any) (size int, _ error) {
	if e.At <= 0 || e.Size <= 0 || e.At >= r.file.Bytes {
		return 0, nil
	}
	data := make([]byte, min(int64(e.Size), r.file.Bytes-e.At))
	if n, err := r.ReadAt(data, e.At); n < len(data) {
		return 0, err
	}
	if size, err := decodeThrift(data, structure); err == nil {
		return size, nil
	}
	return 0, nil
}
