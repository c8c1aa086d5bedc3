package system

import (
	"slices"
	"sync"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
)

// A history is the changes that one system has seen.
type history struct {
	mu      sync.Mutex // The system may ask from a parallel loop.
	cursors []*cursor  `footprint:"own"`
	tick    uint64     // This run's period ends here. It is 0 before the run asks.
	since   uint64     // Until it is known, removals are kept for it from this tick on.
	known   bool       // It has had a chance to show what it asks for.
}

// A cursor is how far one system has got in one list of changes.
type cursor struct {
	core.ChangeReader
	missed bool
}

func (h *history) ask(m *memory, t *core.Type, kind core.ChangeKind) *cursor {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tick == 0 {
		h.tick = m.world.NextTick()
	}
	c := h.find(t, kind)
	if c == nil {
		c = h.add(t, kind)
		if kind == core.Removed {
			c.After = h.firstRemoval(m)
		}
	}
	c.Fill(h.tick)
	return c
}

// firstRemoval returns the tick after which a first look at removals begins. It
// does not depend on what other systems have kept from being forgotten.
func (h *history) firstRemoval(m *memory) uint64 {
	if h.known {
		return m.previousFrame
	}
	return h.since
}

func (h *history) find(t *core.Type, kind core.ChangeKind) *cursor {
	for _, c := range h.cursors {
		if c.Type == t && c.Kind == kind {
			return c
		}
	}
	return nil
}

func (h *history) add(t *core.Type, kind core.ChangeKind) *cursor {
	c := &cursor{ChangeReader: core.ChangeReader{Type: t, Kind: kind}}
	h.cursors = append(h.cursors, c)
	return c
}

// commit ends a run, and counts what it asked for as seen.
func (h *history) commit() {
	for i := 0; h.tick != 0 && i < len(h.cursors); i++ {
		if c := h.cursors[i]; c.Commit() {
			c.missed = false
		}
	}
	h.tick = 0
}

// abandon ends a run, and leaves what it asked for to be offered again.
func (h *history) abandon() {
	for i := 0; h.tick != 0 && i < len(h.cursors); i++ {
		h.cursors[i].Abandon()
	}
	h.tick = 0
}

// copyFrom makes h a copy of src, in which any run has been abandoned.
func (h *history) copyFrom(src *history) {
	h.cursors = slices.Delete(h.cursors, min(len(h.cursors), len(src.cursors)), len(h.cursors))
	for i, c := range src.cursors {
		if i == len(h.cursors) {
			h.add(c.Type, c.Kind)
		}
		h.cursors[i].CopyFrom(&c.ChangeReader)
		h.cursors[i].missed = c.missed
	}
	h.tick, h.since, h.known = 0, src.since, src.known
}

func (h *history) shrink() {
	h.cursors = container.Trimmed(h.cursors)
	for _, c := range h.cursors {
		c.Shrink()
	}
}
