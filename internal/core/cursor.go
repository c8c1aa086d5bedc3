package core

import (
	"errors"

	"github.com/muster/muster/archetype"
)

// A Cursor is one loop over a Selection. It hands out Runs:
//
//	var c Cursor
//	for c.Open(s); c.Next(); { ... c.N, c.Base ... }
//
// A loop that may change the World within a Run must check each further row, as
// [Cursor.each] does and, faster, the public iterators; see stretch.go.
// A loop that leaves before Next returns false must call Close.
type Cursor struct {
	Run
	stretch
	seen  uint64 // the World's version when the Run was handed out
	hard  uint64 // the World's, if a row of the Run holds while its key is unmarked
	hold  Hold
	phase phase
	sel   Selection
	plan  *plan // gives the candidates, for the whole loop
	judge *plan // the query's latest plan, which says whether they match

	// What was there when the loop began.
	born    uint64
	places  int
	entries int
	made    uint64

	place      int              // the next of plan.tables
	table      *archetype.Table // the present one, or a spill table of it
	offset     int              // the rows before table in its chain
	rows       int              // the rows to visit in that chain
	driver     *Type
	start, pos int // where the Run began, and where to look next
	end        int
	window     int
	first      record // of the Run's first entity
	cells      [MaxColumns]int32
}

type phase uint8

const (
	wholeTables phase = iota // while nothing has changed, and nothing needs a look
	tableRows
	strays
	sparseCells
	linkSources
	closed
)

var errZeroView = errors.New("muster: a zero view or query belongs to no World; make one with a function of package view")

// Open begins a loop with a zero Cursor.
func (c *Cursor) Open(s Selection) {
	w, p := s.World(), s.query.current()
	p.noteAccess(w)
	c.w, c.sel, c.plan, c.origin = w, s, p, inTable
	c.seen, c.hard, c.born, c.places = w.version, w.hard, w.born, len(p.tables)
	c.hold = w.Enter()
	if !p.plain || w.dirty {
		c.choosePhase()
	}
}

// Close ends a loop early.
func (c *Cursor) Close() {
	if c.phase != closed {
		c.phase = closed
		c.w.Exit(c.hold)
	}
}

// Next moves to the next Run, or ends the loop and returns false.
func (c *Cursor) Next() bool {
	w, p := c.w, c.plan
	if c.phase != wholeTables || c.seen != w.version || w.dirty {
		return c.search()
	}
	for i := c.place; i < c.places; i++ {
		t := p.tables[i]
		if t.Len() == 0 {
			continue
		}
		c.place, c.N, c.keys = i+1, t.Len(), firstKey(t.Keys())
		n := len(p.columns)
		for k, s := range p.sources[i*n : i*n+n] {
			base := s.fixed
			if s.column >= 0 {
				base = t.Base(s.column)
			}
			c.Base[k%MaxColumns], c.Stride[k%MaxColumns] = base, s.stride
		}
		return true
	}
	c.Close()
	return false
}

// RowID returns the entity in a row that holds, faster than [Span.ID].
func (c *Cursor) RowID(i int) ID { return c.w.KeyID(c.keys, i) }

// each runs an open loop to its end, or until yield returns false.
func (c *Cursor) each(yield func(ID) bool) {
	for c.Next() {
		for i := 0; i < c.N && (c.seen == c.w.version || c.Holds(i)); i++ {
			if !yield(c.RowID(i)) {
				return
			}
		}
	}
}

// Holds reports whether row i of the Run is still as it was handed out. If
// not, the caller must leave the Run, and Next goes on from that row.
func (c *Cursor) Holds(i int) bool {
	if c.hard == c.w.hard && keyAt(c.keys, i)&marked == 0 {
		return true
	}
	return c.recheck(i)
}
