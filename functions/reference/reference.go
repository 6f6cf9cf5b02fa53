// Package reference lists the help of every built-in function: scalar, aggregate and window.
package reference

import (
	"maps"
	"slices"
	"sync"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/functions/window"
)

// ExampleTable is the table that the examples of aggregates and window functions read.
const ExampleTable = `(VALUES (1, 'north', 'tea', 4, 2.50), (2, 'north', 'jam', 1, 4.00), (3, 'south', 'tea', 4, 2.25), ` +
	`(4, 'south', NULL, 7, 1.25)) AS t(id, region, item, qty, price)`

// Sections returns every function, in the order of docs/functions.md.
func Sections() []functions.Section {
	return slices.Concat(functions.Sections(), aggregate.Sections(), []functions.Section{aggregate.ListSection()}, window.Sections())
}

type entry struct {
	doc      *functions.Doc
	callable bool
}

var index = sync.OnceValue(func() map[string]entry {
	const roomForNames = 800
	entries := make(map[string]entry, roomForNames)
	for _, section := range Sections() {
		for _, doc := range section.Docs() {
			for _, name := range doc.Names() {
				entries[name] = entry{doc, !section.Syntax || entries[name].callable}
			}
		}
	}
	for name := range aggregate.ListScalars() {
		entries[name] = entry{entries["list_aggregate"].doc, true}
	}
	return entries
})

// Named returns the help of the function, operator or form with a lower-case name, or nil.
func Named(name string) *functions.Doc { return index()[name].doc }

// IsCallable reports whether a lower-case name is one of Names.
func IsCallable(name string) bool { return index()[name].callable }

// ScalarNamed returns the scalar function or operator with a lower-case name, or nil.
func ScalarNamed(name string) *functions.Scalar {
	if f := functions.ScalarNamed(name); f != nil {
		return f
	}
	return aggregate.ListScalars()[name]
}

// Names returns, in order, every name and alias that a user can call.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(index())), func(name string) bool { return !IsCallable(name) })
}
