package save

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/internal/savefile"
)

// A loadedOrigin is the origin of the entity with some number.
type loadedOrigin struct {
	number uint32
	origin.Origin
}

// An originReader turns the numbers of the Origins section back into pointers.
type originReader struct {
	*loader
	columns []column // One has no type if the World cannot take its values.
	givens  []*origin.Given
	rosters []*origin.Roster // The first is nil.
	damaged bool
}

func (l *loader) readOrigins() error {
	section := l.file.Origins
	if section.Layout == nil {
		return nil
	}
	d := savecodec.Decoder{Warn: func(_, _ string) {}}
	var values savecodec.Values
	err := d.Match(section.Layout, mustDescribe[savedOrigins]())
	if err == nil {
		values, _, err = d.Decode(savefile.Column{Layout: section.Layout, N: 1, Data: section.Data}, reflect.Value{})
	}
	if err == nil {
		err = (&originReader{loader: l, rosters: []*origin.Roster{nil}}).read(core.As[savedOrigins](values.At(0)))
	}
	if err != nil {
		return fmt.Errorf("%w: in its origins, %w", ErrDamaged, err)
	}
	return nil
}

func (r *originReader) read(saved *savedOrigins) error {
	warnings := len(r.warnings)
	for _, c := range r.file.Given {
		r.columns = append(r.columns, r.column(c))
	}
	r.warnings = r.warnings[:warnings] // The entities' own values have had theirs.
	for _, g := range saved.Givens {
		r.givens = append(r.givens, r.given(g))
	}
	for _, s := range saved.Rosters {
		roster := &origin.Roster{Prefab: s.Prefab, Lines: make([]origin.Line, len(s.Lines))}
		for i, line := range s.Lines {
			roster.Lines[i] = origin.Line(line)
		}
		r.rosters = append(r.rosters, roster)
	}
	for _, o := range saved.Entities {
		r.damaged = r.damaged || o.Entity >= uint32(r.file.Len)
		r.origins = append(r.origins, loadedOrigin{o.Entity, r.origin(o)})
	}
	if r.damaged {
		return errors.New("a number stands for nothing")
	}
	return nil
}

// column reads given values as the entities' own are read. It leaves out those
// that it cannot, since nothing of the game is lost with them.
func (r *originReader) column(c savefile.Column) column {
	t := r.w.TypeBySavedName(r.file.Types[c.Type].Name)
	if t == nil || t.IsOnlyResource() {
		return column{}
	}
	b, err := r.bind(c.Type, t.IsRelation())
	if err != nil {
		return column{}
	}
	values, _, err := b.decode(c, true)
	if err != nil {
		return column{}
	}
	return column{t, values}
}

// at returns an element of a list or, noting the damage, a zero value.
func at[T any](r *originReader, list []T, i uint32) (v T) {
	if uint64(i) >= uint64(len(list)) {
		r.damaged = true
		return v
	}
	return list[i]
}

func (r *originReader) value(s savedValue, ofLink bool) (_ origin.Value, ok bool) {
	if s.Index >= uint32(at(r, r.file.Given, s.Section).N) {
		r.damaged = true
	} else if c := r.columns[s.Section]; c.typ != nil && c.typ.IsRelation() == ofLink {
		return origin.Value{Type: c.typ, Data: c.typ.Value(c.values.At(int(s.Index)))}, true
	}
	return origin.Value{}, false
}

func (r *originReader) given(saved savedGiven) *origin.Given {
	g := &origin.Given{Prefab: saved.Prefab}
	for _, s := range saved.Values {
		if v, ok := r.value(s, false); ok {
			g.Values = append(g.Values, v)
		}
	}
	for _, p := range saved.Pins {
		v, ok := r.value(p.Value, false)
		switch {
		case !ok:
		case p.Adds || len(r.bindings[r.file.Given[p.Value.Section].Type].migrations) == 0:
			g.Pins = append(g.Pins, origin.Pin{Value: v, Path: p.Path, Adds: p.Adds})
		default: // A migration may have taken the override to any field.
			for _, f := range literal.Fields(v.Type.GoType()) {
				if !f.Transient {
					g.Pins = append(g.Pins, origin.Pin{Value: v, Path: f.Name})
				}
			}
		}
	}
	for _, t := range saved.Targets {
		g.Targets = append(g.Targets, origin.Target{Path: t.Path, Entity: r.follow(core.ID(t.Entity))})
	}
	for _, l := range saved.Links {
		if v, ok := r.value(l.Value, true); ok {
			g.Links = append(g.Links, origin.Link{Value: v, Source: r.follow(core.ID(l.Source)), Target: r.follow(core.ID(l.Target))})
		}
	}
	return g
}

func (r *originReader) origin(s savedOrigin) origin.Origin {
	o := origin.Origin{
		Given: at(r, r.givens, s.Given), Children: at(r, r.rosters, s.Children), Siblings: at(r, r.rosters, s.Siblings),
		Maker: r.follow(core.ID(s.Maker)), Line: int32(s.Line), Spare: s.Spare,
	}
	if o.Siblings != nil {
		at(r, o.Siblings.Lines, s.Line)
	}
	for _, field := range s.Kept {
		if t := r.w.TypeBySavedName(field.Type); t != nil {
			o.Kept = &origin.Kept{Type: t, Path: field.Path, Next: o.Kept}
		}
	}
	return o
}

func (l *loader) placeOrigins(slots []uint32) {
	if l.origins == nil {
		return
	}
	fresh, brought := map[core.ID]bool{}, map[core.ID]bool{}
	for _, id := range l.renamed {
		fresh[core.ID(id)] = true
	}
	for i := 0; len(fresh) > 0 && i < len(slots); i++ {
		brought[l.w.IDAt(slots[i])] = true
	}
	all := origin.Kind.Of(l.w)
	for _, o := range l.origins {
		// A copy of a child that comes without its maker is no more than a clone.
		slot := slots[o.number]
		o.Spare = o.Spare || o.Siblings != nil && fresh[l.w.IDAt(slot)] && !brought[o.Maker]
		all.Set(l.w, slot, o.Origin)
	}
}
