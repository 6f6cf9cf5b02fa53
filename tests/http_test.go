package tests

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mrql/mrql"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func sendRanges(w http.ResponseWriter, r *http.Request, etag, content string) {
	w.Header().Set("ETag", etag)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func TestFileURLs(t *testing.T) {
	folder := "/" + strings.TrimPrefix(filepath.ToSlash(t.TempDir()), "/")
	script := "SELECT 1 AS n INTO 'file://@/a %20.csv'; SELECT SUM(n) AS n FROM read_csv(['file:@/a %20.csv', 'FILE://localhost@/*.{csv,tsv}'])"
	wantText(t, mustPrint(t, Tuning{}, strings.ReplaceAll(script, "@", folder)), "n\n2\n")
}

func TestEveryKindOfWebServerGivesTheSameRows(t *testing.T) {
	t.Chdir(t.TempDir())
	mustPrint(t, Tuning{}, "CREATE VIEW v AS SELECT range AS n FROM range(30000); FROM v INTO 'é 1%.csv'; FROM v INTO 'a.parquet'; FROM v INTO 'a.jsonl.gz'")
	var requests atomic.Int64
	for kind, send := range map[string]func(w http.ResponseWriter, r *http.Request, content string){
		"ranges":       func(w http.ResponseWriter, r *http.Request, content string) { sendRanges(w, r, `"1"`, content) },
		"no validator": func(w http.ResponseWriter, r *http.Request, content string) { sendRanges(w, r, "", content) },
		"only a time": func(w http.ResponseWriter, r *http.Request, content string) {
			http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader(content))
		},
		"no ranges or length": func(w http.ResponseWriter, _ *http.Request, content string) { _, _ = io.WriteString(w, content) },
		"gzip encoding": func(w http.ResponseWriter, r *http.Request, content string) {
			var packed bytes.Buffer
			z := gzip.NewWriter(&packed)
			_, _ = io.WriteString(z, content)
			_ = z.Close()
			w.Header().Set("Content-Encoding", "gzip")
			sendRanges(w, r, `"1"`, packed.String())
		},
		"short ranges": func(w http.ResponseWriter, r *http.Request, content string) {
			var first, last int
			_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last)
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, min(last, first+8<<10)))
			sendRanges(w, r, `"1"`, content)
		},
		"redirect": func(w http.ResponseWriter, r *http.Request, content string) {
			if r.URL.RawQuery != "moved" {
				http.Redirect(w, r, r.URL.EscapedPath()+"?moved", http.StatusFound)
			} else if r.Referer() == "" {
				sendRanges(w, r, `W/"1"`, content)
			}
		},
		"busy at first": func(w http.ResponseWriter, r *http.Request, content string) {
			if requests.Add(1) <= 2 {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else {
				sendRanges(w, r, `"1"`, content)
			}
		},
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			content, _ := os.ReadFile(r.URL.Path[1:])
			send(w, r, string(content))
		})
		for _, name := range []string{"é 1%.csv", "a.parquet?v=[1]", "a.jsonl.gz?to=a/*.csv"} {
			got, err := printCSV(t, mrql.Options{}, Tuning{}, fmt.Sprintf("SELECT SUM(n) AS n FROM '%s/%s'", url, name))
			if got != "n\n449985000\n" || err != nil {
				t.Errorf("%s, %s: got %q (error %v)", kind, name, got, err)
			}
		}
	}
}

func TestAWebServersFaultsAreErrors(t *testing.T) {
	content := "n\n" + strings.Repeat("1234567\n", 20_000)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/changed.csv":
			sendRanges(w, r, fmt.Sprintf(`"%t"`, strings.HasPrefix(r.Header.Get("Range"), "bytes=0-")), content)
		case "/cut.csv":
			_, _ = io.WriteString(w, content)
			panic(http.ErrAbortHandler)
		case "/brotli.csv":
			w.Header().Set("Content-Encoding", "br")
		case "/loop.csv":
			http.Redirect(w, r, "/loop.csv", http.StatusFound)
		case "/file.csv":
			http.Redirect(w, r, "file:///a.csv", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
	for name, want := range map[string]string{
		"changed.csv": "it was replaced by another file", "cut.csv": "broke off", "brotli.csv": "the encoding br",
		"loop.csv": "more than 10 times", "file.csv": "from http:// to file://", "*.csv": "answered 404 Not Found",
	} {
		wantError(t, runInto(t.Context(), nil, mrql.Options{}, Tuning{}, fmt.Sprintf("SELECT SUM(n) FROM '%s/%s'", url, name)), want)
	}
	wantError(t, runInto(t.Context(), nil, mrql.Options{}, Tuning{}, "SELECT 1 INTO '"+url+"/a.csv'"), "can only be read")
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	wantError(t, runInto(t.Context(), nil, mrql.Options{}, Tuning{}, "FROM '"+untrusted.URL+"/a.csv'"), "certificate")
}

func TestAnEmptyFileOnAWebServer(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") != "" {
			w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
		}
	})
	wantText(t, mustPrint(t, Tuning{}, "SELECT COUNT(*) AS n FROM '"+url+"/a.txt'"), "n\n0\n")
}

func TestCredentialsInAURLAreSentAndNeverShown(t *testing.T) {
	plain := serve(t, func(w http.ResponseWriter, r *http.Request) {
		key, known := strings.CutPrefix(r.FormValue("api_key"), "hidden")
		if _, password, _ := r.BasicAuth(); password != "hidden/" || !known {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		sendRanges(w, r, `"1"`, "n\n"+key+"\n")
	})
	url := strings.Replace(plain, "://", "://me:hidden%2F@", 1) + "/a?page=1&api_key="
	shown := plain + "/a?page=1&api_key=***"
	for _, tuning := range []Tuning{{}, ClusterTunings[0]} {
		got := mustPrint(t, tuning, fmt.Sprintf("SELECT n, filename FROM read_csv(['%shidden1', '%[1]shidden22'])", url))
		wantText(t, got, fmt.Sprintf("n,filename\n1,%s\n22,%[1]s#2\n", shown))
	}
	s := newSession(t, mrql.Options{})
	noError(t, s.AddTable("", url+"hidden3"))
	wantRows(t, s, "3", "FROM a")
	all := fmt.Sprint(s.Tables(), s.AddTable("", url+"hidden4"))
	for _, query := range []string{"FROM '@wrong-hidden'", "EXPLAIN FROM '@hidden1'", "SELECT m FROM '@hidden1'", "FROM read_parquet('@hidden1')", "FROM '@hidden1,2,3'", "SELECT 1 INTO '@hidden'"} {
		all += report(t, mrql.Options{}, strings.ReplaceAll(query, "@", url))
	}
	if strings.Contains(all, "hidden") || !strings.Contains(all, "403 Forbidden") {
		t.Error(all)
	}
}
