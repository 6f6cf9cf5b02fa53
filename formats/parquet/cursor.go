package parquet

import (
	"cmp"
	"errors"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// step is how many levels are decoded at a time where no batch says.
const step = 2048

// cursor reads one leaf of a row group, forwards.
type cursor struct {
	converter
	pages   pages
	page    []byte // decompressed
	stream  stream
	decoder decoder
	row     int64 // the next, counted from the group's first
	seen    int64 // the levels of the pages so far
	// measured says that rows may be long, so that even those that are skipped are taken a few at a time.
	measured bool

	dictionary     dictionary
	encoding       vector.DictionaryEncoding // of the values that were read last
	dictionaryPage []byte                    // which its texts lie in
	// What is left of the page: its number of levels, and their streams.
	left                     int
	repetitions, definitions runs
	indexed                  bool
	indices                  runs
	values                   values

	ahead                    []int32 // repetition levels that are decoded but not yet taken
	aheadBuffer, levels, ids []int32
	present                  primitive.Mask // of the rows whose levels were read last
	dense, spread            vector.Vector
	skipped                  records
}

func (c *cursor) start(file source, chunk *chunk) {
	c.row, c.seen, c.left, c.ahead, c.measured = 0, 0, 0, nil, false
	c.dictionary.longest, c.dictionary.spilled.places = 0, c.dictionary.spilled.places[:0]
	c.dictionary.entries, c.dictionary.codeOf = 0, c.dictionary.codeOf[:0]
	c.pages.start(file, chunk)
}

// nextPage moves to the next page of data. It passes over pages without
// decompressing them as long as they hold only rows before the wanted one.
func (c *cursor) nextPage(wanted int64) error {
	for {
		if err := c.pages.readHeader(); errors.Is(err, errShortChunk) && c.seen < c.pages.chunk.Values {
			return damaged("a column has fewer values than its footer says")
		} else if err != nil {
			return err
		}
		var count int32
		switch h := &c.pages.header; h.Type {
		case meta.DictionaryPage:
			if c.row > 0 { // the codes that were read would change their meaning
				return damaged("a dictionary comes after the values")
			}
			if err := c.readDictionary(); err != nil {
				return err
			}
			continue
		case meta.DataPage:
			count = h.DataPageHeader.V.NumValues
		case meta.DataPageV2:
			count = h.DataPageHeaderV2.V.NumValues
		}
		if count < 0 || int64(count) > c.pages.chunk.Values {
			return damaged("a page has more values than its column")
		}
		if c.seen += int64(count); count > 0 && (c.leaf.MaxRepetition > 0 || c.row+int64(count) > wanted) {
			return c.openPage(int(count))
		}
		c.row += int64(count)
	}
}

func (c *cursor) readDictionary() error {
	if c.dictionary.entries, c.dictionary.spilled.places = 0, c.dictionary.spilled.places[:0]; c.shouldSpillDictionary() {
		return c.spillDictionary()
	}
	entries, err := c.readEntries()
	if err == nil {
		err = c.leaf.checkRebasable(entries)
	}
	if err == nil {
		c.dictionary.learn(&c.converter, entries, c.pages.chunk.Values)
	}
	return err
}

// readEntries returns the values of a dictionary page.
func (c *cursor) readEntries() (values, error) {
	h := &c.pages.header
	data, err := c.pages.readBody()
	if err == nil {
		data, err = c.pages.expand(&c.dictionaryPage, data, int(h.UncompressedPageSize))
	}
	if err != nil {
		return values{}, err
	}
	if c.pages.chunk.Codec == meta.Uncompressed {
		c.dictionaryPage = append(padded(c.dictionaryPage, len(data))[:0], data...)
		data = c.dictionaryPage
	}
	count := max(int(h.DictionaryPageHeader.V.NumValues), 0)
	all, err := c.decoder.decode(c.leaf, meta.Plain, values{data: data}, count)
	if err != nil {
		return values{}, err
	}
	return all.take(count)
}

func (c *cursor) openPage(count int) (err error) {
	encoding, openLevels := c.pages.header.DataPageHeader.V.Encoding, c.openLevels
	if c.pages.header.Type == meta.DataPageV2 {
		encoding, openLevels = c.pages.header.DataPageHeaderV2.V.Encoding, c.openLevelsV2
	}
	var page values
	if c.pages.shouldStream(encoding) && c.leaf.Physical != meta.Boolean {
		if page.stream, err = &c.stream, c.openStream(); err == nil {
			page.data, err = c.stream.peekSome(1)
		}
	} else if page.data, err = c.pages.readBody(); err == nil {
		page.data, err = openLevels(page.data)
	}
	if err == nil && encoding == meta.DeltaBinaryPacked && count > streamedPage {
		err = c.pages.file.checkSize("a page", 2*wordSize*count)
	}
	if err != nil {
		return err
	}
	c.left, c.indexed = count, isCoded(encoding)
	switch data := page.data; {
	case len(data) == 0: // only NULLs
		c.indexed, c.values = false, values{width: c.leaf.Width}
	case !c.indexed:
		c.values, err = c.decoder.decode(c.leaf, encoding, page, count)
	case data[0] > 32:
		err = errBadIndex
	default:
		c.indices.start(data[1:], uint(data[0]))
		c.indices.stream, c.indices.peeked = page.stream, len(data)
	}
	return err
}

// openStream keeps only the levels of a page. Its values are decompressed as they are taken.
func (c *cursor) openStream() (err error) {
	if c.pages.header.Type == meta.DataPageV2 {
		h, codec := &c.pages.header.DataPageHeaderV2.V, c.pages.chunk.Codec
		size := int(h.RepetitionLevelsByteLength) + int(h.DefinitionLevelsByteLength)
		if size < 0 || size > int(min(c.pages.header.CompressedPageSize, c.pages.header.UncompressedPageSize)) {
			return errShortPage
		}
		if h.IsCompressed.Valid && !h.IsCompressed.V || size == int(c.pages.header.CompressedPageSize) {
			codec = meta.Uncompressed
		}
		levels, err := c.pages.bytes(c.pages.body, size, false)
		if err == nil {
			_, err = c.startLevelsV2(levels)
		}
		if err != nil {
			return err
		}
		return c.stream.start(&c.pages, codec, size)
	}
	err, c.page = c.stream.start(&c.pages, c.pages.chunk.Codec, 0), c.page[:0]
	for _, maxLevel := range []int32{c.leaf.MaxRepetition, c.leaf.MaxDefinition} {
		if err == nil && maxLevel > 0 {
			c.page, err = c.stream.appendSized(c.page)
		}
	}
	if err == nil {
		_, err = c.startLevels(c.page)
	}
	return err
}

func isCoded(encoding meta.Encoding) bool {
	return encoding == meta.PlainDictionary || encoding == meta.RLEDictionary //nolint:staticcheck // files still have it
}

// openLevels starts on the levels of a page, and returns the bytes of its values.
func (c *cursor) openLevels(data []byte) (_ []byte, err error) {
	data, err = c.pages.expand(&c.page, data, int(c.pages.header.UncompressedPageSize))
	if err != nil {
		return nil, err
	}
	return c.startLevels(data)
}

func (c *cursor) startLevels(data []byte) (_ []byte, err error) {
	open := func(r *runs, maxLevel int32, encoding meta.Encoding) {
		var levels []byte
		switch {
		case err != nil || maxLevel == 0:
		case encoding != meta.RLE:
			err = errors.New("mrql cannot read the levels of Parquet files from before 2014, which are BIT_PACKED")
		default:
			levels, data, err = cutSized(data)
		}
		r.start(levels, levelWidth(maxLevel))
	}
	h := &c.pages.header.DataPageHeader.V
	open(&c.repetitions, c.leaf.MaxRepetition, h.RepetitionLevelEncoding)
	open(&c.definitions, c.leaf.MaxDefinition, h.DefinitionLevelEncoding)
	return data, err
}

func (c *cursor) openLevelsV2(data []byte) ([]byte, error) {
	rest, err := c.startLevelsV2(data)
	if h := &c.pages.header.DataPageHeaderV2.V; err != nil || h.IsCompressed.Valid && !h.IsCompressed.V {
		return rest, err
	}
	return c.pages.expand(&c.page, rest, int(c.pages.header.UncompressedPageSize)-(len(data)-len(rest)))
}

func (c *cursor) startLevelsV2(data []byte) (rest []byte, _ error) {
	h := &c.pages.header.DataPageHeaderV2.V
	middle := int(h.RepetitionLevelsByteLength)
	end := middle + int(h.DefinitionLevelsByteLength)
	if middle < 0 || end < middle || end > len(data) {
		return nil, errShortPage
	}
	c.repetitions.start(data[:middle], levelWidth(c.leaf.MaxRepetition))
	c.definitions.start(data[middle:end], levelWidth(c.leaf.MaxDefinition))
	return data[end:], nil
}

// close removes what the cursor has outside its own memory.
func (c *cursor) close() {
	c.stream.close()
	c.dictionary.spilled.file.Close()
}

// readValues makes dst the page's next n values, with NULL for one that does not fit. A nil dst skips them.
func (c *cursor) readValues(dst *vector.Vector, n int) error {
	if !c.indexed {
		taken, err := c.values.take(n)
		if err == nil && dst != nil {
			c.convert(dst, taken)
			err = c.leaf.checkRebasable(taken)
		}
		return err
	}
	c.ids = vector.Resize(c.ids, n)
	if err := c.indices.read(c.ids); err != nil || dst == nil {
		return err
	}
	if d := &c.dictionary.spilled; len(d.places) > 0 {
		entries, err := d.lookUp(c.ids, c.leaf.Width)
		if err != nil {
			return err
		}
		c.convert(dst, entries)
		return c.leaf.checkRebasable(entries)
	}
	if err := c.dictionary.encode(c.ids); err != nil {
		return err
	}
	if n == 0 { // there may be no dictionary
		dst.Reset(c.reading.Type, 0)
		return nil
	}
	c.encoding = c.dictionary.DictionaryEncoding
	c.encoding.Codes = c.ids
	c.dictionary.lookUp(dst, &c.encoding, false)
	return nil
}

// readCodes makes the dictionary's Codes those of the next n rows of a leaf that does
// not repeat. It stops early at a page that has no codes, and reports whether a row is NULL.
func (c *cursor) readCodes(n int) (hasNulls bool, err error) {
	d := &c.dictionary
	for d.Codes = vector.Resize(d.Codes, n)[:0]; len(d.Codes) < n; {
		if c.left == 0 {
			if err := c.nextPage(c.row); err != nil {
				return false, err
			}
		}
		if !c.indexed || d.entries == 0 || d.values.HasNulls() {
			break
		}
		codes := d.Codes[len(d.Codes):][:min(n-len(d.Codes), c.left)]
		count, err := c.readPresent(len(codes))
		if err != nil {
			return false, err
		}
		dense := codes
		if count < len(codes) {
			c.ids = vector.Resize(c.ids, count)
			dense, hasNulls = c.ids, true
		}
		if err := cmp.Or(c.indices.read(dense), d.encode(dense)); err != nil {
			return false, err
		}
		if d.Codes = d.Codes[:len(d.Codes)+len(codes)]; count < len(codes) {
			primitive.Expand(codes, dense, c.present, int32(d.Size-1))
		}
	}
	return hasNulls, nil
}

// readPresent counts those of the page's next n rows that are not NULL. Unless that is all of them, it marks them in present.
func (c *cursor) readPresent(n int) (count int, err error) {
	c.left, c.row = c.left-n, c.row+int64(n)
	if c.definitions.skipEqual(n, c.leaf.MaxDefinition) {
		return n, nil
	}
	c.levels = vector.Resize(c.levels, n)
	if err := c.definitions.read(c.levels); err != nil {
		return 0, err
	}
	primitive.MarkEqual(&c.present, c.levels, c.leaf.MaxDefinition)
	return c.present.Count(), nil
}

// readRows adds the next rows of a leaf that does not repeat to dst, until it has n. It appends
// to conflicts the rows that are NULL only because their values do not fit.
func (c *cursor) readRows(dst *vector.Vector, n int, conflicts []int32) ([]int32, error) {
	for done := dst.Len(); done < n; {
		if c.left == 0 {
			if err := c.nextPage(c.row); err != nil {
				return nil, err
			}
		}
		size, part := min(n-done, c.left), &c.spread
		if size == n {
			part = dst
		}
		count, err := c.readPresent(size)
		dense := &c.dense
		if count == size {
			dense = part
		}
		if err == nil {
			err = c.readValues(dense, count)
		}
		if err != nil {
			return nil, err
		}
		if conflicts = appendMisfits(conflicts, dense, c.present, size, done); count < size {
			part.Expand(dense, c.present, size)
		}
		if part != dst {
			dst.Append(part, nil)
		}
		done += size
	}
	return conflicts, nil
}

// seek moves forwards to a row.
func (c *cursor) seek(row int64) (err error) {
	for c.row < row && err == nil {
		n := int(min(row-c.row, step))
		if c.measured && (c.leaf.MaxRepetition > 0 || c.row+int64(c.left) > row) {
			if n, err = c.rowsWithin(n, vector.BatchBytes); err != nil {
				return err
			}
		}
		switch {
		case c.leaf.MaxRepetition > 0:
			err = c.readRecords(&c.skipped, n, true)
		case c.row+int64(c.left) <= row:
			c.row, c.left, c.ahead = c.row+int64(c.left), 0, nil
			err = c.nextPage(row)
		default:
			c.ahead = nil // they are all 0
			if n, err = c.readPresent(n); err == nil {
				err = c.readValues(nil, n)
			}
		}
	}
	return err
}
