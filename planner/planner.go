// Package planner turns a syntax tree into MapReduce stages.
//
// Binding (bind_*.go) resolves names and types and gives a typed tree, in
// which subqueries have already become joins (decorrelate.go). Filters then
// move down, joins are ordered and unused columns are pruned. Last, the tree
// is split at its shuffles (split*.go).
package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/nested"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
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

// Disproves reports whether an error from running a plan says that a guess was wrong.
func Disproves(err error) bool {
	_, wrongType := errors.AsType[*source.TypeError](err)
	_, wrongScale := errors.AsType[*expr.ScaleError](err)
	_, wrongSize := errors.AsType[*plan.BroadcastError](err)
	_, wrongShape := errors.AsType[*nested.Misfit](err)
	return wrongType || wrongShape || wrongScale || wrongSize
}

// Revise corrects the guess that an error disproves, so that the next plan will
// do better. If it cannot, it returns that error or another.
func (p *Planner) Revise(disproof error) error {
	if wrong, ok := errors.AsType[*expr.ScaleError](disproof); ok && wrong.Scale > p.casts[wrong.Site].scale {
		p.casts[wrong.Site].scale = wrong.Scale
		return nil
	}
	if wrong, ok := errors.AsType[*plan.BroadcastError](disproof); ok {
		p.largeJoins = append(p.largeJoins, wrong.Site)
		return nil
	}
	wrong, ok := errors.AsType[*source.TypeError](disproof)
	_, wrongShape := errors.AsType[*nested.Misfit](disproof) // it may have come a long way from its file
	if !ok && !wrongShape {
		return disproof
	}
	suspects := map[*table][]int{}
	for _, t := range p.tables {
		if wrongShape || slices.ContainsFunc(t.Files, func(f source.File) bool { return f.Path == wrong.Cell.File }) || !t.Splittable() {
			suspects[t] = t.used
		}
	}
	// Most often a few columns are alike, such as those with more digits than the sample had, and the others are right.
	if ok && !p.surveyedAlike {
		p.surveyedAlike = true
		if changed, err := p.survey(alike(suspects, wrong.Guess.Kind)); err != nil || changed {
			return err
		}
	}
	if changed, err := p.survey(suspects); err != nil || changed {
		return err
	}
	return disproof
}

// alike keeps the columns of one kind, and all those of a table that is costly to read again.
func alike(columns map[*table][]int, kind vector.Kind) map[*table][]int {
	kept := map[*table][]int{}
	for t, used := range columns {
		kept[t] = only(used, func(column int) bool {
			return !t.Splittable() || column != source.LateColumns && t.Columns[column].Type.Kind == kind
		})
	}
	return kept
}

// survey settles the guessed types among some columns by reading their tables whole.
func (p *Planner) survey(columns map[*table][]int) (changed bool, _ error) {
	for _, t := range p.tables {
		guessed := only(columns[t], t.isGuessed)
		if len(guessed) == 0 {
			continue
		}
		slices.Sort(guessed)
		workers, done := p.Workers, func() {}
		if p.Borrow != nil && !t.Waits() {
			workers, done = p.Borrow(p.ctx)
		}
		widened, err := t.Survey(p.ctx, slices.Compact(guessed), workers)
		done()
		if err != nil {
			return false, err
		}
		changed = changed || widened
	}
	return changed, nil
}

func (t *table) isGuessed(column int) bool {
	if column == source.LateColumns {
		return t.MayGrow()
	}
	return t.Columns[column].Guessed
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

// optimize lists the rewrites, in order.
func (b *binder) optimize(r result) result {
	root := r.node
	if r.partitioning == nil && r.order.asked > 0 {
		root = newNode(sort{r.order}, root)
	}
	root = b.pushPaths(root)
	root = b.pushDown(root, nil) // also orders joins and chooses how each runs
	if r.partitioning == nil && !root.inOrder() && root.onlyFiltersAndProjects() {
		root = newNode(sort{r.order}, root) // a large subquery has shuffled the rows
	}
	if r.partitioning == nil && root.inOrder() {
		r.order = ordering{} // nothing to tidy
	}
	r.node = prune(root, mentioned(r.reads()...))
	return r
}
