package stages

import (
	"reflect"
	"slices"

	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/logical"
)

// maxBroadcastsCompared keeps planning linear where a table is joined very often.
const maxBroadcastsCompared = 16

// reuseBroadcast returns the stage of an earlier join that builds the same table as j's right side would, or nil.
// It then notes j for later ones.
func (s *splitter) reuseBroadcast(j *join) *plan.Stage {
	leaf := j.node.Inputs[1]
	for len(leaf.Inputs) > 0 {
		leaf = leaf.Inputs[0]
	}
	scan, ok := leaf.Op.(logical.Scan)
	b := j.right
	if !ok || !s.Enabled("reuse_broadcasts") || s.Recursions > 0 || scan.Copy != 0 || !j.Broadcast || j.Kind == operators.FullJoin || j.searches() ||
		len(b.Inputs) != 1 || b.Inputs[0].Scan == nil || b.Reducer != nil || b.Limit != nil {
		return nil
	}
	earlier := s.broadcasts[scan.Table]
	for _, other := range earlier[max(len(earlier)-maxBroadcastsCompared, 0):] {
		if j.hasTableOf(other) {
			s.scans = slices.DeleteFunc(s.scans, func(scan *plan.Scan) bool { return scan == b.Inputs[0].Scan })
			return other.rightStage
		}
	}
	s.broadcasts[scan.Table] = append(earlier, j)
	return nil
}

// hasTableOf compares two joins whose right sides each only map a scan of one table.
func (j *join) hasTableOf(other *join) bool {
	return j.Kind == other.Kind && (len(j.rest) == 0) == (len(other.rest) == 0) &&
		slices.EqualFunc(j.equalities, other.equalities, func(a, b logical.Equality) bool { return a.NullsMatch == b.NullsMatch }) &&
		reflect.DeepEqual(j.right.mapSide, other.right.mapSide) && reflect.DeepEqual(j.right.Inputs[0].Scan, other.right.Inputs[0].Scan)
}
