package records

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"
)

// DefaultSplitSize lets a window and the positions of its fields share the L2 cache.
const DefaultSplitSize = 128 << 10

type scan struct {
	*dataset
	ctx       context.Context
	cancel    context.CancelFunc
	options   format.ScanOptions
	newParser func() Parser
	// Schema inference may change the dataset's columns while the scan runs.
	scanned      []format.Column
	converts     []infer.Reading
	buffers      chan []byte
	longestWhole int64 // see wholeLimit

	failed chan struct{} // closed once no more splits are worth claiming
	fail   func()

	feeding sync.WaitGroup

	claiming sync.Mutex
	splits   int
	current  int             // in options.Files
	offset   int64           // of the next range
	chunks   chan chunk      // nil until a part is being fed
	slow     <-chan struct{} // of that part, until an empty chunk has told of it
	last     *handover       // of the latest split, if it is in the current file
	ending   *handover       // of the latest split that ended a file or range

	tally tally
}

// split is a claimed part of a file: a range, a chunk or all of it.
type split struct {
	chunk
	number, file int
	from, to     int64
	whole        bool
	before, own  *handover
}

// handover is what a split leaves for the next one in its file.
type handover struct {
	done  chan struct{} // closed once the rest is set
	rest  Window
	tried int // how much of rest a parser has already found incomplete
	err   error

	open   *OpenQuote      // if set, rest awaits a closing quote
	middle *input.Overflow // what has followed rest meanwhile
}

func (h *handover) size() int {
	if h.open == nil {
		return len(h.rest.Data)
	}
	return len(h.rest.Data) + h.middle.Len()
}

func (d *dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	return d.ScanWith(ctx, options, d.Spec.Parsers.NewParser), nil
}

func (d *dataset) ScanWith(ctx context.Context, options format.ScanOptions, newParser func() Parser) format.Scan {
	return d.newScan(ctx, options, newParser)
}

// Read has one parser read a part from start to end, and drops its rows.
func (p *Part) Read(ctx context.Context, parser Parser) (err error) {
	p.DependOnAll()
	d := &dataset{Spec: Spec{Parts: []Part{*p}, Carries: true}}
	s := d.newScan(ctx, format.ScanOptions{Replay: true, Warnings: new(format.Warnings)}, func() Parser { return parser })
	r := s.newReader()
	defer r.Close()
	for _, _, ok := r.Next(); ok; _, _, ok = r.Next() {
		if _, err = r.Read(func(int, vector.Loader) error { return nil }); err != nil {
			break
		}
	}
	return cmp.Or(err, s.Close())
}

