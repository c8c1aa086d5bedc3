package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/muster/muster/prefab"
)

func polled(d *desk) { d.poll = 20 * time.Millisecond }

// deaf makes watches that raise no events, as on a network drive.
func deaf(d *desk) { d.add = func(*fsnotify.Watcher, string) error { return nil } }

func scout(now int) string { return fmt.Sprintf("name = Scout\ncomponent = Health: %d\n", now) }

func (d *desk) move(from, to string) {
	d.Helper()
	err := os.Rename(d.path(from), d.path(to))
	if runtime.GOOS == "windows" && errors.Is(err, fs.ErrPermission) {
		d.Skip("Windows may refuse to rename a folder above an open one: ", err)
	}
	d.must(err)
}

// link makes a link, or replaces one in a single step.
func (d *desk) link(name, target string) {
	d.Helper()
	temp := d.path("../link.tmp")
	if err := os.Symlink(filepath.FromSlash(target), temp); err != nil || runtime.GOOS == "windows" {
		d.Skip("links cannot be made and swapped here: ", err)
	}
	d.must(os.Rename(temp, d.path(name)))
}

// writeDated gives every file the same time, as reproducible builds do.
func (d *desk) writeDated(name, text string) {
	d.Helper()
	d.write(name, text)
	d.must(os.Chtimes(d.path(name), time.Unix(1e9, 0), time.Unix(1e9, 0)))
}

// awaitEdits checks that a file with Scout is followed, edit after edit.
func (d *desk) awaitEdits(name string) {
	d.Helper()
	for now := 10; now <= 12; now++ {
		d.write(name, scout(now))
		_ = d.awaitHealth("Scout", now)
	}
}

func TestOldNameOfAFolderIsReused(t *testing.T) {
	d := newDesk(t, func(d *desk) { d.write("a/b/scout.prefab", scout(1)) })
	d.move("a", "old")
	d.must(os.MkdirAll(d.path("a/b"), 0o755))
	d.awaitEdits("old/b/scout.prefab")
	d.must(os.Remove(d.path("old/b/scout.prefab")))
	d.awaitEdits("a/b/scout.prefab")
}

func TestSubfolderIsDeletedAndMadeAgain(t *testing.T) {
	d := newDesk(t, func(d *desk) { d.write("a/scout.prefab", scout(1)) })
	d.must(os.RemoveAll(d.path("a")))
	d.awaitEdits("a/scout.prefab")
}

func TestParentIsReplaced(t *testing.T) {
	var top string
	d := newDesk(t, polled, func(d *desk) {
		top = d.dir
		d.writeDated("assets/prefabs/scout.prefab", scout(1))
		d.writeDated("next/prefabs/scout.prefab", scout(2))
		d.dir = d.path("assets/prefabs")
	})
	d.dir = top
	d.move("assets", "old")
	d.move("next", "assets")
	_ = d.awaitHealth("Scout", 2)
	d.awaitEdits("assets/prefabs/scout.prefab")

	d.move("assets", "older")
	d.awaitError("the folder cannot be read")
	d.write("assets/prefabs", "a file in the folder's place")
	time.Sleep(3 * quiet)
	_, _ = d.watcher.Apply(d.world)
	d.must(os.Remove(d.path("assets/prefabs")))
	if got := d.health("Scout"); got != 12 {
		t.Errorf("health %d while the folder is missing", got)
	}
	d.awaitEdits("assets/prefabs/scout.prefab")
}

func TestLinkIsSwapped(t *testing.T) {
	for name, c := range map[string]struct{ watched, link, target string }{
		"the folder":        {"current", "current", "v%d/prefabs"},
		"its parent":        {"current/prefabs", "current", "v%d"},
		"a subfolder":       {"own", "own/sub", "../v%d/prefabs"},
		"a file":            {"own", "own/scout.prefab", "../v%d/prefabs/scout.prefab"},
		"a link behind one": {"chain", "current", "v%d"},
	} {
		t.Run(name, func(t *testing.T) {
			var top string
			d := newDesk(t, polled, func(d *desk) {
				d.writeDated("v1/prefabs/scout.prefab", scout(1))
				d.writeDated("v2/prefabs/scout.prefab", scout(2))
				d.write("own/readme", "")
				d.write("chain/readme", "")
				d.link("chain/scout.prefab", "../current/prefabs/scout.prefab")
				d.link(c.link, fmt.Sprintf(c.target, 1))
				top, d.dir = d.dir, d.path(c.watched)
			})
			d.dir = top
			d.must(d.awaitHealth("Scout", 1))
			d.link(c.link, fmt.Sprintf(c.target, 2))
			d.must(d.awaitHealth("Scout", 2))
			d.awaitEdits("v2/prefabs/scout.prefab")
		})
	}
}

