package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// keyedSteps returns some groupings, windows and joins, one above the other, that each use some of the keys a and b.
func (g *oracleGenerator) keyedSteps() string {
	g.names, g.budget, g.greedy, g.with = 0, 0, false, nil
	table := func() string {
		from, s := g.table(nil)
		s.flat = true
		return fmt.Sprintf("SELECT (%s)::BIGINT %% 5 AS a, (%s)::BIGINT %% 3 AS b, (%s)::BIGINT %% 100 AS v FROM %s", g.expr(s, oracleInt, 0), g.expr(s, oracleInt, 0), g.expr(s, oracleInt, 0), from)
	}
	query, other := table(), table()
	for range 2 + g.IntN(5) {
		keys := g.pick("a", "a", "b", "a, b", "b, a", "a % 2", "a, b % 2")
		join := fmt.Sprintf("(%s) l %s JOIN (%s) r ON l.a %s r.a", query, g.pick("", "", "LEFT", "RIGHT", "FULL"), other, g.pick("=", "=", "IS NOT DISTINCT FROM"))
		query = g.pick(
			fmt.Sprintf("SELECT a, b, sum(v)::BIGINT %% 100 AS v FROM (%s) GROUP BY a, b", query),
			fmt.Sprintf("SELECT a, count(*) %% 3 AS b, (min(v) + max(v) + count(v)) %% 100 AS v FROM (%s) GROUP BY a", query),
			fmt.Sprintf("SELECT a, b, (sum(v) OVER (PARTITION BY %s ORDER BY v %s))::BIGINT %% 100 AS v FROM (%s)", keys, g.pick("ASC", "DESC"), query),
			fmt.Sprintf("SELECT a, b, count(v) OVER (PARTITION BY %s) %% 100 AS v FROM (%s) %s", keys, query, g.pick("", "WHERE v <> 1")),
			fmt.Sprintf("SELECT DISTINCT %s.a, %s.b, (l.v + r.v) %% 4 AS v FROM %s", g.pick("l", "r"), g.pick("l", "r"), join),
			fmt.Sprintf("SELECT %s, v FROM (%s)", g.pick("b AS a, a AS b", "a % 3 AS a, b"), query),
		)
	}
	return query
}

// Other random queries seldom group by the keys of the step before, or join one table twice in the same way.
func TestRandomQueriesThatReuseShufflesAndBroadcasts(t *testing.T) {
	tunings := slices.Concat(Tunings[:1], Tunings[3:6], ClusterTunings[:2])
	for seed := *oracleSeed; seed < *oracleSeed+*oracleSeeds; seed++ {
		g := oracleGenerator{Rand: rand.New(rand.NewPCG(seed, 2))}
		ourSetup, theirSetup := oracleTables(t, g.Rand)
		queries := make([]string, oracleQueriesPerSeed/5)
		for i := range queries {
			queries[i] = g.keyedSteps()
		}
		sessions, reused := oracleSessions(t, ourSetup, tunings), 0
		for i, want := range oracleAskDuckDB(t, theirSetup+"PRAGMA disable_optimizer;", queries) {
			for _, which := range []int{0, 1 + i%(len(sessions)-1)} {
				if got := oracleAskMrql(sessions[which], queries[i]); want.err != nil || !got.agrees(want, false) {
					t.Errorf("seed %d, %s: %s\nmrql:   %s\nDuckDB: %s", seed, tunings[which].Name, queries[i], got, want)
				}
			}
			reused += strings.Count(fmt.Sprint(oracleAskMrql(sessions[0], "EXPLAIN "+queries[i]).rows), "within the partitions")
		}
		if t.Logf("seed %d: %d stages need no shuffle", seed, reused); reused == 0 {
			t.Error("too few for the test to mean much")
		}
	}
}
