package core

import (
	"errors"

	"github.com/muster/muster/archetype"
)

// prepareIDs makes it possible to issue n ids, or panics with ErrFull.
func (w *World) prepareIDs(op string, n int) {
	w.mustOwn(op)
	must(w.CheckRoom(op, n))
	w.entities.Prepare(n)
}

// grow makes room for n more rows in a table whose values are free to move.
func (w *World) grow(t *archetype.Table, n int) { w.tables.grow(t, n, w.entities.Limit()) }

// admit returns where n new entities with the types of a table go: the table
// itself or, inside a loop, perhaps a spill table. The caller must add all n rows.
func (w *World) admit(t *archetype.Table, n int) *archetype.Table {
	if !w.loops.open() {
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
		t = w.tables.nextSpill(t, n)
	}
	w.noteBirths(main.ID(), w.tables.info[t.ID()].offset+t.Len(), n)
	return t
}

// issue makes an entity in a new row of t, which has room.
func (w *World) issue(t *archetype.Table) (id ID) {
	inline(func() {
		id = w.entities.Issue(t.ID(), t.Len())
		t.Append(id.Home())
	})
	return id
}

// Create makes an entity with no components.
func (w *World) Create() ID {
	if !w.entities.CanIssue() || w.tables.all[rootTable].Room() <= 0 || w.loops.open() {
		w.prepareIDs("Create", 1)
		return w.issue(w.admit(w.tables.all[rootTable], 1))
	}
	return w.issue(w.tables.all[rootTable])
}

// Adopt makes an entity with no components under a given id.
func (w *World) Adopt(id ID) error {
	const op = "CreateWithID"
	w.mustOwn(op)
	switch {
	case id == ID{}:
		return errors.New("muster: CreateWithID: the zero id means no entity")
	case w.Slot(id) != 0:
		return failOn(op, id, ErrExists)
	}
	if err := w.CheckRoom(op, 1); err != nil {
		return err
	}
	t := w.admit(w.tables.all[rootTable], 1)
	t.Append(w.entities.Adopt(id, t.ID(), t.Len()))
	return nil
}
