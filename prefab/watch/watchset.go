package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A watchSet holds one of the system's watches for each folder. Its methods are
// for one goroutine at a time. It calls onEvent and onError from another, because
// on Windows adding a watch waits until pending events are taken.
//
// A watch stays with its folder, but is named and removed by the path that the
// folder once had. So when any folder moves or goes, all the watches are made anew.
type watchSet struct {
	add     func(*fsnotify.Watcher, string) error
	onEvent func(fsnotify.Event)
	onError func(error)

	folders map[string]stamp  // what should be watched, by absolute path
	notify  *fsnotify.Watcher // nil until a watch is needed
	drained chan struct{}     // closed once notify's last event is handled
}

// update watches just the given folders, and reports whether that changed the
// watches. With distrust, it keeps none of the watches that it had.
func (s *watchSet) update(folders map[string]stamp, distrust bool) (changed bool, err error) {
	for path, was := range s.folders {
		distrust = distrust || !was.sameFile(folders[path])
	}
	if distrust {
		err = s.close()
	}
	before := s.live()
	var failures []error
	for _, path := range slices.Sorted(maps.Keys(folders)) {
		if before[path] {
			continue
		}
		if err := s.watch(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, fmt.Errorf("%s: %w", path, err))
		}
	}
	s.folders = folders
	if len(failures) > 0 {
		err = errors.Join(err, fmt.Errorf("polling %d of %d folders, which cannot be watched, such as %w", len(failures), len(folders), failures[0]))
	}
	return !maps.Equal(s.live(), before), err
}

// live returns the paths that have a watch. The system drops that of a deleted
// folder, whose identity a new one may then get.
func (s *watchSet) live() map[string]bool {
	paths := map[string]bool{}
	if s.notify != nil {
		for _, path := range s.notify.WatchList() {
			paths[path] = true
		}
	}
	return paths
}

func (s *watchSet) watch(path string) error {
	if s.notify == nil {
		notify, err := fsnotify.NewWatcher()
		if err != nil {
			return err
		}
		s.notify, s.drained = notify, make(chan struct{})
		go s.listen(notify, s.drained)
	}
	err := s.add(s.notify, path)
	if errors.Is(err, syscall.ENOSPC) { // this is not about the disk
		return fmt.Errorf("the limit fs.inotify.max_user_watches is reached: %w", err)
	}
	return err
}

func (s *watchSet) listen(notify *fsnotify.Watcher, drained chan<- struct{}) {
	defer close(drained)
	for {
		select {
		case event, open := <-notify.Events:
			if !open {
				return
			}
			s.onEvent(event)
		case err, open := <-notify.Errors:
			if !open {
				return
			}
			s.onError(err)
		}
	}
}

// close drops every watch. The set can be used again.
func (s *watchSet) close() error {
	notify, drained := s.notify, s.drained
	s.notify, s.folders = nil, nil
	if notify == nil {
		return nil
	}
	// On Windows, fsnotify can lose the request to close if it is sending an
	// error just then, and its Close never returns.
	closed := make(chan error, 1)
	go func() {
		err := notify.Close()
		if err == nil {
			<-drained
		}
		closed <- err
	}()
	select {
	case err := <-closed:
		return err
	case <-time.After(10 * time.Second):
		return errors.New("the system did not release its watches")
	}
}
