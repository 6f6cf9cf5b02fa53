// Package bind turns a syntax tree into a logical plan. It opens tables, resolves
// names and types, and refuses a query whose answer depends on how ambiguous cells
// are read (cell_*.go). Subqueries become joins (decorrelate.go), and a DISTINCT
// aggregate becomes two aggregates (distinct_aggregate.go).
package bind

import (
	"context"
	"errors"
	"time"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// Catalog is what names can refer to. Its keys are in lower case.
type Catalog struct {
	Paths     map[string]string
	Views     *Named[parser.CreateView]
	Env       source.Env
	Functions map[string]UserFunction
	Seeds     *Seeds
	// NoCommands says why TRANSFORM is refused, or is empty if it is not.
	NoCommands string

	Temporaries         *Named[Temporary]
	Macros, TableMacros *Named[parser.CreateMacro]
	Variables           *Named[vector.Value]
}

// A Context is what binding keeps from one plan of a statement to the next.
type Context struct {
	Tables  []*logical.Table // those opened so far, which the caller must close
	Change  Change           // of the latest plan, if it is of a TableChange
	Run     Runner
	Preruns []string // the plans that Run has run for the latest binding, as EXPLAIN prints them
	// HasLargeRecursion says that the rows of a recursive UNION cannot be kept in one hash table.
	HasLargeRecursion bool
	// MaxInlined, once a plan has failed, is the size up to which CTEs and views are written out, so that the conditions around each use guard it.
	MaxInlined int
	// FixedTasks asks for a result whose tasks have the same rows however the work is shared.
	FixedTasks bool
	ReadsClock bool // the statement asks for the time
	// KeepsResult says that ResultTable will be called.
	KeepsResult   bool
	resultColumns []storedColumn

	ctx     context.Context
	catalog Catalog
	now     time.Time
	casts   []exactCast

	seed         *seed // nil until a random value needs it
	numbersDraws bool  // random values go by the numbers of rows, as with a repeatable seed
}

// NewContext returns the Context for one statement.
func NewContext(ctx context.Context, catalog Catalog) *Context {
	return &Context{ctx: ctx, catalog: catalog, now: time.Now()}
}

// IsVolatile reports whether the same statement may have other constants the next time.
func (c *Context) IsVolatile() bool { return c.ReadsClock || c.seed != nil }

// Query binds a query. An error about its text is a *parser.Error.
func Query(c *Context, statement *parser.QueryStatement) (*logical.Plan, error) {
	return c.bind(func(b *binder) result { return b.noteResult(b.statement(statement)) })
}

func (c *Context) bind(statement func(*binder) result) (p *logical.Plan, err error) {
	err = c.withBinder(func(b *binder) {
		r := statement(b)
		b.checkNumberUses()
		p = b.finish(r)
		p.FixedTasks = c.FixedTasks
	})
	return p, err
}

// DeferFiles lets the tables that are opened from now on leave out files, until the caller gives them those that its plan wants.
func (c *Context) DeferFiles() { c.catalog.Env.DefersFiles = true }

// withBinder calls do with a new binder, as often as it asks to start over.
func (c *Context) withBinder(do func(*binder)) error {
	for {
		for _, t := range c.Tables {
			t.Used, t.Verified, t.NeedsAllFields, t.NeedsAllColumns = nil, nil, nil, false
		}
		c.Preruns = nil
		if err := logical.Catch(func() { do(newBinder(c)) }); !errors.Is(err, ErrBindAgain) {
			return err
		}
	}
}

func (b *binder) finish(r result) *logical.Plan {
	r = b.readCellText(r)
	return &logical.Plan{
		Metadata: b.Metadata, Root: r.node, Order: r.order, Partitioning: r.partitioning,
		Columns: r.columns(), Names: lists.Map(r.fields, func(f field) string { return f.name }), Tables: b.Tables, HasExactCasts: b.castsExactly,
		Speculative: b.computesEarly, MayOverflowEarly: b.computesEarly,
	}
}
