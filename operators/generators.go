package operators

import (
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/regex"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// A generator finds the values that a function such as tokens yields from a column of text.
type generator interface {
	// generate sets values to what all the rows yield, in order.
	generate(text, values *vector.Vector)
	// parents returns the row that yielded each value of the last call of generate.
	parents() []int32
}

// generated is a lazy batch with a row for each of some values: the columns of
// the row that yielded it, the value, and its number among that row's values.
type generated struct {
	view
	generator generator
	from      int // where the batch starts among the generator's values
}

func openGenerator(ctx *Context, text *expr.Expr, c generator, emit Emit) Emit {
	var values vector.Vector
	out := &generated{generator: c}
	return ctx.budget().Map([]*expr.Expr{text}, func(b *vector.Batch, texts []*vector.Vector) error {
		if err := interrupt.Catch(func() { c.generate(texts[0], &values) }); err != nil {
			return err
		}
		for out.from = 0; out.from < values.Len(); out.from += out.Len {
			out.reset(b, len(b.Columns)+2, nil)
			out.Loader, out.Len = out, min(ctx.BatchSize, values.Len()-out.from)
			out.Columns[len(b.Columns)] = values.Slice(out.from, out.from+out.Len)
			if err := emit(&out.Batch); err != nil {
				return vector.Renumber(err, c.parents()[out.from:])
			}
		}
		return nil
	})
}

// Load implements vector.Loader.
func (g *generated) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	parents := g.generator.parents()
	if column < len(g.source.Columns) {
		g.rows = parents[g.from : g.from+g.Len]
		return g.view.Load(column, rows, scratch)
	}
	if rows == nil {
		rows = vector.Sequence(nil, 0, g.Len)
	}
	scratch.Reset(vector.BigInt.Type(), len(rows))
	first := 0
	for i, row := range rows {
		at := g.from + int(row)
		if parents[first] != parents[at] {
			first, _ = slices.BinarySearch(parents, parents[at])
		}
		scratch.Ints[i] = int64(at - first)
	}
	return scratch, nil
}

// TokenCounterMapper emits a row for each token of Text: a run of characters
// other than space, tab, line feed, carriage return and form feed. It adds two
// columns, the token and its number in the text. A row counts as Hadoop's 1.
type TokenCounterMapper struct{ Text *expr.Expr }

func (m TokenCounterMapper) String() string { return "TokenCounterMapper(" + m.Text.String() + ")" }

// OpenMapper implements Mapper.
func (m TokenCounterMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	return openGenerator(ctx, m.Text, &tokenizer{blanks: simd.NewSet(' ', '\t', '\n', '\r', '\f')}, emit)
}

// tokenizer joins the rows with spaces, to find all their tokens in one vector pass.
type tokenizer struct {
	blanks  *simd.Set
	joined  []byte
	rowEnds []uint32
	masks   []uint64
	edges   []uint32 // the start and end of each token
	rows    []int32
}

func (t *tokenizer) generate(text, values *vector.Vector) {
	t.joined, t.rowEnds, t.rows = t.joined[:0], t.rowEnds[:0], t.rows[:0]
	for i := range text.Spans {
		if !text.IsNull(i) {
			t.joined = append(append(t.joined, text.Text(i)...), ' ')
		}
		t.rowEnds = append(t.rowEnds, uint32(len(t.joined)))
	}
	t.masks = simd.AnyOf(t.masks, t.joined, t.blanks)
	before := uint64(1)
	for i, blank := range t.masks {
		t.masks[i], before = blank^(blank<<1|before), blank>>63
	}
	t.edges = simd.Positions(t.edges, t.masks)
	values.Reset(text.Type, len(t.edges)/2)
	values.Borrow(t.joined)
	spans, edges := values.Spans, t.edges
	for i := range spans {
		spans[i] = vector.Span{Start: edges[2*i], End: edges[2*i+1]}
	}
}

func (t *tokenizer) parents() []int32 {
	var row int32
	for token := len(t.rows); token < len(t.edges)/2; token++ {
		for t.edges[2*token] >= t.rowEnds[row] {
			row++
		}
		t.rows = append(t.rows, row)
	}
	return t.rows
}

