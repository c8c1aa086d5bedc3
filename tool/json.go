package tool

import (
	"encoding/json"
	"io"
	"reflect"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

type jsonEntity struct {
	Name       string                    `json:"name"`
	Components map[string]map[string]any `json:"components"`
	Children   []jsonEntity              `json:"children"`
	Links      []jsonLink                `json:"links,omitempty"`
}

type jsonLink struct {
	Relation string         `json:"relation"`
	Source   string         `json:"source"`
	Target   string         `json:"target"`
	Value    map[string]any `json:"value"`
}

func printJSON(out io.Writer, trees []*tree) error {
	roots := make([]jsonEntity, len(trees))
	for i, t := range trees {
		roots[i] = t.jsonEntity(t.root)
		for _, l := range t.links {
			value := t.jsonFields(l.Relation.Value(l.Value), 0)
			roots[i].Links = append(roots[i].Links, jsonLink{l.Relation.Name(), t.path(l.Source), t.path(l.Target), value})
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(roots)
}

func (t *tree) jsonEntity(e registry.Entity) jsonEntity {
	entity := jsonEntity{Name: t.world.Name(e), Components: map[string]map[string]any{}, Children: []jsonEntity{}}
	for name, v := range componentsOf(t.world, e) {
		entity.Components[name] = t.jsonFields(v, 0)
	}
	for child := range t.world.Children(e) {
		entity.Children = append(entity.Children, t.jsonEntity(child))
	}
	return entity
}

func (t *tree) jsonFields(v reflect.Value, depth int) map[string]any {
	fields := map[string]any{}
	for _, f := range literal.Fields(v.Type()) {
		fields[f.Name] = t.jsonValue(f.In(v), depth+1)
	}
	return fields
}

// jsonValue returns v in the units of a prefab file, or nil if it has no such form.
func (t *tree) jsonValue(v reflect.Value, depth int) any {
	if depth > 2*literal.MaxDepth { // a slice can hold itself
		return nil
	}
	switch literal.KindOfValue(v) {
	case literal.Bool:
		return v.Bool()
	case literal.Int, literal.Uint, literal.Float:
		if text, err := literal.Format(v); err == nil {
			return json.Number(text)
		}
	case literal.String:
		return v.String()
	case literal.Duration:
		return valueText(t.values, v)
	case literal.Custom:
		if t.values.HoldsRef(v) {
			return valueText(t.values, v)
		}
		if text, err := literal.CustomText(v); err == nil {
			return text
		}
	case literal.Rotation:
		return t.jsonValue(reflect.ValueOf(literal.Euler(v)), depth)
	case literal.Array, literal.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = t.jsonValue(v.Index(i), depth+1)
		}
		return items
	case literal.Struct:
		return t.jsonFields(v, depth)
	}
	return nil
}