func TestLinkedFileKeepsItsSizeAndTime(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("files have no change time")
	}
	d := newDesk(t, polled, func(d *desk) {
		d.writeDated("../scout.txt", scout(1))
		d.link("scout.prefab", "../scout.txt")
	})
	d.await("the edit", func() bool {
		if _, _ = d.watcher.Apply(d.world); d.health("Scout") == 2 {
			return true
		}
		d.writeDated("../scout.txt", scout(2)) // again, in case the clock had not ticked
		time.Sleep(3 * quiet)
		return false
	})
}

func TestLinkedSubfolderComesAndGoes(t *testing.T) {
	d := newDesk(t, polled, func(d *desk) { d.link("shared", "../shared") })
	d.awaitEdits("../shared/deep/scout.prefab")
	d.move("../shared", "../away")
	_ = d.awaitHealth("Scout", -1)
}

func TestLinkedSubfolderRaisesEvents(t *testing.T) {
	d := newDesk(t)
	d.write("../shared/scout.prefab", scout(1))
	d.link("../shared/back", "../prefabs")
	d.link("../shared/self", ".")
	d.link("shared", "../shared")
	d.must(d.awaitHealth("Scout", 1))
	d.awaitEdits("../shared/scout.prefab")
}

func TestAnErrorElsewhereDoesNotKeepAMovedFile(t *testing.T) {
	d := newDesk(t, func(d *desk) {
		d.write("../shared/scout.prefab", scout(1))
		d.link("z", "../shared")
		d.link("dangling.prefab", "nowhere")
	})
	d.awaitError("dangling.prefab")
	d.link("a", "../shared") // z/scout.prefab still exists, but is no longer listed
	d.awaitEdits("../shared/scout.prefab")
}

func TestChangesWithNoEvents(t *testing.T) {
	d := newDesk(t, polled, deaf)
	d.awaitEdits("new/scout.prefab")
	d.must(os.Remove(d.path("new/scout.prefab")))
	_ = d.awaitHealth("Scout", -1)
}

func TestWatchLimit(t *testing.T) {
	var raised, watched atomic.Bool
	d := newDesk(t, polled, func(d *desk) {
		d.add = func(notify *fsnotify.Watcher, path string) error {
			if path != d.dir && !raised.Load() {
				return syscall.ENOSPC
			}
			watched.Store(path != d.dir)
			return notify.Add(path)
		}
	})
	d.awaitError("max_user_watches")
	d.write("units/scout.prefab", scout(1))
	if err := d.awaitHealth("Scout", 1); err != nil && strings.Contains(err.Error(), "max_user_watches") {
		t.Errorf("reported twice: %v", err)
	}
	raised.Store(true)
	d.await("the watch", watched.Load)
}

func TestAFolderAtRestDoesNotDiffer(t *testing.T) {
	d := newDesk(t)
	d.must(d.watcher.Close())
	f := d.watcher.folder
	defer func() { d.must(f.watches.close()) }()
	f.scan(news{}, 0)
	d.write("notes.txt", "")
	if s := f.scan(news{}, 0); f.differs() || s.busy || s.failing || len(s.files) > 0 {
		t.Errorf("differs: %v; the scan gave %+v", f.differs(), s)
	}
}

func TestCloseWaitsForTheScan(t *testing.T) {
	adding, closing, result := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	d := newDesk(t, func(d *desk) {
		d.add = func(notify *fsnotify.Watcher, path string) error {
			if path != d.path("late") {
				return notify.Add(path)
			}
			close(adding)
			<-closing
			time.Sleep(quiet) // a Close that does not wait gets ahead
			result <- notify.Add(path)
			return nil
		}
	})
	d.must(os.Mkdir(d.path("late"), 0o755))
	<-adding
	go func() {
		<-d.watcher.stop
		close(closing)
	}()
	d.must(d.watcher.Close())
	d.must(<-result)
}

func TestNewPolls(t *testing.T) {
	d := newDesk(t)
	d.must(d.watcher.Close())
	d.write("assets/prefabs/scout.prefab", scout(1))
	var err error
	d.lib = prefab.NewLibrary()
	d.watcher, err = New(d.lib, d.path("assets/prefabs"))
	d.must(err)
	d.awaitEdits("assets/prefabs/scout.prefab")
	d.move("assets", "old")
	d.awaitError("the folder cannot be read")
}
