package s3

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// Settings are all that it takes to reach a store, as data that can go to another process.
type Settings struct {
	Endpoint    string // a URL; empty for AWS
	Region      string
	Attempts    int    // at each request; 0 for the default
	Authorities string // the certificates to trust, as PEM; empty for the system's

	// Without an AccessKey, requests are not signed.
	AccessKey, SecretKey, SessionToken string
	Expires                            time.Time // zero if the keys last
}

// String leaves out the credentials.
func (s Settings) String() string {
	return fmt.Sprintf("S3 at %s, region %s", cmp.Or(s.Endpoint, "AWS"), cmp.Or(s.Region, defaultRegion))
}

// GoString leaves out the credentials.
func (s Settings) GoString() string { return s.String() }

const (
	defaultRegion = "us-east-1"
	// rolePatience is how long a service gets to hand out credentials.
	rolePatience = 10 * time.Second
)

var errNoCredentials = errors.New("there are no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; " +
	"AWS_EC2_METADATA_DISABLED=false uses this machine's role, and AWS_NO_SIGN_REQUEST=true reads a public bucket")

// Resolve takes settings from the AWS variables, and else from the profile files.
func Resolve(ctx context.Context) (Settings, error) {
	profile, err := readProfile()
	if err != nil {
		return Settings{}, err
	}
	s := Settings{
		Endpoint: cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile["endpoint_url"]),
		Region:   cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
	}
	if _, err := s.endpoint(); err != nil {
		return Settings{}, err
	}
	if attempts := cmp.Or(os.Getenv("AWS_MAX_ATTEMPTS"), profile["max_attempts"]); attempts != "" {
		if s.Attempts, err = strconv.Atoi(attempts); err != nil || s.Attempts < 1 {
			return Settings{}, fmt.Errorf("AWS_MAX_ATTEMPTS and max_attempts take a number from 1, not %q", attempts)
		}
	}
	if path := cmp.Or(os.Getenv("AWS_CA_BUNDLE"), profile["ca_bundle"]); path != "" {
		pem, err := os.ReadFile(path)
		if err == nil && !x509.NewCertPool().AppendCertsFromPEM(pem) {
			err = fmt.Errorf("%s holds no certificate in PEM", path)
		}
		if err != nil {
			return Settings{}, fmt.Errorf("AWS_CA_BUNDLE or ca_bundle: %w", err)
		}
		s.Authorities = string(pem)
	}
	keys, err := findKeys(ctx, profile)
	s.AccessKey, s.SecretKey, s.SessionToken, s.Expires = keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, keys.Expiration
	return s, err
}

// endpoint does not repeat a bad URL in its error, since that may hold a password.
func (s Settings) endpoint() (*url.URL, error) {
	u, err := url.Parse(cmp.Or(s.Endpoint, "https://s3.amazonaws.com"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, errors.New("the S3 endpoint, from AWS_ENDPOINT_URL or endpoint_url, must be https://HOST[:PORT] or http://HOST[:PORT], and nothing more")
	}
	return u, nil
}

func findKeys(ctx context.Context, profile map[string]string) (keys credentials.Value, err error) {
	if unsigned, _ := strconv.ParseBool(os.Getenv("AWS_NO_SIGN_REQUEST")); unsigned {
		return keys, nil
	}
	asking := &credentials.CredContext{Context: ctx, Client: &http.Client{Timeout: rolePatience}}
	switch keys, _ = new(credentials.EnvAWS).RetrieveWithCredContext(asking); {
	case keys.AccessKeyID != "" && keys.SecretAccessKey != "":
		return keys, nil
	case keys.AccessKeyID != "" || keys.SecretAccessKey != "":
		return credentials.Value{}, errors.New("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set")
	case profile["role_arn"] != "":
		return keys, fmt.Errorf("the AWS profile %q assumes a role, which mrql cannot do; set its keys as variables, with aws configure export-credentials", profileName())
	case len(profile) > 0:
		if command := profile["credential_process"]; command != "" && profile["aws_access_key_id"]+profile["sso_role_name"] == "" {
			keys, err = keysFromProcess(ctx, command)
		} else {
			keys, err = new(credentials.FileAWSCredentials).RetrieveWithCredContext(asking)
		}
		if err != nil {
			return keys, cmp.Or(ctx.Err(), fmt.Errorf("the AWS profile %q gave no credentials: %s", profileName(), err.Error()))
		}
		if keys.AccessKeyID != "" {
			return keys, nil
		}
	}
	if !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false") {
		return keys, errNoCredentials
	}
	role := credentials.IAM{Endpoint: os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")}
	if keys, err = role.RetrieveWithCredContext(asking); err != nil {
		return keys, cmp.Or(ctx.Err(), fmt.Errorf("this machine's role gave no credentials for S3: %s", err.Error()))
	}
	return keys, nil
}

func profileName() string { return cmp.Or(os.Getenv("AWS_PROFILE"), "default") }

// readProfile returns the settings of the chosen profile, from both of AWS's files.
func readProfile() (map[string]string, error) {
	name, profile, found := profileName(), map[string]string{}, false
	for _, kind := range [][2]string{{"AWS_CONFIG_FILE", "config"}, {"AWS_SHARED_CREDENTIALS_FILE", "credentials"}} {
		file, err := readFile(os.Getenv(kind[0]), kind[1])
		if err != nil {
			return nil, err
		}
		for _, title := range []string{name, "profile " + name} {
			section, err := file.GetSection(title)
			if err != nil {
				continue
			}
			found = true
			for _, key := range section.Keys() {
				if profile[key.Name()] = key.Value(); key.Name() != "credential_process" {
					profile[key.Name()] = strings.Trim(key.Value(), `"'`)
				}
			}
		}
		for _, line := range file.Section("services " + profile["services"]).Key("s3").NestedValues() {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "endpoint_url" {
				profile["endpoint_url"] = strings.TrimSpace(value)
			}
		}
	}
	if !found && name != "default" {
		return nil, fmt.Errorf("AWS_PROFILE names the profile %q, which is in neither of AWS's config and credentials files", name)
	}
	return profile, nil
}

// readFile reads a path, or else the file of that name in ~/.aws. One that is missing is empty.
func readFile(path, name string) (*ini.File, error) {
	if home, err := os.UserHomeDir(); path == "" && err == nil {
		path = filepath.Join(home, ".aws", name)
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := ini.LoadSources(ini.LoadOptions{AllowNestedValues: true, SpaceBeforeInlineComment: true, PreserveSurroundedQuote: true}, text)
	if err != nil {
		// The parser's message quotes the line, which may be a secret.
		return nil, fmt.Errorf("%s has a line that is neither [profile] nor name = value", path)
	}
	return file, nil
}
