package core

// The ways in which a Cursor finds Runs when whole tables will not do.

// firstWindow bounds the first Run that is found by looking at rows. Each
// later one may be twice as long, so a loop that leaves early has not paid for
// rows that it never saw.
const firstWindow = 16

// choosePhase picks the shortest list of candidates that holds every match.
func (c *Cursor) choosePhase() {
	w, p := c.w, c.plan
	c.phase, c.window = tableRows, firstWindow
	if l := p.link; l != nil {
		r := l.typ.relation
		c.phase, c.driver, c.made = linkSources, l.typ, r.made
		c.pos = int(r.chain(w.Slot(c.sel.targetAt(l.target)), atTarget).first)
		return
	}
	for _, t := range p.drivers {
		if c.driver == nil || t.set.Len() < c.driver.set.Len() {
			c.driver = t
		}
	}
	if t := c.driver; t != nil && (len(p.clauses) == len(p.rowClauses) || p.hasRows(w, t.set.Len())) {
		c.phase, c.end = sparseCells, t.set.Cells()
		return
	}
	if c.entries = len(w.touched); c.entries > 0 {
		p.catchUp(w)
	}
}

// hasRows reports whether p's tables are worth no less than n candidates.
func (p *plan) hasRows(w *World, n int) bool {
	for i := 0; n > 0 && i < len(p.tables); i++ {
		n -= 1 + w.rowCount(p.tables[i])
	}
	return n <= 0
}

// leaveWholeTables sets up the state that Next does not keep.
func (c *Cursor) leaveWholeTables() {
	if c.phase != wholeTables {
		return
	}
	c.phase, c.window = tableRows, firstWindow
	if c.N > 0 {
		c.table, c.pos, c.end, c.rows = c.plan.tables[c.place-1], c.N, c.N, c.N
	}
}

func (c *Cursor) search() bool {
	if c.seen == c.w.version && c.sieve() {
		return true
	}
	if c.phase == closed || !c.w.Resume(c.hold) {
		c.phase = closed
		return false
	}
	c.leaveWholeTables()
	c.judge, c.seen = c.sel.query.current(), c.w.version
	var found bool
	switch c.phase {
	case sparseCells:
		found = c.nextCells()
	case linkSources:
		found = c.nextSource()
	default:
		found = c.phase == tableRows && c.nextRows() || c.nextStray()
	}
	if !found {
		c.Close()
	}
	return found
}

// backlog returns the plan's backlog, or nil if the loop cannot rely on it.
func (c *Cursor) backlog() *backlog {
	if c.entries == 0 || c.judge != c.plan {
		return nil
	}
	return &c.plan.backlog
}

func (c *Cursor) nextTable() bool {
	w := c.w
	switch {
	case c.table != nil && c.offset+c.table.Len() < c.rows:
		c.offset += c.table.Len()
		c.table = w.tables[w.info[c.table.ID()].spill]
	case c.place < c.places:
		c.table, c.offset = c.plan.tables[c.place], 0
		c.rows = w.rowsAt(c.table.ID(), c.born)
		c.place++
	default:
		return false
	}
	c.pos, c.end = 0, min(c.table.Len(), c.rows-c.offset)
	return true
}

func (c *Cursor) nextRows() bool {
	for c.pos < c.end || c.nextTable() {
		keys := c.table.Keys()[:c.end]
		for c.pos < len(keys) {
			key := keys[c.pos]
			if key&marked == 0 {
				if c.judge.admits(&c.sel, key) {
					c.handOut(keys[c.pos:], inTable)
					return true
				}
				c.pos++
				continue
			}
			c.pos++
			if c.tryTouched(&c.w.touched[key&^marked]) {
				return true
			}
			if b := c.backlog(); b != nil && c.place <= len(b.gaps) {
				c.pos = b.gaps[c.place-1].next(c.offset+c.pos) - c.offset
			}
		}
	}
	c.phase, c.pos = strays, 0
	return false
}

// nextStray visits the touched entities whose rows are in other tables.
func (c *Cursor) nextStray() bool {
	for {
		if b := c.backlog(); b != nil {
			c.pos = b.others.next(c.pos)
		}
		if c.pos >= c.entries {
			return false
		}
		e := &c.w.touched[c.pos]
		c.pos++
		if c.plan.fits[e.from].verdict == no && c.tryTouched(e) {
			return true
		}
	}
}

