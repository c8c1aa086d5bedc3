package inspect

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

// A change is the body of a POST. Each call reads the fields that it needs.
type change struct {
	Entity registry.Entity `json:"entity"` // zero for a resource
	Type   uint32          `json:"type"`
	Field  string          `json:"field"`
	Text   string          `json:"text"`
	Name   string          `json:"name"` // of a prefab or a system
	Deep   bool            `json:"deep"`
	On     bool            `json:"on"`
}

// set changes one field in a copy of the value, and stores that as
// [registry.Set] does, so hooks and change tracking see it.
func (g *game) set(c change) (any, error) {
	t, id := g.core.TypeByID(c.Type), core.ID(c.Entity)
	if t == nil || t.IsRelation() {
		return nil, fmt.Errorf("there is no component type %d", c.Type)
	}
	p := t.Resource()
	if !c.Entity.IsZero() {
		if err := g.mustBeAlive(c.Entity); err != nil {
			return nil, err
		}
		p = t.Find(id)
	}
	if p == nil {
		return nil, fmt.Errorf("%s: %w", typeName(t), registry.ErrMissing)
	}
	if isLocked(t) {
		return nil, fmt.Errorf("%s has a lock, so it cannot be edited", typeName(t))
	}
	f, ok := literal.Find(t.GoType(), c.Field)
	if !ok {
		return nil, fmt.Errorf("%s has no field %s%s", typeName(t), literal.Show(c.Field), literal.FieldHint(t.GoType(), c.Field))
	}
	edited := reflect.New(t.GoType()).Elem()
	edited.Set(t.Value(p))
	if err := f.Parse(c.Text, edited); err != nil {
		return nil, err
	}
	if c.Entity.IsZero() {
		t.Value(p).Set(edited)
		return nil, nil
	}
	p, added := t.Set(id)
	t.Value(p).Set(edited)
	t.Wrote(id, added)
	return nil, nil
}

func (g *game) spawn(c change) (any, error) {
	if g.prefabs == nil {
		return nil, errors.New("the game gave the inspector no prefabs; see inspect.WithPrefabs")
	}
	e, err := g.prefabs.Spawn(g.world, c.Name)
	return g.ref(e), err
}

func (g *game) destroy(c change) (any, error) {
	err := g.mustBeAlive(c.Entity)
	if err == nil {
		g.core.Destroy(core.ID(c.Entity), c.Deep)
	}
	return nil, err
}

func (g *game) enable(c change) (any, error) { return nil, g.scheduler.SetEnabled(c.Name, c.On) }

func (g *game) pause(c change) (any, error) {
	g.scheduler.SetPaused(c.On)
	return nil, nil
}

func (g *game) step(change) (any, error) {
	g.scheduler.Step()
	g.times.steps++
	return nil, nil
}
