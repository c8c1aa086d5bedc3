package inspect

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
)

// This file compares a live instance with the values that its prefab gave it.

type prefabSummary struct {
	Name    string       `json:"name"`
	Removed []listedType `json:"removed,omitempty"` // These it gave, and the entity now lacks.
}

// givenValue returns the value of t that a prefab gave, or the zero Value.
func givenValue(given *origin.Given, t *core.Type) reflect.Value {
	if i := slices.IndexFunc(given.Values, func(v origin.Value) bool { return v.Type == t }); i >= 0 {
		return given.Values[i].Data
	}
	for _, v := range given.Values {
		if slices.Contains(v.Type.Required(), t) {
			return t.Default()
		}
	}
	return reflect.Value{}
}

func (g *game) compareWithPrefab(r *entityReply) {
	id := core.ID(r.ID)
	given := origin.Of(g.core, id).Given
	if given == nil {
		return
	}
	r.Prefab = &prefabSummary{Name: label(given.Prefab)}
	for _, v := range given.Values {
		if !v.Type.Has(id) {
			r.Prefab.Removed = append(r.Prefab.Removed, listedType{v.Type.ID(), typeName(v.Type)})
		}
	}
	for i := range r.Components {
		c := &r.Components[i]
		t := g.core.TypeByID(c.Type)
		was := givenValue(given, t)
		c.Added = !was.IsValid() || slices.ContainsFunc(given.Pins, func(p origin.Pin) bool { return p.Type == t && p.Adds })
		if !was.IsValid() || isLocked(t) {
			continue
		}
		for j, f := range literal.Leaves(t.GoType()) { // They are the first of its fields.
			c.Fields[j].Overridden = isPinned(given, t, f)
			if now := f.In(t.Value(t.Find(id))); !f.Transient && !literal.Equal(now, f.In(was)) {
				c.Fields[j].Prefab = new(g.field(f.Name, f.In(was), false).Text)
			}
		}
	}
}

// isPinned reports whether an override, at a spawn or on a child line, set a field.
func isPinned(given *origin.Given, t *core.Type, f literal.Field) bool {
	return slices.ContainsFunc(given.Pins, func(p origin.Pin) bool {
		if p.Type != t {
			return false
		}
		pinned, ok := literal.Find(t.GoType(), p.Path)
		return ok && pinned.Overlaps(f)
	})
}

// revert gives an instance the value of a field that its prefab gave it or, with no
// field, a component that it has lost.
func (g *game) revert(c change) (any, error) {
	at, err := g.placeOf(c, components)
	if err != nil {
		return nil, err
	}
	given := origin.Of(g.core, core.ID(at.entity)).Given
	if given == nil {
		return nil, fmt.Errorf("the prefab of %s is not known; see prefab.LiveInstances", g.title(at.entity))
	}
	was := givenValue(given, at.typ)
	switch {
	case !was.IsValid():
		return nil, fmt.Errorf("the prefab %s has no %s", label(given.Prefab), typeName(at.typ))
	case c.Field == "":
		return nil, g.addValue(at, cloned(was))
	}
	return nil, g.setField(at, c.Field, func(f literal.Field, v reflect.Value) error {
		f.In(v).Set(cloned(f.In(was)))
		return nil
	})
}
