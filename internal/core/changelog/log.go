// Package changelog records what happens to the components of one type.
//
// A [Log] holds what the engine is told of, and serves any number of readers.
// A [Shadow] finds, for one reader, what was written through pointers.
//
// Time is counted in ticks, from 1. A reader asks about a period: the ticks over
// after, up to and including upTo. It gets each entity once, at the place of its
// first change in that period. So its list is a function of the changes and of
// its own period, and not of other readers, of where else a tick ended, or of
// when entries were dropped.
package changelog

import (
	"cmp"
	"slices"
	"sort"

	"github.com/muster/muster/internal/container"
)

// A Log lists the additions and changes of the entities that have a type now.
// The zero value is empty.
//
//	holders  [ . | serial 7, last tick 5 | . ]          by slot
//	added    [ 7 at tick 2 ]
//	changed  [ 7 at tick 2 | 7 at tick 5, after 2 ]
//
// An entry is dead once its slot's holder has another serial. A slot that is
// used again, or an id that returns, therefore inherits nothing.
type Log struct {
	holders        container.Paged[holder]
	added, changed []entry // Both are in order of tick.
	additions      uint64  // This is the last serial given out.
	drops          uint64
	merged         int // This was the length of changed after the last Merge.
}

// A holder is one entity, from when it gains the type until it loses it.
type holder struct {
	serial uint64 // It is 0 in a slot without the type.
	last   uint64 // This is the tick of the latest change.
}

type entry struct {
	tick, previous uint64 // The previous tick is that of the holder's change before, or 0.
	serial         uint64
	slot           uint32
}

// Add records that the entity in a slot has gained the type. That is a change too.
func (l *Log) Add(slot uint32, tick uint64) {
	l.additions++
	*l.holders.At(slot) = holder{l.additions, tick}
	e := entry{tick: tick, serial: l.additions, slot: slot}
	l.added, l.changed = append(l.withRoom(l.added), e), append(l.withRoom(l.changed), e)
}

// Change records a write to the value of a holder.
func (l *Log) Change(slot uint32, tick uint64) {
	if h := l.holders.Find(slot); h != nil && h.last != tick {
		l.changed = append(l.withRoom(l.changed), entry{tick, h.last, h.serial, slot})
		h.last = tick
	}
}

// Drop records that the entity in a slot has lost the type.
func (l *Log) Drop(slot uint32) {
	*l.holders.At(slot) = holder{}
	l.drops++
}

func (l *Log) isDead(e entry) bool { return l.holders.Get(e.slot).serial != e.serial }

func (l *Log) withRoom(list []entry) []entry {
	if len(list) == cap(list) {
		return l.makeRoom(list)
	}
	return list
}

// makeRoom drops the dead entries of a full list, and leaves it at most half full.
func (l *Log) makeRoom(list []entry) []entry {
	list = slices.DeleteFunc(list, l.isDead)
	return slices.Grow(list, len(list))
}

// Added appends the slots that gained the type in a period, and still have it.
func (l *Log) Added(slots []uint32, after, upTo uint64) []uint32 {
	return l.collect(slots, l.added, after, upTo)
}

// Changed appends the slots that changed in a period, and still have the type.
// The start of the period is 0, or was among the starts of every Merge since.
func (l *Log) Changed(slots []uint32, after, upTo uint64) []uint32 {
	return l.collect(slots, l.changed, after, upTo)
}

func (l *Log) collect(slots []uint32, list []entry, after, upTo uint64) []uint32 {
	for _, e := range list[sort.Search(len(list), func(i int) bool { return list[i].tick > after }):] {
		if e.tick > upTo {
			break
		}
		if e.previous <= after && !l.isDead(e) {
			slots = append(slots, e.slot)
		}
	}
	return slots
}

// AnyAfter reports whether there may be a change with a later tick.
func (l *Log) AnyAfter(tick uint64) bool {
	return len(l.changed) > 0 && l.changed[len(l.changed)-1].tick > tick
}

// LastChange returns the tick of a holder's latest change.
func (l *Log) LastChange(slot uint32) uint64 { return l.holders.Get(slot).last }

// EachHolder calls f with every slot that has the type, in the order added.
func (l *Log) EachHolder(f func(slot uint32)) {
	for _, e := range l.added {
		if !l.isDead(e) {
			f(e.slot)
		}
	}
}

// A Mark is a moment in the life of a Log.
type Mark struct{ additions, drops uint64 }

// Mark returns the present moment.
func (l *Log) Mark() Mark { return Mark{l.additions, l.drops} }

// AnyDropSince reports whether any entity has lost the type since m.
func (l *Log) AnyDropSince(m Mark) bool { return l.drops != m.drops }

// Holds reports whether a slot that had the type at m has had it ever since.
func (l *Log) Holds(slot uint32, m Mark) bool {
	return !l.AnyDropSince(m) || l.holders.Get(slot).serial-1 < m.additions
}

// SortAfter puts the changes with a later tick in order of slot, as if they had
// all been made at the tick now. None of them is an addition.
func (l *Log) SortAfter(tick, now uint64) {
	first := sort.Search(len(l.changed), func(i int) bool { return l.changed[i].tick > tick })
	late := slices.DeleteFunc(l.changed[first:], func(e entry) bool { return e.previous > tick })
	slices.SortFunc(late, func(a, b entry) int { return cmp.Compare(a.slot, b.slot) })
	for i := range late {
		late[i].tick, l.holders.At(late[i].slot).last = now, now
	}
	l.changed = l.changed[:first+len(late)]
}

// NeedsMerge reports whether enough has been recorded to pay for a Merge.
func (l *Log) NeedsMerge() bool { return len(l.changed) > 2*l.merged+64 }

// Merge drops each change that is not a holder's first in any period to come.
// Those periods start at 0, at one of starts, which is sorted, or at the present
// tick or later. A holder keeps at most one entry for each of starts, and one more.
func (l *Log) Merge(starts []uint64) {
	var start uint64 // This is the latest one before the entry's tick.
	l.changed = slices.DeleteFunc(l.changed, func(e entry) bool {
		for len(starts) > 0 && starts[0] < e.tick {
			start, starts = starts[0], starts[1:]
		}
		return e.previous > start || l.isDead(e)
	})
	l.merged = len(l.changed)
}

// Clear drops every holder and keeps the memory.
func (l *Log) Clear() {
	l.holders.Clear()
	l.added, l.changed, l.merged = l.added[:0], l.changed[:0], 0
	l.drops++
}

// Shrink frees the memory that is not in use.
func (l *Log) Shrink() {
	l.holders.Shrink()
	l.added = container.Trimmed(slices.DeleteFunc(l.added, l.isDead))
	l.changed = container.Trimmed(slices.DeleteFunc(l.changed, l.isDead))
	l.merged = min(l.merged, len(l.changed))
}

// CopyFrom makes l a copy of src.
func (l *Log) CopyFrom(src *Log) {
	l.holders.CopyFrom(&src.holders)
	l.added, l.changed = append(l.added[:0], src.added...), append(l.changed[:0], src.changed...)
	l.additions, l.drops, l.merged = src.additions, src.drops, src.merged
}
