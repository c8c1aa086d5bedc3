package core

import (
	"errors"

	"github.com/muster/muster/archetype"
)

// A Cursor is one loop over a Selection. It hands out Runs:
//
//	var c Cursor
//	for c.Open(s); c.Next(); {
//		rows := c.Rows()
//		for i := 0; i < c.N && (rows.Calm() || c.Holds(i)); i++ { ... }
//	}
//
// The public iterators use a faster form of the inner loop; see stretch.go.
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

// A Rows is the part of a Cursor that a row loop reads for every row, apart so
// that it can stay in registers.
type Rows struct {
	w    *World
	keys Pointer
	seen uint64
}

// Rows returns the Rows of the present Run.
func (c *Cursor) Rows() Rows { return Rows{c.w, c.keys, c.w.version} }

// Calm reports whether nothing has happened since the Run was handed out.
func (r Rows) Calm() bool { return r.w.version == r.seen }

// ID returns the entity in a row that holds.
func (r Rows) ID(i int) ID { return r.w.recordAt(keyAt(r.keys, i)).id }

// Holds reports whether row i of the Run is still as it was handed out. If
// not, the caller must leave the Run, and Next goes on from that row.
func (c *Cursor) Holds(i int) bool {
	if c.hard == c.w.hard && keyAt(c.keys, i)&marked == 0 {
		return true
	}
	return c.recheck(i)
}
