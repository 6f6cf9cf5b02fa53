package engine

import (
	"fmt"
	"io"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/exec/output"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/xlsx"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner"
)

// Table returns an Output that fills a file of a binary format with one result, or a workbook with a sheet for each, and nil for a text file.
func (f *File) Table() Output {
	if !f.format.IsBinary() {
		return nil
	}
	if f.lacksTable = true; f.format.Name == "xlsx" {
		f.book = xlsx.NewBook(format.TableOptions{Memory: f.memory.Limit(), NewFile: f.memory.NewFile})
		return &workbookOutput{tableOutput: tableOutput{file: f}}
	}
	return tableOutput{file: f}
}

// tableOutput gets no rows through its methods, since a type that widens must start the file again.
type tableOutput struct {
	Discard
	file *File
}

func (tableOutput) isFile() {}

func (t tableOutput) Plan([]string) error {
	return fmt.Errorf("'%s' holds a table, and a plan is text", t.file.path)
}

// writeTable writes the result to a file as INTO would, with any partitions one after another.
func (q *query) writeTable(f *File) error {
	if !f.lacksTable {
		return fmt.Errorf("'%s' holds one result, and this is a second; give each its own file with INTO", f.path)
	}
	if f.job.IsStream() { // it cannot start again
		q.planner.AvoidSpeculation()
	}
	options := q.running
	options.HoldBack = 0 // nobody sees the file before the commit
	return q.untilNoConflict(func(p *plan.Plan) error {
		f.job.Abort() // with whatever an earlier run wrote
		if err := f.begin(); err != nil {
			return err
		}
		oneFile := &plan.Plan{Columns: p.Columns, Write: &plan.Write{Format: f.format}}
		w := output.NewWriter(oneFile, func(string) (io.WriteCloser, error) { return keptOpen{f}, nil })
		err := w.Write(q.ctx, options, func(sink exec.Sink) error {
			return q.execute(p, options, q.keeper.around(p, exec.Sink{Write: func(c *exec.Chunk) error {
				return sink.Write(&exec.Chunk{Len: c.Len, Rows: c.Rows})
			}}))
		})
		if f.lacksTable = err != nil; f.job.IsStream() && planner.NeedsReplan(err) {
			return cannotStartAgain(f.path, err)
		}
		return err
	}, q.planner.Replan)
}

// keptOpen leaves a File for its Commit to close.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
