package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
)

// maxRepeatedNodes is the size up to which a CTE or view is written out for each use, so that each is fitted to its reader.
// A larger one is bound once for all later uses: a chain in which each is used twice would otherwise double with each link.
const maxRepeatedNodes = 200

// A namedQuery is what is known of a CTE or view from its uses so far.
type namedQuery struct {
	isLarge bool
	shared  *relation
}

// use returns the rows for one use of a CTE or view.
func (b *binder) use(definition any, bind func() relation) relation {
	known := b.namedQueries[definition]
	if known.shared == nil {
		draws, programs := b.draws, len(b.Programs)
		r := bind()
		if !known.isLarge {
			// Random values and programs agree between uses only if those are written alike.
			b.namedQueries[definition] = namedQuery{isLarge: r.node.Size() > maxRepeatedNodes && b.draws == draws && len(b.Programs) == programs}
			return r
		}
		if readsOuterRow(r.node) || r.node.OpenRecursions() != 0 {
			return r
		}
		r = b.withShortOrder(r)
		r.node, known.shared = logical.NewNode(logical.Materialize{}, r.node), &r
		b.namedQueries[definition] = known
	}
	r, op := *known.shared, logical.SharedScan{Subplan: known.shared.node}
	var sources logical.ExprIndex
	read := logical.ExprRewrite(func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if !logical.IsColumn(e) {
				return nil
			}
			i, isNew := sources.Add(e)
			if isNew {
				op.Sources, op.Columns = append(op.Sources, e), append(op.Columns, b.NewColumn(e.Name, e.Type, e))
			}
			return op.Columns[i]
		})
	})
	r.order, r.fields = read.Ordering(r.order), lists.Map(r.fields, func(f field) field {
		f.column = read(f.column)
		return f
	})
	r.node = logical.NewNode(op)
	return r
}

// withShortOrder has the rows' numbers break ties in place of many keys, which would double with each join.
func (b *binder) withShortOrder(r relation) relation {
	const maxTieBreaks = 4
	if asked := r.order.Requested; len(r.order.Keys) > asked+maxTieBreaks {
		var number *expr.Expr
		r.node, number = b.rowNumbers(r.node, nil, r.order)
		r.order.Keys = slices.Concat(r.order.Keys[:asked], logical.Ascending(number))
	}
	return r
}
