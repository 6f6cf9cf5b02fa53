package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// partSize doubles every partsOfOneSize, so that S3's 10,000 parts hold 8 TB.
	partSize, partsOfOneSize = 8 << 20, 1000
	// CleanUpPatience is how long a failed or cancelled job may take to remove what it wrote.
	CleanUpPatience = 15 * time.Second
)

// S3 copies no more than largestCopy in one request.
var largestCopy, copyPartSize int64 = 5 << 30, 1 << 30

// A Condition is the version that a write expects to replace, or one of these.
type Condition string

// The conditions that name no version. Not every server heeds a condition.
const (
	Always   Condition = ""
	IfAbsent Condition = "*"
)

func (c Condition) options() minio.PutObjectOptions {
	options := minio.PutObjectOptions{DisableContentSha256: true} // Content-MD5 guards the bytes
	if c == IfAbsent {
		options.SetMatchETagExcept("*")
	} else if c != Always {
		options.SetMatchETag(string(c))
	}
	return options
}

func digest(content []byte) string {
	sum := md5.Sum(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// Put writes a small object, and returns its version.
func (s *Store) Put(ctx context.Context, url string, content []byte, condition Condition) (version string, err error) {
	err = s.request(ctx, url, func(c *client, bucket, key string) error {
		info, err := c.PutObject(ctx, bucket, key, bytes.NewReader(content), int64(len(content)), digest(content), "", condition.options())
		version = info.ETag
		return err
	})
	return version, err
}

// Upload is an object being written by one goroutine. Nobody sees it before
// Commit. The caller must end it with Commit or Abort.
type Upload struct {
	store  *Store
	ctx    context.Context
	cancel context.CancelCauseFunc // with the first failure
	url    string

	buffer  []byte
	id      string      // of the multipart upload, once the first part is full
	sent    int         // parts
	spare   chan []byte // a buffer, or nil, for each part that may yet be in flight
	sending sync.WaitGroup

	mutex sync.Mutex
	parts []minio.CompletePart
}

// UploadsAtOnce returns how many parts, or objects of one part, fit the store's share of memory.
func (s *Store) UploadsAtOnce() int { return int(s.cache.limit / partSize / 2) }

// Create starts an object.
func (s *Store) Create(ctx context.Context, url string) *Upload {
	u := &Upload{store: s, url: url}
	u.ctx, u.cancel = context.WithCancelCause(ctx)
	return u
}

// small reports whether all that was written is still in memory, and will go in one request.
func (u *Upload) small() bool { return u.id == "" }

func (u *Upload) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0 && u.ctx.Err() == nil; {
		room := partSize<<(u.sent/partsOfOneSize) - len(u.buffer)
		if room == 0 {
			u.sendPart()
			continue
		}
		n := min(room, len(rest))
		if len(u.buffer)+n > cap(u.buffer) {
			u.buffer = slices.Grow(u.buffer, min(room, max(n, 3*len(u.buffer), u.sent*partSize)))
		}
		u.buffer, rest = append(u.buffer, rest[:n]...), rest[n:]
	}
	if err := context.Cause(u.ctx); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (u *Upload) begin() error {
	// If this were cancelled midway, nobody would know the ID to abort.
	ctx, cancel := context.WithCancel(context.WithoutCancel(u.ctx))
	defer cancel()
	defer context.AfterFunc(u.ctx, func() { time.AfterFunc(time.Second, cancel) })()
	return u.store.request(ctx, u.url, func(c *client, bucket, key string) (err error) {
		u.id, err = c.NewMultipartUpload(ctx, bucket, key, minio.PutObjectOptions{})
		return err
	})
}

// sendPart sends the buffer in the background, and takes another.
func (u *Upload) sendPart() {
	if u.id == "" {
		if err := u.begin(); err != nil {
			u.cancel(err)
			return
		}
		u.spare = make(chan []byte, u.store.UploadsAtOnce())
		for range cap(u.spare) {
			u.spare <- nil
		}
	}
	u.sent++
	content, number := u.buffer, u.sent
	u.buffer = <-u.spare
	u.sending.Go(func() {
		options := minio.PutObjectPartOptions{Md5Base64: digest(content), DisableContentSha256: true}
		err := u.addPart(number, func(c *client, bucket, key string) (string, error) {
			part, err := c.PutObjectPart(u.ctx, bucket, key, u.id, number, bytes.NewReader(content), int64(len(content)), options)
			return part.ETag, err
		})
		if err != nil {
			u.cancel(err)
			content = nil // the transport may still be reading it
		}
		u.spare <- content[:0]
	})
}

func (u *Upload) addPart(number int, send func(c *client, bucket, key string) (version string, _ error)) error {
	return u.store.request(u.ctx, u.url, func(c *client, bucket, key string) error {
		version, err := send(c, bucket, key)
		if err == nil {
			u.mutex.Lock()
			defer u.mutex.Unlock()
			u.parts = append(u.parts, minio.CompletePart{PartNumber: number, ETag: version})
		}
		return err
	})
}

// Flush waits until no more than one part is left in memory. No Write may follow.
func (u *Upload) Flush() error {
	if !u.small() && len(u.buffer) > 0 && u.ctx.Err() == nil {
		u.sendPart()
	}
	u.sending.Wait()
	return context.Cause(u.ctx)
}

// Commit makes the object appear. Either way the upload is over.
func (u *Upload) Commit(condition Condition) error {
	defer u.Abort()
	if err := u.Flush(); err != nil {
		return err
	}
	if u.small() {
		_, err := u.store.Put(u.ctx, u.url, u.buffer, condition)
		return err
	}
	slices.SortFunc(u.parts, func(a, b minio.CompletePart) int { return cmp.Compare(a.PartNumber, b.PartNumber) })
	err := u.store.request(u.ctx, u.url, func(c *client, bucket, key string) error {
		_, err := c.CompleteMultipartUpload(u.ctx, bucket, key, u.id, u.parts, condition.options())
		return err
	})
	if err == nil {
		u.id = ""
	}
	return err
}

var errUploadEnded = errors.New("the object was already committed or abandoned")

// Abort discards the parts that were sent. After Commit it does nothing.
func (u *Upload) Abort() {
	u.cancel(errUploadEnded)
	u.sending.Wait()
	if u.id != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), CleanUpPatience)
		defer cancel()
		// The failure that led here is the one to report.
		_ = u.store.request(ctx, u.url, func(c *client, bucket, key string) error { return c.AbortMultipartUpload(ctx, bucket, key, u.id) })
	}
	u.id, u.buffer, u.spare = "", nil, nil
}

