package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// Object is one version of an object, or in a listing a folder, whose URL ends in a slash.
type Object struct {
	URL     string
	Size    int64
	Time    time.Time
	Version string // the ETag, which a listing tells, unlike a version ID
}

func objectOf(bucket string, info minio.ObjectInfo) Object {
	return Object{Scheme + bucket + "/" + info.Key, info.Size, info.LastModified, info.ETag}
}

// Stat returns the object at a URL. A missing bucket, too, gives ErrNoObject.
func (s *Store) Stat(ctx context.Context, url string) (object Object, err error) {
	err = s.request(ctx, url, func(c *client, bucket, key string) error {
		info, err := c.StatObject(ctx, bucket, key, minio.StatObjectOptions{})
		object = objectOf(bucket, info)
		if minio.ToErrorResponse(err).StatusCode == http.StatusBadRequest {
			// The answer to HEAD has no body to say why, such as that a token has expired.
			body, _, _, reason := c.GetObject(ctx, bucket, key, minio.GetObjectOptions{})
			if reason != nil {
				return reason
			}
			_ = body.Close() // it was not read
		}
		return err
	})
	return object, err
}

// Depth says how much a listing covers.
type Depth uint8

// The depths.
const (
	Everything Depth = iota
	OneLevel         // what lies beyond the next slash is listed as a folder
	FirstOnly
)

// List returns the objects whose URLs start with a prefix, in the order of their URLs.
func (s *Store) List(ctx context.Context, prefix string, depth Depth) (objects []Object, err error) {
	err = s.request(ctx, prefix, func(c *client, bucket, key string) error {
		objects = objects[:0]
		options := minio.ListObjectsOptions{Prefix: key, Recursive: depth != OneLevel, FetchOwner: new(bool)}
		if depth == FirstOnly {
			options.MaxKeys = 1
		}
		for info := range c.ListObjectsIter(ctx, bucket, options) {
			if info.Err != nil {
				return info.Err
			}
			// A server that keeps objects as files may take a//b for a/b.
			if strings.HasPrefix(info.Key, key) {
				objects = append(objects, objectOf(bucket, info))
			}
			if depth == FirstOnly {
				break
			}
		}
		return ctx.Err() // which ends a listing as if it were complete
	})
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.URL, b.URL) })
	return objects, err
}

// Get returns the whole of a small object, and its version.
func (s *Store) Get(ctx context.Context, url string) (content []byte, version string, err error) {
	err = s.request(ctx, url, func(c *client, bucket, key string) error {
		body, info, _, err := c.GetObject(ctx, bucket, key, minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer body.Close() //nolint:errcheck // it is only read
		version = info.ETag
		content, err = io.ReadAll(body)
		return err
	})
	return content, version, err
}

// stallPatience is how long a read may go without a byte before it is tried again.
var stallPatience = time.Minute

// fetch fills p from an offset of that version of an object. After a break it asks for the rest.
func (s *Store) fetch(ctx context.Context, object Object, p []byte, offset int64) error {
	return s.request(ctx, object.URL, func(c *client, bucket, key string) error {
		attempt, cancel := context.WithCancel(ctx)
		defer cancel()
		stall := time.AfterFunc(stallPatience, cancel)
		defer stall.Stop()
		var options minio.GetObjectOptions
		last := offset + int64(len(p)) - 1
		options.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, last))
		if object.Version != "" {
			options.Set("If-Match", `"`+object.Version+`"`)
		}
		body, info, header, err := c.GetObject(attempt, bucket, key, options)
		if err != nil && attempt.Err() != nil {
			return errBrokeOff
		}
		if err != nil {
			return err
		}
		defer body.Close() //nolint:errcheck // it is only read
		if err := object.checkAnswer(info, header, offset, last); err != nil {
			return err
		}
		for len(p) > 0 {
			n, err := body.Read(p)
			if p, offset = p[n:], offset+int64(n); err != nil && len(p) > 0 {
				return errBrokeOff
			}
			stall.Reset(stallPatience)
		}
		return nil
	})
}

// checkAnswer does not count on a server to heed If-Match or Range.
func (o Object) checkAnswer(info minio.ObjectInfo, header http.Header, first, last int64) error {
	whole := fmt.Sprintf("bytes 0-%d/%d", info.Size-1, info.Size)
	span, size, _ := strings.Cut(cmp.Or(header.Get("Content-Range"), whole), "/")
	same := info.ETag == o.Version
	if o.Version == "" || info.ETag == "" {
		same = info.LastModified.Unix() == o.Time.Unix()
	}
	switch {
	case !same || size != fmt.Sprint(o.Size):
		return ErrChanged
	case span != fmt.Sprintf("bytes %d-%d", first, last):
		return errors.New("it sent other bytes than were asked for")
	}
	return nil
}

// Remove deletes objects of one bucket. One that is missing is no error.
func (s *Store) Remove(ctx context.Context, urls ...string) error {
	if len(urls) == 0 {
		return nil
	}
	return s.request(ctx, urls[0], func(c *client, bucket, key string) error {
		if len(urls) == 1 {
			return c.RemoveObject(ctx, bucket, key, minio.RemoveObjectOptions{})
		}
		objects := make([]minio.ObjectInfo, len(urls))
		for i, url := range urls {
			_, objects[i].Key = Split(url)
		}
		results, err := c.RemoveObjectsWithIter(ctx, bucket, slices.Values(objects), minio.RemoveObjectsOptions{})
		if err != nil {
			return err
		}
		for result := range results {
			if minio.ToErrorResponse(result.Err).Code != minio.NoSuchKey {
				err = cmp.Or(err, result.Err)
			}
		}
		return cmp.Or(err, ctx.Err())
	})
}
