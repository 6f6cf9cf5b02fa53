package gofunc

import (
	"cmp"
	"context"
	"strings"

	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// A signature is a function's arguments, which are a value or the fields of a struct, and its result.
type signature[A, R any] struct {
	name   string
	args   govalue.Record[A]
	result govalue.Record[R]
}

func signatureOf[A, R any](name string) (signature[A, R], error) {
	args, argsErr := govalue.RecordOf[A]()
	result, err := govalue.ColumnOf[R]()
	return signature[A, R]{name, args, result}, cmp.Or(argsErr, err)
}

// bind returns the signature for some arguments, and the types to cast them to. A lone STRUCT may fill a whole A.
func (s signature[A, R]) bind(args []functions.Arg) (signature[A, R], []vector.Type, error) {
	params := s.args.Types()
	if len(args) == 1 && args[0].Type.Kind == vector.Struct && (len(params) != 1 || !s.args.ReadsUncast(0, args[0].Type)) {
		if whole, err := govalue.ColumnOf[A](); err == nil {
			s.args, params = whole, whole.Types()
		}
	}
	for i, arg := range args[:min(len(args), len(params))] {
		if s.args.ReadsUncast(i, arg.Type) {
			params[i] = arg.Type
		}
	}
	return s, params, functions.CheckArguments(params, args)
}

func (s signature[A, R]) doc() functions.Doc {
	var params []string
	for _, t := range s.args.Types() {
		params = append(params, t.String())
	}
	return functions.Doc{Name: s.name, Signature: s.name + "(" + strings.Join(params, ", ") + ")"}
}

// Scalar returns f as a function, for each statement. A NULL that A cannot hold gives NULL, without a call.
func Scalar[A, R any](name string, f func(context.Context, A) (R, error)) (func(context.Context) *functions.Scalar, error) {
	s, err := signatureOf[A, R](name)
	doc := s.doc()
	return func(ctx context.Context) *functions.Scalar {
		return &functions.Scalar{Doc: doc, Bind: func(args []functions.Arg) (functions.Bound, error) { return s.bindScalar(ctx, f, args) }}
	}, err
}

func (s signature[A, R]) bindScalar(ctx context.Context, f func(context.Context, A) (R, error), args []functions.Arg) (functions.Bound, error) {
	s, params, err := s.bind(args)
	reader, result := s.args.NewReader(), new(R)
	return functions.Bound{Params: params, Result: s.result.Types()[0], SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		worker := ctx // which f must not get, since only its own goroutine may use it
		if meter := out.Meter(); meter != nil {
			worker = meter.Context
		}
		return EachRow(worker, s.name, out.Len(), func(row int) (err error) {
			if !s.args.Takes(args, row) {
				out.SetNull(row)
				return nil
			}
			if err = reader.Read(args, row); err != nil {
				return err
			}
			if *result, err = f(ctx, reader.Value); err != nil {
				return err
			}
			return s.result.SetColumn(0, out, row, result)
		})
	}}, err
}

// Arguments returns the A that a function gets for some constants. It gets none, and takes is false, if an A cannot hold their NULLs.
func Arguments[A any](values []vector.Value) (_ A, takes bool, err error) {
	s, _ := signatureOf[A, bool]("") // whose error Scalar has given
	s, _, _ = s.bind(lists.Map(values, func(v vector.Value) functions.Arg { return functions.Arg{Type: v.Type} }))
	reader, columns := s.args.NewReader(), lists.Map(values, func(v vector.Value) *vector.Vector { return v.Repeat(1) })
	if takes = s.args.Takes(columns, 0); takes {
		err = reader.Read(columns, 0)
	}
	return reader.Value, takes, err
}
