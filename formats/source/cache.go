package source

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/vector"
)

// CachedScan does some work on the input splits of files, unless a cache has its output.
//
//  1. A file of lines is a chain of ranges. Each is looked up by its start, and tells where the next starts.
//     None takes the end of the file for final, so all stay valid when the file grows.
//  2. What they leave over, or all of any other file, is one last split, which is looked up by the file's size too.
//  3. An entry is used only if the file passes the checksums of all that the work read.
//  4. An entry repeats the warnings of its split, or its conflict with an inferred type. No other failure is kept.
//  5. The ranges of an append-only file are merged into one.
type CachedScan struct {
	rangeSize int64 // 0 for the usual
	files     []*input.File
	extents   []format.Extent
	keys      func(file int) (key cache.Key, perFile, ok bool)
	values    func(file int) []vector.Value // of the PerFile columns that are used
}

const (
	usualRangeSize = 64 << 20
	// rangesPerLeast makes the size below which the end of a file is mapped anew each time, so that its chain stays short.
	rangesPerLeast = 64
)

// Pass is the work on one file.
type Pass struct {
	Key     int // what else the output depends on
	Workers int // that may check the file's bytes
	// Run does the work on a split, and returns its output, or nil if that is not worth keeping.
	// The splits of its scan are numbered from first, and it returns the number that follows theirs.
	Run func(split InputSplit, first int64, warnings *Warnings) (output []byte, next int64, err error)
	// Reuse takes the output of an earlier Run.
	Reuse func(output []byte) error
	// Merge makes one output of those of consecutive ranges. It may return nil.
	Merge func(output, later []byte) ([]byte, error)
}

// A cached is the entry of one split.
type cached struct {
	Checksums input.Checksums
	Output    []byte
	End, Next int64 // where the next split starts, and its first number

	Warnings     Warnings
	TypeError    *TypeError
	TypeConflict *format.TypeConflict
	// These name a file and a line, so they hold only for the same path and the same bytes before the split.
	Path   string
	Before cache.Key
}

func (c *cached) conflict() error {
	switch {
	case c.TypeError != nil:
		return c.TypeError
	case c.TypeConflict != nil:
		return c.TypeConflict
	}
	return nil
}

// A chain is the splits of a file so far.
type chain struct {
	Pass
	ctx      context.Context
	file     *input.File
	key      cache.Key
	hasKey   bool
	from     int64
	first    int64
	before   cache.Key
	warnings Warnings
	merged   *cached // all the ranges so far, of an append-only file
}

// IsAppendOnly reports whether a file is being followed, so that all its output is worth keeping.
func (s *CachedScan) IsAppendOnly(file int) bool { return s.files[file].AppendOnly != nil }

// File does the work on one file, and returns its warnings. It may be called for several at once.
func (s *CachedScan) File(ctx context.Context, file int, pass Pass) (_ Warnings, err error) {
	c := &chain{Pass: pass, ctx: ctx, file: s.files[file]}
	reading, perFile, ok := s.keys(file)
	c.key, c.hasKey = keyOf(valueCodec(), &struct {
		Reading cache.Key
		Pass    int
		Values  []vector.Value
	}{reading, pass.Key, s.values(file)})
	c.hasKey = c.hasKey && ok && c.file.Cache() != nil
	size, step := c.file.Size, cmp.Or(s.rangeSize, usualRangeSize)
	least := step / rangesPerLeast
	if c.file.AppendOnly != nil {
		least = 0
	}
	for to := int64(0); err == nil && c.hasKey && perFile && s.extents[file].Lines && c.from < size; {
		var reused bool
		if reused, err = c.reuse(false); reused {
			continue
		}
		if to >= size || size-c.from < least {
			break
		}
		to = min(max(to, c.from)+step, size)
		err = c.run(InputSplit{Files: []int{file}, From: c.from, To: to, Growing: true})
	}
	if err == nil && (c.from < size || size == 0) {
		var reused bool
		last := InputSplit{Files: []int{file}}
		if c.from > 0 {
			last.From, last.To = c.from, size
		}
		if reused, err = c.reuse(true); !reused {
			err = c.run(last)
		}
	}
	return c.warnings, cmp.Or(c.file.CheckReads(), err)
}

func (c *chain) keyAt(from, first int64, last bool) cache.Key {
	parts := struct {
		File              cache.Key
		Mark              string
		From, First, Size int64
	}{c.key, c.file.Mark(last), from, first, -1}
	if last {
		parts.Size = c.file.Size
	}
	key, _ := keyOf(valueCodec(), &parts)
	return key
}

// reuse takes the next split from the cache, if it can.
func (c *chain) reuse(last bool) (reused bool, err error) {
	e := new(cached)
	switch {
	case !c.hasKey, valueCodec().Unpack(c.file.Cache().Get(c.keyAt(c.from, c.first, last)), e) != nil:
		return false, nil
	case e.Path != "" && (e.Path != c.file.Path || e.Before != c.before), !c.file.Passes(c.ctx, e.Checksums, c.Workers):
		return false, nil
	case e.conflict() != nil:
		return true, e.conflict()
	}
	if err := cmp.Or(c.ctx.Err(), c.Reuse(e.Output)); err != nil {
		return true, err
	}
	if c.from == 0 && !last && c.file.AppendOnly != nil {
		c.merged = e
	}
	c.advance(e)
	return true, nil
}

