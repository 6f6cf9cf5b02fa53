package bind

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
)

// A collation is no part of a type. It applies to the comparison or sort key where it is written, whose operands pass through its functions.

// collationFunction returns the function that gives equal results for the texts that a collation takes as equal, if it needs one.
func collationFunction(at parser.Node, collation string) string {
	switch strings.ToLower(collation) {
	case "nocase":
		return "lower"
	case "noaccent":
		return "strip_accents"
	case "nfc":
		return "nfc_normalize"
	case "c", "posix", "binary":
		return ""
	}
	fail(at, "there is no collation named %s; there are NOCASE, NOACCENT, NFC and C", parser.QuoteName(collation))
	return ""
}

// collated returns e, less any COLLATE of its own, as a collation sees it.
func collated(e parser.Expr, collation *parser.Collate) parser.Expr {
	if own, ok := e.(*parser.Collate); ok {
		if e = own.Operand; !slices.EqualFunc(own.Names, collation.Names, strings.EqualFold) {
			fail(own, "the two sides of this comparison have different collations")
		}
	}
	for _, name := range collation.Names {
		if function := collationFunction(collation, name); function != "" {
			e = &parser.Call{Pos: collation.Pos, Name: function, Args: []parser.Expr{e}}
		}
	}
	return e
}

// withoutCollation returns a comparison with the collation of one operand applied to all, and anything else as it is.
func withoutCollation(syntax parser.Expr) parser.Expr {
	var operands []parser.Expr
	switch e := syntax.(type) {
	case *parser.Binary:
		if isComparison(strings.ToLower(e.Op)) || e.Op == "LIKE" || e.Op == "ILIKE" {
			operands = []parser.Expr{e.Left, e.Right}
		}
	case *parser.Between:
		operands = []parser.Expr{e.Operand, e.Low, e.High}
	case *parser.In:
		if e.List != nil {
			operands = append([]parser.Expr{e.Operand}, e.List...)
		}
	}
	i := slices.IndexFunc(operands, isA[*parser.Collate])
	if i < 0 {
		return syntax
	}
	collation := operands[i].(*parser.Collate)
	operands = lists.Map(operands, func(e parser.Expr) parser.Expr { return collated(e, collation) })
	switch e := syntax.(type) {
	case *parser.Binary:
		plain := &parser.Binary{Pos: e.Pos, Op: e.Op, Left: operands[0], Right: operands[1]}
		if e.Escape != nil {
			plain.Escape = collated(e.Escape, collation)
		}
		return plain
	case *parser.Between:
		return &parser.Between{Pos: e.Pos, Operand: operands[0], Low: operands[1], High: operands[2], Not: e.Not}
	}
	return &parser.In{Pos: syntax.Position(), Operand: operands[0], List: operands[1:], Not: syntax.(*parser.In).Not}
}

func isA[T parser.Expr](e parser.Expr) bool {
	_, ok := e.(T)
	return ok
}

// orderValue binds a key of ORDER BY, which may have a collation.
func (s *selectBinder) orderValue(syntax parser.Expr, bind func(parser.Expr) *expr.Expr) *expr.Expr {
	collation, ok := syntax.(*parser.Collate)
	if !ok {
		return bind(syntax)
	}
	return s.expr(collated(boundName(collation, "", bind(collation.Operand)), collation))
}
