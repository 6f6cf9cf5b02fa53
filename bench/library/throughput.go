package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A task is the work of one run, which returns a checksum of what it has read.
type task func(context.Context, engine) (int64, error)

func throughputWorkloads(inputs []input) []workload {
	all := []workload{timed("A constant", single("SELECT ?::BIGINT", 7))}
	for _, in := range inputs {
		size, file := fmt.Sprintf(", %d rows", len(in.sales)), "FROM "+quoted(in.file)
		all = append(all,
			timed("Query and Scan"+size, scan(file)),
			timed("Structs, with sqlx for the drivers"+size, structs(file)),
			timed("A slice, grouped"+size, single("SELECT max(total)::BIGINT FROM (SELECT 4 * sum(amount) AS total FROM "+in.name+"_slice GROUP BY shop)")),
			timed("A Go function"+size, single("SELECT sum(triple(id))::BIGINT FROM "+in.name)),
			timed("A Go table function"+size, single("SELECT sum(value)::BIGINT FROM numbers(?::BIGINT)", len(in.sales))),
			prepared("A prepared look-up in a table"+size, "SELECT length(shop) FROM "+in.name+" WHERE id = ?", len(in.sales)/2),
			prepared("A prepared look-up in Parquet"+size, "SELECT length(shop) "+file+" WHERE id = ?", len(in.sales)/2))
	}
	return all
}

// timed reports the median time of a task.
func timed(name string, run task) workload {
	return workload{name, func(ctx context.Context, e engine) (_ string, answer int64, _ error) {
		times, err := repeat(func() (_ time.Duration, err error) {
			start := time.Now()
			answer, err = run(ctx, e)
			return time.Since(start), err
		})
		if err != nil {
			return "", 0, err
		}
		return percentile(times, 50), answer, nil
	}}
}

// prepared is timed for a query of one integer, which a driver prepares once.
func prepared(name, query string, args ...any) workload {
	return workload{name, func(ctx context.Context, e engine) (string, int64, error) {
		if e.db == nil {
			return timed(name, single(query, args...)).measure(ctx, e)
		}
		statement, err := e.db.PrepareContext(ctx, query)
		if err != nil {
			return "", 0, err
		}
		figures, answer, err := timed(name, func(ctx context.Context, _ engine) (n int64, err error) {
			err = statement.QueryRowContext(ctx, args...).Scan(&n)
			return n, err
		}).measure(ctx, e)
		return figures, answer, errors.Join(err, statement.Close())
	}}
}

// eachRow calls visit for each row of a query, once that is in the destinations.
func eachRow(ctx context.Context, e engine, query string, args, destinations []any, visit func()) error {
	result, err := e.query(ctx, query, args...)
	if err != nil {
		return err
	}
	for err == nil && result.Next() {
		err = result.Scan(destinations...)
		visit()
	}
	return errors.Join(err, result.Err(), result.Close())
}

// single runs a query of one integer.
func single(query string, args ...any) task {
	return func(ctx context.Context, e engine) (n int64, err error) {
		err = eachRow(ctx, e, query, args, []any{&n}, func() {})
		return n, err
	}
}

func (s *sale) checksum() int64 { return s.ID + int64(4*s.Amount) + int64(len(s.Shop)) }

func scan(query string) task {
	return func(ctx context.Context, e engine) (sum int64, err error) {
		var s sale
		err = eachRow(ctx, e, query, nil, []any{&s.ID, &s.Amount, &s.Shop}, func() { sum += s.checksum() })
		return sum, err
	}
}

func structs(query string) task {
	return func(ctx context.Context, e engine) (sum int64, _ error) {
		sales, err := e.structs(ctx, query)
		for i := range sales {
			sum += sales[i].checksum()
		}
		return sum, err
	}
}
