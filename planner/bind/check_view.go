package bind

import (
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// maxViewsChecked is how many uses of views the check of a new view looks into. For any more it takes
// the columns that their own checks have found, so that a chain of views is not bound again for each link.
const maxViewsChecked = 12

// View binds the query of a view that is not in the catalog yet, for its errors.
func View(c *Context, view *parser.CreateView) (*logical.Plan, error) {
	check := func(b *binder) result {
		r := b.view(view)
		view.Checked = lists.Map(r.fields, func(f field) field { return field{name: f.name, hidden: f.hidden, column: logical.Null(f.column.Type)} })
		return result{relation: r}
	}
	quickly := false
	p, err := c.bind(func(b *binder) result {
		b.checksView = !view.Replace // which may close a cycle
		defer func() { quickly = b.viewUses > maxViewsChecked }()
		return check(b)
	})
	if err != nil && quickly { // those columns may have changed since
		return c.bind(check)
	}
	return p, err
}

// checkedView returns the columns of a view without its rows, if those will do.
func (b *binder) checkedView(view *parser.CreateView) (relation, bool) {
	fields, ok := view.Checked.([]field)
	if b.viewUses++; !ok || !b.checksView || b.viewUses <= maxViewsChecked {
		return relation{}, false
	}
	return b.constantRows(lists.Map(fields, func(f field) field {
		f.column = b.NewColumn(f.name, f.column.Type)
		return f
	}), nil), true
}
