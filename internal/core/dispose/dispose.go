// Package dispose holds the callbacks that wait for an entity's destruction.
package dispose

import (
	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/entity"
)

// Callbacks keeps a list of functions for each slot, in the order added. Adding,
// cancelling and taking one each cost constant time. The zero value is empty.
//
//	lists  [ . | first, last | . ]   by slot
//	              |      |
//	cells  [ - |  f <--> f  | free ]
type Callbacks struct {
	lists container.Paged[list]
	cells []cell // Element 0 is no callback.
	free  []uint32
	used  bool

	// issued is the last serial given out. A copy does not take it over, so a
	// Handle never comes to name another callback.
	issued uint64
}

type list struct{ first, last uint32 }

type cell struct {
	run              func(entity.ID)
	group            *Group
	serial           uint64 // It is 0 in a free cell.
	slot, prev, next uint32
}

// A Handle names one callback, in the Callbacks that gave it out.
type Handle struct {
	cell   uint32
	serial uint64
}

// A Group stands for some callbacks that can be cancelled together.
type Group struct{ used bool }

// Used reports whether a callback has been added since the last Clear. Unlike
// their number, it does not depend on when a Group was cancelled.
func (c *Callbacks) Used() bool { return c.used }

// Has reports whether a slot has a callback.
func (c *Callbacks) Has(slot uint32) bool { return c.lists.Get(slot).first != 0 }

// Add puts a callback last in a slot's list. The group may be nil.
func (c *Callbacks) Add(slot uint32, group *Group, run func(entity.ID)) Handle {
	i := uint32(max(len(c.cells), 1))
	if n := len(c.free) - 1; n >= 0 {
		i, c.free = c.free[n], c.free[:n]
	}
	for len(c.cells) <= int(i) {
		c.cells = append(c.cells, cell{})
	}
	c.issued++
	l := c.lists.At(slot)
	c.cells[i] = cell{run: run, group: group, serial: c.issued, slot: slot, prev: l.last}
	if l.last == 0 {
		l.first = i
	} else {
		c.cells[l.last].next = i
	}
	l.last, c.used = i, true
	if group != nil {
		group.used = true
	}
	return Handle{i, c.issued}
}

// Take removes and returns a slot's first callback, or nil.
func (c *Callbacks) Take(slot uint32) func(entity.ID) {
	i := c.lists.Get(slot).first
	if i == 0 {
		return nil
	}
	run := c.cells[i].run
	c.remove(i)
	return run
}

// Cancel removes a callback, if it is there.
func (c *Callbacks) Cancel(h Handle) {
	if int(h.cell) < len(c.cells) && h.serial != 0 && c.cells[h.cell].serial == h.serial {
		c.remove(h.cell)
	}
}

// CancelGroup removes the callbacks of a Group.
func (c *Callbacks) CancelGroup(group *Group) {
	for i := 0; group.used && i < len(c.cells); i++ {
		if c.cells[i].group == group {
			c.remove(uint32(i))
		}
	}
}

func (c *Callbacks) remove(i uint32) {
	k := c.cells[i]
	l := c.lists.At(k.slot)
	if k.prev == 0 {
		l.first = k.next
	} else {
		c.cells[k.prev].next = k.next
	}
	if k.next == 0 {
		l.last = k.prev
	} else {
		c.cells[k.next].prev = k.prev
	}
	c.cells[i], c.free = cell{}, append(c.free, i)
}

// Clear removes every callback and keeps the memory.
func (c *Callbacks) Clear() { c.CopyFrom(&Callbacks{}) }

// Shrink frees the memory that is not in use. A cell before one in use has to
// stay, since a Handle names its place.
func (c *Callbacks) Shrink() {
	n := len(c.cells)
	for n > 0 && c.cells[n-1].serial == 0 {
		n--
	}
	c.cells, c.free = container.Trimmed(c.cells[:n]), nil
	for i := n - 1; i > 0; i-- {
		if c.cells[i].serial == 0 {
			c.free = append(c.free, uint32(i))
		}
	}
	c.lists.Shrink()
}

// CopyFrom gives c the callbacks of src.
func (c *Callbacks) CopyFrom(src *Callbacks) {
	c.lists.CopyFrom(&src.lists)
	c.cells = append(container.Emptied(c.cells), src.cells...)
	c.free, c.used = append(c.free[:0], src.free...), src.used
}
