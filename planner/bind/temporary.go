package bind

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/formats/temporary"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// Temporary is a temporary table at one time. It is never changed once it is in a Catalog.
type Temporary struct {
	Name    string
	Keys    [][]string // the columns of each UNIQUE and PRIMARY KEY
	Rows    *temporary.Rows
	columns []storedColumn
	checks  []parser.Expr
	lost    error // why the last result has no rows
}

type storedColumn struct {
	parser.ColumnDefinition // without a Type if a query gave it one
	stored                  vector.Type
	// widens is set for a DECIMAL whose scale nobody chose, so that it grows and no value is rounded.
	widens bool
	// mayHoldValues is set for text from a file, which is ordered as that would be if it spells numbers or dates.
	mayHoldValues bool
	primary       bool // it is in the PRIMARY KEY
}

func (t *Temporary) clone() *Temporary {
	return &Temporary{t.Name, lists.Map(t.Keys, slices.Clone), t.Rows, slices.Clone(t.columns), slices.Clone(t.checks), t.lost}
}

func (t *Temporary) names() []string {
	return lists.Map(t.columns, func(c storedColumn) string { return c.Name })
}

// Index returns the place of a column, or -1.
func (t *Temporary) Index(name string) int {
	return slices.IndexFunc(t.columns, func(c storedColumn) bool { return strings.EqualFold(c.Name, name) })
}

func (t *Temporary) mustIndex(at parser.Node, name string) int {
	i := t.Index(name)
	if i < 0 {
		fail(at, "the table %s has no column named %s%s", parser.QuoteName(t.Name), parser.QuoteName(name), didYouMean(name, t.names()))
	}
	return i
}

// rowID returns the name of the hidden column that numbers the rows.
func (t *Temporary) rowID() string {
	name := "rowid"
	for t.Index(name) >= 0 {
		name += "_"
	}
	return name
}

func (b *binder) temporaryTable(t *Temporary) relation {
	return b.scan("table "+t.Name, nil, func() (*source.Table, error) {
		columns := lists.Map(t.columns, func(c storedColumn) source.Column {
			column := source.Column{Name: c.Name, Type: b.zoned(c.stored.InZone(0))}
			column.Known = !c.mayHoldValues
			return column
		})
		return source.OpenTemporary(parser.QuoteName(t.Name), t.Rows, append(columns, source.Column{Name: t.rowID(), Type: bigint, Hidden: true}), b.catalog.Env), nil
	})
}

// Changeable returns the temporary table of a name, or says why there is none.
func (c Catalog) Changeable(name *parser.TableName) (*Temporary, error) {
	key, quoted := strings.ToLower(name.Name), parser.QuoteName(name.Name)
	switch kind := c.KindOf(key); {
	case c.Temporaries.Get(key) != nil:
		return c.Temporaries.Get(key), nil
	case kind != "":
		return nil, parser.Errorf(name, "%s is %s, which cannot be changed; CREATE TABLE name AS FROM %[1]s makes a copy that can", quoted, kind)
	}
	return nil, parser.Errorf(name, "there is no table named %s%s", quoted, didYouMean(key, c.Temporaries.Names()))
}

// declaredColumn returns a column with the type that was written for it.
func (b *binder) declaredColumn(definition parser.ColumnDefinition) storedColumn {
	c := storedColumn{ColumnDefinition: definition}
	name := definition.Type
	if _, coarse := coarseTimestamps[name.Name]; coarse {
		name.Name = "TIMESTAMP"
	}
	var options functions.CastOptions
	c.stored, options = castTarget(&parser.Cast{Type: name})
	if c.widens = c.stored.Kind == vector.Decimal && options.Precision == 0; c.widens {
		const usualScale = 3
		c.stored = vector.DecimalType(usualScale)
	}
	return c
}

// columnLike returns a column for the values of an expression.
func (b *binder) columnLike(name string, e *expr.Expr) storedColumn {
	c := storedColumn{ColumnDefinition: parser.ColumnDefinition{Name: name}}
	fromFile := false
	for table, columns := range b.scannedColumns(e) {
		for _, i := range columns {
			fromFile = fromFile || !table.IsTemporary()
			c.widens = c.widens || e.Type.Kind == vector.Decimal && b.hasGuessedScale(table, i)
		}
	}
	c.stored = e.Type.Transform(func(leaf vector.Type) vector.Type {
		switch {
		case leaf.Kind != vector.Null:
			return leaf
		case fromFile:
			return varchar
		}
		return bigint
	})
	c.mayHoldValues = slices.ContainsFunc(b.textSources(e), func(c cellSource) bool { return !c.Known || c.Provisional || c.Ordering().Mostly != vector.Null })
	return c
}

func (b *binder) hasGuessedScale(table *logical.Table, column int) bool {
	if name, isTemporary := strings.CutPrefix(table.Request, "table "); isTemporary && table.IsTemporary() {
		t := cmp.Or(b.catalog.Temporaries.Get(strings.ToLower(name)), b.catalog.Temporaries.Get(LastResult))
		return t != nil && column < len(t.columns) && t.columns[column].widens
	}
	c := table.Columns[column]
	return hasLeaf([]vector.Type{c.Type}, func(k vector.Kind) bool { return k == vector.Decimal }) && (c.HasText || c.Type.Kind.IsNested() && table.Format == "json")
}

