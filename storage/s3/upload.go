package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/remote"
)

// Parts have S3's least size at first. It doubles every partsOfOneSize, so that S3's 10,000 parts hold 5 TB.
const partSize, partsOfOneSize = 5 << 20, 1000

// S3 copies no more than largestCopy in one request.
var largestCopy, copyPartSize int64 = 5 << 30, 1 << 30

func digest(content []byte) *string {
	sum := md5.Sum(content)
	return new(base64.StdEncoding.EncodeToString(sum[:]))
}

// unsignedPayload spares a second hash of the bytes that Content-MD5 guards.
func unsignedPayload(options *sdk.Options) {
	options.APIOptions = append(options.APIOptions, v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware)
}

// Put writes a small object, and returns its version.
func (s *Store) Put(ctx context.Context, url string, content []byte, condition Condition) (version string, err error) {
	err = s.write(ctx, url, condition, func(c *client, bucket, key string, condition Condition) error {
		put, err := c.PutObject(ctx, &sdk.PutObjectInput{
			Bucket: &bucket, Key: &key, Body: bytes.NewReader(content), ContentMD5: digest(content), IfMatch: condition.ifMatch(), IfNoneMatch: condition.ifNoneMatch(),
		}, unsignedPayload)
		if err == nil {
			version = versionOf(put.ETag)
		}
		return err
	}, func() bool {
		object, err := s.Stat(ctx, url)
		if err != nil || object.Size != int64(len(content)) {
			return false
		}
		found := make([]byte, len(content))
		version = object.Version
		return len(found) == 0 || s.fetch(ctx, object, found, 0) == nil && bytes.Equal(found, content)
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
	tag     string      // in the metadata of a multipart upload, to tell its object from a rival's
	sent    int         // parts
	spare   chan []byte // a buffer, or nil, for each part that may yet be in flight
	sending sync.WaitGroup

	mutex sync.Mutex
	parts []types.CompletedPart
}

// UploadsAtOnce returns how many parts, or objects of one part, fit the store's share of memory.
func (s *Store) UploadsAtOnce() int { return max(int(s.cache.Limit/partSize/2), 1) }

// Create implements storage.Store. The object appears when the writer is closed.
func (s *Store) Create(ctx context.Context, url string) (storage.Writer, error) {
	return &writer{Upload: s.NewUpload(ctx, url)}, nil
}

type writer struct {
	*Upload
	failure error
	closed  bool
}

func (w *writer) Close() error {
	if !w.closed {
		w.closed, w.failure = true, w.Commit(Always)
	}
	return w.failure
}

// NewUpload starts an object.
func (s *Store) NewUpload(ctx context.Context, url string) *Upload {
	u := &Upload{store: s, url: url, tag: rand.Text()}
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
	return u.store.request(ctx, u.url, func(c *client, bucket, key string) error {
		begun, err := c.CreateMultipartUpload(ctx, &sdk.CreateMultipartUploadInput{Bucket: &bucket, Key: &key, Metadata: map[string]string{tagKey: u.tag}})
		if err != nil {
			return err
		}
		if u.id = aws.ToString(begun.UploadId); u.id == "" {
			return errBrokeOff
		}
		return nil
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
	content, number := u.buffer, int32(u.sent)
	u.buffer = <-u.spare
	u.sending.Go(func() {
		err := u.addPart(number, func(c *client, bucket, key string) (*string, error) {
			part, err := c.UploadPart(u.ctx, &sdk.UploadPartInput{
				Bucket: &bucket, Key: &key, UploadId: &u.id, PartNumber: &number, Body: bytes.NewReader(content), ContentMD5: digest(content),
			}, unsignedPayload)
			if err != nil {
				return nil, err
			}
			return part.ETag, nil
		})
		if err != nil {
			u.cancel(err)
			content = nil // the transport may still be reading it
		}
		u.spare <- content[:0]
	})
}

func (u *Upload) addPart(number int32, send func(c *client, bucket, key string) (version *string, _ error)) error {
	return u.store.request(u.ctx, u.url, func(c *client, bucket, key string) error {
		version, err := send(c, bucket, key)
		if err == nil {
			u.mutex.Lock()
			defer u.mutex.Unlock()
			u.parts = append(u.parts, types.CompletedPart{PartNumber: &number, ETag: version})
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
	slices.SortFunc(u.parts, func(a, b types.CompletedPart) int { return cmp.Compare(*a.PartNumber, *b.PartNumber) })
	err := u.store.write(u.ctx, u.url, condition, func(c *client, bucket, key string, condition Condition) error {
		_, err := c.CompleteMultipartUpload(u.ctx, &sdk.CompleteMultipartUploadInput{
			Bucket: &bucket, Key: &key, UploadId: &u.id, MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
			IfMatch: condition.ifMatch(), IfNoneMatch: condition.ifNoneMatch(),
		})
		return err
	}, u.hasAppeared)
	if err == nil {
		u.id = ""
	}
	return err
}

const tagKey = "mrql-upload"

func (u *Upload) hasAppeared() (has bool) {
	return u.store.request(u.ctx, u.url, func(c *client, bucket, key string) error {
		head, err := c.HeadObject(u.ctx, &sdk.HeadObjectInput{Bucket: &bucket, Key: &key})
		has = err == nil && head.Metadata[tagKey] == u.tag
		return err
	}) == nil && has
}

var errUploadEnded = errors.New("the object was already committed or abandoned")

// Abort discards the parts that were sent. After Commit it does nothing.
func (u *Upload) Abort() {
	u.cancel(errUploadEnded)
	u.sending.Wait()
	if u.id != "" {
		ctx, cancel := remote.CleanUpContext(u.ctx)
		defer cancel()
		// The failure that led here is the one to report.
		_ = u.store.request(ctx, u.url, func(c *client, bucket, key string) error {
			_, err := c.AbortMultipartUpload(ctx, &sdk.AbortMultipartUploadInput{Bucket: &bucket, Key: &key, UploadId: &u.id})
			return err
		})
	}
	u.id, u.buffer, u.spare = "", nil, nil
}

// Copy has the server copy an object, of which it needs the URL and the size.
func (s *Store) Copy(ctx context.Context, from storage.Info, to string) error {
	source := httpbinding.EscapePath(from.Path[len(Scheme):], false)
	if from.Size <= largestCopy {
		return s.request(ctx, to, func(c *client, bucket, key string) error {
			copied, err := c.CopyObject(ctx, &sdk.CopyObjectInput{Bucket: &bucket, Key: &key, CopySource: &source})
			if err == nil && copied.CopyObjectResult == nil {
				return errBrokeOff
			}
			return err
		})
	}
	u := s.NewUpload(ctx, to)
	defer u.Abort()
	if err := u.begin(); err != nil {
		return err
	}
	err := storage.Each(int((from.Size+copyPartSize-1)/copyPartSize), func(i int) error {
		number, offset := int32(i+1), int64(i)*copyPartSize
		span := fmt.Sprintf("bytes=%d-%d", offset, min(offset+copyPartSize, from.Size)-1)
		return u.addPart(number, func(c *client, bucket, key string) (*string, error) {
			part, err := c.UploadPartCopy(ctx, &sdk.UploadPartCopyInput{Bucket: &bucket, Key: &key, UploadId: &u.id, PartNumber: &number, CopySource: &source, CopySourceRange: &span})
			if err != nil || part.CopyPartResult == nil {
				return nil, cmp.Or(err, errBrokeOff)
			}
			return part.CopyPartResult.ETag, nil
		})
	})
	if err != nil {
		return err
	}
	return u.Commit(Always)
}
