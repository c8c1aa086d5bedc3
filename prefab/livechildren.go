package prefab

import (
	"cmp"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/origin"
)

// updateChildren destroys the children whose lines have gone, and spawns those
// whose lines are new. An entity whose new children do not fit gets none of them,
// and a later reload tries again.
func (u *updater) updateChildren() error {
	for _, id := range u.gone {
		u.world.Destroy(id, true)
	}
	defer u.world.DropUnannounced()
	p := placer{binding: u.binding, lists: true}
	var full error
	for _, s := range u.steps {
		o := origin.Of(u.world, s.id)
		m := u.matches[o.Children]
		if !u.stands(s) || m.node == nil || m.node.roster == o.Children {
			continue
		}
		if err := p.addChildren(s.id, m); err != nil {
			full = cmp.Or(full, err)
			continue
		}
		o.Children = m.node.roster
		origin.Kind.Of(u.world).Put(u.world.Slot(s.id), o)
	}
	p.connect(func(i int, r *ref) core.ID { return u.follow(p.placed[i].id, r) })
	for _, at := range p.placed {
		links := origin.Of(u.world, at.id).Given.Links
		u.noteLinks(at.id, links, links)
	}
	u.world.Announce()
	return full
}

// addChildren gives an entity the children whose lines have no match among its old ones.
func (p *placer) addChildren(parent core.ID, m lineMatch) error {
	had := make([]bool, m.node.childCount())
	places := slices.DeleteFunc(slices.Clone(m.places), func(place int) bool { return place < 0 })
	for _, place := range places {
		had[place] = true
	}
	entities := 0
	for line := range had {
		if !had[line] {
			entities += m.node.child(line).node.entities
		}
	}
	if err := p.world.CheckRoom("adding the new children of prefab "+m.node.Name.Text, entities); err != nil {
		return err
	}
	f := family{parent: parent, slot: p.world.Slot(parent), place: -1, lines: m.node.roster}
	for f.line = range had {
		if !had[f.line] {
			p.place(m.node.child(f.line), f)
		}
	}
	if entities > 0 || !slices.IsSorted(places) {
		sortChildren(p.world, parent, m.node.roster)
	}
	return nil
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
