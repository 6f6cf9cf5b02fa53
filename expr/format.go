package expr

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mrql/mrql/functions"
)

// maxListed keeps a long IN list from swamping a plan.
const maxListed = 8

// String returns the expression in SQL's notation.
func (e *Expr) String() string {
	switch e.Op {
	case Column, Variable:
		return e.Name
	case Constant:
		return e.Value.String()
	case Cast:
		if e.Cast.Try {
			return fmt.Sprintf("TRY_CAST(%s AS %s)", e.Args[0], e.Type)
		}
		return fmt.Sprintf("CAST(%s AS %s)", e.Args[0], e.Type)
	case And:
		return joinOperands(e.Args, " AND ")
	case Or:
		return joinOperands(e.Args, " OR ")
	case Case:
		var text strings.Builder
		for i := 0; i+1 < len(e.Args); i += 2 {
			fmt.Fprintf(&text, " WHEN %s THEN %s", e.Args[i], e.Args[i+1])
		}
		return fmt.Sprintf("CASE%s ELSE %s END", &text, e.Args[len(e.Args)-1])
	case Try:
		return "try(" + List(e.Args) + ")"
	case Coalesce:
		return "coalesce(" + List(e.Args) + ")"
	case Transform, Filter, Reduce:
		name := [...]string{"list_transform", "list_filter", "list_reduce"}[e.Op-Transform]
		return fmt.Sprintf("%s(%s, lambda %s: %s)", name, e.Args[0], e.Name, List(e.Args[1:]))
	case In:
		if values := e.Args[1:]; len(values) > maxListed {
			return fmt.Sprintf("%s IN (%s and %d more)", e.Args[0].operand(), List(values[:maxListed]), len(values)-maxListed)
		}
		return e.Args[0].operand() + " IN (" + List(e.Args[1:]) + ")"
	}
	switch {
	case e.Name == functions.JSONOrdered:
		return e.Args[0].String()
	case (e.Name == functions.JSONMember || e.Name == "struct_extract") && e.Args[1].Op == Constant && isWord(e.Args[1].Value.Text):
		return e.Args[0].operand() + "." + e.Args[1].Value.Text
	case slices.Contains([]string{functions.JSONMember, functions.JSONElement, "struct_extract", "list_extract", "map_extract_value"}, e.Name):
		return e.Args[0].operand() + "[" + e.Args[1].String() + "]"
	case e.Function() != nil && e.Function().Named:
		return e.Name + "(" + e.namedArguments() + ")"
	case !e.isOperator():
		return e.Name + "(" + List(e.Args) + ")"
	case e.Name == "neg":
		return "-" + e.Args[0].operand()
	case e.Name == "~":
		return "~" + e.Args[0].operand()
	case e.Name == "not":
		return "NOT " + e.Args[0].operand()
	case e.Name == "is null":
		return e.Args[0].operand() + " IS NULL"
	}
	return joinOperands(e.Args, " "+strings.ToUpper(e.Name)+" ")
}

func (e *Expr) namedArguments() string {
	var texts []string
	for i := 0; i < len(e.Args); i++ {
		name := ""
		if i >= e.Function().Positional {
			name, i = e.Args[i].Value.Text+" := ", i+1
		}
		texts = append(texts, name+e.Args[i].String())
	}
	return strings.Join(texts, ", ")
}

func isWord(text string) bool {
	return text != "" && !unicode.IsDigit(rune(text[0])) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// List returns expressions separated by commas.
func List(exprs []*Expr) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = e.String()
	}
	return strings.Join(texts, ", ")
}

func (e *Expr) isOperator() bool {
	switch e.Name {
	case "neg", "not", "is null", "is distinct from":
		return true
	case "like", "ilike", "glob":
		return len(e.Args) == 2
	}
	return e.Name[0] < 'a' || e.Name[0] > 'z'
}

func (e *Expr) operand() string {
	var links []*Expr // of a chain such as a + b + c, whose start would otherwise be copied for each
	for ; e.Op == Call && len(e.Args) == 2 && slices.Contains([]string{"+", "-", "*", "/", "||"}, e.Name); e = e.Args[0] {
		links = append(links, e)
	}
	if links != nil {
		text := []string{strings.Repeat("(", len(links)), e.operand()}
		for _, link := range slices.Backward(links) {
			text = append(text, " ", link.Name, " ", link.Args[1].operand(), ")")
		}
		return strings.Join(text, "")
	}
	if e.Op == And || e.Op == Or || e.Op == In || e.Op == Call && e.isOperator() {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func joinOperands(operands []*Expr, separator string) string {
	texts := make([]string, len(operands))
	for i, e := range operands {
		texts[i] = e.operand()
	}
	return strings.Join(texts, separator)
}