// Copy has the server copy an object, of which it needs the URL and the size.
func (s *Store) Copy(ctx context.Context, from Object, to string) error {
	fromBucket, fromKey := Split(from.URL)
	if from.Size <= largestCopy {
		return s.request(ctx, to, func(c *client, bucket, key string) error {
			info, err := c.CopyObject(ctx, fromBucket, fromKey, bucket, key, nil, minio.CopySrcOptions{}, minio.PutObjectOptions{})
			return checkCopied(!info.LastModified.IsZero() || info.ETag != "", err)
		})
	}
	u := s.Create(ctx, to)
	defer u.Abort()
	if err := u.begin(); err != nil {
		return err
	}
	err := Each(int((from.Size+copyPartSize-1)/copyPartSize), func(i int) error {
		offset := int64(i) * copyPartSize
		return u.addPart(i+1, func(c *client, bucket, key string) (string, error) {
			part, err := c.CopyObjectPart(ctx, fromBucket, fromKey, bucket, key, u.id, i+1, offset, min(copyPartSize, from.Size-offset), nil)
			return part.ETag, checkCopied(part.ETag != "", err)
		})
	})
	if err != nil {
		return err
	}
	return u.Commit(Always)
}

// checkCopied catches a copy that failed after its status, 200, had gone out. The client takes that for a success.
func checkCopied(hasResult bool, err error) error {
	if err == nil && !hasResult {
		return errBrokeOff
	}
	return err
}
