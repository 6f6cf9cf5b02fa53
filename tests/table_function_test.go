package tests

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"
	"testing"

	"github.com/mrql/mrql"
)

type piece struct {
	Text string `json:"part"`
	At   int
}

func pieces(_ context.Context, args struct{ Text, Separator string }) iter.Seq2[piece, error] {
	return func(yield func(piece, error) bool) {
		for i, text := range strings.Split(args.Text, args.Separator) {
			switch {
			case text == "fail":
				yield(piece{}, io.ErrNoProgress)
				return
			case text == "panic":
				panic("no pieces today")
			case text != "" && !yield(piece{text, i}, nil):
				return
			}
		}
	}
}

func countFrom(_ context.Context, first int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for n := first; yield(n, nil); n++ {
		}
	}
}

func TestTableFunctions(t *testing.T) {
	underEveryTuning(t, func(t *testing.T, tuning Tuning) {
		s := newTunedSession(t, tuning)
		noError(t, errors.Join(s.AddFunction("parts_of", mrql.TableFunc(pieces)), s.AddFunction("count_from", mrql.TableFunc(countFrom))))
		wantRows(t, s, "a,0;b,2", "FROM parts_of(?, ',')", "a,,b")
		wantRows(t, s, "5;6", "SELECT value FROM count_from(?) LIMIT 2", mrql.Untyped("5"))
		wantRows(t, s, "a,c;b,d", `SELECT x.part, y.part FROM parts_of('a b', ' ') x JOIN parts_of('c d', ' ') y USING ("at") ORDER BY 1`)
		wantRows(t, s, "4", "SELECT count(*) FROM parts_of('a b', ' ') x, parts_of('a b', ' ') y")
		wantRows(t, s, "", "FROM parts_of(NULL, ' ')")
		wantRows(t, s, "a,0,1;b,2,2", "FROM parts_of('a,,b', ',') WITH ORDINALITY")
		const lines = "(VALUES (1, 'a b'), (2, ''), (3, NULL), (4, 'c')) t(n, line)"
		wantRows(t, s, "1,a;1,b;4,c", "SELECT n, part FROM "+lines+", parts_of(line, ' ')")
		wantRows(t, s, "1,a;1,b;2,NULL;3,NULL;4,c", "SELECT n, p.part FROM "+lines+" LEFT JOIN LATERAL parts_of(line, ' ') p ON true ORDER BY ALL")
		wantRows(t, s, "a;b", "SELECT part FROM parts_of((SELECT 'a b'), ' ')")
	})
}

func TestFaultsOfTableFunctions(t *testing.T) {
	s := newSession(t, mrql.Options{})
	noError(t, s.AddFunction("parts_of", mrql.TableFunc(pieces)))
	for _, query := range []string{"FROM parts_of(?, ' ')", "FROM range(2), parts_of(? || ' ' || range, ' ')"} {
		if err := queryError(t, s, query, "a fail"); !errors.Is(err, io.ErrNoProgress) {
			t.Errorf("%s: got %v, want the function's error", query, err)
		}
		wantError(t, queryError(t, s, query, "a panic"), "parts_of panicked: no pieces today")
	}
	wantError(t, queryError(t, s, "FROM parts_of('a')"), "parts_of(VARCHAR, VARCHAR)")
	wantError(t, queryError(t, s, "FROM parts_of('a', ' ', most => 1)"), "most")
	wantError(t, s.AddFunction("read_csv", mrql.TableFunc(pieces)), "already a function")
}

func TestAFunctionGetsTheContextOfItsQuery(t *testing.T) {
	type userKey struct{}
	s := newSession(t, mrql.Options{})
	noError(t, s.AddFunction("asker", mrql.FuncContext(func(ctx context.Context, _ struct{}) (string, error) {
		user, _ := ctx.Value(userKey{}).(string)
		return user, nil
	})))
	noError(t, s.Exec(t.Context(), nil, "CREATE VIEW mine AS SELECT asker() || range FROM range(2)"))
	for _, user := range []string{"ann", "bo"} {
		if got, err := rowsText(s.Query(context.WithValue(t.Context(), userKey{}, user), "FROM mine")); got != user+"0;"+user+"1" {
			t.Errorf("%s got %q (error %v)", user, got, err)
		}
	}
}
