// Package nested works on nested values, which are held as JSON text. A Survey
// learns their Shape, a path finds a part of each, and Convert gives that part
// its SQL type.
package nested

import "github.com/mrql/mrql/vector"

// Shape is what some values are known to hold. It does not change once made.
type Shape struct {
	// Type is a scalar's type, JSON if some value is an object or an array,
	// and NULL if there has been nothing but nulls.
	Type    vector.Type
	Fields  []Field // of the objects, in order
	Values  *Shape  // instead of Fields, if the keys are data, as in a map
	Element *Shape  // of the arrays; nil if there are none
	Objects bool    // some value is an object
	Mixed   bool    // the values are not all objects, all arrays, or all scalars
	Guessed bool    // values that were not seen may disprove it

	// Example is, among texts, a value that is not a number.
	Example *Example
	// Mostly is not Null when texts are mostly numbers or dates. Example is
	// then a value that keeps them from being read so.
	Mostly vector.Kind
}

// Field is a key of some objects.
type Field struct {
	Name  string
	Shape *Shape
	// Exact is set if an object also has the key in another letter case.
	// Otherwise every case of the name is this field.
	Exact bool
}

// Place is where a value starts.
type Place struct {
	File   int
	Offset int64
}

// Example is a value, kept to show the user.
type Example struct {
	Place
	Text, Advice string
}

// Scalar returns the shape of values of one type.
func Scalar(t vector.Type) *Shape { return &Shape{Type: t} }

// Object returns the shape of objects with these keys.
func Object(fields ...Field) *Shape {
	return &Shape{Type: vector.JSONType(), Objects: true, Fields: fields}
}

// Map returns the shape of objects with any keys.
func Map(values *Shape) *Shape {
	return &Shape{Type: vector.JSONType(), Objects: true, Values: values}
}

// Array returns the shape of arrays.
func Array(element *Shape) *Shape { return &Shape{Type: vector.JSONType(), Element: element} }
