package s3_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/testing/s3test"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/s3"
)

const url = "s3://bucket/key"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func noise(size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return string(content)
}

func holding(t *testing.T, content string) (*s3test.Mock, *s3.Store, storage.Reader) {
	t.Helper()
	mock := s3test.NewMock(t, map[string]string{"key": content})
	mock.Settings.Attempts = 4
	store := s3.New(mock.Settings, 256<<20)
	object, err := store.Stat(t.Context(), url)
	check(t, err)
	mock.Requests()
	reader := store.Open(t.Context(), object)[0]
	t.Cleanup(reader.Close)
	return mock, store, reader
}

// half sends only the first half of an answer, and then calls end.
func half(w http.ResponseWriter, r *http.Request, mock http.Handler, end func()) {
	answer := httptest.NewRecorder()
	mock.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
	w.(http.Flusher).Flush()
	end()
	panic(http.ErrAbortHandler)
}

func TestSmallReadsMakeFewRequestsInBoundedMemory(t *testing.T) {
	content := noise(30 << 20)
	mock, store, reader := holding(t, content)
	piece := make([]byte, 4096)
	for at := 0; at < len(content); at += len(piece) {
		if check(t, fill(ranges(reader, storage.Sequential), piece, int64(at))); string(piece) != content[at:at+len(piece)] {
			t.Fatalf("wrong bytes at %d", at)
		}
		if store.Cached() > 32<<20 {
			t.Fatalf("the cache holds %d bytes", store.Cached())
		}
	}
	// The first 4 MB take three, and the other 26 take seven.
	if requests := mock.Requests(); len(requests) != 10 {
		t.Errorf("requested %q", requests)
	}
	if reader.Close(); store.Cached() != 0 {
		t.Errorf("the cache still holds %d bytes", store.Cached())
	}
}

func TestBlocksThatWereReadAreFreedThoughThereIsRoom(t *testing.T) {
	mock, _, small := holding(t, strings.Repeat("x", 40<<20))
	store := s3.New(mock.Settings, 1<<40)
	reader, piece := store.Open(t.Context(), small.Info())[0], make([]byte, 1<<20)
	for at := int64(0); at < reader.Info().Size; at += int64(len(piece)) {
		check(t, fill(ranges(reader, storage.Sequential), piece, at))
	}
	if store.Cached() > 21<<20 {
		t.Errorf("the cache holds %d bytes", store.Cached())
	}
}

func TestLittleMemoryGivesSmallBlocks(t *testing.T) {
	content := noise(9 << 20)
	mock, _, held := holding(t, content)
	store := s3.New(mock.Settings, 64<<20)
	cursor, piece := ranges(store.Open(t.Context(), held.Info())[0], storage.Sequential), make([]byte, 1<<19)
	for at := 0; at < len(content); at += len(piece) {
		if check(t, fill(cursor, piece, int64(at))); string(piece) != content[at:at+len(piece)] || store.Cached() > 4<<20 {
			t.Fatalf("at %d the bytes differ, or the cache holds %d", at, store.Cached())
		}
	}
	if requests := mock.Requests(); len(requests) != 10 {
		t.Errorf("requested %q", requests)
	}
}

func TestObjectsThatAreReadSideBySideAreFetchedOnce(t *testing.T) {
	content, stored := noise(4<<20), map[string]string{}
	for i := range 6 {
		stored[fmt.Sprint(i)] = content
	}
	mock := s3test.NewMock(t, stored)
	store := s3.New(mock.Settings, 0) // with room for four small blocks
	objects, err := store.ListObjects(t.Context(), "s3://bucket/", s3.Everything)
	check(t, err)
	var cursors []storage.Handle
	for _, reader := range store.Open(t.Context(), objects...) {
		cursors = append(cursors, ranges(reader, storage.Sequential))
	}
	piece := make([]byte, 512<<10)
	for at := 0; at < len(content); at += len(piece) {
		for _, cursor := range cursors {
			if check(t, fill(cursor, piece, int64(at))); string(piece) != content[at:at+len(piece)] {
				t.Fatalf("got other bytes at %d", at)
			}
		}
	}
	// The start of an object is also fetched ahead from the end of the one before.
	asked := slices.DeleteFunc(mock.Requests(), func(r string) bool { return strings.Contains(r, "=0-") || strings.Contains(r, "=65536-") })
	if slices.Sort(asked); len(slices.Compact(slices.Clone(asked))) != len(asked) {
		t.Errorf("requested %q", asked)
	}
}

func TestAnyReadGivesTheObjectsBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 64 << 10, 64<<10 + 1, 100 << 10, 330 << 10, 1<<20 + 1, 5 << 20} {
		content := noise(size)
		_, _, reader := holding(t, content)
		for i := range 60 {
			length := 1 + random.IntN(min(size, 1<<random.IntN(20)))
			at := []int{0, size - length, random.IntN(size - length + 1)}[random.IntN(3)]
			piece := make([]byte, length)
			if check(t, fill(ranges(reader, storage.Access(i%3)), piece, int64(at))); string(piece) != content[at:at+length] {
				t.Fatalf("wrong bytes in %d from %d of %d", length, at, size)
			}
		}
	}
}

func TestTheNextObjectsAreFetchedAtTheSameTime(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"a": "1", "b": "2", "c": "3"})
	store := s3.New(mock.Settings, 0)
	objects, err := store.ListObjects(t.Context(), "s3://bucket/", s3.Everything)
	check(t, err)
	var arrived atomic.Int32
	all := make(chan struct{})
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		if arrived.Add(1) == 3 {
			close(all)
		}
		select {
		case <-all:
			mock.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	check(t, fill(ranges(store.Open(ctx, objects...)[0], storage.Sampling), make([]byte, 1), 0))
}

// hurriedAttempts outlast a slow machine, where any attempt may miss a short timeout.
const hurriedAttempts = 300

func TestAReadGoesOnAfterFaults(t *testing.T) {
	s3.Hurry(t)
	content := noise(1000)
	mock, _, held := holding(t, content)
	mock.Settings.Attempts = hurriedAttempts
	reader := s3.New(mock.Settings, 0).Open(t.Context(), held.Info())[0]
	defer reader.Close()
	var refused atomic.Bool
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		switch span := r.Header.Get("Range"); {
		case !refused.Swap(true):
			s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
		case span == "bytes=0-999":
			half(w, r, mock, func() {})
		case span == "bytes=500-999":
			half(w, r, mock, func() { <-r.Context().Done() })
		default:
			mock.ServeHTTP(w, r)
		}
	})
	got := make([]byte, len(content))
	check(t, fill(ranges(reader, storage.Sequential), got, 0))
	if string(got) != content {
		t.Errorf("got other bytes from %q", mock.Requests())
	}
}

func TestAReadThatCannotBeTrustedFails(t *testing.T) {
	ignoring := func(header string) s3test.Fault {
		return func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
			r.Header.Del(header)
			mock.ServeHTTP(w, r)
		}
	}
	content := noise(100 << 10)
	for _, c := range []struct {
		now   string
		fault s3test.Fault
		want  string
	}{
		{"x" + content[1:], nil, storage.ErrChanged.Error()},
		{"x" + content[1:], ignoring("If-Match"), storage.ErrChanged.Error()},
		{content, ignoring("Range"), "it sent other bytes than were asked for"},
		{content, func(w http.ResponseWriter, r *http.Request, mock http.Handler) { half(w, r, mock, func() {}) }, "broke off, in each of 4 attempts"},
		{content, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, "<Error><Code>No</Code><Message>\u009b2J\n"+r.Header.Get("Authorization")+"</Message></Error>")
		}, "answered No: 2J AWS4-HMAC-SHA256 Credential=***/"},
		{content, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			http.Error(w, "\x1b[2J", http.StatusBadGateway)
		}, "answered 502 Bad Gateway"},
	} {
		mock, _, reader := holding(t, content)
		mock.Put("key", c.now, time.Now())
		mock.SetFault(c.fault)
		err := fill(ranges(reader, storage.Sequential), make([]byte, 10), 0)
		if wantError(t, err, c.want); errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			t.Errorf("%v passes for the end of the object", err)
		}
	}
}

