package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/internal/kernels/regex"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A generator is a call that gives a row for each value it yields.
type generator struct {
	name      string
	argument  *expr.Expr
	pattern   string
	group     int
	keepEmpty bool
	continues bool // a recursive unnest takes its values apart too
}

func isGenerator(e *parser.Call) bool {
	return isUnnest(e) || slices.Contains(explodeFunctions, e.Name) || slices.Contains([]string{"tokens", "pieces", "matches", "generate_subscripts", "regexp_split_to_table"}, e.Name)
}

func isUnnest(e *parser.Call) bool { return e.Name == "unnest" || e.Name == "unlist" }

func (s *selectBinder) generatorExpr(e *parser.Call) *expr.Expr {
	switch {
	case isUnnest(e):
		return s.unnestExpr(e)
	case slices.Contains(explodeFunctions, e.Name):
		return s.explodeExpr(e)
	case e.Name == "regexp_split_to_table":
		return s.generate(e, generator{name: "unnest", argument: s.call(e, "string_split_regex", lists.Map(e.Args, s.expr)...)})
	case e.Name == "generate_subscripts":
		return s.subscripts(e)
	}
	return s.generate(e, s.bindGenerator(e))
}

// generate returns the values of a generator, which runs once however often it is written.
func (s *selectBinder) generate(e *parser.Call, g generator) *expr.Expr {
	i := slices.IndexFunc(s.deferred, func(d *deferred) bool {
		other := d.generator
		other.argument = g.argument
		return other == g && expr.Equal(d.generator.argument, g.argument)
	})
	if i < 0 {
		if !s.allowsGenerators {
			fail(e, "%s gives several rows, so it must also stand in the select list", e.Name)
		}
		d := &deferred{phase: generatorPhase, at: e, generator: g, column: s.NewColumn(s.nameFor(e), varchar)}
		if g.name == "unnest" {
			d.column = s.elementColumn(s.nameFor(e), g.argument.Type.Element(), g.argument)
		}
		i, s.deferred, s.deferredByKey[d.column.Column] = len(s.deferred), append(s.deferred, d), d
	}
	return s.element(e, s.deferred[i].column)
}

// earlyGenerators returns those that run before WHERE. The others wait for the rows of the result.
func (s *selectBinder) earlyGenerators(conditions []*expr.Expr) []*deferred {
	all := s.pending(generatorPhase)
	if !s.isGrouped() { // they may go side by side, so they stay together
		reads := slices.Concat(conditions, slices.Concat(lists.Map(s.pending(windowPhase), (*deferred).reads)...))
		isRead := slices.ContainsFunc(reads, func(e *expr.Expr) bool { return s.findDeferred(e, generatorPhase) != nil })
		cutsText := slices.ContainsFunc(all, func(d *deferred) bool { return d.generator.name != "unnest" })
		if (isRead || cutsText) && lists.All(all, func(d *deferred) bool { return s.findDeferred(d.column, windowPhase) == nil }) {
			return all
		}
		return nil
	}
	reads := slices.Clone(s.keys.Exprs)
	for _, d := range s.pending(aggregatePhase) {
		reads = append(reads, d.reads()...)
	}
	needed := logical.Referenced(reads...)
	for _, d := range slices.Backward(s.deferred) { // each reads only those before it
		if needed.Has(d.column) {
			needed = needed.Union(logical.Referenced(d.reads()...))
		}
	}
	return lists.Filter(all, func(d *deferred) bool { return needed.Has(d.column) })
}

// applyGenerators adds the steps of some generators. One runs in the step before the first that reads it.
func (s *selectBinder) applyGenerators(generators []*deferred) {
	var steps [][]*deferred // from the last to the first
	later := map[int]int{}  // for a column, how many steps must follow the one that gives it
	for _, d := range slices.Backward(s.deferred) {
		step := later[d.column.Column]
		if slices.Contains(generators, d) {
			if step == len(steps) {
				steps = append(steps, nil)
			}
			steps[step] = slices.Insert(steps[step], 0, d)
			step++
		}
		for _, column := range logical.Referenced(d.reads()...).Numbers() {
			later[column] = max(later[column], step)
		}
	}
	for _, step := range slices.Backward(steps) {
		s.applySideBySide(step)
	}
}

func (s *selectBinder) applySideBySide(generators []*deferred) {
	var op logical.Generate
	g := generators[0].generator
	for i, d := range generators {
		if i > 0 && (g.name != "unnest" || d.generator.name != "unnest") {
			fail(d.at, "of the generators, only unnest can stand beside another: put one of them in a subquery")
		}
		s.applySubqueries(d.generator.argument)
		op.Args, op.Columns = append(op.Args, d.generator.argument), append(op.Columns, d.column)
		d.done, g.keepEmpty = true, g.keepEmpty || d.generator.keepEmpty
	}
	number := s.NewColumn("ordinal", bigint)
	op.Columns, op.Mapper = append(op.Columns, number), g.mapper
	s.node, s.order.Keys = logical.NewNode(op, s.node), slices.Concat(s.order.Keys, logical.Ascending(number))
}

func (s *selectBinder) bindGenerator(e *parser.Call) generator {
	least, most := 2, 2
	switch e.Name {
	case "tokens":
		least, most = 1, 1
	case "matches":
		most = 3
	}
	if len(e.Args) < least || len(e.Args) > most {
		fail(e, "%s cannot take %s", reference.Named(e.Name).Signature, plural.Count(len(e.Args), "argument"))
	}
	g := generator{name: e.Name, argument: s.arguments(e, []*expr.Expr{s.expr(e.Args[0])}, []vector.Type{varchar})[0]}
	if len(e.Args) == 1 {
		return g
	}
	g.pattern = s.constantText(e.Args[1], "the pattern")
	pattern, err := regex.Compile(g.pattern)
	if err != nil {
		fail(e.Args[1], "%v", err)
	}
	if len(e.Args) == 3 {
		group := s.count(e.Args[2], "the group")
		if group > int64(pattern.Groups()) {
			fail(e.Args[2], "the pattern has %s, so there is no group %d", plural.Count(pattern.Groups(), "group"), group)
		}
		g.group = int(group)
	}
	return g
}

func (g generator) mapper(args []*expr.Expr) operators.Mapper {
	switch g.name {
	case "tokens":
		return operators.TokenCounterMapper{Text: args[0]}
	case "unnest":
		return operators.UnnestMapper{Lists: args, KeepEmpty: g.keepEmpty}
	case "pieces":
		return operators.SplitMapper{Text: args[0], Pattern: g.pattern}
	}
	return operators.RegexMapper{Text: args[0], Pattern: g.pattern, Group: g.group}
}

func (b *binder) constantText(syntax parser.Expr, what string) string {
	if written, ok := untypedText(syntax); ok {
		return written
	}
	value := b.constant(syntax, what)
	if value.Null || value.Type != varchar {
		fail(syntax, "%s must be text in single quotes", what)
	}
	return value.Text
}