func (c *Cursor) tryTouched(e *touch) bool {
	if e.to == 0 || !c.judge.admits(&c.sel, e.slot) {
		return false
	}
	c.handOutOne(e.slot)
	return true
}

func (c *Cursor) nextCells() bool {
	t := c.driver
	for c.pos < c.end {
		keys := t.set.Keys(c.pos)
		keys = keys[:min(len(keys), c.end-c.pos)]
		for ; len(keys) > 0 && keys[0]&marked == 0; keys = keys[1:] {
			if c.judge.admits(&c.sel, keys[0]) {
				c.handOut(keys, inSparseSet)
				return true
			}
			c.pos++
		}
		c.pos = t.holes.next(c.pos)
	}
	return false
}

// nextSource walks the links to a target. Here pos is the link to stand on,
// and once a Run has been handed out, the link last stood on.
func (c *Cursor) nextSource() bool {
	r, l := c.driver.relation, uint32(c.pos)
	if c.N > 0 {
		l = r.all[l].next[atTarget]
	}
	for l = r.standing(l, atTarget, c.made); l != 0; l = r.standing(r.all[l].next[atTarget], atTarget, c.made) {
		if source := r.all[l].end[atSource]; c.judge.admits(&c.sel, source) {
			c.pos = int(l)
			c.handOutOne(source)
			return true
		}
	}
	return false
}

// handOutOne makes a Run of the one entity in a slot.
func (c *Cursor) handOutOne(slot uint32) {
	c.locate(slot)
	c.N = 1
	if table, row := c.first.table(), c.first.row; table != 0 {
		c.keys, c.origin = firstKey(c.w.tables[table].Keys()[row:]), inTable
	} else {
		c.keys, c.origin = Addr(&c.w.touched[row].slot), int(row)
	}
}

// locate points the Run at an entity's values.
func (c *Cursor) locate(slot uint32) {
	c.first = c.w.records[slot]
	c.pointAt(slot)
}

// handOut makes the longest Run that it may from the start of keys, which is
// at pos and matches.
func (c *Cursor) handOut(keys []uint32, origin int) {
	p := c.judge
	c.locate(keys[0])
	keys = keys[:min(len(keys), c.window)]
	n := 1
	if c.unconditional(origin) {
		for n < len(keys) && keys[n]&marked == 0 {
			n++
		}
		c.hard = c.w.hard
	} else {
		for n < len(keys) && keys[n]&marked == 0 && c.follows(keys[n], n) && p.admits(&c.sel, keys[n]) {
			n++
		}
		c.hard = c.w.hard - 1
	}
	c.finishRun(keys, n, origin)
}

// finishRun makes the Run the first n of keys, which is at pos.
func (c *Cursor) finishRun(keys []uint32, n, origin int) {
	if n == c.window && n < 1<<24 {
		c.window *= 2
	}
	c.N, c.keys, c.origin = n, firstKey(keys), origin
	c.start, c.pos = c.pos, c.pos+n
}

// unconditional reports whether every unmarked key among the candidates
// matches, and has its values next to those of the key before.
func (c *Cursor) unconditional(origin int) bool {
	if origin == inSparseSet {
		return len(c.judge.literals) == 1
	}
	return c.judge.plain
}

// follows reports whether an entity's values lie where row n of the Run has them.
func (c *Cursor) follows(slot uint32, n int) bool {
	p := c.judge
	if r := &c.w.records[slot]; p.tabular && (r.table() != c.first.table() || r.table() == 0 || r.row != c.first.row+uint32(n)) {
		return false
	}
	for k := 0; p.scattered && k < len(p.columns); k++ {
		t := p.columns[k]
		if t == nil || !t.sparse {
			continue
		}
		cell, first := t.set.Find(slot), int(c.cells[k])
		if (cell < 0) != (first < 0) || cell >= 0 && t.size > 0 && (cell != first+n || len(t.set.Keys(first)) <= n) {
			return false
		}
	}
	return true
}

// recheck is Holds for when the key alone does not tell.
func (c *Cursor) recheck(i int) bool {
	if c.hold.epoch != c.w.epoch {
		return false
	}
	if c.phase != wholeTables && c.judge == c.sel.query.current() {
		if key := keyAt(c.keys, i); key&marked == 0 && c.follows(key, i) && c.judge.admits(&c.sel, key) {
			return true
		}
	}
	c.leaveWholeTables()
	c.pos, c.window = c.start+i, firstWindow
	return false
}
