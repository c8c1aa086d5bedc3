package prefabfile

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

// MaxSize is the largest file that [Parse] takes, in bytes.
const MaxSize = 16 << 20

// MaxEntities is the most entities that one spawn may make. [Parse] keeps no
// more child lines than that, since they already pass the limit.
const MaxEntities = 1_000_000

// Hidden reports whether a file or folder is one that tools keep beside the
// real ones: .git, the ._name of macOS, the .#name and ~$name locks of editors.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
}

// HasExtension reports whether name ends in .prefab or .archetype, in any case.
func HasExtension(name string) bool {
	ext := path.Ext(name)
	return strings.EqualFold(ext, ".prefab") || strings.EqualFold(ext, ".archetype")
}

// Walk visits dir and, in lexical order, the folders and prefab files below it
// that are not [Hidden]. It follows links to files but not to folders. It goes on
// past what it cannot read, and returns those errors joined.
func Walk(fsys fs.FS, dir string, visit func(name string, isDir bool)) error {
	var errs []error
	_ = fs.WalkDir(fsys, dir, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			errs = append(errs, err)
		case name != dir && Hidden(d.Name()):
			if d.IsDir() {
				return fs.SkipDir
			}
		case d.IsDir():
			visit(name, true)
		case !HasExtension(name):
		case d.Type().IsRegular():
			visit(name, false)
		default: // a link, or a pipe that would block when opened
			if info, err := fs.Stat(fsys, name); err != nil {
				errs = append(errs, err)
			} else if info.Mode().IsRegular() {
				visit(name, false)
			}
		}
		return nil
	})
	return errors.Join(errs...)
}

// Read reads r to its end, or just far enough for [Parse] to refuse it.
func Read(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, MaxSize+1))
}

// ReadFile is [Read] for a file of fsys.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := Read(f)
	return data, errors.Join(err, f.Close())
}
