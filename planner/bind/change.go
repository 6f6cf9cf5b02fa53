package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// A Change says what the rows of a statement's plan are to its temporary table.
type Change struct {
	Table   *Temporary // as it will be, but with the old Rows
	Appends bool       // they follow the old rows, and do not replace them
	Marks   bool       // they have one more column, which counts 1 for an updated row, and 2 for one that is merged in
	Merges  bool       // the statement may insert, update and delete at once
}

// TableChange binds a statement that changes a table as the query of the rows to store, and sets the Context's Change.
func TableChange(c *Context, statement parser.TableChange) (*logical.Plan, error) {
	p, err := c.bind(func(b *binder) result {
		c.Change = Change{}
		if create, ok := statement.(*parser.CreateTable); ok {
			return result{relation: b.createTable(create)}
		}
		old, err := c.catalog.Changeable(statement.Changes())
		logical.Check(err)
		c.Change.Table = old.clone()
		switch statement := statement.(type) {
		case *parser.Insert:
			return result{relation: b.insert(statement, old)}
		case *parser.Update:
			return result{relation: b.update(statement)}
		case *parser.Merge:
			e := b.withTables(statement.With, env{})
			return result{relation: b.merge(statement, old, b.from(statement.Source, e), e)}
		case *parser.Delete:
			s, matched := b.matchRows(statement.Target, statement.Using, statement.Where)
			s.node = s.node.Filtered(b.not(matched))
			return result{relation: s.stored(s.columns()[:len(old.columns)])}
		}
		return result{relation: b.alterTable(statement.(*parser.AlterTable), old)}
	})
	if err == nil {
		p.Stored = true
	}
	return p, err
}

// stored returns the rows with a value for each column of the table, in the order of s.
func (s *selectBinder) stored(values []*expr.Expr) relation {
	r := relation{order: s.order}
	var computed []logical.Definition
	for i, name := range s.Change.Table.names() {
		column := values[i]
		if !logical.IsColumn(column) {
			computed = append(computed, s.Define(parser.QuoteName(name), column))
			column = computed[len(computed)-1].Column
		}
		r.fields = append(r.fields, field{name: name, column: column})
	}
	r.node = s.node.Extended(computed...)
	return r
}

// checked is stored for new values, which must keep the table's constraints.
func (s *selectBinder) checked(at parser.Node, values []*expr.Expr) relation {
	s.forbid(values, "a table's value", aggregatePhase, groupingPhase, windowPhase)
	s.applySubqueries(values...)
	s.applySubqueries(values...)
	r := s.stored(values)
	return s.newSelection(env{}, r).stored(s.enforce(at, s.Change.Table, r.columns()))
}

func (b *binder) createTable(create *parser.CreateTable) relation {
	t := &Temporary{Name: create.Table.Name}
	if b.Change.Table = t; create.Query != nil {
		s := b.newSelection(env{}, b.query(create.Query, env{}).named(create, "", parser.Alias{Columns: create.Names}))
		var values []*expr.Expr
		for i, name := range format.DistinctNames(lists.Map(s.fields, func(f field) string { return f.name })) {
			t.columns = append(t.columns, b.columnLike(name, s.fields[i].column))
			values = append(values, b.convert(create, s.fields[i].column, t.columns[i].stored))
		}
		return s.stored(values)
	}
	for _, column := range create.Columns {
		t.add(b.declaredColumn(column))
	}
	if len(t.columns) == 0 {
		fail(create, "a table needs a column")
	}
	hasPrimary := false
	for _, c := range create.Constraints {
		if c.Check != nil {
			t.checks = append(t.checks, c.Check)
			continue
		}
		if c.Primary && hasPrimary {
			fail(c, "a table can have only one PRIMARY KEY; for one of several columns write PRIMARY KEY (a, b)")
		}
		for _, name := range c.Key {
			column := &t.columns[t.mustIndex(c, name)]
			column.NotNull, column.primary = column.NotNull || c.Primary, column.primary || c.Primary
		}
		t.Keys, hasPrimary = append(t.Keys, c.Key), hasPrimary || c.Primary
	}
	s := b.newSelection(env{}, oneRow())
	r := s.checked(create, s.filled(create, nil, nil)) // which finds the faults of defaults and checks
	r.node = r.node.Emptied()
	return r
}

func (t *Temporary) add(c storedColumn) {
	if t.Index(c.Name) >= 0 {
		fail(c, "the table %s already has a column named %s", parser.QuoteName(t.Name), parser.QuoteName(c.Name))
	}
	t.columns = append(t.columns, c)
}

// filled returns a value for each column of the table: those given for some, and the defaults of the others.
func (s *selectBinder) filled(at parser.Node, columns []int, given []*expr.Expr) (values []*expr.Expr) {
	for i := range s.Change.Table.columns {
		c := &s.Change.Table.columns[i]
		if place := slices.Index(columns, i); place >= 0 {
			values = append(values, s.assign(at, given[place], c))
		} else {
			values = append(values, s.defaultOf(at, c))
		}
	}
	return values
}

