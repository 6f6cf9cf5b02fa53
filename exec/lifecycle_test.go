package exec

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

var errBadRow = errors.New("bad row")

// loggingMapper emits each batch when it is flushed, and fails for the value bad.
type loggingMapper struct {
	operators.IdentityMapper
	log *strings.Builder
	bad int64
}

func (m loggingMapper) OpenMapper(ctx *operators.Context, emit operators.Emit) operators.Emit {
	var held *vector.Batch
	ctx.OnFlush(func() error { m.log.WriteString("flush "); return emit(held) })
	ctx.OnClose(func() { m.log.WriteString("close") })
	return func(b *vector.Batch) error {
		held = b.Clone()
		if fmt.Fprint(m.log, b.Columns[0].Ints[0], " "); b.Columns[0].Ints[0] == m.bad {
			return errBadRow
		}
		return nil
	}
}

func TestMappersAreFlushedAfterEachTaskAndAlwaysClosed(t *testing.T) {
	for _, c := range []struct {
		bad  int64
		log  string
		rows int
		err  error
	}{{0, "1 flush 2 flush close", 2, nil}, {1, "1 close", 0, errBadRow}} {
		var log strings.Builder
		input := &plan.Input{Rows: vectortest.Batch(vectortest.Column(1, 2)), Mapper: loggingMapper{log: &log, bad: c.bad}}
		p := &plan.Plan{
			Stages:  []*plan.Stage{{Number: 1, Inputs: []*plan.Input{input}}},
			Columns: []vector.Column{{Name: "n", Type: vector.BigInt.Type()}},
		}
		options, rows := Options{Memory: NewMemory(1<<30, 1, t.TempDir()), WorkerPool: NewWorkerPool(1), Workers: 1, BatchSize: 1}, 0
		_, err := Run(t.Context(), p, options, Sink{Write: func(c *Chunk) error { rows += c.Len; return nil }})
		if !errors.Is(err, c.err) || log.String() != c.log || rows != c.rows {
			t.Errorf("got %q, %d rows, %v; want %q, %d rows, %v", &log, rows, err, c.log, c.rows, c.err)
		}
	}
}
