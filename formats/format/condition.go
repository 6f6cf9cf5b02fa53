package format

import "github.com/mrql/mrql/vector"

// Relation is how a Condition's column stands to its values.
type Relation uint8

// The relations. Those before IsNull hold for no NULL.
const (
	Equal Relation = iota // to any of the values
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	IsNull
	IsNotNull
)

// Condition is a test of one column against constants, none of them NULL.
type Condition struct {
	Column   int
	Relation Relation
	Values   []vector.Value
}

// Grouped is a Dataset that keeps statistics on groups of rows.
type Grouped interface {
	// RowGroups returns how many groups a scan would read, and how many its files have.
	RowGroups(ScanOptions) (read, all int)
	// Rows returns the exact number of rows in some files, or in all if that is nil. It is -1 if only a scan can tell.
	Rows(files []int) int64
	// Extremes returns MIN and MAX of a column in those files, if the statistics have them exactly.
	Extremes(files []int, column int) (least, most vector.Value, known bool)
	// Cutoff returns a condition that the first rows of those files pass, in the order of a column with NULLs last.
	Cutoff(files []int, column int, rows int64, descending bool) (_ Condition, known bool)
}

// Skipping is a Dataset that is not Grouped, but whose scans still use their Conditions.
type Skipping interface{ SkipsRows() }

// Partitioned is a Dataset whose metadata describes whole files. Some of its own columns may be PerFile.
type Partitioned interface {
	// FileValue returns what such a column holds for every row of a file.
	FileValue(file, column int) vector.Value
	// FilesWhere returns those of some files that may have a row that passes the conditions. nil stands for all.
	FilesWhere(files []int, conditions []Condition) []int
}
