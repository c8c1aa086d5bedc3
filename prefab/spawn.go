package prefab

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

// Spawn makes an entity, with its children, from the prefab with that name. The
// whole tree is in place, overrides included, before the first OnAdd hook runs.
//
// On an error it returns the zero Entity and leaves w as it was. The error wraps
// [ErrNotFound] for an unknown name and [registry.ErrFull] past w's budget, and
// otherwise lists what [Library.Check] would for this prefab.
//
// The first spawn in a World compiles the prefab. Later ones only copy values.
func (l *Library) Spawn(w *registry.World, name string, o ...Overrides) (registry.Entity, error) {
	cw := (*core.World)(w)
	if s := worldBindings.Find(cw); s != nil && len(o) == 0 && !cw.Shared() && cw.Room() > 0 {
		for b := s.first; b != nil; b = b.next {
			if b.owner != l.id || !b.upToDate(l) {
				continue
			}
			if r, found := b.recentFor(name); found {
				return registry.Entity(r.template.Spawn()), nil
			}
		}
	}
	return l.spawn(w, name, o)
}

func (l *Library) spawn(w *registry.World, name string, o []Overrides) (registry.Entity, error) {
	b, s, err := l.lookUp(w, name)
	if err != nil {
		return registry.Entity{}, err
	}
	if b.plain(s, o) {
		r, _ := b.recentFor(name)
		*r = recentSpawn{name, s.template}
		return registry.Entity(s.template.Spawn()), nil
	}
	return b.spawn(l, s, o)
}

// lookUp returns the recipe of a prefab for a spawn in w.
func (l *Library) lookUp(w *registry.World, name string) (*binding, *recipe, error) {
	if (*core.World)(w).Shared() {
		return nil, nil, spawnError(name, core.ErrShared)
	}
	b := l.binding(w)
	s, err := b.find(l, name)
	return b, s, err
}

// SpawnWith is Spawn with values from Go, and nothing to parse. The root becomes
// the last child of parent, unless that is zero. The parent and the values are in
// place before the first OnAdd hook runs. A dead parent gives [registry.ErrDead].
func (l *Library) SpawnWith(w *registry.World, name string, parent registry.Entity, changes ...Change) (registry.Entity, error) {
	b, s, err := l.lookUp(w, name)
	if err != nil {
		return registry.Entity{}, err
	}
	return b.spawnWith(s, core.ID(parent), changes)
}

// A Prefab is a handle on one prefab in one World, to keep for hot paths. It
// follows the library: after a load or reload it spawns the new version.
type Prefab struct {
	lib            *Library
	binding        *binding
	version, stamp uint64 // the library's and the World's, when recipe was found
	recipe         *recipe
	base           *recipe // before the overrides
	name           string
	overrides      []Overrides
}

// Compile checks a prefab as Spawn does, and returns a handle on it. Overrides
// given here are parsed once, and apply to everything that the handle spawns.
func (l *Library) Compile(w *registry.World, name string, o ...Overrides) (*Prefab, error) {
	if (*core.World)(w).Shared() {
		return nil, spawnError(name, core.ErrShared)
	}
	p := &Prefab{lib: l, binding: l.binding(w), name: name, overrides: cloneOverrides(o)}
	if err := p.refresh(); err != nil {
		return nil, err
	}
	return p, nil
}

func cloneOverrides(o []Overrides) (clones []Overrides) {
	for _, m := range o {
		clones = append(clones, maps.Clone(m))
	}
	return clones
}

func (p *Prefab) stale() bool {
	if p.binding == nil {
		return true
	}
	w := p.binding.world
	return p.version != p.lib.version.Load() || p.stamp != w.TypeStamp() || w.Shared()
}

func (p *Prefab) refresh() error {
	b := p.binding
	if b == nil {
		panic(errors.New("prefab: a zero Prefab cannot be used; make one with Library.Compile"))
	}
	if b.world.Shared() {
		return spawnError(p.name, core.ErrShared)
	}
	if p.recipe != nil && !p.stale() {
		return nil
	}
	version, stamp := p.lib.version.Load(), b.world.TypeStamp()
	base, err := b.find(p.lib, p.name)
	if err != nil {
		return err
	}
	if base != p.base {
		s, err := b.vary(p.lib, base, p.overrides)
		if err != nil {
			return err
		}
		p.base, p.recipe = base, s
	}
	p.version, p.stamp = version, stamp
	return nil
}

