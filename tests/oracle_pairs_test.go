package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// pairTables makes l and r, with many NULLs, and a key k that repeats often enough to be searched within.
func pairTables(r *rand.Rand) (setup string) {
	for _, name := range []string{"l", "r"} {
		number := func(values int) string {
			if r.IntN(6) == 0 {
				return "NULL::BIGINT"
			}
			return fmt.Sprint(r.IntN(values), "::BIGINT")
		}
		var rows []string
		for id := range 40 + r.IntN(20) {
			list := []string{"NULL::BIGINT[]", "[]::BIGINT[]", "[" + number(30) + "]", "[" + number(9) + ", " + number(9) + ", " + number(30) + "]"}[r.IntN(4)]
			rows = append(rows, fmt.Sprintf("(%d, %s, %s, %s, %s, %s)", id, number(2), number(30), number(9), number(60), list))
		}
		setup += fmt.Sprintf(`CREATE VIEW %s AS SELECT *, 'x' || a AS s, c::DOUBLE / 10 AS f, b * 0.5 AS m, DATE '2026-01-01' + c::INTEGER AS d,
			TIMESTAMP '2026-01-01' + to_hours(c) AS t FROM (VALUES %s) v(id, k, a, b, c, list);`, name, strings.Join(rows, ", "))
	}
	return setup
}

type pairGenerator struct{ *rand.Rand }

func (g pairGenerator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill replaces A and B by the two tables in either order, # by columns of integers, and ~ by comparisons.
func (g pairGenerator) fill(text string) string {
	tables := g.pick("lr", "rl")
	text = strings.NewReplacer("A.", tables[:1]+".", "B.", tables[1:]+".").Replace(text)
	for strings.ContainsAny(text, "#~") {
		text = strings.Replace(strings.Replace(text, "#", g.pick("a", "b", "c"), 1), "~", g.pick("<", "<=", ">", ">="), 1)
	}
	return text
}

func (g pairGenerator) condition(depth int) string {
	if depth > 0 {
		parts := make([]string, 2+g.IntN(2))
		for i := range parts {
			parts[i] = g.condition(g.IntN(depth))
		}
		return "(" + strings.Join(parts, g.pick(" OR ", " OR ", " AND ")) + ")"
	}
	return g.fill(g.pick("A.# = B.#", "A.# = B.#", "A.k = B.k", "A.s = B.s", "A.m = B.#", "A.# + 1 = B.#", "A.# IS NOT DISTINCT FROM B.#", "A.# IN (B.a, B.b)",
		"A.# IS NULL", "A.# ~ 5", "A.# ~ B.#", "A.# <> B.#", "A.c BETWEEN B.# AND B.c + 2", "list_contains(A.list, B.#)", "abs(A.# - B.#) ~ 2", "abs(A.c - B.m) <= B.k",
		"A.# - B.# ~ 1.5", "3 ~ A.d - B.d", "abs(A.f - B.f) ~ 0.3", "A.f - B.f ~ 0.1", "A.t - B.t ~ INTERVAL 26 HOUR"))
}

func (g pairGenerator) query() string {
	on := g.pick("", "", "l.k = r.k AND ") + g.condition(g.IntN(3))
	running := g.fill(g.pick("", "l.k = r.k AND ", "l.k IS NOT DISTINCT FROM r.k AND ") + g.pick("A.# ~ B.#", "A.s ~ B.s", "A.m ~ B.#"))
	call := g.fill(g.pick("count(*)", "count(r.#)", "sum(r.#)::BIGINT", "min(r.s)", "max(r.#)", "round(avg(r.#), 6)", "count(*) FILTER (r.# ~ 5)", "sum(coalesce(r.#, 1))::BIGINT"))
	var operands, values, equal []string
	for range 2 + g.IntN(4) {
		operand, value := g.fill("l.#"), g.fill("r.#")
		operands, values, equal = append(operands, operand), append(values, value), append(equal, operand+" = "+value)
	}
	some := g.fill(g.pick("r.id < 9", "r.# ~ 5", "r.k = l.k"))
	switch g.IntN(8) {
	case 0, 1:
		return "SELECT l.id, r.id FROM l " + g.pick("", "LEFT", "RIGHT", "FULL") + " JOIN r ON " + on
	case 2:
		return "SELECT l.id FROM l " + g.pick("SEMI", "ANTI") + " JOIN r ON " + on
	case 3:
		return "SELECT id, " + g.pick("EXISTS (FROM r", "(SELECT "+call+" FROM r") + " WHERE " + on + ") FROM l"
	case 4:
		return "SELECT id, (SELECT " + call + " FROM r WHERE " + running + ") FROM l"
	case 5:
		return "SELECT " + g.pick("l.id, ", "l.b, ", "") + call + " FROM l " + g.pick("", "LEFT") + " JOIN r ON " + running + " GROUP BY ALL"
	case 6:
		return fmt.Sprintf("SELECT id, (SELECT r.id FROM r WHERE (r.id = l.a AND l.k = 0 OR r.id = l.b AND l.k = 1) AND %s) FROM l", g.condition(0))
	}
	// DuckDB gives NULL for more rows than the standard does, so it gets the definition.
	all := strings.Join(equal, " AND ")
	return fmt.Sprintf("SELECT id, (%s) IN (SELECT %s FROM r WHERE %s) FROM l|", strings.Join(operands, ", "), strings.Join(values, ", "), some) +
		fmt.Sprintf("SELECT l.id, [false, NULL, true][max(CASE WHEN (%s) IS NOT TRUE OR NOT (%s) THEN 1 WHEN %[2]s THEN 3 ELSE 2 END)] FROM l, r GROUP BY l.id", some, all)
}

// Other random queries seldom have enough rows for a join without a plain key to search them.
func TestRandomQueriesOfPairs(t *testing.T) {
	for seed := *oracleSeed; seed < *oracleSeed+*oracleSeeds; seed++ {
		g := pairGenerator{rand.New(rand.NewPCG(seed, 1))}
		setup, ours, theirs := pairTables(g.Rand), []string(nil), []string(nil)
		for range 50 {
			forms := strings.Split(g.query(), "|")
			ours, theirs = append(ours, forms[0]), append(theirs, forms[len(forms)-1])
		}
		tunings := slices.Concat(Tunings, ClusterTunings[:1])
		sessions, anyCost := oracleSessions(t, setup, tunings), slices.IndexFunc(Tunings, func(t Tuning) bool { return t.AnyCost })
		for i, want := range oracleAskDuckDB(t, setup+"PRAGMA disable_optimizer;", theirs) {
			if want.err != nil {
				t.Logf("DuckDB refuses %s: %v", theirs[i], want.err)
				continue
			}
			for _, tuning := range []int{anyCost, i % len(tunings)} {
				if got := oracleAskMrql(sessions[tuning], ours[i]); !got.agrees(want, false) {
					t.Errorf("seed %d, %s: %s\nmrql:   %s\nDuckDB: %s", seed, tunings[tuning].Name, ours[i], got, want)
				}
			}
		}
	}
}
