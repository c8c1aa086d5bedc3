package savecodec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/internal/typeinfo"
)

// A Decoder reads the values of one saved type into a Go type.
type Decoder struct {
	// Remap, if not nil, gives the entity that a saved reference stands for.
	Remap func(core.ID) core.ID
	// Warn is told once of each field that is dropped, or whose numbers are rounded.
	Warn func(message, field string)

	matched
	plans   map[pairing]*plan
	depth   int
	strings strings.Builder
}

// matched is what Match works out.
type matched struct {
	root       *plan
	certain    bool // whether the file gives all of every value, and none can fail
	infallible bool // whether no value can fail
}

type pairing struct {
	from *savefile.Layout
	to   *Type
}

// A plan is a layout from a file, matched to a Go type.
type plan struct {
	pairing
	steps     []step // of a struct, in the file's order
	key, elem *plan
	spans     []span // if copying bytes decodes it

	field   string // the first that it was made for
	rounded bool
}

type step struct {
	savefile.Field
	to   *field // nil if the field is dropped
	plan *plan
}

// Match prepares d to read values with a layout, or says why they cannot become a t.
func (d *Decoder) Match(from *savefile.Layout, to *Type) error {
	if !from.Matches(to.Layout) {
		return d.makePlans(from, to)
	}
	// Such plans never warn, so nothing writes to them and all Decoders can share them.
	shared := &to.unchanged
	if d.Remap != nil {
		shared = &to.remapped
	}
	m := shared.Load()
	if m == nil {
		if err := d.makePlans(to.Layout, to); err != nil {
			return err
		}
		m = new(d.matched)
		shared.Store(m)
	}
	d.matched = *m
	return nil
}

func (d *Decoder) makePlans(from *savefile.Layout, to *Type) (err error) {
	d.plans = map[pairing]*plan{}
	if d.root, err = d.match(from, to, ""); err != nil {
		return err
	}
	d.infallible = true
	for _, p := range d.plans {
		d.infallible = d.infallible && p.isCertain()
	}
	d.certain = d.infallible && !d.root.isPartial()
	return nil
}

// CanFail reports whether a well-formed value may be refused.
func (d *Decoder) CanFail() bool { return !d.infallible }

// isCertain reports whether p itself never fails, warns or runs the user's code.
func (p *plan) isCertain() bool {
	switch kind := p.from.Kind; {
	case kind != p.to.Layout.Kind || kind == savefile.Binary || kind == savefile.Text || kind == savefile.Map:
		return false
	case kind.IsNumber():
		return int(p.to.size) == p.from.Width
	}
	return p.from.Len == p.to.Layout.Len
}

func (d *Decoder) match(from *savefile.Layout, to *Type, field string) (*plan, error) {
	if p := d.plans[pairing{from, to}]; p != nil {
		return p, nil
	}
	if d.depth++; d.depth > 5*savefile.MaxDepth {
		return nil, errors.New("the saved type nests too deep")
	}
	defer func() { d.depth-- }()
	p := &plan{pairing: pairing{from, to}, field: field}
	d.plans[p.pairing] = p
	var err error
	switch have, want := from.Kind, to.Layout.Kind; {
	case have == savefile.Struct && want == savefile.Struct:
		err = d.matchFields(p)
	case have == savefile.Map && want == savefile.Map:
		if p.key, err = d.match(from.Key, to.key, field); err == nil {
			p.elem, err = d.match(from.Elem, to.elem, field)
		}
	case isSequence(have) && isSequence(want) || have == savefile.Pointer && want == savefile.Pointer:
		p.elem, err = d.match(from.Elem, to.elem, field)
	case have == want || have.IsNumber() && want.IsNumber():
	case have == savefile.Binary && to.info.Owns(typeinfo.BinaryPair), have == savefile.Text && to.info.Owns(typeinfo.TextPair):
	default:
		err = fmt.Errorf("a saved %v cannot become a %v without a migration", have, to.Go)
	}
	if err != nil {
		return nil, err
	}
	if spans, ok := p.appendSpans(nil, 0, 0, d.Remap == nil); ok && littleEndian {
		p.spans = spans
	}
	return p, nil
}

func isSequence(k savefile.Kind) bool { return k == savefile.Array || k == savefile.List }

// isPartial reports whether decoding leaves part of the Go value as it was.
func (p *plan) isPartial() bool {
	switch kind := p.from.Kind; {
	case kind == savefile.Binary || kind == savefile.Text:
		return false
	case p.to.Layout.Kind == savefile.Array:
		return kind != savefile.Array || p.from.Len < p.to.Layout.Len || p.elem.isPartial()
	}
	filled := 0
	for _, s := range p.steps {
		if s.to != nil && !s.plan.isPartial() {
			filled++
		}
	}
	return p.to.transient || filled < len(p.to.fields)
}

// pairFields pairs fields by name, to the same result in any order of fields. One
// whose name the file lacks takes an old name, even from a field that has since
// taken that name over, which then looks to its own old names.
func (p *plan) pairFields() error {
	saved := make(map[string]*step, len(p.from.Fields))
	p.steps = make([]step, len(p.from.Fields))
	for i, f := range p.from.Fields {
		saved[f.Name], p.steps[i].Field = &p.steps[i], f
	}
	var unpaired []*field
	for i := range p.to.fields {
		if f := &p.to.fields[i]; saved[f.name] != nil {
			saved[f.name].to = f
		} else {
			unpaired = append(unpaired, f)
		}
	}
	for i := 0; i < len(unpaired); i++ {
		f := unpaired[i]
		old := slices.IndexFunc(f.was, func(name string) bool { return name != f.name && saved[name] != nil })
		if old < 0 {
			continue
		}
		s := saved[f.was[old]]
		if s.to != nil && s.to.name != s.Name {
			return fmt.Errorf("the saved field %s cannot become both %s and %s without a migration", s.Name, s.to.name, f.name)
		} else if s.to != nil {
			unpaired = append(unpaired, s.to)
		}
		s.to = f
	}
	return nil
}

func (d *Decoder) matchFields(p *plan) (err error) {
	if err := p.pairFields(); err != nil {
		return err
	}
	for i := range p.steps {
		s := &p.steps[i]
		path := s.Name
		if p.field != "" {
			path = p.field + "." + path
		}
		if s.to == nil {
			d.Warn("dropped a saved field that the type no longer has", path)
		} else if s.plan, err = d.match(s.Layout, s.to.typ, path); err != nil {
			return inField(s.to.name, err)
		}
	}
	return nil
}

// appendSpans adds the spans of a value at the given offsets, if it has any.
func (p *plan) appendSpans(spans []span, memory, file int, keepIDs bool) (_ []span, ok bool) {
	from, to := p.from, p.to
	switch {
	case from.Width == 0 || from.Kind != to.Layout.Kind || from.Len > to.Layout.Len:
		return nil, false
	case from.Kind == savefile.Struct:
		for _, s := range p.steps {
			if s.to != nil {
				if spans, ok = s.plan.appendSpans(spans, memory+int(s.to.offset), file, keepIDs); !ok {
					return nil, false
				}
			}
			file += s.Layout.Width
		}
	case from.Kind == savefile.Array:
		for i := range from.Len {
			if spans, ok = p.elem.appendSpans(spans, memory+i*int(to.elem.size), file+i*from.Elem.Width, keepIDs); !ok {
				return nil, false
			}
		}
	case int(to.size) != from.Width || from.Kind == savefile.Entity && !keepIDs:
		return nil, false
	default:
		return appendSpan(spans, span{memory, file, from.Width, from.Kind == savefile.Bool})
	}
	return spans, true
}
