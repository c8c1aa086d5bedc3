//go:build unix

package save

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// inUse is false, as an open file can be renamed over and removed.
func inUse(error) bool { return false }

// writeDenied reports whether this process lacks the right to write the file.
func writeDenied(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		_ = f.Close()
	}
	return errors.Is(err, fs.ErrPermission)
}

// keepOwner gives f the owner and group of old, or else just the group. Only root
// may give a file away, and some file systems have no owners; neither is a
// reason to lose the save.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
}
