// Package lake has what the table formats share: the files that their metadata names, deletion vectors, and values as text.
package lake

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/stores"
)

// Folder is the way to the files of one table.
type Folder struct {
	Path    string // as Stores.Expand returned the user's
	Stores  stores.Set
	TempDir string
	Budget  *input.Budget
	// Archive, if set, holds the table, and is the only store that its files are looked for in.
	Archive storage.Store
	// Listing, if set, has all that lies below Path, which saves a request for each file.
	Listing *storage.Listing
	// Adopt opens a file as one of the query's.
	Adopt func(storage.Reader) (*input.File, error)
	// Data and Deletes are the files that have been opened, which the caller closes.
	Data, Deletes []*input.File

	listed map[string]storage.Info
}

// Store returns the table's.
func (f *Folder) Store() storage.Store { return f.storeOf(f.Path) }

func (f *Folder) storeOf(path string) storage.Store {
	if f.Archive != nil {
		return f.Archive
	}
	return f.Stores.For(path)
}

// Errorf returns an error that names a file or folder.
func Errorf(path, fault string, args ...any) error {
	return fmt.Errorf("cannot read %s: %w", format.Literal(redact.URLs(path)), fmt.Errorf(fault, args...))
}

// Missing is Errorf for a table that is not there. Its error is fs.ErrNotExist.
func Missing(path, fault string, args ...any) error { return missing{Errorf(path, fault, args...)} }

type missing struct{ error }

func (missing) Is(target error) bool { return target == fs.ErrNotExist }

func explain(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Errorf(path, "the table needs this file, but it is missing")
	}
	return Errorf(path, "%w", err)
}

// Below returns the path of a file that the metadata names from the table's folder.
func (f *Folder) Below(relative string) string {
	if f.Archive == nil && stores.IsWeb(f.Path) {
		relative = (&url.URL{Path: relative}).EscapedPath()
	}
	return f.Store().Join(f.Path, relative)
}

