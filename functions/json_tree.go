package functions

import (
	"strconv"

	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// The columns of json_each and json_tree.
const (
	nodeKey = iota
	nodeValue
	nodeType
	nodeAtom
	nodeID
	nodeParent
	nodeFullKey
	nodePath
)

// bindJSONNodes binds the function that gives the rows of json_each or json_tree as a list of structs.
func bindJSONNodes(args []Arg) (Bound, error) {
	text, json, number := vector.Varchar.Type(), vector.JSONType(), vector.BigInt.Type()
	node := vector.StructType([]vector.Column{
		nodeKey: {Name: "key", Type: text}, nodeValue: {Name: "value", Type: json}, nodeType: {Name: "type", Type: text}, nodeAtom: {Name: "atom", Type: json},
		nodeID: {Name: "id", Type: number}, nodeParent: {Name: "parent", Type: number}, nodeFullKey: {Name: "fullkey", Type: text}, nodePath: {Name: "path", Type: text},
	}...)
	return takesJSON(vector.ListType(node), new(nodeWriter).write, vector.Varchar, vector.Boolean)(args)
}

type nodeWriter struct {
	recursive  bool
	paths      pathReader
	out, nodes *vector.Vector
	size       int // of the rows so far
	fullKey    []byte

	data        []byte
	counted, id int // the number of keys and values in the row before a place in data
}

func (w *nodeWriter) write(args []*vector.Vector, out *vector.Vector) error {
	w.out, w.nodes, w.data, w.size = out, out.Elements(), args[0].Data, 0
	w.nodes.Children[nodeValue].Borrow(w.data)
	w.nodes.Children[nodeAtom].Borrow(w.data)
	for i, whole := range args[0].Spans {
		path, err := w.paths.at(args[1], i)
		if err != nil {
			return &vector.RowError{Row: i, Err: err}
		}
		start, root := w.nodes.Len(), path.Find(args[0].Text(i))
		w.counted, w.id, w.fullKey = int(whole.Start), 0, append(w.fullKey[:0], args[1].Text(i)...)
		switch w.recursive = args[2].Ints[i] != 0; {
		case root == nil:
		case w.recursive || !jsontext.IsContainer(root[0]):
			w.add(nil, root, -1, len(w.fullKey))
		default:
			w.addItems(root, -1)
		}
		if out.Exceeds(w.size) {
			return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
		}
		out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(w.nodes.Len())}
	}
	return nil
}

func (w *nodeWriter) addItems(container []byte, parent int) {
	path, index := len(w.fullKey), int64(0)
	for key, value := range jsontext.Members(container) {
		w.fullKey = jsontext.AppendUnquoted(append(w.fullKey[:path], '.'), key)
		w.add(w.fullKey[path+1:], value, parent, path)
	}
	for element := range jsontext.Elements(container) {
		w.fullKey = append(strconv.AppendInt(append(w.fullKey[:path], '['), index, 10), ']')
		w.add(w.fullKey[path+1:len(w.fullKey)-1], element, parent, path)
		index++
	}
}

// add adds the row of a value, whose parent's path is the first bytes of fullKey.
func (w *nodeWriter) add(key, value []byte, parent, path int) {
	w.out.Meter().Spend(len(value))
	if w.size += 8*len(w.nodes.Children) + len(key) + len(w.fullKey) + path; w.out.Exceeds(w.size) {
		return
	}
	row, span, columns := w.nodes.Structs, spanIn(w.data, value), w.nodes.Children
	for w.counted < int(span.Start) {
		switch b := w.data[w.counted]; {
		case b == ',' || b == ':' || b == ']' || b == '}':
			w.counted++
		case jsontext.IsContainer(b):
			w.counted, w.id = w.counted+1, w.id+1
		default:
			w.counted, w.id = jsontext.ValueEnd(w.data, w.counted), w.id+1
		}
	}
	w.nodes.Structs++
	for k, column := range columns {
		if k == nodeID || k == nodeParent {
			column.Ints = append(column.Ints, 0)
		} else {
			column.Spans = append(column.Spans, span)
		}
		if column.HasNulls() {
			column.Nulls = append(column.Nulls, false)
		}
	}
	columns[nodeID].Ints[row], columns[nodeParent].Ints[row] = int64(w.id), int64(parent)
	columns[nodeKey].SetText(row, key)
	columns[nodeType].EndText(row, append(columns[nodeType].Data, jsontext.TypeOf(value)...))
	columns[nodeFullKey].SetText(row, w.fullKey)
	columns[nodePath].SetText(row, w.fullKey[:path])
	isContainer := jsontext.IsContainer(value[0])
	for k, null := range [...]bool{nodeKey: key == nil, nodeAtom: isContainer || value[0] == 'n', nodeParent: parent < 0} {
		if null {
			columns[k].SetNull(row)
		}
	}
	if w.recursive && isContainer {
		w.addItems(value, w.id)
	}
}
