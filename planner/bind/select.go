package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// A selectBinder binds one SELECT.
//
// It first binds every clause in terms of FROM's columns, where aggregates,
// windows and subqueries stand as deferred columns. It then builds the steps in
// SQL's order, each computing the deferred columns of its phase.
type selectBinder struct {
	*binder
	relation // the steps so far
	env      env
	scope    *scope

	items         []*item
	itemsByName   map[string][]*item   // in lower case
	visibleItems  int                  // how many of them the expression being bound may name
	afterGrouping bool                 // that expression stands after GROUP BY, and outside any aggregate
	longAliases   map[*expr.Expr]*item // by their values
	namedWindows  []parser.NamedWindow
	distribution  *parser.Distribution

	lambdas          []lambdaScope // around the expression being bound
	allowsGenerators bool
	trying           bool // it stands inside try(...)
	keys             logical.ExprIndex
	keyColumns       logical.ColumnSet // that the keys mention
	sets             [][]int           // of keys, unless GROUP BY is a plain list
	writtenKeys      []string          // the keys' texts, if there are sets
	keyItems         logical.ExprIndex // the values of the items that those name
	groups           bool              // the query has GROUP BY or HAVING
	deferred         []*deferred
	deferredByKey    map[int]*deferred
	aggregates       logical.ExprIndex // the identity of each one deferred
	aggregateColumns []*expr.Expr
	windows          logical.ExprIndex // likewise
	windowColumns    []*expr.Expr
	subqueries       map[string][]boundSubquery // by their text
	outerValues      []*expr.Expr               // aliases and aggregates that subqueries have used
	lentColumns      []*expr.Expr               // of FROM, that the subquery being bound has read
	aggregateFilter  []*expr.Expr               // what PIVOT adds to the FILTER of the aggregate being bound
	sampled          []*expr.Expr               // what a sample adds to WHERE
	rowNumber        *expr.Expr                 // for random values, in the order of numberedBy
	numberedBy       []*expr.Expr
}

// An item is one column of the select list.
type item struct {
	number  int
	name    string
	aliased bool
	syntax  parser.Expr
	value   *expr.Expr
	column  *expr.Expr // that has the value, if other items read that
	binding bool
	fields  []field // of an unnested struct, which take the item's place
}

func (b *binder) newSelection(e env, from relation) *selectBinder {
	return &selectBinder{
		binder: b, relation: from, env: e, scope: newScope(from.fields),
		itemsByName: map[string][]*item{}, deferredByKey: map[int]*deferred{}, subqueries: map[string][]boundSubquery{},
	}
}

