package prefabfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// MaxSize is the largest file that [Parse] takes, in bytes.
const MaxSize = 16 << 20

// MaxEntities is the most entities that one spawn may make. [Parse] keeps no
// more child lines than that, since they already pass the limit.
const MaxEntities = 1_000_000

// MaxLinks is the most links that one spawn may make.
const MaxLinks = 1_000_000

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

// IsMap reports whether name ends in .tmx, in any case.
func IsMap(name string) bool { return strings.EqualFold(path.Ext(name), ".tmx") }

// Walk visits dir and, in lexical order, the folders and prefab files below it
// that are not [Hidden]. It goes on past what it cannot read, and returns those
// errors joined.
//
// It follows links to files. If fsys holds the system's own files, as [os.DirFS]
// does, it then follows links to folders. A folder is visited once, under its own
// name if it has one below dir. A link to a folder that holds the link, or holds
// dir, is a loop and is skipped.
func Walk(fsys fs.FS, dir string, visit func(name string, isDir bool)) error {
	return WalkFor(fsys, dir, HasExtension, visit)
}

// WalkFor is [Walk] for the files whose names are wanted.
func WalkFor(fsys fs.FS, dir string, wanted func(name string) bool, visit func(name string, isDir bool)) error {
	w := walker{fsys: fsys, wanted: wanted, visit: visit}
	var folders []string
	w.walk(dir, func(name string) bool {
		folders = append(folders, name)
		return true
	})
	if len(w.links) > 0 {
		w.followLinks(dir, folders)
	}
	return errors.Join(w.errs...)
}

type walker struct {
	fsys   fs.FS
	wanted func(name string) bool
	visit  func(name string, isDir bool)
	links  []string // found and not yet followed; any of them may lead to a folder
	errs   []error
}

// walk visits dir and what is below it, in the folders that enter accepts. It
// leaves links to folders in w.links.
func (w *walker) walk(dir string, enter func(name string) bool) {
	_ = fs.WalkDir(w.fsys, dir, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			w.errs = append(w.errs, err)
		case name != dir && Hidden(d.Name()):
			if d.IsDir() {
				return fs.SkipDir
			}
		case d.IsDir():
			if !enter(name) {
				return fs.SkipDir
			}
			w.visit(name, true)
		case d.Type().IsRegular():
			if w.wanted(name) {
				w.visit(name, false)
			}
		case w.wanted(name): // a link, or a pipe that would block when opened
			if info, err := fs.Stat(w.fsys, name); err != nil {
				w.errs = append(w.errs, err)
			} else if info.Mode().IsRegular() {
				w.visit(name, false)
			} else if info.IsDir() {
				w.links = append(w.links, name)
			}
		case d.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction on Windows is irregular
			w.links = append(w.links, name)
		}
		return nil
	})
}

// followLinks walks the folders behind w.links, but none of those already visited.
func (w *walker) followLinks(dir string, visited []string) {
	if info, err := fs.Stat(w.fsys, dir); err != nil || !os.SameFile(info, info) {
		return // folders cannot be told apart here, so a loop would not be seen
	}
	var seen folderSet
	isNew := func(name string) bool {
		info, err := fs.Stat(w.fsys, name)
		if err != nil {
			w.errs = append(w.errs, err)
		}
		if err != nil || seen.has(info) {
			return false
		}
		seen = append(seen, info)
		return true
	}
	for _, name := range visited {
		isNew(name)
	}
	above := w.ancestors(dir)
	for ; len(w.links) > 0; w.links = w.links[1:] {
		link := w.links[0]
		// A link that leads nowhere is no error, as nothing says that it was meant for prefabs.
		if info, err := fs.Stat(w.fsys, link); errors.Is(err, fs.ErrPermission) {
			w.errs = append(w.errs, err)
		} else if err == nil && info.IsDir() && !above.has(info) && !w.ancestors(path.Dir(link)).has(info) {
			w.walk(link, isNew)
		}
	}
}

// ancestors returns the folders that hold dir on the disk, even outside w.fsys.
func (w *walker) ancestors(dir string) (above folderSet) {
	f, err := w.fsys.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	file, ok := f.(*os.File)
	if !ok {
		return nil
	}
	name, err := filepath.EvalSymlinks(file.Name())
	if err != nil {
		return nil
	}
	for {
		name = filepath.Join(name, "..")
		info, err := os.Stat(name)
		if err != nil || above.has(info) || !os.SameFile(info, info) { // the top is its own parent
			return above
		}
		above = append(above, info)
	}
}

// A folderSet knows folders by what they are, whatever the path to them.
type folderSet []fs.FileInfo

func (s folderSet) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(s, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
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
