package system

import (
	"maps"
	"slices"
	"sync"
	"weak"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/dispose"
)

// A memory is the part of a Scheduler that rewinds with its World: the changes
// that its systems have seen, and its callbacks on entities. Only the Scheduler
// keeps it alive.
type memory struct {
	world     *core.World
	histories []*history
	closing   []*history
	callbacks []callbackSet
	disposers *dispose.Group
	// These are the ticks that ended as the latest Update began, and the one before.
	lastFrame, previousFrame uint64

	kept      map[weak.Pointer[ticket]]*[]any
	keptAlive int        // This many of kept were left by the last dropOldTickets.
	keeping   sync.Mutex // Snapshots only read the World, so two may be taken at once.
}

// A callbackSet is a callbacks of any type.
type callbackSet interface {
	capture(reuse any) any
	restore(saved any)
	shrink()
}

func newMemory(w *core.World) *memory {
	tick := w.NextTick()
	m := &memory{world: w, disposers: new(dispose.Group), lastFrame: tick, previousFrame: tick}
	m.kept = map[weak.Pointer[ticket]]*[]any{}
	enrol(w, m)
	return m
}

func (m *memory) open() *history {
	h := &history{since: m.lastFrame}
	m.histories = append(m.histories, h)
	return h
}

// close drops a history: now or, if its system may still run, as the next Update begins.
func (m *memory) close(h *history, later bool) {
	if later {
		m.closing = append(m.closing, h)
		return
	}
	m.histories = slices.DeleteFunc(m.histories, func(other *history) bool { return other == h })
}

// beginFrame lets the World drop the changes that no system needs any more.
func (m *memory) beginFrame() {
	for _, h := range m.closing {
		m.close(h, false)
	}
	m.closing = nil
	if len(m.world.Tracked()) > 0 {
		ledgers.Of(m.world).trim(m.world, m.lastFrame)
	}
	m.previousFrame, m.lastFrame = m.lastFrame, m.world.NextTick()
}

type savedMemory struct {
	of                       weak.Pointer[memory]
	lastFrame, previousFrame uint64
	histories                []*history // These are the Scheduler's own.
	copies                   []*history `footprint:"own"` // It has at least one for each of histories.
	ticket                   *ticket
}

// A ticket is a snapshot's claim on callbacks that the Scheduler keeps for it. If
// the snapshot held them itself, one that is reused would keep alive for ever a
// Scheduler that they close over.
type ticket struct{ self weak.Pointer[ticket] }

// savedCallbacks returns the saved state of each callbackSet, for a snapshot.
func (m *memory) savedCallbacks(saved *savedMemory) *[]any {
	if saved.ticket == nil {
		if len(m.kept) > 2*m.keptAlive {
			m.dropOldTickets()
		}
		saved.ticket = new(ticket)
		saved.ticket.self = weak.Make(saved.ticket)
		m.kept[saved.ticket.self] = new([]any)
	}
	return m.kept[saved.ticket.self]
}

func (m *memory) dropOldTickets() {
	maps.DeleteFunc(m.kept, func(t weak.Pointer[ticket], _ *[]any) bool { return t.Value() == nil })
	m.keptAlive = len(m.kept)
}

func (m *memory) capture(saved *savedMemory) {
	saved.lastFrame, saved.previousFrame = m.lastFrame, m.previousFrame
	saved.histories = append(container.Emptied(saved.histories), m.histories...)
	for i, h := range m.histories {
		if i == len(saved.copies) {
			saved.copies = append(saved.copies, new(history))
		}
		saved.copies[i].copyFrom(h)
	}
	if len(m.callbacks) == 0 {
		return
	}
	m.keeping.Lock()
	defer m.keeping.Unlock()
	kept := m.savedCallbacks(saved)
	for i, c := range m.callbacks {
		if i == len(*kept) {
			*kept = append(*kept, nil)
		}
		(*kept)[i] = c.capture((*kept)[i])
	}
}

// restore leaves a system that is newer than the snapshot having seen nothing.
func (m *memory) restore(saved *savedMemory) {
	m.lastFrame, m.previousFrame = saved.lastFrame, saved.previousFrame
	// Both lists are in the order added, so the newer ones come last.
	rest := m.histories
	for i, h := range saved.histories {
		if h.copyFrom(saved.copies[i]); len(rest) > 0 && rest[0] == h {
			rest = rest[1:]
		}
	}
	for _, h := range rest {
		h.copyFrom(&history{since: m.lastFrame})
	}
	var kept []any
	if saved.ticket != nil {
		kept = *m.savedCallbacks(saved)
	}
	m.restoreCallbacks(kept)
}

func (m *memory) restoreCallbacks(saved []any) {
	for i, c := range m.callbacks {
		if i < len(saved) {
			c.restore(saved[i])
		} else {
			c.restore(nil)
		}
	}
}

func (m *memory) shrink() {
	m.dropOldTickets()
	for _, h := range m.histories {
		h.shrink()
	}
	for _, c := range m.callbacks {
		c.shrink()
	}
}
