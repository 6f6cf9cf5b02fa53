package tests

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/exec/cluster"
	"github.com/mrql/mrql/internal/testing/clustertest"
	"github.com/mrql/mrql/internal/testing/s3test"
)

func isConditional(r *http.Request) bool {
	return r.Method != http.MethodGet && r.Header.Get("If-None-Match")+r.Header.Get("If-Match") != ""
}

func TestAWriteWhoseAnswerIsLostIsNoRivals(t *testing.T) {
	for _, rows := range []int{1, 9000} { // one request, and a multipart upload
		for _, rival := range []bool{false, true} {
			mock := s3test.NewMock(t, nil)
			var lost atomic.Bool
			mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if !isConditional(r) || lost.Swap(true) {
					next.ServeHTTP(w, r)
					return
				}
				if rival {
					mock.Put("a.csv", "x\n"+strings.Repeat("y", 1000)+"\n", time.Now())
				}
				next.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			})
			err := runInto(t.Context(), nil, mrql.Options{}, Tuning{}, fmt.Sprintf("SELECT repeat('x', 1000) AS x FROM range(%d) INTO 's3://bucket/a.csv'", rows))
			if rival {
				wantError(t, err, "something else made")
			} else if objects := mock.Objects(); err != nil || len(objects) != 1 || len(objects["a.csv"]) != 2+1001*rows {
				t.Errorf("%d rows gave %.20q, and the error %v", rows, objects, err)
			}
		}
	}
}

func TestServersThatDifferFromAWS(t *testing.T) {
	var deletions atomic.Int64
	for name, fault := range map[string]s3test.Fault{
		"no conditions": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if isConditional(r) {
				s3test.Refuse(w, http.StatusNotImplemented, "NotImplemented")
			} else {
				next.ServeHTTP(w, r)
			}
		},
		"Expires: 0": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			w.Header().Set("Expires", "0")
			next.ServeHTTP(w, r)
		},
		"the requester pays": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Header.Get("X-Amz-Request-Payer") != "requester" || !strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer") {
				s3test.Refuse(w, http.StatusForbidden, "AccessDenied")
			} else {
				next.ServeHTTP(w, r)
			}
		},
		"the last key of each deletion fails": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if !r.URL.Query().Has("delete") {
				next.ServeHTTP(w, r)
				return
			}
			body, _ := io.ReadAll(r.Body)
			last := regexp.MustCompile(`<Object>(<Key>[^<]*</Key>)</Object>(<Quiet>[^<]*</Quiet>)?</Delete>`).FindSubmatch(body)
			r.Body = io.NopCloser(bytes.NewReader(bytes.Replace(body, last[0], []byte("</Delete>"), 1)))
			r.Header.Del("Content-MD5")
			next.ServeHTTP(httptest.NewRecorder(), r)
			code := []string{"InternalError", "ServiceUnavailable"}[deletions.Add(1)%2]
			_, _ = fmt.Fprintf(w, "<DeleteResult><Error>%s<Code>%s</Code></Error></DeleteResult>", last[1], code)
		},
	} {
		mock := s3test.NewMock(t, nil)
		mock.SetFault(fault)
		t.Setenv("AWS_REQUEST_PAYER", "requester")
		got, err := printCSV(t, mrql.Options{}, Tuning{}, `SELECT 1 AS n INTO 's3://bucket/a.csv';
			SELECT n, range AS k FROM 's3://bucket/a.csv', range(3) PARTITION BY k INTO 's3://bucket/out/';
			SELECT 2 AS n INTO 's3://bucket/out/' OVERWRITE ALL; FROM 's3://bucket/out/'`)
		if want := map[string]string{"a.csv": "n\n1\n", "out/_SUCCESS": "", "out/part-r-00000.csv": "n\n2\n"}; got != "n\n2\n" || !maps.Equal(mock.Objects(), want) {
			t.Errorf("%s: got %q (error %v), and %q", name, got, err, mock.Objects())
		}
	}
}

func TestAnEmptyObjectMayMarkAFolder(t *testing.T) {
	s3test.NewMock(t, map[string]string{"t": "", "t/k=1": "", "t/k=1/part-00000.jsonl": `{"n": 1}`, "empty.txt": ""})
	wantText(t, mustPrint(t, Tuning{}, "FROM 's3://bucket/t'"), "n,k\n1,1\n")
	wantText(t, mustPrint(t, Tuning{}, "SELECT 2 AS n, 1 AS k PARTITION BY k INTO 's3://bucket/t/' OVERWRITE; FROM 's3://bucket/t*'"), "n,k\n2,1\n")
	wantText(t, mustPrint(t, Tuning{}, "SELECT COUNT(*) AS n FROM 's3://bucket/empty.txt'"), "n\n0\n")
}

