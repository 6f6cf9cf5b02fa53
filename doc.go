// Package mrql answers SQL questions about files, by compiling each query to
// MapReduce stages and running them on every core. It is pure Go.
//
// [Open] a [Session], and [Session.Query] it for [Rows]. [AddSlice], [AddSeq],
// [Session.AddReader] and [Session.AddFS] make tables of a program's own data,
// and [Session.AddFunction] lets SQL call its code. A [Job] runs mappers and
// reducers without SQL. Package sqldriver serves database/sql.
//
// The package never prints, exits or tunes the garbage collector, and has goroutines only while queries run.
package mrql
