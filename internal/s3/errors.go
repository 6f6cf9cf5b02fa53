package s3

import (
	"cmp"
	"crypto/x509"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/minio/minio-go/v7"
)

// The failures that callers tell apart.
var (
	ErrNoObject = errors.New("there is no such object")
	ErrDenied   = errors.New("access is denied")
	// ErrChanged is the error of a request whose condition on the object's version does not hold.
	ErrChanged = errors.New("something else changed the object meanwhile")
)

var errBrokeOff = errors.New("its answer broke off")

// brokeOff reports whether a request failed after its answer had begun.
func brokeOff(err error) bool {
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	_, cut := errors.AsType[*xml.SyntaxError](err)
	return network || cut || errors.Is(err, errBrokeOff) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// explain restates the client's error. It wraps none of the network's, lest a
// reader take a lost connection for the end of a file.
func (c *client) explain(err error, bucket string) error {
	answer, host := minio.ToErrorResponse(err), c.EndpointURL().Host
	unanswered, _ := errors.AsType[*url.Error](err)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case errors.Is(err, ErrChanged):
		return err
	case untrusted:
		return fmt.Errorf("the certificate of S3 at %s is signed by an unknown authority; set AWS_CA_BUNDLE to a file with that authority's certificate", host)
	case unanswered != nil:
		return fmt.Errorf("cannot reach S3 at %s: %s", host, c.quote(unanswered.Err.Error()))
	case brokeOff(err):
		return fmt.Errorf("the answer of S3 at %s broke off, in each of %d attempts", host, c.settings.Attempts)
	case answer.Code == minio.NoSuchBucket:
		return fmt.Errorf("there is no bucket %s at %s", bucket, host)
	case answer.Code == minio.NoSuchKey:
		return ErrNoObject
	case answer.StatusCode == http.StatusPreconditionFailed, answer.Code == "ConditionalRequestConflict", answer.Code == minio.InvalidRange:
		return ErrChanged
	case answer.Code == "InvalidAccessKeyId":
		return fmt.Errorf("%w: S3 at %s does not know the access key", ErrDenied, host)
	case answer.Code == "SignatureDoesNotMatch":
		return fmt.Errorf("%w: the secret key is not that of the access key", ErrDenied)
	case answer.Code == "ExpiredToken":
		return fmt.Errorf("%w: the credentials have expired", ErrDenied)
	case answer.Code == minio.AccessDenied && c.settings.AccessKey == "":
		return fmt.Errorf("%w without credentials; unset AWS_NO_SIGN_REQUEST", ErrDenied)
	case answer.Code == minio.AccessDenied:
		return fmt.Errorf("%w: check the credentials, and what they may do in the bucket %s", ErrDenied, bucket)
	case answer.Code != "":
		return fmt.Errorf("S3 at %s answered %s: %s", host, c.quote(answer.Code), c.quote(cmp.Or(answer.Message, http.StatusText(answer.StatusCode))))
	}
	return fmt.Errorf("S3 at %s: %s", host, c.quote(err.Error()))
}

// quote makes a server's words fit for a message: one short line, without our credentials.
func (c *client) quote(text string) string {
	for _, secret := range []string{c.settings.SessionToken, c.settings.SecretKey, c.settings.AccessKey} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}