func (t *Temporary) indexes(at parser.Node, names []string) (columns []int) {
	for _, name := range names {
		i := t.mustIndex(at, name)
		if slices.Contains(columns, i) {
			fail(at, "the column %s is given twice", parser.QuoteName(name))
		}
		columns = append(columns, i)
	}
	return columns
}

func (b *binder) insert(insert *parser.Insert, old *Temporary) relation {
	t, names := b.Change.Table, insert.Columns
	if names == nil {
		names = t.names()
	}
	columns, rows := t.indexes(insert, names), oneRow()
	checkCount := func(given int) {
		if given != len(columns) {
			fail(insert, "the rows must have a value for each of (%s), but have %d", strings.Join(lists.Map(names, parser.QuoteName), ", "), given)
		}
	}
	e := b.withTables(insert.With, env{})
	switch {
	case insert.Copy != nil:
		rows = b.copiedRows(insert.Copy, lists.Map(columns, func(i int) storedColumn { return t.columns[i] }))
		checkCount(len(rows.fields))
	case insert.Query == nil:
		columns = nil
	case insert.ByName:
		rows = b.query(insert.Query, e)
		columns = t.indexes(insert, lists.Map(rows.fields, func(f field) string { return f.name }))
	default:
		if values, ok := insert.Query.Body.(*parser.Values); ok && insert.Query.IsOnlyBody() {
			// Each value goes to its column's type, so they need no common one.
			checkCount(len(values.Rows[0]))
			rows = b.valuesWith(values, e, func(s *selectBinder, i int, value parser.Expr) *expr.Expr {
				return s.assigned(value, &t.columns[columns[i]])
			})
		} else {
			rows = b.query(insert.Query, e)
		}
		checkCount(len(rows.fields))
	}
	s := b.newSelection(env{}, rows)
	r := s.checked(insert, s.filled(insert, columns, rows.columns()))
	if c := insert.Conflict; c != nil && (c.Replace || c.Set != nil) {
		return b.upsert(insert, old, r, columns, e)
	} else if c != nil {
		r = b.withoutConflicts(c, old, r)
	}
	if b.Change.Appends = slices.EqualFunc(old.columns, t.columns, func(a, b storedColumn) bool { return a.stored == b.stored }); b.Change.Appends {
		return r
	}
	before := b.temporaryTable(old) // whose rows are stored again, with the wider type
	before.fields = before.fields[:len(t.columns)]
	return b.unionAll(insert, "INSERT", []relation{before, r})
}

// assigned binds a value for a column, which may be the word DEFAULT.
func (s *selectBinder) assigned(value parser.Expr, c *storedColumn) *expr.Expr {
	if s.isDefault(value) {
		return s.defaultOf(value, c)
	}
	return s.assign(value, s.expr(value), c)
}

func (b *binder) isDefault(value parser.Expr) bool {
	name, ok := value.(*parser.Name)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "default") && b.Change.Table.Index("default") < 0
}

func (b *binder) update(update *parser.Update) relation {
	t, set := b.Change.Table, slices.Clone(update.Set)
	columns := t.indexes(update, lists.Map(set, func(o parser.Option) string { return o.Name }))
	var computed []*parser.Expr
	for i := range set {
		if !b.isDefault(set[i].Value) {
			computed = append(computed, &set[i].Value)
		}
	}
	s, matched := b.matchRows(update.Target, update.From, update.Where, computed...)
	values := s.columns()[:len(t.columns)]
	for i, column := range columns {
		value := s.assigned(set[i].Value, &t.columns[column])
		s.forbid([]*expr.Expr{value}, "SET", aggregatePhase, groupingPhase, windowPhase)
		values[column] = logical.Case(matched, value, b.convert(update, values[column], value.Type))
	}
	r := s.checked(update, values)
	r.fields, b.Change.Marks = append(r.fields, field{name: "matched", column: matched}), true
	return r
}

