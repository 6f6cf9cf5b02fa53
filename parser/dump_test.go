package parser

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// dump prints a tree without positions or empty fields, and without the help
// of Format. Names, literals and operators are short: (+ a 1).
func dump(node any) string {
	switch n := node.(type) {
	case *Name:
		return strings.Join(n.Parts, "·")
	case *Literal:
		return fmt.Sprintf([...]string{NullLiteral: "#null%s", BooleanLiteral: "#%s", NumberLiteral: "%s", StringLiteral: "<%s>"}[n.Kind], n.Text)
	case *Unary:
		return fmt.Sprintf("(%s %s)", n.Op, dump(n.Operand))
	case *Logical:
		return fmt.Sprintf("(%s %s)", n.Op, strings.Trim(dump(n.Operands), "[]"))
	case *Binary:
		if n.Escape == nil {
			return fmt.Sprintf("(%s %s %s)", n.Op, dump(n.Left), dump(n.Right))
		}
	case SelectItem:
		if n.Alias == "" {
			return dump(n.Expr)
		}
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(node)); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			switch {
			case field.Name == "Pos" || value.IsZero():
			case value.Kind() == reflect.Bool:
				parts = append(parts, field.Name)
			default:
				parts = append(parts, field.Name+"="+dump(value.Interface()))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(node)
}

func parseOne(t *testing.T, text string) Statement {
	t.Helper()
	statements, err := Parse(text)
	if err != nil || len(statements) != 1 {
		t.Fatalf("%.200s: %d statements, %v", text, len(statements), err)
	}
	return statements[0]
}

func selectOf(s Statement) *Select { return s.(*QueryStatement).Query.Body.(*Select) }

func checkReprint(t *testing.T, s Statement) {
	t.Helper()
	printed := Format(s)
	if got, want := dump(parseOne(t, printed)), dump(s); got != want {
		t.Errorf("%s parses as\n%s, not\n%s", printed, got, want)
	}
}
