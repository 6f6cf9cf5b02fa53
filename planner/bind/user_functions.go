package bind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// UserFunction is a Scalar or an Aggregate that the program has added, under a name that no built-in function has.
type UserFunction struct {
	Scalar    *functions.Scalar
	Aggregate *functions.Aggregate
	// Table makes it a table function, and gives its rows for constant arguments. The Scalar gives them as a list.
	Table func(args []vector.Value) source.UserTable
	// Partitions says that the Scalar's last parameter is the number of partitions.
	Partitions bool
}

func (b *binder) scalarNamed(name string) *functions.Scalar {
	return cmp.Or(b.catalog.Functions[name].Scalar, reference.ScalarNamed(name))
}

func (b *binder) aggregateNamed(name string) *functions.Aggregate {
	return cmp.Or(b.catalog.Functions[name].Aggregate, aggregate.Named(name))
}

// withPartitionCount passes the count of PARTITIONS to a key that calls a partitioner.
func (b *binder) withPartitionCount(key, count parser.Expr) parser.Expr {
	call, ok := key.(*parser.Call)
	if !ok || !b.catalog.Functions[call.Name].Partitions {
		return key
	}
	call = new(*call)
	call.Args = append(slices.Clip(call.Args), count)
	return call
}

// userTable binds a table function of the program's. With constant arguments its rows stream, and otherwise each call's list is unnested.
func (b *binder) userTable(t *parser.TableCall, f UserFunction, e env) relation {
	checkOptions(t.Options, t.Name, "keep_empty")
	if s := b.newSelection(e, oneRow()); !t.Ordinality && t.Options == nil {
		if args := s.tableArguments(t, f.Scalar, lists.Map(t.Args, s.expr)); lists.All(args, logical.IsConstant) {
			values := lists.Map(args, func(arg *expr.Expr) vector.Value { return arg.Value })
			return b.scan(fmt.Sprintf("%s%#v", t.Name, values), nil, func() (*source.Table, error) { return f.Table(values).Open(b.ctx, t.Name, b.catalog.Env), nil })
		}
	}
	return b.generatedTable(t, e, func(s *selectBinder, at *parser.Call) []field {
		row := s.generate(at, generator{name: "unnest", argument: s.expr(at), keepEmpty: b.unnestOptions(t.Options).keepEmpty})
		if row.Type.Kind != vector.Struct {
			return []field{{name: "value", column: row}}
		}
		return s.fieldsOf(at, row, "", unnestOptions{})
	})
}
