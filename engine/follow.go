package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// A watch is what lasts from one refresh to the next.
type watch struct {
	*source.Follower
	cache *cache.Memory

	// Of the statement that gives each row once.
	offsets    []source.Offsets
	columns    []vector.Column // nil until it has given a result
	unfinished bool            // it has given rows that offsets do not cover

	mutex          sync.Mutex
	notice         func(string)
	told, lastTold map[string]bool
}

// followShare is the part of the memory limit that the merged output of growing files may take.
const followShare = 4

// Watch calls refresh now, and again whenever the tables that it has read have changed. mrql.Session documents it.
func (s *Session) Watch(ctx context.Context, every time.Duration, refresh func(context.Context, *Session) error) error {
	switch {
	case s.cluster != nil:
		return errors.New("files cannot be followed on Spark; leave out one or the other")
	case every <= 0:
		return errors.New("the time between two refreshes must be more than 0")
	case s.watch != nil:
		return errors.New("a refresh cannot follow files itself")
	}
	return s.perform(WithProgress(ctx, nil), s.planning, func(q *query) error {
		w := &watch{cache: cache.NewMemory(s.options.Memory / followShare), notice: s.options.Notice, told: map[string]bool{}}
		w.Follower = source.NewFollower(q.ctx, w.cache, w.tell)
		defer w.Close()
		report, _ := ctx.Value(progressKey{}).(func(Progress))
		return w.run(q.ctx, every, func() error {
			child := s.fork(w)
			defer child.dropTables()
			return refresh(WithProgress(q.ctx, report), child)
		})
	})
}

func (w *watch) run(ctx context.Context, every time.Duration, refresh func() error) error {
	var took time.Duration
	var failure error
	for due, ended, first := true, false, true; ; first = false {
		start := time.Now()
		if !first {
			changed, over, err := w.Poll()
			if err != nil {
				return err
			}
			due, ended = due || changed || w.Restless && w.offsets == nil, over
		}
		if due {
			w.Held = false
			failure = refresh()
			due = w.Held
			switch path := w.Awaits(failure); {
			case failure == nil:
				w.cache.Sweep()
				w.DropRead(w.offsets)
			case ctx.Err() != nil || w.unfinished:
				return failure
			case w.IsUnsettled():
				due = true
			case path == "":
				return failure
			case !w.HasEnded():
				w.tell(fmt.Sprintf("waiting for more of %s, since so far: %v", path, failure))
			}
			w.endRefresh()
			took = time.Since(start)
		}
		if ended {
			return failure
		}
		if first && w.HasEnded() {
			continue
		}
		// A line that just misses a poll should still show in time.
		pause := max(every-min(2*took+every/20, every/2)-time.Since(start), every/10)
		if w.Held {
			pause = min(pause, source.LastRecordWait)
		}
		select {
		case <-time.After(pause):
		case <-w.Ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tell passes on a notice, unless the last refresh had it too.
func (w *watch) tell(notice string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.told[notice] && !w.lastTold[notice] && w.notice != nil {
		w.notice(notice)
	}
	w.told[notice] = true
}

func (w *watch) endRefresh() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.lastTold, w.told = w.told, map[string]bool{}
}

// fork returns a session for one refresh. It shares the workers and the memory, and starts with the same tables, views and variables.
func (s *Session) fork(w *watch) *Session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	child := &Session{
		planning: s.planning, running: s.running, options: s.options, temporaries: s.temporaries, results: s.results, outputFault: s.outputFault,
		life: s.life, catalog: s.catalog, functions: s.functions, memoryCache: cmp.Or(s.memoryCache, w.cache), watch: w,
	}
	child.options.Notice, child.catalog.Env.Notice, child.catalog.Env.Follower = w.tell, w.tell, w.Follower
	for _, name := range s.catalog.Temporaries.Names() {
		s.catalog.Temporaries.Get(name).Rows.Hold()
	}
	for _, stream := range s.catalog.Env.Streams {
		stream.Hold()
	}
	return child
}

func (s *Session) dropTables() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, name := range s.catalog.Temporaries.Names() {
		s.dropTable(name)
	}
	for _, stream := range s.catalog.Env.Streams {
		stream.Release()
	}
}

type newRowsKey struct{}

// WithNewRows returns a context under which a refresh's query gives only its new rows, if it only filters and computes. It then first calls begin.
func WithNewRows(ctx context.Context, begin func()) context.Context {
	return context.WithValue(ctx, newRowsKey{}, begin)
}

// planForNewRows has the plans of a result say whether they give only new rows, and readies the delivery for that.
func (q *query) planForNewRows(d *delivery) {
	begin, _ := q.ctx.Value(newRowsKey{}).(func())
	if q.watch == nil || begin == nil {
		return
	}
	planAll := q.plan
	q.plan = func() (*plan.Plan, error) {
		p, err := planAll()
		if err == nil && exec.OnlyMaps(p) {
			begin()
			if r, ok := d.out.(*recorder); ok {
				d.out = r.out
			}
			p.OnlyNewRows, d.before, d.isLast = true, q.watch.columns, q.watch.HasEnded()
		}
		return p, err
	}
}

func (q *query) runNew(ctx context.Context, p *plan.Plan, options exec.Options, sink exec.Sink) (stats []*exec.Stats, err error) {
	stats, q.offsets, err = exec.RunNew(ctx, p, options, sink, q.watch.offsets)
	return stats, err
}

// noteNewRows records how far a result has come.
func (q *query) noteNewRows(d *delivery, err error) {
	p := q.latest.Load()
	if p == nil || !p.OnlyNewRows {
		return
	}
	if q.watch.unfinished = err != nil && d.rows > 0; err != nil {
		return
	}
	if q.watch.offsets = q.offsets; d.started {
		q.watch.columns = p.Columns
	}
	for _, scan := range p.Scans() {
		scan.Table.KeepTypes()
	}
}

// Follow runs the statements of sql again whenever their tables have changed. mrql.Session documents it.
func (s *Session) Follow(ctx context.Context, out Output, every time.Duration, sql string, args ...any) error {
	parsed, err := s.parse(sql, args)
	if err != nil {
		return inScript(sql, err)
	}
	if _, isFile := out.(interface{ isFile() }); isFile {
		return errors.New("a file takes one result; use Watch to write a new one each time")
	}
	if results, _ := lists.Partition(parsed.statements, HasResult); len(results) == 1 {
		ctx = WithNewRows(ctx, func() {})
	}
	last := new(recorder)
	return s.Watch(ctx, every, func(ctx context.Context, s *Session) error {
		r := &recorder{out: cmp.Or[Output](out, Discard{})}
		if err := s.Exec(ctx, r, sql, args...); err != nil || r.equals(last) {
			return err
		}
		last = &recorder{digest: r.digest}
		return r.replay()
	})
}
