package save

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/registry"
)

// An originWriter numbers the parts of some entities' origins as they first appear.
// Equal parts get one number, so the bytes do not show which were shared in memory.
type originWriter struct {
	*contents
	traits  *traits
	saved   savedOrigins
	columns []*givenColumn
	byType  map[*core.Type]*givenColumn // nil for a type that a save cannot hold

	givens  distinct[*origin.Given]
	rosters distinct[*origin.Roster]
}

// A givenColumn is the values of one type that prefabs have given.
type givenColumn struct {
	typ     *core.Type
	codec   *savecodec.Type
	section uint32
	data    []byte
	values  distinct[core.Pointer]
}

// distinct numbers things by their encoding, and remembers their addresses.
type distinct[P comparable] struct {
	byAddress  map[P]uint32
	byEncoding map[string]uint32
}

func (d *distinct[P]) add(address P, encoding []byte) (number uint32, isNew bool) {
	if d.byAddress == nil {
		d.byAddress, d.byEncoding = map[P]uint32{}, map[string]uint32{}
	}
	number, known := d.byEncoding[string(encoding)]
	if !known {
		number = uint32(len(d.byEncoding))
		d.byEncoding[string(encoding)] = number
	}
	d.byAddress[address] = number
	return number, !known
}

// collectOrigins returns nil if none of the entities has an origin.
func collectOrigins(c *contents) *originWriter {
	all := origin.Kind.Find(c.w)
	if all == nil {
		return nil
	}
	ow := &originWriter{contents: c, traits: traitsOf(c.w), byType: map[*core.Type]*givenColumn{}}
	c.number(func(slot, n uint32) {
		if o := all.Get(slot); o.Given != nil {
			ow.add(n-1, o)
		}
	})
	if ow.saved.Entities == nil {
		return nil
	}
	return ow
}

func (ow *originWriter) add(number uint32, o origin.Origin) {
	saved := savedOrigin{
		Entity: number, Given: ow.given(o.Given), Children: ow.roster(o.Children), Siblings: ow.roster(o.Siblings),
		Line: uint32(o.Line), Maker: registry.Entity(o.Maker), Spare: o.Spare,
	}
	for kept := o.Kept; kept != nil; kept = kept.Next {
		saved.Kept = append(saved.Kept, savedField{ow.own(kept.Type).SavedName(), kept.Path})
	}
	slices.Reverse(saved.Kept)
	ow.saved.Entities = append(ow.saved.Entities, saved)
}

// own returns the type of the World that is being written for that of an origin.
// They differ for a Frozen, whose origins name types that the game may be changing.
func (ow *originWriter) own(t *core.Type) *core.Type { return ow.w.TypeByID(t.ID()) }

// encoding returns the bytes of one of the saved types, which cannot fail.
func encoding[T any](v *T) []byte {
	data, _, _ := mustDescribe[T]().Append(nil, core.Addr(v), 1)
	return data
}

func (ow *originWriter) roster(r *origin.Roster) uint32 {
	if r == nil {
		return 0
	}
	if number, ok := ow.rosters.byAddress[r]; ok {
		return number + 1
	}
	saved := savedRoster{Prefab: r.Prefab}
	for _, line := range r.Lines {
		saved.Lines = append(saved.Lines, savedLine(line))
	}
	number, isNew := ow.rosters.add(r, encoding(&saved))
	if isNew {
		ow.saved.Rosters = append(ow.saved.Rosters, saved)
	}
	return number + 1
}

func (ow *originWriter) given(g *origin.Given) uint32 {
	if number, ok := ow.givens.byAddress[g]; ok {
		return number
	}
	saved := savedGiven{Prefab: g.Prefab}
	for _, v := range g.Values {
		if value, ok := ow.value(v); ok {
			saved.Values = append(saved.Values, value)
		}
	}
	for _, p := range g.Pins {
		if field, ok := literal.Find(p.Type.GoType(), p.Path); ok && field.Transient {
			continue
		}
		if value, ok := ow.value(p.Value); ok {
			saved.Pins = append(saved.Pins, savedPin{value, p.Path, p.Adds})
		}
	}
	for _, t := range g.Targets {
		saved.Targets = append(saved.Targets, savedTarget{t.Path, registry.Entity(t.Entity)})
	}
	for _, l := range g.Links {
		if value, ok := ow.value(l.Value); ok {
			saved.Links = append(saved.Links, savedLink{value, registry.Entity(l.Source), registry.Entity(l.Target)})
		}
	}
	number, isNew := ow.givens.add(g, encoding(&saved))
	if isNew {
		ow.saved.Givens = append(ow.saved.Givens, saved)
	}
	return number
}

// value leaves out what a save cannot hold. To a later Reattach, the prefab has gained it.
func (ow *originWriter) value(v origin.Value) (_ savedValue, ok bool) {
	c, seen := ow.byType[v.Type]
	if !seen {
		t := ow.own(v.Type)
		if codec, err := codecOf(t); err == nil && !ow.traits.isTransient(t) {
			c = &givenColumn{typ: t, codec: codec}
		}
		ow.byType[v.Type] = c
	}
	if c == nil {
		return savedValue{}, false
	}
	p := v.Data.Addr().UnsafePointer()
	if index, ok := c.values.byAddress[p]; ok {
		return savedValue{c.section, index}, true
	}
	data, err := ow.encoded.of(c.typ).appendValue(c.data, c.codec, p)
	if err != nil {
		return savedValue{}, false
	}
	if c.data == nil {
		c.section, ow.columns = uint32(len(ow.columns)), append(ow.columns, c)
	}
	index, isNew := c.values.add(p, data[len(c.data):])
	if isNew {
		c.data = data
	}
	return savedValue{c.section, index}, true
}

func (wr *writer) writeOrigins() error {
	if wr.origins == nil {
		return nil
	}
	wr.file.Origins(savefile.Value{Layout: mustDescribe[savedOrigins]().Layout, Data: encoding(&wr.origins.saved)})
	for _, c := range wr.origins.columns {
		wr.file.Given(wr.places[c.typ], len(c.values.byEncoding))
		_ = wr.file.Column(c.codec.Layout, func() error { wr.file.Borrow(c.data); return nil })
	}
	return nil
}
