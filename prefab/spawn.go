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
	if (*core.World)(w).Shared() {
		return registry.Entity{}, spawnError(name, core.ErrShared)
	}
	b := l.binding(w)
	s, err := b.find(l, name)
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
	if s.node.entities == 1 && !b.live {
		b.template(s).SpawnN(n, roots)
	} else {
		for i := range n {
			if root := b.place(s, 0); each != nil {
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
	return len(o) == 0 && s.template != nil && s.node.entities == 1 && !b.live && b.world.Room() > 0
}

func (b *binding) spawn(l *Library, s *recipe, o []Overrides) (registry.Entity, error) {
	variant, err := b.vary(l, s, o)
	if err == nil {
		err = b.fit(s, 1)
	}
	if err != nil {
		return registry.Entity{}, err
	}
	defer b.world.DropUnannounced()
	root := registry.Entity(b.place(s, 0))
	if variant != s {
		b.patch(root, s, variant)
	}
	b.world.Announce()
	return root, nil
}

// vary returns s with overrides, and logs their warnings.
func (b *binding) vary(l *Library, s *recipe, o []Overrides) (*recipe, error) {
	if len(o) == 0 {
		return s, nil
	}
	variant, problems := override((*registry.World)(b.world), s, o)
	if b.live {
		variant.overrides = slices.Concat(s.overrides, cloneOverrides(o))
	}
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
