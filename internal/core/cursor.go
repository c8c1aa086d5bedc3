package core

import (
	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/core/links"
)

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
	brief   bool // The caller wants no more than two entities.
	columns int  // It points the Run at this many of the plan's columns.
	sel     Selection
	plan    *plan // This gives the candidates, for the whole loop.

	// These say what was there when the loop began.
	began   uint64 // This was the World's version.
	born    uint64 // This was pending.born.
	places  int    // This was the number of the plan's tables.
	entries int    // This was the length of pending.touched.

	latestPlan *plan            // This says whether a candidate matches.
	place      int              // This is the index of the next of plan.tables.
	table      *archetype.Table // This is the present table, or a spill table of it.
	offset     int              // This many rows come before table in its chain.
	rows       int              // This many rows of that chain are to be visited.
	driver     *Type            // Its set or its links are the candidates, unless it is nil.
	sources    *links.List      // These are the driver's links to the target.
	pos, end   int              // The candidates from pos up to end are yet to be looked at.
	window     int              // The next Run comes from at most this many candidates.
	gathered
}

// A phase says where a Cursor takes its candidates from.
type phase uint8

const (
	wholeTables phase = iota // Each table that no change has reached is one Run.
	tableRows
	incoming // These are the touched entities whose rows are in other tables.
	sparseCells
	linkSources
	unionMembers
	closed
)

// Open begins a loop with a zero Cursor.
func (c *Cursor) Open(s Selection) {
	c.sel = s
	if !s.ready() {
		c.sel.prepare()
	}
	w, p := c.sel.query.w, c.sel.query.plan
	c.hold = w.Enter()
	c.w, c.plan, c.columns = w, p, len(p.columns)
	c.began, c.born, c.places = w.loops.version, w.pending.born, len(p.tables)
	if !p.plain || len(w.pending.touched) > 0 {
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
	if c.takesWholeTables() {
		if c.nextWholeTable() {
			return true
		}
	} else if c.resumeBlock(c.N) {
		c.cutChunk()
		return true
	}
	if c.phase == closed || !c.search() {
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
	c.filled = 0
	return c.takesWholeTables() && c.nextWholeTable() || c.search()
}

func (c *Cursor) takesWholeTables() bool { return c.phase == wholeTables && c.planHolds() }

// planHolds reports whether the rows of a plain plan's tables are still sure to
// match unless they are marked.
func (c *Cursor) planHolds() bool { return c.w.loops.recheckVersion <= c.began }

// nextWholeTable is Next in the phase wholeTables, and keeps as little state as
// it can. It returns false once it has moved to another phase.
func (c *Cursor) nextWholeTable() (found bool) {
	inline(func() {
		w, p := c.w, c.plan
		for i := c.place; i < c.places; i++ {
			t := p.tables[i]
			if t.Len() == 0 {
				continue
			}
			if w.pending.disturbed&tableBit(t.ID()) != 0 {
				c.phase, c.place, c.table, c.pos, c.end, c.window = tableRows, i, nil, 0, 0, firstWindow
				return
			}
			c.place, c.N, c.end, c.keys, c.origin, c.seen = i+1, t.Len(), t.Len(), firstKey(t.Keys()), inTable, w.loops.version
			n := len(p.columns)
			for k, s := range p.sources[i*n : i*n+n] {
				c.Base[k%MaxColumns], c.Stride[k%MaxColumns] = *s.base, s.stride
			}
			found = true
			return
		}
		if c.phase, c.pos = incoming, 0; c.entries == 0 {
			c.phase = closed
			w.Exit(c.hold)
		}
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
		c.table, c.offset, c.pos, c.rows = c.plan.tables[c.place-1], 0, c.end, c.end
	}
}