// matchRows returns a selection of every row of a table, and a column that is true for those that pass a condition.
//
// With other tables, or subqueries that only those rows may run, a query of its own finds each row's first match
// and computes the values there. They are then replaced by syntax for its columns.
func (b *binder) matchRows(target parser.Target, others parser.Table, where parser.Expr, values ...*parser.Expr) (*selectBinder, *expr.Expr) {
	t, e := b.catalog.Temporaries.Get(strings.ToLower(target.Table.Name)), b.withTables(target.With, env{})
	name := cmp.Or(target.Table.Alias.Name, target.Table.Name)
	s := b.newSelection(e, b.temporaryTable(t).named(target.Table, name, parser.Alias{}))
	var condition *expr.Expr
	if others == nil && !slices.ContainsFunc(values, func(value *parser.Expr) bool { return len(parser.Find[*parser.Query](*value)) > 0 }) {
		condition = logical.And(s.conjuncts(where)...)
		s.forbid([]*expr.Expr{condition}, "WHERE", aggregatePhase, groupingPhase, windowPhase)
		s.applySubqueries(condition)
		condition = logical.Coalesce(condition, logical.False)
	} else {
		if slices.ContainsFunc(target.With, func(with parser.CTE) bool { return strings.EqualFold(with.Name, target.Table.Name) }) {
			fail(target.Table, "WITH also defines %s, the table to change: give it another name", parser.QuoteName(target.Table.Name))
		}
		pos := target.Table.Pos
		id := &parser.Name{Pos: pos, Parts: []string{name, t.rowID()}}
		query := &parser.Select{Pos: pos, DistinctOn: []parser.Expr{id}, Items: []parser.SelectItem{{Expr: id}}, From: target.Table, Where: where}
		if others != nil {
			query.From = &parser.Join{Pos: pos, Kind: "CROSS", Left: target.Table, Right: others}
		} else {
			query.DistinctOn = nil
		}
		for _, value := range values {
			query.Items = append(query.Items, parser.SelectItem{Expr: *value})
		}
		found := b.query(&parser.Query{Pos: pos, Body: query}, e)
		for i, value := range values {
			*value = s.bound(*value, found.fields[1+i].column)
		}
		same := b.equals(s.fields[len(t.columns)].column, found.fields[0].column)
		s.node = logical.NewNode(logical.Join{Kind: operators.LeftJoin, Conditions: []*expr.Expr{same}}, s.node, found.node)
		condition = b.not(b.isNull(found.fields[0].column))
	}
	matched := b.Define("matched", condition)
	s.node = s.node.Extended(matched)
	return s, matched.Column
}

func (b *binder) alterTable(alter *parser.AlterTable, old *Temporary) relation {
	t, column := b.Change.Table, alter.Column
	s := b.newSelection(env{}, b.temporaryTable(old).named(alter, old.Name, parser.Alias{}))
	values := s.columns()[:len(t.columns)]
	switch exists := t.Index(column.Name) >= 0; {
	case alter.Action == parser.RenameTable:
		t.Name = alter.NewName
	case alter.Optional && exists == (alter.Action == parser.AddColumn):
	case alter.Action == parser.AddColumn:
		t.add(b.declaredColumn(column))
		values = append(values, s.defaultOf(alter, &t.columns[len(values)]))
	default:
		values = s.alterColumn(alter, t.mustIndex(column, column.Name), values)
	}
	return s.checked(alter, values)
}

func (s *selectBinder) alterColumn(alter *parser.AlterTable, i int, values []*expr.Expr) []*expr.Expr {
	t := s.Change.Table
	c := &t.columns[i]
	switch alter.Action {
	case parser.RenameColumn:
		if other := t.Index(alter.NewName); other >= 0 && other != i {
			fail(alter.Column, "the table %s already has a column named %s", parser.QuoteName(t.Name), parser.QuoteName(alter.NewName))
		}
		t.renameInConstraints(c.Name, alter.NewName)
		c.Name = alter.NewName
	case parser.DropColumn:
		if len(values) == 1 {
			fail(alter.Column, "a table needs a column")
		} else if t.renameInConstraints(c.Name, c.Name) {
			fail(alter.Column, "the column %s cannot be dropped, since a constraint uses it", parser.QuoteName(c.Name))
		}
		t.columns, values = slices.Delete(t.columns, i, i+1), slices.Delete(values, i, i+1)
	case parser.SetType:
		if c.Type = alter.Column.Type; alter.Using != nil {
			checkStored(alter.Using, "USING", false)
			values[i] = s.expr(alter.Using)
		}
		primary := c.primary
		*c = s.declaredColumn(c.ColumnDefinition)
		c.primary = primary
		values[i] = s.assign(alter.Column, values[i], c)
	case parser.SetDefault:
		c.Default = alter.Column.Default
		s.defaultOf(alter.Column, new(*c))
	default:
		c.NotNull = alter.Column.NotNull
	}
	return values
}

// renameInConstraints reports whether some constraint has the column.
func (t *Temporary) renameInConstraints(from, to string) (found bool) {
	for _, key := range t.Keys {
		for i, name := range key {
			if strings.EqualFold(name, from) {
				key[i], found = to, true
			}
		}
	}
	for i, check := range t.checks {
		t.checks[i] = parser.Substitute(check, check.Position(), func(name string, _ bool) parser.Expr {
			if !strings.EqualFold(name, from) {
				return nil
			}
			found = true
			return &parser.Name{Parts: []string{to}}
		})
	}
	return found
}
