package inspect

import (
	"fmt"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

// A place is where a value may be: a resource, an entity's component, or a link.
type place struct {
	typ            *core.Type
	entity, target registry.Entity
}

// placeOf returns the place that a change names, whose entities are alive.
func (g *game) placeOf(c change, kind typeKind) (place, error) {
	t, err := g.findType(kind, c.Type)
	if err != nil {
		return place{}, err
	}
	at := place{t, c.Entity.Entity, c.Target.Entity}
	if kind.noun != resources.noun {
		err = g.mustBeAlive(at.entity)
	}
	if err == nil && t.IsRelation() {
		err = g.mustBeAlive(at.target)
	}
	return at, err
}

// find returns the address of the value, or nil.
func (at place) find() core.Pointer {
	switch {
	case at.typ.IsRelation():
		return at.typ.LinkValue(core.ID(at.entity), core.ID(at.target))
	case at.entity.IsZero():
		return at.typ.Resource()
	}
	return at.typ.Find(core.ID(at.entity))
}

// read returns a copy of the value, which shares its slices and maps.
func (g *game) read(at place) (reflect.Value, error) {
	p := at.find()
	switch {
	case p == nil && at.entity.IsZero():
		return reflect.Value{}, fmt.Errorf("the World has no %s", typeName(at.typ))
	case p == nil && !g.world.Alive(at.entity):
		return reflect.Value{}, g.mustBeAlive(at.entity)
	case p == nil && at.typ.IsRelation():
		return reflect.Value{}, fmt.Errorf("%s has no %s link to %s", g.title(at.entity), typeName(at.typ), g.title(at.target))
	case p == nil:
		return reflect.Value{}, fmt.Errorf("%s has no %s", g.title(at.entity), typeName(at.typ))
	case isLocked(at.typ):
		return reflect.Value{}, fmt.Errorf("%s has a lock, so it cannot be edited", typeName(at.typ))
	}
	v := reflect.New(at.typ.GoType()).Elem()
	v.Set(at.typ.Value(p))
	return v, nil
}

// write stores a value as [registry.Set] or [registry.Relation.Link] does, so hooks
// and change tracking see it.
func (g *game) write(at place, v reflect.Value) error {
	t, id := at.typ, core.ID(at.entity)
	if at.entity.IsZero() {
		t.Value(t.Resource()).Set(v)
		return nil
	}
	if err := g.mustBeAlive(at.entity); err != nil {
		return err
	}
	if !t.IsRelation() {
		p, added := t.Set(id)
		t.Value(p).Set(v)
		t.Wrote(id, added)
		return nil
	}
	if err := g.mustBeAlive(at.target); err != nil {
		return err
	}
	p, err := t.Link(id, core.ID(at.target))
	if err == nil {
		t.Value(p).Set(v)
		t.Linked()
	}
	return err
}

// wouldDisplace reports whether the place is a link of an exclusive relation, whose source has one.
func (at place) wouldDisplace() bool {
	return at.typ.IsRelation() && at.typ.IsExclusive() && at.typ.LinkCount(core.ID(at.entity), links.Source) > 0
}

// restorer copies a value that an edit is about to take away, since a hook may dispose
// of it. The function that it returns puts that back, unless the game has filled its place.
func (g *game) restorer(at place) (func() error, error) {
	v, err := g.read(at)
	if err != nil {
		return nil, err
	}
	old := cloned(v)
	return func() error {
		if at.find() != nil || at.wouldDisplace() {
			return fmt.Errorf("%s has been given another %s since", g.title(at.entity), typeName(at.typ))
		}
		return g.write(at, cloned(old))
	}, nil
}

// cloned returns an addressable copy of v with its own slices and maps.
func cloned(v reflect.Value) reflect.Value {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	if detach := deep.For(v.Type()); detach != nil {
		detach(p.UnsafePointer())
	}
	return p.Elem()
}

func findField(t *core.Type, path string) (literal.Field, error) {
	f, ok := literal.Find(t.GoType(), path)
	if !ok {
		return f, fmt.Errorf("%s has no field %s%s", typeName(t), literal.Show(path), literal.FieldHint(t.GoType(), path))
	}
	return f, nil
}

func (g *game) set(c change) (any, error) {
	kind := components
	if !c.Target.IsZero() {
		kind = relations
	} else if c.Entity.IsZero() {
		kind = resources
	}
	at, err := g.placeOf(c, kind)
	if err != nil {
		return nil, err
	}
	return nil, g.setField(at, c.Field, func(f literal.Field, v reflect.Value) error { return f.Parse(c.Text, v) })
}

// setField stores a copy of a value in which one field has been changed. Undoing
// that leaves the other fields as the game has them by then.
func (g *game) setField(at place, path string, alter func(literal.Field, reflect.Value) error) error {
	v, err := g.read(at)
	if err != nil {
		return err
	}
	f, err := findField(at.typ, path)
	if err != nil {
		return err
	}
	old := cloned(f.In(v))
	if err := alter(f, v); err != nil {
		return err
	}
	what := "set " + typeName(at.typ)
	if f.Name != "p0" {
		what += "." + f.Name
	}
	if !at.entity.IsZero() {
		what += " of " + g.title(at.entity)
	}
	g.edited(what, func() error {
		v, err := g.read(at)
		if err != nil {
			return err
		}
		f.In(v).Set(cloned(old))
		return g.write(at, v)
	})
	return g.write(at, v)
}

func (g *game) add(c change) (any, error) {
	at, err := g.placeOf(c, components)
	if err != nil {
		return nil, err
	}
	return nil, g.addValue(at, at.typ.Default())
}

func (g *game) addValue(at place, v reflect.Value) error {
	id := core.ID(at.entity)
	if at.typ.Has(id) {
		return fmt.Errorf("%s has %s already", g.title(at.entity), typeName(at.typ))
	}
	gained := []*core.Type{at.typ}
	for _, t := range at.typ.Required() {
		if !t.Has(id) {
			gained = append(gained, t)
		}
	}
	g.edited(fmt.Sprintf("add %s to %s", typeName(at.typ), g.title(at.entity)), func() error {
		err := g.mustBeAlive(at.entity)
		for _, t := range gained {
			t.Remove(id, false)
		}
		return err
	})
	return g.write(at, v)
}

func (g *game) remove(c change) (any, error) {
	at, err := g.placeOf(c, components)
	if err != nil {
		return nil, err
	}
	restore, err := g.restorer(at)
	if err != nil {
		return nil, err
	}
	g.edited(fmt.Sprintf("remove %s from %s", typeName(at.typ), g.title(at.entity)), restore)
	at.typ.Remove(core.ID(at.entity), false)
	return nil, nil
}
