package core

import "github.com/muster/muster/archetype"

// settle carries out the pending work. No loop is open, and no user code runs.
func (w *World) settle() {
	for _, id := range w.grown {
		w.mergeSpills(w.tables[id])
	}
	w.moveTouched()
	for i := len(w.vacated) - 1; i >= 0; i-- {
		v := &w.vacated[i]
		w.types[v.typ].set.Plug(int(v.cell))
	}
	w.family.recycle()
	for _, t := range w.relations {
		t.relation.recycle()
	}
	w.forgetPending()
	if w.shrink {
		w.Shrink()
	}
}

// forgetPending empties the lists of pending work.
func (w *World) forgetPending() {
	for _, s := range w.stashed {
		if s.cell == 0 {
			w.types[s.typ].stash.Clear()
		}
	}
	for _, v := range w.vacated {
		w.types[v.typ].holes.unset(int(v.cell))
	}
	for _, id := range w.grown {
		info := w.info[id]
		info.births = info.births[:0]
	}
	w.touched, w.retouched, w.stashed = w.touched[:0], w.retouched[:0], w.stashed[:0]
	w.vacated, w.grown = w.vacated[:0], w.grown[:0]
	w.round++
	w.changed()
	w.dirty = false
}

// mergeSpills moves the rows of a table's spill tables into the table.
func (w *World) mergeSpills(t *archetype.Table) {
	info := w.info[t.ID()]
	if info.wanted > t.Cap() {
		w.resize(t, info.wanted)
	}
	info.wanted = 0
	w.grow(t, w.rowCount(t)-t.Len())
	for id := info.spill; id != 0 && w.tables[id].Len() > 0; id = w.info[id].spill {
		spill := w.tables[id]
		first := w.graph.Between(spill, t).MoveTail(spill.Len())
		for i, key := range t.Keys()[first:] {
			if key&marked == 0 {
				w.records[key].put(t.ID(), first+i)
			} else {
				e := &w.touched[key&^marked]
				e.from, e.row = t.ID(), uint32(first+i)
			}
		}
		w.resize(spill, 0)
	}
}

// moveTouched brings each touched entity's row to its shape. It goes backwards
// because loops go forwards: a row then often leaves from the end of its table.
func (w *World) moveTouched() {
	var edge *archetype.Edge
	var edgeFrom uint32
	touched := w.touched
	for i := len(touched) - 1; i >= 0; i-- {
		e := &touched[i]
		row, from := e.row, w.tables[e.from]
		var moved uint32
		switch e.to {
		case 0:
			moved = from.Delete(int(row))
		case e.from:
			moved = e.slot
			from.Keys()[row] = moved
			w.records[moved].put(e.from, int(row))
		default:
			if e.from != edgeFrom || e.to != edge.To.ID() {
				edgeFrom, edge = e.from, w.graph.Between(from, w.tables[e.to])
			}
			if edge.To.Room() <= 0 {
				w.grow(edge.To, 1)
			}
			at := edge.To.Len()
			moved = edge.Move(int(row), e.slot)
			w.recordAt(e.slot).put(e.to, at)
			for next := e.stash; next != 0; {
				s := &w.stashed[next-1]
				t := w.types[s.typ]
				if p := t.cell(e.to, uint32(at)); p != nil {
					t.layout.Copy(p, t.stash.At(int(s.cell)))
				}
				next = s.next
			}
		}
		if moved&marked == 0 {
			w.recordAt(moved).row = row
		} else {
			touched[moved&^marked].row = row
		}
	}
}