func TestAListingIsWholeOrAnError(t *testing.T) {
	objects := map[string]string{}
	for i := range 3 * s3test.PageSize {
		objects[fmt.Sprintf("k +%%20é/%02d", i)] = ""
	}
	mock := s3test.NewMock(t, objects)
	store := s3.New(mock.Settings, 0)
	var turn atomic.Int32
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		switch turn.Add(1) {
		case 2:
			half(w, r, mock, func() {})
		case 6:
			cancel()
		}
		mock.ServeHTTP(w, r)
	})
	listed, err := store.ListObjects(ctx, "s3://bucket/k +", s3.Everything)
	check(t, err)
	if !slices.EqualFunc(listed, slices.Sorted(maps.Keys(objects)), func(o storage.Info, key string) bool { return o.Path == "s3://bucket/"+key }) {
		t.Errorf("listed %v", listed)
	}
	if _, err = store.ListObjects(ctx, "s3://bucket/", s3.Everything); !errors.Is(err, context.Canceled) {
		t.Errorf("a listing that was cancelled gave %v", err)
	}
}

func TestAnAnswerThatIsNoListingIsNotAnEmptyOne(t *testing.T) {
	mock, store, _ := holding(t, "1")
	for _, body := range []string{"", "<html><body>Sign in</body></html>", "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"} {
		mock.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = io.WriteString(w, body) })
		if _, err := store.ListObjects(t.Context(), "s3://bucket/", s3.Everything); err == nil {
			t.Errorf("%q passes for a listing", body)
		}
	}
}

func TestRemoveTakesManyKeysOfAnyKind(t *testing.T) {
	objects, urls := map[string]string{}, []string(nil)
	for i := range 1200 {
		key := fmt.Sprint([]string{"<a&b> ", "/c//../é+%20"}[i%2], i)
		if i == 7 {
			key = "bell\a"
		}
		objects[key], urls = "", append(urls, "s3://bucket/"+key)
	}
	mock := s3test.NewMock(t, objects)
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		if r.Method == http.MethodPost && (r.Header.Get("Content-MD5") == "" || r.Header.Get("X-Amz-Checksum-Crc32") != "") {
			t.Errorf("not every server takes the headers %v", slices.Collect(maps.Keys(r.Header)))
		}
		mock.ServeHTTP(w, r)
	})
	check(t, s3.New(mock.Settings, 0).Remove(t.Context(), urls...))
	if left, requests := mock.Objects(), mock.Requests(); len(left) > 0 || len(requests) != 3 {
		t.Errorf("%d objects are left after %q", len(left), requests)
	}
}

func TestAListingAndAnUploadOutlastASilentServer(t *testing.T) {
	s3.HurrySilence(t)
	mock := s3test.NewMock(t, map[string]string{"a": "x"})
	mock.Settings.Attempts = hurriedAttempts
	store, content := s3.New(mock.Settings, 0), noise(8<<20)
	var listed, uploaded, arrived atomic.Bool
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		switch {
		case r.Method == http.MethodGet && !listed.Swap(true):
			half(w, r, mock, func() { <-t.Context().Done() })
		case r.Method == http.MethodPut && !uploaded.Swap(true):
			<-t.Context().Done() // with the body unread
		case r.Method == http.MethodPut: // the mock would be silent while it takes a checksum
			rest := content
			for piece := make([]byte, 64<<10); rest != ""; rest = rest[len(piece):] {
				if _, err := io.ReadFull(r.Body, piece); err != nil || string(piece) != rest[:len(piece)] {
					return
				}
			}
			arrived.Store(true)
		default:
			mock.ServeHTTP(w, r)
		}
	})
	if objects, err := store.ListObjects(t.Context(), "s3://bucket/", s3.Everything); len(objects) != 1 || err != nil {
		t.Errorf("got %v and the error %v", objects, err)
	}
	_, err := store.Put(t.Context(), url, []byte(content), s3.Always)
	if check(t, err); !arrived.Load() {
		t.Error("the object has other bytes")
	}
}

