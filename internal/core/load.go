package core

import (
	"fmt"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/entity"
)

// This file has how a load enters a World. After CheckLoad nothing can fail, and
// no user code may run from AdoptAll until every entity has its row and values.

// FreshIDs returns n new ids for an AdoptAll with the same salt. It leaves the
// World as it is.
func (w *World) FreshIDs(op string, salt uint64, n int) entity.Run {
	w.mustOwn(op)
	return w.entities.Preview(salt, n)
}

// CheckLoad returns an error unless the World can take n ids, which are
// distinct and not zero, in the given number of tables: now, or after a Reset.
func (w *World) CheckLoad(op string, ids []entity.Run, n, tables int, afterReset bool) error {
	w.mustOwn(op)
	if afterReset {
		ids, n = nil, n-w.Len()
	}
	for _, run := range ids {
		for i := 0; i < run.Len() && w.Len() > 0; i++ {
			if w.Slot(run.At(i)) != 0 {
				return failOn(op, run.At(i), ErrExists)
			}
		}
	}
	// Inside a loop, each may need a spill table too.
	if len(w.tables.all)+2*tables > entity.MaxTables {
		return fmt.Errorf("muster: %s: %w: no room for %d more combinations of table components", op, ErrFull, tables)
	}
	return w.CheckRoom(op, n)
}

// Restarts counts the loads that took the place of a game. What was said of the
// World's entities before one of those no longer holds.
func (w *World) Restarts() uint64 { return w.loops.restarts }

// Era grows with each Reset, Restore and restart. An id from an earlier one may
// have been given to another entity.
func (w *World) Era() uint64 { return w.loops.voided + w.loops.restarts }

// NoteRestart adds one to Restarts.
func (w *World) NoteRestart() { w.loops.restarts++ }

// AdoptAll is [entity.Index.AdoptAll]. Each slot must then be given to AppendRows.
func (w *World) AdoptAll(ids []entity.Run, n int, salt uint64) []uint32 {
	return w.entities.AdoptAll(ids, n, salt)
}

// AppendRows gives adopted entities rows at the end of the table for a set of
// types, whose values the caller must write. With no slots, it only gives the
// table its place in the order of iteration.
func (w *World) AppendRows(types archetype.Mask, slots []uint32) Group {
	t := w.tables.withMask(types)
	if len(slots) == 0 {
		if !w.tables.info[t.ID()].active {
			w.tables.activate(t)
		}
		return Group{}
	}
	t = w.admit(t, len(slots))
	first, table, records := t.Len(), t.ID(), w.entities.Records()
	copy(t.Extend(len(slots)), slots)
	for i, slot := range slots {
		records.At(slot).Put(table, first+i)
	}
	return Group{Slots: slots, table: t, row: first}
}
