package prefab

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"weak"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

// A libraryID tells libraries apart without keeping one alive.
type libraryID = weak.Pointer[origin.Library]

// A binding is one library compiled for one World. The World holds it, so it
// needs no lock, and neither of the two keeps the other alive.
type binding struct {
	version, stamp uint64 // the library's and the World's, when last compared
	world          *core.World
	owner          libraryID
	next           *binding
	live           bool

	registrations   uint64
	compiler        *compiler
	ready           map[string]*recipe // the prefabs that have been checked
	recent          [128]recentSpawn   // in front of ready, whose look-up costs as much as a spawn
	spareIDs        spares[core.ID]
	sparePlacements spares[placement]
	spareValues     map[*core.Type]core.Pointer
}

// A recentSpawn is a prefab of a single entity that was lately spawned by name.
type recentSpawn struct {
	name     string
	template *core.Template
}

// recentFor returns the entry of b.recent that holds name, or else the one to
// put it in. A name has two places, chosen by a few of its bytes.
func (b *binding) recentFor(name string) (r *recentSpawn, found bool) {
	h := uint32(len(name))
	if h > 0 {
		h |= uint32(name[0])<<8 | uint32(name[h/2])<<16 | uint32(name[h-1])<<24
	}
	i := h * 0x9e3779b1 >> 25
	if r = &b.recent[i]; r.name == name || r.template == nil {
		return r, r.template != nil
	}
	r = &b.recent[i^1]
	return r, r.name == name && r.template != nil
}

var worldBindings = core.NewKind[bindings]()

// bindings is a World's list of bindings. They are caches, and do not rewind.
type bindings struct {
	core.Exempt
	first *binding
}

// dropOrphans drops the bindings whose libraries are gone.
func (s *bindings) dropOrphans() {
	for link := &s.first; *link != nil; {
		if b := *link; b.owner.Value() == nil {
			*link = b.next
		} else {
			link = &b.next
		}
	}
}

// Shrink implements core.Owner.
func (s *bindings) Shrink(*core.World) {
	s.dropOrphans()
	for b := s.first; b != nil; b = b.next {
		b.spareIDs, b.sparePlacements, b.spareValues = nil, nil, nil
	}
}

func (l *Library) binding(w *registry.World) *binding {
	l.mustExist()
	s := worldBindings.Of((*core.World)(w))
	for b := s.first; b != nil; b = b.next {
		if b.owner == l.id {
			return b
		}
	}
	s.dropOrphans()
	s.first = &binding{world: (*core.World)(w), owner: l.id, live: l.live, next: s.first}
	return s.first
}

// current returns a compiler for the files and types of now. l must be locked.
func (b *binding) current(l *Library) *compiler {
	version, registrations := l.version.Load(), b.world.Registrations()
	if b.compiler == nil || version != b.version || registrations != b.registrations {
		b.compiler, b.ready = l.compiler((*registry.World)(b.world), l.files), map[string]*recipe{}
		clear(b.recent[:])
	}
	b.version, b.stamp, b.registrations = version, b.world.TypeStamp(), registrations
	return b.compiler
}

func (b *binding) upToDate(l *Library) bool {
	return b.version == l.version.Load() && b.stamp == b.world.TypeStamp()
}

// find returns the recipe of a prefab that has no errors, compiling it if need be.
func (b *binding) find(l *Library, name string) (*recipe, error) {
	if s := b.ready[name]; s != nil && b.upToDate(l) {
		return s, nil
	}
	var rep report
	defer l.log(&rep)
	l.mu.RLock()
	defer l.mu.RUnlock()
	c := b.current(l)
	n := c.node(name)
	if n == nil {
		return nil, fmt.Errorf("%w %s%s", ErrNotFound, literal.Show(name), suggest.Hint(name, maps.Keys(l.files.byName)))
	}
	if c.survey(&rep).visit(n); n.broken {
		return nil, errors.Join(rep.errs...)
	}
	b.ready[name] = n.recipe
	return n.recipe, nil
}

// Check reports every error in the library that needs w's types or the other
// files: bad values, references that lead to no one child, and extends and child lines that lead nowhere, form a cycle
// or pass a limit. It logs the warnings, and does not change w.
func (l *Library) Check(w *registry.World) error {
	var rep report
	defer l.log(&rep)
	l.mu.RLock()
	defer l.mu.RUnlock()
	s := l.compiler(w, l.files).survey(&rep)
	for _, filename := range slices.Sorted(maps.Keys(l.files.byFile)) {
		s.visit(s.node(l.files.byFile[filename].Name.Text))
	}
	return errors.Join(rep.errs...)
}

// spares are scratch slices. There can be several in use, since hooks spawn too.
type spares[T any] [][]T

func (s *spares[T]) take() (list []T) {
	if last := len(*s) - 1; last >= 0 {
		list, *s = (*s)[last], (*s)[:last]
	}
	return list
}

// give keeps list for reuse unless it is very large.
func (s *spares[T]) give(list []T) {
	if cap(list) <= 1<<17 {
		*s = append(*s, list[:0])
	}
}
