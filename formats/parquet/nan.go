package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// redirect is a writer whose destination can change.
type redirect struct{ io.Writer }

// dropBounds returns the end of a file without the bounds of some leaves.
// Bounds leave out NaN, so with them DuckDB would miss it in x > 0 and x = 'NaN'.
// The library's own way to omit them writes zeros in their place.
func dropBounds(tail []byte, leaves []int) ([]byte, error) {
	end := len(tail) - trailerSize
	start := end - int(binary.LittleEndian.Uint32(tail[end:]))
	var footer meta.FileMetaData
	if _, err := decodeThrift(tail[start:end], &footer); err != nil {
		return nil, err
	}
	for _, group := range footer.RowGroups {
		for _, leaf := range leaves {
			c := &group.Columns[leaf]
			c.MetaData.Statistics = meta.Statistics{NullCount: c.MetaData.Statistics.NullCount}
			c.ColumnIndexOffset, c.ColumnIndexLength = 0, 0
		}
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	return slices.Concat(tail[:start], encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte(magic)), err
}
