package functions

import (
	"bytes"
	"fmt"

	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// castToJSON parses text, and writes any other value.
func castToJSON(from vector.Type, try bool) Kernel {
	if from.Kind != vector.Varchar {
		return buildLongTexts(appendAsJSON)
	}
	return func(args []*vector.Vector, out *vector.Vector) error {
		in, allCompact := args[0], true
		for i, span := range in.Spans {
			switch isValid, isCompact := jsontext.Inspect(in.Text(i), out.Meter()); {
			case isValid:
				out.Spans[i], allCompact = span, allCompact && isCompact
			case try:
				out.SetNull(i)
			default:
				return errorAt(i, "cannot cast %s to JSON: %v", showValue(in, i), jsontext.Check(in.Text(i)))
			}
		}
		if allCompact {
			out.Borrow(in.Data)
			return nil
		}
		for i := range in.Spans {
			if !out.IsNull(i) {
				out.EndText(i, jsontext.AppendCompact(out.Data, in.Text(i)))
			}
		}
		return nil
	}
}

// castFromJSON takes off one level, which leaves text or a nested value of JSON, and casts that.
func castFromJSON(to vector.Type, options CastOptions) Kernel {
	open, opened := Kernel(partsKernel(unquote).ofWholeValues), vector.Varchar.Type()
	switch to.Kind {
	case vector.List:
		open, opened = splitContainers(to, options), vector.ListType(vector.JSONType())
	case vector.Map:
		open, opened = withValidKeys(splitContainers(to, options), options.Try), vector.MapType(opened, vector.JSONType())
	case vector.Struct:
		fields := to.Fields()
		for i := range fields {
			fields[i].Type = vector.JSONType()
		}
		open, opened = splitContainers(to, options), vector.StructType(fields...)
	case vector.BigInt, vector.Decimal, vector.Double:
		open = castJSONToDigits
	}
	if opened == to {
		return open
	}
	cast, parts := newColumnCast(opened, to, options), new(vector.Vector)
	if cast == nil {
		return nil
	}
	return func(args []*vector.Vector, out *vector.Vector) error {
		parts.Reset(opened, out.Len())
		parts.InheritLimits(out)
		if err := open(args, parts); err != nil {
			return err
		}
		values, err := cast(parts, out)
		if err == nil {
			out.Share(values)
		}
		return err
	}
}

// castJSONToDigits gives the text of numbers, with 1 and 0 for true and false.
func castJSONToDigits(args []*vector.Vector, out *vector.Vector) error {
	unquote(out, args[0].Data, args[0].Spans)
	for i := range out.Spans {
		if first := args[0].Text(i)[0]; first == 't' || first == 'f' {
			out.SetText(i, []byte{'0' + byte(vector.Bit(first == 't'))})
		}
	}
	return nil
}

// unquote makes out the texts of some JSON values: a string without its quotes, and NULL for null.
func unquote(out *vector.Vector, data []byte, values []vector.Span) {
	out.Borrow(data)
	for i, span := range values {
		switch value := data[span.Start:span.End]; {
		case jsontext.IsNull(value):
			out.SetNull(i)
		case value[0] != '"':
			out.Spans[i] = span
		case repeats(values, i):
			out.Spans[i] = out.Spans[i-1]
		case bytes.IndexByte(value, '\\') < 0:
			out.Spans[i] = vector.Span{Start: span.Start + 1, End: span.End - 1}
		default:
			out.SetText(i, nil) // from here on, out has a copy of data
			out.EndText(i, jsontext.AppendUnquoted(out.Data, value))
		}
	}
}

// appendUnquoted adds a row to a VARCHAR.
func appendUnquoted(texts *vector.Vector, value []byte) {
	texts.Spans = append(texts.Spans, vector.Span{})
	texts.EndText(len(texts.Spans)-1, jsontext.AppendUnquoted(texts.Data, value))
}

// splitContainers gives arrays as lists of JSON, and objects as maps or structs of it. A part that is null is NULL.
func splitContainers(to vector.Type, options CastOptions) Kernel {
	places, opening := map[string]int{}, byte('{')
	for i, field := range to.All() {
		places[field.Name] = i
	}
	if to.Kind == vector.List {
		opening = '['
	}
	var scratch []byte
	return func(args []*vector.Vector, out *vector.Vector) error {
		in, parts := args[0], out.Children
		if to.Kind == vector.Map {
			parts = out.Elements().Children[1:]
		}
		for _, part := range parts {
			clear(part.Spans)
			part.Borrow(in.Data)
		}
		for i := range in.Spans {
			fault := ""
			switch value := in.Text(i); {
			case value[0] == 'n':
				out.SetNull(i)
			case value[0] != opening:
				fault = "it is of the type " + jsontext.TypeOf(value)
			case to.Kind == vector.Struct:
				fault = setFields(out, i, value, places, options, &scratch)
			case !appendItems(out, i, value, parts[0]):
				return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
			}
			if fault != "" && !options.Try {
				return errorAt(i, "cannot cast %s to %s: %s", showValue(in, i), to, fault)
			} else if fault != "" {
				out.SetNull(i)
			}
		}
		for _, part := range parts {
			setPartsWhere(isNotNull)(part, in.Data, part.Spans)
		}
		return nil
	}
}

// appendItems makes row i the elements or members of a container, and reports whether they fit.
func appendItems(out *vector.Vector, i int, container []byte, items *vector.Vector) bool {
	start := items.Len()
	for element := range jsontext.Elements(container) {
		if items.Spans = append(vector.Reserve(items.Spans, 1), spanIn(items.Data, element)); hasTooMany(out, len(items.Spans)) {
			return false
		}
	}
	for key, value := range jsontext.Members(container) {
		appendUnquoted(out.Elements().Children[0], key)
		items.Spans = append(items.Spans, spanIn(items.Data, value))
		if out.Elements().Structs++; hasTooMany(out, len(items.Spans)) {
			return false
		}
	}
	out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(items.Len())}
	return true
}

// setFields sets a row of a struct of JSON from an object, or says how their keys differ.
func setFields(out *vector.Vector, i int, object []byte, places map[string]int, options CastOptions, scratch *[]byte) (fault string) {
	for key, value := range jsontext.Members(object) {
		out.Meter().Spend(1)
		if place, known := places[string(jsontext.TextOf(key, scratch))]; known {
			out.Children[place].Spans[i] = spanIn(out.Children[place].Data, value)
		} else if !options.Try && !options.ExtraKeys {
			return fmt.Sprintf("that has no field for the key %.80s; from_json passes over such keys", key)
		}
	}
	for k, field := range out.Children {
		if field.Spans[i].Len() == 0 && !options.Try && !options.MissingKeys {
			return fmt.Sprintf("it lacks the key %s; from_json makes such fields NULL", showText(out.Type.Fields()[k].Name))
		}
	}
	return ""
}
