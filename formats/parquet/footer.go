package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/values/calendar"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerSize    = 8 // the footer's length, and the magic again
	groupsField    = 4 // of a footer
)

var (
	errEncrypted = errors.New("it is encrypted, which mrql cannot read")
	errBadFooter = damaged("its footer cannot be decoded")
)

func damaged(fault string, args ...any) error {
	return fmt.Errorf("the Parquet data is damaged: "+fault, args...)
}

// file is one Parquet file, as its footer describes it.
type file struct {
	*input.File
	Bytes   int64 // known even of a pipe
	Groups  []group
	Fields  []*node         // its own columns
	Columns []*node         // the same, or those of a Table
	Places  format.FieldMap // of the Columns in the dataset
	// ordered says that the statistics follow the order of each column's logical type.
	Ordered bool
	data    *DataFile // set if it belongs to a Table
	size    int       // about how many bytes all this takes
}

// column returns the node of one of the dataset's columns, or nil if the file lacks it.
func (f *file) column(column int) *node {
	if field := f.Places.Field(column); field >= 0 {
		return f.Columns[field]
	}
	return nil
}

func (f *file) rows() int64 {
	if len(f.Groups) == 0 {
		return 0
	}
	last := &f.Groups[len(f.Groups)-1]
	return last.First + last.Rows
}

// group is a row group.
type group struct {
	First, Rows int64
	Chunks      []chunk // for each leaf
}

// chunk is the pages of one leaf in one row group.
type chunk struct {
	Start, End int64
	Values     int64 // NULLs too
	// About how many bytes it has once it is decompressed, and how many of those its dictionary has.
	Size, Dictionary int64
	Codec            meta.CompressionCodec
	Statistics       meta.Statistics
	CountsNulls      bool // in the statistics
	AllCoded         bool // every value is in the dictionary
	// These may rule out rows; one that the chunk lacks is at 0.
	BloomFilter, ColumnIndex, OffsetIndex extent
}

// extent is some bytes of a file.
type extent struct {
	At   int64
	Size int32
}

// fileMetaData is the parts of a footer that are used, other than its row groups. The library's own
// structure requires a value for each key, which the format does not.
type fileMetaData struct {
	Schema           []meta.SchemaElement `thrift:"2,required"`
	NumRows          int64                `thrift:"3,required"`
	KeyValueMetadata []struct {
		Key   string `thrift:"1,required"`
		Value string `thrift:"2,optional"`
	} `thrift:"5,optional"`
	CreatedBy           string                   `thrift:"6,optional"`
	ColumnOrders        []meta.ColumnOrder       `thrift:"7,optional"`
	EncryptionAlgorithm meta.EncryptionAlgorithm `thrift:"8,optional"`
}

// fileOptions overrule what footers say.
type fileOptions struct {
	RebaseMode     string
	Zone           calendar.Zone
	BinaryAsString *bool
}

func openFile(ctx context.Context, in *input.File, options fileOptions) (*file, error) {
	r, err := in.OpenRandom(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	f := &file{File: in, Bytes: r.Size()}
	if err := f.readFooter(r, options); err != nil {
		return nil, in.WrapError(err)
	}
	return f, nil
}

func (f *file) readFooter(r *input.Random, options fileOptions) error {
	text, err := footerBytes(r)
	if err == nil {
		err = verifyFooter(text)
	}
	if err != nil {
		return err
	}
	var footer fileMetaData
	groups, rest := cutList(text, groupsField)
	if _, err := decodeThrift(rest, &footer); err != nil {
		return errBadFooter
	}
	if footer.EncryptionAlgorithm.Value != nil {
		return errEncrypted
	}
	var leaves []*leaf
	if f.Fields, leaves, err = readSchema(footer.Schema); err != nil {
		return err
	}
	metadata := map[string]string{}
	for _, entry := range footer.KeyValueMetadata {
		metadata[entry.Key] = entry.Value
	}
	f.restoreTypes(metadata)
	if *cmp.Or(options.BinaryAsString, new(!isOurs(rest) && !marksText(leaves, metadata, footer.CreatedBy))) {
		takeForText(f.Fields)
	}
	setCalendars(leaves, metadata, footer.Schema[0].Name, options.RebaseMode)
	for _, l := range leaves {
		l.Zone = options.Zone
	}
	f.Ordered = len(footer.ColumnOrders) == len(leaves) &&
		!slices.ContainsFunc(footer.ColumnOrders, func(order meta.ColumnOrder) bool { return order.Value == nil })
	var rows int64
	if f.Groups, rows, err = readGroups(groups, leaves, r.Size()); err != nil {
		return err
	}
	const leafSize, chunkSize = 260, 230
	f.size = len(text) + len(leaves)*(leafSize+len(f.Groups)*chunkSize)
	// Some writers leave the total at 0.
	if rows != footer.NumRows && footer.NumRows != 0 {
		return damaged("its row groups have %d of its %d rows", rows, footer.NumRows)
	}
	return nil
}

func footerBytes(r *input.Random) ([]byte, error) {
	if err := r.RefuseOthers(input.Parquet); err != nil {
		return nil, err
	}
	var start [len(magic)]byte
	var trailer [trailerSize]byte
	if _, err := r.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case r.Size() == 0:
		return nil, errors.New("it is empty, which no complete Parquet file is")
	case string(start[:]) == encryptedMagic:
		return nil, errEncrypted
	case string(start[:]) != magic:
		return nil, errors.New("it is not a Parquet file")
	}
	end := r.Size() - trailerSize
	if _, err := r.ReadAt(trailer[:], end); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(trailer[4:]) != magic {
		return nil, errors.New("the Parquet file has no footer; it is truncated, or still being written")
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	if size > end-int64(len(magic)) {
		return nil, damaged("its footer is longer than the file")
	}
	text := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(r, end-size, size), text)
	return text, err
}

// decodeThrift decodes the structure that data starts with, and returns its size.
func decodeThrift(data []byte, structure any) (size int, err error) {
	defer catch(&err)
	r := boundedReader{new(thrift.CompactProtocol).NewReaderFromBytes(data), len(data)}
	err = thrift.NewDecoder(r).Decode(structure)
	return r.BytesRead(), err
}

// boundedReader keeps the decoder from allocating whatever length a damaged list claims.
type boundedReader struct {
	thrift.BytesReader
	size int
}

func (r boundedReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if err == nil && int(list.Size) > r.size-r.BytesRead() {
		err = io.ErrUnexpectedEOF
	}
	return list, err
}

// Discard is how the decoder passes over the bytes of a field that it does not know.
func (r boundedReader) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}

// catch turns the panic with which the library meets some damage into an error.
func catch(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("%v", fault)
	}
}
