package exec

import (
	"cmp"
	"sync/atomic"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// broadcastRunBytes keeps the blocks of a broadcast within the cache, since they are soon unpacked again.
const broadcastRunBytes = 256 << 10

// rowsPerIndexer is the rows of a table that are worth one more worker to index.
const rowsPerIndexer = 1 << 16

// Broadcast first stores the rows. Their number then decides whether they become a table, and is its exact size.
func (j *job) Broadcast(stage *plan.Stage, tasks []Task) (finishing []Task, sent bool, _ error) {
	b := stage.Broadcast
	var rows, bytes atomic.Int64
	blocks, err := j.keep(stage, tasks, min(j.shares.blocks, broadcastRunBytes), func(batch *vector.Batch) error {
		if b.Need == plan.TableRequired && !j.fits(b, int(rows.Add(int64(batch.Len))), int(bytes.Add(int64(batch.Size())))) {
			return &plan.BroadcastError{Site: b.Site}
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	sent = b.Need == plan.TableRequired || b.Need != plan.KeysOnly && j.fits(b, blocks.Rows(), blocks.Size())
	var reader spill.Reader
	each := func(emit operators.Emit) error {
		return reader.Each(blocks, func(b *vector.Batch) error { return cmp.Or(emit(b), j.ctx.Err()) })
	}
	j.share(j.ctx, 1, func() {
		workers, done := j.account.borrow(j.ctx, 1+blocks.Rows()/rowsPerIndexer)
		defer done()
		defer j.statsOf(stage).time()()
		err = catchPanic(func() (err error) {
			if j.isCached && needsDigest(j.plan, stage) {
				if j.digests[stage.Number], err = digestOf(each); err != nil {
					return err
				}
			}
			sent, err = j.publish(stage, each, blocks.Rows(), blocks.Size(), sent, workers)
			return err
		})
	})
	if err = cmp.Or(err, j.ctx.Err()); err != nil || !sent {
		return j.relayTasks(stage, blocks), false, err
	}
	if b.Need == plan.LeftTableIfSmall {
		finishing = []Task{{Stage: stage, Input: &plan.Input{Rows: &vector.Batch{Len: blocks.Rows()}}}}
	}
	j.store.Free(blocks)
	return finishing, true, nil
}

// fits reports whether there is memory for a table of some rows. There always is for one batch.
// A table that can be done without leaves room for those that cannot.
func (j *job) fits(b *plan.Broadcast, rows, bytes int) bool {
	room := j.broadcastRoom()
	if b.Need != plan.TableRequired {
		room -= room / 4
	}
	return spill.IsOneBatch(rows, bytes, j.BatchSize) || b.TableSize(rows, bytes) <= room && !j.underPressure()
}

func (j *job) broadcastRoom() int { return j.shares.broadcasts - int(j.broadcastBytes.Load()) }

// setBroadcast replaces what a stage has made known, and the bytes that are counted for it.
func (j *job) setBroadcast(number int, b operators.Broadcast, size int) {
	more := size - j.broadcastSizes[number]
	j.broadcasts[number], j.broadcastSizes[number] = b, size
	j.broadcastBytes.Add(int64(more))
	j.reserve(more)
}

func (j *job) dropBroadcast(number int) { j.setBroadcast(number, operators.Broadcast{}, 0) }

// publish makes a stage's sets of keys, and its table if that is asked for and of use.
func (j *job) publish(stage *plan.Stage, each operators.Rows, rows, bytes int, withTable bool, workers int) (madeTable bool, _ error) {
	var table *operators.JoinTable
	size := 0
	if withTable {
		if table = operators.NewJoinTable(stage.Broadcast.Join); stage.Broadcast.Need == plan.LeftTableIfSmall {
			table = operators.NewLeftTable(stage.Broadcast.Join)
		}
		j.setBroadcast(stage.Number, operators.Broadcast{}, stage.Broadcast.TableSize(rows, bytes)) // so that no other stage counts on the room
		table.Meter = interrupt.NewMeter(j.ctx)
		if err := table.Fill(each, rows, bytes, workers); err != nil {
			return false, err
		}
		if size, each = table.Size(), table.Rows(j.BatchSize); table.IsSlow() {
			table, size = nil, 0
		}
		j.setBroadcast(stage.Number, operators.Broadcast{}, size)
	}
	sets, setsSize, err := operators.NewKeySets(each, stage.Broadcast.KeySets, j.broadcastRoom())
	j.setBroadcast(stage.Number, operators.Broadcast{Table: table, KeySets: sets}, size+setsSize)
	return table != nil, err
}
