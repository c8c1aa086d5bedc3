package system

import (
	"iter"
	"slices"
	"weak"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/dispose"
)

// maxRemovals is how many removals of one type wait for a system that is behind.
const maxRemovals = 1 << 18

var ledgers = core.NewKind[ledger]()

// A ledger lists the Schedulers of one World, without keeping them alive. It
// rewinds their memories with the World, and decides which changes the World
// may drop. Once the last Scheduler has been collected, it leaves the World.
//
// When that happens changes no list that a system sees, only what is kept.
type ledger struct {
	members []enrolment // They are in the order made.
	starts  []uint64    // This is scratch space for merge.
}

type enrolment struct {
	memory    weak.Pointer[memory]
	disposers *dispose.Group
}

func enrol(w *core.World, m *memory) {
	l := ledgers.Of(w)
	l.members = append(l.members, enrolment{weak.Make(m), m.disposers})
	if len(l.members) == 1 {
		w.KeepRemovals(func() bool { return l.prune(w) })
	}
	if len(l.members) == cap(l.members) {
		l.prune(w)
		l.members = slices.Grow(l.members, len(l.members))
	}
}

// prune drops what the collected Schedulers left, and reports whether any remain.
func (l *ledger) prune(w *core.World) bool {
	l.members = slices.DeleteFunc(l.members, func(e enrolment) bool {
		gone := e.memory.Value() == nil
		if gone {
			w.CancelDisposeGroup(e.disposers)
		}
		return gone
	})
	if len(l.members) == 0 {
		w.KeepRemovals(nil)
		ledgers.Leave(w)
	}
	return len(l.members) > 0
}

func (l *ledger) memories() iter.Seq[*memory] {
	return func(yield func(*memory) bool) {
		for _, e := range l.members {
			if m := e.memory.Value(); m != nil && !yield(m) {
				return
			}
		}
	}
}

// trim begins an Update of a Scheduler whose last one began after a tick.
func (l *ledger) trim(w *core.World, lastFrame uint64) {
	if len(l.members) > 1 {
		l.prune(w)
	}
	for _, t := range w.Tracked() {
		if t.Removals().Count(0, lastFrame) > 0 {
			t.Removals().Forget(l.seenByAll(t, lastFrame))
		}
		if t.Log().NeedsMerge() {
			l.merge(t)
		}
	}
}

// merge lets t's log keep only the changes that come first in some system's period.
func (l *ledger) merge(t *core.Type) {
	l.starts = l.starts[:0]
	for m := range l.memories() {
		for _, h := range m.histories {
			if c := h.find(t, core.Changed); c != nil {
				l.starts = append(l.starts, c.After)
			}
			if h.tick != 0 { // It is running, and has called another Scheduler.
				l.starts = append(l.starts, h.tick)
			}
		}
	}
	slices.Sort(l.starts)
	t.Log().Merge(l.starts)
}

// seenByAll returns the tick, at most lastFrame, up to which nobody needs the
// removals of t. It gives up on those that are too far behind.
func (l *ledger) seenByAll(t *core.Type, lastFrame uint64) uint64 {
	upTo := lastFrame
	keep := func(after uint64) bool {
		if after < upTo && t.Removals().Count(after, lastFrame) > maxRemovals {
			return false
		}
		upTo = min(upTo, after)
		return true
	}
	for m := range l.memories() {
		keep(m.lastFrame)
		for _, h := range m.histories {
			c := h.find(t, core.Removed)
			if c != nil && keep(c.After) || c == nil && (h.known || keep(h.since)) {
				continue
			}
			if c == nil {
				c = h.add(t, core.Removed)
			}
			c.After, c.missed = lastFrame, true
		}
	}
	return upTo
}

// Clear implements core.Owner. It ends the callbacks of the entities that a
// Reset had to drop without running theirs.
func (l *ledger) Clear(*core.World) {
	for m := range l.memories() {
		m.restoreCallbacks(nil)
	}
}

// Shrink implements core.Owner.
func (l *ledger) Shrink(w *core.World) {
	l.prune(w)
	l.members = container.Trimmed(l.members)
	for _, t := range w.Tracked() {
		l.merge(t)
		t.Log().Shrink()
	}
	for m := range l.memories() {
		m.shrink()
	}
}

// Capture implements core.Owner.
func (l *ledger) Capture(_ *core.World, reuse any) any {
	saved, n := container.Reused[[]savedMemory](reuse), 0
	for _, e := range l.members {
		m := e.memory.Value()
		if m == nil {
			continue
		}
		if n == len(*saved) || (*saved)[n].of != e.memory {
			*saved = append(slices.Delete(*saved, n, len(*saved)), savedMemory{of: e.memory})
		}
		m.capture(&(*saved)[n])
		n++
	}
	*saved = slices.Delete(*saved, n, len(*saved))
	return saved
}

// Restore implements core.Owner. A Scheduler that is newer than the snapshot
// begins again from the restored moment.
func (l *ledger) Restore(w *core.World, from any) {
	var saved []savedMemory
	if list, ok := from.(*[]savedMemory); ok {
		saved = *list
	}
	for _, e := range l.members {
		m := e.memory.Value()
		if m == nil {
			continue
		}
		if i := slices.IndexFunc(saved, func(s savedMemory) bool { return s.of == e.memory }); i >= 0 {
			m.restore(&saved[i])
		} else {
			tick := w.NextTick()
			m.restore(&savedMemory{lastFrame: tick, previousFrame: tick})
		}
	}
}
