package records

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// A rest of over longRest bytes is parsed again only once it has doubled, so
// that a record across many splits does not take quadratic time.
const longRest = 256 << 10

const briefWait = 200 * time.Microsecond

type reader struct {
	*scan
	parser Parser
	meter  *interrupt.Meter
	ranges rangeReader
	split  split
	window Window
	joined []byte

	sequence []int32 // 0, 1, 2, ...
	batch    []int32 // the window's rows that are being emitted
	picked   []int32
	texts    *infer.Texts
	direct   infer.Texts // whose vector is the caller's
}

func (s *scan) NewReader() format.Reader { return s.newReader() }

func (s *scan) newReader() *reader {
	meter := interrupt.NewMeter(s.ctx)
	return &reader{scan: s, parser: s.newParser(), meter: meter, ranges: rangeReader{meter: meter}, texts: newTexts()}
}

func (r *reader) Close() { r.ranges.close() }

func (r *reader) Next() (number, file int, ok bool) {
	r.split, ok = r.claim()
	return r.split.number, r.split.file, ok
}

func (r *reader) Read(emit func(int, vector.Loader) error) (size int64, err error) {
	if part := &r.Spec.Parts[r.split.file]; r.options.Sample && int64(len(part.Head)) > part.Start {
		r.window = part.Sample(r.split.file)
		return 0, r.emitRows(r.parser.Parse(r.window), emit)
	} else if r.options.Sample {
		return 0, nil
	}
	if r.split.whole {
		return r.readWhole(emit)
	}
	size = r.split.to - r.split.from + int64(len(r.split.window.Data))
	result, fault := r.parse()
	if own := r.split.own; own != nil {
		own.err = fault
		close(own.done)
	}
	// The rows before a fault go out first, as they would from smaller splits.
	if err = r.emitRows(result, emit); err == nil {
		err = fault
	}
	if err != nil {
		r.fail()
	}
	if _, conflicted := errors.AsType[*format.TypeConflict](err); conflicted {
		r.tally.update(func() { r.tally.conflicted = true })
	}
	if r.split.window.Data != nil {
		r.returnBuffer(r.split.window.Data)
	}
	return size, err
}

// parse cuts the split into rows, and fills in its handover.
func (r *reader) parse() (result Result, err error) {
	defer interrupt.Recover(&err)
	part := &r.Spec.Parts[r.split.file]
	r.window, err = r.split.window, r.split.err
	if r.split.to > 0 {
		r.window, err = r.ranges.window(part, r.split.from, r.split.to, &r.options.InputSplit)
	}
	if data := r.window.Data; r.window.Final && r.options.Growing {
		whole := part.Cutter(r.meter)(data)
		r.window.Data, r.window.Final = data[:whole], false
		r.tally.update(func() { r.tally.unused = max(r.tally.unused, r.options.To-r.window.Offset-int64(whole)) })
	} else if r.window.Final && len(data) > 0 && !IsLineEnd(data[len(data)-1]) && part.Unfinished() {
		r.window.Data = data[:wholeLines(data)]
	}
	r.window.File, r.window.Reread = r.split.file, func(parser Parser) error { return part.Read(r.ctx, parser) }
	r.window.prepare()
	before, parsed := r.split.before, false
	if before != nil {
		if parsed = err == nil && !isClosed(before.done); parsed {
			result = r.parseWindow()
		}
		// The wait is mostly shorter than it takes to put a thread to sleep and wake it.
		for start := time.Now(); !isClosed(before.done) && time.Since(start) < briefWait; {
			runtime.Gosched()
		}
		select {
		case <-before.done:
		case <-r.ctx.Done():
			return Result{}, r.ctx.Err()
		}
		if before.err != nil {
			return Result{}, before.err
		}
	}
	if err != nil {
		return Result{}, err
	}
	if before != nil && len(before.rest.Data) > 0 {
		if longest, tooLong := part.longest(); before.size() > longest {
			start := infer.Place{File: r.split.file, Offset: before.rest.Offset, Line: before.rest.line}
			return Result{}, r.located(r.ctx, start, fmt.Errorf("a quote may never be closed: %w", tooLong()))
		}
		if waits, err := r.awaitQuote(before); waits || err != nil {
			return Result{}, err
		}
		if parsed = false; !r.join(before) {
			return Result{}, nil
		}
	}
	if !parsed {
		result = r.parseWindow()
	}
	if result.Fault != nil {
		return result, r.located(r.ctx, r.window.place(result.Fault.At), result.Fault.Advised())
	}
	if rest := r.window.Data[result.Used:]; len(rest) > 0 {
		place := r.window.place(result.Used)
		r.split.own.rest, r.split.own.tried = Window{Data: bytes.Clone(rest), Offset: place.Offset, line: place.Line}, len(rest)
	}
	if own := r.split.own; result.Open != nil {
		own.open, own.middle = result.Open, part.NewOverflow()
		r.tally.update(func() { r.tally.overflows = append(r.tally.overflows, own.middle) })
	}
	return result, nil
}

