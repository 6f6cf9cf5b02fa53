package functions

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// binder is the type of a Scalar's Bind.
type binder = func(args []Arg) (Bound, error)

// kernelMaker makes one worker's kernel. Constants already have their parameters' types.
type kernelMaker = func(args []Arg) (Kernel, error)

// takes binds a kernel that keeps no state to parameters of fixed kinds.
func takes(result vector.Kind, kernel Kernel, params ...vector.Kind) binder {
	return prepares(result, func([]Arg) (Kernel, error) { return kernel, nil }, params...)
}

// prepares is takes for a kernel that keeps buffers or looks at constants.
func prepares(result vector.Kind, newKernel kernelMaker, params ...vector.Kind) binder {
	return func(args []Arg) (Bound, error) {
		if !slices.EqualFunc(params, args, Accepts) {
			return Bound{}, ErrArguments
		}
		bound, cast := Bound{Result: result.Type()}, make([]Arg, len(args))
		var err error
		for i, kind := range params {
			bound.Params = append(bound.Params, kind.Type())
			if cast[i], err = CastArg(args[i], kind.Type()); err != nil {
				return Bound{}, err
			}
		}
		bound.Kernel, err = newKernel(cast)
		return bound, err
	}
}

// overloads binds the first form that takes the arguments.
func overloads(forms ...binder) binder {
	return func(args []Arg) (Bound, error) {
		for _, form := range forms {
			if bound, err := form(args); !errors.Is(err, ErrArguments) {
				return bound, err
			}
		}
		return Bound{}, ErrArguments
	}
}

// optionalLast is prepares where only the first required parameters must be given.
func optionalLast(required int, result vector.Kind, newKernel kernelMaker, params ...vector.Kind) binder {
	var forms []binder
	for n := required; n <= len(params); n++ {
		forms = append(forms, prepares(result, newKernel, params[:n]...))
	}
	return overloads(forms...)
}

// stateless is the maker of a kernel that needs no preparing.
func stateless(kernel Kernel) kernelMaker {
	return func([]Arg) (Kernel, error) { return kernel, nil }
}

// swapped binds a form of two parameters with its arguments the other way round.
func swapped(form binder) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 2 {
			return Bound{}, ErrArguments
		}
		bound, err := form([]Arg{args[1], args[0]})
		if err != nil {
			return bound, err
		}
		slices.Reverse(bound.Params)
		kernel, pair := bound.Kernel, make([]*vector.Vector, 2)
		bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error {
			pair[0], pair[1] = args[1], args[0]
			return kernel(pair, out)
		}
		return bound, nil
	}
}

// forTimestamps binds the form for the narrowest kind of timestamp that holds every date and time among the arguments.
func forTimestamps(form func(kind vector.Kind) binder) binder {
	return func(args []Arg) (Bound, error) {
		kind := vector.Timestamp
		for _, arg := range args {
			if kind = vector.WiderTimestamp(kind, arg.Type.Kind); isStringLiteral(arg) {
				kind = vector.WiderTimestamp(kind, spelledType(arg).Kind)
			}
		}
		return form(kind)(args)
	}
}

// forMicros is forTimestamps for a form that has no use for nanoseconds: its kind is TIMESTAMP or TIMESTAMPTZ.
func forMicros(form func(kind vector.Kind) binder) binder {
	return forTimestamps(func(kind vector.Kind) binder { return form(vector.TimestampKind(kind.IsInstant(), false)) })
}

// Accepts reports whether an argument may be cast to a parameter's kind unasked.
func Accepts(param vector.Kind, arg Arg) bool {
	t := arg.Type
	if param == vector.Varchar || t.Kind == vector.Null {
		return true
	}
	if isStringLiteral(arg) {
		// The text of a time spells an interval too.
		if t = spelledType(arg); param == vector.Time && t.Kind == vector.Interval {
			_, err := CastArg(arg, param.Type())
			return err == nil
		}
	}
	switch param {
	case vector.BigInt:
		return t.IsInteger() || t.Kind == vector.Null
	case vector.Double:
		return t.Kind.IsNumber() || t.Kind == vector.Null
	case vector.Timestamp, vector.TimestampTZ, vector.TimestampNS, vector.TimestampTZNS:
		return t.Kind.HasDate() || t.Kind == vector.Null
	case vector.Blob, vector.UUID:
		return t.Kind == param || isStringLiteral(arg)
	}
	return t.Kind == param || t.Kind == vector.Null
}

// CastArg returns the argument as it will be once the planner has cast it.
func CastArg(arg Arg, to vector.Type) (Arg, error) {
	switch {
	case arg.Constant == nil:
		return Arg{Type: to}, nil
	case arg.Type == to:
		return arg, nil
	case arg.Constant.Null:
		return Arg{Type: to, Constant: new(vector.NullValue(to))}, nil
	}
	cast, ok := Cast(arg.Type, to, CastOptions{})
	if !ok {
		return Arg{}, ErrArguments
	}
	out := vector.New(to, 1)
	if err := cast.Kernel([]*vector.Vector{arg.Constant.Repeat(1)}, out); err != nil {
		return Arg{}, vector.Unnumber(err)
	}
	return Arg{Type: to, Constant: new(out.Value(0))}, nil
}

// knownText returns the text of a VARCHAR constant that is not NULL.
func knownText(arg Arg) (string, bool) {
	if !isStringLiteral(arg) || arg.Constant.Null {
		return "", false
	}
	return arg.Constant.Text, true
}

// compiledText holds what is made from a text argument, such as a pattern,
// so that each distinct text is compiled once.
type compiledText[T any] struct {
	compile  func(text string) (T, error)
	constant *T
	recent   map[string]T
	misses   int // since the last text that was found
}

// maxCompiledTexts bounds the memory when every row brings its own pattern.
const maxCompiledTexts = 256

// compileArg compiles a constant at once, so that its error comes before any input is read.
func compileArg[T any](arg Arg, compile func(text string) (T, error)) (*compiledText[T], error) {
	if text, ok := knownText(arg); ok {
		value, err := compile(text)
		return &compiledText[T]{constant: &value}, err
	}
	return &compiledText[T]{compile: compile, recent: map[string]T{}}, nil
}

// at returns what row i of the argument compiles to.
func (c *compiledText[T]) at(arg *vector.Vector, i int, meter *interrupt.Meter) (T, error) {
	if c.constant != nil {
		return *c.constant, nil
	}
	value, ok := c.recent[string(arg.Text(i))]
	if ok {
		c.misses = 0
		return value, nil
	}
	const stepsPerByte = 256
	text := string(arg.Text(i))
	meter.Spend(stepsPerByte * len(text))
	value, err := c.compile(text)
	if err != nil {
		return value, &vector.RowError{Row: i, Err: err}
	}
	// Texts that have not come again are mostly not worth their place in the map.
	const keptOneIn = 16
	if c.misses++; c.misses > maxCompiledTexts && c.misses%keptOneIn != 0 {
		return value, nil
	}
	if len(c.recent) == maxCompiledTexts {
		clear(c.recent)
	}
	c.recent[text] = value
	return value, nil
}

// CheckArguments returns ErrArguments unless each argument may be cast, unasked, to its parameter.
func CheckArguments(params []vector.Type, args []Arg) error {
	if !slices.EqualFunc(params, args, func(param vector.Type, arg Arg) bool {
		// A time.Duration is all that Go has for a time of day.
		return Accepts(param.Kind, arg) || param.Kind == vector.Interval && arg.Type.Kind == vector.Time
	}) {
		return ErrArguments
	}
	return nil
}
