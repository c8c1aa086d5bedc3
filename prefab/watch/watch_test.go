package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

type health struct{ Now, Max int }

// A desk is a watched folder that starts with Tank and Heavy, which extends it.
type desk struct {
	*testing.T
	dir     string
	world   *registry.World
	lib     *prefab.Library
	watcher *Watcher
	poll    time.Duration // never by default, so that polls cannot hide a fault in the events
	add     func(*fsnotify.Watcher, string) error
}

func tank(now int) string { return fmt.Sprintf("name = Tank\ncomponent = Health: %d\n", now) }

func newDesk(t *testing.T, prepare ...func(*desk)) *desk {
	t.Parallel()
	d := &desk{T: t, dir: filepath.Join(t.TempDir(), "prefabs"), world: registry.NewWorld(), lib: prefab.NewLibrary(prefab.LiveInstances())}
	d.poll, d.add = time.Hour, (*fsnotify.Watcher).Add
	_, err := registry.Register[health](d.world, "Health")
	d.must(err)
	d.write("tank.prefab", tank(1))
	d.write("units/heavy.prefab", "name = Heavy\nextends = Tank")
	for _, f := range prepare {
		f(d)
	}
	d.watcher, err = start(d.lib, d.dir, d.poll, d.add)
	d.must(err)
	t.Cleanup(func() { d.must(errors.Join(d.watcher.Close(), d.watcher.Close())) })
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, filepath.FromSlash(name)) }

func (d *desk) write(name, text string) {
	d.Helper()
	d.must(os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
	d.must(os.WriteFile(d.path(name), []byte(text), 0o644))
}

// health spawns a prefab and returns its health, or -1 if it cannot.
func (d *desk) health(name string) int {
	e, err := d.lib.Spawn(d.world, name)
	if err != nil {
		return -1
	}
	return registry.Get[health](d.world, e).Now
}

func (d *desk) await(what string, ok func() bool) {
	d.Helper()
	for deadline := time.Now().Add(20 * time.Second); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("gave up waiting for %s", what)
		}
	}
}

// awaitHealth applies changes until a prefab has that health. The errors on the
// way are returned, since a stalled machine can show any save half done.
func (d *desk) awaitHealth(name string, want int) (errs error) {
	d.Helper()
	d.await(fmt.Sprint(name, " with health ", want), func() bool {
		_, err := d.watcher.Apply(d.world)
		errs = errors.Join(errs, err)
		return d.health(name) == want
	})
	return errs
}

func (d *desk) awaitError(want string) {
	d.Helper()
	d.await("an error with "+want, func() bool {
		_, err := d.watcher.Apply(d.world)
		return err != nil && strings.Contains(err.Error(), want)
	})
}

func TestChangesWaitForApply(t *testing.T) {
	d := newDesk(t)
	e, err := d.lib.Spawn(d.world, "Heavy")
	d.must(err)
	d.write("tank.tmp", tank(2))
	d.must(os.Rename(d.path("tank.tmp"), d.path("tank.prefab")))
	d.await("the change", d.watcher.ready.Load)
	if got := d.health("Heavy"); got != 1 {
		t.Errorf("health %d before Apply", got)
	}
	changed, err := d.watcher.Apply(d.world)
	if err != nil || !slices.Equal(changed, []string{"Heavy", "Tank"}) {
		t.Errorf("Apply = %v, %v", changed, err)
	}
	if fresh, live := d.health("Heavy"), registry.Get[health](d.world, e).Now; fresh != 2 || live != 2 {
		t.Errorf("a new entity has %d and the old one %d, want 2", fresh, live)
	}
}

