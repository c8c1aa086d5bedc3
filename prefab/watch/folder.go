package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/prefab"
)

// A folder remembers what was last read from the disk. Events only say when to
// look and which files to doubt: a scan finds out what really happened, which
// also covers moved subfolders and dropped events.
type folder struct {
	dir, root string // as given, and absolute
	fsys      fs.FS
	notify    *fsnotify.Watcher
	known     map[string]stamp  // by path in the folder; the zero stamp means "read it again"
	adopted   map[string]string // from such a path to the filename the library already had
	lastErr   string
}

type stamp struct{ size, modified int64 }

// A scan is the outcome of one look at the folder.
type scan struct {
	files   map[string][]byte // by path in the folder; nil for a file that is gone
	busy    bool              // a file was still being written
	failing bool              // something could not be read or watched
	err     error             // what, unless the scan before said the same
}

func newFolder(dir, root string, notify *fsnotify.Watcher) *folder {
	return &folder{
		dir: dir, root: root, fsys: os.DirFS(root), notify: notify,
		known: map[string]stamp{}, adopted: map[string]string{},
	}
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
	for _, watched := range f.notify.WatchList() {
		if _, err := os.Stat(watched); err != nil {
			_ = f.notify.Remove(watched) // it moved, and would report under its old name
		}
	}

	var errs []error
	present := map[string]bool{}
	walkErr := prefabfile.Walk(f.fsys, ".", func(name string, isDir bool) {
		var err error
		if present[name] = !isDir; isDir {
			err = f.notify.Add(filepath.Join(f.root, filepath.FromSlash(name)))
		} else if recent(news.files[name]) {
			s.busy = true
		} else {
			err = f.read(name, recent, &s)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // what went meanwhile has its own event
			errs = append(errs, err)
		}
	})
	// If the whole folder is missing, it is probably being replaced.
	_, rootErr := os.Stat(f.root)
	for name := range f.known {
		switch {
		case present[name] || rootErr != nil:
		case recent(news.files[name]):
			s.busy = true
		case walkErr == nil || f.gone(name):
			delete(f.known, name)
			s.files[name] = nil
		}
	}

	text := ""
	if err := errors.Join(append(errs, walkErr)...); err != nil {
		if s.failing, text = true, err.Error(); text != f.lastErr {
			s.err = fmt.Errorf("watch %s: %w", f.dir, err)
		}
	}
	f.lastErr = text
	return s
}

func (f *folder) gone(name string) bool {
	_, err := fs.Stat(f.fsys, name)
	return errors.Is(err, fs.ErrNotExist)
}

// read adds a file to s if it has changed and is at rest.
func (f *folder) read(name string, recent func(time.Time) bool, s *scan) error {
	before, err := fs.Stat(f.fsys, name)
	if err != nil || stampOf(before) == f.known[name] {
		return err
	}
	data, err := prefabfile.ReadFile(f.fsys, name)
	if err != nil {
		return err
	}
	after, err := fs.Stat(f.fsys, name)
	if err != nil {
		return err
	}
	if stampOf(after) != stampOf(before) || recent(after.ModTime()) {
		s.busy = true
		return nil
	}
	f.known[name], s.files[name] = stampOf(after), data
	return nil
}

// stampOf never returns the zero stamp.
func stampOf(info fs.FileInfo) stamp { return stamp{info.Size() + 1, info.ModTime().UnixNano()} }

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
