package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/mrql/mrql/engine/job"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
)

// Job is a MapReduce job without SQL. mrql.Job documents the fields, and converts to it.
type Job struct {
	Input, Query   string
	Mapper         operators.Mapper
	Combiner       operators.Reducer
	Partitioner    operators.Partitioner
	Reducers       int
	Reducer        operators.Reducer
	Output, Format string
	Overwrite      bool
	SortBy         []string
	Compression    string
}

// RunJob runs a job and writes its Output. The arguments serve its Query.
func (s *Session) RunJob(ctx context.Context, j Job, args ...any) (Stats, error) {
	if j.Output == "" {
		return Stats{}, errors.New("the job has no Output: name a folder, or read its pairs with QueryJob")
	}
	format := &parser.Literal{Kind: parser.StringLiteral, Text: cmp.Or(j.Format, "hadoop")}
	into := &parser.Into{Path: strings.TrimSuffix(j.Output, "/") + "/", Options: []parser.Option{{Name: "format", Value: format}}}
	if j.Compression != "" {
		into.Options = append(into.Options, parser.Option{Name: "compression", Value: &parser.Literal{Kind: parser.StringLiteral, Text: j.Compression}})
	}
	if j.Overwrite {
		into.Overwrite = parser.OverwritePlain
	}
	return s.runJob(ctx, j, args, into, func(q *query) error { return q.untilNoConflict(q.write, q.planner.Replan) })
}

// QueryJob runs a job that has no Output, and returns its pairs, one partition after another.
func (s *Session) QueryJob(ctx context.Context, j Job, args ...any) (*Rows, error) {
	if j.Output != "" {
		return nil, errors.New("the job has an Output: write it with RunJob")
	}
	return s.stream(ctx, func(ctx context.Context, c *cursor) (err error) {
		c.stats, err = s.runJob(ctx, j, args, nil, func(q *query) error { return q.show(c) })
		return err
	})
}

func (s *Session) runJob(ctx context.Context, j Job, args []any, into *parser.Into, deliver func(*query) error) (stats Stats, err error) {
	if s.cluster != nil {
		return stats, errors.New("a job that is written in Go cannot run on Spark; use a session without it")
	}
	input, err := s.jobInput(j, args)
	if err != nil {
		return stats, err
	}
	input.Into = into
	spec := job.Spec{Mapper: j.Mapper, Combiner: j.Combiner, Partitioner: j.Partitioner, Reducers: j.Reducers, Reducer: j.Reducer, SortBy: j.SortBy, Lines: j.Query == ""}
	options := s.planning
	options.Counted, options.KeepInput = true, ctx.Value(moreToComeKey{}) != nil
	err = s.perform(ctx, options, func(q *query) error {
		q.planner.FixedTasks = spec.SeesTasks()
		q.plan = func() (*plan.Plan, error) {
			p, err := q.planner.Plan(input)
			if err != nil {
				return nil, err
			}
			return p, spec.Extend(p)
		}
		defer func() { stats = q.stats }()
		return deliver(q)
	})
	return stats, inJobWords(err)
}

func (s *Session) jobInput(j Job, args []any) (*parser.QueryStatement, error) {
	sql := j.Query
	switch {
	case (j.Input == "") == (j.Query == ""):
		return nil, errors.New("a job needs either an Input or a Query")
	case j.Query == "" && len(args) > 0:
		return nil, errors.New("a job takes arguments only for its Query")
	case j.Query == "":
		sql, args = "SELECT pos, line FROM read_lines(?)", []any{j.Input}
	}
	parsed, err := s.parse(sql, args)
	if err != nil {
		return nil, inScript(sql, err)
	}
	if len(parsed.statements) == 1 {
		if query, ok := parsed.statements[0].(*parser.QueryStatement); ok && query.Into == nil && query.Partition == nil {
			parsed.arguments.bind(query)
			return query, nil
		}
	}
	return nil, errors.New("a job's Query is one SELECT, without PARTITION BY or INTO")
}
