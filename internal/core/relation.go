package core

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/links"
)

// relationOf gives the relation with data T a Key apart from the component T.
type relationOf[T any] struct{}

// RelationKey returns the Key of the relation with data T.
func RelationKey[T any]() Key { return KeyFor[relationOf[T]]() }

// UseRelation returns the relation with a key, making it on first use.
func (w *World) UseRelation(key Key, data reflect.Type) *Type {
	t := w.Lookup(key)
	if t == nil {
		t = w.newType(key, data, reflect.TypeFor[struct{}]())
		t.relation = links.NewRelation(data)
		w.sparse.add(t)
		w.relations.types = append(w.relations.types, t)
	}
	return t
}

// RegisterRelation names a relation. On an error nothing has changed.
func (w *World) RegisterRelation(key Key, data reflect.Type, r Registration) (*Type, error) {
	return w.register(w.Lookup(key), data, true, r, func() *Type { return w.UseRelation(key, data) })
}

// Relations returns the relation types. The slice is the World's own.
func (w *World) Relations() []*Type { return w.relations.types }

// Link makes a link unless it exists, and returns its value. The caller must
// write the value and then call [Type.Linked].
func (t *Type) Link(source, target ID) (Pointer, error) { return t.link(source, target, 0) }

func (t *Type) link(source, target ID, replaced int) (Pointer, error) {
	t.mustExist()
	from, to := t.w.changeable(source), t.w.changeable(target)
	switch {
	case from == 0:
		return nil, t.fail("Link", source, ErrDead)
	case to == 0:
		return nil, t.fail("Link", source, fmt.Errorf("target %v: %w", target, ErrDead))
	}
	t.mustOwn("Link", from)
	if !t.exclusive {
		return t.LinkSlots(from, to), nil
	}
	old := t.linkToReplace(from, to)
	switch {
	case old == 0:
		return t.LinkSlots(from, to), nil
	case replaced == maxReplaced:
		return nil, t.fail("Link", source, errors.New("its OnUnlink hooks keep linking it to other targets"))
	}
	t.Unlink(source, t.w.LiveID(t.relation.Slot(old, links.Target)))
	return t.link(source, target, replaced+1) // A hook may have done anything.
}

// maxReplaced bounds the links of an exclusive relation that one Link replaces.
const maxReplaced = 16

// cutReplaced cuts the links among some removals that are still there beside their
// successors, since an exclusive relation has one, even after a hook's panic.
func cutReplaced(list []removal) {
	for _, r := range list {
		if t := r.typ; t != nil && t.exclusive && t.relation.Count(t.relation.Slot(r.subject, links.Source), links.Source) > 1 {
			t.cutLink(r.subject)
		}
	}
}

// linkToReplace returns a link of an exclusive relation that has to go before
// source is linked to target, and is not going already. It returns 0 for none.
func (t *Type) linkToReplace(source, target uint32) uint32 {
	r := t.relation
	for l := r.First(source, links.Source); l != 0; l = r.Next(l, links.Source) {
		if r.Slot(l, links.Target) != target && t.w.hooks.removals.find(t, l) < 0 {
			return l
		}
	}
	return 0
}

// Linked runs the hooks for a link that Link has made.
func (t *Type) Linked() {
	if t.observed {
		t.w.Announce()
	}
}

// LinkSlots is Link for two live slots, with the hooks left to Announce. It
// replaces no link, even if the relation is exclusive.
func (t *Type) LinkSlots(source, target uint32) Pointer {
	l := t.relation.Find(source, target)
	if l == 0 {
		l = t.addLink(source, target)
	}
	return t.relation.Value(l)
}

func (t *Type) addLink(source, target uint32) uint32 {
	w, l := t.w, t.relation.Add(source, target)
	if t.set.Find(source) < 0 {
		t.insert(source)
	}
	t.markHolder(w.entities.At(target), target)
	w.loops.changedEntity(source)
	if t.observed {
		w.noteArrival(arrival{t, w.IDAt(source), l, true}, l)
	}
	return l
}

