package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/temporary"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/vector"
)

type keepResultKey struct{}

// WithResultKept returns a context under which the rows that a query shows become the table _, if they pack into some bytes.
func WithResultKept(ctx context.Context, most int64) context.Context {
	return context.WithValue(ctx, keepResultKey{}, most)
}

// newResultStore has a budget of its own, so that the last result never makes a later query spill.
func newResultStore(memory *exec.Memory) *temporary.Store {
	return temporary.NewStore(spill.NewStore(spill.NewBudget(min(memory.Limit()/16, 16<<20)), memory.NewFile))
}

// A keeper copies the rows of a result on their way to the Output. Its own failure never fails the query.
type keeper struct {
	store      *temporary.Store
	builder    *temporary.Builder
	columns    []vector.Column
	size, most int64
	lost       error       // why there is no copy
	isLost     atomic.Bool // the same, for workers
}

// showAndKeep is show under WithResultKept. A query that fails leaves _ as it was.
func (q *query) showAndKeep(out Output) error {
	k := &keeper{store: q.results(), most: q.ctx.Value(keepResultKey{}).(int64)}
	q.keeper, q.planner.KeepsResult = k, true
	err := q.show(out)
	if err != nil {
		k.release()
		return err
	}
	if failure := k.builder.Finish(); failure != nil {
		k.restart(failure)
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.dropTable(bind.LastResult)
	q.catalog.Temporaries = q.catalog.Temporaries.With(bind.LastResult, q.planner.ResultTable(k.columns, k.builder.Rows, k.lost))
	return nil
}

func (k *keeper) release() {
	if k.builder != nil {
		k.builder.Rows.Release()
	}
}

// restart forgets the rows so far, and with a reason also those to come.
func (k *keeper) restart(lost error) {
	k.release()
	k.builder, k.size, k.lost = k.store.NewBuilder(nil, len(k.columns)), 0, lost
	k.isLost.Store(lost != nil)
}

func (k *keeper) add(rows int, packed spill.Columns) {
	if k.size += int64(len(packed)); k.size > k.most {
		k.restart(fmt.Errorf("it is over %d MB", k.most>>20))
	} else if err := k.builder.Add(rows, packed); err != nil {
		k.restart(err)
	}
}

// around returns the sink of a run, which gives all the rows from the first. Without a keeper it is the same sink.
func (k *keeper) around(p *plan.Plan, sink exec.Sink) exec.Sink {
	if k == nil {
		return sink
	}
	k.columns = p.Columns
	k.restart(nil)
	encode, write := sink.Encode, sink.Write
	if encode != nil { // workers put the packed rows and their length behind the text
		sink.Encode = func(dst []byte, rows *vector.Batch) ([]byte, error) {
			text, err := encode(dst, rows)
			both := text
			if !k.isLost.Load() {
				both = spill.AppendColumns(text, rows)
			}
			return binary.LittleEndian.AppendUint64(both, uint64(len(both)-len(text))), err
		}
	}
	var packed []byte
	sink.Write = func(c *exec.Chunk) error {
		shown := *c
		if c.Rows == nil {
			end := len(c.Text) - 8
			start := end - int(binary.LittleEndian.Uint64(c.Text[end:]))
			shown.Text, packed = c.Text[:start], c.Text[start:end]
		} else if k.lost == nil {
			packed = spill.AppendColumns(packed[:0], c.Rows)
		}
		if k.lost == nil {
			k.add(c.Len, packed)
		}
		return write(&shown)
	}
	return sink
}
