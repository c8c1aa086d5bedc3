package prefab

import (
	"cmp"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/registry"
)

func instancesOf(w *core.World, library libraryID) []core.ID {
	all := origin.Kind.Find(w)
	if all == nil {
		return nil
	}
	return slices.DeleteFunc(all.IDs(w), func(id core.ID) bool { return origin.Of(w, id).Library != library })
}

func (l *Library) updateInstances(w *registry.World) error {
	ids := instancesOf((*core.World)(w), l.id)
	if len(ids) == 0 {
		return nil
	}
	u := l.plan(w, ids)
	full := u.checkRoom()
	u.children = u.children && full == nil // A later reload tries again.
	return cmp.Or(u.run(), full)
}

// An updater brings some instances up to the present files. It plans with the
// library locked and the World unchanged, and only then runs hooks, which may use the library.
type updater struct {
	*binding
	compiler *compiler
	children bool // It adds and removes them.

	matches map[*origin.Roster]lineMatch
	pinned  map[pinnedKey]*recipe
	deltas  map[[2]*origin.Given]*delta
	lines   map[lineOf]core.ID // It is made on first use.
	steps   []step
	links   []linkChange
	gone    []core.ID // These children's lines have gone, and their parent may be another now.
	doomed  []core.ID // These are destroyed for that.
}

// A lineMatch says where the lines of an old roster are in the present version of its prefab.
type lineMatch struct {
	node   *node // It is nil if the prefab is gone or broken.
	places []int

	newLines    []int
	newEntities int
	reorders    bool // The children have to be put in the order of their lines.
}

type pinnedKey struct {
	given *origin.Given
	base  *recipe
}

// A step takes one entity from what it was given to a recipe.
type step struct {
	id     core.ID
	origin origin.Origin // It has the present line, and the old Given.
	to     *recipe       // It is nil if the prefab is gone or broken.
}

// run carries out the plan. The hooks for what is added or set wait until all is in place.
func (u *updater) run() (err error) {
	for _, s := range u.steps {
		origin.Put(u.world, s.id, s.origin)
	}
	if u.children {
		u.removeChildren()
	}
	defer u.world.DropUnannounced()
	u.world.Withhold(func() {
		if u.children {
			err = u.addChildren()
		}
		for _, s := range u.steps {
			if u.stands(s) {
				u.apply(s)
			}
		}
		u.relink()
	})
	u.world.Announce()
	return err
}

func (l *Library) plan(w *registry.World, ids []core.ID) *updater {
	l.mu.RLock()
	defer l.mu.RUnlock()
	b := l.binding(w)
	u := &updater{
		binding: b, compiler: b.current(l), children: l.liveChildren,
		matches: map[*origin.Roster]lineMatch{}, pinned: map[pinnedKey]*recipe{}, deltas: map[[2]*origin.Given]*delta{},
	}
	for _, id := range ids {
		o := origin.Of(b.world, id)
		to := u.lineNow(id, &o)
		if to == nil {
			to = u.alone(o.Given)
		}
		o.Library = l.id
		u.steps = append(u.steps, step{id, o, to})
		if u.children && o.Children != nil {
			u.match(o.Children)
		}
	}
	u.doomed = u.findDoomed()
	return u
}

func (u *updater) usable(name string) *node {
	if n := u.compiler.node(name); n != nil && !n.broken {
		return n
	}
	return nil
}

func (u *updater) match(old *origin.Roster) lineMatch {
	m, ok := u.matches[old]
	if !ok {
		if m.node = u.usable(old.Prefab); m.node != nil {
			m.places = matchLines(old.Lines, u.compiler.rosterOf(m.node).Lines)
			m.findNew()
		}
		u.matches[old] = m
	}
	return m
}

// lineNow moves a child's origin to the present version of its line, and returns
// the recipe of that. It returns nil if there is none.
func (u *updater) lineNow(id core.ID, o *origin.Origin) *recipe {
	if o.Siblings == nil {
		return nil
	}
	switch m := u.match(o.Siblings); {
	case m.node == nil:
	case m.places[o.Line] >= 0:
		o.Siblings, o.Line = m.node.roster, int32(m.places[o.Line])
		return m.node.child(int(o.Line))
	case u.children && !o.Spare:
		u.gone = append(u.gone, id)
	}
	return nil
}

// alone returns the recipe of an entity that has no line: its prefab's, with the
// fields that its overrides set. It returns nil if the prefab is gone or broken.
func (u *updater) alone(given *origin.Given) *recipe {
	n := u.usable(given.Prefab)
	if n == nil {
		return nil
	}
	key := pinnedKey{given, n.recipe}
	if u.pinned[key] == nil {
		u.pinned[key] = n.recipe.pinned(given.Pins)
	}
	return u.pinned[key]
}

// stands reports whether a step has a recipe, and no hook has destroyed or updated its entity.
func (u *updater) stands(s step) bool {
	return s.to != nil && u.world.Changeable(s.id) && origin.Of(u.world, s.id).Given == s.origin.Given
}

func (u *updater) apply(s step) {
	o := origin.Of(u.world, s.id)
	from, to := o.Given, s.to.describeFor(u.finder(s.id, o.Given))
	if to == from {
		return
	}
	key := [2]*origin.Given{from, to}
	d := u.deltas[key]
	if d == nil {
		if d = diff(from, to, s.to.mender()); to == s.to.given {
			u.deltas[key] = d
		}
	}
	o.Given, o.Kept = to, d.apply(u.world, registry.Entity(s.id), o.Kept)
	origin.Put(u.world, s.id, o)
	u.noteLinks(s.id, from.Links, to.Links)
	d.removeOld(u.world, registry.Entity(s.id))
}

// A lineOf is one child line of one entity.
type lineOf struct {
	maker core.ID
	line  int
}

// finder returns the function that follows the refs of an instance. A path of
// names stays with the entity that it led to before, while that lives or has no successor.
func (u *updater) finder(id core.ID, before *origin.Given) func(*ref) core.ID {
	var last map[string]core.ID
	return func(r *ref) core.ID {
		if last == nil {
			last = make(map[string]core.ID, len(before.Targets))
			for _, t := range before.Targets {
				last[t.Path] = t.Entity
			}
		}
		old := last[r.path()]
		if r.byName() && u.world.Slot(old) != 0 {
			return old
		}
		if found := u.follow(id, r); found != (core.ID{}) {
			return found
		}
		return old
	}
}

// follow returns the instance that a ref leads to from another, or the zero ID.
func (u *updater) follow(id core.ID, r *ref) core.ID {
	var last *recipe
	for range r.climb {
		o := origin.Of(u.world, id)
		n := u.compiler.rosters[o.Siblings]
		if n == nil {
			return core.ID{}
		}
		id, last = o.Maker, n.child(int(o.Line))
	}
	to := r.targetFrom(last)
	if len(to.lines) != len(r.Steps) {
		return core.ID{}
	}
	for _, line := range to.lines {
		id = u.childAt(lineOf{id, line})
	}
	return id
}

func (u *updater) childAt(line lineOf) core.ID {
	if u.lines == nil {
		u.lines = map[lineOf]core.ID{}
		for _, id := range instancesOf(u.world, u.owner) {
			if o := origin.Of(u.world, id); !o.Spare && u.compiler.rosters[o.Siblings] != nil {
				u.lines[lineOf{o.Maker, int(o.Line)}] = id
			}
		}
	}
	return u.lines[line]
}
