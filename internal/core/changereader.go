package core

import (
	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/changelog"
)

// A ChangeKind is one of the lists that a tracked type keeps.
type ChangeKind int

// The kinds of change. An addition is in the Changed list too.
const (
	Added ChangeKind = iota
	Changed
	Removed
)

// A ChangeReader is one reader's place in one list of a tracked type.
//
// A run begins with Fill, which works out the list once, however often it is
// then looped over. It ends with Commit, or with Abandon, after which the same
// changes are offered again.
type ChangeReader struct {
	Type  *Type
	Kind  ChangeKind
	After uint64 // The changes up to this tick have been seen.

	upTo    uint64 // This is where the run's period ends, or 0 between runs.
	slots   []uint32
	mark    changelog.Mark // The slots all had the type at this moment.
	removed changelog.IDSet
	shadow  *changelog.Shadow `footprint:"own"` // It is nil unless the list is Changed and the type is compared.
	blocks  Blocks
}

// Fill works out the list for the period that ends at a tick, unless the run has begun.
func (r *ChangeReader) Fill(upTo uint64) {
	t := r.Type
	if t.noteAccess(false); r.upTo != 0 {
		return
	}
	switch log := t.Log(); r.Kind {
	case Added:
		r.slots = log.Added(r.slots[:0], r.After, upTo)
	case Changed:
		r.slots = log.Changed(r.slots[:0], r.After, upTo)
		if t.changes.compared {
			r.addDifferences()
		}
	default:
		t.Removals().Collect(&r.removed, r.After, upTo)
	}
	r.upTo, r.mark = upTo, t.Log().Mark()
}

// addDifferences lists the entities whose values differ from what r last saw.
// It leaves out those that the log brings, in this run or the next.
func (r *ChangeReader) addDifferences() {
	if r.shadow == nil {
		r.shadow = changelog.NewShadow(r.Type.goType)
	}
	defer r.blocks.Release()
	log, found := r.Type.Log(), r.shadow.Compare(r.blocks.Of(r.Type))
	if !log.AnyAfter(r.After) {
		r.slots = append(r.slots, found...)
		return
	}
	for _, slot := range found {
		if log.LastChange(slot) <= r.After {
			r.slots = append(r.slots, slot)
		}
	}
}

// Commit ends a run, and counts its list as seen. It reports whether one had begun.
func (r *ChangeReader) Commit() bool {
	if r.upTo == 0 {
		return false
	}
	if r.After, r.upTo = r.upTo, 0; r.shadow != nil {
		r.shadow.Commit()
	}
	return true
}

// Abandon ends a run, if one has begun, and leaves its list unseen.
func (r *ChangeReader) Abandon() { r.upTo = 0 }

// CopyFrom gives r the place of src, as if any run of that had been abandoned.
func (r *ChangeReader) CopyFrom(src *ChangeReader) {
	if src.shadow == nil || r.Type != src.Type {
		r.shadow = nil
	}
	r.Type, r.Kind, r.After, r.upTo = src.Type, src.Kind, src.After, 0
	if src.shadow != nil {
		if r.shadow == nil {
			r.shadow = changelog.NewShadow(r.Type.goType)
		}
		r.shadow.CopyFrom(src.shadow)
	}
}

// Shrink frees the memory that is not in use.
func (r *ChangeReader) Shrink() {
	if r.upTo == 0 {
		r.slots, r.removed = nil, changelog.IDSet{}
	}
	if r.slots, r.blocks = container.Trimmed(r.slots), (Blocks{}); r.shadow != nil {
		r.shadow.Shrink()
	}
}

// A ChangeLoop is one loop over the Added or Changed list of a ChangeReader:
//
//	l, slots := r.Open()
//	for _, slot := range slots {
//		if l.Disturbed() {
//			if !l.Resume() {
//				return
//			} else if !l.Holds(slot) {
//				continue
//			}
//		}
//		... l.ID(slot) ...
//	}
//	l.Close()
type ChangeLoop struct {
	w       *World
	reader  *ChangeReader
	hold    Hold
	version uint64 // While the World has this version, every slot still has the type.
}

// Open begins a loop over the list of the present run.
func (r *ChangeReader) Open() (ChangeLoop, []uint32) {
	w := r.Type.w
	l := ChangeLoop{w: w, reader: r, hold: w.Enter()}
	if !r.Type.Log().AnyDropSince(r.mark) {
		l.version = w.loops.version
	}
	return l, r.slots
}

// RemovedIDs returns the Removed list of the present run.
func (r *ChangeReader) RemovedIDs() []ID { return r.removed.IDs }

// Disturbed reports whether the next slot must be checked.
func (l ChangeLoop) Disturbed() bool { return l.version != l.w.loops.version }

// Resume is [World.Resume].
func (l ChangeLoop) Resume() bool { return l.w.Resume(l.hold) }

// Holds reports whether a slot of the list has kept the type.
func (l ChangeLoop) Holds(slot uint32) bool { return l.reader.Type.Log().Holds(slot, l.reader.mark) }

// ID returns the entity in a slot that holds.
func (l ChangeLoop) ID(slot uint32) ID { return l.w.entities.At(slot).ID }

// Close ends the loop.
func (l ChangeLoop) Close() { l.w.Exit(l.hold) }
