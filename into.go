package mrql

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/exec/commit"
	"github.com/mrql/mrql/formats/sink"
	"github.com/mrql/mrql/internal/hive"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner"
	"github.com/mrql/mrql/vector"
)

var commitModes = [...]commit.Mode{
	parser.NoOverwrite: commit.Refuse, parser.OverwritePlain: commit.Overwrite,
	parser.OverwritePartitions: commit.OverwritePartitions, parser.OverwriteAll: commit.OverwriteAll,
}

var overwriteWords = [...]string{
	parser.OverwritePlain: " OVERWRITE", parser.OverwritePartitions: " OVERWRITE PARTITIONS", parser.OverwriteAll: " OVERWRITE ALL",
}

// A destination is what INTO says, once checked.
type destination struct {
	path   string
	folder bool
	format sink.Format
}

func (q *query) destination(statement *parser.QueryStatement) (d destination, _ error) {
	into := statement.Into
	name, compression, err := q.planner.IntoOptions(into)
	if err != nil {
		return d, err
	}
	if into.Path, err = q.planner.Path(into.Path, into.Parameter); err != nil {
		return d, err
	}
	d.path, err = q.outputPath(into.Path)
	if errors.Is(err, ErrReadOnly) || errors.Is(err, ErrOutside) {
		return d, err
	}
	if err != nil {
		return d, parser.Errorf(into, "%v", err)
	}
	d.folder = into.Path != "" && os.IsPathSeparator(into.Path[len(into.Path)-1])
	if statement.Partition != nil && !d.folder {
		return d, parser.Errorf(into, "PARTITION BY writes a folder of part files: end the path with a slash, as in 'out/'")
	}
	if d.format, err = sink.Choose(into.Path, name, compression); err != nil {
		return d, parser.Errorf(into, "%v", err)
	}
	return d, nil
}

// planInto returns a plan that shows its destination, and the writer of its result.
func (q *query) planInto(statement *parser.QueryStatement, d destination) (*plan.Plan, *partWriter, error) {
	p, err := q.plan()
	if err != nil {
		return nil, nil, err
	}
	w := &partWriter{format: d.format, folder: d.folder, partitioning: p.Partitioning}
	if w.chooseColumns(p.Columns); len(w.columns) == 0 {
		return nil, nil, parser.Errorf(statement.Partition, "every column would go into the folders' names, leaving none for the files: select one more")
	}
	details := strings.TrimSuffix(d.format.Name+", "+d.format.Compression, ", ")
	p.Into = fmt.Sprintf("%s (%s)%s", vector.TextValue(statement.Into.Path), details, overwriteWords[statement.Into.Overwrite])
	return p, w, nil
}

// writeInto writes the result where INTO says, whole or not at all.
func (q *query) writeInto(statement *parser.QueryStatement) error {
	d, err := q.destination(statement)
	if err != nil {
		return err
	}
	for {
		p, w, err := q.planInto(statement, d)
		if err != nil {
			return err
		}
		err = q.writeParts(p, w, commit.Target{Path: d.path, Mode: commitModes[statement.Into.Overwrite], Inputs: q.inputs(), Root: q.options.Root})
		if !planner.Disproves(err) {
			return err
		}
		if err := q.planner.Revise(err); err != nil {
			return err
		}
	}
}

// inputs returns the files that the query reads, among them one that standard input is redirected from.
func (q *query) inputs() []string {
	paths := q.planner.Inputs()
	if file, ok := q.options.Stdin.(*os.File); ok && slices.Contains(paths, "stdin") {
		paths = append(paths, file.Name())
	}
	return paths
}

func (q *query) writeParts(p *plan.Plan, w *partWriter, target commit.Target) (err error) {
	target.Stopped, target.Fault = q.ctx.Err, q.outputFault
	if err := q.files.refuse([]string{target.Path}, "writes"); err != nil {
		return err
	}
	if w.job, err = commit.Begin(target); err != nil {
		return err
	}
	defer w.job.Abort()
	options := q.running
	options.HoldBack = 0 // nobody sees the files before the commit
	if w.format.IsBinary() {
		err = q.writeBinary(p, options, w)
	} else {
		err = q.execute(p, options, exec.Sink{Encode: w.encode, Write: w.write})
	}
	if err == nil {
		err = w.fillUpTo(w.partCount())
	}
	if err := cmp.Or(err, w.closePart(), q.ctx.Err()); err != nil {
		return err
	}
	if err = w.job.Commit(); err == nil && q.options.Wrote != nil {
		q.options.Wrote(target.Path, w.rows, w.parts)
	}
	return err
}

