package core

import (
	"errors"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/storage"
)

// rootTable holds the entities with no table components.
const rootTable = 1

type tableSet struct {
	graph archetype.Graph
	info  []*tableInfo // by table id
	// order lists the tables by when they first took a row, which is the order
	// of iteration. Ids would not do, since a Restore cannot unmake a table.
	order      []uint32
	orderStamp uint64 // changes when order does other than by growing
	planStamp  uint64 // changes when any query may have to catch up
}

type tableInfo struct {
	active bool // whether it is in order
	// A table that fills up inside a loop cannot move, so further rows go to a
	// chain of spill tables that count as its continuation.
	main, spill uint32
	offset      int // the rows before this table in the chain
	births      []birthRun
	wanted      int // a capacity to reach at the next settle
	reserved    int
	wary        []*Type // see World.waryTypes
	waryStamp   uint64
}

func (w *World) initTables() {
	w.graph = archetype.NewGraph(func(id uint32) *storage.Layout { return w.types[id].layout })
	w.info = make([]*tableInfo, 1, 8)
	w.tableFor(archetype.Mask{})
}

func (w *World) tableFor(m archetype.Mask) *archetype.Table {
	t := w.graph.Table(m)
	w.noteTables()
	return t
}

// toggle returns the edge from a table that adds or removes t.
func (w *World) toggle(from uint32, t *Type) *archetype.Edge {
	e := w.graph.Toggle(w.tables[from], t.id)
	w.noteTables()
	return e
}

// noteTables takes in the table that the graph may just have made.
func (w *World) noteTables() {
	if len(w.graph.Tables()) != len(w.tables) {
		w.noteNewTables()
	}
}

func (w *World) noteNewTables() {
	if len(w.graph.Tables()) > maxTables {
		panic(errors.New("muster: over 1,048,575 combinations of table components; register the varying ones Sparse"))
	}
	w.tables = w.graph.Tables()
	for _, table := range w.tables[len(w.info):] {
		w.info = append(w.info, &tableInfo{main: table.ID()})
		for id := range table.Mask().All() {
			w.types[id].join(table.ID())
		}
		w.rebase(table)
	}
	w.planStamp++
}

// join extends t's bases to a table, which is the newest.
func (t *Type) join(table uint32) {
	if t.sparse {
		return
	}
	if t.bases == nil {
		t.first = table
	}
	for len(t.bases) < int(table-t.first) {
		t.bases = append(t.bases, nil)
	}
	t.bases = append(t.bases, present)
	if t.w.watch == nil {
		t.window = t.bases
	}
}

func (w *World) rebase(table *archetype.Table) {
	for i, id := range table.Columns() {
		if t := w.types[id]; !t.sparse {
			t.bases[table.ID()-t.first] = table.Base(i)
		}
	}
}

func (w *World) resize(t *archetype.Table, capacity int) {
	t.Resize(capacity)
	t.SetOpen(w.info[t.ID()].active)
	w.rebase(t)
}

// grow makes room for n more rows in a table whose values are free to move.
func (w *World) grow(t *archetype.Table, n int) {
	if info := w.info[t.ID()]; !info.active {
		info.active = true
		w.order = append(w.order, t.ID())
		w.planStamp++
	}
	if need := t.Len() + n; need > t.Cap() {
		size := max(need, 2*t.Cap(), 4)
		if need <= w.maxEntities { // else it holds rows that wait to be deleted
			size = min(size, w.maxEntities)
		}
		w.resize(t, size)
	}
	t.SetOpen(true)
}

// admit returns where n new entities of a table's shape go: the table itself
// or, inside a loop, perhaps a spill table. The caller must add all n rows.
func (w *World) admit(t *archetype.Table, n int) *archetype.Table {
	if w.depth.Load() == 0 {
		if t.Room() < n {
			w.grow(t, n)
		}
		return t
	}
	main := t
	if t.Len() == 0 {
		w.grow(t, n)
	}
	for t.Room() < n {
		t = w.nextSpill(t, n)
	}
	w.noteBirths(main.ID(), w.info[t.ID()].offset+t.Len(), n)
	return t
}

// nextSpill closes a table and returns the one after it in its chain, which
// it opens for at least n rows if that was not in use.
func (w *World) nextSpill(t *archetype.Table, n int) *archetype.Table {
	t.SetOpen(false)
	info := w.info[t.ID()]
	if info.spill == 0 {
		info.spill = w.graph.Spare(t.Mask()).ID()
		w.noteTables()
		w.info[info.spill].main = info.main
	}
	spill := w.tables[info.spill]
	if spill.Len() == 0 {
		before := info.offset + t.Len()
		w.info[info.spill].offset = before
		w.resize(spill, max(n, info.offset, min(before, 1024), 16))
		spill.SetOpen(true)
	}
	return spill
}

// rowCount returns the rows of a table and its spill tables.
func (w *World) rowCount(t *archetype.Table) int {
	n := t.Len()
	for id := w.info[t.ID()].spill; id != 0; id = w.info[id].spill {
		n += w.tables[id].Len()
	}
	return n
}

// reserve gives a table memory for n rows in all, which Shrink then leaves.
func (w *World) reserve(t *archetype.Table, n int) {
	info := w.info[t.ID()]
	info.reserved = n
	switch {
	case n <= t.Cap():
	case w.depth.Load() == 0 || t.Len() == 0:
		w.resize(t, n)
	default:
		info.wanted = n
		w.noteBirths(t.ID(), w.rowCount(t), 0)
	}
}

// setOrder replaces the order of iteration, while no loop is open.
func (w *World) setOrder(order []uint32) {
	for _, id := range w.order {
		w.info[id].active = false
		w.tables[id].SetOpen(false)
	}
	w.order = append(w.order[:0], order...)
	for _, id := range w.order {
		w.info[id].active = true
		w.tables[id].SetOpen(true)
	}
	w.orderStamp++
	w.planStamp++
}
