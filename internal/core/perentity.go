package core

import "github.com/muster/muster/internal/container"

// PerEntity is a ready EntityOwner, with one T for each entity. A value goes
// with its entity, is assigned to its clones, and rewinds. No query, hook or
// save sees it. The zero T stands for none.
//
//	var origins = core.NewKind[core.PerEntity[origin]]()
type PerEntity[T comparable] struct{ values container.Paged[T] }

// Get returns the value of the entity in a slot.
func (p *PerEntity[T]) Get(slot uint32) T { return p.values.Get(slot) }

// Set gives a value to the live entity in a slot.
func (p *PerEntity[T]) Set(w *World, slot uint32, v T) {
	w.Tie(slot)
	*p.values.At(slot) = v
}

// Put is Set for an entity that is tied already.
func (p *PerEntity[T]) Put(slot uint32, v T) { *p.values.At(slot) = v }

// IDs returns the entities that have a value, in order of slot.
func (p *PerEntity[T]) IDs(w *World) (ids []ID) {
	for slot := range p.values.All() {
		ids = append(ids, w.IDAt(slot))
	}
	return ids
}

// Reserve makes room for a value in every slot that the World has room for.
func (p *PerEntity[T]) Reserve(w *World) { p.values.Reserve(w.entities.SlotCapacity()) }

// CopyFrom gives p the values of src, for a [Twin].
func (p *PerEntity[T]) CopyFrom(src *PerEntity[T]) { p.values.CopyFrom(&src.values) }

// Release implements EntityOwner.
func (p *PerEntity[T]) Release(slot uint32) {
	if cell := p.values.Find(slot); cell != nil {
		*cell = *new(T)
	}
}

// Clone implements EntityOwner.
func (p *PerEntity[T]) Clone(from, to uint32) {
	if v := p.Get(from); v != *new(T) {
		*p.values.At(to) = v
	}
}

// Clear implements Owner.
func (p *PerEntity[T]) Clear(*World) { p.values.Clear() }

// Shrink implements Owner.
func (p *PerEntity[T]) Shrink(*World) { p.values.Shrink() }

// Capture implements Owner.
func (p *PerEntity[T]) Capture(w *World, reuse any) any { return copied(&p.values).Capture(w, reuse) }

// Restore implements Owner.
func (p *PerEntity[T]) Restore(w *World, saved any) { copied(&p.values).Restore(w, saved) }
