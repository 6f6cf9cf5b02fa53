// Package input gives the bytes of files and pipes, decompressed and decoded.
package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/internal/kernels/unzstd"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/storage"
)

// File is a file or a pipe.
type File struct {
	Path string
	Size int64 // when the statement first saw it; -1 for a pipe
	// Memory is the query's limit, of which one record may take a part; 0 for none.
	Memory int64
	// Budget is that of the file's table.
	Budget *Budget `codec:"-"`
	// Workers is how many cores the query may use. A task on a cluster has one.
	Workers int `codec:"-"`
	// TempDir takes the middle of a very long record.
	TempDir string `codec:"-"`
	// BeforeRead, if set, may fail a read from disk. Tests inject faults with it.
	BeforeRead func() error
	// AppendOnly is nil unless the file is being followed.
	AppendOnly *AppendOnly

	reader     storage.Reader // nil for a stream that no store holds
	snapshot   *snapshot      // nil for a pipe
	immutable  bool           // see storage.Info
	undetected bool           // the content is not known yet
	stream     *Stream
	pipe       *namedPipe
	content    *Content          // of the raw bytes; a pipe's is found whenever it is opened
	encoding   encoding.Encoding // nil to take the bytes as they are
	declared   bool              // the user has named the encoding
	cache      cache.Store       // may be nil
	opening    atomic.Bool       // see Opening
	objects    bool              // see HoldsObjects
	soFar      *cursor           // the latest from OpenSoFar
	awaited    int64             // see AwaitMore
}

// Stdin returns a stream as the file stdin.
func Stdin(stream *Stream) *File { return Named("stdin", stream) }

// Named returns a stream as a file.
func Named(name string, stream *Stream) *File { return &File{Path: name, Size: -1, stream: stream} }

// New returns a file or named pipe of a store. pipes may be nil.
// An immutable file costs no request yet: to be read as text, it needs CheckText or Head.
func New(reader storage.Reader, tempDir string, pipes *Pipes) (*File, error) {
	return NewCached(reader, tempDir, pipes, nil, nil)
}

// NewCached is New with a cache, or for a file that is append-only. Either may be nil.
func NewCached(reader storage.Reader, tempDir string, pipes *Pipes, store cache.Store, appendOnly *AppendOnly) (*File, error) {
	info := reader.Info()
	f := &File{Path: info.Path, Size: info.Size, reader: reader, immutable: info.Immutable, cache: store, AppendOnly: appendOnly}
	if info.Immutable {
		f.undetected, f.snapshot = true, &snapshot{time: info.Time}
		if appendOnly != nil {
			f.snapshot.notes = appendOnly.notes
		} else if f.snapshot.loadNotes(store, info); f.snapshot.version != "" && f.snapshot.notes.Start != nil {
			f.undetected = false
			f.noteStart(f.snapshot.notes.Start, 0)
		}
		return f, nil
	}
	if info.Type.IsRegular() {
		sized, err := f.takeSnapshot(info)
		if err != nil {
			return nil, f.WrapError(err)
		}
		if sized {
			return f, nil
		}
	}
	f.Size, f.pipe = -1, &namedPipe{reader: reader}
	f.stream = NewStream(f.pipe, tempDir)
	return pipes.share(f), nil
}

// Close releases a named pipe and its copy, or what was fetched of a file.
func (f *File) Close() error {
	if f.saveNotes(); f.reader != nil {
		f.reader.Close()
	}
	if f.pipe == nil {
		return nil
	}
	f.pipe.close()
	return f.stream.Close()
}

// Modified returns the time of the last change, unless the file is a pipe.
func (f *File) Modified() (t time.Time) {
	if f.snapshot != nil {
		t = f.snapshot.time
	}
	return t
}

// IsPipe reports whether reading may have to wait for a writer.
func (f *File) IsPipe() bool { return f.stream != nil }

// Seekable reports whether the file's text is stored as it is, neither compressed nor encoded.
func (f *File) Seekable() bool {
	return f.stream == nil && f.content == nil && f.encoding == nil && !f.IsZipped()
}

// EstimatedSize guesses the length of the file's text.
func (f *File) EstimatedSize() int64 {
	const unknown, usualRatio = 1 << 30, 4
	switch {
	case f.IsPipe():
		return unknown
	case f.content.isCodec():
		return f.Size * usualRatio
	}
	return f.Size
}

// FitsSideBySide reports whether there is memory for some decompressors like this file's. It must be no pipe.
func (f *File) FitsSideBySide(count int) bool {
	return f.Memory == 0 || f.snapshot.window <= f.Memory/4/int64(count)
}

// Longest returns the most bytes that may be held as one record, and the error for more.
func (f *File) Longest(record string, limit int64) (int, func() error) {
	const allowedAlways = 8 << 20
	advice := ""
	if share := max(f.Memory/3, allowedAlways); f.Memory > 0 && share < limit {
		limit, advice = share, "; a larger --memory allows more"
	}
	return int(limit), func() error { return fmt.Errorf("%s is longer than the limit of %d MB%s", record, limit>>20, advice) }
}

