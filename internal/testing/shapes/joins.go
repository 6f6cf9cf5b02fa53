package shapes

// joinJobs have two sides of which neither fits, and no key that divides them.
func joinJobs() []Job {
	// Each number below the count is the i of one row, in no order.
	const rows = "CREATE VIEW t AS SELECT range * 7919 % ${1000000} AS i, i + 1 AS j, i // 1000000000 AS k, nullif(k, 0) AS n FROM range(${1000000}); SELECT count(*) FROM t a "
	job := func(name, join, want string) Job { return Job{Name: "ranges-" + name, SQL: rows + join, Want: want} }
	return []Job{
		job("band", "JOIN t b ON b.i BETWEEN a.i AND a.j - 1", "${1000000}"),
		job("interval", "JOIN t b ON a.i >= b.i AND a.i < b.j", "${1000000}"),
		job("full", "FULL JOIN t b ON 2 * a.i >= b.i AND 2 * a.i < b.j", "${1500000}"),
		job("difference", "JOIN t b ON abs(a.i - b.i) < 1", "${1000000}"),
		job("exists", "WHERE NOT EXISTS (FROM t b WHERE b.i > a.i AND b.j <> a.i)", "1"),
		job("scalar", "WHERE j = (SELECT b.j FROM t b WHERE b.i BETWEEN a.i AND a.j - 1)", "${1000000}"),
		job("key-interval", "LEFT JOIN t b ON a.k = b.k AND a.i >= b.i AND a.i < b.j", "${1000000}"),
		job("key-asof", "ASOF JOIN t b ON a.k = b.k AND a.i >= b.i WHERE a.j * b.j > 0", "${1000000}"),
		job("key-semi", "SEMI JOIN t b ON a.k = b.k AND a.i + b.i >= 0", "${1000000}"),
		job("key-null", "FULL JOIN t b ON a.n = b.n AND a.i <> b.i", "${2000000}"),
		{
			Name: "ranges-long", Inputs: []Input{longRows()}, Want: "${2000},100000",
			SQL: "SELECT count(*), max(strlen(greatest(a.s, b.s))) FROM 'long.csv' a JOIN 'long.csv' b ON b.id BETWEEN a.id AND a.id",
		},
	}
}
