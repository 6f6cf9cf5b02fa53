// Package mrql answers SQL questions about files, by compiling each query to
// MapReduce stages and running them on every core.
package mrql
