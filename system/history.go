package system

import (
	"slices"
	"sync"

	"github.com/muster/muster/internal/core"
)

// maxRemovals is how many removals of one type wait for a system that is behind.
const maxRemovals = 1 << 18

// A history is the changes that one system has seen.
type history struct {
	mu      sync.Mutex // the system may ask from a parallel loop
	cursors []cursor
	tick    uint64 // where this run's period ends, or 0 before it asks
	known   bool   // whether it has had a chance to show what it asks for
}

func (h *history) ask(t *core.Type, kind core.ChangeKind) cursor {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tick == 0 {
		h.tick = t.World().NextTick()
	}
	c := h.find(t, kind)
	if c == nil {
		h.cursors = append(h.cursors, cursor{typ: t, kind: kind})
		c = &h.cursors[len(h.cursors)-1]
	}
	c.upTo = h.tick
	return *c
}

func (h *history) find(t *core.Type, kind core.ChangeKind) *cursor {
	for i := range h.cursors {
		if c := &h.cursors[i]; c.typ == t && c.kind == kind {
			return c
		}
	}
	return nil
}

// endRun counts what was asked for as seen.
func (h *history) endRun() {
	h.tick, h.known = 0, true
	for i := range h.cursors {
		if c := &h.cursors[i]; c.upTo > c.after {
			c.after, c.missed = c.upTo, false
		}
	}
}

// A ledger lists the histories of all the Schedulers of one World. It rides in
// the World's snapshots, since a Restore rewinds the ticks that they refer to.
type ledger struct {
	world     *core.World
	histories []*history
	lastFrame uint64 // the tick before the latest Update

	tracked   []*core.Type
	typeStamp uint64 // of the World, when tracked was made
}

func ledgerOf(w *core.World) *ledger {
	l := core.Attached[ledger](w)
	if l.world == nil {
		l.world = w
		w.Carry(l)
	}
	return l
}

func (l *ledger) open() *history {
	h := new(history)
	l.histories = append(l.histories, h)
	return h
}

func (l *ledger) close(h *history) {
	l.histories = slices.DeleteFunc(l.histories, func(other *history) bool { return other == h })
}

// beginFrame forgets the removals that are older than the last Update, unless a
// system has yet to see them.
func (l *ledger) beginFrame() {
	if stamp := l.world.TypeStamp(); stamp != l.typeStamp {
		l.typeStamp = stamp
		l.tracked = slices.DeleteFunc(slices.Clone(l.world.Types()), func(t *core.Type) bool { return !t.IsTracked() })
	}
	if len(l.tracked) == 0 {
		return
	}
	for _, t := range l.tracked {
		t.ForgetRemovals(l.seenByAll(t))
	}
	l.lastFrame = l.world.NextTick()
}

// seenByAll returns the tick up to which nobody needs the removals of t. It
// gives up on systems that are too far behind.
func (l *ledger) seenByAll(t *core.Type) uint64 {
	upTo := l.lastFrame
	for _, h := range l.histories {
		c := h.find(t, core.Removed)
		if c == nil && h.known {
			continue
		}
		var after uint64
		if c != nil {
			after = c.after
		}
		switch {
		case after >= l.lastFrame:
		case t.RemovalsAfter(after)-t.RemovalsAfter(l.lastFrame) <= maxRemovals:
			upTo = min(upTo, after)
		case c == nil:
			h.cursors = append(h.cursors, cursor{t, core.Removed, l.lastFrame, l.lastFrame, true})
		default:
			c.after, c.upTo, c.missed = l.lastFrame, l.lastFrame, true
		}
	}
	return upTo
}

type savedLedger struct {
	lastFrame uint64
	histories []savedHistory
	cursors   []cursor // of each history in turn
}

type savedHistory struct {
	history *history
	cursors int
	known   bool
}

// Capture implements core.Part.
func (l *ledger) Capture(reuse any) any {
	saved := reused[savedLedger](reuse)
	*saved = savedLedger{l.lastFrame, emptied(saved.histories), saved.cursors[:0]}
	for _, h := range l.histories {
		saved.histories = append(saved.histories, savedHistory{h, len(h.cursors), h.known})
		saved.cursors = append(saved.cursors, h.cursors...)
	}
	return saved
}

// Restore implements core.Part. A system that is newer than the snapshot has
// then seen nothing.
func (l *ledger) Restore(from any) {
	l.lastFrame = 0
	for _, h := range l.histories {
		h.cursors, h.tick, h.known = h.cursors[:0], 0, false
	}
	saved, ok := from.(*savedLedger)
	if !ok {
		return
	}
	l.lastFrame = saved.lastFrame
	cursors := saved.cursors
	for _, s := range saved.histories {
		s.history.cursors, s.history.known = append(s.history.cursors[:0], cursors[:s.cursors]...), s.known
		cursors = cursors[s.cursors:]
	}
}
