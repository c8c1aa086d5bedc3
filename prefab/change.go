package prefab

import (
	"errors"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
)

// A Change gives the root of one spawn a value from Go. [With] and [Edit] make
// one, and the zero Change is ignored.
type Change struct {
	key   core.Key
	apply func(core.Pointer)
	whole bool // It does not read the old value.
}

// With gives the entity v, in place of any T that the prefab has. It assigns v, as = does.
func With[T any](v T) Change {
	return Change{core.KeyFor[T](), func(p core.Pointer) { *core.As[T](p) = v }, true}
}

// Edit has f change the prefab's T or, if the prefab has none, T's default. It is
// called before any entity is made, so the prefab's own references in it can be
// copied, but name no entity yet.
func Edit[T any](f func(*T)) Change {
	if f == nil {
		panic(errNilEdit)
	}
	return Change{core.KeyFor[T](), func(p core.Pointer) { f(core.As[T](p)) }, false}
}

var errNilEdit = errors.New("prefab: Edit: the function is nil")

// A changed is the value that some Changes have made for one type.
type changed struct {
	typ          *core.Type
	value        core.Pointer
	whole, added bool
}

// prepare carries out changes on copies of the parts of s, and appends those to list.
func (b *binding) prepare(list []changed, s *recipe, changes []Change) []changed {
	for _, c := range changes {
		if c.apply == nil {
			continue
		}
		t := b.world.Lookup(c.key)
		if t == nil {
			t = b.world.Use(c.key.GoType())
		}
		i := slices.IndexFunc(list, func(c changed) bool { return c.typ == t })
		if i < 0 {
			i, list = len(list), append(list, b.startChange(s, t, c.whole))
		}
		list[i].whole = list[i].whole || c.whole
		c.apply(list[i].value)
	}
	return list
}

func (b *binding) startChange(s *recipe, t *core.Type, whole bool) changed {
	c := changed{typ: t, value: b.spareValues[t], added: true}
	if delete(b.spareValues, t); c.value == nil {
		c.value = reflect.New(t.GoType()).UnsafePointer()
	}
	var from core.Pointer
	if i := s.index(typeOf(t).id); i >= 0 {
		from, c.added = s.parts[i].address(), false
	}
	if !whole {
		t.CloneInto(c.value, from)
	}
	return c
}

// release keeps the memory of changes that have been placed.
func (b *binding) release(list []changed) {
	for _, c := range list {
		if c.typ.Value(c.value).SetZero(); b.spareValues == nil {
			b.spareValues = map[*core.Type]core.Pointer{}
		}
		b.spareValues[c.typ] = c.value
	}
}

// withChanges returns a variant of s with the changes, each as an override would
// be: of every field that With gave, or that Edit made different.
func (s *recipe) withChanges(changes []changed) *recipe {
	if changes == nil {
		return s
	}
	v := s.variant()
	v.parts = slices.Clone(v.parts)
	for _, c := range changes {
		t := typeOf(c.typ)
		v.include(t)
		p := &v.parts[v.index(t.id)]
		next := part{t, c.typ.Value(c.value), p.refers}.detached()
		fields := literal.Fields(t.goType)
		if !c.whole {
			fields = differences(t.goType, p.value, next.value)
		}
		*p, v.pins = next, append(v.pins, pin{id: t.id, adds: true})
		for _, f := range fields {
			v.pins = append(v.pins, pin{id: t.id, path: f.Name})
		}
	}
	return v
}
