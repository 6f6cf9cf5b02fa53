//go:build !linux && !darwin

package commit

import (
	"errors"
	"os"
	"path/filepath"
)

func renameNoReplace(_, _ string) error { return errors.ErrUnsupported }
func renameExchange(_, _ string) error  { return errors.ErrUnsupported }
func syncFileSystem(string) error       { return errors.ErrUnsupported }
func startWriteback(*os.File)           {}
func isMountPoint(path string) bool     { return onOtherDevices(path, filepath.Dir(path)) }
