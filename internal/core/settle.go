package core

import "github.com/muster/muster/archetype"

// settle carries out the pending work. No loop is open, and no user code runs.
func (w *World) settle() {
	w.family.Recycle()
	for _, t := range w.pending.unlinked {
		t.relation.Recycle()
	}
	w.indexes.recycle()
	w.moveRows()
	w.shrinkIfWaiting()
}

// moveRows brings every value to its place, and empties the pending lists.
func (w *World) moveRows() {
	p := &w.pending
	for _, id := range p.grown {
		w.mergeSpills(w.tables.all[id])
	}
	w.moveTouched()
	for i := len(p.vacated) - 1; i >= 0; i-- {
		v := &p.vacated[i]
		w.types.all[v.typ].set.Plug(int(v.cell))
	}
	p.Clear(w)
}

// mergeSpills moves the rows of a table's spill tables into the table.
func (w *World) mergeSpills(t *archetype.Table) {
	tables := &w.tables
	info := tables.info[t.ID()]
	if info.wanted > t.Cap() {
		tables.resize(t, info.wanted)
	}
	info.wanted = 0
	w.grow(t, tables.rowCount(t)-t.Len())
	for spill := range tables.spills(t.ID()) {
		first := tables.graph.Between(spill, t).MoveTail(spill.Len())
		for i, key := range t.Keys()[first:] {
			if key&marked == 0 {
				w.entities.At(key).Put(t.ID(), first+i)
			} else {
				e := &w.pending.touched[key&^marked]
				e.from, e.row = t.ID(), uint32(first+i)
			}
		}
		tables.resize(spill, 0)
	}
}

// moveTouched brings each touched entity's row to its table. It goes backwards
// because loops go forwards: a row then often leaves from the end of its table.
func (w *World) moveTouched() {
	var edge *archetype.Edge
	var edgeFrom uint32
	touched, records := w.pending.touched, w.entities.Records()
	for i := len(touched) - 1; i >= 0; i-- {
		e := &touched[i]
		row, from := e.row, w.tables.all[e.from]
		var moved uint32
		switch e.to {
		case 0:
			moved = from.Delete(int(row))
		case e.from:
			moved = e.slot
			from.Keys()[row] = moved
			records.At(moved).Put(e.from, int(row))
		default:
			if e.from != edgeFrom || e.to != edge.To.ID() {
				edgeFrom, edge = e.from, w.tables.between(from, e.to)
			}
			if edge.To.Room() <= 0 {
				w.grow(edge.To, 1)
			}
			at := edge.To.Len()
			moved = edge.Move(int(row), e.slot)
			records.At(e.slot).Put(e.to, at)
			for next := e.stash; next != 0; {
				s := &w.pending.stashed[next-1]
				t := w.types.all[s.typ]
				if p := t.base(e.to); p != nil {
					t.layout.Copy(Advance(p, uintptr(at)*t.size), t.stash.At(int(s.cell)))
				}
				next = s.next
			}
		}
		if moved&marked == 0 {
			records.At(moved).Row = row
		} else {
			touched[moved&^marked].row = row
		}
	}
}
