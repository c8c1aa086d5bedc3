package prefab

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/internal/prefabfile"
)

// A Library holds parsed prefab files. It belongs to no World: any number of
// Worlds can spawn from it, each on its own goroutine, while others load.
// Make one with [NewLibrary].
type Library struct {
	self                       *origin.Library
	id                         libraryID // It points to self.
	strict, live, liveChildren bool
	logger                     *slog.Logger

	version atomic.Uint64 // moves whenever files does
	mu      sync.RWMutex
	files   catalog
	refused map[string]*source // by filename: what Reload will try again; nil for a removal
}

// An Option configures a [Library].
type Option func(*Library)

// Strict turns every warning into an error, except those about text that is kept
// whole but may not mean what it seems to.
func Strict() Option { return func(l *Library) { l.strict = true } }

// WithLogger sends warnings to logger. Without it, or with nil, they go to
// [slog.Default].
func WithLogger(logger *slog.Logger) Option { return func(l *Library) { l.logger = logger } }

// LiveInstances makes [Library.Reload] update the entities already spawned.
// A new value reaches every field that no override set and that the game has
// left at the prefab's value. Components and links come and go by the same rule;
// children are updated, but neither added nor destroyed.
//
// The World remembers each spawned entity's origin, through clones, snapshots and
// saves. Entities read from a save are updated from [Library.Reattach] on.
func LiveInstances() Option { return func(l *Library) { l.live = true } }

// LiveChildren is [LiveInstances], and a reload also spawns the children whose lines
// are new, destroys those whose lines are gone, and puts them in the order of the
// lines. A child that the game has destroyed or moved elsewhere stays so.
func LiveChildren() Option { return func(l *Library) { l.live, l.liveChildren = true, true } }

// NewLibrary returns an empty Library.
func NewLibrary(opts ...Option) *Library {
	l := &Library{
		self:    new(origin.Library),
		files:   catalog{byFile: map[string]*source{}, byName: map[string]*source{}},
		refused: map[string]*source{},
	}
	l.id = weak.Make(l.self)
	for _, opt := range opts {
		opt(l)
	}
	return l
}

func (l *Library) mustExist() {
	if l.id == (libraryID{}) {
		panic(errors.New("prefab: a zero Library cannot be used; make one with NewLibrary"))
	}
}

// Load reads one prefab file, and replaces any loaded earlier under the same
// filename. It reports all the file's syntax errors, and then leaves the library
// as it was. What depends on other files or on component types is left to
// [Library.Check] and [Library.Spawn], so files load in any order.
func (l *Library) Load(filename string, r io.Reader) error {
	data, err := prefabfile.Read(r)
	if err != nil {
		return fmt.Errorf("%s: %w", filename, err)
	}
	var rep report
	defer l.log(&rep)
	return l.install([]*source{l.parse(filename, data, &rep)}, &rep)
}

// LoadFS loads the .prefab and .archetype files in dir and its subfolders, each
// under its path in fsys. It skips files and folders whose names start with "."
// or "~$". If any file has an error, it reports them all and loads none.
func (l *Library) LoadFS(fsys fs.FS, dir string) error {
	var rep report
	defer l.log(&rep)
	var sources []*source
	rep.fail(prefabfile.Walk(fsys, path.Clean(dir), func(name string, isDir bool) {
		if isDir {
			return
		}
		data, err := prefabfile.ReadFile(fsys, name)
		if rep.fail(err); err == nil {
			sources = append(sources, l.parse(name, data, &rep))
		}
	}))
	return l.install(sources, &rep)
}

// install adds all the sources, or none if rep has or gains an error.
func (l *Library) install(sources []*source, rep *report) error {
	l.mustExist()
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := make(map[string]*source, len(sources))
	for _, s := range sources {
		changes[s.Filename] = s
	}
	l.files.clashes(changes, rep)
	if len(rep.errs) > 0 {
		return errors.Join(rep.errs...)
	}
	l.files.apply(changes)
	for filename := range changes {
		delete(l.refused, filename)
	}
	l.version.Add(1)
	return nil
}

// Info describes a loaded prefab.
type Info struct {
	Name     string
	Category string // its own, or else the one it inherits
	Extends  string // the name of its base, if any
	Filename string
}

// Info describes the prefab with that name, if there is one.
func (l *Library) Info(name string) (Info, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	s := l.files.byName[name]
	if s == nil {
		return Info{}, false
	}
	return Info{Name: name, Category: l.files.category(s), Extends: s.Extends.Text, Filename: s.Filename}, true
}

// Names returns the names of all the prefabs, sorted.
func (l *Library) Names() []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Sorted(maps.Keys(l.files.byName))
}

// NamesIn returns the sorted names of the prefabs in a category, whose letter
// case does not matter. The empty category holds the prefabs that have none.
func (l *Library) NamesIn(category string) []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	var names []string
	for name, s := range l.files.byName {
		if strings.EqualFold(l.files.category(s), category) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
