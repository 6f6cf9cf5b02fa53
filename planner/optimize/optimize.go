// Package optimize rewrites a logical plan into a cheaper one with the same rows.
// Each rewrite has a file named for it, and a line in [Run], or a call in push_filters.go
// if it needs the conditions that reach a node.
package optimize

import (
	"slices"

	"github.com/mrql/mrql/planner/estimate"
	"github.com/mrql/mrql/planner/logical"
)

// Options steer the rewrites.
type Options struct {
	NoBroadcast bool  // join in the reducers wherever there are keys
	LargeJoins  []int // the sites of joins whose right side proved too large to broadcast
	// Disabled names optional rewrites to leave out, each by its file without ".go", or is "all".
	Disabled []string
	AnyCost  bool // a test has rewrites apply wherever they can, whatever they cost
	// GuardOverflows treats arithmetic as any other expression that may fail.
	GuardOverflows bool
}

// Speculative names the rewrites that evaluate expressions for more rows than the query does, such as
// those that a join will drop. Nothing tells whether one will overflow, so a plan that fails is made again without them.
var Speculative = []string{"aggregate_early", "exists_by_extremes", "fuse_subplans", "running_aggregates", "split_alternatives", "order_alternatives"}

// Enabled reports whether the optional rewrite with a name may run.
func (o Options) Enabled(name string) bool {
	return !slices.Contains(o.Disabled, name) && !slices.Contains(o.Disabled, "all")
}

// A rewrite turns a tree into another with the same rows.
type rewrite func(root *logical.Node) *logical.Node

// optional returns a rewrite that tests can disable by its name.
func (o Options) optional(name string, r rewrite) rewrite {
	if o.Enabled(name) {
		return r
	}
	return func(root *logical.Node) *logical.Node { return root }
}

// An optimizer is what the rewrites of one plan share.
type optimizer struct {
	*logical.Plan
	Options
	estimator *estimate.Estimator
	shapes    map[*logical.Node]shape
	storable  map[reading]bool
	subplans  []*logical.Node // that the binder has shared, each before any that it reads
}

// newOptimizer keeps its result on the heap. Go 1.26 may otherwise leave it on the stack,
// although a method value such as o.orderJoins lets it escape, and then a growing stack moves it.
//
//go:noinline
func newOptimizer(p *logical.Plan, estimator *estimate.Estimator, options Options) *optimizer {
	return &optimizer{Plan: p, Options: options, estimator: estimator, shapes: map[*logical.Node]shape{}, storable: map[reading]bool{}}
}

// everywhere returns some rewrites as one that also applies them to the subplans which the binder has shared.
func (o *optimizer) everywhere(rewrites ...rewrite) rewrite {
	all := func(n *logical.Node) *logical.Node {
		for _, apply := range rewrites {
			n = apply(n)
		}
		return n
	}
	return func(root *logical.Node) *logical.Node {
		for _, subplan := range slices.Backward(o.subplans) {
			subplan.Rewrite(all)
		}
		return all(root)
	}
}

// Run applies the rewrites to a plan, in order.
func Run(p *logical.Plan, estimator *estimate.Estimator, options Options) error {
	o := newOptimizer(p, estimator, options)
	return logical.Catch(func() {
		p.Root, o.subplans = logical.WithOwnSubplans(p.Root)
		for _, apply := range []rewrite{
			o.optional("drop_tie_breaks", o.dropTieBreaks),
			o.sortResult,
			o.everywhere(
				o.optional("narrow_outer_join", narrowBelowJoins),
				o.guardOverflows,
				o.pushFilters,
				o.noteArithmetic(hasGuards(p.Root) || o.subplans != nil),
				o.optional("drop_empty", o.dropEmpty),
				o.optional("use_statistics", o.useStatistics),
				o.optional("limit_cutoff", o.limitCutoff),
				o.orderJoins,
				o.optional("running_aggregates", o.runningAggregates),
				o.optional("group_by_filters", o.groupByFilters),
				o.optional("drop_keys", o.dropKeys),
				o.optional("aggregate_early", o.aggregateEarly),
				o.optional("drop_distinct", o.dropDistinct),
				o.optional("exists_by_extremes", o.existsByExtremes),
				o.optional("split_alternatives", o.splitAlternatives),
				o.optional("order_alternatives", o.orderAlternatives),
				o.chooseBroadcasts,
				o.optional("broadcast_invariants", o.broadcastInvariants),
				followJoinsToLimits,
			),
			o.followJoins,
			o.restoreInputOrder,
			o.pruneColumns,
			o.optional("share_subplans", o.shareSubplans),
			o.keepMatchOrder,
			o.narrowTypes,
		} {
			logical.Check(estimator.Context().Err())
			p.Root = apply(p.Root)
		}
	})
}
