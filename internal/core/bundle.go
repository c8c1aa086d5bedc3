package core

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/storage"
)

// A Bundle is a set of component types whose values lie in one struct.
type Bundle struct {
	w       *World
	table   *archetype.Table // A spawn goes here.
	quick   uint64           // This is the World's TypeStamp, if a spawn needs only the table.
	source  storage.Source
	offsets []uintptr // There is one for each column of table.
	stamp   uint64    // This was the World's TypeStamp when it was compiled.
	fields  []field
	sparse  []field
	cloned  []field // These have slices or maps.

	mask     archetype.Mask // These are the table types among fields.
	required []*Type        // The fields require these, and lack them.

	observed bool           // One of its types is, or of the required.
	edges    [2]bundleEdges // These are for adding and for dropping.
}

type field struct {
	*Type
	offset uintptr
}

// NewBundle returns the Bundle with a component for each field of a struct type.
func (w *World) NewBundle(fields reflect.Type) (*Bundle, error) {
	w.mustExist()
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
	b := &Bundle{w: w}
	for f := range fields.Fields() {
		b.fields = append(b.fields, field{w.Use(f.Type), f.Offset})
	}
	return b, nil
}

// World returns the World that b belongs to.
func (b *Bundle) World() *World {
	if b.w == nil {
		panic(errZeroBundle)
	}
	return b.w
}

// compile brings b up to date with the traits of its types.
func (b *Bundle) compile() {
	w := b.w
	if b.stamp == w.types.stamp {
		return
	}
	var mask archetype.Mask
	b.sparse, b.cloned, b.observed = nil, nil, false
	for _, f := range b.fields {
		if f.sparse {
			b.sparse = append(b.sparse, f)
		} else {
			mask = mask.Toggle(f.id)
		}
		if f.detach != nil {
			b.cloned = append(b.cloned, f)
		}
		b.observed = b.observed || f.observed
	}
	b.mask, b.required = mask, b.lacking()
	for _, t := range b.required {
		if b.observed = b.observed || t.observed; !t.sparse {
			mask = mask.Toggle(t.id)
		}
	}
	b.table = w.tables.withMask(mask)
	b.offsets = make([]uintptr, len(b.table.Columns()))
	for _, f := range b.fields {
		if column := b.table.Column(f.id); column >= 0 {
			b.offsets[column] = f.offset
		}
	}
	if b.required == nil {
		b.source = storage.NewSource(&b.table.Rows, b.offsets)
	}
	b.stamp, b.quick, b.edges = w.types.stamp, 0, [2]bundleEdges{}
	if b.sparse == nil && b.required == nil && !b.observed {
		b.quick = b.stamp
	}
}

// lacking returns the types that the fields require, other than their own.
func (b *Bundle) lacking() (types []*Type) {
	for _, f := range b.fields {
		for _, t := range f.required {
			if !slices.Contains(types, t) && !slices.ContainsFunc(b.fields, func(f field) bool { return f.Type == t }) {
				types = append(types, t)
			}
		}
	}
	return types
}

// Spawn makes an entity with the values in the struct at src.
func (b *Bundle) Spawn(src Pointer) ID {
	w, t := b.w, b.table
	if w == nil || b.quick != w.types.stamp || t.Room() <= 0 || !w.entities.CanIssue() {
		return b.spawnAny(src)
	}
	if w.loops.open() {
		b.noteBirth()
	}
	id := w.issue(t)
	b.source.Store(src)
	return id
}

func (b *Bundle) noteBirth() {
	b.w.mustOwn("Spawn")
	b.w.noteBirths(b.table.ID(), b.table.Len(), 1)
}

func (b *Bundle) spawnAny(src Pointer) ID {
	b.World().mustOwn("Spawn")
	defer b.w.DropUnannounced()
	id := b.place(src)
	b.w.Announce()
	return id
}

// place is Spawn, with the hooks left to Announce.
func (b *Bundle) place(src Pointer) ID {
	w := b.World()
	w.prepareIDs("Spawn", 1)
	b.compile()
	t := w.admit(b.table, 1)
	id := w.issue(t)
	if t == b.table && b.required == nil {
		b.source.Store(src)
	} else {
		b.fill(t, t.Len()-1, src)
	}
	b.complete(id.Home(), src)
	b.unshareRequired(id.Home())
	return id
}

