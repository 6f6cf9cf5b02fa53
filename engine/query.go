package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner"
	"github.com/mrql/mrql/vector"
)

// A query is one statement on its way through planning and running.
//
//  1. It sees the catalog as it was when the statement began.
//  2. It may be planned and run several times, but only by untilNoConflict and
//     replanAfter. One planner serves all the runs, and remembers each conflict.
//  3. An Output gets each row once, and a file gets the rows of the last run only.
//  4. It belongs to one goroutine. The progress reporter reads only latest and ctx.
type query struct {
	*Session
	ctx      context.Context
	planner  *planner.Planner
	plan     func() (*plan.Plan, error)
	latest   atomic.Pointer[plan.Plan] // the one that is running, or ran last
	analysis []string                  // the last run's plan, with its counters
	stats    Stats
	keeper   *keeper          // nil unless the result becomes _
	offsets  []source.Offsets // after the last run, if it gave only new rows
	affected int64            // the rows that it has stored, changed, deleted or written
}

// run runs a query or a change of a table.
func (q *query) run(statement parser.Statement, out Output) error {
	if change, ok := statement.(parser.TableChange); ok {
		return q.change(change)
	}
	q.plan = func() (*plan.Plan, error) { return q.planner.Plan(statement) }
	if statement.(*parser.QueryStatement).Into != nil {
		return q.untilNoConflict(q.write, q.planner.Replan)
	}
	if _, isDropped := out.(Discard); q.ctx.Value(keepResultKey{}) != nil && !isDropped {
		return q.showAndKeep(out)
	}
	return q.show(out)
}

func (q *query) explain(statement *parser.Explain, out Output) error {
	if statement.Analyze {
		if err := q.run(statement.Statement, Discard{}); err != nil {
			return err
		}
		return out.Plan(q.analysis)
	}
	p, err := q.planner.Plan(statement.Statement)
	if err != nil {
		return err
	}
	return out.Plan(printable(slices.Concat(q.planner.Preruns, p.Explain(nil))))
}

// printable keeps the names and values in a plan from driving a terminal.
func printable(lines []string) []string { return lists.Map(lines, escape.Printable) }

func (q *query) execute(p *plan.Plan, options exec.Options, sink exec.Sink) error {
	run, err := q.runnerFor(p)
	if err != nil {
		return err
	}
	return q.observe(p, func() ([]*exec.Stats, error) { return run(q.ctx, p, options, sink) })
}

// collect runs a plan whose rows the planner needs.
func (q *query) collect(p *plan.Plan) (rows [][]vector.Value, lines []string, err error) {
	before := len(q.planner.Preruns)
	q.analysis = nil
	err = q.execute(p, q.running, exec.Sink{Write: func(c *exec.Chunk) error {
		for i := range c.Len {
			rows = append(rows, lists.Map(c.Rows.Columns[:len(p.Columns)], func(v *vector.Vector) vector.Value { return v.Value(i) }))
		}
		return nil
	}})
	if lines = p.Explain(nil); q.analysis != nil {
		lines, q.analysis = q.analysis[before:], nil
	}
	return rows, lines, err
}

// observe keeps the progress and the counters of a plan's run.
func (q *query) observe(p *plan.Plan, run func() ([]*exec.Stats, error)) error {
	if err := q.files.refuse(q.inputs(), "reads"); err != nil {
		return err
	}
	q.latest.Store(p)
	start := time.Now()
	stats, err := run()
	report := p.Reporter.Report()
	for _, command := range slices.Sorted(maps.Keys(report.Logs)) {
		if err == nil && q.options.Notice != nil {
			q.options.Notice("the standard error of " + command + " ends with:" + report.Logs[command].Text)
		}
	}
	if err == nil && q.planner.Counted {
		q.analysis = printable(slices.Concat(q.planner.Preruns, p.Explain(func(stage *plan.Stage) []plan.Line { return stats[stage.Number-1].Lines() }), report.Lines()))
		where := "up to " + plural.Count(q.running.Workers, "worker")
		if q.onCluster(p) {
			where = "Spark"
		}
		q.analysis = append(q.analysis, fmt.Sprintf("Ran in %.3f s on %s", time.Since(start).Seconds(), where))
		q.stats = statsOf(p, q.analysis)
	}
	return q.planner.Suspect(p, err)
}
