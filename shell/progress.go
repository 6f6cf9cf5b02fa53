package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/clipperhouse/displaywidth"
	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/messages/escape"
)

// barDelay is how long a statement runs, and the terminal is quiet, before the bar appears.
const barDelay = time.Second

// watch shows the progress of the statement that runs under the returned context, until stop.
func (c *Console) watch(ctx context.Context) (_ context.Context, stop func()) {
	if c.Err.Kind != Terminal || c.Dumb {
		return ctx, func() {}
	}
	m := meter{started: time.Now()}
	m.seen = m.started
	c.mutex.Lock()
	c.lastWrite, c.wroteToPipe = m.started, false
	c.mutex.Unlock()
	report := func(p mrql.Progress) {
		if !c.mutex.TryLock() { // a write may wait for long
			return
		}
		defer c.mutex.Unlock()
		now := time.Now()
		m.update(p, now)
		// What reads a pipe may print at any time once it has been given something.
		if !c.lent && !c.wroteToPipe && !c.midLine && now.Sub(c.lastWrite) >= barDelay {
			width, _ := c.Err.size()
			c.barShown = true
			_, _ = io.WriteString(c.Err, "\r"+m.line(cmp.Or(width, 80)-1)+"\x1b[K\r")
		}
	}
	return mrql.WithProgress(ctx, report), func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.eraseBar()
	}
}

// A meter follows the stage that is running.
type meter struct {
	mrql.Progress
	started, seen time.Time // the stage's start, and the last report
	moved         time.Time // the last report of more bytes
}

func (m *meter) update(p mrql.Progress, now time.Time) {
	if p.Stage != m.Stage || p.Bytes < m.Bytes { // the next stage, or this one again with a wider type
		m.started = m.seen
	}
	if p.Bytes != m.Bytes {
		m.moved = now
	}
	m.Progress, m.seen = p, now
}

// line returns at most width columns.
func (m *meter) line(width int) string {
	elapsed := max(m.seen.Sub(m.started), time.Millisecond)
	rate := float64(m.Bytes) / elapsed.Seconds()
	size := func(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
	parts := []string{fmt.Sprintf("stage %d/%d", m.Stage, m.Stages)}
	// Headers and skipped columns are never counted, so reading has ended when the count stops growing.
	switch reading := m.Bytes > 0 && m.seen.Sub(m.moved) < barDelay; {
	case reading && m.Bytes < m.TotalBytes:
		left := time.Duration(float64(m.TotalBytes-m.Bytes)/rate+1) * time.Second
		parts = append(parts, bar(m.Bytes, m.TotalBytes, width-62),
			size(m.Bytes)+" of "+size(m.TotalBytes), size(int64(rate))+"/s", left.String()+" left")
	case reading && m.TotalBytes == 0:
		parts = append(parts, size(m.Bytes), size(int64(rate))+"/s", elapsed.Truncate(time.Second).String())
	default: // the input is read, or not yet begun, and only time shows that work goes on
		if m.Bytes > 0 {
			parts = append(parts, size(m.Bytes)+" read")
		}
		if m.Rows > 0 {
			parts = append(parts, humanize.Comma(m.Rows)+" rows")
		}
		parts = append(parts, "working for "+elapsed.Truncate(time.Second).String())
	}
	if m.Status != "" {
		parts = append(parts, escape.Printable(m.Status))
	}
	return displaywidth.TruncateString(strings.Join(parts, "  "), width, "…")
}

// bar returns a percentage and a bar. The library only draws: the Console must decide when the terminal is free.
func bar(done, total int64, cells int) string {
	b := progressbar.NewOptions64(total, progressbar.OptionSetWriter(io.Discard), progressbar.OptionSetWidth(min(max(cells, 5), 40)),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionSetRenderBlankState(true))
	_ = b.Set64(done) // it fails only past the total
	return strings.TrimRight(strings.TrimPrefix(b.String(), "\r"), " ")
}
