package engine

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/vector"
)

// Untyped is an argument that takes the type that its place in the SQL needs.
type Untyped string

// arguments are the values of parameters, by their numbers or lower-case names.
type arguments struct{ given, defaults map[string]any }

func (s *Session) argumentsFor(statements []parser.Statement, args []any) (arguments, error) {
	a := arguments{given: map[string]any{}, defaults: map[string]any{}}
	s.mutex.Lock()
	variables := s.catalog.Variables
	s.mutex.Unlock()
	plain := 0
	for _, arg := range args {
		named, ok := arg.(sql.NamedArg)
		if !ok {
			plain++
			named = sql.Named(strconv.Itoa(plain), arg)
		}
		if err := a.add(named); err != nil {
			return a, err
		}
	}
	return a, a.check(statements, plain, variables)
}

func (a arguments) add(arg sql.NamedArg) error {
	name := strings.ToLower(arg.Name)
	if a.given[name] != nil {
		return fmt.Errorf("the parameter $%s is given twice", arg.Name)
	}
	value, err := parameterValue(arg.Value)
	if err != nil {
		return fmt.Errorf("the argument for $%s: %w", arg.Name, err)
	}
	a.given[name] = value
	return nil
}

// parameterValue returns an argument as the binder takes it.
func parameterValue(arg any) (any, error) {
	var items []any
	switch arg := arg.(type) {
	case Untyped:
		return bind.Untyped(arg), nil
	case []Untyped:
		items = lists.Map(arg, func(item Untyped) any { return item })
	case []any:
		items = arg
	}
	value, err := govalue.ValueOf(arg)
	if err != nil {
		return nil, err
	}
	given := bind.GoValue{Value: value}
	_, given.IsBytes = arg.([]byte)
	if value.Type.Kind == vector.Timestamp {
		plain, _ := driver.DefaultParameterConverter.ConvertValue(arg) // of a pointer or an sql.Null
		t, _ := plain.(time.Time)
		given.Nanos = int64(t.Nanosecond() % 1000)
	}
	for _, item := range items {
		value, err := parameterValue(item)
		if err != nil { // only JSON can hold it
			given.Items = nil
			break
		}
		given.Items = append(given.Items, value)
	}
	return given, nil
}

// check also takes the defaults that the statements need from some variables.
func (a arguments) check(statements []parser.Statement, plain int, variables *bind.Named[vector.Value]) error {
	known := slices.Sorted(maps.Keys(a.given))
	highest, used := 0, map[string]bool{}
	for _, statement := range statements {
		for _, p := range parser.Parameters(statement) {
			name := strings.ToLower(p.Name)
			used[name] = true
			if highest = max(highest, p.Number()); variables.Get(name) != nil {
				a.defaults[name] = *variables.Get(name)
			} else if a.given[name] == nil && !slices.Contains(known, name) {
				return missing(p, slices.Concat(known, variables.Names()))
			}
		}
		if set, ok := statement.(*parser.SetVariable); ok && set.Value != nil {
			known = append(known, strings.ToLower(set.Name))
		}
	}
	if plain > highest {
		return fmt.Errorf("the SQL takes %s for ? or $1, but was given %d", plural.Count(highest, "argument"), plain)
	}
	for _, name := range known[:len(a.given)] {
		if used[name] {
			continue
		}
		if nearest := suggest.Nearest(name, slices.Sorted(maps.Keys(used))); nearest != "" && a.given[nearest] == nil {
			return fmt.Errorf("there is an argument for $%s, which the SQL never uses; did you mean $%s?", name, nearest)
		}
		return fmt.Errorf("there is an argument for $%s, which the SQL never uses", name)
	}
	return nil
}

func missing(p *parser.Parameter, known []string) error {
	if p.Number() > 0 {
		return parser.Errorf(p, "the parameter $%s has no value", p.Name)
	}
	if nearest := suggest.Nearest(p.Name, known); nearest != "" {
		return parser.Errorf(p, "the parameter $%s has no value; did you mean $%s?", p.Name, nearest)
	}
	return parser.Errorf(p, "the parameter $%s has no value: pass one, or give it a default with SET VARIABLE %[1]s = ...", p.Name)
}

func (a arguments) bind(statement parser.Statement) {
	for _, p := range parser.Parameters(statement) {
		if p.Value = a.given[strings.ToLower(p.Name)]; p.Value == nil {
			p.Value = a.defaults[strings.ToLower(p.Name)]
		}
	}
}

// evaluate runs SELECT value, so that the value of a SET may be a subquery.
func (q *query) evaluate(e parser.Expr, holder string) (vector.Value, error) {
	at := e.Position()
	body := &parser.Select{Pos: at, Items: []parser.SelectItem{{Expr: e}}}
	var result firstRow
	if err := q.run(&parser.QueryStatement{Pos: at, Query: &parser.Query{Pos: at, Body: body}}, &result); err != nil {
		return vector.Value{}, err
	}
	if q.analysis = nil; result.rows*len(result.values) != 1 {
		return vector.Value{}, parser.Errorf(e, "%s holds one value, but this gives %d", holder, result.rows*len(result.values))
	}
	return result.values[0], nil
}

func (q *query) setVariable(set *parser.SetVariable, a arguments) error {
	name := strings.ToLower(set.Name)
	if set.Value == nil {
		delete(a.defaults, name)
		q.mutex.Lock()
		defer q.mutex.Unlock()
		q.catalog.Variables = q.catalog.Variables.With(name, nil)
		return nil
	}
	value, err := q.evaluate(set.Value, "a variable")
	if err != nil {
		return err
	}
	a.defaults[name] = value
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.catalog.Variables = q.catalog.Variables.With(name, &value)
	return nil
}

func (q *query) setTimeZone(set *parser.SetTimeZone) error {
	zone := calendar.UTC
	if set.Value != nil {
		name, err := q.evaluate(set.Value, "TimeZone")
		if err != nil {
			return err
		}
		if name.Null || name.Type.Kind != vector.Varchar {
			return parser.Errorf(set.Value, "TimeZone takes a name such as 'Europe/Berlin' or 'UTC+01:00', not %s", name)
		}
		if zone, err = functions.ZoneNamed(name.Text); err != nil {
			return parser.Errorf(set.Value, "%v", err)
		}
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.catalog.Env.Zone = zone
	return nil
}

// firstRow keeps the values of a result's first row, and counts the rows.
type firstRow struct {
	Discard
	values []vector.Value
	rows   int
}

func (f *firstRow) Rows(rows *vector.Batch) error {
	if f.rows == 0 {
		f.values = lists.Map(rows.Columns, func(v *vector.Vector) vector.Value { return v.Value(0) })
	}
	f.rows += rows.Len
	return nil
}
