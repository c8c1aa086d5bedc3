package core

import (
	"errors"
	"iter"
	"slices"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/storage"
)

// rootTable holds the entities with no table components.
const rootTable = 1

// tableSet owns the archetype tables, their rows and their order.
//
// A table that fills up inside a loop cannot move, so further rows go to a chain
// of spill tables that count as its continuation. Outside a loop they are empty.
type tableSet struct {
	all   []*archetype.Table // It is indexed by id, and element 0 is nil.
	info  []*tableInfo       // It is indexed by id.
	graph archetype.Graph
	types *typeSet
	// order lists the tables by when they first took a row, which is the order
	// of iteration. Ids would not do, since a Restore cannot unmake a table.
	order      []uint32
	orderStamp uint64 // It grows when order changes other than by growing.
	planStamp  uint64 // It grows when any query may have to catch up.
}

type tableInfo struct {
	bases       []Pointer  // These are its columns, at addresses that plans can keep.
	active      bool       // It is in order.
	main, spill uint32     // These are the first and the next table of its chain.
	offset      int        // This many rows come before it in the chain.
	births      []birthRun // These belong to pending.
	wanted      int        // It is to have this capacity after the next settle.
	reserved    int

	recent       [2]*archetype.Edge // These are the last results of tableSet.between.
	watchers     []*Type            // See tableSet.watchersOf.
	watcherStamp uint64
}

func (s *tableSet) init(types *typeSet) {
	s.graph = archetype.NewGraph(func(id uint32) *storage.Layout { return types.all[id].layout })
	s.types, s.info = types, make([]*tableInfo, 1, 8)
	s.withMask(archetype.Mask{})
}

// withMask returns the table for a set of types.
func (s *tableSet) withMask(m archetype.Mask) *archetype.Table {
	t := s.graph.Table(m)
	s.noteTables()
	return t
}

// toggle returns the edge from a table that adds or removes t.
func (s *tableSet) toggle(from uint32, t *Type) *archetype.Edge {
	e := s.graph.Toggle(s.all[from], t.id)
	s.noteTables()
	return e
}

// between returns the edge from one table to another.
func (s *tableSet) between(from *archetype.Table, to uint32) *archetype.Edge {
	recent := &s.info[from.ID()].recent
	if e := recent[0]; e == nil || e.To.ID() != to {
		if recent[0], recent[1] = recent[1], e; recent[0] == nil || recent[0].To.ID() != to {
			recent[0] = s.graph.Between(from, s.all[to])
		}
	}
	return recent[0]
}

// noteTables takes in the table that the graph may just have made.
func (s *tableSet) noteTables() {
	if len(s.graph.Tables()) != len(s.all) {
		s.noteNewTables()
	}
}

func (s *tableSet) noteNewTables() {
	if len(s.graph.Tables()) > entity.MaxTables {
		panic(errors.New("muster: over 1,048,575 combinations of table components; register the varying ones Sparse"))
	}
	s.all = s.graph.Tables()
	for _, table := range s.all[len(s.info):] {
		s.info = append(s.info, &tableInfo{main: table.ID(), bases: make([]Pointer, len(table.Columns()))})
		for id := range table.Mask().All() {
			s.types.all[id].join(table)
		}
	}
	s.planStamp++
}

// matchTables gives a copy of a World's tableSet the tables that it lacks, under
// the same ids and in the same chains. No mask leads to them.
func (s *tableSet) matchTables(from *tableSet) {
	if len(s.all) == len(from.all) {
		return
	}
	for _, table := range from.all[len(s.all):] {
		s.graph.Spare(table.Mask())
		s.noteTables()
	}
	for id := rootTable; id < len(s.all); id++ {
		s.info[id].main, s.info[id].spill = from.info[id].main, from.info[id].spill
	}
}

// rebase tells a table's types where its columns are now.
func (s *tableSet) rebase(table *archetype.Table) {
	bases := s.info[table.ID()].bases
	for i, id := range table.Columns() {
		bases[i] = table.Base(i)
		if c := &s.types.all[id].columns; c.indexes(table.ID()) {
			c.bases[table.ID()-c.first] = bases[i]
		}
	}
}

func (s *tableSet) resize(t *archetype.Table, capacity int) {
	t.Resize(capacity)
	t.SetOpen(s.info[t.ID()].active)
	s.rebase(t)
}

// activate puts a table last in the order of iteration.
func (s *tableSet) activate(t *archetype.Table) {
	s.info[t.ID()].active = true
	s.order = append(s.order, t.ID())
	for id := range t.Mask().All() {
		c := &s.types.all[id].columns
		c.active = append(c.active, t.ID())
	}
	t.SetOpen(true)
	s.planStamp++
}

// setOrder replaces the order of iteration, while no loop is open.
func (s *tableSet) setOrder(order []uint32) {
	for _, table := range s.order {
		s.info[table].active = false
		s.all[table].SetOpen(false)
		for id := range s.all[table].Mask().All() {
			c := &s.types.all[id].columns
			c.active = c.active[:0]
		}
	}
	s.order = s.order[:0]
	for _, table := range order {
		s.activate(s.all[table])
	}
	s.orderStamp++
	s.planStamp++
}

// grow makes room for n more rows in a table whose values are free to move. It
// spends no memory on more than limit rows, unless they are needed.
func (s *tableSet) grow(t *archetype.Table, n, limit int) {
	if !s.info[t.ID()].active {
		s.activate(t)
	}
	if need := t.Len() + n; need > t.Cap() {
		size := max(need, 2*t.Cap(), 4)
		if need <= limit { // Otherwise it holds rows that wait to be deleted.
			size = min(size, limit)
		}
		s.resize(t, size)
	}
	t.SetOpen(true)
}

