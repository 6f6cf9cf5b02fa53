package http

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/remote"
)

// Stat asks for a file's first byte. HEAD would not show whether ranges work, and a signed URL may not allow it.
func (s *Store) Stat(ctx context.Context, path string) (info storage.Info, err error) {
	err = retry(ctx, func() error {
		answer, err := s.get(ctx, path, "0-0")
		if err != nil {
			return err
		}
		defer answer.Body.Close() //nolint:errcheck // it is only read
		if info, _ = describe(path, answer); info.Immutable {
			_, _ = io.CopyN(io.Discard, answer.Body, 2) // so that the connection can be used again
		}
		return nil
	})
	return info, err
}

// describe returns the file that an answer is part of, and where that part starts. Only one that can be read in ranges is Immutable.
func describe(path string, answer *http.Response) (info storage.Info, first int64) {
	info = storage.Info{Path: path, Version: answer.Header.Get("ETag")}
	info.Time, _ = http.ParseTime(answer.Header.Get("Last-Modified")) // it may be missing
	_, err := fmt.Sscanf(answer.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, new(int64), &info.Size)
	if answer.StatusCode != http.StatusPartialContent || err != nil || info.Size <= 0 || encodingOf(answer) != "" || info.Version == "" && info.Time.IsZero() {
		return storage.Info{Path: path}, 0
	}
	info.Immutable = true
	return info, first
}

func encodingOf(answer *http.Response) string {
	return strings.TrimPrefix(strings.ToLower(answer.Header.Get("Content-Encoding")), "identity")
}

// Open implements storage.Store.
func (s *Store) Open(ctx context.Context, files ...storage.Info) []storage.Reader {
	readers := make([]storage.Reader, len(files))
	for i, file := range files {
		if readers[i] = (streamed{s, ctx, file}); file.Immutable {
			readers[i] = s.cache.Open(ctx, s.fetch, file)[0]
		}
	}
	return readers
}

// fetch implements remote.Fetch. After a break, or an answer with less than was asked for, it asks for the rest.
func (s *Store) fetch(ctx context.Context, file storage.Info, p []byte, offset int64) (err error) {
	ask := func() error {
		answer, err := s.get(ctx, file.Path, fmt.Sprintf("%d-%d", offset, offset+int64(len(p))-1))
		if err != nil {
			return err
		}
		defer answer.Body.Close() //nolint:errcheck // it is only read
		// A server may answer a range that is the whole file with 200.
		now, first := describe(file.Path, answer)
		if answer.StatusCode == http.StatusOK && encodingOf(answer) == "" {
			now.Size, now.Version = answer.ContentLength, answer.Header.Get("ETag")
			now.Time, _ = http.ParseTime(answer.Header.Get("Last-Modified"))
		}
		// Mirrors agree on a file's ETag, but need not on its time.
		if now.Size != file.Size || now.Version != file.Version || file.Version == "" && !now.Time.Equal(file.Time) {
			return storage.ErrChanged
		}
		if first > offset {
			return errors.New("the server sent other bytes than were asked for")
		}
		if _, err := io.CopyN(io.Discard, answer.Body, offset-first); err != nil {
			return cmp.Or(ctx.Err(), errBrokeOff)
		}
		n, err := io.ReadFull(answer.Body, p)
		if p, offset = p[n:], offset+int64(n); err != nil && (n == 0 || offset != first+answer.ContentLength) {
			return cmp.Or(ctx.Err(), errBrokeOff)
		}
		return nil
	}
	for len(p) > 0 && err == nil {
		err = retry(ctx, ask)
	}
	return err
}

// streamed is a file that cannot be read in ranges.
type streamed struct {
	store *Store
	ctx   context.Context
	info  storage.Info
}

func (r streamed) Info() storage.Info { return r.info }
func (streamed) Close()               {}

func (streamed) Ranges(storage.Access) (storage.Handle, error) { return nil, storage.ErrNotSeekable }

func (r streamed) Stream() (io.ReadCloser, error) {
	var answer *http.Response
	err := retry(r.ctx, func() (err error) {
		answer, err = r.store.get(r.ctx, r.info.Path, "")
		return err
	})
	if err != nil {
		return nil, err
	}
	b := body{r.ctx, answer.Body, answer.Body}
	switch encoding := encodingOf(answer); encoding {
	case "":
	case "gzip", "x-gzip":
		if b.text, err = gzip.NewReader(answer.Body); err != nil {
			err = errors.New("the server says that it sent gzip, but did not")
		}
	default:
		err = fmt.Errorf("the server sent it in the encoding %s, though it was asked for none", remote.OneLine(encoding))
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// body keeps an answer that was cut short from seeming to have ended.
type body struct {
	ctx  context.Context
	text io.Reader
	io.Closer
}

func (b body) Read(p []byte) (int, error) {
	n, err := b.text.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(b.ctx.Err(), errBrokeOff)
	}
	return n, err
}
