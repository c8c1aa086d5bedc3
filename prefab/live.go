package prefab

import (
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/registry"
)

// Reattach ties the instances that were loaded from a save to l, and applies
// today's files to them as a reload would. A field that neither an override nor the
// game had changed gets today's value, and with [LiveInstances] later reloads reach
// them too. An instance of a prefab that l lacks is left alone, with a warning.
//
// If one of their prefabs has an error, it reports that and changes nothing.
func (l *Library) Reattach(w *registry.World) error {
	cw := (*core.World)(w)
	if l.mustExist(); cw.Shared() {
		return fmt.Errorf("prefab: Reattach: %w", registry.ErrShared)
	}
	loose := instancesOf(cw, libraryID{})
	known, err := l.checkSaved(w, loose)
	if err != nil {
		return err
	}
	for _, id := range loose {
		if o := origin.Of(cw, id); known[o.Given.Prefab] || o.Siblings != nil && known[o.Siblings.Prefab] {
			o.Library = l.id
			origin.Kind.Of(cw).Put(cw.Slot(id), o)
		}
	}
	return l.update(w, slices.DeleteFunc(loose, func(id core.ID) bool { return origin.Of(cw, id).Library != l.id }))
}

// checkSaved says which of the prefabs behind some entities l has, and returns their errors.
func (l *Library) checkSaved(w *registry.World, ids []core.ID) (known map[string]bool, _ error) {
	var rep report
	var unknown []string
	defer func() {
		for _, name := range unknown {
			l.warn(fmt.Sprintf("prefab: Reattach: %v %s; its instances stay as they were saved", ErrNotFound, literal.Show(name)))
		}
		l.log(&rep)
	}()
	l.mu.RLock()
	defer l.mu.RUnlock()
	s, known := l.binding(w).current(l).survey(&rep), map[string]bool{}
	check := func(name string) {
		if _, done := known[name]; done {
			return
		}
		n := s.node(name)
		if known[name] = n != nil; n != nil {
			s.visit(n)
		} else {
			unknown = append(unknown, name)
		}
	}
	for _, id := range ids {
		o := origin.Of((*core.World)(w), id)
		if check(o.Given.Prefab); o.Siblings != nil {
			check(o.Siblings.Prefab)
		}
	}
	return known, errors.Join(rep.errs...)
}

func instancesOf(w *core.World, library libraryID) []core.ID {
	all := origin.Kind.Find(w)
	if all == nil {
		return nil
	}
	return slices.DeleteFunc(all.IDs(w), func(id core.ID) bool { return origin.Of(w, id).Library != library })
}

func (l *Library) updateInstances(w *registry.World) error {
	return l.update(w, instancesOf((*core.World)(w), l.id))
}

// An updater brings some instances up to the present files. It plans with the
// library locked, and only then runs hooks, which may use the library.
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
	gone    []core.ID // These children's lines have gone.
}

// A lineMatch says where the lines of an old roster are in the present version of its prefab.
type lineMatch struct {
	node   *node // It is nil if the prefab is gone or broken.
	places []int
}

type pinnedKey struct {
	given *origin.Given
	base  *recipe
}

// A step takes one entity from what it was given to a recipe.
type step struct {
	id   core.ID
	from *origin.Given
	to   *recipe
}

func (l *Library) update(w *registry.World, ids []core.ID) error {
	if len(ids) == 0 {
		return nil
	}
	u := l.plan(w, ids)
	var err error
	if u.children {
		err = u.updateChildren()
	}
	for _, s := range u.steps {
		if u.stands(s) {
			u.apply(s)
		}
	}
	u.relink()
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
		if origin.Kind.Of(b.world).Put(b.world.Slot(id), o); to != nil {
			u.steps = append(u.steps, step{id, o.Given, to})
		}
		if u.children && o.Children != nil {
			u.match(o.Children)
		}
	}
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
		if o.Spare = true; u.world.Parent(id) == o.Maker {
			u.gone = append(u.gone, id)
		}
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

// stands reports whether no hook has destroyed or updated the entity of a step meanwhile.
func (u *updater) stands(s step) bool {
	return u.world.Changeable(s.id) && origin.Of(u.world, s.id).Given == s.from
}

func (u *updater) apply(s step) {
	to := s.to.describeFor(u.finder(s.id, s.from))
	if to == s.from {
		return
	}
	key := [2]*origin.Given{s.from, to}
	d := u.deltas[key]
	if d == nil {
		if d = diff(s.from, to); to == s.to.given {
			u.deltas[key] = d
		}
	}
	kept := d.apply(registry.Entity(s.id), origin.Of(u.world, s.id).Kept)
	if u.noteLinks(s.id, s.from.Links, to.Links); u.stands(s) {
		o := origin.Of(u.world, s.id)
		o.Given, o.Kept = to, kept
		origin.Kind.Of(u.world).Put(u.world.Slot(s.id), o)
	}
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
