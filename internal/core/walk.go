package core

import "github.com/muster/muster/internal/core/links"

// A Walk is one loop over the links at one end of which an entity stands, in the
// order made. It is small enough for the caller to keep in registers:
//
//	for k := w.Children(id); k.More(); k = k.Next() {
//		if !yield(k.Other()) {
//			k.Close()
//			return
//		}
//	}
//
// It opens a loop only if there is a link, and does not visit one made later.
type Walk struct {
	w    *World
	set  *links.Set
	at   walkPosition
	hold Hold
}

type walkPosition struct {
	link uint32
	end  links.End
	made uint64
}

// Children begins a Walk over an entity's children.
func (w *World) Children(id ID) (k Walk) {
	inline(func() { k = w.walk(&w.family.Set, id, links.Target) })
	return k
}

// Links begins a Walk over the links of a relation that have an entity at one end.
func (t *Type) Links(id ID, end links.End) (k Walk) {
	inline(func() {
		t.beforeRead()
		k = t.w.walk(&t.relation.Set, id, end)
	})
	return k
}

func (w *World) walk(set *links.Set, id ID, end links.End) (k Walk) {
	inlineInner(func() {
		k = Walk{w: w, set: set, at: walkPosition{set.First(w.Slot(id), end), end, set.Made()}}
		if k.at.link != 0 {
			k.hold = w.Enter()
		}
	})
	return k
}

// More reports whether k stands on a link. If not, the loop is over.
func (k Walk) More() bool { return k.at.link != 0 }

// Other returns the entity at the link's other end.
func (k Walk) Other() ID { return k.w.entities.At(k.set.Slot(k.at.link, k.at.end^1)).ID }

// Value returns the address of the link's value, given its relation.
func (k Walk) Value(t *Type) Pointer { return t.relation.Value(k.at.link) }

// Next returns k at the next link, and closes the loop if there is none.
func (k Walk) Next() Walk {
	inline(func() {
		if !k.w.Resume(k.hold) {
			k.at.link = 0
		} else if k.at.link = k.set.Standing(k.set.Next(k.at.link, k.at.end), k.at.end, k.at.made); k.at.link == 0 {
			k.Close()
		}
	})
	return k
}

// Close ends the loop early.
func (k Walk) Close() { k.w.Exit(k.hold) }
