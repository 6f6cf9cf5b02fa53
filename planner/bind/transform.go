package bind

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (b *binder) transform(t *parser.Transform, e env) relation {
	switch {
	case b.catalog.NoCommands != "":
		fail(t, "TRANSFORM runs a command, %s", b.catalog.NoCommands)
	case b.textDepth > 0:
		fail(t, "TRANSFORM cannot stand inside query(...), since a command must never come from data")
	case strings.TrimSpace(t.Command) == "" || strings.Contains(t.Command, "\x00"):
		fail(t, "TRANSFORM needs a command after USING")
	}
	folder, err := os.Getwd()
	logical.Check(err)
	in := b.query(&parser.Query{Body: t.Input}, e)
	if readsOuterRow(in.node) {
		fail(t, "TRANSFORM cannot read the columns of an enclosing query")
	}
	if b.programUses++; !slices.Contains(b.Programs, t) { // the uses of a view or CTE have one number, and run as one
		b.Programs = append(b.Programs, t)
	}
	op := logical.Transform{Position: b.NewColumn("position", bigint), PipeMapper: operators.PipeMapper{
		Command: t.Command, Folder: folder, Job: slices.Index(b.Programs, t) + 1, Input: rowFormat(t.InFormat), Output: rowFormat(t.OutFormat),
	}}
	_, op.Reduces = in.node.TaskSource().Op.(logical.Distribute)
	in = b.withHadoopValues(in)
	op.Args = b.arguments(t, in.columns(), slices.Repeat([]vector.Type{varchar}, len(in.fields)))
	r := relation{fields: b.programColumns(t, &op), order: logical.Ordering{Keys: logical.Ascending(op.Position)}}
	r.node = logical.NewNode(op, b.inFixedTasks(in).node)
	return r
}

// programColumns gives a Transform its results.
func (b *binder) programColumns(t *parser.Transform, op *logical.Transform) (fields []field) {
	columns := t.Columns
	if op.Pairs = columns == nil; op.Pairs {
		columns = []parser.ColumnDefinition{{Name: "key"}, {Name: "value"}}
	}
	for i, c := range columns {
		name, text := parser.QuoteName(c.Name), b.NewColumn(c.Name, varchar)
		value := text
		if slices.ContainsFunc(fields, func(f field) bool { return strings.EqualFold(f.name, c.Name) }) {
			fail(c, "TRANSFORM names %s twice", name)
		}
		if c.Type.Name != "" {
			cast := &parser.Cast{Pos: c.Pos, Operand: boundName(c, c.Name, text), Type: c.Type}
			if to, options := castTarget(cast); to.Kind == vector.Decimal && options.Precision == 0 {
				fail(c.Type, "a DECIMAL needs its digits here, as in DECIMAL(18, 2)")
			}
			value = b.newSelection(env{}, oneRow()).castExpr(cast)
		}
		op.Columns = append(op.Columns, logical.Substitution(map[int]*expr.Expr{text.Column: expr.NewColumn(i, name, varchar)})(value))
		op.Names, op.Results = append(op.Names, name), append(op.Results, b.NewColumn(name, value.Type))
		fields = append(fields, field{name: c.Name, column: op.Results[i]})
	}
	if op.Pairs {
		op.Results = append(op.Results, b.NewColumn("value", varchar))
		b.hadoopValues[op.Results[1].Column] = op.Results[2]
	}
	return fields
}

// withHadoopValues prepares rows for another program or for Hadoop's output format. For a line
// without a tab, a program's value is NULL as in Hive, but these get it empty, as in Hadoop Streaming.
func (b *binder) withHadoopValues(r relation) relation {
	r.fields = slices.Clone(r.fields)
	for i, f := range r.fields {
		if value := b.hadoopValues[f.column.Column]; value != nil && r.node.Has(value) {
			r.fields[i].column = value
		}
	}
	return r
}

func rowFormat(options []parser.Option) operators.RowFormat {
	f := operators.RowFormat{Separator: '\t', Null: records.Null}
	for _, option := range options {
		switch text := csv.Unescape(option.Value.(*parser.Literal).Text); option.Name {
		case "delim":
			if len(text) != 1 || text == "\n" || text == "\r" {
				fail(option, "FIELDS TERMINATED BY takes one byte here, such as ',' or '\\001'")
			}
			f.Separator = text[0]
		case "nullstr":
			if f.Null = text; strings.ContainsAny(text, "\r\n"+string(rune(f.Separator))) {
				fail(option, "NULL DEFINED AS cannot hold the separator or a line break")
			}
		default:
			if option.Name != "new_line" || text != "\n" {
				fail(option, "the ROW FORMAT of TRANSFORM takes only FIELDS TERMINATED BY, LINES TERMINATED BY '\\n' and NULL DEFINED AS")
			}
		}
	}
	return f
}

