package xlsx

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// Book is a workbook that is being written, a sheet at a time. No cell of it is a formula. The caller must Close it.
//
// A sheet's XML starts with the widths of its columns, which only its last row settles.
// So rows wait, compressed, in blocks that spill to disk, and Save puts the start in front of them.
type Book struct {
	store      *store
	compressor *flate.Writer
	buffer     *bufio.Writer

	sheets []*sheetWriter
	open   *sheetWriter // nil between sheets
	names  sheetNames
	codes  []string // of number formats

	notes      []note
	placed     int // the notes that come before the latest sheet
	needsNotes bool
}

// NewBook returns a Book without sheets. Of the options it takes Memory and NewFile, which may be nil.
func NewBook(options format.TableOptions) *Book {
	const level = 3
	if options.NewFile == nil {
		options.NewFile = filesIn("")
	}
	b := &Book{store: newStore(options.Memory, options.NewFile), buffer: bufio.NewWriterSize(nil, blockSize)}
	b.compressor, _ = flate.NewWriter(nil, level) // the level is valid
	return b
}

// Close frees the rows.
func (b *Book) Close() { b.store.blocks.Close() }

// IsEmpty reports whether no sheet has been finished.
func (b *Book) IsEmpty() bool { return len(b.sheets) == 0 }

// Save writes the workbook with its finished sheets.
func (b *Book) Save(out io.Writer) error {
	if err := b.addNotesSheet(); err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	for _, part := range b.parts() {
		w, err := archive.Create(part[0])
		if err == nil {
			_, err = io.WriteString(w, xml.Header+part[1])
		}
		if err != nil {
			return err
		}
	}
	for i, s := range b.sheets {
		if err := b.saveSheet(archive, s, i == 0); err != nil {
			return err
		}
	}
	return archive.Close()
}

// saveSheet relies on DEFLATE's blocks, which may follow those of another stream that was flushed.
func (b *Book) saveSheet(archive *zip.Writer, s *sheetWriter, isSelected bool) error {
	start := []byte(xml.Header + s.startXML(isSelected))
	var compressed strings.Builder
	b.compressor.Reset(&compressed)
	_, _ = b.compressor.Write(start) // into memory
	_ = b.compressor.Flush()
	const version, hasDescriptor = 20, 8
	header := &zip.FileHeader{
		Name: s.part, Method: zip.Deflate, CreatorVersion: version, ReaderVersion: version,
		CRC32:            joinChecksums(crc32.ChecksumIEEE(start), s.checksum, s.size),
		CompressedSize64: uint64(compressed.Len() + s.compressed.Size()), UncompressedSize64: uint64(int64(len(start)) + s.size),
	}
	if header.UncompressedSize64 >= math.MaxUint32 {
		header.Flags = hasDescriptor
	}
	w, err := archive.CreateRaw(header)
	if err == nil {
		_, err = io.WriteString(w, compressed.String())
	}
	var reader spill.Reader
	for i := 0; i < len(s.compressed) && err == nil; i++ {
		var data []byte
		if data, err = reader.LoadColumns(s.compressed[i]); err == nil {
			_, err = w.Write(data)
		}
	}
	return err
}

// joinChecksums returns the CRC-32 of two texts from that of each. It is linear, so zeros can stand in for the second.
func joinChecksums(first, second uint32, secondSize int64) uint32 {
	zeros, shifted := make([]byte, min(secondSize, 32<<10)), ^first // Update inverts what it takes and gives
	for ; secondSize > 0; secondSize -= int64(len(zeros)) {
		shifted = crc32.Update(shifted, crc32.IEEETable, zeros[:min(secondSize, int64(len(zeros)))])
	}
	return ^shifted ^ second
}

// oneSheet is a Book as the file of one result.
type oneSheet struct {
	*Book
	out io.Writer
}

// NewTable starts a workbook of one sheet, with a header row.
func NewTable(out io.Writer, columns []vector.Column, options format.TableOptions) (format.Table, error) {
	b := NewBook(options)
	if err := b.StartSheet("", columns, nil); err != nil {
		b.Close()
		return nil, err
	}
	return oneSheet{b, out}, nil
}

func (t oneSheet) Close() error {
	defer t.Book.Close()
	if err := t.FinishSheet(); err != nil {
		return err
	}
	return t.Save(t.out)
}

// A note is a title or a paragraph.
type note struct {
	text    string
	isTitle bool
}

// AddTitle adds a heading. It becomes the next sheet's page header, which holds what the sheet's name cannot.
func (b *Book) AddTitle(text string) { b.notes = append(b.notes, note{text, true}) }

// AddProse adds paragraphs, which go with the titles on a last sheet.
func (b *Book) AddProse(text string) {
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n") {
		if paragraph = strings.Trim(paragraph, "\r\n"); strings.TrimSpace(paragraph) != "" {
			b.notes, b.needsNotes = append(b.notes, note{paragraph, false}), true
		}
	}
}

// pageHeader returns the XML for the titles since the last sheet.
func (b *Book) pageHeader() string {
	const longest = 250
	var titles []string
	for _, n := range b.notes[b.placed:] {
		if n.isTitle {
			titles = append(titles, strings.ReplaceAll(strings.ToValidUTF8(n.text, "?"), "&", "&&")) // one starts a code
		}
	}
	header := strings.Join(titles, "\n")
	if header == "" || len(header) > longest {
		b.needsNotes = b.needsNotes || header != ""
		return ""
	}
	return fmt.Sprintf(pageHeaderXML, escaped(header))
}

func (b *Book) addNotesSheet() error {
	if !b.needsNotes && b.placed == len(b.notes) {
		return nil
	}
	const width = 90
	s := b.start("Notes", []vector.Column{{Name: "of notes"}})
	s.part, s.isNotes, s.widths[0] = notesPart, true, width
	for _, n := range b.notes {
		if s.styles[0] = proseStyle; n.isTitle {
			s.styles[0] = titleStyle
		}
		if err := s.writeRows(&vector.Batch{Len: 1, Columns: []*vector.Vector{vector.TextValue(n.text).Repeat(1)}}, s.styles); err != nil {
			return err
		}
	}
	b.placed = len(b.notes)
	return b.FinishSheet()
}