func TestPartitionsThatAreRuledOutAreNotFetched(t *testing.T) {
	for _, format := range []string{"csv", "jsonl", "parquet", "avro"} {
		mock := s3test.NewMock(t, nil)
		mustPrint(t, Tuning{}, "SELECT range AS day, range * 10 AS n FROM range(1, 6) PARTITION BY day INTO 's3://bucket/t/' (format => '"+format+"')")
		newest := "t/day=5/part-r-00000." + format
		mock.Put(newest, mock.Objects()[newest], time.Now().Add(time.Hour))
		mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if strings.Contains(r.URL.Path, "day=1/") || strings.Contains(r.URL.Path, "day=3/") {
				s3test.Refuse(w, http.StatusForbidden, "InvalidObjectState")
			} else {
				next.ServeHTTP(w, r)
			}
		})
		mock.Requests()
		for query, want := range map[string]string{
			"FROM t WHERE day % 2 = 0":                                          "n,day\n20,2\n40,4\n",
			"SELECT COUNT(*) AS n FROM t WHERE day = 2":                         "n\n1\n",
			"FROM t WHERE day > 9":                                              "n,day\n",
			"SELECT a.n + b.n AS n FROM t a, t b WHERE a.day = 2 AND b.day = 5": "n\n70\n",
			"PIVOT (FROM t WHERE day IN (2, 4)) ON day USING SUM(n)":            "\"2\",\"4\"\n20,40\n",
		} {
			for _, tuning := range []Tuning{{}, ClusterTunings[0]} {
				wantText(t, mustPrint(t, tuning, strings.ReplaceAll(query, " t ", " 's3://bucket/t/' ")), want)
			}
		}
		if requests := strings.Join(mock.Requests(), "\n"); strings.Contains(requests, "day=1/") || strings.Contains(requests, "day=3/") {
			t.Errorf("%s: requested\n%s", format, requests)
		}
		wantError(t, runInto(t.Context(), nil, mrql.Options{}, Tuning{}, "FROM 's3://bucket/t/' WHERE day < 3"), "it is archived")
	}
}

func TestPartitionsThatAreRuledOutHaveASayOrANotice(t *testing.T) {
	t.Chdir(t.TempDir())
	objects := map[string]string{"t/day=100/a.csv": "n,old\n1.5,x\n"}
	for day := 101; day < 400; day++ {
		objects[fmt.Sprintf("t/day=%d/a.csv", day)] = "n\n2\n"
	}
	for path, text := range objects {
		putFile(t, path, text)
	}
	s3test.NewMock(t, objects)
	wantText(t, mustPrint(t, Tuning{}, "FROM 't/' WHERE day = 101"), "n,old,day\n2.0,,101\n")
	wantText(t, mustPrint(t, Tuning{}, "FROM 's3://bucket/t/' WHERE day = 101"), "n,day\n2,101\n")
	for query, want := range map[string]string{
		"FROM 't/' WHERE day = 101":                             "",
		"SELECT old FROM 's3://bucket/t/' WHERE day = 101":      "",
		"SELECT count(*) FROM 's3://bucket/t/' WHERE day = 101": "",
		"FROM 's3://bucket/t/' WHERE day = 101":                 "the columns and types of 's3://bucket/t/' come from only the objects that are fetched, not from all its partitions",
	} {
		told := ""
		noError(t, runInto(t.Context(), nil, mrql.Options{Notice: func(notice string) { told += notice }}, Tuning{}, query))
		wantText(t, told, want)
	}
}

func TestAnArchivedNewestObjectIsPassedOver(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"t/day=1/a.csv": "n\n1\n"})
	mock.Put("t/day=2/a.csv", "n\n2\n", time.Now().Add(time.Hour))
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "day=2/") {
			s3test.Refuse(w, http.StatusForbidden, "InvalidObjectState")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	wantText(t, mustPrint(t, Tuning{}, "FROM 's3://bucket/t/' WHERE day = 1"), "n,day\n1,1\n")
}

