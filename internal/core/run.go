package core

// A Run is a stretch of matching entities whose values are evenly spaced.
type Run struct {
	Span
	Base   [MaxColumns]Pointer // These are the columns' first values, or nil for absent ones.
	Stride [MaxColumns]uintptr // It is 0 for an absent value, and for one of size zero.
}

// A Span names the entities of a Run.
type Span struct {
	N      int
	w      *World
	keys   Pointer
	origin int // It is inTable, inSparseSet, or the one entity's entry in pending.touched.
}

const (
	inTable = -1 - iota
	inSparseSet
)

// ID returns the i'th entity, even if it has been destroyed since. It is good
// for as long as the loop is open.
func (s *Span) ID(i int) ID {
	key := SliceAt[uint32](s.keys, s.N)[i]
	switch {
	case s.origin >= 0:
		return s.w.pending.touched[s.origin].id
	case s.origin == inSparseSet && key&marked != 0:
		return s.w.pending.vacated[key&^marked].id
	}
	return s.w.rowID(key)
}

// Slots returns the slot of each entity. The slice is the World's own, and is
// good until the next structural change.
func (s *Span) Slots() []uint32 { return SliceAt[uint32](s.keys, s.N) }

// InTable reports whether the entities are rows of a table.
func (s *Span) InTable() bool { return s.origin == inTable }

// rowID returns the entity that a key of a table stands for.
func (w *World) rowID(key uint32) ID {
	if key&marked != 0 {
		return w.pending.touched[key&^marked].id
	}
	return w.IDAt(key) // After a Reset, the slot may be out of range.
}

// Cut returns the rows of r from lo up to hi, of which there is at least one.
func (r *Run) Cut(lo, hi int) Run {
	cut := *r
	cut.N, cut.keys = hi-lo, firstKey(r.Slots()[lo:hi])
	for k, base := range r.Base {
		if base != nil {
			cut.Base[k] = Advance(base, uintptr(lo)*r.Stride[k])
		}
	}
	return cut
}
