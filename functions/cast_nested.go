package functions

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/vector"
)

// A columnCast converts a vector that may hold NULLs, within the limits of whole, which it is built for. The result is valid until the next call, and must only be read.
type columnCast func(in, whole *vector.Vector) (*vector.Vector, error)

// newColumnCast returns nil if there is no such cast.
func newColumnCast(from, to vector.Type, options CastOptions) columnCast {
	if to.Kind != vector.Decimal && !to.Kind.IsNested() {
		options.Precision = 0
	}
	if from == to && options.Precision == 0 {
		return func(in, _ *vector.Vector) (*vector.Vector, error) { return in, nil }
	}
	kernel := castKernel(from, to, options)
	if kernel == nil {
		return nil
	}
	var dense, out, padded vector.Vector
	present, args := []int32{}, make([]*vector.Vector, 1)
	return func(in, whole *vector.Vector) (*vector.Vector, error) {
		out.InheritLimits(whole)
		if args[0] = in; !slices.Contains(in.Nulls, true) {
			out.Reset(to, in.Len())
			return &out, kernel(args, &out)
		}
		present = present[:0]
		for i, null := range in.Nulls {
			if !null {
				present = append(present, int32(i))
			}
		}
		dense.Gather(in, present)
		args[0], dense.Nulls = &dense, dense.Nulls[:0]
		out.Reset(to, len(present))
		if err := kernel(args, &out); err != nil {
			return nil, vector.Renumber(err, present)
		}
		padded.Spread(&out, present, in.Len())
		return &padded, nil
	}
}

// castToNested casts the children of a value. With Try, it is the child that fails that becomes NULL.
func castToNested(from, to vector.Type, options CastOptions) Kernel {
	switch {
	case from.Kind == vector.Varchar:
		return castTextToNested(to, options)
	case from.Kind == vector.Struct && to.Kind == vector.Map:
		return castStructToMap(from, to, options)
	case from.Kind != to.Kind:
		return nil
	case to.Kind == vector.Struct:
		return castFields(from, to, options)
	case to.Kind == vector.Map && from.Element().Fields()[0] != to.Element().Fields()[0]:
		return withValidKeys(castElements(from, to, options), options.Try)
	}
	return castElements(from, to, options)
}

func castElements(from, to vector.Type, options CastOptions) Kernel {
	cast := newColumnCast(from.Element(), to.Element(), options)
	if cast == nil {
		return nil
	}
	var lists Flattener
	child := make([]*vector.Vector, 1)
	return func(args []*vector.Vector, out *vector.Vector) error {
		// Elements that no list refers to must not raise an error.
		elements, err := lists.Flatten(args[0])
		if err != nil {
			return err
		}
		copy(out.Spans, lists.Spans)
		child[0], err = cast(elements, out)
		if at, ok := errors.AsType[*vector.RowError](err); ok {
			at.Row = int(lists.Lists[min(at.Row, len(lists.Lists)-1)])
		}
		if err == nil {
			out.BorrowChildren(child...)
		}
		return err
	}
}

// castFields drops the fields that the target lacks, and makes NULL those that only it has.
func castFields(from, to vector.Type, options CastOptions) Kernel {
	sources, targets := from.Fields(), to.Fields()
	places, ok := matchFields(sources, targets)
	if !ok {
		return nil
	}
	casts, fields := make([]columnCast, len(targets)), make([]*vector.Vector, len(targets))
	for i, place := range places {
		if place < 0 {
			fields[i] = new(vector.Vector)
		} else if casts[i] = newColumnCast(sources[place].Type, targets[i].Type, options); casts[i] == nil {
			return nil
		}
	}
	return func(args []*vector.Vector, out *vector.Vector) (err error) {
		for i, place := range places {
			if place < 0 {
				fields[i].Fill(vector.NullValue(targets[i].Type), out.Len())
			} else if fields[i], err = casts[i](args[0].Children[place], out); err != nil {
				return err
			}
		}
		out.BorrowChildren(fields...)
		return nil
	}
}

// castStructToMap makes an entry of each field.
func castStructToMap(from, to vector.Type, options CastOptions) Kernel {
	fields, value := from.Fields(), to.Element().Fields()[1].Type
	names, uniform := vector.New(vector.Varchar.Type(), len(fields)), slices.Clone(fields)
	for i, field := range fields {
		names.SetText(i, []byte(field.Name))
		uniform[i].Type = value
	}
	named := vector.MapType(names.Type, value)
	castValues, castKeys := newColumnCast(from, vector.StructType(uniform...), options), castKernel(named, to, options)
	if unnamedFields(fields) || castValues == nil || castKeys == nil {
		return nil
	}
	maps := []*vector.Vector{new(vector.Vector)}
	var stacked vector.Vector
	var keyRows, valueRows []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		structs, err := castValues(args[0], out)
		if err != nil {
			return err
		}
		stacked.Reset(value, 0)
		for _, field := range structs.Children {
			stacked.Append(field, nil)
		}
		n := out.Len()
		maps[0].Reset(named, n)
		keyRows, valueRows = keyRows[:0], valueRows[:0]
		for i := range n {
			maps[0].Spans[i] = vector.Span{Start: uint32(len(keyRows)), End: uint32(len(keyRows) + len(fields))}
			for k := range fields {
				keyRows, valueRows = append(keyRows, int32(k)), append(valueRows, int32(k*n+i))
			}
		}
		entries := maps[0].Elements()
		entries.Reset(named.Element(), len(keyRows))
		entries.Children[0].Gather(names, keyRows)
		entries.Children[1].Gather(&stacked, valueRows)
		return castKeys(maps, out)
	}
}

// withValidKeys refuses a map whose keys a cast has made NULL or equal.
func withValidKeys(cast Kernel, try bool) Kernel {
	if cast == nil {
		return nil
	}
	var rows []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		if err := cast(args, out); err != nil {
			return err
		}
		keys := out.Elements().Children[0]
		order := func(a, b int32) int {
			out.Meter().Spend(1)
			return keys.Compare(int(a), keys, int(b))
		}
		for i, span := range out.Spans {
			fault := "a key is NULL"
			if !keys.HasNulls() || !slices.Contains(keys.Nulls[span.Start:span.End], true) {
				rows = vector.Sequence(rows, int(span.Start), int(span.End))
				slices.SortFunc(rows, order)
				if len(slices.CompactFunc(rows, func(a, b int32) bool { return order(a, b) == 0 })) == span.Len() {
					continue
				}
				fault = "two keys are equal"
			}
			if !try {
				return errorAt(i, "cannot cast %s to %s: %s", showValue(args[0], i), out.Type, fault)
			}
			out.SetNull(i)
		}
		return nil
	}
}
