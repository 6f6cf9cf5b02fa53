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
	isLarge    bool
	writtenOut bool // with all that it reads, so that its uses are alike
	shared     *relation
}

// use returns the rows for one use of a CTE or view.
func (b *binder) use(definition any, bind func() relation) relation {
	known := b.namedQueries[definition]
	switch {
	case known.writtenOut:
		defer func(outer bool) { b.writesOut = outer }(b.writesOut)
		b.writesOut = true
		return bind()
	case b.writesOut && (known.isLarge || known.shared == nil):
		return bind()
	case known.shared != nil:
		return b.readShared(*known.shared)
	}
	draws, programUses, largeUses, place := b.draws, b.programUses, b.largeUses, b.place
	r := bind()
	_, isCTE := definition.(*cte)
	mustAgree := b.draws > draws || b.programUses > programUses
	canShare := func() bool { return !readsOuterRow(r.node) && r.node.OpenRecursions() == 0 }
	switch {
	case b.draws > draws && !isCTE: // each use of a view draws anew
		return r
	case mustAgree:
		// Random values and programs agree between uses that are written alike, which those of a large query are not.
		if b.largeUses == largeUses {
			return r
		} else if !canShare() {
			b.namedQueries[definition], b.place = namedQuery{writtenOut: true}, place
			return b.use(definition, bind)
		}
	case !known.isLarge:
		if r.node.Size() > max(b.MaxInlined, maxRepeatedNodes) {
			b.namedQueries[definition] = namedQuery{isLarge: true}
			b.largeUses++
		}
		return r
	case !canShare():
		b.largeUses++
		return r
	}
	r = b.withShortOrder(r)
	r.node, known.shared = logical.NewNode(logical.Materialize{}, r.node), &r
	b.namedQueries[definition] = known
	return b.readShared(r)
}

// readShared returns the rows of a shared subplan in new columns.
func (b *binder) readShared(r relation) relation {
	b.largeUses++
	b.computesEarly = true
	op := logical.SharedScan{Subplan: r.node}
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
