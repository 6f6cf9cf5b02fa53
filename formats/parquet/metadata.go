package parquet

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	meta "github.com/parquet-go/parquet-go/format"
)

// The entries of a file's metadata in which writers keep the types that Parquet lacks.
const (
	// intervalsKey lists the leaves in which intervals are written as text, since Parquet's own cannot hold them.
	intervalsKey   = "mrql.intervals"
	sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"
	arrowSchemaKey = "ARROW:schema"
	pandasKey      = "pandas"
)

// restoreTypes gives columns the types that their writer had. It passes over an entry that it cannot decode.
func (f *file) restoreTypes(metadata map[string]string) {
	root := &node{Form: object, Children: f.Fields}
	// decode spares most files the decoding of a schema that has none of the words.
	decode := func(key string, value any, words ...string) bool {
		text := metadata[key]
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) && json.Unmarshal([]byte(text), value) == nil
	}
	var paths []any // each the name of a column, or a list of the names that lead to a part of one
	decode(intervalsKey, &paths, "[")
	for _, path := range paths {
		names, isList := path.([]any)
		if !isList {
			names = []any{path}
		}
		n := root
		for i := 0; i < len(names) && n != nil; i++ {
			n = n.child(fmt.Sprint(names[i]))
		}
		if l := n.scalarLeaf(); l != nil && l.Meaning == isText {
			l.Meaning = isIntervalText
		}
	}
	var spark any
	if decode(sparkSchemaKey, &spark, `"interval `, `"variant"`) {
		root.restoreSparkType(spark)
	}
	root.restoreArrowSchema(metadata[arrowSchemaKey])
	var pandas struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		}
	}
	if decode(pandasKey, &pandas, "period[", "timedelta64") {
		for _, c := range pandas.Columns {
			switch n := root.child(c.Name); {
			case n.scalarLeaf() == nil:
			case strings.HasPrefix(c.Type, "period[") && n.Leaves[0].Meaning == isSigned:
				n.Unsupported = "Period of pandas"
			case strings.HasPrefix(c.Type, "timedelta64") && n.Leaves[0].Meaning == isClock: // as fastparquet writes them
				n.Leaves[0].Meaning = isDuration
			}
		}
	}
}

// marksText reports whether a file shows that its writer annotates strings. Impala and older versions of Hive do not.
func marksText(leaves []*leaf, metadata map[string]string, writer string) bool {
	return metadata[arrowSchemaKey] != "" || strings.Contains(metadata[sparkSchemaKey], `"binary"`) ||
		strings.HasPrefix(writer, "DuckDB") ||
		slices.ContainsFunc(leaves, func(l *leaf) bool { return l.Meaning == isText })
}

// takeForText has bytes read as text, other than those of variants.
func takeForText(nodes []*node) {
	for _, n := range nodes {
		if l := n.scalarLeaf(); l != nil && l.Meaning == isBinary {
			l.Meaning = isUnmarkedText
		} else if !n.Variant {
			takeForText(n.Children)
		}
	}
}

// child returns the part of a node that has a name, or nil.
func (n *node) child(name string) *node {
	if i := slices.IndexFunc(n.Children, func(child *node) bool { return child.Name == name }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// scalarLeaf returns the leaf of a scalar, and else nil.
func (n *node) scalarLeaf() *leaf {
	if n == nil || n.Form != scalar {
		return nil
	}
	return n.Leaves[0]
}

// holdsIntegers reports whether a node is plain integers of a physical type.
func (n *node) holdsIntegers(physical meta.Type) bool {
	l := n.scalarLeaf()
	return l != nil && l.Meaning == isSigned && l.Physical == physical
}

// restoreSparkType takes the JSON of a type: a name, or an object that describes its parts.
func (n *node) restoreSparkType(t any) {
	name, _ := t.(string)
	parts, _ := t.(map[string]any)
	switch isInterval := strings.HasPrefix(name, "interval "); {
	case n == nil:
	case name == "variant":
		n.Variant = n.Form == object
	case isInterval && n.holdsIntegers(meta.Int32):
		n.Leaves[0].Meaning = isMonths
	case isInterval && n.holdsIntegers(meta.Int64):
		n.Leaves[0].Meaning, n.Leaves[0].Tick = isDuration, time.Microsecond
	case n.Form == list:
		n.Children[0].restoreSparkType(parts["elementType"])
	case n.Form == mapping:
		n.Children[0].Children[0].restoreSparkType(parts["keyType"])
		n.Children[0].Children[1].restoreSparkType(parts["valueType"])
	case n.Form == object:
		fields, _ := parts["fields"].([]any)
		for _, field := range fields {
			field, _ := field.(map[string]any)
			name, _ := field["name"].(string)
			n.child(name).restoreSparkType(field["type"])
		}
	}
}
