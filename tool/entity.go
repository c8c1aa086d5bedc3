package tool

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

// componentsOf yields the names and values of e's registered components other
// than Name, sorted.
func componentsOf(w *registry.World, e registry.Entity) func(func(string, reflect.Value) bool) {
	return func(yield func(string, reflect.Value) bool) {
		types := (*core.World)(w).AppendTypes(nil, core.ID(e))
		slices.SortFunc(types, byName)
		for _, t := range types {
			if t.Name() != "" && t.GoType() != reflect.TypeFor[registry.Name]() && !yield(t.Name(), t.Value(t.Find(core.ID(e)))) {
				return
			}
		}
	}
}

// valueText returns v as a file would have it, or else as well as it can.
func valueText(v reflect.Value) string {
	if text, err := literal.Format(v); err == nil && (!literal.IsID(v.Type()) || !v.IsZero()) {
		return text
	}
	switch {
	case v.IsZero():
		return "none"
	case v.Kind() == reflect.String:
		return fmt.Sprintf("%q", v)
	case v.CanFloat() || v.CanInt() || v.CanUint() || v.Kind() == reflect.Array:
		return fmt.Sprint(v)
	}
	return "<" + v.Type().String() + ">"
}

// printTree prints e after the prefix first, and the lines below it after rest.
func printTree(out io.Writer, w *registry.World, e registry.Entity, first, rest string) {
	name := "(no name)"
	if registry.Has[registry.Name](w, e) {
		name = w.Name(e)
	}
	fmt.Fprintln(out, first+literal.Printable(name))
	children := slices.Collect(w.Children(e))
	indent := rest + "  "
	if len(children) > 0 {
		indent = rest + "│ "
	}
	for typeName, v := range componentsOf(w, e) {
		var params []string
		for _, f := range literal.Leaves(v.Type()) {
			params = append(params, f.Name+"="+valueText(f.In(v)))
		}
		if params != nil {
			typeName += ": " + strings.Join(params, " / ")
		}
		fmt.Fprintln(out, indent+literal.Printable(typeName))
	}
	for i, child := range children {
		if i < len(children)-1 {
			printTree(out, w, child, rest+"├─ ", rest+"│  ")
		} else {
			printTree(out, w, child, rest+"└─ ", rest+"   ")
		}
	}
}

type jsonEntity struct {
	Name       string                    `json:"name"`
	Components map[string]map[string]any `json:"components"`
	Children   []jsonEntity              `json:"children"`
}

func printJSON(out io.Writer, w *registry.World, roots []registry.Entity) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(jsonEntities(w, roots))
}

func jsonEntities(w *registry.World, entities []registry.Entity) []jsonEntity {
	list := make([]jsonEntity, len(entities))
	for i, e := range entities {
		list[i] = jsonEntity{w.Name(e), map[string]map[string]any{}, jsonEntities(w, slices.Collect(w.Children(e)))}
		for name, v := range componentsOf(w, e) {
			list[i].Components[name] = jsonFields(v, 0)
		}
	}
	return list
}

func jsonFields(v reflect.Value, depth int) map[string]any {
	fields := map[string]any{}
	for _, f := range literal.Fields(v.Type()) {
		fields[f.Name] = jsonValue(f.In(v), depth+1)
	}
	return fields
}

// jsonValue returns v in the units of a prefab file, or nil if it has no such form.
func jsonValue(v reflect.Value, depth int) any {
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
		return valueText(v)
	case literal.Custom:
		if text, err := literal.CustomText(v); err == nil {
			return text
		}
	case literal.Rotation:
		return jsonValue(reflect.ValueOf(literal.Euler(v)), depth)
	case literal.Array, literal.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = jsonValue(v.Index(i), depth+1)
		}
		return items
	case literal.Struct:
		return jsonFields(v, depth)
	}
	return nil
}
