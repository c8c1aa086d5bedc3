package core

import (
	"fmt"
	"sync/atomic"
)

// loops is what a World knows of its open loops, beside their number.
type loops struct {
	epoch  uint64 // changes when open loops are closed from outside
	voided uint64 // the epoch that the last Reset or Restore began
	hard   uint64 // changes with version, when more than a marked key may be new
	shared atomic.Int32
	split  atomic.Int32
}

// A Hold is one open loop. While any is open, no value moves.
type Hold struct{ epoch uint64 }

// Enter opens a loop. Any number of readers may do so at once.
func (w *World) Enter() Hold {
	w.depth.Add(1)
	return Hold{w.epoch}
}

// Exit closes a loop, and settles the World if it was the last.
func (w *World) Exit(h Hold) {
	if h.epoch == w.epoch && w.depth.Add(-1) == 0 && w.dirty {
		w.settle()
	}
}

// Resume reports whether a loop may go on after user code ran. It is false
// after a Reset or Restore, and panics after a Settle.
func (w *World) Resume(h Hold) bool {
	if h.epoch != w.epoch && !w.Voided(h) {
		panic(errSettled)
	}
	return h.epoch == w.epoch
}

// Voided reports whether a Reset or Restore has happened since h was opened.
func (w *World) Voided(h Hold) bool { return w.voided > h.epoch }

// Settle closes every open loop.
func (w *World) Settle() {
	if w.depth.Load() != 0 {
		w.mustOwn("Settle")
		w.closeLoops()
		w.settle()
	}
}

func (w *World) closeLoops() {
	w.depth.Store(0)
	w.epoch++
	w.disturb()
}

// disturb makes every open loop check each further row in full.
func (w *World) disturb() {
	w.changed()
	w.hard++
}

// Share opens a loop in which structural changes panic, for parallel code.
// With split, one system's rows are spread over goroutines, so whatever would
// record a change or run a hook panics too. Calls nest.
func (w *World) Share(split bool) {
	w.Enter()
	w.shared.Add(1)
	if split {
		w.split.Add(1)
	}
}

// Unshare undoes one Share with the same argument.
func (w *World) Unshare(split bool) {
	if split {
		w.split.Add(-1)
	}
	w.shared.Add(-1)
	w.Exit(Hold{w.epoch})
}

// SplitColumns adds delta to the number of parallel loops over each type whose
// values s hands out. While that is not zero the type is as under a Share with
// split. No other system may write such a type, so only the loop's own is stopped.
func (s Selection) SplitColumns(delta int32) {
	for _, term := range s.query.terms {
		if term.Op != Column && term.Op != Optional {
			return
		}
		if t := s.query.resolve(term).typ; t != nil {
			t.splits.Add(delta)
		}
	}
}

// Shared reports whether a Share is in force.
func (w *World) Shared() bool { return w.shared.Load() != 0 }

// Split reports whether a Share with split is in force.
func (w *World) Split() bool { return w.split.Load() != 0 }

func (w *World) mustOwn(op string) {
	if w.Shared() {
		refuseShared(op)
	}
}

//go:noinline
func refuseShared(op string) { panic(fmt.Errorf("muster: %s: %w", op, ErrShared)) }

func (t *Type) mustOwn(op string, slot uint32) {
	if t.w.Shared() {
		t.refuseShared(op, slot)
	}
}

//go:noinline
func (t *Type) refuseShared(op string, slot uint32) { panic(t.fail(op, t.w.IDAt(slot), ErrShared)) }

// beforeWrite checks that a value may be overwritten or marked now.
func (t *Type) beforeWrite(op string, id ID) {
	t.noteAccess(true)
	if (t.logs != nil || t.hooks[OnSet] != nil) && (t.w.Split() || t.splits.Load() != 0) {
		panic(t.fail(op, id, ErrShared))
	}
}