func (r *reader) parseWindow() Result {
	w := r.window
	w.Meter = r.meter
	return r.parser.Parse(w)
}

// awaitQuote puts the window aside, and reports that, if a quote that was left open stays so.
func (r *reader) awaitQuote(before *handover) (waits bool, err error) {
	if before.open == nil {
		return false, nil
	}
	fault, data, own := before.open.AtEnd, r.window.Data, r.split.own
	switch {
	case before.open.Closes(data):
		before.rest.Data, err = before.middle.MoveTo(withRoom(before.rest.Data, before.middle.Len()+len(data)+infer.Spare))
		return false, err
	case r.window.Final:
	case before.size()+len(data) >= before.open.Within:
		fault = before.open.TooFar
	default:
		before.middle.Add(data)
		own.rest, own.tried, own.open, own.middle = before.rest, before.tried, before.open, before.middle
		return true, nil
	}
	before.rest.File = r.split.file
	return false, r.located(r.ctx, before.rest.place(fault.At), fault.Advised())
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// join puts what the split before left over ahead of the window. It reports
// whether that is worth parsing, and otherwise hands all of it on.
func (r *reader) join(before *handover) bool {
	rest, data := before.rest, r.window.Data
	long := len(rest.Data) > longRest
	if !r.window.Final && (len(data) == 0 || long && len(rest.Data)+len(data) < 2*before.tried) {
		rest.Data = append(withRoom(rest.Data, len(data)), data...)
		r.split.own.rest, r.split.own.tried = rest, before.tried
		return false
	}
	if r.window.Offset, r.window.line = rest.Offset, rest.line; long {
		r.window.Data = append(withRoom(rest.Data, len(data)+infer.Spare), data...)
		return true
	}
	r.joined = append(append(withRoom(r.joined[:0], len(rest.Data)+len(data)+infer.Spare), rest.Data...), data...)
	r.window.Data = r.joined
	return true
}

func (r *reader) emitRows(result Result, emit func(int, vector.Loader) error) error {
	if result.Skipped > 0 {
		r.tally.skip(result.Skipped, &r.window, result.FirstSkipped)
		if first := result.FirstSkipped; !r.Spec.IgnoreErrors && r.options.InOrder && r.Spec.Parts[r.window.File].IsSlow() { // the count may be long in coming
			r.Spec.Notice(r.located(r.ctx, r.window.place(first.At), first.Err).Error() + ", and is skipped")
		}
	}
	for _, notice := range result.Notices {
		r.tally.notice(r.path(r.window.File) + ": " + notice)
	}
	if len(r.sequence) < result.Rows {
		r.sequence = vector.Sequence(r.sequence, 0, result.Rows+result.Rows/4)
	}
	rows := r.sequence[:result.Rows]
	if r.Spec.IgnoreErrors {
		rows = r.dropRefused(rows)
	}
	// Batches of one size leave no short one at the end.
	batches := (len(rows) + r.options.BatchSize - 1) / r.options.BatchSize
	for ; batches > 0; batches-- {
		size := (len(rows) + batches - 1) / batches
		r.batch, rows = rows[:size], rows[size:]
		if err := emit(size, r); err != nil {
			if e, ok := errors.AsType[*vector.RowError](err); ok && e.Row >= 0 && e.Row < size {
				return r.located(r.ctx, r.place(r.batch[e.Row]), e.Err)
			}
			return err
		}
	}
	return nil
}

func (r *reader) place(row int32) infer.Place { return r.window.place(r.parser.Start(int(row))) }

// dropRefused returns the rows whose cells fit the declared types.
func (r *reader) dropRefused(rows []int32) []int32 {
	var values vector.Vector
	for column := range r.converts {
		reading := &r.converts[column]
		if !reading.Declared || reading.Type.Kind == vector.Varchar || r.scanned[column].Inferred {
			continue
		}
		var refused []int32
		r.parser.Cells(column, rows, r.texts)
		reading.Convert(&values, r.texts, func(i int) bool {
			if refused = append(refused, rows[i]); len(refused) == 1 {
				err := fmt.Errorf("column %s: %s is not a %s", format.Printable(r.scanned[column].Name), format.Quote(string(r.texts.Text(i))), reading.Type)
				r.tally.skip(1, &r.window, &Fault{At: r.parser.Start(int(rows[i])), Err: err})
			} else {
				r.tally.update(func() { r.tally.skipped++ })
			}
			return true
		})
		if len(refused) > 0 {
			rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool {
				_, found := slices.BinarySearch(refused, row)
				return found
			})
		}
	}
	return rows
}