// selectQuery binds a SELECT with its ORDER BY, and returns also the values of
// partitionBy, which are bound as ORDER BY's are, and after them the keys of its distribution.
func (s *selectBinder) selectQuery(syntax *parser.Select, orderBy []parser.OrderItem, partitionBy []parser.Expr) (relation, []*expr.Expr) {
	s.nameWindows(syntax.Windows)
	s.separateKeys(syntax.GroupBy)
	s.listItems(syntax)
	s.allowsGenerators = true
	outputs := s.bindItems()
	s.bindGroupBy(syntax)
	s.allowsGenerators = false
	where := append(s.conjuncts(syntax.Where), s.sampled...)
	s.forbid(where, "WHERE", aggregatePhase, groupingPhase, windowPhase)

	s.afterGrouping = true
	having, qualify := s.conjuncts(syntax.Having), s.conjuncts(syntax.Qualify)
	s.forbid(having, "HAVING", windowPhase)
	asked := logical.Ordering{Keys: s.sortKeys(orderBy)}
	partition := lists.Map(partitionBy, func(e parser.Expr) *expr.Expr { return s.outputExpr(e, "PARTITION BY", false) })
	partition = append(partition, s.distributionKeys(asked)...)
	distinctOn := lists.Map(slices.Concat(lists.Map(syntax.DistinctOn, s.expanded)...), func(e parser.Expr) *expr.Expr { return s.outputExpr(e, "DISTINCT ON", true) })
	update := func(f logical.ExprRewrite) {
		outputs, asked, partition = f.List(outputs), f.Ordering(asked), f.List(partition)
	}

	s.applyGenerators(s.earlyGenerators(slices.Concat(where, qualify)))
	s.forbid(where, "WHERE", generatorPhase)
	s.forbid(having, "HAVING", generatorPhase)
	s.forbid(qualify, "QUALIFY", generatorPhase)
	s.applyFilter(where)
	if s.isGrouped() {
		inGroups := s.group()
		update(inGroups)
		having, qualify, distinctOn = inGroups.List(having), inGroups.List(qualify), inGroups.List(distinctOn)
	}
	s.applyFilter(having)
	for _, d := range s.pending(windowPhase) {
		s.forbid(d.reads(), "a window function", generatorPhase)
	}
	if !s.applyWindows() && syntax.Qualify != nil {
		fail(syntax.Qualify, "QUALIFY filters on a window function, and this query has none: use WHERE or HAVING")
	}
	s.applyFilter(qualify)
	s.applyGenerators(s.pending(generatorPhase))
	s.applySubqueries(slices.Concat(outputs, asked.Values(), partition, distinctOn)...)
	if len(distinctOn) > 0 {
		s.useAsKeys(syntax, distinctOn...)
		s.distinctOn(distinctOn, asked)
	}
	if syntax.Distinct {
		s.useAsKeys(syntax, outputs...)
		update(s.distinctRows(outputs))
	} else {
		update(s.computeOutputs(outputs))
	}
	s.order, s.fields = s.order.Prepend(asked.Keys), nil
	for i, it := range s.items {
		s.fields = append(s.fields, field{name: it.name, column: outputs[i]})
		if logical.IsConstant(it.value) && s.sets == nil {
			s.fields[i].constant = it.value
		}
	}
	return s.relation, partition
}

func (s *selectBinder) listItems(syntax *parser.Select) {
	for _, written := range syntax.Items {
		if star, ok := written.Expr.(*parser.Star); ok {
			s.items = append(s.items, s.star(star)...)
			continue
		}
		for _, x := range s.copiesOf(written) {
			s.items = append(s.items, &item{name: cmp.Or(x.Alias, x.column, s.itemName(x.Expr)), aliased: x.Alias != "", syntax: x.Expr})
		}
	}
	if s.numberItems(); len(s.items) == 0 {
		fail(syntax, "the select list has no columns left")
	}
}

// itemName returns the name of an item without an alias. The result spells a column as its source does.
func (s *selectBinder) itemName(syntax parser.Expr) string {
	switch e := syntax.(type) {
	case *parser.ColumnNumber:
		return s.numberedField(e).name
	case *parser.Name:
		var f field
		if len(e.Parts) <= 2 && e.Bound == nil {
			table, name := nameParts(e)
			f, _ = s.scope.find(e, table, name)
		}
		return cmp.Or(f.name, e.Parts[len(e.Parts)-1])
	}
	return parser.Format(syntax)
}

func (s *selectBinder) numberItems() {
	clear(s.itemsByName)
	for number, it := range s.items {
		name := strings.ToLower(it.name)
		it.number, s.itemsByName[name] = number, append(s.itemsByName[name], it)
	}
	s.visibleItems = len(s.items)
}

// bindItems returns the values of the select list.
func (s *selectBinder) bindItems() (values []*expr.Expr) {
	for i := 0; i < len(s.items); i++ {
		it := s.items[i]
		if s.bindItem(it); it.fields != nil {
			s.items = slices.Replace(s.items, i, i+1, lists.Map(it.fields, func(f field) *item {
				return &item{name: f.name, aliased: true, syntax: it.syntax, value: f.column}
			})...)
			s.numberItems()
		}
		s.items[i].value = s.shortened(s.items[i])
		s.separateItem(s.items[i])
		values = append(values, s.items[i].value)
	}
	return values
}

// wholeItem returns the item being bound, if e is all of it, and otherwise nil.
func (s *selectBinder) wholeItem(e parser.Expr) *item {
	if s.visibleItems < len(s.items) && s.items[s.visibleItems].syntax == e {
		return s.items[s.visibleItems]
	}
	return nil
}

