// Package stores chooses the store of a path by its scheme.
package stores

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/hdfs"
	"github.com/mrql/mrql/storage/http"
	"github.com/mrql/mrql/storage/local"
	"github.com/mrql/mrql/storage/s3"
)

// Set is the stores that a session can reach. The zero Set has only this machine's files.
type Set struct {
	Local local.Store
	S3    *s3.Store
	HDFS  *hdfs.Store
	HTTP  *http.Store
}

// New returns a session's stores, which their environment variables set up when they are first used.
// A root that is not nil confines them. Their buffers take a share of memory.
func New(root *os.Root, memory int64) Set {
	return Set{Local: local.Store{Root: root}, S3: s3.FromEnvironment(memory), HDFS: hdfs.FromEnvironment(memory), HTTP: http.New(nil, memory)}
}

// Close drops the connections that are not in use.
func (s Set) Close() {
	if s.S3 != nil {
		s.S3.Close()
	}
	if s.HDFS != nil {
		s.HDFS.Close()
	}
	if s.HTTP != nil {
		s.HTTP.Close()
	}
}

// Settings are what another process needs to reach some of the stores. They may hold credentials.
type Settings struct {
	S3   *s3.Settings
	HDFS *hdfs.Settings
	URLs map[string]string // of the paths on web servers
}

// SettingsFor returns the settings of only those stores that hold one of the paths.
func (s Set) SettingsFor(ctx context.Context, paths []string) (settings Settings, err error) {
	settings.URLs = map[string]string{}
	for _, path := range paths {
		if http.IsURL(path) {
			settings.URLs[path] = s.HTTP.URL(path)
		}
	}
	if slices.ContainsFunc(paths, hdfs.IsURL) {
		settings.HDFS = new(hdfs.Settings)
		if *settings.HDFS, err = s.HDFS.SettingsFor(ctx, paths); err != nil {
			return settings, err
		}
	}
	if slices.ContainsFunc(paths, s3.IsURL) {
		settings.S3 = new(s3.Settings)
		*settings.S3, err = s.S3.Settings(ctx)
	}
	return settings, err
}

// Expire reports whether the settings hold credentials that must be renewed.
func (s Settings) Expire() bool { return s.S3 != nil && !s.S3.Expires.IsZero() }

// Renewed returns the settings that expire, with new credentials if need be.
func (s Set) Renewed(ctx context.Context) (Settings, error) {
	settings, err := s.S3.Renewed(ctx)
	return Settings{S3: &settings}, err
}

// Open returns the stores that have settings, and this machine's files. renew gets what Renewed returns.
func (s Settings) Open(memory int64, renew func(context.Context) (Settings, error)) (set Set) {
	if s.S3 != nil {
		set.S3 = s3.NewRenewing(*s.S3, func(ctx context.Context) (s3.Settings, error) {
			renewed, err := renew(ctx)
			return *cmp.Or(renewed.S3, s.S3), err
		}, memory)
	}
	if s.HDFS != nil {
		set.HDFS = hdfs.New(*s.HDFS, memory)
	}
	set.HTTP = http.New(s.URLs, memory)
	return set
}

// IsRemote reports whether a path is the URL of a store other than this machine's files.
func IsRemote(path string) bool { return s3.IsURL(path) || hdfs.IsURL(path) || http.IsURL(path) }

// SameRemoteFile reports whether two paths that Expand has returned name one file of a remote store.
func (s Set) SameRemoteFile(ctx context.Context, a, b string) bool {
	return a == b || hdfs.IsURL(a) && hdfs.IsURL(b) && s.HDFS.SameFile(ctx, a, b)
}

// MayCover reports whether a remote file could be among those of a path, glob or folder that Expand has returned.
func MayCover(pattern, file string) bool {
	if hdfs.IsURL(pattern) && hdfs.IsURL(file) { // a NameNode may have several names
		_, pattern = hdfs.Split(pattern)
		_, file = hdfs.Split(file)
	} else if !IsRemote(pattern) {
		return false
	}
	return strings.HasPrefix(file, pattern[:strings.IndexAny(pattern+"*", "*?[{")])
}

// IsWeb reports whether a path is on a web server, where it names one file, which can only be read.
func IsWeb(path string) bool {
	scheme, _, _ := cutScheme(path)
	return scheme == "http" || scheme == "https"
}

// ErrReadOnly is the error of writing to a path that IsWeb.
var ErrReadOnly = http.ErrReadOnly

// ErrCredentials is the error of a URL that holds a password or a signature.
var ErrCredentials = errors.New("a URL cannot hold credentials; for S3, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for HDFS, HADOOP_USER_NAME")

// For returns the store of a path that Expand has returned.
func (s Set) For(path string) storage.Store {
	switch {
	case s3.IsURL(path):
		return s.S3
	case hdfs.IsURL(path):
		return s.HDFS
	case http.IsURL(path):
		return s.HTTP
	}
	return s.Local
}

// Expand checks a path that the user wrote, and returns it as its store spells it.
// Show a path that it refuses through redact.URLs.
func (s Set) Expand(path string) (string, error) {
	scheme, rest, isURL := cutScheme(path)
	url := scheme + "://" + rest
	switch {
	case !isURL:
		return s.Local.Expand(path)
	case scheme == "s3a" || scheme == "s3n":
		return "", fmt.Errorf("%s:// is not supported; write s3://", scheme)
	case !slices.Contains([]string{"file", "hdfs", "s3", "http", "https"}, scheme):
		return "", fmt.Errorf("%s:// is not supported, only this machine's files, hdfs://, s3:// and https://", scheme)
	case s.Local.Root != nil:
		return "", local.ErrOutside
	case scheme == "file":
		return localPath(rest)
	case IsWeb(url) && s.HTTP != nil:
		return s.HTTP.Expand(url)
	case redact.URLs(url) != url:
		return "", ErrCredentials
	case scheme == "hdfs" && s.HDFS != nil:
		return s.HDFS.Expand(url)
	case scheme == "s3" && s.S3 != nil:
		return url, s3.Check(url)
	}
	return "", fmt.Errorf("%s:// is not available here", scheme)
}

// localPath takes what follows file://. As in Hadoop, % starts no escape.
func localPath(rest string) (string, error) {
	host, path, found := strings.Cut(rest, "/")
	switch {
	case !found || host != "" && !strings.EqualFold(host, "localhost"):
		return "", errors.New("file:// takes an absolute path on this machine, as in file:///data/a.csv")
	case filepath.VolumeName(path) != "":
		return path, nil
	}
	return "/" + path, nil
}

// cutScheme splits a URL, and gives its scheme in lower case. One letter is a drive.
func cutScheme(path string) (scheme, rest string, ok bool) {
	scheme, rest, _ = strings.Cut(path, ":")
	scheme = strings.ToLower(scheme)
	if rest, ok = strings.CutPrefix(rest, "//"); !ok && (scheme == "file" || scheme == "hdfs") {
		ok = strings.HasPrefix(rest, "/") // Hadoop prints file:/tmp/a
	}
	if !ok || len(scheme) < 2 || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.") != "" {
		return "", "", false
	}
	return scheme, rest, true
}
