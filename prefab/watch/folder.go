package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/prefab"
)

// A folder remembers what was last read from the disk. Events only say when to
// look and which files to doubt: a scan finds out what really happened, which
// also covers moved subfolders and dropped events.
type folder struct {
	dir, root string // as given, and absolute
	fsys      fs.FS
	watches   *watchSet
	known     map[string]stamp  // by path in the folder; the zero stamp means "read it again"
	adopted   map[string]string // from such a path to the filename the library already had
	lastErr   string
}

// A scan is the outcome of one look at the folder.
type scan struct {
	files   map[string][]byte // by path in the folder; nil for a file that is gone
	busy    bool              // a file was still being written, or a watch is newer than the listing
	failing bool              // something could not be read or watched
	err     error             // what, unless the scan before said the same
}

func newFolder(dir, root string, watches *watchSet) *folder {
	return &folder{
		dir: dir, root: root, fsys: os.DirFS(root), watches: watches,
		known: map[string]stamp{}, adopted: map[string]string{},
	}
}

// A listing is what the folder holds now.
type listing struct {
	folders map[string]stamp // by absolute path
	files   []string         // by path in the folder
	err     error
}

func (f *folder) list() listing {
	l := listing{folders: map[string]stamp{}}
	l.err = prefabfile.Walk(f.fsys, ".", func(name string, isDir bool) {
		if !isDir {
			l.files = append(l.files, name)
		} else if now, err := f.stamp(name); err == nil { // if not, Walk fails to read it too
			l.folders[filepath.Join(f.root, filepath.FromSlash(name))] = now
		}
	})
	return l
}

// differs reports whether the disk is not as the last scan left it. It reads no
// file and changes nothing, so it is harmless in the middle of a save.
func (f *folder) differs() bool {
	l := f.list()
	if l.err != nil || len(l.files) != len(f.known) || !maps.EqualFunc(l.folders, f.watches.folders, stamp.sameFile) {
		return true
	}
	return slices.ContainsFunc(l.files, func(name string) bool {
		now, err := f.stamp(name)
		return err != nil || !now.equal(f.known[name])
	})
}

// scan reads the files that have changed and then been left alone for rest.
func (f *folder) scan(news news, rest time.Duration) scan {
	s := scan{files: map[string][]byte{}}
	for name := range f.known {
		if _, doubted := news.files[name]; doubted || news.lost {
			f.known[name] = stamp{}
		}
	}
	recent := func(t time.Time) bool { return time.Since(t).Abs() < rest }

	l := f.list()
	rewatched, watchErr := f.watches.update(l.folders, news.lost)
	s.busy = rewatched // what was made before its folder had a watch raised no event
	errs := []error{l.err, watchErr}
	present := map[string]bool{}
	for _, name := range l.files {
		if present[name] = true; recent(news.files[name]) {
			s.busy = true
		} else if err := f.read(name, recent, &s); errors.Is(err, fs.ErrNotExist) {
			s.busy = true // it went after the listing
		} else {
			errs = append(errs, err)
		}
	}
	// If the whole folder is missing, it is probably being replaced.
	if root, err := os.Stat(f.root); len(l.folders) == 0 || err != nil || !root.IsDir() {
		errs[0] = errors.Join(errors.New("the folder cannot be read, so its prefabs stay as they are"), l.err)
	} else {
		f.dropMissing(present, l.err, func(name string) bool { return recent(news.files[name]) }, &s)
	}

	text := ""
	if err := errors.Join(errs...); err != nil {
		if s.failing, text = true, err.Error(); text != f.lastErr {
			s.err = fmt.Errorf("watch %s: %w", f.dir, err)
		}
	}
	f.lastErr = text
	return s
}

// dropMissing adds to s the known files that are no longer present. It spares
// those that are being saved, or that listErr may have kept out of the listing.
func (f *folder) dropMissing(present map[string]bool, listErr error, saving func(name string) bool, s *scan) {
	for name := range f.known {
		switch {
		case present[name]:
		case saving(name):
			s.busy = true
		case !covers(listErr, name) || f.gone(name):
			delete(f.known, name)
			s.files[name] = nil
		}
	}
}

// covers reports whether err, or an error joined in it, may be about the named
// file or a folder above it.
func covers(err error, name string) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return covers(err, name) })
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path != "." && fs.ValidPath(failed.Path) && !filepath.IsAbs(failed.Path) {
		return strings.HasPrefix(name+"/", failed.Path+"/")
	}
	return err != nil
}

func (f *folder) gone(name string) bool {
	_, err := fs.Stat(f.fsys, name)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (f *folder) stamp(name string) (stamp, error) {
	info, err := fs.Stat(f.fsys, name)
	if err != nil {
		return stamp{}, err
	}
	return stampOf(info), nil
}

// read adds a file to s if it has changed and is at rest.
func (f *folder) read(name string, recent func(time.Time) bool, s *scan) error {
	before, err := f.stamp(name)
	if err != nil || before.equal(f.known[name]) {
		return err
	}
	data, err := prefabfile.ReadFile(f.fsys, name)
	if err != nil {
		return err
	}
	after, err := f.stamp(name)
	if err != nil {
		return err
	}
	if !after.equal(before) || recent(after.info.ModTime()) {
		s.busy = true
		return nil
	}
	f.known[name], s.files[name] = after, data
	return nil
}

// adopt finds the files that lib has loaded under another path, so that they are
// replaced and do not count as second files with the same names.
func (f *folder) adopt(lib *prefab.Library, files map[string][]byte) {
	for _, name := range lib.Names() {
		info, _ := lib.Info(name)
		for tail, more := filepath.ToSlash(info.Filename), true; more; _, tail, more = strings.Cut(tail, "/") {
			if files[tail] == nil {
				continue
			}
			if file, _ := prefabfile.Parse(tail, files[tail]); file.Name.Text == name || file.Name.Text == "" {
				f.adopted[tail] = info.Filename
				break
			}
		}
	}
}

// named returns files under the names that the library knows them by.
func (f *folder) named(files map[string][]byte) map[string][]byte {
	named := make(map[string][]byte, len(files))
	for name, data := range files {
		filename, ok := f.adopted[name]
		if !ok {
			filename = path.Join(filepath.ToSlash(f.dir), name)
		}
		named[filename] = data
	}
	return named
}