// CheckSize refuses something of a known size that would have to be held whole, if Longest does.
func (f *File) CheckSize(thing string, size int) error {
	switch longest, tooLong := f.Longest(thing, math.MaxInt32); {
	case size <= longest:
		return nil
	case size > math.MaxInt32:
		return tooLong()
	}
	return fmt.Errorf("%s takes %d MB, and must be held whole; that needs --memory %dMB", thing, size>>20, (3*size)/1e6+1)
}

// CheckColumns refuses to do something with more columns, each of some bytes, than there is memory for.
func (f *File) CheckColumns(doing string, columns, each int) error {
	const allowedAlways = 32 << 20
	if size := int64(columns) * int64(each); f.Memory > 0 && size > max(f.Memory, allowedAlways) {
		return fmt.Errorf("%s %d columns needs --memory %dMB", doing, columns, size/1e6+1)
	}
	return nil
}

// Encoding returns the encoding with a name, which is nil for UTF-8.
func Encoding(name string) (_ encoding.Encoding, ok bool) {
	e, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if e == unicode.UTF8 {
		e = nil
	}
	return e, err == nil && e != encoding.Replacement
}

// Decode makes the file give UTF-8 for text in an encoding, unless a byte order mark says otherwise.
func (f *File) Decode(e encoding.Encoding) { f.encoding, f.declared = e, true }

// Open returns the file's text from its start. With replay, a pipe keeps a
// copy of what is read. Errors from the reader name the file.
func (f *File) Open(ctx context.Context, replay bool) (io.ReadCloser, error) {
	return f.open(&cursor{ctx: ctx, stream: f.stream, keep: replay}, storage.Sequential)
}

// deepest is how many times over a file may be compressed. A web server may add one to an archive.
const deepest = 2

const readSize = 64 << 10

// decompressed returns the file without its compression, and what it then holds.
func (f *File) decompressed(pipe *cursor, access storage.Access) (_ *reader, _ *Content, err error) {
	r, content := &reader{file: f, text: pipe}, f.content
	if f.IsPipe() {
		content, err = r.peek()
	} else if r.handle, err = f.openHandle(access); err == nil {
		// Decoders read little at a time, and each read of a file that may change also checks it.
		if r.text = io.NewSectionReader(r.handle, 0, f.Size); !f.immutable && !f.Seekable() {
			r.text = bufio.NewReaderSize(r.text, int(min(f.Size, readSize)))
		}
	}
	for err == nil && content.isCodec() && len(r.decompressors) < deepest {
		content, err = r.decompress(content)
	}
	if err != nil {
		return nil, nil, errors.Join(r.wrapError(err), r.Close())
	}
	return r, content, nil
}

// DecompressedStart returns up to size first bytes of a file that is no pipe, whether or not they are text.
func (f *File) DecompressedStart(size int64) ([]byte, error) {
	if err := f.detectContent(); err != nil {
		return nil, err
	}
	r, _, err := f.decompressed(nil, storage.Sampling)
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // it is only read
	return io.ReadAll(io.LimitReader(r, size))
}

func (f *File) open(pipe *cursor, access storage.Access) (*reader, error) {
	r, content, err := f.decompressed(pipe, access)
	if err != nil {
		return nil, err
	}
	decoding := f.encoding
	switch {
	case content == nil || f.declared && content.isGuess():
	case content.encoding != nil:
		decoding = content.encoding
	case r.codec != nil:
		return nil, errors.Join(f.WrapError(fmt.Errorf("under its %s compression, %w", r.codec.name, content.Refusal())), r.Close())
	default:
		return nil, errors.Join(f.WrapError(content.Refusal()), r.Close())
	}
	if decoding != nil {
		r.text = transform.NewReader(r.text, unicode.BOMOverride(decoding.NewDecoder()))
	}
	return r, nil
}

type reader struct {
	file          *File
	codec         *Content // the innermost
	window        int64    // that it asks for
	handle        *Handle
	decompressors []io.Closer
	text          io.Reader
}

// peek returns the content of what is left to read.
func (r *reader) peek() (*Content, error) {
	buffered := bufio.NewReaderSize(r.text, startSize)
	start, err := peekStart(buffered)
	r.text = buffered
	return contentOf(Extension(r.file.Path), start), err
}

// decompress takes off a layer of compression, and returns what was under it.
func (r *reader) decompress(codec *Content) (*Content, error) {
	r.codec = codec
	decompressor, err := r.openCodec(codec)
	if err != nil {
		return nil, err
	}
	r.text, r.decompressors = decompressor, append(r.decompressors, decompressor)
	return r.peek()
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.wrapError(err)
	}
	return n, err
}

