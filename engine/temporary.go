package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/temporary"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/vector"
)

// changedTable returns the name of the table that a statement changes or drops, in lower case, or "".
func changedTable(statement parser.Statement) string {
	switch statement := statement.(type) {
	case parser.TableChange:
		return strings.ToLower(statement.Changes().Name)
	case *parser.Drop:
		return strings.ToLower(statement.Name)
	case *parser.Explain:
		return changedTable(statement.Statement)
	}
	return ""
}

// lockTable waits until no other statement is changing a table, so that no change is lost. Readers never wait.
func (s *Session) lockTable(ctx context.Context, name string) (unlock func(), _ error) {
	done := make(chan struct{})
	for {
		other, taken := s.changing.LoadOrStore(name, done)
		if !taken {
			return func() { s.changing.Delete(name); close(done) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// change runs the plan of a table's new rows, and puts them in the catalog if all goes well.
func (q *query) change(statement parser.TableChange) error {
	if skipped, err := q.checkChange(statement); skipped || err != nil {
		return err
	}
	var rows *temporary.Rows
	defer func() {
		if rows != nil {
			rows.Release()
		}
	}()
	var marked int64
	q.plan = func() (*plan.Plan, error) { return q.planner.Plan(statement) }
	err := q.untilNoConflict(func(p *plan.Plan) (err error) {
		if rows != nil {
			rows.Release()
		}
		rows, marked, err = q.store(p, q.planner.Change)
		return err
	}, q.planner.Replan)
	if err != nil {
		return err
	}
	table := q.planner.Change.Table
	count, unchanged := rows.Len, int64(0) // the latter are rows at the start, whose keys are known to differ
	switch statement.(type) {
	case *parser.Insert, *parser.Merge:
		if count -= table.Rows.Len; q.planner.Change.Merges {
			count = marked - count // the updated rows, twice the inserted, less the growth: so the deleted count too
		} else if q.planner.Change.Appends {
			unchanged = table.Rows.Len
		}
	case *parser.Delete:
		count, unchanged = table.Rows.Len-rows.Len, rows.Len
	case *parser.Update:
		count = marked
	case *parser.AlterTable:
		count = 0
	}
	table.Rows = rows
	if err = q.checkKeys(table, unchanged); err == nil {
		err = q.publish(statement, table)
	}
	if err == nil {
		q.affected = count
	}
	return err
}

// checkChange refuses a name that is taken, and reports whether IF EXISTS or IF NOT EXISTS skips the statement.
func (q *query) checkChange(statement parser.TableChange) (skipped bool, _ error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	kind := q.catalog.KindOf(statement.Changes().Name)
	switch statement := statement.(type) {
	case *parser.AlterTable:
		return statement.IfExists && kind == "", nil
	case *parser.CreateTable:
		if statement.IfNotExists && kind != "" {
			return true, nil
		}
		return false, q.checkTableName(statement.Table, statement.Table.Name, statement.Replace)
	}
	return false, nil
}

// checkTableName refuses a name that something else has. The caller holds the mutex.
func (s *Session) checkTableName(at parser.Node, name string, replace bool) error {
	switch kind := s.catalog.KindOf(name); {
	case s.catalog.Temporaries.Get(strings.ToLower(name)) == nil && kind != "":
		return parser.Errorf(at, "%s is already the name of %s", parser.QuoteName(name), kind)
	case kind != "" && !replace:
		return parser.Errorf(at, "the table %s exists: DROP it first, or write CREATE OR REPLACE TABLE", parser.QuoteName(name))
	}
	return nil
}

// store returns a table's rows after a run, for the caller to release even with an error, and how many of them are marked.
func (q *query) store(p *plan.Plan, change bind.Change) (_ *temporary.Rows, marked int64, _ error) {
	var first *temporary.Rows
	if change.Appends {
		first = change.Table.Rows
	}
	columns := len(p.Columns) - int(vector.Bit(change.Marks))
	builder, options := q.temporaries().NewBuilder(first, columns), q.running
	options.HoldBack = 0 // nobody sees the rows before they are complete
	var marks atomic.Int64
	err := q.execute(p, options, exec.Sink{
		Encode: func(dst []byte, rows *vector.Batch) ([]byte, error) {
			for _, column := range rows.Columns[columns:] {
				var sum int64
				for _, mark := range column.Ints {
					sum += mark
				}
				marks.Add(sum)
			}
			return spill.AppendColumns(dst, &vector.Batch{Columns: rows.Columns[:columns], Len: rows.Len}), nil
		},
		Write: func(c *exec.Chunk) error { return builder.Add(c.Len, c.Text) },
	})
	if err == nil {
		err = builder.Finish()
	}
	return builder.Rows, marks.Load(), err
}

// checkKeys refuses a repeated value of a UNIQUE or PRIMARY KEY, which the rows before first do not have.
func (q *query) checkKeys(table *bind.Temporary, first int64) error {
	for i := 0; i < len(table.Keys) && first < table.Rows.Len; i++ {
		names := lists.Map(table.Keys[i], parser.QuoteName)
		var repeated []vector.Value
		var err error
		if table.Rows.FewSince(first) {
			repeated, err = table.Rows.RepeatedKey(q.ctx, lists.Map(table.Keys[i], table.Index), first)
		} else {
			repeated, err = q.queryRepeatedKey(table, names)
		}
		if err != nil {
			return err
		}
		if repeated != nil {
			return fmt.Errorf("the table %s would have two rows with the key (%s) = (%s)",
				parser.QuoteName(table.Name), strings.Join(names, ", "), strings.Join(lists.Map(repeated, vector.Value.String), ", "))
		}
	}
	return nil
}

// queryRepeatedKey groups a whole table by some columns, which may spill.
func (q *query) queryRepeatedKey(table *bind.Temporary, names []string) ([]vector.Value, error) {
	statements, err := parser.Parse(fmt.Sprintf("SELECT %s FROM t WHERE %s IS NOT NULL GROUP BY %[1]s HAVING count(*) > 1 LIMIT 1",
		strings.Join(names, ", "), strings.Join(names, " IS NOT NULL AND ")))
	if err != nil {
		return nil, err
	}
	catalog := bind.Catalog{Temporaries: new(bind.Named[bind.Temporary]).With("t", table)}
	check := &query{Session: q.Session, ctx: q.ctx, planner: planner.New(q.ctx, catalog, q.planning)}
	var repeated firstRow
	err = check.run(statements[0], &repeated)
	return repeated.values, err
}

func (q *query) publish(statement parser.TableChange, table *bind.Temporary) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	old, name := changedTable(statement), strings.ToLower(table.Name)
	create, creates := statement.(*parser.CreateTable)
	if err := q.checkTableName(statement.Changes(), table.Name, name == old && (!creates || create.Replace)); err != nil {
		return err
	}
	if err := q.ctx.Err(); err != nil {
		return err
	}
	table.Rows.Hold()
	q.dropTable(old)
	q.catalog.Temporaries = q.catalog.Temporaries.With(name, table)
	return nil
}

// A snapshot is the tables that a statement began with, and the rows of those that have been dropped since.
type snapshot struct {
	tables *bind.Named[bind.Temporary]
	held   []*temporary.Rows
}

// holdTables keeps the rows of the present tables until release. The caller holds the mutex, and release takes it.
func (s *Session) holdTables() (release func()) {
	own := &snapshot{tables: s.catalog.Temporaries}
	s.snapshots = append(s.snapshots, own)
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.snapshots = slices.DeleteFunc(s.snapshots, func(other *snapshot) bool { return other == own })
		for _, rows := range own.held {
			rows.Release()
		}
	}
}

// dropTable forgets a table, if there is one. Statements that began earlier then hold its rows. The caller holds the mutex.
func (s *Session) dropTable(name string) {
	table := s.catalog.Temporaries.Get(name)
	if table == nil {
		return
	}
	for _, running := range s.snapshots {
		if running.tables.Get(name) == table {
			table.Rows.Hold()
			running.held = append(running.held, table.Rows)
		}
	}
	table.Rows.Release()
	s.catalog.Temporaries = s.catalog.Temporaries.With(name, nil)
}
