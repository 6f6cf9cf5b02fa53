// Package planner turns a syntax tree into MapReduce stages.
//
// It runs three packages in turn: bind gives a logical plan, optimize rewrites
// it, and stages splits it at its shuffles. When rows contradict an inferred
// type or an estimate, replan.go corrects that for the next plan.
package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/planner/estimate"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/planner/optimize"
	"github.com/mrql/mrql/planner/stages"
	"github.com/mrql/mrql/vector"
)

// Options change how a plan works, and never its answer.
type Options struct {
	Workers     int   // for schema inference over a whole table
	Counted     bool  // wrap reducers, so that they keep counters
	Explained   bool  // give each stage its estimate
	KeepInput   bool  // a later statement may read the same pipe
	Memory      int64 // the limit of all workers together
	NoCombiner  bool
	NoBroadcast bool     // join in the reducers wherever there are keys
	Disabled    []string // the optional rewrites that a test leaves out
	AnyCost     bool     // a test has rewrites apply wherever they can
	// Borrow, if set, gives the workers that other statements can spare, until done.
	Borrow func(context.Context) (workers int, done func())
	// Collect runs a plan whose few rows planning needs, and returns them and the plan's text.
	Collect func(*plan.Plan) (rows [][]vector.Value, lines []string, err error)
	// OutputPath returns the full path that INTO names, unless it may not be written.
	OutputPath func(*parser.Into) (string, error)
}

// Planner plans one statement, and plans it again after a conflict. It keeps
// the tables that it opens until Close.
type Planner struct {
	Options
	*bind.Context
	ctx         context.Context
	snapshots   *source.Snapshots
	largeJoins  []int // the sites of joins whose right side proved too large to broadcast
	hadConflict bool  // a type conflict has already led to schema inference

	noSpeculation bool
	computesEarly bool // the latest plan computes a CTE, view or alias for all rows
	onCluster     bool // which infers types in its tasks
}

// New returns a Planner.
func New(ctx context.Context, catalog bind.Catalog, options Options) *Planner {
	catalog.Env.Snapshots = new(source.Snapshots)
	p := &Planner{Options: options, Context: bind.NewContext(ctx, catalog), ctx: ctx, snapshots: catalog.Env.Snapshots}
	p.Run, p.onCluster = p.prerun, catalog.Env.InferenceRunner != nil
	return p
}

// Plan plans a query, or the new rows of a table. An error about its text is a *parser.Error.
func (p *Planner) Plan(statement parser.Statement) (*plan.Plan, error) {
	query, ok := statement.(*parser.QueryStatement)
	switch {
	case !ok:
		return planWith(p, bind.TableChange, statement.(parser.TableChange))
	case query.Into != nil:
		return p.planInto(query)
	}
	return planWith(p, bind.Query, query)
}

// CheckView reports whether a view could be queried.
func (p *Planner) CheckView(view *parser.CreateView) error {
	_, err := bindWith(p, bind.View, view)
	return err
}

// minInlined is the least MaxInlined that is worth another plan.
const minInlined = 500

func planWith[Syntax any](p *Planner, bindSyntax func(*bind.Context, Syntax) (*logical.Plan, error), syntax Syntax) (*plan.Plan, error) {
	p.DeferFiles()
	var result *plan.Plan
	query, err := bindWith(p, bindSyntax, syntax)
	if err == nil && query.Programs != nil && query.Speculative && !p.noSpeculation { // a program must not run twice
		p.AvoidSpeculation()
		return planWith(p, bindSyntax, syntax)
	} else if err == nil {
		p.computesEarly = query.Speculative
		result, err = p.stagesOf(query, p.KeepInput)
	}
	if errors.Is(err, logical.ErrTooComplex) && p.MaxInlined > 0 {
		if p.MaxInlined /= 5; p.MaxInlined < minInlined {
			p.MaxInlined = 0
		}
		return planWith(p, bindSyntax, syntax)
	}
	// A column that is missing may be in a file that was left out. A table that is not scanned may be described.
	switch again, openErr := p.openWanted(func(t *logical.Table) bool { return err != nil || t.IsUnwanted() }); {
	case openErr != nil:
		return nil, cmp.Or(err, openErr)
	case again:
		return planWith(p, bindSyntax, syntax)
	case err != nil:
		return nil, err
	}
	for _, t := range p.Tables {
		t.TellAssumptions()
	}
	return result, nil
}

func bindWith[Syntax any](p *Planner, bindSyntax func(*bind.Context, Syntax) (*logical.Plan, error), syntax Syntax) (*logical.Plan, error) {
	query, err := bindSyntax(p.Context, syntax)
	if mismatch, ok := errors.AsType[*bind.TypeMismatch](err); ok {
		// The types may be wrong only because they were inferred from a sample.
		if changed, err := p.inferSchemas(mismatch.Columns); err != nil || !changed {
			return nil, cmp.Or(err, mismatch.Unwrap())
		}
		return bindWith(p, bindSyntax, syntax)
	}
	return query, err
}

func (p *Planner) stagesOf(query *logical.Plan, keepInput bool) (*plan.Plan, error) {
	if query.Programs != nil {
		p.AvoidSpeculation()
	}
	estimator := estimate.New(p.ctx)
	rewrites := optimize.Options{NoBroadcast: p.NoBroadcast, LargeJoins: p.largeJoins, Disabled: p.Disabled, AnyCost: p.AnyCost}
	if p.noSpeculation {
		rewrites.Disabled, rewrites.GuardOverflows = slices.Concat(p.Disabled, optimize.Speculative), true
		query.Speculative, query.MayOverflowEarly = false, false
	}
	if err := optimize.Run(query, estimator, rewrites); err != nil {
		return nil, err
	}
	options := stages.Options{
		Counted: p.Counted, KeepInput: keepInput, NoCombiner: p.NoCombiner, WorkerMemory: p.Memory / int64(max(p.Workers, 1)),
		Memory: p.Memory, AnyCost: p.AnyCost, NoSpeculation: p.noSpeculation,
		Enabled: rewrites.Enabled,
	}
	if p.Explained {
		options.Rows = estimator.Rows
	}
	split, err := stages.Split(query, options)
	if err == nil {
		split.Volatile = p.IsVolatile()
	}
	return split, err
}

// Inputs returns the path of every file that planning has opened.
func (p *Planner) Inputs() (paths []string) {
	for _, t := range p.Tables {
		for _, file := range t.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Close closes the tables.
func (p *Planner) Close() error {
	return errors.Join(lists.Map(p.Tables, (*logical.Table).Close)...)
}
