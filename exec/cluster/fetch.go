package cluster

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// deliver brings the last stage's rows here.
func (r *run) deliver(tasks []exec.Task, d *exec.Delivery) (err error) {
	wanted := int64(operators.Unlimited)
	if limit := r.plan.Last().Limit; limit != nil {
		wanted = limit.Offset + limit.Count
	}
	if wanted >= operators.Unlimited && r.plan.Partitioning == nil { // stored rows would lose their partitions
		if tasks, err = r.repeatable(r.plan.Last(), tasks); err != nil {
			return err
		}
	}
	var blocks decoder
	return r.fetch(tasks, wanted, d.Verified, func(record []byte) error {
		return blocks.each(record, r.options.BatchSize, func(b *vector.Batch) error { return d.Rows(originOf(record).Partition, b) })
	})
}

// These bound what every task of a job is sent: for a join that needs it, and for one
// that reducers can do as well.
const maxBroadcastSize, maxOptionalSize = 256 << 20, 16 << 20

// Broadcast brings a stage's rows here, to go with the work of the jobs that look them up.
func (r *run) Broadcast(stage *plan.Stage, tasks []exec.Task) (stored []exec.Task, sent bool, err error) {
	budget := func() int64 {
		return min(r.options.Memory.Limit()/4, max(r.taskMemory/4, vector.BatchBytes), maxBroadcastSize)
	}
	need, size := stage.Broadcast.Need, int64(0)
	if need != plan.TableRequired {
		if stored, err = r.Store(stage, tasks); err != nil || sizeOf(stored) > min(budget(), maxOptionalSize) {
			return stored, false, err
		}
		tasks = stored
	}
	r.broadcasts[stage.Number] = nil
	err = r.fetch(tasks, operators.Unlimited, func(int64) error { return nil }, func(record []byte) error {
		records := append(r.broadcasts[stage.Number], record)
		if r.broadcasts[stage.Number], size = records, size+int64(len(record)); size > budget() && len(records) > 1 {
			return &plan.BroadcastError{Site: stage.Broadcast.Site}
		}
		return nil
	})
	if !need.IsRightTable() {
		return stored, false, err
	}
	return nil, true, err
}

// fetch passes the records of tasks to take, in order, and after each task the bytes that it read to verified.
// A task with more output than its share of what a job may return runs again, into pages that are fetched one by one.
func (r *run) fetch(tasks []exec.Task, wanted int64, verified func(int64) error, take func(record []byte) error) error {
	maxSize, budget := cmp.Or(r.MaxResultSize, min(max(r.options.Memory.Limit()/2, leastResultSize), defaultMaxResultSize)), int64(0)
	numbered := r.plan.Partitioning != nil && r.plan.Partitioning.Count > 0
	specOf := func(tasks []exec.Task) jobSpec {
		budget = maxSize / int64(len(tasks))
		return jobSpec{tasks: tasks, action: returnAction{MaxBytes: budget, Numbered: numbered}}
	}
	return r.inWaves(exec.WithoutIdle(tasks), wanted, specOf, func(tasks []exec.Task, out *jobResult) error {
		paging := jobSpec{uncounted: true}
		pages := returnAction{PageSize: max(maxSize/2, 1), Pages: []int{0}, Numbered: numbered}
		for i, t := range tasks {
			if size := out.reports[i].Result.(outputSize).Bytes; size > budget {
				paging.tasks, paging.reducers = append(paging.tasks, t), paging.reducers+int(1+size/pages.PageSize)
				pages.Pages = append(pages.Pages, paging.reducers)
			}
		}
		paging.action = pages
		paged, err := r.submitAll(paging)
		sortRecords(out.records)
		for i := 0; err == nil && i < len(tasks); i++ {
			end := len(out.records)
			if later := slices.IndexFunc(out.records, func(record []byte) bool { return originOf(record).Task > i }); later >= 0 {
				end = later
			}
			if out.reports[i].Result.(outputSize).Bytes <= budget {
				err = takeEach(out.records[:end], take)
			} else {
				err = r.fetchPages(paged.job, pages.Pages[0], pages.Pages[1], take)
				pages.Pages = pages.Pages[1:]
			}
			if out.records = out.records[end:]; err == nil {
				err = verified(out.reports[i].Stats[tasks[i].Stage.Number].BytesRead())
			}
		}
		return err
	})
}

func takeEach(records [][]byte, take func([]byte) error) error {
	for _, record := range records {
		if err := take(record); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) fetchPages(job, first, end int, take func([]byte) error) error {
	for page := first; page < end; page++ {
		out, err := r.submit(jobSpec{tasks: []exec.Task{{Shuffle: job, Bucket: page}}})
		if err != nil {
			return err
		}
		sortRecords(out.records)
		if err := takeEach(out.records, take); err != nil {
			return err
		}
	}
	return nil
}

// returnAction outputs a task's rows in their order.
type returnAction struct {
	// MaxBytes, without Pages, is the size beyond which it only counts them.
	MaxBytes int64
	// Pages has the first key of each task, and then the end. If it is empty, every key is 0.
	Pages    []int
	PageSize int64
	Numbered bool // records tell the partitions of their rows
}

const (
	batchesPerRecord = 8
	recordBytes      = 1 << 20
)

func (a returnAction) run(t *taskRun) (any, error) {
	var (
		all       outputSize
		pending   vector.Batch
		partition int
	)
	flush := func() error {
		if pending.Len == 0 {
			return nil
		}
		record, key := t.encode(partition, &pending), 0
		if len(a.Pages) > 0 {
			key = min(a.Pages[t.number]+int(all.Bytes/max(a.PageSize, 1)), a.Pages[t.number+1]-1)
		}
		all.add(outputSize{pending.Len, int64(len(record))})
		if pending.Clear(); a.Pages == nil && all.Bytes > a.MaxBytes {
			return nil
		}
		return WriteFrame(t.out, key, record)
	}
	err := t.Each(nil, func(from int, rows *vector.Batch) (err error) {
		if !a.Numbered {
			from = 0
		}
		if from != partition || pending.Len >= batchesPerRecord*t.BatchSize || pending.Size() >= recordBytes {
			err = flush()
		}
		partition = from
		pending.Append(rows, nil)
		return err
	})
	err = cmp.Or(err, flush())
	return all, err
}
