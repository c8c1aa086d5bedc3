package core

import (
	"sync"
	"sync/atomic"
)

// blockRows is the most candidates that are sifted at once.
const blockRows = 256

// A block holds the matches among some candidates, and the address of each of
// their values. Addresses are held as numbers, so that writing one needs no
// barrier and an idle block keeps nothing alive.
type block struct {
	// at comes first, and runs backwards: the last match is at 1. So a row loop's
	// count is the index of its next row.
	at [MaxColumns][GatheredColumn / wordSize]uintptr

	slots   [blockRows]uint32
	offsets [blockRows]uint8 // These give each match's place among the candidates.
	keep    [blockRows]uint8
	union   union
}

// everyOffset is the offsets of candidates that have not been sifted.
var everyOffset = func() (offsets [blockRows]uint8) {
	for i := range offsets {
		offsets[i] = uint8(i)
	}
	return offsets
}()

// spareBlocks holds the blocks that no loop is using. It is safe among readers.
// A loop that is never closed leaves its block to the collector.
type spareBlocks struct{ few [4]atomic.Pointer[block] }

// moreBlocks serves when a World has more loops open than it keeps blocks for.
var moreBlocks = sync.Pool{New: func() any { return new(block) }}

func (s *spareBlocks) take() *block {
	for i := range s.few {
		if s.few[i].Load() != nil {
			if b := s.few[i].Swap(nil); b != nil {
				return b
			}
		}
	}
	return moreBlocks.Get().(*block)
}

func (s *spareBlocks) give(b *block) {
	for i := range s.few {
		if s.few[i].Load() == nil && s.few[i].CompareAndSwap(nil, b) {
			return
		}
	}
	moreBlocks.Put(b)
}

func (s *spareBlocks) drop() {
	for i := range s.few {
		s.few[i].Store(nil)
	}
}

// gathered is a Cursor's place in its block.
type gathered struct {
	block  *block
	filled int // The block has this many matches, or 0 if the Run is not from it.
	handed int // The Run begins with this one.
	start  int // This was the position of the first candidate.
}

func (c *Cursor) takeBlock() *block {
	if c.block == nil {
		c.block = c.w.queries.blocks.take()
	}
	return c.block
}

func (c *Cursor) releaseBlock() {
	if len(c.block.union.slots) > 0 {
		c.block.union.clear()
	}
	c.w.queries.blocks.give(c.block)
	c.gathered = gathered{}
}

// Gathered returns where the block keeps the first column's address for the row
// that a loop with a count visits next. Those of the other columns follow at
// steps of GatheredColumn.
func (c *Cursor) Gathered(count uint64) Pointer {
	return Advance(Pointer(c.block), uintptr(count)*wordSize)
}

// GatheredColumn is the size of one column of a block.
const GatheredColumn = (blockRows + 8) * wordSize

// handOutBlock makes the Run the matches from handed on. Only a row loop can
// use it as it is, since their values are not evenly spaced.
func (c *Cursor) handOutBlock() {
	b := c.block
	c.N, c.keys = c.filled-c.handed, Addr(&b.slots[c.handed])
	for k := range c.columns {
		c.Base[k%MaxColumns], c.Stride[k%MaxColumns] = pointerIn(&b.at[k%MaxColumns][c.N]), 0
	}
}

// resumeBlock is resume for a Run from the block.
func (c *Cursor) resumeBlock(done int) bool {
	if c.handed += done; c.handed >= c.filled {
		c.filled = 0
		return false
	}
	b, loops := c.block, &c.w.loops
	if c.seen == loops.version || loops.onlyChanged(b.slots[c.handed-1], c.seen) {
		c.seen = loops.version
		c.handOutBlock()
		return true
	}
	// The window follows the distance between changes, so that little is sifted twice.
	c.pos, c.window, c.filled = c.start+int(b.offsets[c.handed]), 2+2*int(b.offsets[c.handed]), 0
	return false
}

// cutChunk shortens a Run from the block to the rows whose values are evenly
// spaced. It points at keys that stay good for the whole loop.
func (c *Cursor) cutChunk() {
	b, first := c.block, c.handed
	slot, pos := b.slots[first], c.start+int(b.offsets[first])
	r := c.w.entities.At(slot)
	if c.copiesSlots() && r.Table() == 0 {
		c.handOutOne(slot)
		return
	}
	most := c.N
	for k, t := range c.latestPlan.columns[:c.columns] {
		c.point(k, t, c.Base[k])
		if c.Stride[k] != 0 && t.sparse && most > 1 { // Two pages may happen to be neighbours.
			most = min(most, len(t.set.Keys(t.set.Find(slot))))
		}
	}
	for c.N = 1; c.N < most && c.follows(first, c.N); {
		c.N++
	}
	switch {
	case c.phase == sparseCells:
		c.keys, c.origin = firstKey(c.driver.set.Keys(pos)), inSparseSet
	case c.copiesSlots():
		c.keys, c.origin = firstKey(c.w.tables.all[r.Table()].Keys()[r.Row:]), inTable
	default:
		c.keys, c.origin = firstKey(c.table.Keys()[pos:]), inTable
	}
}

// copiesSlots reports whether the candidates are no table's or set's own keys.
func (c *Cursor) copiesSlots() bool { return c.phase == linkSources || c.phase == unionMembers }

// follows reports whether a match lies n rows after the first in every way.
func (c *Cursor) follows(first, n int) bool {
	b := c.block
	if int(b.offsets[first+n]) != int(b.offsets[first])+n {
		return false
	}
	for k := range c.columns {
		if b.at[k][c.filled-first-n] != b.at[k][c.filled-first]+uintptr(n)*c.Stride[k] {
			return false
		}
	}
	if c.phase == tableRows || c.phase == sparseCells && !c.latestPlan.tabular {
		return true
	}
	from, to := c.w.entities.At(b.slots[first]), c.w.entities.At(b.slots[first+n])
	return from.Table() != 0 && from.Table() == to.Table() && (c.phase == sparseCells || to.Row == from.Row+uint32(n))
}
