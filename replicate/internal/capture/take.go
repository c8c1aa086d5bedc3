package capture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/replicate/internal/wire"
)

// Take starts the next tick with the World as it stands. A value that cannot be encoded, or
// is too large, stays as it was, and the first such is returned as an error.
func (t *Table) Take() error {
	t.Tick++
	t.NewMark()
	t.Entities = container.Lengthened(t.Entities, t.world.Slots())
	defer t.blocks.Release()
	if err := t.takeColumns(); !errors.Is(err, wire.ErrTooLarge) {
		return err
	}
	return t.takeColumns() // What a later column has lost may have made room.
}

func (t *Table) takeColumns() error {
	t.err = nil
	for i := range t.columns {
		c := &t.columns[i]
		switch c.seen = 0; c.Use {
		case wire.Component:
			t.takeComponents(c)
		case wire.Relation:
			t.takeLinks(c)
		case wire.Resource:
			if p := c.Type.Resource(); p != nil {
				t.takeValue(c, 0, p)
			}
		case wire.Parent:
			t.takeParents(c)
		}
		t.dropUnseen(c)
	}
	return t.err
}

// rows is how many values of a fixed width are encoded at once.
const rows = 256

func (t *Table) takeComponents(c *column) {
	size, batch := c.Type.Size(), 1
	if c.width > 0 {
		batch = rows
	}
	for _, block := range t.blocks.Of(c.Type) {
		for first := 0; first < len(block.Slots); first += batch {
			slots, base := block.Slots[first:min(first+batch, len(block.Slots))], block.Base
			if size > 0 {
				base = core.Advance(base, uintptr(first)*size)
			} else {
				base = core.Addr(t) // Nothing is read, but a block of such a type has no memory.
			}
			if c.width > 0 {
				t.takeRows(c, slots, base)
			} else if slots[0] != 0 {
				t.claim(slots[0])
				t.takeValue(c, slots[0], base)
			}
		}
	}
}

// claim makes a slot that of the entity that the World has there.
func (t *Table) claim(slot uint32) {
	if id := t.world.LiveID(slot); t.Entities[slot].ID != id {
		t.assign(slot, id)
	}
}

// takeRows takes values of a fixed width, whose encoding cannot fail.
func (t *Table) takeRows(c *column, slots []uint32, base core.Pointer) {
	t.encoded, _, _ = c.Codec.Append(t.encoded[:0], base, len(slots))
	t.rounder.Round(c.Value, t.encoded)
	for i, slot := range slots {
		if slot == 0 {
			continue
		}
		t.claim(slot)
		value, cell := t.encoded[i*c.width:(i+1)*c.width], c.find(slot)
		if cell < 0 {
			t.put(c, slot, value)
		} else if t.keep(c, cell); overwrite(c.fixed[cell*c.width:], value) {
			t.touch(&t.Entities[slot], c.OwnerOnly)
		}
	}
}

// overwrite copies a value to the start of dst, and reports whether that changed it. For a few
// bytes it is quicker than a call to compare and another to copy.
func overwrite(dst, value []byte) bool {
	var difference uint64
	for ; len(value) >= 8; dst, value = dst[8:], value[8:] {
		word := binary.LittleEndian.Uint64(value)
		difference |= word ^ binary.LittleEndian.Uint64(dst)
		binary.LittleEndian.PutUint64(dst, word)
	}
	for i, b := range value {
		difference |= uint64(b ^ dst[i])
		dst[i] = b
	}
	return difference != 0
}

func (t *Table) takeValue(c *column, slot uint32, p core.Pointer) {
	t.encoded = t.encoded[:0]
	if t.encode(c, slot, p) {
		t.put(c, slot, t.encoded)
	}
}

