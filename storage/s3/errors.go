package s3

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/remote"
)

// The failures that callers tell apart.
var (
	ErrNoObject = storage.ErrorOfKind(fs.ErrNotExist, "there is no such object")
	ErrDenied   = storage.ErrorOfKind(fs.ErrPermission, "access is denied")
)

// errExpired may pass, since another attempt at a task can get new credentials.
var errExpired = storage.ErrorOfKind(errors.Join(ErrDenied, storage.ErrTransient), "access is denied: the credentials have expired")

var errBrokeOff = errors.New("its answer broke off")

// An answer is what a server said of a request that failed. It is zero if the server said nothing.
type answer struct {
	status                int
	code, message, region string
}

func answerOf(err error) (a answer) {
	if e, ok := errors.AsType[smithy.APIError](err); ok {
		a.code, a.message = e.ErrorCode(), e.ErrorMessage()
	}
	if e, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && e.Response != nil && e.Response.Response != nil {
		a.status, a.region = e.Response.StatusCode, e.Response.Header.Get("X-Amz-Bucket-Region")
	}
	if _, region, found := strings.Cut(a.message, "expecting '"); found && a.code == "AuthorizationHeaderMalformed" {
		a.region, _, _ = strings.Cut(region, "'")
	}
	return a
}

// mayPass reports whether a request could succeed if it were made again.
func mayPass(err error) bool {
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
	}
	a := answerOf(err)
	return brokeOff(err) || remote.StatusMayPass(a.status) || slices.Contains([]string{"RequestTimeout", "SlowDown", "InternalError", "ServiceUnavailable", "OperationAborted", "ConditionalRequestConflict"}, a.code)
}

// brokeOff reports whether a request failed after its answer had begun.
func brokeOff(err error) bool {
	if _, unanswered := errors.AsType[*url.Error](err); unanswered || answerOf(err).status >= http.StatusMultipleChoices {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	_, cut := errors.AsType[*xml.SyntaxError](err)
	return network || cut || errors.Is(err, errBrokeOff) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// explain restates the client's error. It wraps none of the network's, lest a
// reader take a lost connection for the end of a file.
func (c *client) explain(err error, bucket string) error {
	answer, host := answerOf(err), c.settings.host()
	unanswered, _ := errors.AsType[*url.Error](err)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	denied := answer.code == "AccessDenied" || answer.code == "Forbidden" // an answer without a body has its status for a code
	switch {
	case errors.Is(err, storage.ErrChanged), errors.Is(err, errNoConditions):
		return err
	case untrusted:
		return fmt.Errorf("the certificate of S3 at %s is signed by an unknown authority; set AWS_CA_BUNDLE to a file with that authority's certificate", host)
	case unanswered != nil:
		return fmt.Errorf("cannot reach S3 at %s: %s", host, c.quote(unanswered.Err.Error()))
	case brokeOff(err):
		return fmt.Errorf("the answer of S3 at %s broke off, in each of %d attempts", host, c.settings.Attempts)
	case answer.code == "NoSuchBucket":
		return fmt.Errorf("there is no bucket %s at %s", bucket, host)
	case answer.code == "NoSuchKey", answer.code == "NotFound":
		return ErrNoObject
	case answer.status == http.StatusPreconditionFailed, answer.code == "ConditionalRequestConflict", answer.code == "InvalidRange":
		return storage.ErrChanged
	case answer.code == "InvalidAccessKeyId":
		return fmt.Errorf("%w: S3 at %s does not know the access key", ErrDenied, host)
	case answer.code == "SignatureDoesNotMatch":
		return fmt.Errorf("%w: the secret key is not that of the access key", ErrDenied)
	case answer.code == "ExpiredToken":
		return errExpired
	case answer.code == "InvalidObjectState":
		return errors.New("it is archived; restore it, or rule it out by the path or by its partition")
	case denied && c.settings.AccessKey == "":
		return fmt.Errorf("%w without credentials; unset AWS_NO_SIGN_REQUEST", ErrDenied)
	case denied:
		return fmt.Errorf("%w: check the credentials, and what they may do in the bucket %s; if its requesters pay, set AWS_REQUEST_PAYER=requester", ErrDenied, bucket)
	case answer.code != "":
		return fmt.Errorf("S3 at %s answered %s: %s", host, c.quote(answer.code), c.quote(cmp.Or(answer.message, http.StatusText(answer.status))))
	case answer.status >= http.StatusMultipleChoices: // and not in XML
		return fmt.Errorf("S3 at %s answered %d %s", host, answer.status, http.StatusText(answer.status))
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
	return remote.OneLine(text)
}
