package core

import (
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/container"
)

// A backlog is what the touched entities mean to one plan. It lets a loop that
// begins inside another pass over the rows that have stopped matching, and find
// the entities that match from other tables, without looking at every change.
// Each change is read once, by the first such loop after it.
type backlog struct {
	stamp atomic.Uint64 // This was the World's version when it was last brought up to date.
	mu    sync.Mutex

	round              uint64
	touched, retouched int                 // It has read this much of the pending lists.
	gaps               []container.SkipSet // These mark, for each of the plan's tables, the rows that no longer match.
	notIncoming        container.SkipSet   // This marks entries of pending.touched.
	balance            int                 // This is the incoming entities less the gaps.
}

// isIncoming reports whether a touched entity may match from a table that p lacks.
func (p *plan) isIncoming(e *touch) bool {
	return p.fits[e.from].verdict == no && p.fits[e.to].verdict != no
}

// catchUp brings the backlog of an up-to-date plan up to date. It is safe among readers.
func (p *plan) catchUp(w *World) {
	b := &p.backlog
	if b.stamp.Load() == w.loops.version {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stamp.Load() == w.loops.version {
		return
	}
	if b.round != w.pending.round {
		for i := range b.gaps {
			b.gaps[i].Clear()
		}
		b.notIncoming.Clear()
		b.round, b.touched, b.retouched, b.balance = w.pending.round, 0, 0, 0
	}
	for len(b.gaps) < len(p.tables) {
		b.gaps = append(b.gaps, container.SkipSet{})
	}
	for ; b.touched < len(w.pending.touched); b.touched++ {
		b.balance++ // It counts as incoming until read says otherwise.
		p.read(w, b.touched)
	}
	for ; b.retouched < len(w.pending.retouched); b.retouched++ {
		p.read(w, int(w.pending.retouched[b.retouched]))
	}
	b.stamp.Store(w.loops.version)
}

func (p *plan) read(w *World, entry int) {
	b, e := &p.backlog, &w.pending.touched[entry]
	b.balance -= b.notIncoming.Put(entry, !p.isIncoming(e))
	if p.fits[e.from].verdict != no {
		info := w.tables.info[e.from]
		b.balance -= b.gaps[p.fits[info.main].place].Put(info.offset+int(e.row), p.fits[e.to].verdict == no)
	}
}
