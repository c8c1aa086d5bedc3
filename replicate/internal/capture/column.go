package capture

import (
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/replicate/internal/wire"
)

// A column holds the encoded values of one type, in packed cells.
type column struct {
	Source
	*wire.Column
	bit   uint64 // This stands for it in Entity.columns.
	width int    // It is 0 if the values vary in length.

	places []uint32 // This gives each slot's cell, plus one.
	cells  []cell
	fixed  []byte   // This has the values, if there is a width,
	varied [][]byte // and otherwise this does.
	seen   int      // This many cells have been found again by the present Take.
}

type cell struct {
	slot uint32
	seen uint32 // This is the low half of the last tick that found it.
}

// find returns the cell of a slot, or -1.
func (c *column) find(slot uint32) int {
	if uint(slot) >= uint(len(c.places)) {
		return -1
	}
	return int(c.places[slot]) - 1
}

func (c *column) value(i int) []byte {
	if c.width == 0 {
		return c.varied[i]
	}
	return c.fixed[i*c.width : (i+1)*c.width]
}

// get returns the value of a slot, or nil.
func (c *column) get(slot uint32) []byte {
	if i := c.find(slot); i >= 0 {
		return c.value(i)
	}
	return nil
}

func (c *column) set(i int, value []byte) {
	if c.width == 0 {
		c.varied[i] = append(c.varied[i][:0], value...)
	} else {
		copy(c.value(i), value)
	}
}

// add gives a slot a cell.
func (c *column) add(slot uint32, value []byte) int {
	if c.width == 0 {
		c.varied = append(c.varied, slices.Clone(value))
	} else {
		c.fixed = append(c.fixed, value...)
	}
	c.cells, c.places = append(c.cells, cell{slot: slot}), container.Lengthened(c.places, int(slot)+1)
	c.places[slot] = uint32(len(c.cells))
	return len(c.cells) - 1
}

// remove fills a cell with the last one.
func (c *column) remove(i int) {
	last, slot := len(c.cells)-1, c.cells[i].slot
	if c.width == 0 {
		c.varied[i] = c.varied[last]
		c.varied = slices.Delete(c.varied, last, last+1)
	} else {
		copy(c.value(i), c.value(last))
		c.fixed = c.fixed[:last*c.width]
	}
	c.cells[i] = c.cells[last]
	c.places[c.cells[i].slot] = uint32(i + 1)
	c.cells, c.places[slot] = c.cells[:last], 0
}