func (c *chain) advance(e *cached) {
	c.from, c.first = e.End, e.Next
	if c.warnings.Add(e.Warnings); c.file.AppendOnly == nil {
		sums := e.Checksums
		if sums.Blocks != nil {
			sums.Version = ""
		}
		c.before, _ = keyOf(valueCodec(), &struct {
			Before cache.Key
			Sums   input.Checksums
		}{c.before, sums})
	}
}

// run does the work on a split, and keeps what comes of it.
func (c *chain) run(split InputSplit) (err error) {
	recording, e, to := c.file.Record(), new(cached), cmp.Or(split.To, c.file.Size)
	defer recording.Stop()
	e.Output, e.Next, err = c.Run(split, c.first, &e.Warnings)
	if e.End = to; split.Growing {
		e.End -= e.Warnings.Unused
	}
	e.TypeError, _ = errors.AsType[*TypeError](err)
	if _, ok := errors.AsType[*format.TypeConflict](err); ok {
		e.TypeConflict = &format.TypeConflict{Reason: err.Error()}
	}
	if err != nil && e.conflict() == nil {
		return err
	}
	if err != nil || e.Warnings.Skipped > 0 || len(e.Warnings.Notices) > 0 {
		e.Path, e.Before = c.file.Path, c.before
	}
	// A last line that is still being written has been left out, though it may count next time.
	keeps := c.hasKey && (err != nil || e.Output != nil && (e.End > c.from || !split.Growing)) && (split.Growing || !c.file.Unfinished())
	if keeps {
		var failure error
		if e.Checksums, failure = recording.Checksums(split.From, to); failure == nil {
			err = cmp.Or(err, c.keep(e, !split.Growing))
		}
	}
	c.advance(e)
	return err
}

func (c *chain) keep(e *cached, last bool) error {
	from, first := c.from, c.first
	if m := c.merged; m != nil && m.End == from && !last && e.conflict() == nil && e.Checksums.Size == 0 {
		output, err := c.Merge(m.Output, e.Output)
		if err != nil || output == nil {
			return err
		}
		m.Output, m.End, m.Next, m.Path = output, e.End, e.Next, cmp.Or(m.Path, e.Path)
		m.Warnings.Add(e.Warnings)
		e, from, first = m, 0, 0
	}
	if from == 0 && !last && c.file.AppendOnly != nil {
		c.merged = e
	}
	if data, err := valueCodec().Pack(e); err == nil {
		c.file.Cache().Put(c.keyAt(from, first, last), data)
	}
	return nil
}

// inferWithCache is the format.InferenceRunner of a table that IsCached.
func (t *Table) inferWithCache(ctx context.Context, job format.InferenceJob, workers int) ([]any, error) {
	s := &CachedScan{rangeSize: t.rangeSize, files: t.Inputs, extents: job.Extents(), keys: fileKeys(cache.Key{}, job), values: func(int) []vector.Value { return nil }}
	if len(s.extents) != len(s.files) {
		return format.InferenceRunner(nil).RunInference(ctx, job, workers)
	}
	findings := make([][]any, len(s.files))
	unpack := func(output []byte) (found any, err error) {
		err = valueCodec().Unpack(output, &found)
		return found, err
	}
	err := s.EachFile(nil, workers, func(file, workers int) error {
		_, err := s.File(ctx, file, Pass{
			Key: file, Workers: workers, // the findings tell in which file each example is
			Run: func(split InputSplit, _ int64, warnings *Warnings) ([]byte, int64, error) {
				found, err := job.Observe(ctx, ScanOptions{InputSplit: split, Workers: workers, Warnings: warnings})
				if *warnings = (Warnings{Unused: warnings.Unused}); err != nil {
					return nil, 0, err
				}
				findings[file] = append(findings[file], found)
				output, _ := valueCodec().Pack(&found) // or it is not kept
				return output, 0, nil
			},
			Reuse: func(output []byte) error {
				found, err := unpack(output)
				findings[file] = append(findings[file], found)
				return err
			},
			Merge: func(output, later []byte) ([]byte, error) {
				found, err := unpack(output)
				more, errMore := unpack(later)
				if err := cmp.Or(err, errMore); err != nil {
					return nil, err
				}
				return valueCodec().Pack(new(job.Merge(found, more)))
			},
		})
		return err
	})
	return slices.Concat(findings...), err
}

// EachFile calls do for some files, or for all if that is nil, as many at once as there are workers.
// It tells each how many it may use, and returns the error of the first file that fails.
func (s *CachedScan) EachFile(files []int, workers int, do func(file, workers int) error) error {
	files = format.Listed(files, len(s.files))
	atOnce := workers
	if slices.ContainsFunc(s.files, func(f *input.File) bool { return !f.FitsSideBySide(workers) }) {
		atOnce = 1
	}
	return storage.EachOf(atOnce, len(files), func(i int) error {
		if s.files[files[i]].Seekable() {
			return do(files[i], workers)
		}
		return do(files[i], workers/min(atOnce, len(files)-i)) // each has a decompressor, and they should all be busy
	})
}