func TestEachUseOfAPartitionedTableGetsItsFiles(t *testing.T) {
	for _, format := range []string{"csv", "jsonl", "parquet", "avro"} {
		mock := s3test.NewMock(t, nil)
		mustPrint(t, Tuning{}, "SELECT range AS day, range * 10 AS n FROM range(1, 6) PARTITION BY day INTO 's3://bucket/t/' (format => '"+format+"')")
		mock.Put("t/day=6/part-r-00000."+format, "", time.Now())
		for query, want := range map[string]string{
			"SELECT (SELECT COUNT(*) FROM t ) AS a, (SELECT MIN(n) FROM t ) AS b, n FROM t WHERE day = 2": "a,b,n\n5,10,20\n",
			"SELECT n FROM t WHERE day = 2 UNION ALL (SELECT n FROM t ORDER BY n LIMIT 1)":                "n\n20\n10\n",
			"FROM t WHERE day = 6": "n,day\n",
		} {
			wantText(t, mustPrint(t, Tuning{}, strings.ReplaceAll(query, " t ", " 's3://bucket/t/' ")), want)
		}
	}
}

func TestAColumnOfOnlySomePartitionsIsFound(t *testing.T) {
	s3test.NewMock(t, map[string]string{"t/day=1/a.csv": "n,old\n1.5,x\n", "t/day=2/a.csv": "n\n2\n"})
	for query, want := range map[string]string{
		"FROM @":                               "n,old,day\n1.5,x,1\n2.0,,2\n",
		"FROM @ LIMIT 0":                       "n,old,day\n",
		"FROM @ WHERE day = 1":                 "n,old,day\n1.5,x,1\n",
		"SELECT day, old FROM @ WHERE day = 2": "day,old\n2,\n",
		"SELECT column_name FROM (DESCRIBE FROM @), @ WHERE day = 2":                                "column_name\nn\nold\nday\n",
		"SELECT COUNT(*) AS n FROM @ NATURAL JOIN (SELECT 2 AS n, 'y' AS old) WHERE day = 2":        "n\n0\n",
		"SELECT (SELECT COUNT(*) FROM @ WHERE day = 2 AND old = 'y') AS n FROM (SELECT 'y' AS old)": "n\n0\n",
		"SELECT column_name FROM (DESCRIBE FROM @)":                                                 "column_name\nn\nold\nday\n",
	} {
		wantText(t, mustPrint(t, Tuning{}, strings.ReplaceAll(query, "@", "'s3://bucket/t/'")), want)
	}
}

func TestAClusterRetriesATaskAfterAPassingFault(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"a.csv": "n\n1\n"})
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	for _, method := range []string{http.MethodGet, http.MethodPut} {
		var requests atomic.Int64
		mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			// The first read is the planner's.
			if r.Method == method && (r.Header.Get("Range") != "" || strings.Contains(r.URL.Path, "scratch")) && requests.Add(1) == map[string]int64{"GET": 2, "PUT": 1}[method] {
				s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
			} else {
				next.ServeHTTP(w, r)
			}
		})
		mustPrint(t, ClusterTunings[0], "FROM 's3://bucket/a.csv' INTO 's3://bucket/b.csv' OVERWRITE")
		if objects := mock.Objects(); len(objects) != 2 || objects["b.csv"] != "n\n1\n" || requests.Load() < 2 {
			t.Errorf("%s: got %q after %d requests", method, objects, requests.Load())
		}
	}
}

func TestTasksRenewCredentials(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"a.csv": "n\n1\n"})
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	var valid atomic.Value
	valid.Store("FIRST")
	t.Setenv("AWS_ENDPOINT_URL_STS", serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>%s</AccessKeyId>
			<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`,
			valid.Load(), time.Now().Add(time.Minute).UTC().Format(time.RFC3339))
	}))
	putFile(t, os.Getenv("HOME")+"/token", "token")
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", os.Getenv("HOME")+"/token")
	t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::1:role/r")
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), valid.Load().(string)) {
			next.ServeHTTP(w, r)
		} else {
			s3test.Refuse(w, http.StatusBadRequest, "ExpiredToken")
		}
	})
	// The keys expire once the job has been sent.
	tuning := Tuning{Backend: &clustertest.Backend{Slots: 1, Before: func(job cluster.Job) { valid.Store(fmt.Sprint("JOB", job.Number)) }}}
	wantText(t, mustPrint(t, tuning, "FROM 's3://bucket/a.csv'"), "n\n1\n")
}
