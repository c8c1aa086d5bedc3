package wire

import (
	"iter"
	"math"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
)

// A Use says what a column's values are.
type Use uint8

// The uses. The numbers are part of the format.
const (
	Component Use = iota
	Relation      // A value is an entity's links: see [Links].
	Resource
	Parent // A value is an entity.
	EventUse
	InputUse
	useEnd
)

func (u Use) String() string {
	return [...]string{"component", "relation", "resource", "parent", "event", "input"}[u]
}

// A Column is one type that a connection carries.
type Column struct {
	Name string
	Use  Use
	// Value describes one value of the type, which for a relation is that of a link.
	Value *Shape

	sent       *Shape // This describes a part of a State.
	leaf, mask int    // These are the places of its first leaf and mask, among the Schema's.
}

// A Schema lists what one end sends.
type Schema struct {
	Columns       []Column
	leaves, masks int
}

// MaxColumns bounds a Schema.
const MaxColumns = 4096

// maskLeaves is the number of leaves that one mask covers.
const maskLeaves = 64

// Add adds a column.
func (s *Schema) Add(name string, use Use, value *Shape) {
	c := Column{Name: name, Use: use, Value: value, sent: value, leaf: s.leaves, mask: s.masks}
	if use == Relation {
		link := &savefile.Layout{Kind: savefile.Struct, Fields: []savefile.Field{{Layout: savefile.Leaf(savefile.Entity)}, {Layout: value.Layout}}}
		c.sent = NewShape(&savefile.Layout{Kind: savefile.List, Elem: link})
	}
	s.leaves += len(c.sent.Leaves)
	s.masks += (len(c.sent.Leaves) + maskLeaves - 1) / maskLeaves
	s.Columns = append(s.Columns, c)
}

// Append appends the Schema.
func (s *Schema) Append(buf []byte) []byte {
	var layouts []*savefile.Layout
	for _, c := range s.Columns {
		layouts = append(layouts, c.Value.Layout)
	}
	buf = savefile.AppendLayouts(AppendNumbers(buf, uint64(len(layouts))), layouts...)
	for _, c := range s.Columns {
		buf = AppendNumbers(savefile.AppendString(buf, c.Name), uint64(c.Use), uint64(len(c.Value.stepped)))
		for _, i := range c.Value.stepped {
			buf = le.AppendUint64(AppendNumbers(buf, uint64(i)), math.Float64bits(c.Value.Leaves[i].grid.step))
		}
	}
	return buf
}

// ReadSchema reads what Append wrote. It gives accept each column in turn, and stops at its
// first error, so that a column costs memory only if this end has a use for it.
func ReadSchema(data []byte, accept func(name string, use Use, l *savefile.Layout) error) (*Schema, error) {
	r := NewReader(data)
	n := r.Number()
	if n > MaxColumns {
		return nil, Damaged("it lists %d types", n)
	}
	layouts, rest, err := savefile.CutLayouts(r.Rest(), int(n))
	if err != nil {
		return nil, Damaged("in its list of types, %v", err)
	}
	s, r := new(Schema), NewReader(rest)
	for _, l := range layouts {
		name, use, steps := string(r.Sized()), r.Number(), r.Number()
		if r.failed || use >= uint64(useEnd) || Use(use) == Parent && l.Kind != savefile.Entity {
			return nil, Damaged("the type %.80q is of no known use", name)
		}
		if err := accept(name, Use(use), l); err != nil {
			return nil, err
		}
		shape := NewShape(l)
		for i := range steps {
			leaf, step := r.Number(), math.Float64frombits(r.word(8))
			if i >= uint64(len(shape.Leaves)) || leaf >= uint64(len(shape.Leaves)) || !shape.SetStep(int(leaf), step) {
				return nil, Damaged("the type %.80q has an impossible step", name)
			}
		}
		s.Add(name, Use(use), shape)
	}
	return s, r.End()
}

// IDSize is the size of an encoded entity.
const IDSize = 16

// AppendID appends an encoded entity.
func AppendID(buf []byte, id core.ID) []byte {
	hi, lo := id.Halves()
	return le.AppendUint64(le.AppendUint64(buf, hi), lo)
}

// ID returns the entity that starts data.
func ID(data []byte) core.ID { return savefile.Value{Data: data}.ID() }

// Links yields the target and the value of each link in a well-formed list, as savefile
// encodes one, of a relation's column.
func (c *Column) Links(list []byte) iter.Seq2[core.ID, []byte] {
	return func(yield func(core.ID, []byte) bool) {
		for n, data := savefile.CutLen(c.sent.Layout, list); n > 0; n-- {
			value, rest := savefile.Cut(c.Value.Layout, data[IDSize:])
			if !yield(ID(data), value.Data) {
				return
			}
			data = rest
		}
	}
}
