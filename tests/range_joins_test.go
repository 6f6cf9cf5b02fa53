package tests

import "testing"

func TestRangeJoinsOfEveryTypeAgreeInLittleMemory(t *testing.T) {
	const rows = `CREATE TABLE t AS SELECT range AS id, nullif(id % 3, 2) AS k, nullif(id * 37 % 61, 7) AS x, x + id % 4 AS y,
		CASE id % 40 WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN -0.0::DOUBLE ELSE x / 4 END AS f,
		'a long prefix ' || x AS s, x::DECIMAL(38, 2) * 100000000000000000 AS wide, DATE '1990-01-01' + x::INT AS day,
		CASE WHEN id = 5 THEN 9223372036854775807 ELSE x END AS big FROM range(80);`
	script := rows
	for i, condition := range []string{
		"b.s BETWEEN a.s AND a.s || '5'",
		"b.f >= a.f AND b.f <= a.f + 0.25",
		"a.k = b.k AND b.wide >= a.wide AND b.wide <= a.wide",
		"[a.k] = [b.k] AND a.x > b.x AND a.x <= b.y",
		"a.k IS NOT DISTINCT FROM b.k AND abs(a.x - b.x) < 2",
		"b.day BETWEEN a.day - INTERVAL 1 DAY AND a.day AND a.id <> b.id",
		"a.k / 2 = b.k / 2 AND to_days(a.x::INT) >= to_days(b.x::INT) AND to_days(a.x::INT) < to_days(b.y::INT)",
		"a.k = b.k AND b.x BETWEEN a.big + 1 AND a.big + 2", // the row that overflows has no key
		"a.k = b.k AND abs(a.big - b.x) < 2",
	} {
		script += "SELECT count(*), sum(a.id), sum(b.id * (coalesce(a.id, 1) % 7)) FROM t a FULL JOIN t b ON " + condition + ";"
		script += "SELECT count(*), sum(a.id) FROM t a " + []string{"SEMI", "ANTI"}[i%2] + " JOIN t b ON " + condition + ";"
	}
	wantText(t, mustPrint(t, Tuning{Memory: 1, BatchSize: 4, Workers: 1, NoBroadcast: true}, script), mustPrint(t, Tuning{}, script))
}