// inFixedTasks makes sure that each task gets the same rows in the same order, however the work is shared.
// Unless they come straight from files or from partitions, one task gets them all.
func (b *binder) inFixedTasks(r relation) relation {
	switch op := r.node.TaskSource().Op.(type) {
	case logical.Scan:
		if r.order.Requested == 0 && !op.Table.IsTemporary() && !op.Table.IsUserTable() {
			return r
		}
	case logical.Distribute:
		if r.order.Requested == 0 {
			return r
		}
	}
	return b.distributed(r, nil, 1)
}

// distribute carries out DISTRIBUTE BY, SORT BY or CLUSTER BY on rows that have been given its order.
func (b *binder) distribute(r relation, d *parser.Distribution, keys []*expr.Expr) relation {
	b.useAsKeys(d, keys...)
	switch {
	case d.Count != nil:
		return b.distributed(r, keys, b.partitionCount(d.Count))
	case len(keys) == 0:
		return b.distributed(r, nil, 1)
	}
	return b.distributed(r, keys, cmp.Or(b.reducers, reducersFor(inputSize(r.node))))
}

func (b *binder) distributed(r relation, keys []*expr.Expr, count int) relation {
	op := logical.Distribute{Keys: keys, Count: count, Order: r.order, Position: b.NewColumn("position", bigint)}
	return relation{node: logical.NewNode(op, r.node), fields: r.fields, order: logical.Ordering{Keys: logical.Ascending(op.Position)}}
}

// reducersFor goes by the input alone, since a program can tell which rows share its partition.
func reducersFor(bytes int64) int {
	const leastBytes, usual, mostBytes, most = 8 << 20, 64, 1 << 30, 1024
	return int(min(max(min(1+bytes/leastBytes, usual), bytes/mostBytes), most))
}

// inputSize returns the bytes of the files that a tree reads.
func inputSize(n *logical.Node) (bytes int64) {
	if op, ok := n.Op.(logical.Scan); ok && !op.Table.IsTemporary() {
		for _, extent := range op.Table.Extents() {
			bytes += min(max(extent.Size, 0), 1<<44)
		}
	}
	for _, input := range n.Inputs {
		bytes += inputSize(input)
	}
	return bytes
}

// distributionKeys binds the keys of the query's Distribution, if it has one.
func (s *selectBinder) distributionKeys(sorted logical.Ordering) []*expr.Expr {
	switch d := s.distribution; {
	case d == nil:
		return nil
	case d.Cluster:
		return sorted.Values()
	default:
		return lists.Map(d.Keys, func(e parser.Expr) *expr.Expr { return s.outputExpr(e, "DISTRIBUTE BY", false) })
	}
}

// distributesBy reports whether a sort key is also a key of the Distribution. Its text then goes by
// its bytes, as in Hadoop, since a reducer needs equal texts next to each other.
func (s *selectBinder) distributesBy(key parser.Expr) bool {
	d := s.distribution
	return d != nil && (d.Cluster || slices.ContainsFunc(d.Keys, func(e parser.Expr) bool { return strings.EqualFold(parser.Format(e), parser.Format(key)) }))
}

// keepReducersPartitions leaves each row in the partition of the process that printed it, as
// Hadoop does, if PARTITION BY HASH names the keys by which that program's input is distributed.
func (b *binder) keepReducersPartitions(r *result) {
	source, p := r.node.TaskSource(), r.partitioning
	op, ok := source.Op.(logical.Transform)
	if !ok {
		return
	}
	in, ok := source.Inputs[0].TaskSource().Op.(logical.Distribute)
	switch {
	case !ok || in.Count != p.Count || !slices.EqualFunc(in.Keys, p.Keys, func(x, y *expr.Expr) bool { return strings.EqualFold(x.String(), y.String()) }):
	case r.order.Requested == 0:
		p.Form, p.Keys, r.order = logical.AsDistributed, nil, logical.Ordering{}
	default:
		p.Form, p.Keys = logical.ByNumber, []*expr.Expr{b.call(noPos, "//", op.Position, logical.Integer(int64(operators.PositionsPerTask)))}
	}
}
