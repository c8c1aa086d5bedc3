package registry

import (
	"fmt"
	"reflect"

	"github.com/muster/muster/internal/core"
)

// Types returns every component type that has been registered or used, in order
// of id. It leaves out relations, types that serve only as resources, and
// [Disabled] until it is used.
func (w *World) Types() []TypeID {
	var ids []TypeID
	for _, t := range w.core().Types() {
		if t.IsComponent() && (t.InUse() || !t.IsStock()) {
			ids = append(ids, TypeID(t.ID()))
		}
	}
	return ids
}

// TypesOf returns the component types of e, in order of id.
func (w *World) TypesOf(e Entity) []TypeID {
	types := w.core().AppendTypes(make([]*core.Type, 0, 32), core.ID(e))
	if len(types) == 0 {
		return nil
	}
	ids := make([]TypeID, len(types))
	for i, t := range types {
		ids[i] = TypeID(t.ID())
	}
	return ids
}

// Value is [Get] for a type that is known only by its id. It returns a *T, or a
// nil interface if e has no such component. For a raw type, T is an array of bytes.
func (w *World) Value(e Entity, id TypeID) any {
	if t := w.core().TypeByID(uint32(id)); t != nil && !t.IsRelation() {
		if p := t.Find(core.ID(e)); p != nil {
			return reflect.NewAt(t.GoType(), p).Interface()
		}
	}
	return nil
}

// SetValue is [Set] for a type that is known only by its id, hooks included. It
// takes a T, not a *T; for a raw type a []byte of its size will do too. It fails
// for any other value, with [ErrMissing] for an id that is no component type of
// w, and with [ErrDead].
func (w *World) SetValue(e Entity, id TypeID, v any) error {
	t := w.core().TypeByID(uint32(id))
	switch {
	case t == nil:
		return fmt.Errorf("muster: SetValue on entity %v: the type with id %d: %w", e, id, ErrMissing)
	case t.IsRelation():
		return fmt.Errorf("muster: SetValue on entity %v: %v is a relation, so as a component it is %w", e, t, ErrMissing)
	}
	value, err := valueFor(t, v)
	if err == nil {
		if p, added := t.Set(core.ID(e)); p != nil {
			t.Value(p).Set(value)
			t.Wrote(core.ID(e), added)
			return nil
		}
		err = ErrDead
	}
	return fmt.Errorf("muster: SetValue %v on entity %v: %w", t, e, err)
}

// DiscardValue is [Discard] for a type that is known only by its id.
func (w *World) DiscardValue(e Entity, id TypeID) bool {
	t := w.core().TypeByID(uint32(id))
	return t != nil && !t.IsRelation() && t.Remove(core.ID(e), false)
}

// valueFor returns v as a value that can be assigned to one of type t.
func valueFor(t *core.Type, v any) (reflect.Value, error) {
	want, value := t.GoType(), reflect.ValueOf(v)
	data, isBytes := v.([]byte)
	switch {
	case v == nil && want.Kind() == reflect.Interface:
		return reflect.Zero(want), nil
	case v != nil && value.Type().AssignableTo(want):
		return value, nil
	case isBytes && t.IsRaw() && len(data) == want.Len():
		return value.Convert(want), nil
	case isBytes && t.IsRaw():
		return value, fmt.Errorf("%d bytes given for a type of %d", len(data), want.Len())
	}
	return value, fmt.Errorf("the value is a %T, not a %v", v, want)
}