// fill writes the rows of b's table, or a spill table of it, from first on.
func (b *Bundle) fill(t *archetype.Table, first int, src Pointer) {
	for column, id := range t.Columns() {
		if b.required == nil || b.mask.Has(id) {
			t.Fill(column, first, Advance(src, b.offsets[column]))
		} else {
			t.Fill(column, first, b.w.types.all[id].defaultValue())
		}
	}
}

// complete gives a new entity its sparse components, and notes the additions.
func (b *Bundle) complete(slot uint32, src Pointer) {
	for _, f := range b.sparse {
		f.markHolder(b.w.entities.At(slot), slot)
		f.layout.Copy(f.set.Insert(slot), Advance(src, f.offset))
	}
	for i := 0; b.observed && i < len(b.fields); i++ {
		b.fields[i].NoteWrite(slot, true)
	}
	for _, t := range b.required {
		if t.sparse {
			t.layout.Copy(t.insert(slot), t.defaultValue())
		}
		t.NoteWrite(slot, true)
	}
}

func (b *Bundle) unshareRequired(slot uint32) {
	for _, t := range b.required {
		if t.detach != nil {
			t.detach(t.At(slot))
		}
	}
}

// unshare gives a new entity its own slices and maps.
func (b *Bundle) unshare(slot uint32) {
	for _, f := range b.cloned {
		f.detach(f.At(slot))
	}
}

// Prepare checks that n more entities fit, and makes room for them if values
// are free to move. It panics if n is negative or past the budget.
func (b *Bundle) Prepare(op string, n int) {
	w := b.World()
	if n < 0 {
		panic(fmt.Errorf("muster: %s: cannot spawn %d entities", op, n))
	}
	w.prepareIDs(op, n)
	b.compile()
	if n > 0 && !w.loops.open() {
		w.grow(b.table, n)
	}
}

// largestBatch is the most ids that are issued at once. A key lasts for more.
const largestBatch = 1 << 28

// SpawnN makes n entities, each with a clone of the values at src. If ids is
// not nil it has length n, and receives them.
func (b *Bundle) SpawnN(n int, src Pointer, ids []ID) {
	w := b.w
	if b.Prepare("SpawnN", n); n == 0 {
		return
	}
	if n > largestBatch {
		b.SpawnN(largestBatch, src, ids[:min(len(ids), largestBatch)])
		b.SpawnN(n-largestBatch, src, ids[min(len(ids), largestBatch):])
		return
	}
	defer w.DropUnannounced()
	t := w.admit(b.table, n)
	first := t.Len()
	slots := t.Extend(n)
	w.entities.IssueAll(slots, t.ID(), first)
	b.fill(t, first, src)
	for i := range ids {
		ids[i] = w.entities.At(slots[i]).ID
	}
	for i := 0; b.quick == 0 && i < n; i++ {
		b.complete(slots[i], src)
	}
	for i := 0; (b.cloned != nil || b.required != nil) && i < n; i++ {
		b.unshare(slots[i])
		b.unshareRequired(slots[i])
	}
	w.Announce()
}

// Reserve makes room for n entities with b's components in all.
func (b *Bundle) Reserve(n int) {
	w := b.World()
	w.mustOwn("Reserve")
	b.compile()
	n = max(0, min(n, w.entities.Limit()))
	w.reserveRows(b.table, n)
	w.entities.Reserve(w.Len() + min(max(0, n-b.table.Len()), w.Room()))
	for _, f := range b.sparse {
		f.set.Reserve(n, w.entities.SlotCapacity())
	}
	for _, t := range b.required {
		if t.sparse {
			t.set.Reserve(n, w.entities.SlotCapacity())
		}
	}
}

// reserveRows gives a table memory for n rows in all, which Shrink then leaves.
func (w *World) reserveRows(t *archetype.Table, n int) {
	info := w.tables.info[t.ID()]
	if info.reserved = n; n <= t.Cap() {
		return
	}
	// Growing by a quarter at least keeps a run of ever larger calls linear.
	n = max(n, t.Cap()+min(t.Cap()/4, w.entities.Limit()-t.Cap()))
	if !w.loops.open() || t.Len() == 0 {
		w.tables.resize(t, n)
		return
	}
	info.wanted = n
	w.noteBirths(t.ID(), w.tables.rowCount(t), 0)
}
