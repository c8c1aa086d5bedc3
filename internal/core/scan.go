package core

import "github.com/muster/muster/internal/core/links"

// This file has the ways in which a Cursor finds candidates when whole tables
// will not do. Where those all match and lie side by side, they are a Run as
// they stand. Otherwise gather.go sifts them.

// firstWindow bounds the candidates for the first Run. Later ones have more, so
// a loop that leaves early has not paid to sift rows that it never saw.
const firstWindow = 16

// choosePhase picks a list of candidates that holds every match: the links to a
// target if there is one, and otherwise the shortest.
func (c *Cursor) choosePhase() {
	w, p := c.w, c.plan
	if !p.plain {
		c.phase, c.window = tableRows, firstWindow
	}
	if l := p.link; l != nil {
		c.phase, c.driver = linkSources, l.typ
		if c.sources = l.typ.relation.List(w.Slot(c.sel.targetAt(l.target)), links.Target); c.sources != nil {
			c.end = int(c.sources.Len())
		}
		return
	}
	var smallest *Type
	for _, t := range p.drivers {
		if smallest == nil || t.set.Len() < smallest.set.Len() {
			smallest = t
		}
	}
	if p.union != nil {
		if n := members(p.union); (smallest == nil || n < smallest.set.Len()) && p.hasRows(w, c.unionCost(n)) {
			c.phase = unionMembers
			c.takeBlock().union.fill(w, p.union, n)
			return
		}
	}
	if t := smallest; t != nil && (len(p.clauses) == len(p.rowClauses) || p.hasRows(w, t.set.Len())) {
		c.phase, c.driver, c.end = sparseCells, t, t.set.Cells()
		return
	}
	if c.entries = len(w.pending.touched); c.entries > 0 {
		p.catchUp(w)
	}
}

// hasRows reports whether p's tables are worth no less than n candidates.
func (p *plan) hasRows(w *World, n int) bool {
	for i := 0; n > 0 && i < len(p.tables); i++ {
		if rows := w.tables.rowCount(p.tables[i]); rows > 0 {
			n -= 1 + rows
		}
	}
	return n <= 0
}

// search finds the next Run from pos on, or ends the loop and returns false.
func (c *Cursor) search() bool {
	if c.phase == closed {
		return false
	}
	if !c.w.Resume(c.hold) {
		c.close()
		return false
	}
	c.leaveWholeTables()
	c.latestPlan, c.seen = c.sel.query.current(), c.w.loops.version
	var found bool
	switch c.phase {
	case sparseCells:
		found = c.nextCells()
	case linkSources:
		found = c.nextSources()
	case unionMembers:
		found = c.nextMembers()
	default:
		found = c.phase == tableRows && c.nextTableRows() || c.phase == wholeTables && c.nextWholeTable() || c.nextIncoming()
	}
	if !found {
		c.close()
	}
	return found
}

// takeWindow moves past the candidates for one Run, and returns them: those at
// the start of keys, which is at pos, that are not marked.
func (c *Cursor) takeWindow(keys []uint32, most int) []uint32 {
	if n := min(c.window, most); len(keys) >= n {
		keys, c.window = keys[:n], min(4*n, 1<<24)
	}
	if c.w.loops.dirty {
		n := unmarkedPrefix(keys)
		if n < len(keys) {
			keys, c.window = keys[:n], max(firstWindow, 2*n)
		}
	}
	c.pos += len(keys)
	return keys
}

// backlog returns the plan's backlog, or nil if the loop cannot rely on it.
func (c *Cursor) backlog() *backlog {
	if c.entries == 0 || c.latestPlan != c.plan {
		return nil
	}
	return &c.plan.backlog
}

// nextTable moves to the next table whose rows need a look, or returns false
// once it has moved to another phase.
func (c *Cursor) nextTable() bool {
	w := c.w
	switch {
	case c.table != nil && c.offset+c.table.Len() < c.rows:
		c.offset += c.table.Len()
		c.table = w.tables.all[w.tables.info[c.table.ID()].spill]
	default:
		for c.place < c.places && c.plan.tables[c.place].Len() == 0 {
			c.place++
		}
		if c.place == c.places {
			c.phase, c.pos = incoming, 0
			return false
		}
		t := c.plan.tables[c.place]
		if c.plan.plain && c.planHolds() && w.pending.disturbed&tableBit(t.ID()) == 0 {
			c.phase = wholeTables
			return false
		}
		c.table, c.offset, c.rows = t, 0, w.rowsAt(t.ID(), c.born)
		c.place++
	}
	c.pos, c.end = 0, min(c.table.Len(), c.rows-c.offset)
	return true
}

