package core

import (
	"fmt"
	"reflect"

	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/storage"
)

// A relation is a set of links, at most one for each ordered pair of entities,
// with a value for each.
type relation struct {
	links
	pairs   index
	values  storage.Arena // by link
	layout  *storage.Layout
	detach  deep.Detacher
	zero    Pointer
	cascade bool
}

// relationOf gives the relation with data T a Key apart from the component T.
type relationOf[T any] struct{}

// RelationKey returns the Key of the relation with data T.
func RelationKey[T any]() Key { return KeyFor[relationOf[T]]() }

// UseRelation returns the relation with a key, making it on first use.
func (w *World) UseRelation(key Key, data reflect.Type) *Type {
	t := w.Lookup(key)
	if t == nil {
		t = w.newType(key, data, reflect.TypeFor[struct{}]())
		t.makeSparse()
		t.relation = newRelation(data)
		w.relations = append(w.relations, t)
	}
	return t
}

func newRelation(data reflect.Type) *relation {
	r := &relation{layout: storage.LayoutOf(data), detach: deep.For(data), zero: reflect.New(data).UnsafePointer()}
	r.values = storage.NewArena(r.layout)
	return r
}

// RegisterRelation names a relation. On an error nothing has changed.
func (w *World) RegisterRelation(key Key, data reflect.Type, r Registration) (*Type, error) {
	return w.register(w.Lookup(key), data, true, r, func() *Type { return w.UseRelation(key, data) })
}

// Relations returns the relation types. The slice is the World's own.
func (w *World) Relations() []*Type { return w.relations }

func pairHash(source, target uint32) uint32 {
	return uint32(scramble((uint64(source)<<32 | uint64(target)) ^ hashSeed))
}

// find returns the link between two slots, or 0.
func (r *relation) find(source, target uint32) uint32 {
	if r.pairs.n == 0 {
		return 0
	}
	hash := pairHash(source, target)
	for i := hash; ; i++ {
		if c := r.pairs.cell(i); c.value == 0 || c.hash == hash && r.all[c.value].end == [2]uint32{source, target} {
			return c.value
		}
	}
}

// Link makes a link unless it exists, and returns its value for the caller to write.
func (t *Type) Link(source, target ID) (Pointer, error) {
	w := t.w
	from, to := w.changeable(source), w.changeable(target)
	switch {
	case from == 0:
		return nil, t.fail("Link", source, ErrDead)
	case to == 0:
		return nil, t.fail("Link", source, fmt.Errorf("target %v: %w", target, ErrDead))
	}
	t.mustOwn("Link", from)
	return t.link(from, to), nil
}

func (t *Type) link(from, to uint32) Pointer {
	r := t.relation
	l := r.find(from, to)
	if l == 0 {
		l = t.w.tie(&r.links, from, to)
		r.pairs.insert(pairHash(from, to), l)
		for r.values.Len() <= int(l) {
			r.values.Append()
		}
		if !t.has(from) {
			t.insert(from)
		}
		t.w.changed()
	}
	return r.values.At(int(l))
}

// Unlink cuts a link, and reports whether it was there.
func (t *Type) Unlink(source, target ID) bool {
	from := t.w.changeable(source)
	l := t.relation.find(from, t.w.Slot(target))
	if l != 0 {
		t.mustOwn("Unlink", from)
		t.unlink(l)
	}
	return l != 0
}

func (t *Type) unlink(l uint32) {
	w, r := t.w, t.relation
	ends := r.all[l].end
	r.pairs.remove(pairHash(ends[atSource], ends[atTarget]), l)
	w.cut(&r.links, l)
	if r.chain(ends[atSource], atSource).n == 0 {
		t.evict(ends[atSource])
	}
	if w.changed(); w.depth.Load() == 0 {
		r.recycle()
	}
}

func (t *Type) unlinkAll(slot uint32) {
	for end := range 2 {
		for r := t.relation; r.chain(slot, end).n > 0; {
			t.unlink(r.chain(slot, end).first)
		}
	}
}

// recycle lets go of the values of the retired links, and frees the links.
func (r *relation) recycle() {
	for _, l := range r.retired {
		r.layout.Copy(r.values.At(int(l)), r.zero)
	}
	r.links.recycle()
}

// LinkValue returns the address of a link's value, or nil.
func (t *Type) LinkValue(source, target ID) Pointer {
	t.noteAccess(false)
	if l := t.relation.find(t.w.Slot(source), t.w.Slot(target)); l != 0 {
		return t.relation.values.At(int(l))
	}
	return nil
}

func endOf(incoming bool) int {
	if incoming {
		return atTarget
	}
	return atSource
}

// EachLink calls yield, as a loop and in the order linked, with the other end
// and the value of each link from an entity or, if incoming, to it.
func (t *Type) EachLink(id ID, incoming bool, yield func(ID, Pointer) bool) {
	t.noteAccess(false)
	r := t.relation
	t.w.walk(&r.links, id, endOf(incoming), func(other ID, l uint32) bool { return yield(other, r.values.At(int(l))) })
}

// LinkCount returns the number of links from an entity or, if incoming, to it.
func (t *Type) LinkCount(id ID, incoming bool) int {
	t.noteAccess(false)
	return int(t.relation.chain(t.w.Slot(id), endOf(incoming)).n)
}

func (r *relation) clear() {
	r.links.clear()
	r.pairs.clear()
	r.values.Clear()
}

func (r *relation) shrink() {
	r.links.shrink()
	r.pairs.resize(r.pairs.n)
	old := r.values
	r.values = storage.NewArena(r.layout)
	for l := range r.all {
		r.layout.Copy(r.values.At(r.values.Append()), old.At(l))
	}
}

func (r *relation) copyFrom(src *relation) {
	r.links.copyFrom(&src.links)
	r.pairs.copyFrom(&src.pairs)
	r.values.CopyFrom(&src.values)
}
