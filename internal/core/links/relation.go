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

// Find returns the link between two slots, or 0.
func (r *Relation) Find(source, target uint32) uint32 {
	// Most sources have one link or none, and then the chain is the nearer way.
	c := r.chains.Find(source)
	switch {
	case c == nil || c[Source].n == 0:
		return 0
	case r.all[c[Source].first].end[Target] == target:
		return c[Source].first
	case c[Source].n == 1:
		return 0
	}
	return r.pairs.Find(pairHash(source, target), func(l uint32) bool {
		return r.all[l].end[Source] == source && r.all[l].end[Target] == target
	})
}

// Value returns the address of a link's value.
func (r *Relation) Value(l uint32) unsafe.Pointer { return r.values.At(int(l)) }

// SetValue assigns the value at src to a link.
func (r *Relation) SetValue(l uint32, src unsafe.Pointer) { r.layout.Copy(r.Value(l), src) }

// Add links two slots that are not linked, with the zero value.
func (r *Relation) Add(source, target uint32) uint32 {
	l := r.add(source, target)
	// The index holds the links of the sources that have more than one.
	switch c := r.chains.Find(source)[Source]; c.n {
	case 1:
	case 2:
		r.pairs.Insert(pairHash(source, r.Slot(c.first, Target)), c.first)
		fallthrough
	default:
		r.pairs.Insert(pairHash(source, target), l)
	}
	for r.values.Len() <= int(l) {
		r.SetValue(uint32(r.values.Append()), r.zero)
	}
	return l
}

// Cut removes a link. Its value stays until Recycle.
func (r *Relation) Cut(l uint32) {
	source := r.Slot(l, Source)
	r.cut(l)
	switch c := r.chains.Find(source)[Source]; c.n {
	case 0:
	case 1:
		r.pairs.Remove(pairHash(source, r.Slot(c.first, Target)), c.first)
		fallthrough
	default:
		r.pairs.Remove(pairHash(source, r.Slot(l, Target)), l)
	}
}

// Recycle is [Set.Recycle], and lets go of the values.
func (r *Relation) Recycle() {
	r.zeroValues(r.retired)
	r.Set.Recycle()
}

func (r *Relation) zeroValues(links []uint32) {
	for _, l := range links {
		r.SetValue(l, r.zero)
	}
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

// CopyFrom gives r the links of src, which has the same type, and assigns their values.
func (r *Relation) CopyFrom(src *Relation) {
	r.copyFrom(&src.Set)
	r.pairs.CopyFrom(&src.pairs)
	r.values.CopyFrom(&src.values)
	r.zeroValues(src.retired)
}