// Load converts rows of the batch that is being emitted.
func (r *reader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	wanted := r.batch
	if rows != nil {
		r.picked = vector.Resize(r.picked, len(rows))
		for i, row := range rows {
			r.picked[i] = r.batch[row]
		}
		wanted = r.picked
	}
	switch column {
	case PositionColumn:
		r.loadPositions(wanted, scratch)
		return scratch, nil
	case TextColumn:
		r.loadTexts(wanted, scratch)
		return scratch, nil
	}
	if extra := column - len(r.converts); extra >= 0 {
		values, ok := r.parser.(ValueParser)
		if !ok {
			r.direct.Vector = scratch
			r.parser.Cells(r.options.Texts[extra].From, wanted, &r.direct)
		} else if fault := values.Values(extra, wanted, scratch); fault != nil {
			return nil, r.located(r.ctx, r.window.place(fault.At), fault.Advised())
		}
		return scratch, nil
	}
	reading, texts := &r.converts[column], r.texts
	if r.Spec.Rules == nil || reading.Type.Kind == vector.Varchar {
		r.direct.Vector, texts = scratch, &r.direct
	}
	r.parser.Cells(column, wanted, texts)
	if r.Spec.Rules == nil {
		return scratch, nil
	}
	refused := -1
	reading.Convert(scratch, texts, func(row int) bool {
		refused = row
		return false
	})
	if refused >= 0 {
		return nil, r.refusal(column, wanted[refused], texts.Text(refused))
	}
	return scratch, nil
}

func (r *reader) refusal(column int, row int32, text []byte) error {
	c := r.scanned[column]
	cell := format.Cell{File: r.Spec.Parts[r.window.File].Path, Line: r.line(r.ctx, r.place(row)), Column: c.Name, Text: string(text)}
	switch {
	case c.Inferred:
		r.tally.update(func() { r.tally.conflicted = true })
		return &format.TypeError{Cell: cell, Guess: c.Type}
	case r.converts[column].Declared:
		return cell.Errorf(" is not a %s; %s", c.Type, cmp.Or(r.Spec.Advice[c.Name], r.converts[column].Advice()))
	}
	return cell.Errorf(" is not a %s, so the file has changed since it was first read", c.Type)
}
