package main

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/jmoiron/sqlx"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/sqldriver"
)

type sale struct {
	ID     int64   `db:"id"`
	Amount float64 `db:"amount"`
	Shop   string  `db:"shop"`
}

func saleAt(n int64) sale { return sale{n, float64(n*7919%10007) / 4, fmt.Sprint("shop ", n%1000)} }

// An input is the same sales in a file, in the table of its name, and in a slice that is name_slice.
type input struct {
	name, file string
	sales      []sale
}

func newInput(folder, name string, rows int) input {
	in := input{name, filepath.Join(folder, name+".parquet"), make([]sale, rows)}
	for i := range in.sales {
		in.sales[i] = saleAt(int64(i))
	}
	return in
}

// The functions that every engine gets, as triple and slow. The table function numbers(n) counts up to n.
func triple(n int64) int64 { return 3 * n }

func slow(n int64) int64 {
	time.Sleep(2 * time.Millisecond)
	return n
}

type rows interface {
	Next() bool
	Scan(...any) error
	Err() error
	Close() error
}

// An engine is one way for a program to run queries.
type engine struct {
	name    string
	query   func(ctx context.Context, sql string, args ...any) (rows, error)
	structs func(ctx context.Context, sql string) ([]sale, error)
	db      *sql.DB // nil without database/sql
}

func driverEngine(name string, db *sql.DB) engine {
	return engine{
		name: name, db: db,
		query: func(ctx context.Context, sql string, args ...any) (rows, error) {
			return db.QueryContext(ctx, sql, args...)
		},
		structs: func(ctx context.Context, sql string) (sales []sale, err error) {
			err = sqlx.NewDb(db, name).SelectContext(ctx, &sales, sql)
			return sales, err
		},
	}
}

func openEngines(ctx context.Context, inputs []input) (_ []engine, closeAll func() error, _ error) {
	duck, err := sql.Open("duckdb", "")
	if err != nil {
		return nil, nil, err
	}
	session := mrql.Open(mrql.Options{})
	own := engine{
		name: "mrql",
		query: func(ctx context.Context, sql string, args ...any) (rows, error) {
			return session.Query(ctx, sql, args...)
		},
		structs: func(ctx context.Context, sql string) ([]sale, error) {
			return mrql.Collect[sale](session.Query(ctx, sql))
		},
	}
	engines := []engine{own, driverEngine("mrql's driver", sqldriver.OpenDB(session)), driverEngine("DuckDB's driver", duck)}
	closeAll = func() error { return errors.Join(engines[1].db.Close(), session.Close(), duck.Close()) }
	if err = setUpMRQL(ctx, session, inputs); err == nil {
		err = setUpDuckDB(ctx, duck, inputs)
	}
	if err != nil {
		return nil, nil, errors.Join(err, closeAll())
	}
	return engines, closeAll, nil
}

func setUpMRQL(ctx context.Context, session *mrql.Session, inputs []input) (err error) {
	for name, f := range map[string]func(int64) int64{"triple": triple, "slow": slow} {
		err = errors.Join(err, session.AddFunction(name, mrql.Func(func(n int64) (int64, error) { return f(n), nil })))
	}
	err = errors.Join(err, session.AddFunction("numbers", mrql.TableFunc(func(_ context.Context, count int64) iter.Seq2[int64, error] {
		return func(yield func(int64, error) bool) {
			for n := int64(0); n < count && yield(n, nil); n++ {
			}
		}
	})))
	for _, in := range inputs {
		err = errors.Join(err, mrql.AddSlice(session, in.name+"_slice", in.sales),
			session.Exec(ctx, nil, fmt.Sprintf("CREATE TABLE %s AS FROM %[1]s_slice; FROM %[1]s INTO ?", in.name), in.file))
	}
	return err
}

// setUpDuckDB offers a slice through a table function, which is DuckDB's way to read one in place.
func setUpDuckDB(ctx context.Context, db *sql.DB, inputs []input) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	bigint := typeInfo(duckdb.TYPE_BIGINT)
	err = errors.Join(duckdb.RegisterScalarUDF(conn, "triple", duckScalar(triple)), duckdb.RegisterScalarUDF(conn, "slow", duckScalar(slow)),
		duckdb.RegisterTableUDF(conn, "numbers", duckdb.RowTableFunction{
			Config: duckdb.TableFunctionConfig{Arguments: []duckdb.TypeInfo{bigint}},
			BindArguments: func(_ map[string]any, args ...any) (duckdb.RowTableSource, error) {
				fill := func(row duckdb.Row, n int) error { return duckdb.SetRowValue(row, 0, int64(n)) }
				return &duckTable{columns: []duckdb.ColumnInfo{{Name: "value", T: bigint}}, count: int(args[0].(int64)), fill: fill}, nil
			},
		}))
	columns := []duckdb.ColumnInfo{{Name: "id", T: bigint}, {Name: "amount", T: typeInfo(duckdb.TYPE_DOUBLE)}, {Name: "shop", T: typeInfo(duckdb.TYPE_VARCHAR)}}
	for _, in := range inputs {
		fill := func(row duckdb.Row, n int) error {
			s := &in.sales[n]
			return cmp.Or(duckdb.SetRowValue(row, 0, s.ID), duckdb.SetRowValue(row, 1, s.Amount), duckdb.SetRowValue(row, 2, s.Shop))
		}
		registered := duckdb.RegisterTableUDF(conn, in.name+"_rows", duckdb.RowTableFunction{
			BindArguments: func(map[string]any, ...any) (duckdb.RowTableSource, error) {
				return &duckTable{columns: columns, count: len(in.sales), fill: fill}, nil
			},
		})
		_, made := conn.ExecContext(ctx, fmt.Sprintf("CREATE VIEW %s_slice AS FROM %[1]s_rows(); CREATE TABLE %[1]s AS FROM %s", in.name, quoted(in.file)))
		err = errors.Join(err, registered, made)
	}
	return errors.Join(err, conn.Close())
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func typeInfo(t duckdb.Type) duckdb.TypeInfo {
	info, _ := duckdb.NewTypeInfo(t) // which fails only for types with parameters
	return info
}

type duckScalar func(int64) int64

func (duckScalar) Config() duckdb.ScalarFuncConfig {
	return duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{typeInfo(duckdb.TYPE_BIGINT)}, ResultTypeInfo: typeInfo(duckdb.TYPE_BIGINT)}
}

func (f duckScalar) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(values []driver.Value) (any, error) { return f(values[0].(int64)), nil }}
}

type duckTable struct {
	columns     []duckdb.ColumnInfo
	next, count int
	fill        func(row duckdb.Row, n int) error
}

func (t *duckTable) ColumnInfos() []duckdb.ColumnInfo { return t.columns }
func (*duckTable) Init()                              {}

func (t *duckTable) Cardinality() *duckdb.CardinalityInfo {
	return &duckdb.CardinalityInfo{Cardinality: uint(t.count), Exact: true}
}

func (t *duckTable) FillRow(row duckdb.Row) (bool, error) {
	if t.next == t.count {
		return false, nil
	}
	t.next++
	return true, t.fill(row, t.next-1)
}