// assign converts a value for a column, whose type it may widen.
func (s *selectBinder) assign(at parser.Node, e *expr.Expr, c *storedColumn) (converted *expr.Expr) {
	to := s.zoned(c.stored.InZone(0))
	cast := &parser.Cast{Pos: at.Position(), Operand: s.bound(&parser.Name{Pos: at.Position(), Parts: []string{c.Name}}, e), Type: c.Type}
	switch {
	case c.widens:
		if !e.Type.Kind.IsNumber() {
			cast.Type = parser.TypeName{Name: "DECIMAL"}
			e = s.castExpr(cast)
		}
		c.stored, _ = functions.Unify([]functions.Arg{{Type: to}, {Type: e.Type}})
		c.widens = c.stored.Kind == vector.Decimal
		return s.convert(at, e, c.stored)
	case c.Type.Name != "":
		converted = s.castExpr(cast)
	default:
		if converted = s.beside(s.asWritten(e), to); converted.Type != to {
			converted = s.cast(at, converted, to, functions.CastOptions{Style: s.styleOf(converted, to)})
		}
	}
	if logical.IsConstant(e) && !logical.IsConstant(converted) {
		_, err := expr.Evaluate(converted)
		fail(at, "%v (column %s)", err, parser.QuoteName(c.Name))
	}
	return converted
}

// defaultOf returns the value that a column has where none is given.
func (s *selectBinder) defaultOf(at parser.Node, c *storedColumn) *expr.Expr {
	if c.Default == nil {
		return logical.Null(s.zoned(c.stored.InZone(0)))
	}
	checkStored(c.Default, "a default", true)
	return s.assign(at, s.expr(parser.Substitute(c.Default, at.Position(), nil)), c)
}

func checkStored(syntax parser.Expr, what string, constant bool) {
	parser.Inspect(syntax, func(e parser.Expr) bool {
		in, _ := e.(*parser.In)
		if _, ok := e.(*parser.Subquery); ok || in != nil && in.Query != nil {
			fail(e, "%s cannot hold a subquery", what)
		}
		if _, ok := e.(*parser.Name); ok && constant {
			fail(e, "%s cannot read a column; text goes in single quotes", what)
		}
		_, isLambda := e.(*parser.Lambda)
		return !isLambda
	})
}

// enforce returns the values of a table's columns, of which the first fails for a row that breaks a NOT NULL or a CHECK.
// A filter could be moved to rows that are never stored.
func (b *binder) enforce(at parser.Node, t *Temporary, values []*expr.Expr) []*expr.Expr {
	var row relation
	var branches []*expr.Expr
	refuse := func(condition *expr.Expr, message string) {
		branches = append(branches, condition, b.cast(at, b.call(noPos, "error", logical.Text(message)), values[0].Type, functions.CastOptions{}))
	}
	for i, c := range t.columns {
		if row.fields = append(row.fields, field{table: t.Name, name: c.Name, column: values[i]}); c.NotNull {
			refuse(b.isNull(values[i]), "the column "+parser.QuoteName(c.Name)+" of "+parser.QuoteName(t.Name)+" cannot be NULL")
		}
	}
	for _, check := range t.checks {
		checkStored(check, "CHECK", false)
		s := b.newSelection(env{}, row)
		condition := s.predicate(parser.Substitute(check, at.Position(), nil))
		for _, d := range s.deferred {
			fail(at, "CHECK cannot use %s", d.phase)
		}
		refuse(b.not(condition), "a row of "+parser.QuoteName(t.Name)+" would break CHECK ("+parser.Format(check)+")")
	}
	if branches == nil {
		return values
	}
	return append([]*expr.Expr{logical.Case(append(branches, values[0])...)}, values[1:]...)
}

// listTables binds SHOW TABLES.
func (b *binder) listTables() relation {
	rows := lists.Map(b.catalog.Names(), func(name string) []vector.Value { return []vector.Value{vector.TextValue(name)} })
	return b.constantRows([]field{b.newField("name", varchar)}, rows)
}

// Names returns those of the tables and views, in order.
func (c Catalog) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.Paths)), maps.Keys(c.Env.UserTables))
	for _, key := range c.Views.Names() {
		names = append(names, c.Views.Get(key).Name)
	}
	for _, key := range c.Temporaries.Names() {
		if key != LastResult {
			names = append(names, c.Temporaries.Get(key).Name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return names
}

// KindOf says for a message what has a name, and is empty if nothing has.
func (c Catalog) KindOf(name string) string {
	name = strings.ToLower(name)
	switch path, isFile := c.Paths[name]; {
	case isFile:
		return "the file " + path
	case c.Views.Get(name) != nil:
		return "a view"
	case c.Temporaries.Get(name) != nil && name != LastResult:
		return "a table"
	case c.Env.UserTables[name] != nil:
		return "a table of the program's"
	}
	return ""
}