func (r *reader) wrapError(err error) error {
	_, changed := errors.AsType[change](err)
	_, unreadable := errors.AsType[*fs.PathError](err)
	switch {
	case r.codec == nil || changed || unreadable || errors.Is(err, errConsumed) || errors.Is(err, ErrStalled) || errors.Is(err, errSpoolDamaged):
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		err = CutShort(fmt.Errorf("the %s data is truncated", r.codec.name))
	case errors.Is(err, Randomized):
		err = ErrRandomized
	case isXZFilter(err):
		err = errors.New("the xz data has a filter other than LZMA2, which mrql cannot read; decompress it first")
	case errors.Is(err, unzstd.ErrLongWindow):
		err = r.longWindow()
	default:
		err = fmt.Errorf("the %s data is damaged: %w", r.codec.name, err)
	}
	return r.file.WrapError(err)
}

func (r *reader) Close() error {
	for _, decompressor := range slices.Backward(r.decompressors) {
		_ = decompressor.Close() // it would only repeat an error of Read's
	}
	r.decompressors, r.text = nil, nil // another file may have them now
	if r.handle != nil {
		r.handle.Close()
	}
	return nil
}

// WrapError restates an error from the system as one about the file.
func (f *File) WrapError(err error) error {
	for _, stop := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, stop) {
			return stop
		}
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == f.location() {
		err = e.Err
	}
	return fmt.Errorf("cannot read %s: %w", strconv.Quote(f.Path), err)
}

// Head returns up to size bytes from the start of the file's text, and whether
// that is all. A slow pipe gives fewer bytes, once two lines or a JSON object have come.
func (f *File) Head(ctx context.Context, size int) (head []byte, whole bool, err error) {
	return f.HeadUntil(ctx, size, nil)
}

// HeadUntil is Head with a test, unless it is nil, of whether what a slow pipe has given suffices.
func (f *File) HeadUntil(ctx context.Context, size int, suffices func(head []byte) bool) (head []byte, whole bool, err error) {
	if err := f.CheckText(); err != nil {
		return nil, false, err
	}
	for least := int64(0); ; {
		pipe := &cursor{ctx: ctx, stream: f.stream, keep: true, stalls: true, least: least}
		head, whole, err = f.notedHead(pipe, size)
		switch f.objects = startsWithObjects(head, whole); {
		case whole:
			return f.finished(head), true, nil
		case !errors.Is(err, ErrStalled):
			return head, false, err
		case suffices != nil && suffices(head), suffices == nil && f.hasFirstRow(head):
			return head, false, nil
		}
		least = pipe.offset + 1
	}
}

func (f *File) hasFirstRow(head []byte) bool {
	lines := bytes.Count(head, []byte{'\n'})
	return lines >= 2 || lines == 1 && f.objects
}

func (f *File) head(pipe *cursor, size int) (head []byte, whole bool, err error) {
	r, err := f.open(pipe, storage.Sampling)
	if err != nil {
		return nil, false, err
	}
	defer r.Close() //nolint:errcheck // it is only read
	var text bytes.Buffer
	text.Grow(int(min(f.EstimatedSize(), int64(size))) + 2*bytes.MinRead)
	// One byte more tells whether a text of just this size goes on.
	_, err = text.ReadFrom(io.LimitReader(r, int64(size)+1))
	if head = text.Bytes()[:min(text.Len(), size)]; len(head) < bytes.MinRead { // there may be very many such files
		head = append(make([]byte, 0, len(head)+1), head...)
	}
	return head, err == nil && text.Len() <= size, err
}

// Content returns what the file's first raw bytes show.
func (f *File) Content(ctx context.Context) (_ *Content, err error) {
	if !f.IsPipe() {
		err = f.detectContent()
		return f.content, err
	}
	content, err := (&reader{file: f, text: &cursor{ctx: ctx, stream: f.stream, keep: true}}).peek()
	if err != nil {
		return nil, f.WrapError(err)
	}
	return content, nil
}

// CheckText refuses a file that is known not to be text. What a pipe or an archive holds shows when it is opened.
func (f *File) CheckText() error {
	if err := f.detectContent(); err != nil || f.content.IsText() || f.declared && f.content.isGuess() {
		return err
	}
	return f.WrapError(f.content.Refusal())
}

// HoldsObjects reports whether the latest Head was of JSON objects, and not of lines with one in their first field.
func (f *File) HoldsObjects() bool { return f.objects }

func startsWithObjects(head []byte, whole bool) bool {
	const space = " \t\r\n"
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), space)
	object, ok := bytes.CutPrefix(bytes.TrimLeft(bytes.TrimPrefix(head, []byte("[")), space), []byte("{"))
	if !ok || !bytes.HasPrefix(bytes.TrimLeft(object, space), []byte(`"`)) {
		return false
	}
	end, err := jsontext.CheckValue(head, 0)
	if err != nil {
		return !whole && err.At+len("-Infinity") >= len(head)
	}
	rest := bytes.TrimLeft(head[end:], " ")
	return len(rest) == 0 || strings.IndexByte("\r\n{", rest[0]) >= 0
}
