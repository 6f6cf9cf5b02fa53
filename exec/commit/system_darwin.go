package commit

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func renameNoReplace(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
func renameExchange(from, to string) error  { return unix.RenamexNp(from, to, unix.RENAME_SWAP) }
func syncFileSystem(string) error           { return errors.ErrUnsupported }
func startWriteback(*os.File)               {}
func isMountPoint(path string) bool         { return onOtherDevices(path, filepath.Dir(path)) }
