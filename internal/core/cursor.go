package core

import "github.com/muster/muster/archetype"

// A Cursor is one loop over a Selection. It hands out Runs, in one of two ways.
//
// Next gives chunks. Each entity of one matches when it is handed out:
//
//	var c Cursor
//	for c.Open(s); c.Next(); { ... c.N, c.Base ... }
//
// NextRows is for a loop that may change the World between rows; see rows.go.
//
// A loop that leaves before the Cursor has returned false must call Close.
type Cursor struct {
	Run
	rowState
	seen    uint64 // This was the World's version when the Run was handed out.
	hold    Hold
	phase   phase
	columns int // It points the Run at this many of the plan's columns.
	sel     Selection
	plan    *plan // This gives the candidates, for the whole loop.

	// These say what was there when the loop began.
	born    uint64 // This was pending.born.
	places  int    // This was the number of the plan's tables.
	entries int    // This was the length of pending.touched.
	made    uint64 // This many links of the driver had been made.

	latestPlan *plan            // This says whether a candidate matches.
	place      int              // This is the index of the next of plan.tables.
	table      *archetype.Table // This is the present table, or a spill table of it.
	offset     int              // This many rows come before table in its chain.
	rows       int              // This many rows of that chain are to be visited.
	driver     *Type            // Its set or its links are the candidates, unless it is nil.
	pos, end   int              // The candidates from pos up to end are yet to be looked at.
	window     int              // The next Run comes from at most this many candidates.
	gathered
}

// A phase says where a Cursor takes its candidates from.
type phase uint8

const (
	wholeTables phase = iota // Nothing has changed, and no row needs a look.
	tableRows
	incoming // These are the touched entities whose rows are in other tables.
	sparseCells
	linkSources
	closed
)

// Open begins a loop with a zero Cursor.
func (c *Cursor) Open(s Selection) {
	w, p := s.World(), s.query.current()
	p.noteAccess(w)
	c.w, c.sel, c.plan, c.origin, c.columns = w, s, p, inTable, len(p.columns)
	c.seen, c.born, c.places = w.loops.version, w.pending.born, len(p.tables)
	c.hold = w.Enter()
	if !p.plain || w.loops.dirty {
		c.choosePhase()
	}
}

// OpenIDs is Open for a loop that needs no values.
func (c *Cursor) OpenIDs(s Selection) {
	c.Open(s)
	c.columns = 0
}

// Close ends a loop early.
func (c *Cursor) Close() {
	if c.phase != closed {
		c.close()
	}
}

func (c *Cursor) close() {
	if c.phase = closed; c.block != nil {
		c.releaseBlock()
	}
	c.w.Exit(c.hold)
}

// Next moves to the next chunk, or ends the loop and returns false.
func (c *Cursor) Next() bool {
	if c.undisturbed() {
		return c.nextWholeTable()
	}
	if !c.resumeBlock(c.N) && !c.search() {
		return false
	}
	if c.filled > 0 {
		c.cutChunk()
	}
	return true
}

// nextBatch is Next for a caller that reads only the number of entities and the
// first key, and changes nothing.
func (c *Cursor) nextBatch() bool {
	if c.undisturbed() {
		return c.nextWholeTable()
	}
	c.filled = 0
	return c.search()
}

func (c *Cursor) undisturbed() bool {
	return c.phase == wholeTables && c.seen == c.w.loops.version && !c.w.loops.dirty
}

// nextWholeTable is Next in the phase wholeTables. It keeps as little state as it can.
func (c *Cursor) nextWholeTable() (found bool) {
	inline(func() {
		p := c.plan
		for i := c.place; i < c.places; i++ {
			t := p.tables[i]
			if t.Len() == 0 {
				continue
			}
			c.place, c.N, c.end, c.keys, found = i+1, t.Len(), t.Len(), firstKey(t.Keys()), true
			n := len(p.columns)
			for k, s := range p.sources[i*n : i*n+n] {
				base := s.fixed
				if s.column >= 0 {
					base = t.Base(s.column)
				}
				c.Base[k%MaxColumns], c.Stride[k%MaxColumns] = base, s.stride
			}
			return
		}
		c.phase = closed
		c.w.Exit(c.hold)
	})
	return found
}

// leaveWholeTables sets up the state that nextWholeTable does not keep.
func (c *Cursor) leaveWholeTables() {
	if c.phase != wholeTables {
		return
	}
	c.phase, c.window = tableRows, firstWindow
	if c.place > 0 {
		c.table, c.pos, c.rows = c.plan.tables[c.place-1], c.end, c.end
	}
}
