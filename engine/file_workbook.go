package engine

import (
	"cmp"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// workbookOutput makes a sheet of each result. One that is not finished leaves nothing behind.
type workbookOutput struct {
	tableOutput
	title    string
	patterns *pattern.Set
}

// Present takes the name and the number formats of the next sheets.
func (w *workbookOutput) Present(title string, patterns *pattern.Set) {
	w.title, w.patterns = title, patterns
}

func (w *workbookOutput) AddTitle(text string) { w.file.book.AddTitle(text) }
func (w *workbookOutput) AddProse(text string) { w.file.book.AddProse(text) }

func (w *workbookOutput) Start(columns []vector.Column) error {
	return w.file.book.StartSheet(w.title, columns, w.patterns.For(columns))
}

func (w *workbookOutput) Rows(rows *vector.Batch) error { return w.file.book.Write(rows) }
func (w *workbookOutput) Finish() error                 { return w.file.book.FinishSheet() }

// writeSheet writes the result with any partitions one after another. A type that widens starts the sheet again.
func (q *query) writeSheet(w *workbookOutput) error {
	options := q.running
	options.HoldBack = 0 // nobody sees the file before the commit
	return q.untilNoConflict(func(p *plan.Plan) error {
		err := w.Start(p.Columns)
		if err == nil {
			err = q.execute(p, options, q.keeper.around(p, exec.Sink{Write: func(c *exec.Chunk) error { return cmp.Or(q.ctx.Err(), w.Rows(c.Rows)) }}))
		}
		if err != nil {
			return err
		}
		return w.Finish()
	}, q.planner.Replan)
}

// saveBook writes the file, if it is a workbook with a sheet.
func (f *File) saveBook() error {
	if f.book == nil {
		return nil
	}
	defer f.book.Close()
	if !f.lacksTable || f.book.IsEmpty() { // the first is so once it is saved
		return nil
	}
	f.lacksTable = false
	return f.book.Save(f)
}
