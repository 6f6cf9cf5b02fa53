package functions

import (
	"bytes"
	"slices"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// The functions of lists that also take a JSON array, or its text.

// takesArray is takesJSON for a form that leaves nested values to the next one.
func takesArray(result vector.Type, kernel Kernel, others ...vector.Kind) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) > 0 && args[0].Type.Kind.IsNested() {
			return Bound{}, ErrArguments
		}
		return takesJSON(result, kernel, others...)(args)
	}
}

// bindArrayLength gives NULL for a value that is no array.
func bindArrayLength(args []Arg) (Bound, error) {
	return takesArray(vector.BigInt.Type(), eachPart(func(out *vector.Vector, i int, value []byte) {
		if out.Ints[i] = jsontext.Length(value); value[0] != '[' {
			out.SetNull(i)
		}
	}).ofWholeValues)(args)
}

// orArrayLength binds a function of text, which for JSON is the length of an array.
func orArrayLength(ofText binder) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) == 1 && args[0].Type.Kind == vector.JSON {
			return bindArrayLength(args)
		}
		if len(args) == 1 && args[0].Type.Kind == vector.Struct {
			return Bound{}, ErrArguments
		}
		return ofText(args)
	}
}

// bindJSONContains searches an array as text, so x may be of another type than its elements.
func bindJSONContains(args []Arg) (Bound, error) {
	// Times, timestamps, intervals and objects have too many spellings to be compared as text.
	if len(args) != 2 || args[0].Type.Kind == vector.Null ||
		!args[1].Type.Kind.IsNumber() && !slices.Contains([]vector.Kind{vector.Null, vector.Boolean, vector.Varchar, vector.Date, vector.UUID}, args[1].Type.Kind) {
		return Bound{}, ErrArguments
	}
	var text, wanted []byte
	bound, err := takesArray(vector.Boolean.Type(), func(args []*vector.Vector, out *vector.Vector) error {
		data, x := args[0].Data, args[1]
		for i, array := range args[0].Spans {
			if out.Ints[i] = 0; data[array.Start] != '[' {
				out.SetNull(i)
				continue
			}
			wanted = x.AppendText(wanted[:0], i)
			for element := range jsontext.Elements(args[0].Text(i)) {
				out.Meter().Spend(1)
				text = jsontext.AppendUnquoted(text[:0], element)
				if isNotNull(element) && (bytes.Equal(text, wanted) || spellsNumber(text, x, i)) {
					out.Ints[i] = 1
					break
				}
			}
		}
		return nil
	})(args[:1])
	bound.Params = append(bound.Params, args[1].Type)
	return bound, err
}

// spellsNumber reports whether row i of x is a number that a text equals.
func spellsNumber(text []byte, x *vector.Vector, i int) bool {
	switch x.Type.Kind {
	case vector.Double:
		value, ok := decimal.ParseFloat(text)
		return ok && value == x.Floats[i]
	case vector.BigInt, vector.Decimal:
		value, scale, ok := decimal.Parse(text)
		return ok && decimal.CompareScaled(value, scale, x.Decimal(i), int(x.Type.Scale)) == 0
	}
	return false
}

func joinElements(args []*vector.Vector, out *vector.Vector) error {
	data := args[0].Data
	for i, array := range args[0].Spans {
		if data[array.Start] != '[' {
			out.EndText(i, out.Data)
			out.SetNull(i)
			continue
		}
		joined, separator := out.Data, []byte(nil)
		for element := range jsontext.Elements(args[0].Text(i)) {
			if isNotNull(element) {
				joined, separator = jsontext.AppendUnquoted(append(joined, separator...), element), args[1].Text(i)
			}
			if out.Exceeds(len(joined)) {
				return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
			}
		}
		out.EndText(i, joined)
	}
	return nil
}