func (c *Cursor) nextTableRows() bool {
	for p := c.latestPlan; c.pos < c.end || c.nextTable(); {
		if c.pos == c.end {
			continue
		}
		first, keys := c.pos, c.table.Keys()[c.pos:c.end]
		switch key := keys[0]; {
		case key&marked != 0:
			if c.pos++; c.tryTouched(&c.w.pending.touched[key&^marked]) {
				return true
			}
			if b := c.backlog(); b != nil && c.place <= len(b.gaps) {
				c.pos = min(b.gaps[c.place-1].Next(c.offset+c.pos)-c.offset, c.end)
			}
		case p.fits[c.table.ID()].verdict == no:
			c.takeWindow(keys, len(keys))
		case p.plain:
			c.handOut(c.takeWindow(keys, longestWindow), inTable)
			return true
		case c.gather(sieve{c.takeBlock(), c.takeWindow(keys, blockRows), &everyOffset}, first):
			return true
		}
	}
	return false
}

// longestWindow bounds the keys that are read before their rows are.
const longestWindow = 1 << 16

func (c *Cursor) nextIncoming() bool {
	for {
		if b := c.backlog(); b != nil {
			c.pos = b.notIncoming.Next(c.pos)
		}
		if c.pos >= c.entries {
			return false
		}
		e := &c.w.pending.touched[c.pos]
		c.pos++
		if c.plan.fits[e.from].verdict == no && c.tryTouched(e) {
			return true
		}
	}
}

func (c *Cursor) tryTouched(e *touch) bool {
	if e.to == 0 || !c.latestPlan.admits(&c.sel, e.slot) {
		return false
	}
	c.handOutOne(e.slot)
	return true
}

func (c *Cursor) nextCells() bool {
	for t := c.driver; c.pos < c.end; {
		first, keys := c.pos, t.set.Keys(c.pos)
		switch keys = keys[:min(len(keys), c.end-c.pos)]; {
		case keys[0]&marked != 0:
			c.pos = t.holes.Next(c.pos)
		case c.latestPlan.asksOnlyFor(t):
			c.handOut(c.takeWindow(keys, longestWindow), inSparseSet)
			return true
		case c.gather(sieve{c.takeBlock(), c.takeWindow(keys, blockRows), &everyOffset}, first):
			return true
		}
	}
	return false
}

// asksOnlyFor reports whether the one condition is to have t, and no other value is wanted.
func (p *plan) asksOnlyFor(t *Type) bool {
	return len(p.clauses) == 1 && (len(p.columns) == 0 || len(p.columns) == 1 && p.columns[0] == t)
}

// nextSources takes its candidates from the links to a target.
func (c *Cursor) nextSources() bool {
	for r := c.driver.relation; c.pos < c.end; {
		first := int(r.Seek(c.sources, uint32(c.pos), uint32(c.end)))
		if first >= c.end {
			break
		}
		b, entries := c.takeBlock(), r.Entries(c.sources)[first:c.end]
		n, most := uint(0), min(len(entries), c.window, blockRows)
		for i, e := range entries[:most] {
			*element(b.slots[:], n), *element(b.offsets[:], n) = e.Other, uint8(i)
			n += count(!e.IsGap())
		}
		// Seek passes a run of gaps in one step only from its start.
		if c.pos, c.window = first+int(b.offsets[n-1])+1, 4*most; c.gather(sieve{b, b.slots[:n], &b.offsets}, first) {
			return true
		}
	}
	return false
}

// handOut makes a Run of some unmarked keys, whose entities all match and have
// their values side by side.
func (c *Cursor) handOut(keys []uint32, origin int) {
	c.N, c.keys, c.origin = len(keys), firstKey(keys), origin
	for k, t := range c.latestPlan.columns[:c.columns] {
		var p Pointer
		if t != nil {
			p = t.At(keys[0])
		}
		c.point(k, t, p)
	}
}

// handOutOne makes a Run of the one entity in a slot.
func (c *Cursor) handOutOne(slot uint32) {
	if r := c.w.entities.At(slot); r.Table() != 0 {
		c.handOut(c.w.tables.all[r.Table()].Keys()[r.Row:][:1], inTable)
	} else {
		c.handOut(SliceAt[uint32](Addr(&c.w.pending.touched[r.Row].slot), 1), int(r.Row))
	}
}

// point makes p, which may be nil, the first value of the Run's k'th column.
func (c *Cursor) point(k int, t *Type, p Pointer) {
	if c.Base[k%MaxColumns], c.Stride[k%MaxColumns] = p, 0; p != nil {
		c.Stride[k%MaxColumns] = t.size
	}
}
