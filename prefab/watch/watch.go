package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

const (
	quiet    = 100 * time.Millisecond // how long a file must be left alone before it is read
	patience = time.Second            // how long a busy file may hold up the others
	poll     = 500 * time.Millisecond // between looks at the folder while no event comes
	idle     = 50                     // the pause after a look is at least this many times its length
)

// A Watcher keeps a library in step with a folder.
//
// The system's events make it prompt, but miss much: a parent that is renamed, a
// link that is swapped, a change behind a link. So it also polls the folder.
type Watcher struct {
	lib    *prefab.Library
	folder *folder
	wake   chan struct{} // holds a token while there are events to act on
	stop   chan struct{}
	done   sync.WaitGroup
	close  func() error

	ready   atomic.Bool // pending or errs holds something
	mu      sync.Mutex
	news    news
	pending map[string][]byte // for Library.Reload
	errs    []error
}

// news is what events have said since the last scan.
type news struct {
	files map[string]time.Time // each file's last event, by its path in the folder
	last  time.Time
	lost  bool // events were dropped, so any file may have changed
}

// New loads the prefab files in dir and its subfolders into lib, and starts
// watching them. A prefab that lib already has from the same files, or from an
// embedded copy of them, is replaced.
//
// It fails if the folder cannot be watched. Files with mistakes are left out,
// and reported by the first [Watcher.Apply].
func New(lib *prefab.Library, dir string) (*Watcher, error) {
	return start(lib, dir, poll, (*fsnotify.Watcher).Add)
}

// start is [New] with the time between polls and the way to add a watch given.
func start(lib *prefab.Library, dir string, poll time.Duration, add func(*fsnotify.Watcher, string) error) (*Watcher, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", dir, err)
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, fmt.Errorf("watch: %w", err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("watch %s: not a folder", dir)
	}
	w := &Watcher{lib: lib, wake: make(chan struct{}, 1), stop: make(chan struct{}), pending: map[string][]byte{}}
	watches := &watchSet{add: add, onEvent: w.onEvent, onError: w.onError}
	w.folder = newFolder(dir, root, watches)
	w.close = sync.OnceValue(func() error {
		close(w.stop)
		w.done.Wait() // first, since on Windows an Add that overlaps a Close never returns
		return watches.close()
	})
	if err := watches.watch(root); err != nil {
		return nil, errors.Join(fmt.Errorf("watch %s: %w", dir, err), w.Close())
	}
	watches.folders = map[string]stamp{root: stampOf(info)}
	first := w.folder.scan(news{}, 0)
	w.folder.adopt(lib, first.files)
	_, err = lib.Reload(w.folder.named(first.files))
	w.deliver(nil, first.err, err)
	w.done.Go(func() { w.follow(first, poll) })
	return w, nil
}

// Apply gives the library the changes seen since the last call, checked against
// the Worlds' types, and returns what [prefab.Library.Reload] does. Pass every
// World that spawns from the library. The error lists the files that were
// refused or unreadable, and the folders that are missing or can only be polled;
// the other changes have taken effect, and watching goes on.
//
// With nothing new, Apply returns nil, nil at the cost of one atomic load. It
// never waits for the disk.
func (w *Watcher) Apply(worlds ...*registry.World) (changed []string, err error) {
	if !w.ready.Load() {
		return nil, nil
	}
	w.mu.Lock()
	files, errs := w.pending, w.errs
	w.pending, w.errs = map[string][]byte{}, nil
	w.ready.Store(false)
	w.mu.Unlock()
	if len(files) > 0 {
		changed, err = w.lib.Reload(files, worlds...)
	}
	return changed, errors.Join(append(errs, err)...)
}

// Close stops watching. The library keeps its prefabs. It may be repeated.
func (w *Watcher) Close() error { return w.close() }

func (w *Watcher) deliver(files map[string][]byte, errs ...error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for name, data := range files {
		w.pending[name] = data
	}
	if err := errors.Join(errs...); err != nil {
		w.errs = append(w.errs, err)
	}
	w.ready.Store(len(w.pending)+len(w.errs) > 0)
}

func (w *Watcher) onEvent(event fsnotify.Event) {
	name, err := filepath.Rel(w.folder.root, event.Name)
	switch {
	case err != nil, event.Op == fsnotify.Chmod, name != "." && prefabfile.Hidden(filepath.Base(name)):
	case prefabfile.HasExtension(name):
		w.note(filepath.ToSlash(name), false)
	case event.Has(fsnotify.Remove | fsnotify.Rename): // it may have been a folder
		w.note("", false)
	case event.Has(fsnotify.Create):
		if info, err := os.Stat(event.Name); err == nil && info.IsDir() {
			w.note("", false)
		}
	}
}

func (w *Watcher) onError(err error) {
	// EINVAL comes from dropping the watch of a folder that was moved and then deleted.
	if !errors.Is(err, fsnotify.ErrEventOverflow) && !errors.Is(err, syscall.EINVAL) {
		w.deliver(nil, fmt.Errorf("watch %s: %w", w.folder.dir, err))
	}
	w.note("", true)
}

// note asks for a scan that rereads the named file, if any, or all of them.
func (w *Watcher) note(name string, all bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.news.last, w.news.lost = time.Now(), w.news.lost || all
	if name != "" {
		if w.news.files == nil {
			w.news.files = map[string]time.Time{}
		}
		w.news.files[name] = w.news.last
	}
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// follow scans after each burst of events, again while a scan leaves work, and
// whenever a poll finds a difference.
func (w *Watcher) follow(last scan, poll time.Duration) {
	var took [2]time.Duration // the last two polls, so that one stall does not delay the next
	for {
		pause := max(poll, idle*min(took[0], took[1]))
		if last.busy {
			pause = quiet
		}
		select {
		case <-w.stop:
			return
		case <-w.wake:
		case <-time.After(pause):
			if !last.busy {
				began := time.Now()
				differs := w.folder.differs()
				if took = [2]time.Duration{took[1], time.Since(began)}; !differs && !last.failing {
					continue
				}
				w.note("", false) // as after an event, the change gets time to finish
			}
		}
		news, ok := w.settle()
		if !ok {
			return
		}
		last = w.folder.scan(news, quiet)
		w.deliver(w.folder.named(last.files), last.err)
	}
}

// settle waits for a pause in the events, and takes what they said.
func (w *Watcher) settle() (_ news, ok bool) {
	for start := time.Now(); ; {
		w.mu.Lock()
		taken, wait := w.news, quiet-time.Since(w.news.last)
		if wait <= 0 || time.Since(start) > patience {
			w.news = news{}
			select {
			case <-w.wake:
			default:
			}
			w.mu.Unlock()
			return taken, true
		}
		w.mu.Unlock()
		select {
		case <-w.stop:
			return news{}, false
		case <-time.After(wait):
		}
	}
}