// bindItem returns an item's value. An item may name the aliases before it.
func (s *selectBinder) bindItem(it *item) *expr.Expr {
	if it.value == nil {
		visible := s.visibleItems
		s.visibleItems, it.binding = it.number, true
		it.value = s.expr(it.syntax)
		s.visibleItems, it.binding = visible, false
	}
	return it.value
}

// nameFor returns what plans call the column of a call: its alias, if it is a whole item.
func (s *selectBinder) nameFor(e parser.Expr) string {
	if it := s.wholeItem(e); it != nil && it.aliased {
		return parser.QuoteName(it.name)
	}
	if _, ok := e.(*parser.Call); ok {
		return parser.Format(e)
	}
	return "subquery" + strconv.Itoa(len(s.deferred)+1)
}

// conjuncts binds the parts of a condition that must all be true. It may be nil.
func (s *selectBinder) conjuncts(syntax parser.Expr) []*expr.Expr {
	switch e := syntax.(type) {
	case nil:
		return nil
	case *parser.Logical:
		if e.Op == "AND" {
			return slices.Concat(lists.Map(e.Operands, s.conjuncts)...)
		}
	}
	return lists.Map(s.expanded(syntax), func(e parser.Expr) *expr.Expr {
		if in, ok := e.(*parser.In); ok && in.Query != nil && !in.Not {
			return s.inSubquery(in, false)
		}
		return s.predicate(e)
	})
}

// applyFilter filters the rows, by the plain conditions first so that few rows reach the subqueries.
// One that may fail stays behind a subquery, which may be its guard.
func (s *selectBinder) applyFilter(conditions []*expr.Expr) {
	var plain, late []*expr.Expr
	for _, e := range conditions {
		if s.findDeferred(e, subqueryPhase) != nil || late != nil && (logical.MayFail(e) || e.Contains(logical.Overflows)) {
			late = append(late, e)
		} else {
			plain = append(plain, e)
		}
	}
	s.node = s.node.Filtered(plain...)
	const most = 32 // in one filter, since each join that it moves down through tests them all
	base := s.node
	for conditions := range slices.Chunk(late, most) {
		s.joinSubqueries(base, conditions)
		s.node = s.node.Filtered(conditions...)
	}
}

// computeOutputs makes a column of each output, and returns how to refer to them.
func (s *selectBinder) computeOutputs(outputs []*expr.Expr) logical.ExprRewrite {
	var computed []logical.Definition
	var values logical.ExprIndex
	given := s.node.ColumnSet()
	for i, value := range outputs {
		if given.Has(value) {
			continue
		}
		if _, isNew := values.Add(value); isNew {
			computed = append(computed, s.Define(s.items[i].planName(), value))
		}
	}
	s.node = s.node.Extended(computed...)
	return func(e *expr.Expr) *expr.Expr {
		if i := values.Find(e); i >= 0 {
			return computed[i].Column
		}
		return e
	}
}

// distinctOn keeps the first row for each value of the keys.
func (s *selectBinder) distinctOn(keys []*expr.Expr, asked logical.Ordering) {
	keys = lists.Filter(logical.Distinct(keys), func(e *expr.Expr) bool { return !logical.IsConstant(e) })
	numbered, number := s.rowNumbers(s.node, keys, s.order.Prepend(asked.Keys))
	s.node = numbered.Filtered(s.equals(number, logical.Integer(1)))
}

func (it *item) planName() string {
	if it.aliased {
		return parser.QuoteName(it.name)
	}
	return ""
}

// distinctRows groups by the outputs, and returns how to refer to them afterwards.
func (s *selectBinder) distinctRows(outputs []*expr.Expr) logical.ExprRewrite {
	before := s.node.ColumnSet()
	keys := s.DefineEach(logical.Distinct(outputs))
	s.node = logical.NewNode(logical.Aggregate{Keys: keys}, s.node)
	s.order, s.keyed = logical.Ordering{Keys: logical.Ascending(logical.ColumnsOf(keys)...)}, true
	values := logical.NewExprIndex(logical.ValuesOf(keys))
	inKeys := s.inTermsOf(keys, before, "with SELECT DISTINCT, %s must be in the select list to order or partition by it")
	return func(e *expr.Expr) *expr.Expr {
		if i := values.Find(e); i >= 0 {
			return keys[i].Column
		}
		return inKeys(e)
	}
}
