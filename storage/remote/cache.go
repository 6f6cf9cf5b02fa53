package remote

import (
	"container/list"
	"context"
	"io"
	"sync"

	"github.com/mrql/mrql/internal/system/hugepage"
	"github.com/mrql/mrql/storage"
)

// Readers ask for far less at a time than is worth a request, so objects are fetched in blocks.
const (
	endSize   = 64 << 10 // the first block, which tells the format, and the last for a footer
	secondEnd = 1 << 20  // the second block ends here, and holds the rest of a sample
	// The other blocks are large, or small if there is little memory.
	largeBlock, smallBlock = 4 << 20, 1 << 20
	randomBlockSize        = 256 << 10 // the blocks of Random reads
	// mostLag is how many blocks behind the foremost Sequential read another worker may still be.
	mostLag = 4
)

// A Fetch fills p from an offset of that version of a file, or fails with ErrChanged or fs.ErrNotExist if it is gone.
// ctx ends when the file's reader is closed.
type Fetch func(ctx context.Context, file storage.Info, p []byte, offset int64) error

// reader is one version of an object, open for reading. Its methods may be called concurrently.
type reader struct {
	object storage.Info
	series *series
	next   *reader
	start  int64 // the size of the objects before it in the series
}

// A series is objects that are likely to be read in order.
type series struct {
	cache  *Cache
	fetch  Fetch
	ctx    context.Context
	cancel context.CancelFunc

	// Sequential reads have lately gone from begun to reached, counted through all the objects. The cache guards these.
	begun, reached int64
	passed         []span // the large blocks on the way, oldest first
}

// Open returns a reader for each object, without a request. ctx governs all
// their reads. Closing one of them closes them all.
func (c *Cache) Open(ctx context.Context, fetch Fetch, objects ...storage.Info) []storage.Reader {
	all, readers := &series{cache: c, fetch: fetch}, make([]storage.Reader, len(objects))
	all.ctx, all.cancel = context.WithCancel(ctx)
	for i, object := range objects {
		r := &reader{object: object, series: all}
		if readers[i] = r; i > 0 {
			before := readers[i-1].(*reader)
			before.next, r.start = r, before.start+before.object.Size
		}
	}
	return readers
}

// Close stops the requests of the reader's series, and frees its blocks.
func (r *reader) Close() {
	r.series.cancel()
	c := r.series.cache
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, b := range c.blocks[r.series] {
		c.drop(b)
	}
}

// A span is the bytes of one block.
type span struct {
	*reader
	from, to int64
}

// spanAt returns the block that a read from an offset needs.
func (r *reader) spanAt(offset int64, access storage.Access) span {
	blockSize := r.series.cache.blockSize
	from, to := offset/blockSize*blockSize, (offset/blockSize+1)*blockSize
	switch {
	case offset < endSize:
		from, to = 0, endSize
	case access == storage.Random && offset >= r.object.Size-endSize:
		from, to = max(r.object.Size-endSize, endSize), r.object.Size
	case access == storage.Random:
		from, to = max(offset/randomBlockSize*randomBlockSize, endSize), min((offset/randomBlockSize+1)*randomBlockSize, r.object.Size-endSize)
	case offset < secondEnd:
		from, to = endSize, secondEnd
	case offset < blockSize:
		from = secondEnd
	}
	return span{r, from, min(to, r.object.Size)}
}

// cursor reads an object for one goroutine.
type cursor struct {
	reader *reader
	access storage.Access
	// Cursors that are far apart push each other's blocks out of the cache, so each holds on to its own.
	current, next *block
}

func (r *reader) Info() storage.Info { return r.object }

func (r *reader) Ranges(access storage.Access) (storage.Handle, error) {
	return &cursor{reader: r, access: access}, nil
}

func (r *reader) Stream() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(&cursor{reader: r, access: storage.Sequential}, 0, r.object.Size)), nil
}

func (c *cursor) Stat() (storage.Info, error) { return c.reader.object, nil }

func (c *cursor) Close() error {
	c.reader.series.cache.mutex.Lock()
	defer c.reader.series.cache.mutex.Unlock()
	c.hold(nil, nil)
	return nil
}

// hold takes two blocks, which may be nil, in the place of the cursor's. The caller holds the cache's mutex.
func (c *cursor) hold(current, next *block) {
	current.addHolders(1)
	next.addHolders(1)
	c.current.addHolders(-1)
	c.next.addHolders(-1)
	c.current, c.next = current, next
}

