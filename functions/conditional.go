package functions

import (
	"slices"

	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/vector"
)

func conditionalScalars() []Scalar {
	return []Scalar{{
		Doc:  Doc{Name: "nullif", Signature: "nullif(x, y)", Help: "NULL if x equals y, otherwise x.", Example: "nullif('n/a', 'n/a')", Result: "NULL"},
		Bind: bindNullIf,
	}, {
		Doc:  Doc{Name: "greatest", Signature: "greatest(x, ...)", Help: "The largest argument that is not NULL.", Example: "greatest(2, NULL, 7)", Result: "7"},
		Bind: bindExtremeArgument(1),
	}, {
		Doc:  Doc{Name: "least", Signature: "least(x, ...)", Help: "The smallest argument that is not NULL.", Example: "least('pear', 'fig')", Result: "fig"},
		Bind: bindExtremeArgument(-1),
	}, {
		Doc:  Doc{Name: "typeof", Signature: "typeof(x)", Help: "The name of x's type.", Example: "typeof(1.50)", Result: "DECIMAL(38,2)"},
		Bind: bindTypeOf,
	}, {
		Doc:  Doc{Name: "error", Signature: "error(message)", Help: "Stops the query with the message, if a row reaches it, even if the message is NULL.", Example: "if(2 > 1, 2, error('too small'))", Result: "2"},
		Bind: bindError,
	}}
}

func bindError(args []Arg) (Bound, error) {
	if len(args) != 1 {
		return Bound{}, ErrArguments
	}
	return Bound{Params: []vector.Type{vector.Varchar.Type()}, Result: vector.Null.Type(), SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		switch {
		case out.Len() == 0:
			return nil
		case args[0].IsNull(0): // a check must not pass because its message names a NULL
			return errorAt(0, "error() was reached, with NULL for its message; concat() skips a NULL, unlike ||")
		}
		return errorAt(0, "%s", escape.Printable(string(args[0].Text(0))))
	}}, nil
}

// bindNullIf casts for the comparison itself, so that the result keeps x's type.
func bindNullIf(args []Arg) (Bound, error) {
	params, ok := comparedTypes(args)
	if !ok {
		return Bound{}, ErrArguments
	}
	result, compared := args[0].Type, params[0]
	if result.Kind == vector.Null || isStringLiteral(args[0]) {
		result = compared
	}
	cast := newColumnCast(result, compared, CastOptions{})
	var equal []int64
	kernel := func(args []*vector.Vector, out *vector.Vector) error {
		converted, err := cast(args[0], out)
		if err != nil {
			return err
		}
		equal = vector.Resize(equal, out.Len())
		relation{}.evaluate(converted, args[1], equal)
		err = copyFirstArgument(args, out)
		for i, same := range equal {
			if same != 0 && !args[1].IsNull(i) {
				out.SetNull(i)
			}
		}
		return err
	}
	return Bound{Params: []vector.Type{result, params[1]}, Result: result, Kernel: kernel, SeesNulls: true}, nil
}

func bindExtremeArgument(direction int) binder {
	kernel := func(args []*vector.Vector, out *vector.Vector) error {
		if !slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.HasNulls() || v.IsWide() || len(v.Ints) == 0 }) {
			extremeIntegers(args, out.Ints, direction)
			return nil
		}
		for i := range out.Len() {
			best := args[0]
			for _, arg := range args[1:] {
				if best.IsNull(i) || !arg.IsNull(i) && arg.Compare(i, best, i)*direction > 0 {
					best = arg
				}
			}
			out.Set(i, best, i)
		}
		return nil
	}
	return func(args []Arg) (Bound, error) {
		t, ok := Unify(args)
		if !ok || len(args) == 0 {
			return Bound{}, ErrArguments
		}
		return Bound{Params: slices.Repeat([]vector.Type{t}, len(args)), Result: t, Kernel: kernel, SeesNulls: true}, nil
	}
}

func extremeIntegers(args []*vector.Vector, best []int64, direction int) {
	copy(best, args[0].Ints)
	flip := int64(direction >> 1) // inverting the bits reverses the order
	for _, arg := range args[1:] {
		for i, x := range arg.Ints[:len(best)] {
			best[i] = max(best[i]^flip, x^flip) ^ flip
		}
	}
}

func bindTypeOf(args []Arg) (Bound, error) {
	if len(args) != 1 {
		return Bound{}, ErrArguments
	}
	name := vector.TextValue(args[0].Type.String())
	return Bound{Params: []vector.Type{args[0].Type}, Result: name.Type, Kernel: fillWith(name), SeesNulls: true}, nil
}

func fillWith(value vector.Value) Kernel {
	return func(_ []*vector.Vector, out *vector.Vector) error {
		out.Fill(value, out.Len())
		return nil
	}
}

// bindFrameOffset passes on the offsets of a window's frames, and fails on one that is NULL or negative.
func bindFrameOffset(args []Arg) (Bound, error) {
	t := args[0].Type
	if isStringLiteral(args[0]) {
		t = spelledType(args[0])
	}
	if !t.Kind.IsNumber() && t.Kind != vector.Interval && t.Kind != vector.Null {
		return Bound{}, ErrArguments
	}
	zero := vector.Value{Type: t}.Repeat(1)
	return Bound{Params: []vector.Type{t}, Result: t, SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Len() {
			if args[0].IsNull(i) || args[0].Compare(i, zero, 0) < 0 {
				return errorAt(i, "a frame's offset cannot be NULL or negative, but is %s", showValue(args[0], i))
			}
		}
		return copyFirstArgument(args, out)
	}}, nil
}
