// Package storage defines a store: a place that holds files, such as a disk or S3.
//
// Globs, folder rules, snapshots and the overwrite rules are written once, above
// this interface. To add a store, implement Store, give it a scheme and settings in package
// stores, add it to the conformance test there, and write its committer in package commit.
package storage

import (
	"context"
	"io"
	"io/fs"
	"os"
	"time"
)

// Store finds, reads and creates files. Its methods may be called concurrently.
// The error for a missing file matches fs.ErrNotExist, and that for a forbidden one fs.ErrPermission.
type Store interface {
	// Stat describes a file, following links.
	Stat(ctx context.Context, path string) (Info, error)
	// List returns the children of a folder. prefix and recursive are hints, which a store
	// follows where that saves requests: the Listing tells what it covers.
	List(ctx context.Context, folder, prefix string, recursive bool) (*Listing, error)
	// Open returns a reader for each file, without I/O. The store may fetch ahead
	// from one file into the next, so closing one reader may close all. ctx governs their reads.
	Open(ctx context.Context, files ...Info) []Reader
	// Create starts a new file in an existing folder.
	Create(ctx context.Context, path string) (Writer, error)

	// HasFolders reports whether folders exist in their own right, as on a disk. Otherwise
	// a folder is the common prefix of some paths: Stat does not find it, and List never misses it.
	HasFolders() bool
	// Join returns the path of a name in a folder. An empty name gives the folder in normal form.
	Join(folder, name string) string
	// Split is the inverse of Join.
	Split(path string) (folder, name string)
	// Resolve returns a path of a folder that shows as many of its real parents
	// as the store can reach. It is separated by slashes, and ends with one.
	Resolve(folder string) string
}

// Info describes a file or a folder.
type Info struct {
	Path string
	Size int64
	Time time.Time
	Type fs.FileMode // zero for an ordinary file

	// Immutable means that the file can only be replaced whole, and that its reader
	// then fails with ErrChanged. The reader of any other file may see it being written.
	Immutable bool
	Version   string      // of an immutable file, if the store has one
	Identity  fs.FileInfo // of any other, for os.SameFile
	Private   bool        // no other process can open the file by its path
}

// IsDir reports whether it is a folder.
func (i Info) IsDir() bool { return i.Type.IsDir() }

// SameFile reports whether a later Info is of the same file, as far as the store can tell.
func (i Info) SameFile(later Info) bool {
	return os.SameFile(i.Identity, later.Identity) || !os.SameFile(i.Identity, i.Identity)
}

// Listing is the children of a folder.
type Listing struct {
	Entries   []Entry
	Partial   bool // only the names with the requested prefix are here
	Recursive bool // every folder among the entries has its Listing
}

// Entry is a child of a folder.
type Entry struct {
	Name    string   // may be empty in a store without folders
	Info    *Info    // nil if it takes a Stat
	Listing *Listing // of a folder, if it came with its parent's
}

// Access is how a caller goes through files, which decides what a store fetches ahead.
type Access uint8

// The patterns of access.
const (
	// Sequential reads go from start to end, and on to the next file. Several goroutines may share the work.
	Sequential Access = iota
	// Sampling reads take the start of each file.
	Sampling
	// Random reads take the ends of each file, and ranges in between.
	Random
)

// Reader is a file to be read. Its methods may be called concurrently.
type Reader interface {
	// Info returns what the file was opened with.
	Info() Info
	// Ranges opens the file to read byte ranges, or fails with ErrNotSeekable.
	Ranges(access Access) (Handle, error)
	// Stream opens the file to read it from start to end. For a pipe it waits for a writer.
	Stream() (io.ReadCloser, error)
	// Close frees what was fetched.
	Close()
}

// Handle reads byte ranges of a file for one goroutine.
type Handle interface {
	io.ReaderAt
	io.Closer
	// Stat describes the file that ReadAt reads, even if another has taken its path.
	Stat() (Info, error)
}

// Writer is a file being written by one goroutine. It does not buffer. Close makes the file durable.
type Writer interface {
	io.WriteCloser
	// Abort discards the file. After Close it does nothing.
	Abort()
}
