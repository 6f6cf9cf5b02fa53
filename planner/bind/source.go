package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// open returns a scan of a source, which is opened once however often the statement names it.
func (b *binder) open(request source.Request) relation {
	return b.scan(fmt.Sprintf("%#v", request), request.Paths, func() (*source.Table, error) { return source.Open(b.ctx, request, b.catalog.Env) })
}

func (b *binder) scan(key string, paths []string, open func() (*source.Table, error)) relation {
	i := slices.IndexFunc(b.Tables, func(t *logical.Table) bool { return t.Request == key })
	if i < 0 {
		opened, err := open()
		logical.Check(err)
		i, b.Tables = len(b.Tables), append(b.Tables, &logical.Table{Table: opened, Request: key, Paths: paths})
	}
	op := logical.Scan{Table: b.Tables[i], Position: b.NewColumn("position", bigint), Copy: b.scanCopy}
	r := relation{order: logical.Ordering{Keys: logical.Ascending(op.Position)}}
	for i, c := range op.Table.Columns {
		column := b.NewColumn(parser.QuoteName(c.Name), c.Type)
		b.Origins[column.Column] = logical.Origin{Table: op.Table, Column: i}
		op.Columns, r.fields = append(op.Columns, column), append(r.fields, field{name: c.Name, column: column, from: op.Table, hidden: c.Hidden})
	}
	r.node = logical.NewNode(op)
	return r
}

// reader binds the table function of a format, which checks its own arguments and options.
func (b *binder) reader(call *parser.TableCall, _ env) relation {
	request := source.Request{Reader: call.Name, Paths: b.readerPaths(call)}
	request.Args = lists.Map(call.Args[1:], func(e parser.Expr) vector.Value {
		if written, ok := untypedText(e); ok {
			return vector.TextValue(written)
		}
		return b.constant(e, "a reader's argument")
	})
	numbered, options := takeOption(call.Options, "file_row_number")
	request.Options = lists.Map(options, b.option)
	var columns []source.Field
	if i := optionIndex(options, "columns"); i >= 0 {
		columns = slices.Clone(request.Options[i].Value.Fields)
	}
	declared := takeNestedTypes(call, options, &request)
	var r relation
	err := logical.Catch(func() { r = b.open(request) })
	logical.Check(PlaceOptionError(err, call, call.Options))
	scanned := r
	if r = b.castDeclared(call, r, declared); columns != nil {
		r = b.chosenColumns(call, r, columns)
	}
	if numbered != nil && b.constantOf(numbered, boolean, "the value of file_row_number").Int != 0 {
		r = b.withFileRowNumbers(r, scanned)
	}
	return r
}

// PlaceOptionError gives a fault in one of some options its place in the text, and returns any other error as it is.
func PlaceOptionError(err error, at parser.Node, options []parser.Option) error {
	wrong, ok := errors.AsType[*format.OptionError](err)
	if !ok {
		return err
	}
	for _, option := range options {
		if strings.EqualFold(option.Name, wrong.Name) {
			at = option
		}
	}
	return parser.Errorf(at, "%v", err)
}

func (b *binder) readerPaths(call *parser.TableCall) []string {
	if len(call.Args) == 0 {
		fail(call, "%s needs a path", strings.ToLower(call.Name))
	}
	return b.paths(call.Args[0])
}

// paths binds a path, or a list of them.
func (b *binder) paths(syntax parser.Expr) []string {
	paths := []parser.Expr{syntax}
	if list, ok := paths[0].(*parser.List); ok && len(list.Items) > 0 {
		paths = list.Items
	} else if value := b.constant(paths[0], "a path"); value.Type == vector.ListType(varchar) {
		return lists.Map(value.Children(), func(path vector.Value) string { return path.Text })
	}
	return lists.Map(paths, func(e parser.Expr) string { return b.constantText(e, "a path") })
}

func (b *binder) option(syntax parser.Option) source.Field {
	var value func(parser.Expr) source.Option
	value = func(e parser.Expr) source.Option {
		switch e := e.(type) {
		case *parser.List:
			return source.Option{List: lists.Map(e.Items, value)}
		case *parser.Struct:
			return source.Option{Fields: lists.Map(e.Fields, func(f parser.Option) source.Field {
				if word, ok := f.Value.(*parser.Name); ok && len(word.Parts) == 1 { // a type, as in {id: INTEGER}
					f.Value = textLiteral(word, word.Parts[0])
				}
				return b.option(f)
			})}
		}
		option := optionOf(b.constant(e, "the value of "+syntax.Name))
		_, option.Untyped = untypedText(e)
		return option
	}
	return source.Field{Name: syntax.Name, Value: value(syntax.Value)}
}

// checkOptions refuses an option that is not known, or is given twice.
func checkOptions(options []parser.Option, owner string, known ...string) {
	for i, option := range options {
		name := strings.ToLower(option.Name)
		switch {
		case len(known) == 0:
			fail(option, "%s takes no options", owner)
		case !slices.Contains(known, name):
			fail(option, "%s has no option named %s%s", owner, parser.QuoteName(option.Name),
				cmp.Or(didYouMean(name, known), "; its options are "+strings.Join(known, " and ")))
		case slices.ContainsFunc(options[:i], func(earlier parser.Option) bool { return strings.EqualFold(earlier.Name, name) }):
			fail(option, "the option %s is given twice", name)
		}
	}
}

// textOptions binds options whose values are text.
func (b *binder) textOptions(options []parser.Option) map[string]string {
	values := map[string]string{}
	for _, option := range options {
		name := strings.ToLower(option.Name)
		values[name] = b.constantText(option.Value, "the value of "+name)
	}
	return values
}

// Unopened returns the paths that a statement names and planning has not opened, as in a WITH that nothing uses.
func (c *Context) Unopened(statement parser.Statement) (paths []string) {
	for _, syntax := range parser.Find[parser.Table](statement) {
		_ = logical.Catch(func() { // an argument that is not a valid path is skipped
			switch t := syntax.(type) {
			case *parser.TablePath:
				if t.Parameter == nil {
					paths = append(paths, t.Path)
				} else {
					paths = append(paths, newBinder(c).constantText(t.Parameter, "a path"))
				}
			case *parser.TableCall:
				if f := tableFunctionNamed(t.Name); c.catalog.TableMacros.Get(t.Name) == nil && (f == nil || f.takesPaths) {
					paths = append(paths, newBinder(c).readerPaths(t)...)
				}
			case *parser.TableName:
				if strings.ContainsAny(t.Name, "./") {
					paths = append(paths, t.Name)
				}
			}
		})
	}
	return lists.Filter(paths, func(path string) bool {
		return !slices.ContainsFunc(c.Tables, func(t *logical.Table) bool { return slices.Contains(t.Paths, path) })
	})
}
