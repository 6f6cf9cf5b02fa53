package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"sync"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/exec/cluster"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/formats/temporary"
	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/planner"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/storage/stores"
	"github.com/mrql/mrql/vector"
)

// Options configure a Session. mrql.Options documents the fields.
type Options struct {
	Workers       int
	Memory        int64
	TempDir       string
	Stdin         io.Reader
	Root          *os.Root
	ReadOnly      bool
	AllowCommands bool
	Cache         string
	CacheSize     int64
	Notice        func(message string)
	Stats         func(lines []string)
	Wrote         func(path string, rows, files int)
}

// holdBack is how many bytes of input must agree with the inferred types before the first row is delivered.
const holdBack = 64 << 20

// Session holds named tables, views, variables and functions, and runs statements against them.
//
//  1. Concurrent statements share one worker pool and one memory limit.
//  2. Each statement runs inside perform, so Close can cancel it and wait for it.
//  3. The maps of the catalog are replaced and never changed, so a statement keeps the ones that it began with.
type Session struct {
	planning planner.Options
	running  exec.Options
	cluster  *cluster.Engine // nil to run queries here
	options  Options
	files    openFiles
	checked  checkedTexts

	memoryCache *cache.Memory // may be nil
	watch       *watch        // set in the session of a refresh

	temporaries func() *temporary.Store
	results     func() *temporary.Store // of the table _
	closeTables sync.Once
	changing    sync.Map // for each table that a statement is changing, a channel that it will close

	outputFault func(operation, path string) error // nil outside tests

	life context.Context // ends with Close
	end  context.CancelCauseFunc
	busy sync.WaitGroup

	// mutex guards the fields below.
	mutex     sync.Mutex
	catalog   bind.Catalog // without its Functions, which are made for each statement
	functions map[string]Function
	snapshots []*snapshot // of the running statements
}

// Open returns a new session, which the caller must Close.
func Open(options Options) *Session {
	if options.Memory <= 0 {
		options.Memory = DefaultMemory()
	}
	room := int(min(1+options.Memory/(2*exec.WorkerBytes), math.MaxInt32)) // so that their buffers take about half
	workers := cmp.Or(min(max(options.Workers, 0), max(room, workersAtAnyMemory)), min(runtime.GOMAXPROCS(0), room))
	pool := exec.NewWorkerPool(workers)
	s := &Session{
		catalog:  bind.Catalog{Paths: map[string]string{}, Seeds: new(bind.Seeds)},
		planning: planner.Options{Workers: workers, Memory: options.Memory, Counted: options.Stats != nil, Borrow: pool.Borrow},
		running:  exec.Options{Memory: exec.NewMemory(options.Memory, workers, options.TempDir), WorkerPool: pool, Workers: workers, BatchSize: format.BatchSize, HoldBack: holdBack},
		options:  options,
	}
	s.temporaries = sync.OnceValue(func() *temporary.Store { return temporary.NewStore(s.running.Memory.NewStore()) })
	s.results = sync.OnceValue(func() *temporary.Store { return newResultStore(s.running.Memory) })
	if options.Cache == InMemory {
		s.memoryCache = cache.NewMemory(cmp.Or(max(options.CacheSize, 0), options.Memory/cacheShare))
	}
	s.life, s.end = context.WithCancelCause(context.Background())
	s.catalog.Env = source.Env{Pipes: new(source.Pipes), Memory: options.Memory, Workers: workers, TempDir: options.TempDir, Notice: options.Notice}
	s.catalog.Env.Stores = stores.New(options.Root, options.Memory)
	switch {
	case options.Root != nil:
		s.catalog.NoCommands = "which a session that is confined to a Root cannot allow"
	case options.ReadOnly:
		s.catalog.NoCommands = "which a session that is ReadOnly cannot allow"
	case !options.AllowCommands:
		s.catalog.NoCommands = "which needs the option AllowCommands"
	}
	if options.Stdin != nil {
		s.catalog.Env.Stdin = source.NewStream(options.Stdin, options.TempDir)
	}
	return s
}

// Settings point into a session, so that a test can change how work is divided, or inject faults, before the first statement.
type Settings struct {
	Planner     *planner.Options
	Exec        *exec.Options
	Env         *source.Env
	Cluster     *cluster.Engine // nil without UseCluster
	OutputFault *func(operation, path string) error
}

// Settings returns the settings that Options do not cover.
func (s *Session) Settings() Settings {
	return Settings{&s.planning, &s.running, &s.catalog.Env, s.cluster, &s.outputFault}
}

// Close cancels the running statements, waits for them, and frees the temporary tables and the copies of pipes and readers.
func (s *Session) Close() error {
	if s.watch != nil { // all that it has is its parent's
		return nil
	}
	s.mutex.Lock()
	s.end(ErrClosed)
	env := s.catalog.Env
	s.mutex.Unlock()
	s.busy.Wait()
	s.closeTables.Do(func() { s.temporaries().Close(); s.results().Close() })
	env.Stores.Close()
	err := env.Pipes.Close()
	if env.Stdin != nil {
		err = errors.Join(err, env.Stdin.Close())
	}
	for _, stream := range env.Streams {
		err = errors.Join(err, stream.Close())
	}
	return err
}

// perform runs the work of one statement or job, under a context that Close cancels.
func (s *Session) perform(ctx context.Context, options planner.Options, work func(*query) error) (err error) {
	s.mutex.Lock()
	catalog, functions := s.catalog, s.functions
	if err = cmp.Or(context.Cause(s.life), ctx.Err()); err == nil {
		s.busy.Add(1)
		defer s.busy.Done()
		defer s.holdTables()()
		for _, stream := range catalog.Env.Streams {
			stream.Hold()
			defer stream.Release()
		}
	}
	s.mutex.Unlock()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(vector.WithMemory(ctx, s.options.Memory))
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	catalog.Functions = make(map[string]bind.UserFunction, len(functions))
	for name, function := range functions {
		catalog.Functions[name] = function(ctx)
	}
	var closeCache func()
	if catalog.Env.Cache, closeCache, err = s.openCache(); err != nil {
		return err
	}
	defer closeCache()
	options.OutputPath = s.intoPath
	q := &query{Session: s, ctx: ctx}
	options.Collect = q.collect
	q.planner = planner.New(ctx, catalog, options)
	defer func() { err = cmp.Or(err, q.planner.Close()) }()
	defer q.reportProgress()()
	if s.watch != nil {
		defer func() { s.watch.Restless = s.watch.Restless || q.planner.ReadsClock }()
	}
	if err = work(q); errors.Is(err, context.Canceled) {
		return cmp.Or(context.Cause(s.life), err)
	}
	if err == nil && q.analysis != nil && s.options.Stats != nil {
		s.options.Stats(q.analysis)
	}
	return err
}
