package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
)

// TableFunction is a function that stands in FROM.
type TableFunction struct {
	Name      string
	Arguments string // as the help shows them
	Help      string // what its rows are, in half a line; empty if it is another name for one that has Help

	options     []string
	ownsOptions bool // bind checks them, and options is empty
	takesPaths  bool // its first argument names the files that it reads
	ordinality  bool // bind handles WITH ORDINALITY
	bind        func(*binder, *parser.TableCall, env) relation
}

// TableFunctions is the registry of table functions: the reader of each format, and then the others.
func TableFunctions() []TableFunction {
	return slices.Concat(lists.Map(formats.Registry, readerFunction), readerAliases(), []TableFunction{{
		Name: "glob", Arguments: "pattern", Help: "file, the path of each match", bind: (*binder).glob,
	}, {
		Name: "read_fields", Arguments: "path, '0,2:3-'", Help: "key, value, of those fields",
		options: []string{"separator", "reduce"}, takesPaths: true, bind: (*binder).readFields,
	}, {
		Name: "query_table", Arguments: "name", Help: "the table of that name", bind: (*binder).queryTable,
	}, {
		Name: "query", Arguments: "text", Help: "the rows of the query in that text", bind: (*binder).queryText,
	}, {
		Name: "pragma_table_info", Arguments: "name", Help: "a row for each column of a table", bind: (*binder).tableInfo,
	}, {
		Name: "unnest", Arguments: "list", Help: "a row for each element",
		ownsOptions: true, ordinality: true, bind: (*binder).unnestTable,
	}, {
		Name: "range", Arguments: "[start,] stop [, step]", Help: "integers or times, without stop",
		ordinality: true, bind: (*binder).seriesTable,
	}, {
		Name: "generate_series", Arguments: "start, stop [, step]", Help: "the same with stop",
		ordinality: true, bind: (*binder).seriesTable,
	}, {
		Name: "json_each", Arguments: "json [, path]", Help: "a row for each member or element",
		options: []string{"keep_empty"}, ordinality: true, bind: (*binder).jsonNodesTable,
	}, {
		Name: "json_tree", Arguments: "json [, path]", Help: "a row for each value, at any depth",
		options: []string{"keep_empty"}, ordinality: true, bind: (*binder).jsonNodesTable,
	}}, explodeTableFunctions())
}

func readerFunction(format *formats.Entry) TableFunction {
	return TableFunction{
		Name: format.Reader, Arguments: strings.Join(append([]string{"path"}, format.Parameters...), ", "), Help: format.Help,
		ownsOptions: true, takesPaths: true, bind: (*binder).reader,
	}
}

// TableFunctionNames returns the names in the registry.
func TableFunctionNames() []string {
	return lists.Map(TableFunctions(), func(f TableFunction) string { return f.Name })
}

func tableFunctionNamed(name string) *TableFunction {
	if i := slices.Index(TableFunctionNames(), name); i >= 0 {
		return &TableFunctions()[i]
	}
	return nil
}

func (b *binder) tableCall(call *parser.TableCall, e env) relation {
	if macro := b.catalog.TableMacros.Get(call.Name); macro != nil {
		return b.macroTable(call, macro, e)
	}
	if f := b.catalog.Functions[call.Name]; f.Table != nil {
		return b.userTable(call, f, e)
	}
	f := tableFunctionNamed(call.Name)
	switch {
	case f == nil:
		refuseTableCall(call)
	case call.Ordinality && !f.ordinality:
		fail(call, "%s cannot stand before WITH ORDINALITY", f.Name)
	case !f.ownsOptions:
		checkOptions(call.Options, f.Name, f.options...)
	}
	return f.bind(b, call, e)
}

func refuseTableCall(call *parser.TableCall) {
	if strings.HasPrefix(call.Name, "parquet_") && strings.HasSuffix(call.Name, "_metadata") || call.Name == "parquet_schema" || call.Name == "sniff_csv" {
		fail(call, "%s is not supported; DESCRIBE shows a file's columns, and how it is read", call.Name)
	} else if call.Name == "duckdb_tables" || call.Name == "duckdb_columns" {
		fail(call, "%s is not supported; read information_schema.%s", call.Name, strings.TrimPrefix(call.Name, "duckdb_"))
	}
	names := TableFunctionNames()
	fail(call, "there is no reader named %s%s", parser.QuoteName(call.Name),
		cmp.Or(didYouMean(call.Name, names), "; the readers are "+strings.Join(names, ", ")))
}

// queryText binds query(text). Its errors are reported at the call, since the text may have been computed.
func (b *binder) queryText(call *parser.TableCall, e env) relation {
	if len(call.Args) != 1 {
		fail(call, "query takes the text of a query")
	}
	statements, err := parser.Parse(b.constantText(call.Args[0], "a query"))
	if err != nil {
		fail(call, "in the text of query: %v", err)
	}
	var only *parser.QueryStatement
	if len(statements) == 1 {
		only, _ = statements[0].(*parser.QueryStatement)
	}
	if only == nil || only.Into != nil || only.Partition != nil || parser.Parameters(only) != nil {
		fail(call, "query takes the text of one query, without parameters, PARTITION BY or INTO")
	}
	const maxDepth = 8
	if b.textDepth++; b.textDepth > maxDepth {
		fail(call, "query is nested too deeply: the limit is %d levels", maxDepth)
	}
	defer func() { b.textDepth-- }()
	return b.query(parser.Substitute(only.Query, call.Pos, func(string, bool) parser.Expr { return nil }), e)
}
