package save

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/muster/muster/registry"
)

// WriteFile is [Write] to a path, through [ReplaceFile].
func WriteFile(path string, w *registry.World) error {
	return ReplaceFile(path, func(out io.Writer) error { return Write(out, w) })
}

// ReadFile is [ReadWith] from a path.
func ReadFile(path string, w *registry.World, opts ...Option) error {
	f, err := os.Open(path)
	if err != nil {
		return failed("ReadFile", err)
	}
	defer func() { _ = f.Close() }()
	_, err = read(fmt.Sprintf("ReadFile %q", path), f, w, false, opts)
	return err
}

// ReplaceFile makes the file at path hold what write writes. Whatever happens
// meanwhile, an error, a full disk or a crash, the file is either as it was or
// complete. It keeps its permissions, and a symbolic link is followed. On Unix it
// also keeps its owner and group, as far as the process may set them.
//
// A read-only file is refused, even to root, with an error that matches
// [fs.ErrPermission]. So is one that the process may not write.
//
// The data goes to a temporary file in the same folder, which is synced and then
// renamed. Only a crash leaves that file behind, named .muster-*.tmp.
//
// Windows refuses the rename while another program has the file open, so there
// it is tried for about a second. Windows also does not promise that a rename
// is atomic across a power cut.
func ReplaceFile(path string, write func(io.Writer) error) error {
	var fromWrite error
	err := replace(path, func(out io.Writer) error {
		fromWrite = write(out)
		return fromWrite
	})
	if err != nil && fromWrite == nil {
		return fmt.Errorf("muster: save: writing %q: %w", path, err)
	}
	return err
}

func replace(path string, write func(io.Writer) error) error {
	path, old, err := resolve(path)
	if err != nil {
		return err
	}
	dir, _ := filepath.Split(path)
	mode := fs.FileMode(0o666)
	if old != nil {
		// A rename asks only for the folder's permission, so the file's is checked here.
		if mode = old.Mode().Perm(); mode&0o200 == 0 || writeDenied(path) {
			return fmt.Errorf("the file is read-only: %w", fs.ErrPermission)
		}
	}
	temp, err := os.OpenFile(dir+".muster-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() {
		// After a success it is closed and gone already.
		_ = temp.Close()
		_ = retryInUse(func() error { return os.Remove(temp.Name()) }, time.Sleep)
	}()
	if old != nil {
		_ = temp.Chmod(mode) // past the umask, where the file system has permissions
		keepOwner(temp, old)
	}
	if err := write(temp); err != nil {
		return err
	}
	if err := errors.Join(temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := retryInUse(func() error { return os.Rename(temp.Name(), path) }, time.Sleep); err != nil {
		return err
	}
	// This makes the rename last through a power cut, on systems that allow it.
	if folder, err := os.Open(cmp.Or(dir, ".")); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// retryInUse repeats op for about a second while it fails on a file that is in
// use. Virus scanners, indexers and cloud clients open each new file briefly.
func retryInUse(op func() error, sleep func(time.Duration)) error {
	const longestPause, patience = 50 * time.Millisecond, time.Second
	var waited time.Duration
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := op()
		if !inUse(err) {
			return err
		}
		if waited >= patience {
			return fmt.Errorf("another program may have the file open: %w", err)
		}
		sleep(pause)
		waited += pause
	}
}

// resolve follows symbolic links, even to a file that does not exist yet.
func resolve(path string) (target string, info fs.FileInfo, err error) {
	const maxLinks = 40
	for range maxLinks {
		switch info, err = os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist) && path != "":
			return path, nil, nil
		case err != nil || info.Mode().IsRegular():
			return path, info, err
		case info.Mode()&fs.ModeSymlink == 0:
			return "", nil, errors.New("it is not a regular file")
		}
		if target, err = os.Readlink(path); err != nil {
			return "", nil, err
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target // not Join, whose cleaning is wrong past a linked folder
		}
		path = target
	}
	return "", nil, errors.New("too many symbolic links")
}
