package parquet

import (
	"errors"
	"math"

	"github.com/mrql/mrql/vector"
)

// records is the levels of some rows of a leaf, and the values that are present.
type records struct {
	repetitions, definitions []int32
	present                  int
	values                   vector.Vector // with NULL for one that does not fit the type
}

func (r *records) appendRowsOfNulls(rows []int32, l *leaf) []int32 {
	row, value := int32(-1), 0
	for i, level := range r.definitions {
		if row += int32(vector.Bit(r.repetitions[i] == 0)); level == l.MaxDefinition {
			if r.values.IsNull(value) {
				rows = append(rows, max(row, 0))
			}
			value++
		}
	}
	return rows
}

// readRecords makes dst the next n rows of any leaf.
func (c *cursor) readRecords(dst *records, n int, levelsOnly bool) error {
	dst.repetitions, dst.definitions, dst.present = dst.repetitions[:0], dst.definitions[:0], 0
	dst.values.Reset(c.reading.Type, 0)
	for end, ended := c.row+int64(n), false; !ended; {
		if c.left == 0 {
			if err := c.nextPage(c.row); errors.Is(err, errShortChunk) && c.row == end {
				break
			} else if err != nil {
				return err
			}
		}
		size, err := c.levelsBefore(end)
		if err != nil {
			return err
		}
		// A row of lists ends only where the next one starts, or with the chunk.
		ended = size < c.left || c.row == end && c.leaf.MaxRepetition == 0
		values := &c.dense
		if levelsOnly {
			values = nil
		} else if ended && dst.present == 0 { // the values can stay in the page
			values = &dst.values
		}
		if err := c.takeLevels(dst, values, size); err != nil {
			return err
		}
		if values == &c.dense {
			dst.values.Append(values, nil)
		}
	}
	return nil
}

// levelsBefore passes the rows before end that start in this page, and returns how many of its levels they take.
func (c *cursor) levelsBefore(end int64) (size int, _ error) {
	for rows := end - c.row; ; {
		for i, level := range c.ahead[size:] {
			if rows -= vector.Bit(level == 0); rows < 0 {
				c.row = end
				return size + i, nil
			}
		}
		if size = len(c.ahead); size == c.left {
			c.row = end - rows
			return size, nil
		}
		if err := c.decodeAhead(); err != nil {
			return 0, err
		}
	}
}

// decodeAhead decodes some more of the page's repetition levels.
func (c *cursor) decodeAhead() error {
	have := len(c.ahead)
	if err := c.checkElements(have); err != nil {
		return err
	}
	c.aheadBuffer = vector.Extend(append(c.aheadBuffer[:0], c.ahead...), min(c.left, have+step))
	c.ahead = c.aheadBuffer
	return c.repetitions.read(c.ahead[have:])
}

// checkElements refuses a list once too many of its elements have been seen.
func (c *cursor) checkElements(n int) error {
	if n > math.MaxInt32 {
		return vector.ErrTooManyElements
	} else if n > streamedPage && c.measured {
		return c.pages.file.checkSize("the start of a list alone", n*wordSize)
	}
	return nil
}

// takeLevels adds the page's next n levels to dst, and makes values theirs, unless it is nil.
func (c *cursor) takeLevels(dst *records, values *vector.Vector, n int) error {
	if err := c.checkElements(len(dst.repetitions) + n); err != nil {
		return err
	}
	dst.repetitions, c.ahead, c.left = append(dst.repetitions, c.ahead[:n]...), c.ahead[n:], c.left-n
	dst.definitions = vector.Extend(dst.definitions, len(dst.repetitions))
	levels, present := dst.definitions[len(dst.definitions)-n:], 0
	if c.definitions.skipEqual(n, c.leaf.MaxDefinition) {
		present = len(filled(levels, n, c.leaf.MaxDefinition))
	} else if err := c.definitions.read(levels); err != nil {
		return err
	} else {
		for _, level := range levels {
			present += int(vector.Bit(level == c.leaf.MaxDefinition))
		}
	}
	dst.present += present
	return c.readValues(values, present)
}
