package prefab

import (
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

// A componentType is a World's type of component.
type componentType struct {
	id     registry.TypeID
	name   string
	goType reflect.Type
	core   *core.Type
}

func typeOf(t *core.Type) componentType {
	return componentType{registry.TypeID(t.ID()), t.Name(), t.GoType(), t}
}

func isComponent(t *core.Type) bool { return t != nil && !t.IsRelation() && !t.IsResource() }

func typeByName(w *registry.World, name string) (componentType, bool) {
	if t := (*core.World)(w).TypeByName(name); isComponent(t) {
		return typeOf(t), true
	}
	return componentType{}, false
}

func nameType(w *registry.World) componentType {
	return typeOf(core.TypeFor[registry.Name]((*core.World)(w)))
}

// typeHint returns the end of a message about a name that typeByName refused.
func typeHint(w *registry.World, name string) string {
	cw := (*core.World)(w)
	if cw.TypeByName(name) != nil {
		return "; that is a resource, or a relation, which needs a link line"
	}
	return nearestType(name, cw.Types(), isComponent)
}

// nearestType suggests a name or an alias of one of the types that would do.
func nearestType(name string, types []*core.Type, wouldDo func(*core.Type) bool) string {
	var names []string
	for _, t := range types {
		if wouldDo(t) && t.Name() != "" {
			names = append(append(names, t.Name()), t.Aliases()...)
		}
	}
	return suggest.Hint(name, slices.Values(names))
}

func (t componentType) defaultPart() part { return part{componentType: t, value: t.core.Default()} }

// on returns e's own component of this type.
func (t componentType) on(e registry.Entity) (part, bool) {
	if p := t.core.Find(core.ID(e)); p != nil {
		return part{componentType: t, value: t.core.Value(p)}, true
	}
	return part{}, false
}

func (t componentType) remove(e registry.Entity) { t.core.Remove(core.ID(e), false) }

// A part is an addressable component value. Once it is in a finished recipe it
// never changes, so recipes share parts freely.
type part struct {
	componentType
	value  reflect.Value
	refers bool // It may hold the placeholder of a ref.
}

// partsOf returns the components that e has now.
func partsOf(w *registry.World, e registry.Entity) (parts []part) {
	for _, t := range (*core.World)(w).AppendTypes(nil, core.ID(e)) {
		p, _ := typeOf(t).on(e)
		parts = append(parts, p)
	}
	return parts
}

// copy returns a part whose fields can be replaced without affecting p.
func (p part) copy() part {
	v := reflect.New(p.goType).Elem()
	v.Set(p.value)
	return part{p.componentType, v, p.refers}
}

// detached returns a copy with its own slices and maps, fit for an entity.
func (p part) detached() part {
	p = p.copy()
	if detach := deep.For(p.goType); detach != nil {
		detach(p.address())
	}
	return p
}

func (p part) pointer() any { return p.value.Addr().Interface() }

func (p part) address() core.Pointer { return p.value.Addr().UnsafePointer() }

// store gives e the value as registry.Set would, hooks included.
func (p part) store(e registry.Entity) {
	if dst, added := p.core.Set(core.ID(e)); dst != nil {
		p.core.Value(dst).Set(p.value)
		p.core.Wrote(core.ID(e), added)
	}
}