// Locate returns the path of a file that the metadata names by a URL or an absolute path. The metadata
// may be a stranger's, so the file must be on the host or in the bucket that the user named.
func (f *Folder) Locate(location string) (string, error) {
	host, path := Split(location)
	own, _ := Split(f.Path)
	if host != own || host == "" && strings.HasPrefix(strings.ReplaceAll(path, `\`, "/"), "//") {
		return "", Errorf(f.Path, "the table names %s, which is not in the same file system or bucket", format.Literal(redact.URLs(location)))
	}
	expanded, err := f.Stores.Expand(host + path)
	if err != nil {
		return "", Errorf(location, "%w", err)
	}
	return expanded, nil
}

// Split cuts a location into its scheme and host, which are empty on this machine, and its path.
func Split(location string) (host, path string) {
	scheme, rest, ok := strings.Cut(location, ":")
	if scheme = strings.ToLower(scheme); !ok || len(scheme) < 2 || !strings.HasPrefix(rest, "/") || strings.ContainsAny(scheme, `/\=`) {
		return "", location
	}
	if after, hasHost := strings.CutPrefix(rest, "//"); hasHost {
		end := strings.Index(after+"/", "/")
		host, rest = after[:end], after[end:]
	}
	switch {
	case scheme == "file" && (host == "" || host == "localhost"):
		return "", rest
	case scheme == "s3a" || scheme == "s3n":
		scheme = "s3"
	}
	return scheme + "://" + host, rest
}

// IsAbsolute reports whether a location is a URL, or starts at the top of a file system.
func IsAbsolute(location string) bool {
	host, path := Split(location)
	return host != "" || strings.HasPrefix(path, "/")
}

// Names returns those in a folder, or none if it is absent.
func (f *Folder) Names(ctx context.Context, folder string) ([]string, error) {
	if f.Archive == nil && stores.IsWeb(folder) {
		return nil, Errorf(f.Path, "a web server cannot list a table's folder; only an Iceberg table can be read from one, by the URL of its metadata file")
	}
	var listing *storage.Listing
	if _, name := f.Store().Split(folder); f.Listing != nil {
		if i := slices.IndexFunc(f.Listing.Entries, func(e storage.Entry) bool { return e.Name == name && e.Listing != nil }); i >= 0 {
			listing = f.Listing.Entries[i].Listing
		}
	}
	if listing == nil {
		var err error
		if listing, err = f.Store().List(ctx, folder, "", false); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, explain(folder, err)
		}
	}
	f.remember(listing)
	names := make([]string, len(listing.Entries))
	for i, e := range listing.Entries {
		names[i] = e.Name
	}
	return names, nil
}

func (f *Folder) remember(listing *storage.Listing) {
	if f.listed == nil {
		f.listed = map[string]storage.Info{}
	}
	for _, e := range listing.Entries {
		if e.Listing != nil {
			f.remember(e.Listing)
		} else if e.Info != nil {
			f.listed[e.Info.Path] = *e.Info
		}
	}
}

func (f *Folder) stat(ctx context.Context, path string) (info storage.Info, err error) {
	info, known := f.listed[path]
	if err = ctx.Err(); err != nil {
		return info, err
	}
	// A server could take such a path into another bucket.
	if stores.IsRemote(path) && strings.Contains(strings.TrimPrefix(path, strings.TrimSuffix(f.Path, "/")), "/../") {
		return info, Errorf(path, "the table's metadata names it by way of a parent folder")
	}
	if !known {
		if info, err = f.storeOf(path).Stat(ctx, path); err != nil {
			return info, explain(path, err)
		}
	}
	if !info.Type.IsRegular() {
		return info, Errorf(path, "it is not an ordinary file")
	}
	return info, nil
}

// OpenDeletes opens the files that say which rows are deleted, each only once.
func (f *Folder) OpenDeletes(ctx context.Context, paths []string) (map[string]*input.File, error) {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	files, err := f.open(ctx, paths)
	if f.Deletes = files; err != nil {
		return nil, err
	}
	byPath := map[string]*input.File{}
	for i, file := range files {
		byPath[paths[i]] = file
	}
	return byPath, nil
}

func (f *Folder) open(ctx context.Context, paths []string) ([]*input.File, error) {
	if err := f.Budget.AddFiles(len(paths)); err != nil {
		return nil, Errorf(f.Path, "%w", err)
	}
	if f.Listing == nil && !f.Store().HasFolders() && len(paths) > storage.RequestsAtOnce {
		f.Listing, _ = f.Store().List(ctx, f.Path, "", true) // without it, each file is asked for
	}
	if f.Listing != nil && len(paths) > 0 {
		f.remember(f.Listing)
	}
	infos, files := make([]storage.Info, len(paths)), make([]*input.File, len(paths))
	err := storage.Each(len(paths), func(i int) (err error) {
		infos[i], err = f.stat(ctx, paths[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	readers := f.Store().Open(ctx, infos...)
	err = storage.Each(len(paths), func(i int) (err error) {
		if files[i], err = f.Adopt(readers[i]); err == nil && files[i].IsPipe() {
			err = Errorf(paths[i], "%w", storage.ErrNotSeekable)
		}
		return err
	})
	return slices.DeleteFunc(files, func(file *input.File) bool { return file == nil }), err
}

// OpenData opens the files that hold the table's rows.
func (f *Folder) OpenData(ctx context.Context, paths []string) (_ []*input.File, err error) {
	f.Data, err = f.open(ctx, paths)
	return f.Data, err
}

// Read passes a file of metadata to a decoder, without any gzip around it. Several may be read at once.
func (f *Folder) Read(ctx context.Context, path string, decode func(io.Reader) error) error {
	info, err := f.stat(ctx, path)
	if err != nil {
		return err
	}
	reader := f.Store().Open(ctx, info)[0]
	defer reader.Close()
	stream, err := reader.Stream()
	if err != nil {
		return explain(path, err)
	}
	defer stream.Close() //nolint:errcheck // it is only read
	buffered := bufio.NewReader(stream)
	var content io.Reader = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" { // decode will meet any error again
		content, err = gzip.NewReader(buffered)
	}
	if err == nil {
		err = decode(content)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return Errorf(path, "it is truncated")
	}
	return Errorf(path, "%w", err)
}

// ReadRecords is Read for a file that would look whole if it were cut between two records.
func (f *Folder) ReadRecords(ctx context.Context, path string, decode func(io.Reader) error) error {
	if !stores.IsRemote(path) { // only a disk has checksum files
		if info, err := f.stat(ctx, path); err != nil {
			return err
		} else if err := input.CheckHadoopCRC(ctx, f.storeOf(path), info); err != nil {
			return Errorf(path, "%w", err)
		}
	}
	return f.Read(ctx, path, decode)
}

// ReadFile is Read for a format that is read in any order.
func (f *Folder) ReadFile(ctx context.Context, path string, decode func(*input.File) error) error {
	info, err := f.stat(ctx, path)
	if err != nil {
		return err
	}
	file, err := input.New(f.Store().Open(ctx, info)[0], f.TempDir, nil)
	if err != nil {
		return err
	}
	return errors.Join(decode(file), file.Close())
}
