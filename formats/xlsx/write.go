package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

var errTooManyRows = errors.New("the result has more than the 1,048,575 rows that fit below the header of an Excel sheet; write .csv or .parquet, or add a LIMIT")

// sheetWriter is one sheet of a Book.
type sheetWriter struct {
	book              *Book
	title, name, part string
	isNotes           bool
	widths            []int // in characters

	// Of the XML from the first row on.
	compressed spill.List
	checksum   uint32
	size       int64

	// Until it is finished.
	columns  []vector.Column
	patterns []*pattern.Pattern
	letters  []string
	styles   []int
	rows     int // so far, with the header
	xml      []byte
	shown    []byte
}

// StartSheet begins a sheet with a header row, in the place of any that was not finished. patterns is nil, or has one or nil for each column.
func (b *Book) StartSheet(title string, columns []vector.Column, patterns []*pattern.Pattern) error {
	if len(columns) > maxColumns {
		return fmt.Errorf("the result has %d columns, and an Excel sheet holds %d", len(columns), maxColumns)
	}
	s := b.start(title, columns)
	header, styles := &vector.Batch{Len: 1}, make([]int, len(columns))
	for i, column := range columns {
		code := formatCode(column.Type)
		if patterns != nil && patterns[i] != nil {
			code = patterns[i].String()
		}
		if !slices.Contains(b.codes, code) {
			b.codes = append(b.codes, code)
		}
		s.styles[i], styles[i] = firstCodeStyle+slices.Index(b.codes, code), headerStyle
		if code != "@" {
			styles[i] = rightHeaderStyle
		}
		header.Columns = append(header.Columns, vector.TextValue(column.Name).Repeat(1))
	}
	copy(s.patterns, patterns)
	return s.writeRows(header, styles)
}

func (b *Book) start(title string, columns []vector.Column) *sheetWriter {
	if b.open != nil {
		b.store.blocks.Free(b.open.compressed)
	}
	n := len(columns)
	s := &sheetWriter{
		book: b, title: title, part: fmt.Sprintf(sheetPart, len(b.sheets)+1), columns: columns,
		widths: make([]int, n), styles: make([]int, n), patterns: make([]*pattern.Pattern, n),
	}
	for i := range n {
		s.letters = append(s.letters, columnLetters(i+1))
	}
	b.open = s
	b.buffer.Reset(s)
	b.compressor.Reset(b.buffer)
	return s
}

func formatCode(t vector.Type) string {
	switch {
	case t.IsInteger():
		return "0"
	case t.Kind == vector.Decimal && t.Scale <= excelDigits:
		return "0." + strings.Repeat("0", int(t.Scale))
	case t.Kind == vector.Boolean:
		return booleanCode // or LibreOffice prints 1 and 0
	case t.Kind == vector.Date:
		return "yyyy-mm-dd"
	case t.Kind.IsTimestamp():
		return "yyyy-mm-dd hh:mm:ss"
	case t.Kind == vector.Time:
		return "hh:mm:ss"
	case t.Kind == vector.Interval:
		return "[h]:mm:ss"
	case t.Kind.HasBytes() || t.Kind.IsNested():
		return "@" // so that editing the cell does not make it a formula or a number either
	}
	return "General"
}

// Write adds rows to the sheet that was started.
func (b *Book) Write(rows *vector.Batch) error {
	if b.open.rows+rows.Len > maxRows {
		return errTooManyRows
	}
	return b.open.writeRows(rows, b.open.styles)
}

func (s *sheetWriter) writeRows(rows *vector.Batch, styles []int) (err error) {
	var digits [8]byte
	for row := range rows.Len {
		s.rows++
		number := strconv.AppendInt(digits[:0], int64(s.rows), 10)
		s.xml = append(append(append(s.xml, `<row r="`...), number...), `">`...)
		for i, v := range rows.Columns[:len(styles)] {
			if v.IsNull(row) {
				continue
			}
			s.xml = append(append(append(append(s.xml, `<c r="`...), s.letters[i]...), number...), `" s="`...)
			s.xml = append(strconv.AppendInt(s.xml, int64(styles[i]), 10), '"')
			if err := s.addCell(i, v, row); err != nil {
				return fmt.Errorf("row %d of the sheet, column %s: the text %s %w", s.rows, format.Printable(s.columns[i].Name), format.Quote(string(v.AppendText(nil, row))), err)
			}
			if err := s.compress(scannerSize); err != nil {
				return err
			}
		}
		s.xml = append(s.xml, "</row>"...)
	}
	return s.compress(scannerSize)
}

// compress passes on the XML, once there is some amount.
func (s *sheetWriter) compress(least int) (err error) {
	if len(s.xml) >= least {
		s.checksum, s.size = crc32.Update(s.checksum, crc32.IEEETable, s.xml), s.size+int64(len(s.xml))
		_, err = s.book.compressor.Write(s.xml)
		s.xml = s.xml[:0]
	}
	return err
}

// Write keeps compressed bytes.
func (s *sheetWriter) Write(p []byte) (int, error) {
	block, err := s.book.store.writer.KeepColumns(0, p)
	if err != nil {
		return 0, err
	}
	s.compressed = append(s.compressed, block)
	return len(p), nil
}

// FinishSheet makes the sheet that was started a part of the workbook.
func (b *Book) FinishSheet() error {
	s := b.open
	s.xml = fmt.Appendf(s.xml, sheetEndXML, b.pageHeader())
	if err := cmp.Or(s.compress(0), b.compressor.Close(), b.buffer.Flush()); err != nil {
		return err
	}
	s.name, s.xml, s.columns, s.patterns, s.letters, s.styles = b.names.take(s.title, len(b.sheets)+1), nil, nil, nil, nil, nil
	b.sheets, b.open, b.placed = append(b.sheets, s), nil, len(b.notes)
	return nil
}
