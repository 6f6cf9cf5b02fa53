package bind

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// columnInfo is what the catalog's tables say of a column.
type columnInfo struct {
	name, typeName, defaultValue vector.Value
	notNull, primary             bool
}

func (b *binder) columnInfos(at parser.Node, table string) (infos []columnInfo) {
	t := b.catalog.Temporaries.Get(strings.ToLower(table))
	for i, f := range b.namedTable(&parser.TableName{Pos: at.Position(), Name: table}, env{}).fields {
		if f.hidden {
			continue
		}
		info := columnInfo{name: vector.TextValue(f.name), typeName: vector.TextValue(f.column.Type.String()), defaultValue: vector.Value{Type: varchar, Null: true}}
		if t != nil {
			c := t.columns[i]
			if info.notNull, info.primary = c.NotNull, c.primary; c.Default != nil {
				info.defaultValue = vector.TextValue(parser.Format(c.Default))
			}
		}
		infos = append(infos, info)
	}
	return infos
}

func (b *binder) textFields(names string) []field {
	return lists.Map(strings.Fields(names), func(name string) field { return b.newField(name, varchar) })
}

func (b *binder) catalogRows(fields []field, rows [][]vector.Value) relation {
	r := b.constantRows(fields, rows)
	if rows == nil {
		r.node = r.node.Emptied()
	}
	return r
}

// informationSchema binds information_schema.tables, or its columns.
func (b *binder) informationSchema(at parser.Node, ofColumns bool) relation {
	var rows [][]vector.Value
	for _, table := range b.catalog.Names() {
		schema, name, qualified := strings.Cut(table, ".")
		if !qualified {
			schema, name = "main", table
		}
		row := lists.Map([]string{"memory", schema, name}, vector.TextValue)
		if !ofColumns {
			kind := map[bool]string{true: "VIEW", false: "BASE TABLE"}[b.catalog.Views.Get(strings.ToLower(table)) != nil]
			rows = append(rows, append(row, vector.TextValue(kind)))
			continue
		}
		if b.openViews[strings.ToLower(table)] {
			continue // its columns depend on these rows
		}
		for i, c := range b.columnInfos(at, table) {
			nullable := vector.TextValue(map[bool]string{true: "NO", false: "YES"}[c.notNull])
			rows = append(rows, slices.Concat(row, []vector.Value{c.name, vector.IntValue(int64(i + 1)), c.defaultValue, nullable, c.typeName}))
		}
	}
	if !ofColumns {
		return b.catalogRows(b.textFields("table_catalog table_schema table_name table_type"), rows)
	}
	return b.catalogRows(slices.Concat(b.textFields("table_catalog table_schema table_name column_name"),
		[]field{b.newField("ordinal_position", bigint)}, b.textFields("column_default is_nullable data_type")), rows)
}

func (b *binder) tableInfo(call *parser.TableCall, _ env) relation {
	if len(call.Args) != 1 {
		fail(call, "pragma_table_info takes the name of a table")
	}
	var rows [][]vector.Value
	for i, c := range b.columnInfos(call, b.constantText(call.Args[0], "the name of a table")) {
		rows = append(rows, []vector.Value{vector.IntValue(int64(i)), c.name, c.typeName, vector.BoolValue(c.notNull), c.defaultValue, vector.BoolValue(c.primary)})
	}
	boolean := vector.Boolean.Type()
	return b.constantRows([]field{
		b.newField("cid", bigint), b.newField("name", varchar), b.newField("type", varchar),
		b.newField("notnull", boolean), b.newField("dflt_value", varchar), b.newField("pk", boolean),
	}, rows)
}
