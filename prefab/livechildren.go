package prefab

import (
	"cmp"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/origin"
)

// findDoomed returns the children whose lines have gone, with what their own lines made.
// It leaves out whatever the game has given another parent.
func (u *updater) findDoomed() (list []core.ID) {
	seen := map[core.ID]bool{}
	take := func(id core.ID) {
		if o := origin.Of(u.world, id); !seen[id] && !o.Spare && o.Siblings != nil && o.Maker == u.world.Parent(id) {
			list, seen[id] = append(list, id), true
		}
	}
	for _, id := range u.gone {
		take(id)
	}
	for i := 0; i < len(list); i++ {
		u.world.EachChildSlot(u.world.Slot(list[i]), func(slot uint32) { take(u.world.IDAt(slot)) })
	}
	return list
}

// checkRoom returns an error unless the new children fit once the old have gone.
func (u *updater) checkRoom() error {
	if !u.children {
		return nil
	}
	doomed := map[core.ID]bool{}
	for _, id := range u.doomed {
		doomed[id] = true
	}
	needed := -int64(len(doomed))
	for _, s := range u.steps {
		if m := u.matches[s.origin.Children]; s.to != nil && !doomed[s.id] {
			needed += int64(m.newEntities)
		}
	}
	return u.world.CheckRoom("adding the prefabs' new children", int(min(needed, core.MaxEntities+1)))
}

func (u *updater) removeChildren() {
	for _, id := range u.gone {
		o := origin.Of(u.world, id)
		o.Spare = true
		origin.Put(u.world, id, o)
	}
	u.world.DestroyOnly(u.doomed)
}

// addChildren spawns the children whose lines are new. It fails only if a hook has taken the room.
func (u *updater) addChildren() (full error) {
	p := placer{binding: u.binding, compiler: u.compiler, connects: true}
	for _, s := range u.steps {
		o := origin.Of(u.world, s.id)
		m := u.matches[o.Children]
		if !u.stands(s) || m.node == nil || m.node.roster == o.Children {
			continue
		}
		if err := u.world.CheckRoom("adding the new children of prefab "+m.node.Name.Text, m.newEntities); err != nil {
			full = cmp.Or(full, err)
			continue
		}
		f := family{parent: s.id, slot: u.world.Slot(s.id), place: -1, lines: m.node.roster}
		for _, f.line = range m.newLines {
			p.place(m.node.child(f.line), f)
		}
		if m.reorders {
			sortChildren(u.world, s.id, m.node.roster)
		}
		o.Children = m.node.roster
		origin.Put(u.world, s.id, o)
	}
	p.connect(func(i int, r *ref) core.ID { return u.follow(p.placed[i].id, r) })
	for _, at := range p.placed {
		links := origin.Of(u.world, at.id).Given.Links
		u.noteLinks(at.id, links, links)
	}
	return full
}

// findNew fills in what follows from the places.
func (m *lineMatch) findNew() {
	had := make([]bool, m.node.childCount())
	places := slices.DeleteFunc(slices.Clone(m.places), func(place int) bool { return place < 0 })
	for _, place := range places {
		had[place] = true
	}
	for line := range had {
		if !had[line] {
			m.newLines, m.newEntities = append(m.newLines, line), m.newEntities+m.node.child(line).node.entities
		}
	}
	m.reorders = m.newLines != nil || !slices.IsSorted(places)
}

// sortChildren puts the children that come from an entity's lines in their order.
// Any others keep their places.
func sortChildren(w *core.World, parent core.ID, lines *origin.Roster) {
	all := origin.Kind.Of(w)
	hasLine := func(slot uint32) bool {
		o := all.Get(slot)
		return o.Maker == parent && o.Siblings == lines && !o.Spare
	}
	var children []uint32
	w.EachChildSlot(w.Slot(parent), func(slot uint32) { children = append(children, slot) })
	sorted := slices.DeleteFunc(slices.Clone(children), func(slot uint32) bool { return !hasLine(slot) })
	slices.SortStableFunc(sorted, func(a, b uint32) int { return cmp.Compare(all.Get(a).Line, all.Get(b).Line) })
	moving := false
	for _, slot := range children {
		next := slot
		if hasLine(slot) {
			next, sorted = sorted[0], sorted[1:]
		}
		if moving = moving || next != slot; moving {
			w.MakeLastChild(next)
		}
	}
}
