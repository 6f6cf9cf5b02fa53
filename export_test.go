package mrql

import "cmp"

// Tuning is a way to cut up the work. Every Tuning must give the same answers.
type Tuning struct {
	Name                          string
	Workers, BatchSize, SplitSize int   // 0 for the default
	HoldBack, Memory              int64 // 0 for the default
	NoCombiner, NoBroadcast       bool
}

// Tunings are the configurations that tests replay queries under, the default first.
var Tunings = []Tuning{
	{Name: "default"},
	{Name: "one worker", Workers: 1},
	{Name: "tiny splits", Workers: 7, SplitSize: 5},
	{Name: "batches of one", Workers: 3, BatchSize: 1, SplitSize: 64},
	{Name: "all in reducers", Workers: 2, BatchSize: 3, NoCombiner: true, NoBroadcast: true},
	{Name: "spilling", Workers: 2, BatchSize: 2, Memory: 1},
}

// OpenTuned is Open, under a Tuning.
func OpenTuned(options Options, t Tuning) *Session {
	options.Workers, options.Memory = t.Workers, t.Memory
	s := Open(options)
	s.running.BatchSize, s.running.SplitSize = cmp.Or(t.BatchSize, s.running.BatchSize), t.SplitSize
	s.running.HoldBack = cmp.Or(t.HoldBack, s.running.HoldBack)
	s.planning.NoCombiner, s.planning.NoBroadcast = t.NoCombiner, t.NoBroadcast
	return s
}
