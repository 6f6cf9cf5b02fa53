package engine

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/exec/output"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// show passes the result to out.
func (q *query) show(out Output) (err error) {
	if table, ok := out.(tableOutput); ok {
		return q.writeTable(table.file)
	} else if book, ok := out.(*workbookOutput); ok {
		return q.writeSheet(book)
	}
	d := &delivery{out: out}
	q.planForNewRows(d)
	defer func() { q.noteNewRows(d, err) }()
	return q.untilNoConflict(func(p *plan.Plan) error {
		if err := q.execute(p, q.running, q.keeper.around(p, d.sink(p))); err != nil {
			return err
		}
		return d.finish(p)
	}, func(conflict error) error {
		if d.rows > 0 {
			return q.replanAfter(d.rows, conflict)
		}
		return q.planner.Replan(conflict)
	})
}

// A delivery is what an Output has been given of one result, over all runs.
type delivery struct {
	out       Output
	started   bool
	partition string
	rows      int
	before    []vector.Column // of the result that this one goes on from, if there is one
	isLast    bool            // none will go on from this one
}

// sink returns the sink of a run, which passes over the rows that earlier runs gave.
func (d *delivery) sink(p *plan.Plan) (sink exec.Sink) {
	text, isText := d.out.(*textOutput)
	if isText && d.rows == 0 {
		sink.Encode = func(dst []byte, rows *vector.Batch) ([]byte, error) { return text.format.Rows(dst, p.Columns, rows) }
	}
	skip := d.rows
	sink.Waits = true
	if out, ok := d.out.(interface{ Flush() error }); ok {
		sink.Flush = out.Flush
	}
	sink.Write = func(c *exec.Chunk) error {
		from := min(skip, c.Len)
		if skip -= from; from == c.Len {
			return nil
		}
		if err := d.enter(p, c.Partition); err != nil {
			return err
		}
		if d.rows += c.Len - from; c.Rows == nil {
			return text.write(c.Text)
		}
		return d.out.Rows(c.Rows.Slice(from, c.Len))
	}
	return sink
}

func (d *delivery) start(p *plan.Plan) error {
	if d.started {
		return nil
	}
	d.started = true
	if text, ok := d.out.(*textOutput); ok {
		text.goesOn = text.format.Name != "json" && slices.EqualFunc(d.before, p.Columns, func(a, b vector.Column) bool { return a.Name == b.Name })
	}
	return d.out.Start(p.Columns)
}

func (d *delivery) enter(p *plan.Plan, partition exec.Partition) error {
	if err := d.start(p); err != nil || p.Partitioning == nil {
		return err
	}
	folder, name := output.Folder(p.Partitioning, partition), output.Name(partition)
	if folder+name == d.partition {
		return nil
	}
	if d.partition = folder + name; folder != "" {
		var values []string
		for i, value := range partition.Values {
			values = append(values, p.Partitioning.Values[i].Name+" = "+output.ValueText(value))
		}
		name = strings.Join(values, ", ")
	}
	return d.out.Partition(name)
}

func (d *delivery) finish(p *plan.Plan) error {
	if !d.started && p.OnlyNewRows && (d.before != nil || !d.isLast) {
		return nil
	}
	if err := d.start(p); err != nil {
		return err
	}
	return d.out.Finish()
}
