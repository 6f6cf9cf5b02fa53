package tests

import (
	"strings"
	"testing"

	"github.com/mrql/mrql"
)

// error() fails a query for the rows that reach it, and for no others, whatever the format and the rewrites.
func TestErrorIsRaisedAsWritten(t *testing.T) {
	const fails = "raised"
	underEveryTuning(t, func(t *testing.T, tuning Tuning) {
		putFile(t, "t.csv", "id,n,k\n1,5,a\n2,-3,b\n3,7,a\n4,,c\n")
		putFile(t, "u.csv", "id,w\n1,1\n3,2\n")
		mustPrint(t, Tuning{}, "SELECT t.* FROM 't.csv' t, range(20) ORDER BY id INTO 't.parquet' (row_group_size => 20)")
		for _, c := range [][2]string{
			{"SELECT DISTINCT upper(if(k = 'b', error('raised'), k)) AS a FROM t WHERE id = 1", "a\nA\n"},
			{"SELECT error('raised') AS a FROM t WHERE n > 100", "a\n"},
			{"SELECT max(id) AS a FROM t WHERE n > 0 AND CHECK", "a\n3\n"},
			{"SELECT min(if(CHECK, n, 0)) FILTER (WHERE n > 0) AS a FROM t", "a\n5\n"},
			{"SELECT error('raised') AS a FROM t GROUP BY id HAVING count(*) > 100", "a\n"},
			{"SELECT max(id) AS a FROM t JOIN 'u.csv' USING (id) WHERE CHECK", "a\n3\n"},
			{"SELECT count(*) > 0 AS a FROM (SELECT error('raised') FROM t)", "a\ntrue\n"},
			{"FROM (FROM t WHERE CHECK) JOIN 'u.csv' USING (id)", fails},
			{"FROM (FROM t WHERE CHECK) WHERE id IN (SELECT id FROM 'u.csv')", fails},
			{"FROM (FROM t WHERE CHECK) WHERE false", fails},
			{"FROM (FROM t WHERE CHECK), (FROM 'u.csv' WHERE false)", fails},
			{"FROM (FROM t WHERE CHECK) JOIN (FROM 'u.csv' WHERE w > 9) USING (id)", fails},
			{"FROM t WHERE CHECK AND id > 100", fails},
			{"FROM t WHERE CHECK AND filename = 'other'", fails},
			{"FROM t, 'u.csv' u WHERE CHECK AND t.id > 100", fails},
			{"SELECT count(CHECK) FROM t", fails},
			{"SELECT count(*) FROM t GROUP BY n, CHECK", fails},
			{"SELECT error('raised ' || n) FROM t WHERE n IS NULL", "with NULL for its message"},
		} {
			for _, path := range []string{"t.csv", "t.parquet"} {
				query := strings.NewReplacer("FROM t", "FROM '"+path+"'", "CHECK", "if(n < 0, error('raised'), true)").Replace(c[0])
				got, err := printCSV(t, mrql.Options{}, tuning, query)
				if err != nil && !strings.Contains(err.Error(), c[1]) || err == nil && got != c[1] {
					t.Errorf("%s gives %q and the error %v, want %q", query, got, err, c[1])
				}
			}
		}
	})
}
