// Package clustertest gives tests a cluster: one within the process, and a real one of Spark's.
package clustertest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"sync/atomic"

	"github.com/mrql/mrql/exec/cluster"
)

// Backend runs tasks in this process, through the bytes that Spark would carry. It takes
// the liberties that Spark may: tasks run in any order, some twice, and records arrive in any order.
type Backend struct {
	Slots  int
	Memory int64 // of a task; 0 for plenty
	// Before, if set, is called before each job.
	Before func(cluster.Job)
	// Again makes every job run the shuffles that it reads once more, as after the loss of a worker.
	Again bool
	Once  bool // no task runs twice
	// Serve, if set, runs each task in place of cluster.Serve. Its input must be held open until it has reported.
	Serve func(ctx context.Context, in io.Reader, out io.Writer) error

	Tasks, Returned atomic.Int64 // so far, and the bytes of the records that jobs returned
}

// Open implements cluster.Backend.
func (s *Backend) Open(context.Context) (cluster.Channel, error) {
	return &channel{Backend: s, random: rand.New(rand.NewPCG(1, 2)), jobs: map[int]cluster.Job{}, shuffled: map[int]buckets{}}, nil
}

// maxFailures is how often Spark attempts a task by default.
const maxFailures = 4

type buckets map[int][][]byte

type channel struct {
	*Backend
	random   *rand.Rand
	jobs     map[int]cluster.Job
	shuffled map[int]buckets
}

func (c *channel) Slots() int   { return c.Backend.Slots }
func (c *channel) Host() string { return "127.0.0.1" }
func (c *channel) Close()       {}

func (c *channel) Run(ctx context.Context, job cluster.Job, onReport func([]byte)) (records [][]byte, err error) {
	if c.Before != nil {
		c.Before(job)
	}
	redone := map[int]bool{0: true}
	for _, input := range job.Inputs {
		if c.Again && !redone[input.Job] {
			if redone[input.Job] = true; c.runTasks(ctx, c.jobs[input.Job], onReport) != nil {
				return nil, ctx.Err()
			}
		}
	}
	if err := c.runTasks(ctx, job, onReport); err != nil || job.Reducers > 0 {
		return nil, err
	}
	for _, bucket := range c.shuffled[job.Number] {
		for _, record := range bucket {
			records = append(records, record)
			c.Returned.Add(int64(len(record)))
		}
	}
	return records, nil
}

func (c *channel) runTasks(ctx context.Context, job cluster.Job, onReport func([]byte)) error {
	output := buckets{}
	c.jobs[job.Number], c.shuffled[job.Number] = job, output
	for _, task := range c.random.Perm(len(job.Inputs)) {
		input := c.shuffled[job.Inputs[task].Job][job.Inputs[task].Bucket]
		c.random.Shuffle(len(input), func(i, j int) { input[i], input[j] = input[j], input[i] })
		if job.Work == nil {
			output[0] = append(output[0], input...)
			continue
		}
		for attempt := c.random.IntN(8) / 7; attempt >= 0; attempt-- {
			if c.Once {
				attempt = 0
			}
			made, err := c.attempt(ctx, job, task, input)
			for failures := 1; err != nil && ctx.Err() == nil && failures < maxFailures; failures++ {
				made, err = c.attempt(ctx, job, task, input)
			}
			for err == nil {
				key, payload, _ := cluster.ReadFrame(made, nil)
				if key == cluster.ReportFrame {
					onReport(payload)
					break
				}
				if attempt == 0 {
					output[key] = append(output[key], payload)
				}
			}
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *channel) attempt(ctx context.Context, job cluster.Job, task int, records [][]byte) (*bytes.Buffer, error) {
	c.Tasks.Add(1)
	var in, out bytes.Buffer
	setup, err := json.Marshal(cluster.Setup{Task: task, Memory: cmp.Or(c.Memory, 1<<30)})
	err = cmp.Or(err, cluster.WriteFrame(&in, cluster.TaskFrame, setup), cluster.WriteFrame(&in, cluster.WorkFrame, job.Work))
	for _, record := range records {
		err = cmp.Or(err, cluster.WriteFrame(&in, 0, record))
	}
	if err := cmp.Or(err, cluster.WriteFrame(&in, cluster.EndFrame, nil)); err != nil {
		return nil, err
	}
	if c.Serve != nil {
		return &out, c.Serve(ctx, &in, &out)
	}
	stillOpen, holder := io.Pipe()
	defer holder.Close() //nolint:errcheck // it cannot fail
	return &out, cluster.Serve(ctx, io.MultiReader(&in, stillOpen), &out, func(int64) {})
}