func (c *cursor) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	n := int(max(min(int64(len(p)), c.reader.object.Size-offset), 0))
	if err := c.fill(p[:n], offset); err != nil {
		return 0, err
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (c *cursor) fill(p []byte, offset int64) error {
	r := c.reader
	if c.access == storage.Random && len(p) >= randomBlockSize {
		return r.series.fetch(r.series.ctx, r.object, p, offset)
	}
	for len(p) > 0 {
		if s := r.spanAt(offset, c.access); c.current == nil || c.current.span != s {
			r.series.cache.move(c, s)
		}
		b := c.current
		if err := b.wait(); err != nil {
			return err
		}
		n := copy(p, b.data[offset-b.from:])
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

type block struct {
	span
	place   *list.Element
	holders int                      // the cache, cursors and its fetch
	led     [storage.Random + 1]bool // whether a read of each kind has fetched ahead from here

	done chan struct{} // closed once these are set
	data []byte
	err  error
}

// addHolders frees the block's buffer after its last holder. The caller holds the cache's mutex.
func (b *block) addHolders(n int) {
	if b == nil {
		return
	}
	if b.holders += n; b.holders == 0 && int64(len(b.data)) == b.series.cache.blockSize {
		b.series.cache.buffers.Put(new(b.data))
		b.data = nil
	}
}

// wait does not count on a Fetch to end at once when it is cancelled.
func (b *block) wait() error {
	select {
	case <-b.done:
		return b.err
	case <-b.series.ctx.Done():
		return b.series.ctx.Err()
	}
}

// Cache holds the blocks that were used last, and those on their way.
type Cache struct {
	Limit int64
	Ahead int64 // the most that is fetched beyond a Sequential read
	// Run, if set, is how many bytes in a row are fetched one block after another, for a server that sends a stream.
	Run int64

	blockSize int64
	buffers   sync.Pool // of whole blocks; fresh memory would cost as much as a fetch from a near server does

	mutex  sync.Mutex
	size   int64
	blocks map[*series]map[span]*block
	byUse  list.List // the latest first
}

// NewCache returns one that takes a share of memory, which is the limit of the queries that use it.
func NewCache(memory int64) *Cache {
	c := &Cache{Limit: min(memory/8, 256<<20), blockSize: largeBlock}
	if c.Limit < 8*largeBlock { // each worker also holds two blocks of its own
		c.Limit, c.blockSize = max(c.Limit/2, 4*smallBlock), smallBlock
	}
	c.Ahead = c.Limit / 4
	c.buffers.New = func() any { return new(hugepage.Make[byte](int(c.blockSize), int(c.blockSize))) }
	return c
}

// Size returns the bytes that the cache holds.
func (c *Cache) Size() int64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.size
}

// move gives a cursor a block, and starts on those that are likely to follow.
func (c *Cache) move(cursor *cursor, s span) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	b, access := cursor.next, cursor.access
	if b == nil || b.span != s {
		b = c.load(s)
	}
	cursor.hold(b, nil) // before other blocks push it out
	switch moved := access == storage.Sequential && s.series.advance(s); {
	case b.led[access] && !moved:
	case access == storage.Sequential:
		c.dropPassed(s)
		c.loadOnward(s)
	case s.from == 0 || s.to == s.object.Size && access == storage.Random:
		c.loadEnds(s, access)
	}
	b.led[access] = true
	cursor.hold(b, c.blocks[s.series][s.spanAt(s.to, access)])
}

// advance notes a Sequential read, and reports whether it is in a new place.
func (s *series) advance(read span) bool {
	from, to := read.start+read.from, read.start+read.to
	switch {
	case from > s.reached+secondEnd || to < s.reached-mostLag*s.cache.blockSize:
		s.begun, s.passed = from, nil
	case to <= s.reached: // a worker that lags
		return false
	}
	s.reached = to
	return true
}

// dropPassed frees the large blocks that every worker has left behind.
func (c *Cache) dropPassed(read span) {
	s := read.series
	for ; len(s.passed) > 0 && s.passed[0].start+s.passed[0].to < s.reached-mostLag*c.blockSize; s.passed = s.passed[1:] {
		if b := c.blocks[s][s.passed[0]]; b != nil {
			c.drop(b)
		}
	}
	if read.from > 0 {
		s.passed = append(s.passed, read)
	}
}

// loadOnward fetches as far ahead as the reads have come, so that a query that stops early wastes little.
func (c *Cache) loadOnward(s span) {
	ahead := min(s.series.reached-s.series.begun, c.Ahead)
	for range storage.RequestsAtOnce {
		r, offset := s.reader, s.to
		for r != nil && offset == r.object.Size {
			r, offset = r.next, 0
		}
		if r == nil {
			return
		}
		s = r.spanAt(offset, storage.Sequential)
		if ahead -= s.to - s.from; ahead < 0 {
			return
		}
		c.load(s)
	}
}

// loadEnds fetches the same end of the next objects.
func (c *Cache) loadEnds(s span, access storage.Access) {
	for r, n := s.next, 0; r != nil && n < storage.RequestsAtOnce; r, n = r.next, n+1 {
		if r.object.Size > 0 {
			c.load(r.spanAt(min(s.from, 1)*(r.object.Size-1), access))
		}
	}
}

func (c *Cache) load(s span) *block {
	if b := c.blocks[s.series][s]; b != nil {
		c.byUse.MoveToFront(b.place)
		return b
	}
	b := &block{span: s, done: make(chan struct{})}
	if b.err = s.series.ctx.Err(); b.err != nil {
		close(b.done)
		return b
	}
	for c.size += s.to - s.from; c.size > c.Limit; {
		c.drop(c.byUse.Back().Value.(*block))
	}
	if c.blocks == nil {
		c.blocks = map[*series]map[span]*block{}
	}
	if c.blocks[s.series] == nil {
		c.blocks[s.series] = map[span]*block{}
	}
	c.blocks[s.series][s], b.place = b, c.byUse.PushFront(b)
	b.addHolders(2)
	var before *block
	if c.Run > 0 && s.from%c.Run > 0 {
		before = c.blocks[s.series][s.spanAt(s.from-1, storage.Sequential)]
	}
	go func() {
		defer func() {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			b.addHolders(-1)
			close(b.done)
		}()
		if before != nil {
			<-before.done
		}
		if s.to-s.from == c.blockSize {
			b.data = *c.buffers.Get().(*[]byte)
		} else {
			b.data = make([]byte, s.to-s.from)
		}
		b.err = s.series.fetch(s.series.ctx, s.object, b.data, s.from)
	}()
	return b
}

// drop forgets a block. Whoever is waiting for it still gets it.
func (c *Cache) drop(b *block) {
	c.size -= b.to - b.from
	c.byUse.Remove(b.place)
	b.addHolders(-1)
	if delete(c.blocks[b.series], b.span); len(c.blocks[b.series]) == 0 {
		delete(c.blocks, b.series)
	}
}