func (d *dataset) newScan(ctx context.Context, options format.ScanOptions, newParser func() Parser) *scan {
	options.SplitSize, options.BatchSize = cmp.Or(options.SplitSize, DefaultSplitSize), cmp.Or(options.BatchSize, format.BatchSize)
	options.Files = format.Listed(options.Files, len(d.Spec.Parts))
	s := &scan{dataset: d, options: options, newParser: newParser, buffers: make(chan []byte, 2*feedDepth), failed: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.longestWhole = s.wholeLimit()
	s.fail = sync.OnceFunc(func() { close(s.failed) })
	d.mu.Lock()
	defer d.mu.Unlock()
	s.scanned, s.converts = slices.Clone(d.Schema), slices.Clone(d.Readings)
	return s
}

func (s *scan) Splits() int {
	var splits int64
	size := int64(s.options.SplitSize)
	for _, file := range s.options.Files {
		part := &s.Spec.Parts[file]
		if !part.Seekable() {
			return -1
		}
		from, to := s.bounds(part)
		splits += (max(to-from, 0) + size - 1) / size
	}
	return int(splits)
}

// bounds returns the range of a seekable part in which the scan's records start.
func (s *scan) bounds(part *Part) (from, to int64) {
	return max(s.options.From, part.Start), cmp.Or(s.options.To, part.Size)
}

// claim returns the next split. After cancellation it gives one that fails, so
// that the input never seems to have ended.
func (s *scan) claim() (next split, ok bool) {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	for s.current < len(s.options.Files) {
		select {
		case <-s.failed:
			return split{}, false
		default:
		}
		next = split{number: s.splits, file: s.options.Files[s.current], before: s.last}
		part, isLast := &s.Spec.Parts[next.file], false
		switch {
		case s.ctx.Err() != nil:
			next.err = s.ctx.Err()
		case s.options.Sample:
			isLast = true
		case part.Seekable():
			from, to := s.bounds(part)
			if next.from = max(s.offset, from); next.from >= to {
				s.current++
				continue
			}
			next.to = min(next.from+int64(s.options.SplitSize), to)
			s.offset, isLast = next.to, next.to == to
		case s.isReadWhole(part):
			next.whole, isLast = true, true
		default:
			if next.chunk, ok = s.nextChunk(part); !ok {
				continue
			}
			isLast = next.last
		}
		if !next.whole {
			next.own = s.newHandover()
		}
		s.splits, s.last = s.splits+1, next.own
		if isLast {
			s.current, s.offset, s.chunks, s.last, s.ending = s.current+1, 0, nil, nil, next.own
		}
		if next.err != nil {
			s.fail()
		}
		return next, true
	}
	return split{}, false
}

func (s *scan) newHandover() *handover {
	if !s.Spec.Carries {
		return nil
	}
	return &handover{done: make(chan struct{})}
}

func (s *scan) nextChunk(part *Part) (c chunk, ok bool) {
	if s.chunks == nil {
		chunks := make(chan chunk, feedDepth)
		s.chunks, s.slow = chunks, part.Slow()
		s.feeding.Go(func() { s.feed(part, chunks) })
	}
	select {
	case c = <-s.chunks:
		return c, true
	case <-s.slow: // a task that ends lets go of the rows that were held back
		s.slow = nil
		return chunk{}, true
	case <-s.ctx.Done():
	case <-s.failed:
	}
	return chunk{}, false
}

// Close tells the user what was left out, unless the query is to run again.
func (s *scan) Close() error {
	s.cancel()
	s.feeding.Wait() // so that no file stays open
	t := &s.tally
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, overflow := range t.overflows {
		overflow.Close()
	}
	if t.conflicted {
		return nil
	}
	warnings := format.Warnings{Notices: slices.Sorted(maps.Keys(t.notices)), Skipped: t.skipped, Unused: t.unused}
	if t.skipped > 0 && !s.options.Speculative {
		// The query's own context may have ended with the query.
		warnings.FirstSkipped = s.located(context.WithoutCancel(s.ctx), t.firstPlace, t.firstErr).Error()
	}
	if end := s.ending; end != nil && isClosed(end.done) && len(end.rest.Data) > 0 {
		warnings.Unused = s.options.To - end.rest.Offset
	}
	if t.notices, t.skipped = nil, 0; s.options.Warnings == nil {
		warnings.Tell(s.Spec.Notice)
	} else {
		*s.options.Warnings = warnings
	}
	return nil
}

func (s *scan) located(ctx context.Context, place infer.Place, err error) error {
	if s.options.Speculative {
		return err
	}
	return s.dataset.located(ctx, place, err)
}

// tally is what a scan has to tell when it ends.
type tally struct {
	mu         sync.Mutex
	notices    map[string]bool
	skipped    int
	firstPlace infer.Place
	firstErr   error
	conflicted bool
	unused     int64             // by a Growing scan: the most that any window which reaches the end has left
	overflows  []*input.Overflow // to close
}

func (t *tally) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

func (t *tally) notice(text string) {
	t.update(func() {
		if t.notices == nil {
			t.notices = map[string]bool{}
		}
		t.notices[text] = true
	})
}

func (t *tally) skip(count int, w *Window, first *Fault) {
	t.update(func() {
		if t.skipped == 0 || t.firstPlace.Compare(infer.Place{File: w.File, Offset: w.Offset + int64(first.At)}) > 0 {
			t.firstPlace, t.firstErr = w.place(first.At), first.Err
		}
		t.skipped += count
	})
}
