package links

// Invariant for unsafe: values has a cell of the Relation's Go type for each
// number in use. That of a free link holds the zero value.

import (
	"reflect"
	"unsafe"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/storage"
)

// A Relation has at most one link for each ordered pair of slots, with a value
// for each link.
type Relation struct {
	Set
	pairs  container.HashIndex
	values storage.Arena
	layout *storage.Layout
	zero   unsafe.Pointer
}

// NewRelation returns an empty Relation whose values have the given type.
func NewRelation(data reflect.Type) *Relation {
	layout := storage.LayoutOf(data)
	return &Relation{layout: layout, values: storage.NewArena(layout), zero: reflect.New(data).UnsafePointer()}
}

func pairHash(source, target uint32) uint32 {
	return entity.MakeID(uint64(source), uint64(target)).Hash()
}

// fewLinks is the most links of a source that are found by reading them all.
// The index holds the links of every source that has more.
const fewLinks = 8

// Find returns the link between two slots, or 0.
func (r *Relation) Find(source, target uint32) uint32 {
	list := r.List(source, Source)
	if list == nil {
		return 0
	}
	if list.live > fewLinks {
		return r.pairs.Find(pairHash(source, target), func(l uint32) bool { return r.all[l].end == [2]uint32{source, target} })
	}
	for entries, i := r.Entries(list), uint32(0); int(i) < len(entries); i++ {
		if e := entries[i]; e.IsGap() {
			i = e.Other - 1
		} else if e.Other == target {
			return e.Link
		}
	}
	return 0
}

// index calls f, which is Insert or Remove, for a link that has just been added
// or is about to be cut: for it alone, or for all that cross fewLinks with it.
func (r *Relation) index(l uint32, f func(*container.HashIndex, uint32, uint32)) {
	source := r.Slot(l, Source)
	switch n := r.Count(source, Source); {
	case n > fewLinks+1:
		f(&r.pairs, pairHash(source, r.Slot(l, Target)), l)
	case n == fewLinks+1:
		for l := r.First(source, Source); l != 0; l = r.Next(l, Source) {
			f(&r.pairs, pairHash(source, r.Slot(l, Target)), l)
		}
	}
}

// Value returns the address of a link's value.
func (r *Relation) Value(l uint32) unsafe.Pointer { return r.values.At(int(l)) }

// SetValue assigns the value at src to a link.
func (r *Relation) SetValue(l uint32, src unsafe.Pointer) { r.layout.Copy(r.Value(l), src) }

// Add links two slots that are not linked, with the zero value.
func (r *Relation) Add(source, target uint32) uint32 {
	l := r.add(source, target)
	r.index(l, (*container.HashIndex).Insert)
	for r.values.Len() <= int(l) {
		r.SetValue(uint32(r.values.Append()), r.zero)
	}
	return l
}

// Cut removes a link. Its value stays until Recycle.
func (r *Relation) Cut(l uint32) {
	r.index(l, (*container.HashIndex).Remove)
	r.cut(l)
}

// Recycle is [Set.Recycle], and lets go of the values.
func (r *Relation) Recycle() {
	for _, l := range r.retired {
		r.SetValue(l, r.zero)
	}
	r.Set.Recycle()
}

// Clear removes every link and keeps the memory.
func (r *Relation) Clear() {
	r.clear()
	r.pairs.Clear()
	r.values.Clear()
}

// Shrink frees the memory that is not in use, and moves the values. No link may be retired.
func (r *Relation) Shrink() {
	r.shrink()
	r.pairs.Shrink()
	old := r.values
	r.values = storage.NewArena(r.layout)
	for l := range r.all {
		r.SetValue(uint32(r.values.Append()), old.At(l))
	}
}

// CopyFrom gives r the links of src, which has the same type, and assigns
// their values. Those that were cut are recycled.
func (r *Relation) CopyFrom(src *Relation) {
	r.copyFrom(&src.Set)
	r.pairs.CopyFrom(&src.pairs)
	r.values.CopyFrom(&src.values)
	r.Recycle()
}