// A partWriter writes partitions, which come in order, with one file open at a time.
type partWriter struct {
	job          *commit.Job
	format       sink.Format
	folder       bool
	partitioning *plan.Partitioning // may be nil
	columns      []vector.Column
	places       []int // of the columns in the result

	parts, rows      int // so far
	path             string
	file, compressor io.WriteCloser
	buffer           bufio.Writer

	// In a binary format, a table takes the compressor's place.
	tables *sink.Tables
	table  sink.Table
}

func (w *partWriter) byValue() bool { return w.partitioning != nil && w.partitioning.Count == 0 }

// partCount returns how many files there must be, even if they have no rows.
func (w *partWriter) partCount() int {
	if w.partitioning == nil {
		return 1
	}
	return w.partitioning.Count
}

// chooseColumns leaves out the columns that the folders' names hold.
func (w *partWriter) chooseColumns(columns []vector.Column) {
	for i, column := range columns {
		if !w.byValue() || !slices.ContainsFunc(w.partitioning.Values, func(key operators.SortKey) bool { return strings.EqualFold(key.Name, column.Name) }) {
			w.columns, w.places = append(w.columns, column), append(w.places, i)
		}
	}
}

func (w *partWriter) encode(dst []byte, rows *vector.Batch) ([]byte, error) {
	return w.format.Rows(dst, w.columns, &vector.Batch{Columns: rows.Pick(nil, w.places), Len: rows.Len})
}

func (w *partWriter) write(c *exec.Chunk) (err error) {
	if !w.byValue() {
		err = w.fillUpTo(c.Partition.Number + 1)
	} else if path := w.pathOf(c.Partition); path != w.path {
		err = w.startPart(path)
	}
	if w.rows += c.Len; err == nil && w.table != nil {
		err = w.table.Write(c.Rows)
	} else if err == nil {
		_, err = w.compressor.Write(c.Text)
	}
	return err
}

// fillUpTo starts numbered files until there are n.
func (w *partWriter) fillUpTo(n int) error {
	for w.parts < n {
		if err := w.startPart(w.pathOf(exec.Partition{Number: w.parts})); err != nil {
			return err
		}
	}
	return nil
}

func (w *partWriter) pathOf(partition exec.Partition) string {
	if !w.folder {
		return ""
	}
	return partitionFolder(w.partitioning, partition) + partName(partition) + w.format.Extension()
}

func (w *partWriter) startPart(path string) (err error) {
	if err := w.closePart(); err != nil {
		return err
	}
	if w.file, err = w.job.Create(path); err != nil {
		return err
	}
	w.path, w.parts = path, w.parts+1
	if w.buffer.Reset(w.file); w.tables != nil {
		w.table, err = w.tables.Start(&w.buffer)
		return err
	}
	if w.compressor, err = w.format.Compress(&w.buffer); err == nil {
		w.compressor = w.format.Enclose(w.compressor)
		_, err = w.compressor.Write(w.format.Header(nil, w.columns))
	}
	return err
}

func (w *partWriter) closePart() (err error) {
	if w.compressor != nil {
		err = cmp.Or(w.compressor.Close(), w.buffer.Flush())
	}
	if w.table != nil {
		err = cmp.Or(w.table.Close(), w.buffer.Flush())
	}
	if w.file != nil {
		err = cmp.Or(err, w.file.Close())
	}
	w.file, w.compressor, w.table = nil, nil, nil
	return err
}

func partName(partition exec.Partition) string { return fmt.Sprintf("part-r-%05d", partition.Number) }

// partitionFolder returns name=value/ for each of a partition's values.
func partitionFolder(p *plan.Partitioning, partition exec.Partition) (folder string) {
	for i, value := range partition.Values {
		folder += hive.Folder(p.Values[i].Name, valueText(value), value.Null) + "/"
	}
	return folder
}

func valueText(value vector.Value) string {
	if value.Null {
		return "NULL"
	}
	if value.Float == 0 {
		value.Float = 0 // the two zeros are one partition
	}
	return string(value.Repeat(1).AppendText(nil, 0))
}
