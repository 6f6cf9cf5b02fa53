package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/vector"
)

// writtenGroup is a row group that has been written.
type writtenGroup struct {
	rows    int
	entries int64 // the place of the record of its ColumnChunks, or -1 if they are held
}

// keepEntries puts aside what the footer will say of the open row group, which for a wide table is much.
func (w *writer) keepEntries(entries []byte) (err error) {
	g := writtenGroup{rows: w.rows, entries: -1}
	if len(w.groups) == len(w.heldEntries) && w.entryBytes+len(entries) < w.memory/4 {
		w.heldEntries, w.entryBytes = append(w.heldEntries, entries), w.entryBytes+len(entries)
	} else {
		g.entries, err = w.entries.Append(entries)
	}
	w.groups = append(w.groups, g)
	return err
}

// appendEntry appends a chunk's sizes and its ColumnChunk, or only zeros if m is nil.
func appendEntry(dst []byte, m *meta.ColumnMetaData) ([]byte, error) {
	if m == nil {
		return append(dst, 0, 0, 0, 0), nil
	}
	entry, err := thrift.Marshal(new(thrift.CompactProtocol), &meta.ColumnChunk{MetaData: *m})
	for _, x := range []int64{cmp.Or(m.DictionaryPageOffset, m.DataPageOffset), m.TotalUncompressedSize, m.TotalCompressedSize} {
		dst = binary.AppendVarint(dst, x)
	}
	return append(binary.AppendUvarint(dst, uint64(len(entry))), entry...), err
}

// writeFooter writes a row group's entry at a time.
func (w *writer) writeFooter() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), w.footer())
	if err != nil {
		return err
	}
	start, sum := w.out.size, crc32.NewIEEE()
	write := func(part []byte) { w.out.write(part); sum.Write(part) }
	before, after := aroundList(footer, groupsField, len(w.groups))
	write(before)
	var entries, group []byte
	for i, g := range w.groups {
		if g.entries < 0 {
			entries, w.heldEntries[i] = w.heldEntries[i], nil
		} else if entries, _, err = w.entries.Read(entries[:0], g.entries); err != nil {
			return err
		}
		if group, err = w.appendGroup(group[:0], g.rows, entries); err != nil {
			return err
		}
		write(group)
	}
	size := w.out.size - start + int64(len(after))
	if size > 1<<31-1 {
		return fmt.Errorf("the footer of its %d row groups and %d columns is over the 2 GB that Parquet allows; use PARTITION BY, or a larger row_group_size", len(w.groups), len(w.leaves))
	}
	value := bytes.LastIndex(after, []byte(checksumStart)) + len(checksumStart)
	copy(after[value:], checksumOf(sum.Sum32(), after, value, size))
	w.out.write(after, binary.LittleEndian.AppendUint32(nil, uint32(size)), []byte(magic))
	return w.out.err
}

// aroundList returns what goes before and after the n elements of a structure's list of structures, which is empty so far.
func aroundList(structure []byte, id int64, n int) (before, after []byte) {
	list, _ := cutList(structure, id)
	before, after = structure[:len(structure)-len(list):len(structure)-len(list)], list[1:]
	if n < 15 {
		return append(before, byte(n<<4|thriftStruct)), after
	}
	return binary.AppendUvarint(append(before, 15<<4|thriftStruct), uint64(n)), after
}

// appendGroup appends a RowGroup with the chunks that the schema has come to refer to.
func (w *writer) appendGroup(dst []byte, rows int, entries []byte) ([]byte, error) {
	g, c, chunks := meta.RowGroup{NumRows: int64(rows), Columns: []meta.ColumnChunk{}}, compact{data: entries}, make([][]byte, len(w.leaves))
	for i, l := range w.leaves {
		for _, isText := range []bool{false, true}[:1+vector.Bit(l.text != nil)] {
			at, expanded, stored, chunk := c.integer(), c.integer(), c.integer(), c.binary()
			if isText == l.misfit {
				g.FileOffset, g.TotalByteSize, g.TotalCompressedSize, chunks[i] = cmp.Or(g.FileOffset, at), g.TotalByteSize+expanded, g.TotalCompressedSize+stored, chunk
			}
		}
	}
	group, err := thrift.Marshal(new(thrift.CompactProtocol), &g)
	if err != nil {
		return nil, err
	}
	before, after := aroundList(group, 1, len(chunks))
	dst = append(dst, before...)
	for _, chunk := range chunks {
		dst = append(dst, chunk...)
	}
	return append(dst, after...), nil
}

// footer has no row groups yet, nor its checksum.
func (w *writer) footer() *meta.FileMetaData {
	footer := &meta.FileMetaData{Version: 1, Schema: w.elements, RowGroups: []meta.RowGroup{}, CreatedBy: createdBy}
	var intervals [][]string
	for _, l := range w.leaves {
		if e := &w.elements[l.element]; l.misfit {
			*e, intervals = leafElement(vector.Column{Name: e.Name, Type: vector.Varchar.Type()}, e.RepetitionType.V), append(intervals, l.names)
		}
		footer.ColumnOrders = append(footer.ColumnOrders, meta.ColumnOrder{Value: &meta.TypeDefinedOrder{}})
	}
	for _, g := range w.groups {
		footer.NumRows += int64(g.rows)
	}
	if intervals != nil {
		paths, _ := json.Marshal(intervals) // strings cannot fail
		footer.KeyValueMetadata = []meta.KeyValue{{Key: intervalsKey, Value: string(paths)}}
	}
	footer.KeyValueMetadata = append(footer.KeyValueMetadata, meta.KeyValue{Key: checksumKey, Value: string(make([]byte, checksumSize))})
	return footer
}
