package jsontext

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// The functions of this file take valid values without white space, and work on all their levels.

// TypeOf names the kind of a value, as DuckDB does.
func TypeOf(value []byte) string {
	switch value[0] {
	case '{':
		return "OBJECT"
	case '[':
		return "ARRAY"
	case '"':
		return "VARCHAR"
	case 'n':
		return "NULL"
	case 't', 'f':
		return "BOOLEAN"
	}
	if digits := skipDigits(value, 0); digits == len(value) && digits < len("18446744073709551615") {
		return "UBIGINT"
	}
	if bytes.ContainsAny(value, ".eE") {
		return "DOUBLE"
	}
	if _, err := strconv.ParseUint(string(value), 10, 64); err == nil {
		return "UBIGINT"
	}
	if _, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return "BIGINT"
	}
	return "DOUBLE"
}

// AppendPretty appends a value with each member and element on a line of its own. It gives up once dst is tooLong.
func AppendPretty(dst, value []byte, tooLong func(size int) bool) []byte {
	depth, stopped := 0, false
	newLine := func(change int) {
		depth += change
		dst = append(append(dst, '\n'), strings.Repeat(" ", 4*depth)...)
		stopped = tooLong(len(dst))
	}
	for at := 0; at < len(value) && !stopped; at++ {
		switch b := value[at]; {
		case b == '"', IsContainer(b) && value[at+1] == b+2:
			end := ValueEnd(value, at)
			dst, at = append(dst, value[at:end]...), end-1
		case IsContainer(b):
			dst = append(dst, b)
			newLine(1)
		case b == '}' || b == ']':
			newLine(-1)
			dst = append(dst, b)
		case b == ',':
			dst = append(dst, b)
			newLine(0)
		case b == ':':
			dst = append(dst, ": "...)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

// Close ends an array or object that starts at a place in dst, where each of its items was written after a comma.
func Close(dst []byte, start int, brackets string) []byte {
	if len(dst) == start {
		return append(dst, brackets...)
	}
	dst[start] = brackets[0]
	return append(dst, brackets[1])
}

// A Matcher has the memory in which members are matched by name. It is reused from one value to the next.
type Matcher struct {
	Meter *interrupt.Meter
	items []item    // a stack, with those of each level above those of the levels around it
	names []byte    // those with escapes
	keys  [2][]byte // the sort keys of two scalars
}

// An item is an element, or a member with its name.
type item struct {
	name, key, value []byte
	order            int
}

// push returns the elements or members of a value, after it has put them on the stack.
func (m *Matcher) push(value []byte) []item {
	start := len(m.items)
	for element := range Elements(value) {
		m.Meter.Spend(len(element))
		m.items = append(m.items, item{value: element})
	}
	for key, value := range Members(value) {
		m.Meter.Spend(len(value))
		m.items = append(m.items, item{m.nameOf(key), key, value, len(m.items)})
	}
	return m.items[start:]
}

func (m *Matcher) popTo(size int) {
	if m.items = m.items[:size]; size == 0 {
		m.names = m.names[:0]
	}
}

func (m *Matcher) nameOf(key []byte) []byte {
	name, start := key[1:len(key)-1], len(m.names)
	if bytes.IndexByte(name, '\\') < 0 {
		return name
	}
	m.names = AppendText(m.names, name)
	return m.names[start:]
}

// byName sorts members, and those of one name from the last to the first.
func (m *Matcher) byName(members []item) []item {
	slices.SortFunc(members, func(a, b item) int {
		m.Meter.Spend(1)
		return cmp.Or(bytes.Compare(a.name, b.name), b.order-a.order)
	})
	return members
}

// find returns the last member of a name, or one without a value.
func find(sorted []item, name []byte) item {
	if i, found := slices.BinarySearchFunc(sorted, name, func(a item, name []byte) int { return bytes.Compare(a.name, name) }); found {
		return sorted[i]
	}
	return item{}
}

// AppendPatched appends the result of a merge patch, as in RFC 7396. The target may be nil. Patched keys come last.
func (m *Matcher) AppendPatched(dst, target, patch []byte) []byte {
	if patch[0] != '{' {
		return append(dst, patch...)
	}
	if target == nil || target[0] != '{' {
		target = []byte("{}")
	}
	defer m.popTo(len(m.items))
	start, old, patched := len(dst), m.byName(m.push(target)), m.byName(m.push(patch))
	for key, value := range Members(target) {
		if m.Meter.Spend(1); find(patched, m.nameOf(key)).value == nil {
			dst = append(append(append(append(dst, ','), key...), ':'), value...)
		}
	}
	for key := range Members(patch) {
		m.Meter.Spend(1)
		if last := find(patched, m.nameOf(key)); &last.key[0] == &key[0] && !IsNull(last.value) {
			dst = m.AppendPatched(append(append(append(dst, ','), key...), ':'), find(old, last.name).value, last.value)
		}
	}
	return Close(dst, start, "{}")
}

// Contains reports whether a value, or one at any depth inside it, has all that needle has.
func (m *Matcher) Contains(value, needle []byte) bool {
	if !IsContainer(value[0]) {
		return m.covers(value, needle)
	}
	defer m.popTo(len(m.items))
	return m.covers(value, needle) || slices.ContainsFunc(m.push(value), func(inner item) bool { return m.Contains(inner.value, needle) })
}

func (m *Matcher) covers(value, needle []byte) bool {
	if m.Meter.Spend(len(needle)); !IsContainer(needle[0]) && !IsContainer(value[0]) {
		if hasOneSpelling(value) && hasOneSpelling(needle) {
			return bytes.Equal(value, needle)
		}
		m.keys[0], m.keys[1] = AppendSortKey(m.keys[0][:0], value), AppendSortKey(m.keys[1][:0], needle)
		return bytes.Equal(m.keys[0], m.keys[1])
	}
	if value[0] != needle[0] {
		return false
	}
	defer m.popTo(len(m.items))
	items := m.byName(m.push(value))
	for _, wanted := range m.push(needle) {
		covers := func(found item) bool { return found.value != nil && m.covers(found.value, wanted.value) }
		if wanted.key != nil && !covers(find(items, wanted.name)) || wanted.key == nil && !slices.ContainsFunc(items, covers) {
			return false
		}
	}
	return true
}

// hasOneSpelling reports whether a scalar differs from every other of which this is true.
func hasOneSpelling(scalar []byte) bool {
	if scalar[0] == '"' {
		return bytes.IndexByte(scalar, '\\') < 0
	}
	return skipDigits(scalar, 0) == len(scalar)
}

// AppendStructure appends a value with the name of a type in place of each scalar, and in each array what its elements have in common.
func (m *Matcher) AppendStructure(dst, value []byte) []byte {
	return m.appendCommon(dst, []item{{value: value}})
}

func (m *Matcher) appendCommon(dst []byte, values []item) []byte {
	common, size := "NULL", len(m.items)
	for _, v := range values {
		m.Meter.Spend(1)
		common = commonType(common, TypeOf(v.value))
	}
	if common != "ARRAY" && common != "OBJECT" {
		return append(append(append(dst, '"'), common...), '"')
	}
	defer m.popTo(size)
	for _, v := range values {
		m.push(v.value)
	}
	start, items := len(dst), m.items[size:]
	switch {
	case common == "ARRAY":
		return append(m.appendCommon(append(dst, '['), items), ']')
	case len(items) == 0:
		return append(dst, `"JSON"`...)
	}
	// The members of one name all take the place of the first.
	m.byName(items)
	for i := len(items) - 2; i >= 0; i-- {
		if bytes.Equal(items[i].name, items[i+1].name) {
			items[i].order = items[i+1].order
		}
	}
	slices.SortStableFunc(items, func(a, b item) int {
		m.Meter.Spend(1)
		return a.order - b.order
	})
	for n := 0; len(items) > 0; items, n = items[n:], 0 {
		for n < len(items) && items[n].order == items[0].order {
			n++
		}
		slices.Reverse(items[:n])
		dst = m.appendCommon(append(AppendString(append(dst, ','), items[0].name), ':'), items[:n])
	}
	return Close(dst, start, "{}")
}

func commonType(a, b string) string {
	isNumber := func(name string) bool { return name == "DOUBLE" || strings.HasSuffix(name, "INT") }
	switch {
	case a == b || b == "NULL":
		return a
	case a == "NULL":
		return b
	case !isNumber(a) || !isNumber(b):
		return "JSON"
	case a == "DOUBLE" || b == "DOUBLE":
		return "DOUBLE"
	}
	return "HUGEINT"
}
