package core

import (
	"fmt"
	"sync/atomic"
)

// loopState is what a World knows of its open loops. While any is open, no
// value moves. None of it rewinds, since a Restore ends them all.
type loopState struct {
	// version grows by longestStretch with each change that an open loop must
	// look at; see Cursor.Stretch.
	version uint64
	depth   atomic.Int32 // This is the number of open loops.
	dirty   bool         // There is work for settle.

	// Every change after the version soleSince was to the entity in soleSlot.
	soleSlot  uint32
	soleSince uint64
	// recheckVersion is the version of the last change after which even a row
	// whose key is not marked may have stopped matching.
	recheckVersion uint64

	epoch    uint64 // It grows when open loops are closed from outside.
	voided   uint64 // This is the epoch that the last Reset or Restore began.
	restarts uint64 // See World.Restarts.
	shared   atomic.Int32
	split    atomic.Int32
}

func (l *loopState) open() bool { return l.depth.Load() != 0 }

// changed makes every open loop look again at its rows.
func (l *loopState) changed() {
	l.soleSlot = 0
	l.version += longestStretch
}

// changedEntity is changed, for a change that affects only whether one entity
// matches, and where its values are.
func (l *loopState) changedEntity(slot uint32) {
	if slot != l.soleSlot {
		l.soleSlot, l.soleSince = slot, l.version
	}
	l.version += longestStretch
}

// onlyChanged reports whether every change since a version was to one entity.
func (l *loopState) onlyChanged(slot uint32, since uint64) bool {
	return l.soleSlot == slot && l.soleSince <= since
}

// recheckEveryRow makes every open loop check each further row in full.
func (l *loopState) recheckEveryRow() {
	l.changed()
	l.recheckVersion = l.version
}

// closeAll closes the open loops, and leaves the settling to the caller.
func (l *loopState) closeAll() {
	l.depth.Store(0)
	l.epoch++
	l.recheckEveryRow()
}

// void closes the open loops so that they end quietly.
func (l *loopState) void() {
	l.closeAll()
	l.voided = l.epoch
}

// A Hold is one open loop.
type Hold struct{ epoch uint64 }

// Enter opens a loop. Any number of readers may do so at once.
func (w *World) Enter() Hold {
	w.loops.depth.Add(1)
	return Hold{w.loops.epoch}
}

// Exit closes a loop, and settles the World if it was the last.
func (w *World) Exit(h Hold) {
	inlineInner(func() {
		if h.epoch == w.loops.epoch && w.loops.depth.Add(-1) == 0 && w.loops.dirty {
			w.settle()
		}
	})
}

// Resume reports whether a loop may go on after user code ran. It is false
// after a Reset or Restore, and panics after a Settle.
func (w *World) Resume(h Hold) bool {
	if h.epoch != w.loops.epoch && !w.voided(h) {
		panic(errSettled)
	}
	return h.epoch == w.loops.epoch
}

// voided reports whether a Reset or Restore has happened since h was opened.
func (w *World) voided(h Hold) bool { return w.loops.voided > h.epoch }

// Settle closes every open loop.
func (w *World) Settle() {
	if w.loops.open() {
		w.mustOwn("Settle")
		w.loops.closeAll()
		w.settle()
	}
}

// Share opens a loop in which structural changes panic, for parallel code.
// With split, one system's rows are spread over goroutines, so whatever would
// record a change or run a hook panics too. Calls nest.
func (w *World) Share(split bool) {
	w.Enter()
	w.loops.shared.Add(1)
	if split {
		w.loops.split.Add(1)
	}
}

// Unshare undoes one Share with the same argument.
func (w *World) Unshare(split bool) {
	if split {
		w.loops.split.Add(-1)
	}
	w.loops.shared.Add(-1)
	w.Exit(Hold{w.loops.epoch})
}

// Shared reports whether a Share is in force.
func (w *World) Shared() bool { return w.loops.shared.Load() != 0 }

// mustOwn panics unless the caller may change the World structurally.
func (w *World) mustOwn(op string) {
	if w.Shared() || w.entities.Slots() == 0 {
		w.refuse(op)
	}
}

//go:noinline
func (w *World) refuse(op string) {
	w.mustExist()
	panic(fmt.Errorf("muster: %s: %w", op, ErrShared))
}

// mustOwn is World.mustOwn for a change to the entity in a slot.
func (t *Type) mustOwn(op string, slot uint32) {
	if t.w.Shared() {
		t.refuse(op, slot)
	}
}

//go:noinline
func (t *Type) refuse(op string, slot uint32) { panic(t.fail(op, t.w.IDAt(slot), ErrShared)) }

// beforeWrite checks that a value may be overwritten or marked now.
func (t *Type) beforeWrite(op string, slot uint32) {
	inline(func() {
		if !t.readable || t.observed && t.w.Shared() {
			t.checkWrite(op, slot)
		}
	})
}

func (t *Type) checkWrite(op string, slot uint32) {
	t.noteAccess(true)
	if (t.changes != nil || t.indexes != nil || t.hooks[OnSet] != nil) && (t.w.loops.split.Load() != 0 || t.splits.Load() != 0) {
		t.refuse(op, slot)
	}
}
