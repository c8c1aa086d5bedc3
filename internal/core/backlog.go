package core

import (
	"sync"
	"sync/atomic"
)

// A backlog is what the touched entities mean to one plan. It lets a loop that
// begins inside another pass over the rows that have stopped matching, and find
// the entities that match from other tables, without looking at every change.
// Each change is read once, by the first such loop after it.
type backlog struct {
	stamp atomic.Uint64 // the World's version when it was last brought up to date
	mu    sync.Mutex

	round              uint64
	touched, retouched int       // how much of the World's lists it has read
	gaps               []skipSet // for each of the plan's tables, by row
	others             skipSet   // the entries of World.touched that are not strays
	balance            int       // strays less gaps
}

// isStray reports whether a touched entity may match from a table that p lacks.
func (p *plan) isStray(e *touch) bool {
	return p.fits[e.from].verdict == no && p.fits[e.to].verdict != no
}

// catchUp brings the backlog of an up-to-date plan up to date. It is safe among readers.
func (p *plan) catchUp(w *World) {
	b := &p.backlog
	if b.stamp.Load() == w.version {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stamp.Load() == w.version {
		return
	}
	if b.round != w.round {
		for i := range b.gaps {
			b.gaps[i].clear()
		}
		b.others.clear()
		b.round, b.touched, b.retouched, b.balance = w.round, 0, 0, 0
	}
	for len(b.gaps) < len(p.tables) {
		b.gaps = append(b.gaps, skipSet{})
	}
	for ; b.touched < len(w.touched); b.touched++ {
		b.balance++ // as a stray, until read says otherwise
		p.read(w, b.touched)
	}
	for ; b.retouched < len(w.retouched); b.retouched++ {
		p.read(w, int(w.retouched[b.retouched]))
	}
	b.stamp.Store(w.version)
}

func (p *plan) read(w *World, entry int) {
	b, e := &p.backlog, &w.touched[entry]
	b.balance -= b.others.put(entry, !p.isStray(e))
	if p.fits[e.from].verdict != no {
		info := w.info[e.from]
		b.balance -= b.gaps[p.fits[info.main].place].put(info.offset+int(e.row), p.fits[e.to].verdict == no)
	}
}