// Unlink cuts a link, and reports whether it was there and not already going.
func (t *Type) Unlink(source, target ID) bool {
	t.mustExist()
	w := t.w
	from := w.changeable(source)
	l := t.relation.Find(from, w.Slot(target))
	if l == 0 || w.hooks.removals.find(t, l) >= 0 {
		return false
	}
	t.mustOwn("Unlink", from)
	if t.hooks[OnRemove] == nil || w.warnRemoval(l, t) && t.relation.Find(from, w.Slot(target)) == l {
		t.cutLink(l)
	}
	return true
}

// cutLink removes a link, and runs no hook.
func (t *Type) cutLink(l uint32) {
	w, r := t.w, t.relation
	source := r.Slot(l, links.Source)
	w.hooks.removals.abandonLink(t, l)
	if r.Cut(l); r.List(source, links.Source) == nil {
		t.evict(source)
	}
	if !w.loops.open() {
		r.Recycle()
		return
	}
	if r.Retired() == 1 {
		w.pending.unlinked = append(w.pending.unlinked, t)
	}
	w.loops.changedEntity(source)
	w.loops.dirty = true
}

var bothEnds = [...]links.End{links.Source, links.Target}

func (t *Type) unlinkAll(slot uint32) {
	for _, end := range bothEnds {
		for l := t.relation.First(slot, end); l != 0; l = t.relation.First(slot, end) {
			t.cutLink(l)
		}
	}
}

// warnUnlinkAll runs the OnUnlink hooks for the links of a dying entity. It
// returns false if one of them reset or restored the World.
func (t *Type) warnUnlinkAll(slot uint32, hold Hold) bool {
	w, r := t.w, t.relation
	// They all begin before any hook runs, since a hook may change the lists.
	begun := make([]int, 0, 32)
	for _, end := range bothEnds {
		for l := r.First(slot, end); l != 0; l = r.Next(l, end) {
			begun = append(begun, w.beginRemoval(t, l))
		}
	}
	for _, i := range begun {
		w.runRemoveHooks(i, hold)
	}
	return !w.voided(hold)
}

// LinkValue returns the address of a link's value, or nil.
func (t *Type) LinkValue(source, target ID) Pointer {
	t.beforeRead()
	if l := t.relation.Find(t.w.Slot(source), t.w.Slot(target)); l != 0 {
		return t.relation.Value(l)
	}
	return nil
}

// FirstTarget returns the target and the value of the oldest link from an entity.
func (t *Type) FirstTarget(source ID) (ID, Pointer) {
	t.beforeRead()
	r := t.relation
	if l := r.First(t.w.Slot(source), links.Source); l != 0 {
		return t.w.LiveID(r.Slot(l, links.Target)), r.Value(l)
	}
	return ID{}, nil
}

// LinkCount returns the number of links that have an entity at one end.
func (t *Type) LinkCount(id ID, end links.End) (n int) {
	inline(func() {
		t.beforeRead()
		n = t.relation.Count(t.w.Slot(id), end)
	})
	return n
}

// relationSet owns the links of every relation.
type relationSet struct {
	types    []*Type // They are in order of id.
	cascades bool    // One of them has the Cascade option.
}

// Clear implements Owner.
func (s *relationSet) Clear(*World) {
	for _, t := range s.types {
		t.relation.Clear()
	}
}

// Shrink implements Owner.
func (s *relationSet) Shrink(*World) {
	for _, t := range s.types {
		t.relation.Shrink()
	}
}

// Capture implements Owner.
func (s *relationSet) Capture(_ *World, reuse any) any {
	saved := container.Reused[[]*links.Relation](reuse)
	for i, t := range s.types {
		if i == len(*saved) {
			*saved = append(*saved, links.NewRelation(t.goType))
		}
		(*saved)[i].CopyFrom(t.relation)
		t.unshareLinks((*saved)[i])
	}
	return saved
}

// Restore implements Owner.
func (s *relationSet) Restore(_ *World, from any) {
	saved := *from.(*[]*links.Relation)
	for i, t := range s.types {
		if i < len(saved) {
			t.relation.CopyFrom(saved[i])
		} else {
			t.relation.Clear()
		}
	}
}

func (s *relationSet) unshare(*World) {
	for _, t := range s.types {
		t.unshareLinks(t.relation)
	}
}

func (t *Type) unshareLinks(r *links.Relation) {
	for l := uint32(1); t.detach != nil && l < r.Numbers(); l++ {
		if r.Serial(l) != 0 {
			t.detach(r.Value(l))
		}
	}
}
