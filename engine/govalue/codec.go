// Package govalue moves values between Go variables and vectors. Reflection
// chooses a codec once for each type; values then go through plain pointers.
package govalue

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// A codec reads and writes the variables of one Go type.
type codec struct {
	Type     vector.Type
	goType   reflect.Type
	plain    reflect.Kind // of a bool, number or string, whose value is copied as it is
	nullable bool         // the Go type has a value for NULL
	get, set access
	// alsoGets reports whether get takes values of another kind as they are. It may be nil.
	alsoGets func(vector.Kind) bool
}

type access = func(v *vector.Vector, row int, variable unsafe.Pointer) error

// Blob is bytes that SQL takes as a BLOB, where it takes a []byte as text.
type Blob []byte

// Instant is a time that is always a TIMESTAMPTZ. A time.Time is a TIMESTAMP while the session's zone is UTC.
type Instant time.Time

// codecOf returns the codec of a type, which lies within some others.
func codecOf(t reflect.Type, within ...reflect.Type) (codec, error) {
	if slices.Contains(within, t) {
		return codec{}, fmt.Errorf("the Go type %s contains itself, which no SQL type does: use json.RawMessage, or leave the field out with the tag `mrql:\"-\"`", t)
	}
	c, err := chooseCodec(t, append(slices.Clip(within), t))
	c.goType = t
	return c, cmp.Or(err, c.Type.CheckLimits())
}

func chooseCodec(t reflect.Type, path []reflect.Type) (c codec, err error) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration]():
		c = typed(vector.Interval.Type(), getDuration, setDuration)
	case t == reflect.TypeFor[json.RawMessage]():
		c = typed(vector.JSONType(), getBytes, setJSON)
		c.nullable = true
	case t == reflect.TypeFor[any]() && len(path) > 1:
		c = typed(vector.JSONType(), getAny, setAny)
		c.nullable, c.alsoGets = true, func(vector.Kind) bool { return true }
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		c = typed(vector.Varchar.Type(), getBytes, setBytes)
		if c.nullable, c.alsoGets = true, vector.Kind.HasBytes; t == reflect.TypeFor[Blob]() {
			c.Type = vector.Blob.Type()
		}
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8 && t.Len() == len(uuid{}):
		c = typed(vector.UUID.Type(), getUUID, setUUID)
	case kind == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return pointerCodec(t.Elem(), path)
	case isTime(t):
		c = typed(vector.TimestampKind(t == reflect.TypeFor[Instant](), false).Type(), getTime, setTime)
		c.alsoGets = vector.Kind.HasDate
	case isNull(t):
		return nullCodec(t, path)
	case kind == reflect.Slice || kind == reflect.Array:
		return listCodec(t, path)
	case kind == reflect.Map:
		return mapCodec(t, path)
	case kind == reflect.Struct:
		return structCodec(t, path)
	default:
		c, err = basicCodec(t)
		c.plain = kind
	}
	return c, err
}

func isTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]())
}