func TestWaysToSave(t *testing.T) {
	for name, save := range map[string]func(d *desk, text string){
		"in place": func(d *desk, text string) { d.write("tank.prefab", text) },
		"after moving the old file away": func(d *desk, text string) {
			d.must(os.Rename(d.path("tank.prefab"), d.path("tank.prefab~")))
			d.write("tank.prefab", text)
		},
		"a byte at a time": func(d *desk, text string) {
			f, err := os.Create(d.path("tank.prefab"))
			d.must(err)
			for i := range len(text) {
				_, err := f.WriteString(text[i : i+1])
				d.must(err)
				time.Sleep(time.Millisecond)
			}
			d.must(f.Close())
		},
		"keeping size and time": func(d *desk, text string) {
			info, err := os.Stat(d.path("tank.prefab"))
			d.must(err)
			d.write("tank.prefab", text)
			d.must(os.Chtimes(d.path("tank.prefab"), info.ModTime(), info.ModTime()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			for now := 2; now <= 3; now++ {
				save(d, tank(now))
				_ = d.awaitHealth("Heavy", now)
			}
		})
	}
}

func TestFileInProgressIsNotRead(t *testing.T) {
	d := newDesk(t)
	d.must(d.watcher.Close())
	f := newFolder(d.dir, d.dir, &watchSet{add: d.add, onEvent: func(fsnotify.Event) {}, onError: func(error) {}})
	defer func() { d.must(f.watches.close()) }()
	f.scan(news{}, 0)
	d.write("tank.prefab", "name = Tank\n")
	d.must(os.Remove(d.path("units/heavy.prefab")))
	events := news{files: map[string]time.Time{"units/heavy.prefab": time.Now()}}
	if s := f.scan(events, time.Hour); len(s.files) != 0 || !s.busy {
		t.Errorf("a scan during a save gave %+v", s)
	}
	if s := f.scan(news{}, 0); len(s.files) != 2 || s.busy {
		t.Errorf("a scan after it gave %+v", s)
	}
}

func TestSwapAndBackupFilesAreIgnored(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{".tank.prefab.swp", "tank.prefab~", "#tank.prefab#", ".#tank.prefab", "._tank.prefab", "~$tank.prefab", "tank.prefab.bak", "4913", ".git/tank.prefab"} {
		d.write(name, tank(9))
	}
	d.write("new.tmp", tank(2))
	d.must(os.Rename(d.path("new.tmp"), d.path("tank.prefab")))
	d.must(d.awaitHealth("Tank", 2))
}

func TestBrokenFileKeepsLastGoodVersion(t *testing.T) {
	d := newDesk(t)
	for text, want := range map[string]string{
		"":                                       "tank.prefab:1:1: the prefab has no name",
		"name = Tank\ncomponent = Health: lots":  "tank.prefab:2:21: Health.now",
		"name = Tank\nextends = Heavy // a ring": "cycle",
	} {
		d.write("tank.prefab", text)
		d.awaitError(want)
		if got := d.health("Heavy"); got != 1 {
			t.Errorf("health %d after saving %q", got, text)
		}
	}
	d.write("tank.prefab", tank(2))
	_ = d.awaitHealth("Heavy", 2)
}

func TestBrokenFileAtStart(t *testing.T) {
	d := newDesk(t, func(d *desk) { d.write("bad.prefab", "category = X") })
	if _, err := d.watcher.Apply(d.world); err == nil || !strings.Contains(err.Error(), "bad.prefab:1:1") || d.health("Heavy") != 1 {
		t.Errorf("first Apply: %v; Heavy has %d", err, d.health("Heavy"))
	}
}

func TestSubfoldersComeMoveAndGo(t *testing.T) {
	d := newDesk(t)
	d.write("a/b/c/scout.prefab", scout(5))
	_ = d.awaitHealth("Scout", 5)
	d.must(os.Rename(d.path("a"), d.path("z")))
	d.await("the move", func() bool {
		_, err := d.watcher.Apply(d.world)
		d.must(err)
		info, _ := d.lib.Info("Scout")
		return strings.HasSuffix(info.Filename, "z/b/c/scout.prefab")
	})
	d.write("z/b/c/scout.prefab", scout(6))
	_ = d.awaitHealth("Scout", 6)
	d.must(os.RemoveAll(d.path("z")))
	d.must(d.awaitHealth("Scout", -1))
}

func TestDeletingABaseWaitsForItsUsers(t *testing.T) {
	d := newDesk(t)
	d.must(os.Remove(d.path("tank.prefab")))
	d.awaitError(`unknown prefab "Tank"`)
	if got := d.health("Heavy"); got != 1 {
		t.Errorf("health %d", got)
	}
	d.must(os.Remove(d.path("units/heavy.prefab")))
	d.must(d.awaitHealth("Tank", -1))
}

func TestFolderIsReplaced(t *testing.T) {
	d := newDesk(t, polled)
	d.must(os.Rename(d.dir, d.dir+".old"))
	d.awaitError("watch " + d.dir)
	if got := d.health("Heavy"); got != 1 {
		t.Errorf("health %d while the folder is missing", got)
	}
	for now := 2; now <= 3; now++ {
		d.write("tank.prefab", tank(now))
		_ = d.awaitHealth("Tank", now)
	}
}

func TestOverflowRereadsEverything(t *testing.T) {
	d := newDesk(t, deaf)
	info, err := os.Stat(d.path("tank.prefab"))
	d.must(err)
	d.write("tank.prefab", tank(2))
	d.must(os.Chtimes(d.path("tank.prefab"), info.ModTime(), info.ModTime()))
	d.watcher.onError(fsnotify.ErrEventOverflow)
	d.must(d.awaitHealth("Heavy", 2))
}

func TestBusyFileDoesNotHoldUpOthers(t *testing.T) {
	d := newDesk(t)
	d.write("tank.prefab", tank(2))
	d.await("the quiet file", func() bool {
		d.write("busy.prefab", "name = Busy")
		_, _ = d.watcher.Apply(d.world)
		return d.health("Tank") == 2
	})
}

func TestFolderAlreadyLoaded(t *testing.T) {
	for _, dir := range []string{".", "prefabs"} {
		t.Run(dir, func(t *testing.T) {
			d := newDesk(t, func(d *desk) { d.must(d.lib.LoadFS(os.DirFS(strings.TrimSuffix(d.dir, dir)), dir)) })
			_, err := d.watcher.Apply(d.world)
			d.must(err)
			d.write("tank.prefab", tank(2))
			_ = d.awaitHealth("Heavy", 2)
		})
	}
}

func TestNewNeedsAFolder(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{"absent", "tank.prefab"} {
		if _, err := New(d.lib, d.path(name)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("New(%s) = %v", name, err)
		}
	}
}
