package wire

import (
	"bytes"
	"math/bits"
)

// An Encoder writes the body of a Records packet: any events, and then any records.
type Encoder struct {
	// Spent lists the bits that the last record took for each column.
	Spent []Cost

	w Writer
	context
	values    pair
	numbers   [maskLeaves][2]uint64 // These are the leaves of a mask, before and after.
	inRecords bool
}

// A Cost is the bits that a column took.
type Cost struct{ Column, Bits int }

// NewEncoder returns an Encoder, to be used for one body after another.
func NewEncoder(s *Schema) *Encoder { return &Encoder{context: newContext(s)} }

// Begin starts a body at the end of buf.
func (e *Encoder) Begin(buf []byte) {
	e.w, e.inRecords = Writer{buf: buf}, false
	e.reset()
}

// Size returns a bound on the length of what Finish would return.
func (e *Encoder) Size() int { return (e.w.Len() + endBits + 7) / 8 }

// A Mark is a place between two events or records.
type Mark struct {
	bytes     int
	pending   uint64
	n         uint8
	inRecords bool
}

// Mark returns the present place.
func (e *Encoder) Mark() Mark { return Mark{len(e.w.buf), e.w.pending, uint8(e.w.n), e.inRecords} }

// Rewind takes back what was written since a Mark. Only Finish or Begin may follow.
func (e *Encoder) Rewind(m Mark) {
	e.w, e.inRecords = Writer{e.w.buf[:m.bytes], m.pending, uint(m.n)}, m.inRecords
}

// Event writes an event.
func (e *Encoder) Event(column int, value []byte) {
	e.w.flag(true)
	e.w.count(uint64(column))
	e.w.bytes(value)
}

func (e *Encoder) endEvents() {
	if !e.inRecords {
		e.inRecords = true
		e.w.flag(false)
	}
}

// Finish ends the body, and returns the buf that Begin was given with the body appended.
func (e *Encoder) Finish() []byte {
	e.endEvents()
	e.w.count(backCode)
	e.w.count(0)
	return e.w.finish()
}

// Record writes how a State differs from its baseline, which is empty if the Head has no Age.
func (e *Encoder) Record(h *Head, base, state State) {
	e.endEvents()
	e.Spent = e.Spent[:0]
	if e.head(h); h.Removed {
		return
	}
	last := -1
	inBase, old, base := base.next()
	inState, value, state := state.next()
	for column := min(inBase, inState); column != noColumn; column = min(inBase, inState) {
		var from, to []byte
		if inBase == column {
			from = old
			inBase, old, base = base.next()
		}
		if inState == column {
			to = value
			inState, value, state = state.next()
		}
		if bytes.Equal(from, to) {
			continue
		}
		start := e.w.Len()
		e.w.count(uint64(column - last))
		if last = column; e.w.flag(to != nil) {
			e.value(&e.schema.Columns[column], from, to)
		}
		e.Spent = append(e.Spent, Cost{column, e.w.Len() - start})
	}
	e.w.count(0)
}

func (e *Encoder) head(h *Head) {
	switch skipped := int64(h.Alias) - e.alias - 1; {
	case skipped >= backCode:
		e.w.count(uint64(skipped + 1))
	case skipped >= 0:
		e.w.count(uint64(skipped))
	default:
		e.w.count(backCode)
		e.w.count(uint64(e.alias - int64(h.Alias)))
	}
	e.alias = int64(h.Alias)
	code := h.code()
	if h.Rested && e.code > ageCode && e.code <= code {
		code = e.code
	} else if h.Rested {
		code = ageCode + 1
	}
	if !e.w.flag(code == e.code) {
		e.w.count(code)
		e.code = code
	}
	if h.Removed || h.Age > 0 {
		return
	}
	hi, lo := h.ID.Halves()
	if !e.w.flag(hi == e.idHigh) {
		e.w.long(hi, 64)
		e.idHigh = hi
	}
	e.w.long(lo, 64)
}

func (e *Encoder) value(c *Column, from, to []byte) {
	p, leaves := &e.values, c.sent.Leaves
	p.set(c.sent, from, to)
	for first := 0; first < len(leaves); first += maskLeaves {
		group, mask := leaves[first:min(first+maskLeaves, len(leaves))], uint64(0)
		startsA, startsB := p.startsA[first:][:len(group)], p.startsB[first:][:len(group)]
		for i := range group {
			var a, b uint64
			switch width := group[i].Width; {
			case width == 4:
				a, b = uint64(le.Uint32(p.a[startsA[i]:])), uint64(le.Uint32(to[startsB[i]:]))
			case width > 0:
				a, b = load(p.leafA(first+i)), load(p.leafB(first+i))
			case !bytes.Equal(p.leafA(first+i), p.leafB(first+i)):
				b = 1
			}
			if e.numbers[i][0], e.numbers[i][1] = a, b; a != b {
				mask |= 1 << (i % maskLeaves)
			}
		}
		if last := &e.masks[c.mask+first/maskLeaves]; !e.w.flag(mask == *last) {
			e.w.long(mask, uint(len(group)))
			*last = mask
		}
		for ; mask != 0; mask &= mask - 1 {
			if i := bits.TrailingZeros64(mask); group[i].Width == 0 {
				e.w.edits(p.leafA(first+i), p.leafB(first+i))
			} else {
				e.number(&group[i], &e.widths[c.leaf+first+i], e.numbers[i][0], e.numbers[i][1])
			}
		}
	}
}

// number writes the difference between two numbers, in the width of the leaf's last one if that suits.
func (e *Encoder) number(leaf *Leaf, width *uint8, from, to uint64) {
	difference := leaf.signed(to - from)
	if leaf.grid.step != 0 {
		index, ok := leaf.index(to)
		if !ok {
			e.w.short(offGrid<<1, 1+widthBits)
			e.w.long(to, uint(8*leaf.Width))
			return
		}
		base, _ := leaf.index(from)
		difference = index - base
	}
	z := zigzag(difference)
	switch need := uint8(bits.Len64(z)); {
	case need > *width || *width-need > widthBits:
		e.w.short(uint64(need)<<1, 1+widthBits)
		e.w.long(z, uint(need))
		*width = need
	case *width < 32:
		e.w.short(z<<1|1, 1+uint(*width))
	default:
		e.w.flag(true)
		e.w.long(z, uint(*width))
	}
}