// isNull reports whether a type is sql.Null or one of its kin.
func isNull(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// hasFields reports whether a type is a struct that stands for several values.
func hasFields(t reflect.Type) bool { return t.Kind() == reflect.Struct && !isTime(t) && !isNull(t) }

func basicCodec(t reflect.Type) (codec, error) {
	switch t.Kind() {
	case reflect.Bool:
		return typed(vector.Boolean.Type(), getBool, setBool), nil
	case reflect.String:
		c := typed(vector.Varchar.Type(), getString, setString)
		c.alsoGets = vector.Kind.HasBytes
		return c, nil
	case reflect.Float32:
		return typed(vector.Double.Type(), getFloat[float32], setFloat[float32]), nil
	case reflect.Float64:
		return typed(vector.Double.Type(), getFloat[float64], setFloat[float64]), nil
	case reflect.Int:
		return integerCodec[int](), nil
	case reflect.Int8:
		return integerCodec[int8](), nil
	case reflect.Int16:
		return integerCodec[int16](), nil
	case reflect.Int32:
		return integerCodec[int32](), nil
	case reflect.Int64:
		return integerCodec[int64](), nil
	case reflect.Uint:
		return integerCodec[uint](), nil
	case reflect.Uint8:
		return integerCodec[uint8](), nil
	case reflect.Uint16:
		return integerCodec[uint16](), nil
	case reflect.Uint32:
		return integerCodec[uint32](), nil
	case reflect.Uint64:
		return integerCodec[uint64](), nil
	}
	return codec{}, fmt.Errorf("the Go type %s has no SQL type: use a bool, a number, a string, []byte, time.Time, time.Duration, json.RawMessage, or a slice, map or struct of those", t)
}

// typed returns the codec of the types whose memory is that of a T.
func typed[T any](t vector.Type, get, set func(*vector.Vector, int, *T) error) codec {
	return codec{
		Type: t,
		get:  func(v *vector.Vector, row int, p unsafe.Pointer) error { return get(v, row, (*T)(p)) },
		set:  func(v *vector.Vector, row int, p unsafe.Pointer) error { return set(v, row, (*T)(p)) },
	}
}

func pointerCodec(element reflect.Type, path []reflect.Type) (codec, error) {
	inner, err := codecOf(element, path...)
	c := codec{Type: inner.Type, nullable: true, alsoGets: inner.alsoGets}
	c.get = func(v *vector.Vector, row int, p unsafe.Pointer) error {
		pointer := (*unsafe.Pointer)(p)
		if *pointer = nil; v.IsNull(row) {
			return nil
		}
		*pointer = reflect.New(element).UnsafePointer() // the only way to allocate a type that is known at run time
		return inner.get(v, row, *pointer)
	}
	c.set = func(v *vector.Vector, row int, p unsafe.Pointer) error {
		if pointer := *(*unsafe.Pointer)(p); pointer != nil {
			return inner.set(v, row, pointer)
		}
		v.SetNull(row)
		return nil
	}
	return c, err
}

// nullCodec serves sql.Null and its kin: a value, and then whether it is valid.
func nullCodec(t reflect.Type, path []reflect.Type) (codec, error) {
	inner, err := codecOf(t.Field(0).Type, path...)
	c, validAt, zero := codec{Type: inner.Type, nullable: true, alsoGets: inner.alsoGets}, t.Field(1).Offset, reflect.Zero(t)
	c.get = func(v *vector.Vector, row int, p unsafe.Pointer) error {
		valid := (*bool)(unsafe.Add(p, validAt))
		if !v.IsNull(row) {
			*valid = true
			return inner.get(v, row, p)
		}
		if *valid {
			reflect.NewAt(t, p).Elem().Set(zero)
		}
		return nil
	}
	c.set = func(v *vector.Vector, row int, p unsafe.Pointer) error {
		if *(*bool)(unsafe.Add(p, validAt)) {
			return inner.set(v, row, p)
		}
		v.SetNull(row)
		return nil
	}
	return c, err
}

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

func integerCodec[T integer]() codec {
	return typed(vector.BigInt.Type(), func(v *vector.Vector, row int, x *T) error {
		n := v.Ints[row]
		if *x = T(n); int64(*x) != n || n < 0 != (*x < 0) {
			return fmt.Errorf("%d does not fit a Go %T", n, *x)
		}
		return nil
	}, func(v *vector.Vector, row int, x *T) error {
		if *x > 0 && uint64(*x) > math.MaxInt64 {
			return fmt.Errorf("%d does not fit BIGINT", *x)
		}
		v.Ints[row] = int64(*x)
		return nil
	})
}

func getBool(v *vector.Vector, row int, x *bool) error {
	*x = v.Ints[row] != 0
	return nil
}

func setBool(v *vector.Vector, row int, x *bool) error {
	v.Ints[row] = vector.Bit(*x)
	return nil
}

func getFloat[T float32 | float64](v *vector.Vector, row int, x *T) error {
	f := v.Floats[row]
	if *x = T(f); math.IsInf(float64(*x), 0) && !math.IsInf(f, 0) {
		return fmt.Errorf("%g does not fit a Go %T", f, *x)
	}
	return nil
}

func setFloat[T float32 | float64](v *vector.Vector, row int, x *T) error {
	v.Floats[row] = float64(*x)
	return nil
}

func getString(v *vector.Vector, row int, x *string) error {
	if text := v.Text(row); *x != string(text) { // sorted keys and their like need no new copy
		*x = string(text)
	}
	return nil
}

func setString(v *vector.Vector, row int, x *string) error {
	v.EndText(row, append(v.Data, *x...))
	return nil
}

func getBytes(v *vector.Vector, row int, x *[]byte) error {
	if *x = nil; !v.IsNull(row) {
		*x = append([]byte{}, v.Text(row)...)
	}
	return nil
}

func setBytes(v *vector.Vector, row int, x *[]byte) error {
	if v.SetText(row, *x); *x == nil {
		v.SetNull(row)
	}
	return nil
}

type uuid = [16]byte

func getUUID(v *vector.Vector, row int, x *uuid) error {
	vector.AppendUUIDBytes(x[:0], v.Text(row))
	return nil
}

func setUUID(v *vector.Vector, row int, x *uuid) error {
	v.EndText(row, vector.AppendUUID(v.Data, x[:]))
	return nil
}

func getTime(v *vector.Vector, row int, x *time.Time) error {
	*x = timeAt(v, row)
	return nil
}

func timeAt(v *vector.Vector, row int) time.Time {
	micros, nanos := v.Type.Kind.Micros(v.Ints[row])
	return time.UnixMicro(micros).Add(time.Duration(nanos)).UTC()
}

func setTime(v *vector.Vector, row int, x *time.Time) error {
	if year := x.UTC().Year(); year < 1 || year > 9999 {
		return fmt.Errorf("%s is outside the years 1 to 9999", x)
	}
	v.Ints[row] = x.UnixMicro()
	return nil
}

func getDuration(v *vector.Vector, row int, x *time.Duration) error {
	interval := v.Interval(row)
	micros, small := interval.Length().Small()
	if *x = time.Duration(micros) * time.Microsecond; interval.Months != 0 || !small || x.Microseconds() != micros {
		return errors.New("a Go time.Duration cannot hold the interval " + string(interval.Append(nil)))
	}
	return nil
}

func setDuration(v *vector.Vector, row int, x *time.Duration) error {
	v.SetInterval(row, calendar.Interval{Micros: x.Microseconds()})
	return nil
}
