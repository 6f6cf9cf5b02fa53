package parquet

import (
	"errors"
	"math"
	"slices"
	"strings"

	meta "github.com/parquet-go/parquet-go/format"
)

// maxGroupRows keeps sums of rows far from overflow.
const maxGroupRows = 1 << 36

// cutList returns a structure from one of its lists on, and the structure with an empty list instead.
func cutList(structure []byte, id int64) (list, rest []byte) {
	c := compact{data: structure}
	for f := (field{}); c.next(&f); {
		start := len(structure) - len(c.data)
		if c.skip(f); f == (field{id, thriftList}) && !c.damaged {
			return structure[start:], slices.Concat(structure[:start], []byte{thriftStruct}, c.data)
		}
	}
	return nil, nil
}

// readGroups returns the row groups that have rows.
func readGroups(list []byte, leaves []*leaf, fileSize int64) (groups []group, rows int64, _ error) {
	c := compact{data: list}
	for range c.structs() {
		g, columns := group{First: rows, Rows: -1}, 0
		var entries []byte
		for f := (field{}); c.next(&f); {
			switch f {
			case field{1, thriftList}:
				if columns, entries = c.structs(), c.data; columns == len(leaves) {
					g.Chunks = make([]chunk, columns)
				}
				for i := range columns {
					if columns != len(leaves) {
						c.skip(field{kind: thriftStruct})
					} else if c.readChunk(&g.Chunks[i], leaves[i]) {
						return nil, 0, errors.New("it only lists other Parquet files; read those instead")
					}
				}
			case field{3, thriftI64}:
				g.Rows = c.integer()
			default:
				c.skip(f)
			}
		}
		switch {
		case c.damaged:
			return nil, 0, errBadFooter
		case g.Rows == 0:
			continue
		case g.Rows < 0 || g.Rows > maxGroupRows || columns != len(leaves):
			return nil, 0, damaged("a row group has %d rows and %d of the %d columns", g.Rows, columns, len(leaves))
		}
		for i := range g.Chunks {
			if c := &g.Chunks[i]; c.Start < 0 || c.End < c.Start || c.End > fileSize || c.Values < g.Rows || c.Values > g.Rows && leaves[i].MaxRepetition == 0 {
				return nil, 0, damaged("the footer's entry for column %q makes no sense", pathOf(entries, i))
			}
		}
		groups, rows = append(groups, g), rows+g.Rows
	}
	return groups, rows, nil
}

// readChunk reads a ColumnChunk. One that lacks a part, or is not of the leaf's type, starts at -1.
func (c *compact) readChunk(dst *chunk, l *leaf) (inOtherFile bool) {
	dst.Start = -1
	for f := (field{}); c.next(&f); {
		switch f {
		case field{1, thriftBinary}:
			inOtherFile = len(c.binary()) > 0
		case field{3, thriftStruct}:
			c.readColumnMetaData(dst, l)
		case field{4, thriftI64}:
			dst.OffsetIndex.At = c.integer()
		case field{5, thriftI64}:
			dst.OffsetIndex.Size = int32(c.integer())
		case field{6, thriftI64}:
			dst.ColumnIndex.At = c.integer()
		case field{7, thriftI64}:
			dst.ColumnIndex.Size = int32(c.integer())
		default:
			c.skip(f)
		}
	}
	return inOtherFile
}

func (c *compact) readColumnMetaData(dst *chunk, l *leaf) {
	physical, codec, size, dictionary := int64(-1), int64(-1), int64(-1), int64(0)
	var expanded int64
	for f := (field{}); c.next(&f); {
		switch f {
		case field{1, thriftI64}:
			physical = c.integer()
		case field{4, thriftI64}:
			codec = c.integer()
		case field{5, thriftI64}:
			dst.Values = c.integer()
		case field{6, thriftI64}:
			expanded = c.integer()
		case field{7, thriftI64}:
			size = c.integer()
		case field{9, thriftI64}:
			dst.Start = c.integer()
		case field{11, thriftI64}:
			dictionary = c.integer()
		case field{12, thriftStruct}:
			dst.CountsNulls = c.readStatistics(&dst.Statistics)
		case field{13, thriftList}:
			dst.AllCoded = c.readAllCoded()
		case field{14, thriftI64}:
			dst.BloomFilter = extent{c.integer(), usualHeaderSize}
		default:
			c.skip(f)
		}
	}
	if dst.Size = max(expanded, size, 0); dictionary >= int64(len(magic)) && dictionary < dst.Start {
		dst.Dictionary = int64(min(float64(dst.Start-dictionary)/float64(max(size, 1)), 1) * float64(min(dst.Size, math.MaxInt32)))
		dst.Start = dictionary
	}
	if dst.Codec, dst.End = meta.CompressionCodec(codec), dst.Start+size; physical != int64(l.Physical) || codec < 0 {
		dst.Start = -1
	}
}

func (c *compact) readStatistics(s *meta.Statistics) (countsNulls bool) {
	for f := (field{}); c.next(&f); {
		switch f {
		case field{1, thriftBinary}:
			s.Max = c.binary()
		case field{2, thriftBinary}:
			s.Min = c.binary()
		case field{3, thriftI64}:
			s.NullCount, countsNulls = c.integer(), true
		case field{4, thriftI64}:
			s.DistinctCount = c.integer()
		case field{5, thriftBinary}:
			s.MaxValue = c.binary()
		case field{6, thriftBinary}:
			s.MinValue = c.binary()
		default:
			c.skip(f)
		}
	}
	return countsNulls
}

// readAllCoded reads a list of PageEncodingStats, and reports whether every page of data refers to the dictionary.
func (c *compact) readAllCoded() bool {
	kinds := c.structs()
	all := kinds > 1
	for range kinds {
		var page, encoding int64
		for f := (field{}); c.next(&f); {
			switch f {
			case field{1, thriftI64}:
				page = c.integer()
			case field{2, thriftI64}:
				encoding = c.integer()
			default:
				c.skip(f)
			}
		}
		all = all && (page == int64(meta.DictionaryPage) || isCoded(meta.Encoding(encoding)))
	}
	return all
}

// pathOf returns the name of the column in one of some ColumnChunks.
func pathOf(entries []byte, index int) string {
	c := compact{data: entries}
	for range index {
		c.skip(field{kind: thriftStruct})
	}
	var entry struct {
		MetaData struct {
			Path []string `thrift:"3,optional"`
		} `thrift:"3,optional"`
	}
	_, _ = decodeThrift(c.data, &entry) // the error is clear enough without a name
	return strings.Join(entry.MetaData.Path, ".")
}
