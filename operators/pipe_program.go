package operators

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/system/process"
	"github.com/mrql/mrql/vector"
)

// A program is the process of one task.
//
//  1. A goroutine serves each of its three pipes, so neither side can block the other for good.
//  2. The worker takes output whenever it waits to give input, and alone emits rows.
//  3. The channels have no buffer. So once one end has taken a chunk, it is done with the chunk before.
type program struct {
	*process.Process
	mapper  PipeMapper
	ctx     *Context
	decoder *lineDecoder
	ticker  *time.Ticker
	exited  chan struct{} // nil once the worker has seen that

	input, output chan []byte // whole lines; each is nil once it has ended
	deaf          atomic.Bool // it has closed its input
	stopped       chan struct{}
	serving       sync.WaitGroup

	// These are set before output is closed.
	unended []byte // a last line without a line break
	readErr error

	log []string // the last lines of standard error, once it is stopped
}

const (
	outputChunk           = 256 << 10
	logLines, logLineSize = 20, 4096
	// pauseInterval is how often a worker that waits for a program offers its slot to other jobs.
	pauseInterval = 20 * time.Millisecond
)

func (m PipeMapper) start(ctx *Context, decoder *lineDecoder, isMap bool) (*program, error) {
	started, err := process.Start(ctx.Context, m.Command, m.workingFolder(ctx), m.environment(*ctx.Input, isMap))
	if err != nil {
		return nil, cmp.Or(ctx.Context.Err(), fmt.Errorf("the program %s cannot start: %w", m.quoted(), err))
	}
	input, output := make(chan []byte), make(chan []byte)
	p := &program{
		Process: started, mapper: m, ctx: ctx, decoder: decoder, ticker: time.NewTicker(pauseInterval), exited: started.Exited,
		input: input, output: output, stopped: make(chan struct{}),
	}
	decoder.line = 0
	p.serving.Go(func() { p.writeInput(input) })
	p.serving.Go(func() { p.readOutput(output, vector.ValueLimit(ctx)) })
	p.serving.Go(p.readLog)
	return p, nil
}

// writeInput drops what a program does not want. Its exit status tells whether that was a failure.
func (p *program) writeInput(chunks <-chan []byte) {
	for chunk := range chunks {
		if !p.deaf.Load() {
			_, err := p.Stdin.Write(chunk)
			p.deaf.Store(err != nil)
		}
	}
	_ = p.Stdin.Close() // it may be closed already
}

func (p *program) readOutput(chunks chan<- []byte, longest int) {
	defer close(chunks)
	for data, other := p.decoder.chunks[0][:0], p.decoder.chunks[1]; ; {
		data = slices.Grow(data, outputChunk)
		had := len(data)
		n, err := p.Stdout.Read(data[had:cap(data)])
		data = data[:had+n]
		if last := bytes.LastIndexByte(data[had:], '\n'); last >= 0 {
			select {
			case chunks <- data[:had+last+1]:
			case <-p.stopped:
				return
			}
			data, other = append(other[:0], data[had+last+1:]...), data
		}
		switch {
		case len(data) > longest:
			p.readErr = fmt.Errorf("printed a line of over %d MB", longest>>20)
		case errors.Is(err, io.EOF):
			p.unended, p.decoder.chunks = data, [2][]byte{data, other}
		case err != nil:
			p.readErr = fmt.Errorf("cannot be read: %w", err)
		default:
			continue
		}
		return
	}
}

func (p *program) readLog() {
	defer p.Stderr.Close() //nolint:errcheck // it is only read
	reader, continues := bufio.NewReaderSize(p.Stderr, logLineSize), false
	for {
		line, more, err := reader.ReadLine()
		if err != nil {
			return
		}
		if text := string(line); !continues && !p.report(text) && strings.TrimSpace(text) != "" {
			p.log = append(p.log[max(len(p.log)+1-logLines, 0):], text)
		}
		continues = more
	}
}

// report carries out a line of standard error that sets a counter or the status, and reports whether it is one.
func (p *program) report(line string) bool {
	if status, ok := strings.CutPrefix(line, "reporter:status:"); ok {
		p.ctx.Reporter.SetStatus(strings.TrimSpace(status))
		return true
	}
	counter, ok := strings.CutPrefix(line, "reporter:counter:")
	parts := strings.Split(strings.TrimSpace(counter), ",")
	if !ok || len(parts) != 3 {
		return false
	}
	amount, err := strconv.ParseInt(strings.TrimSpace(parts[2]), 10, 64)
	if err == nil {
		p.ctx.Reporter.Count(parts[0], parts[1], amount)
	}
	return err == nil
}

// write borrows some lines until the next call returns.
func (p *program) write(lines []byte) error {
	for {
		if sent, err := p.step(lines); sent || err != nil {
			return err
		}
	}
}

// finish ends the input, and emits the rest of the output.
func (p *program) finish() error {
	for p.endInput(); !p.ended(); {
		if _, err := p.step(nil); err != nil {
			return err
		}
	}
	if len(p.unended) > 0 {
		if err := p.emit(append(p.unended, '\n')); err != nil {
			return err
		}
	}
	if p.stop(); len(p.log) > 0 {
		p.ctx.Reporter.keepLog(p.mapper.quoted(), Log{p.ctx.Input.Number, p.indentedLog()})
	}
	return p.ctx.Context.Err()
}

// step waits for one thing to happen, and reports whether that was the sending of the lines, unless they are nil.
func (p *program) step(lines []byte) (sent bool, err error) {
	input := p.input
	if lines == nil {
		input = nil
	}
	select {
	case input <- lines:
		return true, nil
	case chunk, ok := <-p.output:
		if ok {
			return false, p.emit(chunk)
		}
		if p.output = nil; p.readErr != nil {
			return false, p.failure(p.readErr.Error())
		}
	case <-p.exited:
		if p.exited = nil; p.Err != nil {
			return false, cmp.Or(p.ctx.Context.Err(), fmt.Errorf("%w%s", p.failure("failed with "+p.Err.Error()), p.mapper.advice(p.mapper.workingFolder(p.ctx))))
		}
	case <-p.ticker.C:
	}
	if p.ended() {
		_ = p.Stdin.Close() // a child that is left may hold it open without reading
	}
	return false, p.ctx.Err()
}

func (p *program) ended() bool { return p.output == nil && p.exited == nil }

func (p *program) emit(lines []byte) error {
	err := p.decoder.decode(lines)
	if malformed, ok := errors.AsType[*malformedLine](err); ok {
		return p.failure(malformed.Error())
	}
	return err
}

func (p *program) failure(what string) error {
	p.stop()
	if file := p.ctx.Input.File; file != "" {
		what = "on '" + file + "' " + what
	}
	if len(p.log) > 0 {
		what += "\nits standard error ends with:" + p.indentedLog()
	}
	return fmt.Errorf("the program %s %s", p.mapper.quoted(), what)
}

func (p *program) indentedLog() string {
	var text strings.Builder
	for _, line := range p.log {
		text.WriteString("\n  " + escape.Printable(strings.ReplaceAll(line, "\t", "  ")))
	}
	return text.String()
}

func (p *program) endInput() {
	if p.input != nil {
		close(p.input)
		p.input = nil
	}
}

// stop ends the process before its input, which it could otherwise take for whole.
func (p *program) stop() {
	select {
	case <-p.stopped:
		return
	default:
	}
	close(p.stopped)
	p.ticker.Stop()
	p.Stop()
	p.endInput()
	p.serving.Wait()
}