// Spawn is [Library.Spawn] without the look-up by name.
func (p *Prefab) Spawn(o ...Overrides) (registry.Entity, error) {
	if p.stale() {
		if err := p.refresh(); err != nil {
			return registry.Entity{}, err
		}
	}
	if p.binding.plain(p.recipe, o) {
		return registry.Entity(p.recipe.template.Spawn()), nil
	}
	return p.binding.spawn(p.lib, p.recipe, o)
}

// SpawnWith is [Library.SpawnWith] without the look-up by name.
func (p *Prefab) SpawnWith(parent registry.Entity, changes ...Change) (registry.Entity, error) {
	if err := p.refresh(); err != nil {
		return registry.Entity{}, err
	}
	return p.binding.spawnWith(p.recipe, core.ID(parent), changes)
}

// SpawnN spawns the prefab n times, or on an error not at all. When all are in
// place and their hooks have run, it calls each, unless that is nil, with every
// root and its number from 0.
func (p *Prefab) SpawnN(n int, each func(i int, e registry.Entity)) error {
	if err := p.refresh(); err != nil {
		return err
	}
	b, s := p.binding, p.recipe
	if err := b.fit(s, n); err != nil {
		return err
	}
	defer b.world.DropUnannounced()
	var roots []core.ID
	if each != nil {
		roots = slices.Grow(b.spareIDs.take(), n)[:n]
		defer b.spareIDs.give(roots)
	}
	if b.isSingle(s) {
		b.template(s).SpawnN(n, roots)
	} else {
		for i := range n {
			if root := b.placeTree(s, s, core.ID{}, nil); each != nil {
				roots[i] = root
			}
		}
		b.world.Announce()
	}
	for i, root := range roots {
		each(i, registry.Entity(root))
	}
	return nil
}

// Reserve makes room for n spawns in all, with their children and parent links,
// or for as many as the World's budget allows, so that spawning them does not
// grow its storage.
func (p *Prefab) Reserve(n int) error {
	if err := p.refresh(); err != nil {
		return err
	}
	w := p.binding.world
	p.binding.reserve(p.recipe, max(0, min(n, (w.Len()+w.Room())/p.recipe.node.entities)))
	return nil
}

// plain reports whether a spawn needs nothing but s.template.
func (b *binding) plain(s *recipe, o []Overrides) bool {
	return len(o) == 0 && s.template != nil && b.isSingle(s) && b.world.Room() > 0
}

// isSingle reports whether s is one entity that needs nothing but its values.
func (b *binding) isSingle(s *recipe) bool { return s.node.entities == 1 && !b.live && !s.connected() }

func (b *binding) spawn(l *Library, s *recipe, o []Overrides) (registry.Entity, error) {
	variant, err := b.vary(l, s, o)
	if err != nil {
		return registry.Entity{}, err
	}
	return b.spawnTree(s, variant, core.ID{}, nil)
}

func (b *binding) spawnWith(s *recipe, parent core.ID, changes []Change) (registry.Entity, error) {
	list := b.prepare(make([]changed, 0, 8), s, changes) // This runs the game's code, so it comes before the checks.
	defer b.release(list)
	if parent != (core.ID{}) && !b.world.Changeable(parent) {
		return registry.Entity{}, spawnError(s.node.Name.Text, fmt.Errorf("parent %v: %w", parent, registry.ErrDead))
	}
	return b.spawnTree(s, s, parent, list)
}

// spawnTree places one tree, if it fits, and runs its hooks.
func (b *binding) spawnTree(s, variant *recipe, parent core.ID, list []changed) (registry.Entity, error) {
	if err := b.fit(s, 1); err != nil {
		return registry.Entity{}, err
	}
	defer b.world.DropUnannounced()
	root := b.placeTree(s, variant, parent, list)
	b.world.Announce()
	return registry.Entity(root), nil
}

// vary returns s with overrides, and logs their warnings.
func (b *binding) vary(l *Library, s *recipe, o []Overrides) (*recipe, error) {
	if len(o) == 0 {
		return s, nil
	}
	variant, problems := b.compiler.override(s, o)
	return variant, l.reportOverrides(problems)
}

// fit returns an error unless there is room for n spawns of s.
func (b *binding) fit(s *recipe, n int) error {
	switch size, room := s.node.entities, b.world.Room(); {
	case n < 0:
		return spawnError(s.node.Name.Text, fmt.Errorf("cannot spawn %d times", n))
	case n > room/size:
		return spawnError(s.node.Name.Text, fmt.Errorf("%w: it has room for %d more entities, not %d × %d", registry.ErrFull, room, n, size))
	}
	return nil
}

func spawnError(name string, cause error) error {
	return fmt.Errorf("spawn %s: %w", literal.Show(name), cause)
}
