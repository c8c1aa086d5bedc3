package tool

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/treepath"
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

// A tree is one spawn. Its references are shown as paths from its root.
type tree struct {
	world  *registry.World
	root   registry.Entity
	values literal.Writer
	links  []treepath.Link
}

func newTree(w *registry.World, root registry.Entity) *tree {
	paths := treepath.New(w, root)
	return &tree{w, root, literal.Writer{Ref: paths.From(root)}, paths.Links()}
}

func (t *tree) path(id core.ID) string {
	ref, _ := t.values.Ref(id)
	return ref.String()
}

// valueText returns v as a file would have it, or else as well as it can.
func valueText(values literal.Writer, v reflect.Value) string {
	if text, err := values.Format(v); err == nil && (!literal.IsID(v.Type()) || !v.IsZero()) {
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

func (t *tree) params(v reflect.Value) (params []string) {
	for _, f := range literal.Leaves(v.Type()) {
		text, ok := t.mapText(f.In(v))
		if !ok {
			text = valueText(t.values, f.In(v))
		}
		params = append(params, f.Name+"="+text)
	}
	return params
}

func (t *tree) print(out io.Writer) {
	t.printEntity(out, t.root, "", "")
	for _, l := range t.links {
		params := append([]string{t.path(l.Source) + " -> " + t.path(l.Target)}, t.params(l.Relation.Value(l.Value))...)
		fmt.Fprintln(out, literal.Printable("link "+l.Relation.Name()+": "+strings.Join(params, " / ")))
	}
}

// printEntity prints e after the prefix first, and the lines below it after rest.
func (t *tree) printEntity(out io.Writer, e registry.Entity, first, rest string) {
	w, name := t.world, "(no name)"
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
		if params := t.params(v); params != nil {
			typeName += ": " + strings.Join(params, " / ")
		}
		fmt.Fprintln(out, indent+literal.Printable(typeName))
	}
	for i, child := range children {
		if i < len(children)-1 {
			t.printEntity(out, child, rest+"├─ ", rest+"│  ")
		} else {
			t.printEntity(out, child, rest+"└─ ", rest+"   ")
		}
	}
}
