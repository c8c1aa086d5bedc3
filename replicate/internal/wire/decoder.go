package wire

import (
	"math"

	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/savefile"
)

// A Decoder reads what an Encoder wrote. Call Event until there is none, and then Head
// until there is none, with Apply or Skip after each that is no removal. Then call End.
type Decoder struct {
	r Reader
	context
	values pair
	value  []byte
	err    error
	// Check is given each value that Apply has changed, which is well formed.
	Check func(column int, value []byte) error
}

// NewDecoder returns a Decoder, to be used for one body after another.
func NewDecoder(s *Schema) *Decoder { return &Decoder{context: newContext(s)} }

// Begin starts on a body.
func (d *Decoder) Begin(body []byte) {
	d.r, d.err = NewReader(body), nil
	d.reset()
}

// Fail ends the reading, and makes End return err unless there was an error before.
func (d *Decoder) Fail(err error) {
	if d.err == nil && !d.r.failed {
		d.err = err
	}
	d.r.fail()
}

// End returns what was wrong with the body, if anything.
func (d *Decoder) End() error {
	if d.err != nil {
		return d.err
	}
	return d.r.End()
}

// Event returns the next event, which is not yet checked.
func (d *Decoder) Event() (column uint64, value []byte, ok bool) {
	if !d.r.flag() {
		return 0, nil, false
	}
	column, value = d.r.count(), d.r.bytes()
	return column, value, !d.r.failed
}

// Head reads the start of the next record.
func (d *Decoder) Head() (h Head, ok bool) {
	switch code := int64(d.r.count()); {
	case code > backCode:
		d.alias += code
	case code < backCode:
		d.alias += code + 1
	default:
		back := int64(d.r.count())
		if d.alias -= back; back == 0 {
			return h, false
		}
	}
	if d.alias < 0 || d.alias > math.MaxInt32 {
		d.r.fail()
	}
	if !d.r.flag() {
		d.code = d.r.count()
	}
	switch h.Alias = uint32(d.alias); {
	case d.code == 0:
		h.Removed = true
	case d.code > ageCode:
		h.Age = d.code - ageCode
	default:
		if !d.r.flag() {
			d.idHigh = d.r.long(64)
		}
		h.ID, h.Role = entity.MakeID(d.idHigh, d.r.long(64)), Role(d.code-1)
	}
	return h, !d.r.failed
}

// Apply reads the rest of a record, and appends the State that it makes of a baseline.
func (d *Decoder) Apply(buf, base State) State { return d.columns(buf, base, true) }

// Skip passes over the rest of a record whose baseline is not at hand.
func (d *Decoder) Skip() { d.columns(nil, nil, false) }

func (d *Decoder) columns(buf, base State, known bool) State {
	inBase, old, rest := base.next()
	for column := -1; ; {
		gap := d.r.count()
		if gap == 0 {
			return append(buf, base...)
		}
		if gap >= uint64(len(d.schema.Columns)-column) {
			d.r.fail()
			return buf
		}
		column += int(gap)
		var from []byte
		for ; inBase <= column; inBase, old, rest = base.next() {
			if base = rest; inBase == column {
				from = old
			} else {
				buf = buf.Add(inBase, old)
			}
		}
		if !d.r.flag() {
			continue
		}
		if d.read(&d.schema.Columns[column], from, known); known && !d.r.failed {
			if err := d.Check(column, d.value); err != nil {
				d.Fail(err)
			}
			buf = buf.Add(column, d.value)
		}
	}
}

// read sets d.value.
func (d *Decoder) read(c *Column, from []byte, known bool) {
	p, leaves, value := &d.values, c.sent.Leaves, d.value[:0]
	p.setBase(c.sent, from)
	var mask uint64
	for i := range leaves {
		if i%maskLeaves == 0 {
			last := &d.masks[c.mask+i/maskLeaves]
			if !d.r.flag() {
				*last = d.r.long(uint(min(maskLeaves, len(leaves)-i)))
			}
			mask = *last
		}
		leaf, old, start, changed := &leaves[i], p.leafA(i), len(value), mask>>(i%maskLeaves)&1 != 0
		switch {
		case changed && leaf.Width > 0:
			value = appendLeaf(value, d.number(leaf, &d.widths[c.leaf+i], load(old)), leaf.Width)
		case !changed && len(old) > 0:
			value = append(value, old...)
		default:
			if changed {
				value = d.r.appendEdited(value, old, known)
			}
			if known && savefile.Check(leaf.Layout, value[start:]) != nil {
				d.Fail(Damaged("a value of %.80q is malformed", c.Name))
			}
		}
	}
	d.value = value
}

func (d *Decoder) number(leaf *Leaf, width *uint8, from uint64) uint64 {
	if !d.r.flag() {
		switch given := d.r.short(widthBits); {
		case given == offGrid:
			return d.r.long(uint(8 * leaf.Width))
		case given > 64:
			d.r.fail()
		default:
			*width = uint8(given)
		}
	}
	difference := unzigzag(d.r.long(uint(*width)))
	if leaf.grid.step == 0 {
		return from + uint64(difference)
	}
	base, _ := leaf.index(from)
	return leaf.at(base + difference)
}
