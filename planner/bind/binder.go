package bind

import (
	"cmp"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// A binder makes one logical plan.
//
//  1. It reports errors through fail and logical.Check, which do not return.
//  2. Every expression that it returns is typed, with its implicit casts made explicit.
//  3. Only its Context outlives it. A new plan starts with a new binder.
type binder struct {
	*Context
	*logical.Metadata
	queries                int
	scanCopy               int                       // the Copy of new scans, which is unique to each use of a NOT MATERIALIZED CTE
	passedThrough          map[int][]*expr.Expr      // in place of Lineage, for an aggregate or window: the arguments that it may return unchanged
	sources                map[int]cellSources       // of columns, as far as they were needed
	elementOf              map[int]*expr.Expr        // the list, for a column of its elements
	parameters             map[*expr.Expr]*expr.Expr // the column that each parameter of a lambda was bound as
	unmerged               map[int]bool              // the columns for which mergedSource has found nothing
	numberUses             []*numberUse
	marksText              bool                       // some cast is Written
	positions              map[*expr.Expr]parser.Node // where a column was referred to
	untyped                map[*expr.Expr]string      // the constants that are Untypeds, as written
	goValues               map[*expr.Expr]GoValue
	goAggregates           map[*expr.Expr][]*expr.Expr // the arguments of a program's aggregates, by their columns
	openViews              map[string]bool             // by their names in lower case
	namedQueries           map[any]namedQuery          // by *cte or *parser.CreateView
	checksView             bool                        // so the plan will not run
	writesOut              bool                        // no large CTE or view is shared
	computesEarly          bool                        // an alias, CTE or view is computed for rows that its uses may not need
	largeUses, programUses int                         // of large CTEs and views, and of TRANSFORM, so far
	viewUses               int
	viewUse                parser.Node        // where the statement names the first of openViews
	hadoopValues           map[int]*expr.Expr // see withHadoopValues
	reducers               int                // the count of the statement's PARTITION BY HASH, or 0
	castsExactly           bool
	macroDepth, expansions int
	draws                  int   // random values so far
	place                  int64 // of the latest of them
	recursionDepth         int   // the recursive steps being bound
	textDepth              int   // the calls of query being bound
}

func newBinder(c *Context) *binder {
	return &binder{
		Context: c, Metadata: logical.NewMetadata(), positions: map[*expr.Expr]parser.Node{},
		passedThrough: map[int][]*expr.Expr{}, sources: map[int]cellSources{}, untyped: map[*expr.Expr]string{},
		goValues: map[*expr.Expr]GoValue{}, goAggregates: map[*expr.Expr][]*expr.Expr{},
		elementOf: map[int]*expr.Expr{}, parameters: map[*expr.Expr]*expr.Expr{}, hadoopValues: map[int]*expr.Expr{},
		namedQueries: map[any]namedQuery{}, unmerged: map[int]bool{}, openViews: map[string]bool{},
	}
}

// A relation is a bound query or table.
type relation struct {
	node   *logical.Node
	fields []field
	order  logical.Ordering
	keyed  bool // order comes from GROUP BY, or from an ORDER BY that a LIMIT has carried out
}

// A field is a column by the name that a query knows it under.
type field struct {
	table, name string
	column      *expr.Expr
	constant    *expr.Expr     // what the select list wrote, if that is a constant
	from        *logical.Table // if the column is a table's own
	hidden      bool           // left out of *
	merged      bool           // USING has put another in its place, so it needs its table's name
}

func (r relation) columns() []*expr.Expr {
	return lists.Map(r.fields, func(f field) *expr.Expr { return f.column })
}

// positionOf returns where the query referred to a column.
func (b *binder) positionOf(reference *expr.Expr) parser.Node {
	return cmp.Or[parser.Node](b.positions[reference], noPos)
}

// statementPosition returns a node's place in the statement's own text, which lacks that of views.
func (b *binder) statementPosition(at parser.Node) parser.Pos {
	return cmp.Or(b.viewUse, at).Position()
}

func fail(at parser.Node, format string, args ...any) {
	logical.Check(parser.Errorf(at, format, args...))
}

func didYouMean(name string, known []string) string {
	if nearest := suggest.Nearest(name, known); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
