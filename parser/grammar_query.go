package parser

import (
	"cmp"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

type queryRule struct {
	Pos       lexer.Position
	With      lazy[withRule]      `parser:"('WITH' @@)?"`
	First     termRule            `parser:"@@"`
	Rest      []lazy[setRule]     `parser:"((?= 'UNION' | 'INTERSECT' | 'EXCEPT') @@)*"`
	Before    distributionRule    `parser:"@@?"`
	Partition lazy[partitionRule] `parser:"((?= 'PARTITION') @@"`
	After     distributionRule    `parser:"  @@?)?"`
	OrderBy   lazy[orderRule]     `parser:"('ORDER' 'BY' @@)?"`
	Limits    []lazy[limitRule]   `parser:"((?= 'LIMIT' | 'OFFSET' | 'FETCH') @@)*"`
	Into      lazy[intoRule]      `parser:"((?= 'INTO') @@)?"`
}

func (r *queryRule) statement() *QueryStatement {
	var directory *Into
	if first := r.First.Select; first != nil {
		directory, first.Insert.into = first.Insert.into, nil
	}
	s := &QueryStatement{Pos: position(r.Pos), Query: r.query(), Partition: r.Partition.rule.node(), Into: r.Into.rule.node()}
	if directory != nil {
		s.writeTo(directory)
	}
	return s
}

// node returns a query that is part of another statement or query.
func (r *queryRule) node() *Query {
	const misplaced = "%s applies to the result of a whole statement, and cannot be used in a subquery, a view or DESCRIBE"
	if r.Partition.rule != nil {
		fail(r.Partition.rule.Pos, misplaced, "PARTITION BY")
	}
	if r.Into.rule != nil {
		fail(r.Into.rule.Pos, misplaced, "INTO")
	}
	return r.query()
}

func (r *queryRule) query() *Query {
	q := &Query{Pos: position(r.Pos), Body: r.body(), OrderBy: r.OrderBy.rule.items()}
	if q.Distribution = cmp.Or(r.Before.node, r.After.node); r.Before.node != nil && r.After.node != nil {
		panic(Errorf(r.After.node, "DISTRIBUTE BY and SORT BY stand together, before PARTITION BY or after it"))
	} else if q.Distribution != nil && q.OrderBy != nil {
		panic(Errorf(q.Distribution, "ORDER BY cannot be combined with DISTRIBUTE BY, SORT BY or CLUSTER BY: put one of them in a subquery"))
	}
	if r.With.rule != nil {
		q.With = r.With.rule.tables()
	}
	q.Limit, q.Offset, q.Percent = limitAndOffset(r.Limits)
	if inner, ok := q.Body.(*Query); ok && q.IsOnlyBody() {
		return inner
	}
	return q
}

// IsOnlyBody reports whether the query has no clause around its body.
func (q *Query) IsOnlyBody() bool {
	return q.With == nil && q.Distribution == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil
}

// body joins the terms from left to right, but INTERSECT first.
func (r *queryRule) body() Body {
	body := r.First.node()
	last := &body // the operand that an INTERSECT would take
	for _, next := range r.Rest {
		set := next.rule
		op := &SetOperation{Pos: position(set.Pos), Op: strings.ToUpper(set.Op), All: set.All, ByName: set.ByName, Right: set.Term.node()}
		if op.ByName && op.Op != "UNION" {
			fail(set.Pos, "%s BY NAME is not supported", op.Op)
		}
		if op.Op == "INTERSECT" {
			op.Left, *last = *last, op
		} else {
			op.Left, body, last = body, op, &op.Right
		}
	}
	return body
}

type withRule struct {
	Recursive bool      `parser:"((?! 'RECURSIVE' ('AS' | '(')) @'RECURSIVE')?"`
	Tables    []cteRule `parser:"@@ (',' @@)*"`
}

func (r *withRule) tables() []CTE {
	tables := convert(r.Tables, (*cteRule).node)
	for i := range tables {
		tables[i].Recursive = r.Recursive
	}
	return tables
}

type cteRule struct {
	Pos     lexer.Position
	Name    identifier        `parser:"@@"`
	Columns lazy[columnsRule] `parser:"('(' @@)?"`
	Key     lazy[columnsRule] `parser:"('USING' 'KEY' '(' @@)?"`
	Inlined bool              `parser:"'AS' (@'NOT' 'MATERIALIZED'"`
	Stored  bool              `parser:"| @'MATERIALIZED')?"`
	Query   lazy[queryRule]   `parser:"'(' @@ ')'"`
}

func (r *cteRule) node() CTE {
	return CTE{Pos: position(r.Pos), Name: string(r.Name), Columns: columns(r.Columns), Key: columns(r.Key), Query: r.Query.rule.node(), Materialized: r.Stored, NotMaterialized: r.Inlined}
}

type setRule struct {
	Pos    lexer.Position
	Op     string   `parser:"@('UNION' | 'INTERSECT' | 'EXCEPT')"`
	All    bool     `parser:"(@'ALL' | 'DISTINCT')?"`
	ByName bool     `parser:"@('BY' 'NAME')?"`
	Term   termRule `parser:"@@"`
}

type termRule struct {
	Pos      lexer.Position
	Select   *selectRule      `parser:"  @@"`
	Values   lazy[valuesRule] `parser:"| 'VALUES' @@"`
	Table    lazy[tableRule]  `parser:"| 'TABLE' @@"`
	Pivot    pivotTerm        `parser:"| @@"`
	Describe describeRule     `parser:"| @@"`
	Query    lazy[queryRule]  `parser:"| '(' @@ ')'"`
}

func (r *termRule) node() Body {
	switch {
	case r.Select != nil:
		return r.Select.node()
	case r.Pivot.node != nil:
		return r.Pivot.node
	case r.Table.rule != nil:
		return selectAll(r.Table.rule.node())
	case r.Describe.node != nil:
		return r.Describe.node
	case r.Values.rule != nil:
		return &Values{Pos: position(r.Pos), Rows: r.Values.rule.rows()}
	}
	q := r.Query.rule.node()
	if q.IsOnlyBody() {
		return q.Body
	}
	return q
}

type valuesRule struct {
	Rows []rowRule `parser:"@@ (',' (?! ',') @@?)*"`
}

// rowRule is a row of VALUES or the list of IN.
type rowRule struct {
	Pos  lexer.Position
	List exprList `parser:"'(' @@ ')'"`
}

// exprList is expressions with commas between. A script may have a million, too many to fill by reflection.
type exprList struct{ items []Expr }

func (l *exprList) Parse(lex *lexer.PeekingLexer) error {
	l.items = parseExprList(lex)
	return nil
}

func parseExprList(lex *lexer.PeekingLexer) (items []Expr) {
	for more := true; more; more = accept(lex, ",") {
		items = append(items, parseValue(lex))
	}
	return items
}

func (r *valuesRule) rows() [][]Expr {
	return convert(r.Rows, func(row *rowRule) []Expr {
		if want := len(r.Rows[0].List.items); len(row.List.items) != want {
			fail(row.Pos, "the rows of VALUES differ in length: the first has %d and this one %d", want, len(row.List.items))
		}
		return row.List.items
	})
}

type selectRule struct {
	Pos       lexer.Position
	List      *selectListRule   `parser:"( @@"`
	From      []joinsRule       `parser:"  ('FROM' @@ (',' (?! ',') @@?)*)?"`
	FromFirst []joinsRule       `parser:"| 'FROM' @@ (',' (?! ',') @@?)*"`
	Insert    insertAfterFrom   `parser:"  @@?"`
	ListAfter *selectListRule   `parser:"  @@? )"`
	Where     Expr              `parser:"('WHERE' @@)?"`
	GroupBy   lazy[groupByRule] `parser:"('GROUP' 'BY' @@)?"`
	Having    Expr              `parser:"('HAVING' @@)?"`
	Windows   lazy[windowsRule] `parser:"('WINDOW' @@)?"`
	Qualify   Expr              `parser:"('QUALIFY' @@)?"`
	Sample    usingSample       `parser:"@@?"`
}

type selectListRule struct {
	Transform transformList `parser:"@@"`
	Distinct  bool          `parser:"| 'SELECT' (@'DISTINCT'"`
	On        lazy[rowRule] `parser:"  ('ON' @@)? | 'ALL')?"`
	Items     []itemRule    `parser:"  @@ (',' (?! ',') @@?)*"`
}

type itemRule struct {
	Star      star        `parser:"@@"`
	Prefix    prefixAlias `parser:"| (@@"`
	Prefixed  Expr        `parser:"  @@"`
	Expr      Expr        `parser:"  | @@)"`
	Alias     label       `parser:"  ('AS' @@"`
	BareAlias string      `parser:"  | @(Word | Quoted))?"`
}

func (r *itemRule) node() SelectItem {
	if r.Star.node != nil {
		return SelectItem{Expr: r.Star.node, Alias: r.Star.alias}
	}
	e := cmp.Or(r.Prefixed, r.Expr)
	return SelectItem{Expr: e, Alias: r.Prefix.or(string(r.Alias)+unquote(r.BareAlias), e)}
}

func (r *selectRule) node() Body {
	if r.Insert.into != nil {
		panic(Errorf(r.Insert.into, "INSERT OVERWRITE can follow only the first FROM of a statement"))
	}
	list, from := r.List, r.From
	if list == nil {
		list, from = r.ListAfter, r.FromFirst
	}
	s := &Select{Pos: position(r.Pos), From: crossJoin(from), Where: r.Where, Having: r.Having, Qualify: r.Qualify}
	if r.Sample.node != nil {
		s.From = r.Sample.node.of(s.From)
	}
	if list == nil {
		s.Items = everyColumn(s.Pos)
	} else {
		s.Distinct, s.Items = list.Distinct, convert(list.Items, (*itemRule).node)
		if on := list.On.rule; on != nil {
			s.Distinct, s.DistinctOn = false, on.List.items
		}
	}
	if group := r.GroupBy.rule; group != nil {
		s.GroupByAll, s.GroupBy = group.All, convert(group.Elements, (*groupingRule).node)
	}
	if windows := r.Windows.rule; windows != nil {
		s.Windows = convert(windows.Windows, (*namedWindowRule).node)
	}
	if list != nil && list.Transform.node != nil {
		t := list.Transform.node
		t.Pos, t.Input, s.Items = s.Pos, s, list.Transform.items
		return t
	}
	return s
}

func everyColumn(pos Pos) []SelectItem { return []SelectItem{{Expr: &Star{Pos: pos}}} }

// selectAll returns SELECT * FROM a table.
func selectAll(from Table) *Select {
	return &Select{Pos: from.Position(), Items: everyColumn(from.Position()), From: from}
}

type groupByRule struct {
	All      bool           `parser:"@('ALL' | '*')"`
	Elements []groupingRule `parser:"| @@ (',' (?! ',') @@?)*"`
}

type groupingRule struct {
	Pos      lexer.Position
	Kind     string         `parser:"(@('ROLLUP':Keyword | 'CUBE':Keyword) | 'GROUPING':Keyword @'SETS')"`
	Elements []groupingRule `parser:"  '(' @@ (',' @@)* ')'"`
	Exprs    []Expr         `parser:"| ListOpen (@@ (',' @@)*)? ')' | @@"`
}

func (r *groupingRule) node() Grouping {
	g := Grouping{Pos: position(r.Pos), Exprs: r.Exprs, Elements: convert(r.Elements, (*groupingRule).node)}
	if len(g.Exprs) == 1 {
		if row, ok := g.Exprs[0].(*Row); ok {
			g.Exprs = row.Items
		}
	}
	switch strings.ToUpper(r.Kind) {
	case "ROLLUP":
		g.Kind = GroupingRollup
	case "CUBE":
		g.Kind = GroupingCube
	case "SETS":
		g.Kind = GroupingSets
	}
	return g
}

type orderRule struct {
	Items []orderItemRule `parser:"@@ (',' @@)*"`
}

type orderItemRule struct {
	Pos        lexer.Position
	Expr       Expr `parser:"('ALL' | '*' | @@)"`
	Descending bool `parser:"(@'DESC' | 'ASC')?"`
	NullsFirst bool `parser:"('NULLS' (@'FIRST' | 'LAST'))?"`
}

func (r *orderRule) items() []OrderItem {
	if r == nil {
		return nil
	}
	return convert(r.Items, func(key *orderItemRule) OrderItem {
		item := OrderItem{Expr: key.Expr, Descending: key.Descending}
		if key.NullsFirst {
			item.Nulls = NullsFirst
		}
		if key.Expr == nil {
			if len(r.Items) > 1 {
				fail(key.Pos, "ORDER BY ALL cannot be combined with other keys")
			}
			item.Expr = &Star{Pos: position(key.Pos)}
		}
		return item
	})
}

type limitRule struct {
	Pos     lexer.Position
	Limit   Expr `parser:"  'LIMIT' (@@"`
	Percent bool `parser:"  @('%' | 'PERCENT')? | 'ALL')"`
	Offset  Expr `parser:"| 'OFFSET' @@ ('ROWS' | 'ROW')?"`
	One     bool `parser:"| 'FETCH' ('FIRST' | 'NEXT') (@('ROWS' | 'ROW')"`
	Fetch   Expr `parser:"  | @@ ('ROWS' | 'ROW')) 'ONLY'"`
}

// limitAndOffset reads the two clauses, which come in either order.
func limitAndOffset(clauses []lazy[limitRule]) (limit, offset Expr, percent bool) {
	limited := false
	for _, clause := range clauses {
		r := clause.rule
		switch {
		case r.Offset != nil && offset != nil:
			fail(r.Pos, "a query can have only one OFFSET")
		case r.Offset != nil:
			offset = r.Offset
			continue
		case limited:
			fail(r.Pos, "a query can have only one LIMIT or FETCH")
		case r.One:
			limit = &Literal{Pos: position(r.Pos), Kind: NumberLiteral, Text: "1"}
		case r.Fetch != nil:
			limit = r.Fetch
		default:
			limit, percent = r.Limit, r.Percent
		}
		limited = true
	}
	return limit, offset, percent
}
