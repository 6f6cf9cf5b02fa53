package commit

import (
	"cmp"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func renameNoReplace(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

func renameExchange(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_EXCHANGE)
}

func syncFileSystem(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(unix.Syncfs(int(f.Fd())), f.Close())
}

// startWriteback is only a hint: the flush before publishing reports any failure.
func startWriteback(f *os.File) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE) })
	}
}

func isMountPoint(path string) bool {
	var status unix.Statx_t
	isBound := unix.Statx(unix.AT_FDCWD, path, 0, 0, &status) == nil && status.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
	return isBound || onOtherDevices(path, filepath.Dir(path))
}