func TestABucketInAnotherRegionIsFound(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"key": "1"})
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
		if w.Header().Set("X-Amz-Bucket-Region", "eu-north-1"); strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			mock.ServeHTTP(w, r)
		} else {
			s3test.Refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
		}
	})
	store := s3.New(mock.Settings, 0)
	for range 2 {
		_, err := store.Stat(t.Context(), url)
		check(t, err)
	}
	if requests := mock.Requests(); len(requests) != 3 {
		t.Errorf("requested %q", requests)
	}
}

func TestStatSaysThatATokenHasExpired(t *testing.T) {
	mock := s3test.NewMock(t, nil)
	mock.Settings.Attempts = 1
	mock.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		s3test.Refuse(w, http.StatusBadRequest, "ExpiredToken")
	})
	_, err := s3.New(mock.Settings, 0).Stat(t.Context(), url)
	wantError(t, err, "the credentials have expired")
}

func TestAnUploadInPartsAppearsWholeOrLeavesNothing(t *testing.T) {
	content := noise(testenv.Pick(6, 11) << 20)
	for _, trouble := range []string{"passing", "denied", "cancelled", "abandoned", "overtaken"} {
		mock := s3test.NewMock(t, nil)
		ctx, cancel := context.WithCancel(t.Context())
		var failed atomic.Bool
		mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.URL.Query().Get("partNumber") == "2" && !failed.Swap(true) {
				switch trouble {
				case "passing", "denied":
					_, _ = io.Copy(io.Discard, r.Body)
					s3test.Refuse(w, map[string]int{"passing": 500, "denied": 403}[trouble], "Trouble")
					return
				case "cancelled":
					cancel()
				case "overtaken":
					mock.Put("key", "theirs", time.Now())
				}
			}
			next.ServeHTTP(w, r)
		})
		upload := s3.New(mock.Settings, 0).NewUpload(ctx, url)
		_, _ = io.Copy(upload, bytes.NewBufferString(content)) // Commit must fail too
		if trouble == "abandoned" {
			upload.Abort()
		}
		err := upload.Commit(s3.IfAbsent)
		want := map[string]map[string]string{"passing": {"key": content}, "overtaken": {"key": "theirs"}}[trouble]
		if got := mock.Objects(); !maps.Equal(got, want) || (err == nil) != (trouble == "passing") {
			t.Errorf("%s: got %.20q and the error %v", trouble, got, err)
		}
		cancel()
	}
}

func TestCopyOutlastsAnErrorUnderStatus200(t *testing.T) {
	s3.Hurry(t)
	for _, content := range []string{"small", "this one goes in parts"} {
		mock, store, reader := holding(t, content)
		var failed atomic.Bool
		mock.SetFault(func(w http.ResponseWriter, r *http.Request, mock http.Handler) {
			if r.Method == http.MethodPut && !failed.Swap(true) {
				s3test.Refuse(w, http.StatusOK, "InternalError")
			} else {
				mock.ServeHTTP(w, r)
			}
		})
		check(t, store.Copy(t.Context(), reader.Info(), "s3://bucket/copy"))
		if got := mock.Objects(); !maps.Equal(got, map[string]string{"key": content, "copy": content}) {
			t.Errorf("got %q", got)
		}
	}
}

func ranges(reader storage.Reader, access storage.Access) storage.Handle {
	handle, _ := reader.Ranges(access) // it makes no request
	return handle
}

func fill(handle storage.Handle, p []byte, offset int64) error {
	_, err := handle.ReadAt(p, offset)
	return err
}
