package planner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// NeedsReplan reports whether an error from running a plan says that an inferred type or an estimate was wrong, or may be a rewrite's fault.
func NeedsReplan(err error) bool {
	_, wrongSize := errors.AsType[*plan.BroadcastError](err)
	_, speculated := errors.AsType[*plan.SpeculationError](err)
	return wrongSize || speculated || errors.Is(err, plan.ErrLargeRecursion) || bind.IsConflict(err)
}

// Suspect returns the error of a plan's run, as one that NeedsReplan if it is an overflow that a guard might have prevented.
// If no plan can have all guards, the error says so.
func (p *Planner) Suspect(run *plan.Plan, err error) error {
	_, overflows := errors.AsType[*functions.OverflowError](err)
	switch {
	case err == nil || NeedsReplan(err) || p.ctx.Err() != nil:
	case overflows && run.MayOverflowEarly:
		return &plan.SpeculationError{Err: err}
	case p.noSpeculation && p.computesEarly:
		return fmt.Errorf("%w\na CTE, view or alias that is too large to write out for each use is computed for all its rows; "+
			"if this row is not wanted, put the condition inside it", err)
	}
	return err
}

// AvoidSpeculation keeps later plans from evaluating expressions for rows that the query does not ask them of.
func (p *Planner) AvoidSpeculation() {
	if !p.noSpeculation {
		p.noSpeculation, p.MaxInlined = true, logical.MaxNodes
	}
}

// Replan corrects the inferred type or the estimate that an error contradicts, for
// the next plan. If it cannot, it returns that error or another.
func (p *Planner) Replan(conflict error) error {
	if failed, ok := errors.AsType[*plan.SpeculationError](conflict); ok {
		if err := p.Replan(failed.Err); err == nil || p.ctx.Err() != nil {
			return err
		}
		p.AvoidSpeculation()
		return nil
	}
	if errors.Is(conflict, source.ErrStartedGrowing) && p.snapshots.ExpectGrowth() || p.WidenCast(conflict) {
		return nil
	}
	if wrong, ok := errors.AsType[*plan.BroadcastError](conflict); ok {
		p.largeJoins = append(p.largeJoins, wrong.Site)
		return nil
	}
	if errors.Is(conflict, plan.ErrLargeRecursion) {
		p.HasLargeRecursion = true
		return nil
	}
	wrong, ok := errors.AsType[*source.TypeError](conflict)
	_, inJSON := errors.AsType[*format.TypeConflict](conflict)
	if !ok && !inJSON {
		return conflict
	}
	candidates := map[*logical.Table][]int{}
	for _, t := range p.Tables {
		if inJSON || slices.ContainsFunc(t.Files, func(f source.File) bool { return f.Path == wrong.Cell.File }) || !t.Splittable() {
			candidates[t] = t.Used
		}
	}
	// Usually only columns of one kind are wrong, such as those with more digits than the sample had. Try those first.
	if ok && !p.hadConflict {
		p.hadConflict = true
		if changed, err := p.inferSchemas(ofKind(candidates, wrong.Guess.Kind)); err != nil || changed {
			return err
		}
	}
	if changed, err := p.inferSchemas(candidates); err != nil || changed {
		return err
	}
	return conflict
}

// SettleTypes holds the inferred types of a plan with programs against all rows, so that no conflict
// makes those run twice. It reports whether the statement must be planned again.
func (p *Planner) SettleTypes(stages *plan.Plan) (changed bool, _ error) {
	if !stages.RunsPrograms || !p.onCluster && !slices.ContainsFunc(stages.Scans(), p.mayConflict) {
		return false, nil
	}
	columns := map[*logical.Table][]int{}
	for _, t := range p.Tables {
		columns[t] = t.Used
	}
	return p.inferSchemas(columns)
}

func (p *Planner) mayConflict(scan *plan.Scan) bool {
	if len(scan.Inferred) == 0 {
		return false
	}
	workers, done := p.borrow(scan.Table)
	defer done()
	return scan.Table.Verify(p.ctx, scan.Files, scan.Inferred, workers) != nil
}

// borrow returns the workers that may read a table, until done.
func (p *Planner) borrow(t *source.Table) (workers int, done func()) {
	if p.Borrow == nil || t.Waits() {
		return max(p.Workers, 1), func() {}
	}
	return p.Borrow(p.ctx)
}

// ofKind keeps the columns of one kind, and all those of a table that is costly to read again.
func ofKind(columns map[*logical.Table][]int, kind vector.Kind) map[*logical.Table][]int {
	kept := map[*logical.Table][]int{}
	for t, used := range columns {
		kept[t] = lists.Filter(used, func(column int) bool {
			return !t.Splittable() || column != source.LateColumns && t.Columns[column].Type.Kind == kind
		})
	}
	return kept
}

// inferSchemas settles the inferred types among some columns by reading their tables whole.
func (p *Planner) inferSchemas(columns map[*logical.Table][]int) (changed bool, _ error) {
	for _, t := range p.Tables {
		inferred := lists.Filter(columns[t], t.IsInferred)
		if len(inferred) == 0 {
			continue
		}
		slices.Sort(inferred)
		workers, done := p.borrow(t.Table)
		widened, err := t.InferSchema(p.ctx, slices.Compact(inferred), workers)
		done()
		if err != nil {
			return false, err
		}
		changed = changed || widened
	}
	return changed, nil
}
