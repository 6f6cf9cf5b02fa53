// Package planner turns a syntax tree into MapReduce stages.
//
// Binding (bind_*.go) resolves names and types and gives a typed tree, in
// which subqueries have already become joins (decorrelate.go). Filters then
// move down, joins are ordered and unused columns are pruned (optimize.go).
// Last, the tree is split at its shuffles (split*.go). A guess that a run
// disproves is corrected in revise.go.
package planner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
)

// Catalog is what names in FROM can refer to. Its keys are in lower case.
type Catalog struct {
	Paths     map[string]string
	Views     map[string]*parser.CreateView
	Env       source.Env
	Functions map[string]OwnFunction
}

// Options change how a plan works, and never its answer.
type Options struct {
	Workers     int  // for reading a table to settle its types
	Counted     bool // wrap reducers, so that they keep counters
	KeepInput   bool // a later statement may read the same pipe
	NoCombiner  bool
	NoBroadcast bool // join in the reducers wherever there are keys
	// Borrow, if set, gives the workers that other statements can spare, until done.
	Borrow func(context.Context) (workers int, done func())
}

// Planner plans one statement, as often as its guesses are disproved. It keeps
// the tables that it opens until Close.
type Planner struct {
	Options
	ctx        context.Context
	catalog    Catalog
	now        time.Time
	tables     []*table
	casts      []exactCast
	largeJoins []int // the sites of joins whose right side proved too large to broadcast

	surveyedAlike bool // a first disproof has been answered by a survey of some columns only
}

// A table is an open source, and what the latest plan does with it.
type table struct {
	*source.Table
	request string
	used    []int
}

// An exactCast is a bare ::DECIMAL, and the scale that its values have needed so far.
type exactCast struct {
	syntax *parser.Cast
	scale  int
}

// A failure is the value of the panic by which planning gives up.
type failure struct{ error }

// Limits on what a statement may grow to, where views, aliases or subqueries repeat their parts.
const (
	maxNodes = 20_000
	maxTerms = 2_000_000
)

var errTooComplex = errors.New("the query is too complex: with its views, aliases and subqueries written out, it has over 20,000 steps or 2,000,000 terms")

// New returns a Planner.
func New(ctx context.Context, catalog Catalog, options Options) *Planner {
	catalog.Env.Snapshots = new(source.Snapshots)
	return &Planner{Options: options, ctx: ctx, catalog: catalog, now: time.Now()}
}

// Plan plans a query. An error about its text is a *parser.Error.
func (p *Planner) Plan(statement *parser.QueryStatement) (*plan.Plan, error) {
	return p.planWith(func(b *binder) result { return b.statement(statement) })
}

// Describe plans DESCRIBE or SUMMARIZE.
func (p *Planner) Describe(statement *parser.Describe) (*plan.Plan, error) {
	return p.planWith(func(b *binder) result { return result{relation: b.describe(statement)} })
}

// CheckView reports whether a view could be queried.
func (p *Planner) CheckView(view *parser.CreateView) error {
	_, err := p.planWith(func(b *binder) result { return result{relation: b.view(view)} })
	return err
}

func (p *Planner) planWith(bind func(*binder) result) (*plan.Plan, error) {
	for {
		for _, t := range p.tables {
			t.used = nil
		}
		var made *plan.Plan
		err := attempt(func() {
			b := newBinder(p)
			made = b.split(b.optimize(bind(b)))
		})
		mismatch, ok := errors.AsType[*typeMismatch](err)
		if !ok {
			return made, err
		}
		// The types may be wrong only because they were guessed from a sample.
		changed, err := p.survey(mismatch.columns)
		if err != nil || !changed {
			return nil, cmp.Or(err, mismatch.error)
		}
	}
}

func attempt(do func()) (err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case failure:
			err = stop.error
		default:
			panic(stop)
		}
	}()
	do()
	return nil
}

// Inputs returns the path of every file that the statement names.
func (p *Planner) Inputs() (paths []string) {
	for _, t := range p.tables {
		for _, file := range t.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Close closes the tables.
func (p *Planner) Close() error {
	return errors.Join(each(p.tables, func(t *table) error { return t.Close() })...)
}