// nextSpill closes a table and returns the one after it in its chain, which
// it opens for at least n rows if that was not in use.
func (s *tableSet) nextSpill(t *archetype.Table, n int) *archetype.Table {
	t.SetOpen(false)
	info := s.info[t.ID()]
	if info.spill == 0 {
		info.spill = s.graph.Spare(t.Mask()).ID()
		s.noteTables()
		s.info[info.spill].main = info.main
	}
	spill := s.all[info.spill]
	if spill.Len() == 0 {
		before := info.offset + t.Len()
		s.info[info.spill].offset = before
		s.resize(spill, max(n, info.offset, min(before, 1024), 16))
		spill.SetOpen(true)
	}
	return spill
}

// spills yields the spill tables of a table that have rows.
func (s *tableSet) spills(table uint32) iter.Seq[*archetype.Table] {
	return func(yield func(*archetype.Table) bool) {
		for id := s.info[table].spill; id != 0 && s.all[id].Len() > 0 && yield(s.all[id]); {
			id = s.info[id].spill
		}
	}
}

// rowCount returns the rows of a table and its spill tables.
func (s *tableSet) rowCount(t *archetype.Table) int {
	n := t.Len()
	for spill := range s.spills(t.ID()) {
		n += spill.Len()
	}
	return n
}

// watchersOf returns a table's types that watch removals, in order of id.
func (s *tableSet) watchersOf(table uint32) []*Type {
	info := s.info[table]
	if info.watcherStamp != s.types.stamp {
		info.watchers, info.watcherStamp = nil, s.types.stamp
		for id := range s.all[table].Mask().All() {
			if t := s.types.all[id]; t.watchesRemoval() {
				info.watchers = append(info.watchers, t)
			}
		}
	}
	return info.watchers
}

func (s *tableSet) clearRows() {
	for _, id := range s.order {
		s.all[id].Clear()
		for spill := range s.spills(id) {
			spill.Clear()
		}
	}
}

// Clear implements Owner.
func (s *tableSet) Clear(*World) {
	s.clearRows()
	s.setOrder(nil)
}

// Shrink implements Owner. Empty tables lose their place in the order.
func (s *tableSet) Shrink(*World) {
	for _, t := range s.all[1:] {
		info := s.info[t.ID()]
		if size := max(t.Len(), info.reserved); size < t.Cap() {
			s.resize(t, size)
		}
		info.births = nil
	}
	s.setOrder(slices.DeleteFunc(slices.Clone(s.order), func(id uint32) bool { return s.all[id].Len() == 0 }))
}

type savedTables struct {
	order  []uint32
	filled []uint32        // These tables had rows. Spill tables are among them.
	rows   []*storage.Rows `footprint:"own"` // It is indexed by table id.
}

func (s *savedTables) usesTable(matches func(uint32) bool) bool {
	return slices.ContainsFunc(s.filled, matches)
}

// Capture implements Owner.
func (s *tableSet) Capture(w *World, reuse any) any {
	saved := container.Reused[savedTables](reuse)
	for _, id := range saved.filled {
		saved.rows[id].Clear()
	}
	saved.order, saved.filled = append(saved.order[:0], s.order...), saved.filled[:0]
	saved.rows = append(saved.rows, make([]*storage.Rows, len(s.all)-len(saved.rows))...)
	for _, id := range s.order {
		for ; id != 0 && s.all[id].Len() > 0; id = s.info[id].spill {
			if saved.rows[id] == nil {
				saved.rows[id] = s.rowsLike(id)
			}
			saved.filled = append(saved.filled, id)
			saved.rows[id].CopyFrom(&s.all[id].Rows)
			s.unshareRows(w, id, saved.rows[id])
		}
	}
	return saved
}

// rowsLike returns empty Rows with the columns of a table.
func (s *tableSet) rowsLike(table uint32) *storage.Rows {
	var layouts []*storage.Layout
	for _, id := range s.all[table].Columns() {
		layouts = append(layouts, s.types.all[id].layout)
	}
	return new(storage.NewRows(layouts))
}

// unshareRows gives a table's rows, or a copy of them, their own slices and
// maps. It leaves the values that have been removed, and perhaps disposed of.
func (s *tableSet) unshareRows(w *World, table uint32, rows *storage.Rows) {
	for column, id := range s.all[table].Columns() {
		t := s.types.all[id]
		for row := 0; t.detach != nil && row < rows.Len(); row++ {
			if w.pending.holder(t, rows.Keys()[row]) != 0 {
				t.detach(Advance(rows.Base(column), uintptr(row)*t.size))
			}
		}
	}
}

// Restore implements Owner.
func (s *tableSet) Restore(_ *World, from any) {
	saved := from.(*savedTables)
	s.clearRows()
	if !slices.Equal(s.order, saved.order) {
		s.setOrder(saved.order)
	}
	for _, id := range saved.filled {
		s.all[id].CopyFrom(saved.rows[id])
		s.rebase(s.all[id])
	}
	for _, id := range s.order {
		s.all[id].SetOpen(true)
	}
}

func (s *tableSet) unshare(w *World) {
	for _, id := range s.order {
		s.unshareRows(w, id, &s.all[id].Rows)
	}
}

// Tables returns every table, for measuring. The slice is the World's own.
func (w *World) Tables() []*archetype.Table { return w.tables.all[1:] }
