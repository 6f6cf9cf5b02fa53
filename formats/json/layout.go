package json

import (
	"bytes"
	"context"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/values/jsontext"
)

// layout is how a file's records follow each other.
type layout uint8

const (
	inLines  layout = iota // none spans lines, so any line end starts one
	inArray                // they are the elements of one array, or of several in turn
	inStream               // they may span lines
)

// layoutNames are the values of the option format.
var layoutNames = []string{inLines: "newline_delimited", inArray: "array", inStream: "unstructured"}

func trimStart(head []byte) []byte {
	head = bytes.TrimPrefix(head, []byte(records.BOM))
	return head[jsontext.SkipSpace(head, 0):]
}

func hasLineEnd(text []byte) bool {
	length, _ := records.CutLine(text)
	return length >= 0
}

// Recognize reports whether a file without a telling name holds JSON objects or arrays.
func Recognize(ctx context.Context, file *input.File) (bool, error) {
	// It starts small, since a pipe may be slow to give more.
	for size := len(records.BOM) + 1; ; size *= 8 {
		head, whole, err := file.Head(ctx, size)
		if err != nil {
			return false, err
		}
		if is, sure := looksLikeJSON(trimStart(head)); sure || whole || len(head) < size || size >= records.SampleSize {
			return is, nil
		}
	}
}

func looksLikeJSON(head []byte) (is, sure bool) {
	if len(head) == 0 || head[0] != '{' && head[0] != '[' {
		return false, len(head) > 0
	}
	inside := trimStart(head[1:])
	if head[0] == '{' && bytes.HasPrefix(inside, []byte(`"`)) || head[0] == '[' && bytes.HasPrefix(inside, []byte("{")) {
		return true, true
	}
	// A header such as [id],[name] is CSV.
	end, err := jsontext.CheckValue(head, 0)
	if err != nil {
		return err.Short, !err.Short && err.At+longestWord < len(head)
	}
	rest := bytes.TrimLeft(head[end:], " ")
	return len(rest) == 0 || records.IsLineEnd(rest[0]), len(rest) > 0
}

// longestWord is how near the end of a sample a fault may be only because a value was cut there.
const longestWord = len("-Infinity")

// guessLayout tells a file's layout from its start. It is not sure until that holds a record.
func guessLayout(head []byte, whole bool) (_ layout, sure bool) {
	if head = trimStart(head); len(head) == 0 {
		return inLines, false
	}
	end, err := jsontext.CheckValue(head, 0)
	cut := err != nil && !whole && err.At+longestWord >= len(head)
	firstLine, _ := records.CutLine(head)
	opensAlone := firstLine >= 0 && len(bytes.TrimSpace(head[:firstLine])) == 1
	if head[0] == '[' {
		ofObjects := bytes.HasPrefix(trimStart(head[1:]), []byte("{"))
		if ofObjects || opensAlone || firstLine < 0 || cut || err == nil && (end > firstLine || len(trimStart(head[end:])) == 0) {
			return inArray, true
		}
		return inLines, true
	}
	switch {
	case head[0] == '{' && opensAlone, cut && firstLine >= 0:
		return inStream, true
	case cut:
		return inLines, false
	case err == nil && firstLine < 0 && len(trimStart(head[end:])) > 0:
		return inStream, true
	}
	for at := 0; err == nil; end, err = jsontext.CheckValue(head, at) {
		if hasLineEnd(head[at:end]) {
			return inStream, true
		}
		at = jsontext.SkipSpace(head, end)
	}
	return inLines, true
}

// NewCutter returns what finds the ends of records, where not every line end is one.
func (l layout) NewCutter() records.Cutter {
	return (&cutter{inArray: l == inArray, nextCheck: longRecord}).cut
}
