package registry

import (
	"iter"

	"github.com/muster/muster/internal/core"
)

// An Index finds the entities whose component has a given key, disabled ones too.
// It follows every change that runs a hook, [MarkChanged] and [World.Restore].
// For a [Compared] type, each Update of a Scheduler begins by filing what was
// written through pointers.
//
// It never yields an entity whose key is now different. Any number of goroutines
// may use it while nobody writes the component.
type Index[K comparable] struct {
	index  *core.Index
	key    func(core.Pointer) K
	hasher core.KeyHasher[K]
}

// NewIndex returns an Index of the entities of w that have a T, now and later.
// The key must depend on the T alone, and the function must change nothing. A key
// that does not equal itself, such as a NaN, is never found. If the function
// panics, the panic reaches whoever wrote the value, and the value stays.
func NewIndex[T any, K comparable](w *World, key func(*T) K) *Index[K] {
	mustFunc("NewIndex", key == nil)
	// The two types of function differ only in what their pointer is said to address.
	x := &Index[K]{key: *core.As[func(core.Pointer) K](core.Addr(&key)), hasher: core.NewKeyHasher[K]()}
	x.index = Type[T](w).typ.NewIndex(func(p core.Pointer) (uint64, bool) {
		k := x.key(p)
		same := k
		return x.hasher.Hash(k), k == same
	})
	return x
}

// All returns a loop over the entities with a key, in the order in which they
// came to have it. It does not visit one that does so after it began.
func (x *Index[K]) All(key K) iter.Seq[Entity] {
	return func(yield func(Entity) bool) { x.each(key, yield) }
}

func (x *Index[K]) each(key K, yield func(Entity) bool) {
	hash := x.hasher.Hash(key)
	switch id, p, more := x.index.First(hash); {
	case more:
		x.index.Each(hash, func(p core.Pointer) bool { return x.key(p) == key }, func(id core.ID) bool { return yield(Entity(id)) })
	case p != nil && x.key(p) == key:
		w := x.index.Type().World()
		hold := w.Enter()
		yield(Entity(id))
		w.Exit(hold)
	}
}

// First returns the entity that [Index.All] would begin with, or the zero Entity.
func (x *Index[K]) First(key K) (first Entity) {
	switch id, p, more := x.index.First(x.hasher.Hash(key)); {
	case p != nil && x.key(p) == key:
		return Entity(id)
	case more:
		x.each(key, func(e Entity) bool {
			first = e
			return false
		})
	}
	return first
}

// Close makes the World stop keeping x, which from then on finds nothing.
func (x *Index[K]) Close() {
	if x.index != nil {
		x.index.Close()
	}
}
