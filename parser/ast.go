// Package parser turns SQL text into a syntax tree. It knows nothing about
// tables, types or functions, and keeps names as they were written.
package parser

// Pos is a place in the text that was parsed.
type Pos struct {
	Offset int // in bytes, from 0
	Line   int // from 1
	Column int // in characters, from 1
}

// Position makes every node that embeds a Pos a Node.
func (p Pos) Position() Pos { return p }

// Node is a part of a syntax tree. Its position is that of its first token,
// or of its operator where one stands between operands.
type Node interface{ Position() Pos }

// Statement is a *QueryStatement, *Explain, *CreateView, *CreateMacro, *Drop, *SetVariable, *SetTimeZone, *Ignored or a TableChange.
type Statement interface {
	Node
	statement()
}

// QueryStatement is a query whose rows are returned, or written by Into.
type QueryStatement struct {
	Pos
	Query     *Query
	Partition *PartitionBy // written before the query's ORDER BY
	Into      *Into
}

// Explain is EXPLAIN [ANALYZE].
type Explain struct {
	Pos
	Analyze   bool
	Statement Statement // a *QueryStatement or a TableChange
}

// CreateView is CREATE [OR REPLACE] [TEMP] VIEW.
type CreateView struct {
	Pos
	Replace, IfNotExists bool
	Name                 string
	Columns              []string
	Query                *Query
	Checked              any // its columns, once the planner has checked it
}

// SetVariable is SET VARIABLE name = value. RESET VARIABLE has no Value.
type SetVariable struct {
	Pos
	Name  string
	Value Expr
}

// SetTimeZone is SET TimeZone = value or SET TIME ZONE value. RESET TimeZone has no Value.
type SetTimeZone struct {
	Pos
	Value Expr
}

// PartitionBy is PARTITION BY keys [PARTITIONS count]. HASH(...) and
// RANGE(...) arrive as a single key that is a *Call.
type PartitionBy struct {
	Pos
	Keys  []SelectItem
	Count Expr
}

// Overwrite says what INTO may replace.
type Overwrite uint8

// The forms of OVERWRITE.
const (
	NoOverwrite Overwrite = iota
	OverwritePlain
	OverwritePartitions
	OverwriteAll
)

// Into is INTO 'path' [(options)] [OVERWRITE [PARTITIONS | ALL]].
type Into struct {
	Pos
	Path      string
	Parameter *Parameter // in place of Path
	Copy      Expr       // in place of both, the path of COPY ... TO
	Directory bool       // it is written INSERT OVERWRITE DIRECTORY, so the path is a folder, and the first option its format
	Options   []Option
	Overwrite Overwrite
}

// Option is a named argument: name => value.
type Option struct {
	Pos
	Name  string
	Value Expr
}

// Query is a body with the clauses that apply to the whole of it.
type Query struct {
	Pos
	With         []CTE
	Body         Body
	Distribution *Distribution // never beside OrderBy
	OrderBy      []OrderItem
	Limit        Expr
	Percent      bool // Limit is a percentage
	Offset       Expr
	Closed       bool // it comes from a macro, and cannot see the queries around it
}

// CTE is one name that WITH defines.
type CTE struct {
	Pos
	Name    string
	Columns []string
	Query   *Query
	// At most one of these is set.
	Materialized, NotMaterialized bool
	Recursive                     bool     // its WITH is
	Key                           []string // of USING KEY
}

// NullOrder is NULLS FIRST or NULLS LAST.
type NullOrder uint8

// NULLs sort last unless the query says otherwise.
const (
	NullsLast NullOrder = iota
	NullsFirst
)

// OrderItem is one key of ORDER BY. ORDER BY ALL is one item whose Expr is a *Star.
type OrderItem struct {
	Expr       Expr
	Descending bool
	Nulls      NullOrder
}

// Body is a *Select, *Transform, *SetOperation, *Values, *Pivot, *Unpivot or a parenthesised *Query.
type Body interface {
	Node
	body()
}

// Select is one SELECT, up to QUALIFY.
type Select struct {
	Pos
	Distinct   bool
	DistinctOn []Expr // in place of Distinct
	Items      []SelectItem
	From       Table // nil without FROM; commas arrive as cross joins
	Where      Expr
	GroupByAll bool
	GroupBy    []Grouping
	Having     Expr
	Windows    []NamedWindow
	Qualify    Expr
}

// SelectItem is an expression or a *Star, with its alias if it has one.
type SelectItem struct {
	Expr  Expr
	Alias string
}

// GroupingKind tells the elements of GROUP BY apart.
type GroupingKind uint8

// The elements of GROUP BY.
const (
	GroupingList GroupingKind = iota // a, (a, b) or ()
	GroupingRollup
	GroupingCube
	GroupingSets
)

// Grouping is one element of GROUP BY: a list has Exprs, the others Elements.
type Grouping struct {
	Pos
	Kind     GroupingKind
	Exprs    []Expr
	Elements []Grouping
}

// SetOperation is UNION, INTERSECT or EXCEPT.
type SetOperation struct {
	Pos
	Op          string // in upper case
	All, ByName bool
	Left, Right Body
}

// Values is VALUES (...), (...).
type Values struct {
	Pos
	Rows [][]Expr
}

// Table is a *TableName, *TablePath, *TableCall, *TableQuery, *Sample or *Join.
type Table interface {
	Node
	table()
}

// Alias is [AS] name [(columns)] after a table; Name is empty without one.
type Alias struct {
	Name    string
	Columns []string
}

// TableName is a table, a view, a name from WITH, or stdin.
type TableName struct {
	Pos
	Name      string
	Recurring bool // written recurring.name
	Alias     Alias
}

// TablePath is a path in single quotes.
type TablePath struct {
	Pos
	Path      string
	Parameter *Parameter // in place of Path
	Alias     Alias
}

// TableCall is a reader such as read_csv(...), or unnest(...). `option = value` arrives as an Option too.
type TableCall struct {
	Pos
	Name       string
	Args       []Expr
	Options    []Option
	Ordinality bool // WITH ORDINALITY
	Alias      Alias
}

// TableQuery is a subquery in FROM.
type TableQuery struct {
	Pos
	Lateral bool
	Query   *Query
	Alias   Alias
}

// Join joins two tables. A CROSS, POSITIONAL or Natural join has neither On nor Using; the others have one.
type Join struct {
	Pos
	Kind          string // INNER, LEFT, RIGHT, FULL, CROSS, POSITIONAL, SEMI or ANTI
	Natural, AsOf bool
	Left, Right   Table
	On            Expr
	Using         []string
}

func (*QueryStatement) statement() {}
func (*Explain) statement()        {}
func (*CreateView) statement()     {}
func (*SetTimeZone) statement()    {}
func (*SetVariable) statement()    {}

func (*Select) body()       {}
func (*SetOperation) body() {}
func (*Values) body()       {}
func (*Query) body()        {}

func (*TableName) table()  {}
func (*TablePath) table()  {}
func (*TableCall) table()  {}
func (*TableQuery) table() {}
func (*Join) table()       {}