// encode appends a rounded value to t.encoded, or else refuses it.
func (t *Table) encode(c *column, slot uint32, p core.Pointer) bool {
	start := len(t.encoded)
	var err error
	if t.encoded, _, err = c.Codec.Append(t.encoded, p, 1); err != nil {
		t.refuse(c, slot, err)
		return false
	}
	t.rounder.Round(c.Value, t.encoded[start:])
	return true
}

func (t *Table) takeLinks(c *column) {
	set := c.Type.Links()
	for _, block := range t.blocks.Of(c.Type) {
		for _, slot := range block.Slots {
			n := set.Count(slot, links.Source)
			if n == 0 || t.Entities[slot].components == 0 {
				continue
			}
			t.encoded = savefile.AppendLen(t.encoded[:0], n)
			ok := true
			for k := t.world.Walk(set, t.Entities[slot].ID, links.Source); k.More(); k = k.Next(t.world, set) {
				t.encoded = wire.AppendID(t.encoded, k.Other(t.world, set))
				ok = ok && t.encode(c, slot, k.Value(c.Type))
			}
			if ok {
				t.put(c, slot, t.encoded)
			}
		}
	}
}

func (t *Table) takeParents(c *column) {
	if !t.world.HasHierarchy() {
		return
	}
	for slot := range uint32(len(t.Entities)) {
		if parent := t.world.ParentSlot(slot); parent != 0 && t.Entities[slot].components > 0 {
			t.encoded = wire.AppendID(t.encoded[:0], t.world.LiveID(parent))
			t.put(c, slot, t.encoded)
		}
	}
}

// put notes the value that a slot has now.
func (t *Table) put(c *column, slot uint32, value []byte) {
	e, i := &t.Entities[slot], c.find(slot)
	growth := len(value) + wire.PartOverhead
	if i >= 0 {
		old := c.value(i)
		if bytes.Equal(old, value) {
			t.keep(c, i)
			return
		}
		growth = len(value) - len(old)
	}
	if size := int(e.size) + growth; size > t.maxSize {
		t.refuse(c, slot, fmt.Errorf("%w: it makes %d bytes in all, and Limits.MessageSize is %d", wire.ErrTooLarge, size, t.maxSize))
		return
	}
	if e.size += int32(growth); i >= 0 {
		c.set(i, value)
	} else {
		i = c.add(slot, value)
		e.columns |= c.bit
		e.count(c, 1)
	}
	t.keep(c, i)
	t.touch(e, c.OwnerOnly)
}

func (t *Table) keep(c *column, i int) {
	c.cells[i].seen = uint32(t.Tick)
	c.seen++
}

// count notes that e has gained or lost a value.
func (e *Entity) count(c *column, change int) {
	if c.Use == wire.Component {
		if e.components += uint16(change); !c.OwnerOnly {
			e.forAll += uint16(change)
		}
	}
}

// refuse leaves a slot the value that it had, unless that may have been another entity's.
func (t *Table) refuse(c *column, slot uint32, cause error) {
	e := &t.Entities[slot]
	if i := c.find(slot); i >= 0 && e.Mark != t.marks {
		t.keep(c, i)
	}
	if t.err == nil && slot == 0 {
		t.err = fmt.Errorf("the resource %s: %w", c.Name, cause)
	} else if t.err == nil {
		t.err = fmt.Errorf("the %s of entity %v: %w", c.Name, e.ID, cause)
	}
}

// dropUnseen removes the values that the World no longer has.
func (t *Table) dropUnseen(c *column) {
	for i := len(c.cells) - 1; len(c.cells) > c.seen; i-- {
		if c.cells[i].seen == uint32(t.Tick) {
			continue
		}
		slot := c.cells[i].slot
		e := &t.Entities[slot]
		e.size -= int32(len(c.value(i)) + wire.PartOverhead)
		c.remove(i)
		t.touch(e, c.OwnerOnly)
		if len(t.columns) <= 64 {
			e.columns &^= c.bit
		}
		if e.count(c, -1); e.components == 0 && slot != 0 {
			t.assign(slot, core.ID{})
		}
	}
}