// RegexMapper emits a row for each match of Pattern in Text, and adds two
// columns: the text of Group, or NULL if it took no part, and the match's number.
type RegexMapper struct {
	Text    *expr.Expr
	Pattern string
	Group   int
}

func (m RegexMapper) String() string {
	return fmt.Sprintf("RegexMapper(%s, %s, %d)", m.Text, vector.TextValue(m.Pattern), m.Group)
}

// OpenMapper implements Mapper.
func (m RegexMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	pattern, err := regex.Compile(m.Pattern)
	if err == nil && (m.Group < 0 || m.Group > pattern.Groups()) {
		err = fmt.Errorf("the pattern %s has no group %d", vector.TextValue(m.Pattern), m.Group)
	}
	if err != nil {
		return func(*vector.Batch) error { return err }
	}
	pattern.SetMeter(interrupt.NewMeter(ctx))
	c := &regexGenerator{pattern: pattern}
	c.yield = func(text []byte) {
		for match := range c.matches(text) {
			c.ranges = append(c.ranges, [2]int{match[2*m.Group], match[2*m.Group+1]})
		}
	}
	return openGenerator(ctx, m.Text, c, emit)
}

// SplitMapper emits a row for each piece of Text between matches of Pattern, as
// Java's split cuts them, and adds two columns: the piece and its number.
type SplitMapper struct {
	Text    *expr.Expr
	Pattern string
}

func (m SplitMapper) String() string {
	return fmt.Sprintf("SplitMapper(%s, %s)", m.Text, vector.TextValue(m.Pattern))
}

// OpenMapper implements Mapper.
func (m SplitMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	pattern, err := regex.Compile(m.Pattern)
	if err != nil {
		return func(*vector.Batch) error { return err }
	}
	pattern.SetMeter(interrupt.NewMeter(ctx))
	c := &regexGenerator{pattern: pattern}
	c.yield = func(text []byte) {
		start := 0
		for match := range c.matches(text) {
			if match[1] > 0 { // an empty match at the start cuts nothing
				c.ranges, start = append(c.ranges, [2]int{start, match[0]}), match[1]
			}
		}
		c.ranges = append(c.ranges, [2]int{start, len(text)})
		for n := len(c.ranges); start > 0 && n > 0 && c.ranges[n-1][0] == c.ranges[n-1][1]; n-- {
			c.ranges = c.ranges[:n-1]
		}
	}
	return openGenerator(ctx, m.Text, c, emit)
}

type regexGenerator struct {
	pattern *regex.Regex
	yield   func(text []byte) // lists one text's values in ranges
	ranges  [][2]int          // -1 for NULL
	match   []int
	rows    []int32
}

// matches finds matches as Java does, where an empty one may directly follow another.
func (c *regexGenerator) matches(text []byte) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for from := 0; from <= len(text); {
			if c.match = c.pattern.Find(c.match, text, from); len(c.match) == 0 || !yield(c.match) {
				return
			}
			if from = c.match[1]; c.match[0] == from {
				_, size := utf8.DecodeRune(text[from:])
				from += max(size, 1)
			}
		}
	}
}

func (c *regexGenerator) generate(text, values *vector.Vector) {
	values.Reset(text.Type, 0)
	values.Borrow(text.Data)
	c.rows = c.rows[:0]
	for i, span := range text.Spans {
		if text.IsNull(i) {
			continue
		}
		c.ranges = c.ranges[:0]
		c.yield(text.Text(i))
		for _, r := range c.ranges {
			c.rows = append(c.rows, int32(i))
			values.Spans = append(values.Spans, vector.Span{Start: span.Start + uint32(r[0]), End: span.Start + uint32(r[1])})
			if r[0] < 0 {
				values.SetNull(len(values.Spans) - 1)
			}
		}
	}
	if values.HasNulls() {
		values.Nulls = vector.Extend(values.Nulls, values.Len())
	}
}

func (c *regexGenerator) parents() []int32 { return c.rows }
