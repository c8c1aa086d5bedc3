//go:build !unix

package save

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// inUse reports whether err is one that Windows gives while a file is open
// elsewhere: ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION or ERROR_LOCK_VIOLATION.
func inUse(err error) bool {
	const accessDenied, sharingViolation, lockViolation = 5, 32, 33
	if runtime.GOOS != "windows" {
		return false
	}
	code, _ := errors.AsType[syscall.Errno](err)
	return code == accessDenied || code == sharingViolation || code == lockViolation
}

// writeDenied is false, as here the file's mode and the rename tell all that is known.
func writeDenied(string) bool { return false }

func keepOwner(*os.File, fs.FileInfo) {}
