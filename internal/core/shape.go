package core

import (
	"fmt"
	"reflect"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/storage"
)

// A Shape is a set of component types whose values lie in one struct.
type Shape struct {
	w       *World
	table   *archetype.Table
	quick   uint64 // the World's typeStamp, if a spawn needs only the table
	source  storage.Source
	offsets []uintptr // by column of table
	stamp   uint64    // the World's typeStamp when it was compiled
	parts   []part
	sparse  []part
	cloned  []part // those with slices or maps
	watched bool
	edges   [2]shapeEdges // for adding and for removing
}

type part struct {
	*Type
	offset uintptr
}

// NewShape returns the Shape with a component for each field of a struct type.
func (w *World) NewShape(fields reflect.Type) (*Shape, error) {
	if fields.Kind() != reflect.Struct {
		return nil, fmt.Errorf("muster: NewBundle: %v is not a struct", fields)
	}
	seen := map[reflect.Type]bool{}
	for f := range fields.Fields() {
		if seen[f.Type] {
			return nil, fmt.Errorf("muster: NewBundle %v: a field of type %v %w", fields, f.Type, ErrExists)
		}
		seen[f.Type] = true
	}
	s := &Shape{w: w}
	for f := range fields.Fields() {
		s.parts = append(s.parts, part{w.Use(f.Type), f.Offset})
	}
	return s, nil
}

// compile brings s up to date with the traits of its types.
func (s *Shape) compile() {
	w := s.w
	if s.stamp == w.typeStamp {
		return
	}
	var mask archetype.Mask
	s.sparse, s.cloned, s.watched = nil, nil, false
	for _, p := range s.parts {
		if p.sparse {
			s.sparse = append(s.sparse, p)
		} else {
			mask = mask.Toggle(p.id)
		}
		if p.detach != nil {
			s.cloned = append(s.cloned, p)
		}
		s.watched = s.watched || p.observed
	}
	s.table = w.tableFor(mask)
	s.offsets = make([]uintptr, len(s.table.Columns()))
	for _, p := range s.parts {
		if column := s.table.Column(p.id); column >= 0 {
			s.offsets[column] = p.offset
		}
	}
	s.source = storage.NewSource(&s.table.Rows, s.offsets)
	s.stamp, s.quick, s.edges = w.typeStamp, 0, [2]shapeEdges{}
	if s.sparse == nil && !s.watched {
		s.quick = s.stamp
	}
}

// Spawn makes an entity with the values in the struct at src.
func (s *Shape) Spawn(src Pointer) ID {
	w, t := s.w, s.table
	if s.quick != w.typeStamp || t.Room() <= 0 || !w.canIssue() {
		return s.spawnAny(src)
	}
	if w.depth.Load() != 0 {
		s.noteBirth()
	}
	id, _ := w.issue(t)
	s.source.Store(src)
	return id
}

func (s *Shape) noteBirth() {
	s.w.mustOwn("Spawn")
	s.w.noteBirths(s.table.ID(), s.table.Len(), 1)
}

func (s *Shape) spawnAny(src Pointer) ID {
	id := s.place(src)
	s.announce(id)
	return id
}

// place is Spawn without the hooks.
func (s *Shape) place(src Pointer) ID {
	w := s.w
	w.prepareIDs("Spawn", 1)
	s.compile()
	t := w.admit(s.table, 1)
	id, row := w.issue(t)
	if t == s.table {
		s.source.Store(src)
	} else {
		s.fill(t, row, src)
	}
	s.complete(uint32(id.Lo()), src)
	return id
}

// fill writes the rows of s's table, or a spill table of it, from first on.
func (s *Shape) fill(t *archetype.Table, first int, src Pointer) {
	for column, offset := range s.offsets {
		t.Fill(column, first, Advance(src, offset))
	}
}

// complete gives a new entity its sparse components, and logs the additions.
func (s *Shape) complete(slot uint32, src Pointer) {
	for _, p := range s.sparse {
		s.w.records[slot].state |= p.group
		p.layout.Copy(p.set.Insert(slot), Advance(src, p.offset))
	}
	for i := 0; s.watched && i < len(s.parts); i++ {
		s.parts[i].logWrite(slot, true)
	}
}

// unshare gives a new entity its own slices and maps.
func (s *Shape) unshare(slot uint32) {
	for _, p := range s.cloned {
		p.detach(p.At(slot))
	}
}

// announce runs the OnAdd hooks for a new entity.
func (s *Shape) announce(id ID) {
	if !s.watched {
		return
	}
	hold := s.w.Enter()
	defer s.w.Exit(hold)
	for i := 0; i < len(s.parts) && !s.w.Voided(hold); i++ {
		s.parts[i].runWriteHooks(id, true)
	}
}

// Prepare checks that n more entities fit, and makes room for them if values
// are free to move. It panics if n is negative or past the budget.
func (s *Shape) Prepare(op string, n int) {
	if n < 0 {
		panic(fmt.Errorf("muster: %s: cannot spawn %d entities", op, n))
	}
	s.w.prepareIDs(op, n)
	s.compile()
	if n > 0 && s.w.depth.Load() == 0 {
		s.w.grow(s.table, n)
	}
}

// largestBatch is the most ids that are issued at once. A key lasts for more.
const largestBatch = 1 << 28

// SpawnN makes n entities, each with a clone of the values at src. If ids is
// not nil it has length n, and receives them.
func (s *Shape) SpawnN(n int, src Pointer, ids []ID) {
	w := s.w
	if s.Prepare("SpawnN", n); n == 0 {
		return
	}
	if n > largestBatch {
		s.SpawnN(largestBatch, src, ids[:min(len(ids), largestBatch)])
		s.SpawnN(n-largestBatch, src, ids[min(len(ids), largestBatch):])
		return
	}
	t := w.admit(s.table, n)
	first := t.Len()
	w.issueMany(t, n)
	s.fill(t, first, src)
	slots := t.Keys()[first:]
	for i := range ids {
		ids[i] = w.records[slots[i]].id
	}
	if s.quick == 0 || s.cloned != nil {
		for _, slot := range slots {
			s.complete(slot, src)
			s.unshare(slot)
		}
	}
	if s.watched {
		s.announceAll(slots)
	}
}

func (s *Shape) announceAll(keys []uint32) {
	w := s.w
	hold := w.Enter()
	defer w.Exit(hold)
	for i := 0; i < len(keys) && w.Resume(hold); i++ {
		s.announce(w.rowID(keys[i]))
	}
}

// Reserve makes room for n entities of this shape in all.
func (s *Shape) Reserve(n int) {
	w := s.w
	w.mustOwn("Reserve")
	s.compile()
	n = max(0, min(n, w.maxEntities))
	w.reserve(s.table, n)
	w.reserveSlots(min(w.Len()+max(0, n-s.table.Len()), w.maxEntities) + 1)
	if cap(w.free) < cap(w.records)-1 {
		w.free = resized(w.free, cap(w.records)-1)
	}
	for _, p := range s.sparse {
		p.set.Reserve(n, cap(w.records))
	}
}
