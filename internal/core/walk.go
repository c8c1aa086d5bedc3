package core

import "github.com/muster/muster/internal/core/links"

// A Walk is one loop over the links at one end of which an entity stands, in the
// order made. It leaves the World and the links to the caller, so that it is
// small enough to stay in registers:
//
//	set := w.Family()
//	for k := w.Walk(set, id, links.Target); k.More(); k = k.Next(w, set) {
//		if !yield(k.Other(w, set)) {
//			k.Close(w)
//			return
//		}
//	}
//
// It opens a loop only if there is a link, and does not visit one made later.
type Walk struct {
	list     *links.List
	pos, end uint32
	hold     Hold
}

// Family returns the links from each child to its parent, to be read.
func (w *World) Family() *links.Set { return &w.family.Set }

// Links returns the links of a relation, to be read.
func (t *Type) Links() (set *links.Set) {
	inline(func() {
		t.beforeRead()
		set = &t.relation.Set
	})
	return set
}

// Walk begins a Walk.
func (w *World) Walk(set *links.Set, id ID, end links.End) (k Walk) {
	inline(func() {
		if list := set.List(w.Slot(id), end); list != nil {
			k = Walk{list, set.Seek(list, 0, list.Len()), list.Len(), w.Enter()}
		}
	})
	return k
}

// More reports whether k stands on a link. If not, the loop is over.
func (k Walk) More() bool { return k.pos < k.end }

// Other returns the entity at the link's other end.
func (k Walk) Other(w *World, set *links.Set) ID {
	return w.entities.At(set.At(k.list, k.pos).Other).ID
}

// Value returns the address of the link's value, given its relation.
func (k Walk) Value(t *Type) (p Pointer) {
	inline(func() { p = t.relation.Value(t.relation.At(k.list, k.pos).Link) })
	return p
}

// Next returns k at the next link, and closes the loop if there is none.
func (k Walk) Next(w *World, set *links.Set) Walk {
	inline(func() {
		if !w.Resume(k.hold) {
			k.end = 0
		} else if k.pos = set.Seek(k.list, k.pos+1, k.end); k.pos >= k.end {
			w.Exit(k.hold)
		}
	})
	return k
}

// Close ends the loop early.
func (k Walk) Close(w *World) { w.Exit(k.hold) }
