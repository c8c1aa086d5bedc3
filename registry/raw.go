package registry

import (
	"fmt"

	"github.com/muster/muster/internal/core"
)

// RegisterRaw makes a component type of size plain bytes, at most 1 MiB, for
// types that only a script or a data file knows. It is otherwise like [Register].
func (w *World) RegisterRaw(name string, size int, opts ...TypeOption) (TypeID, error) {
	t, err := w.core().RegisterRaw(size, registration(name, opts))
	if err != nil {
		return 0, err
	}
	return TypeID(t.ID()), nil
}

func (w *World) rawType(op string, id TypeID) (*core.Type, error) {
	switch t := w.core().TypeByID(uint32(id)); {
	case t == nil:
		return nil, fmt.Errorf("muster: %s: the World has no type with id %d", op, id)
	case !t.IsRaw():
		return nil, fmt.Errorf("muster: %s: %v is a Go type, not a raw one", op, t)
	default:
		return t, nil
	}
}

func rawBytes(t *core.Type, p core.Pointer) []byte { return core.SliceAt[byte](p, int(t.Size())) }

// SetRaw gives e a raw component or overwrites it, with a copy of data. It
// fails for a Go type, for data of the wrong size, and with [ErrDead].
func (w *World) SetRaw(e Entity, id TypeID, data []byte) error {
	t, err := w.rawType("SetRaw", id)
	if err != nil {
		return fmt.Errorf("%w, for entity %v", err, e)
	}
	if size := int(t.Size()); len(data) != size {
		return fmt.Errorf("muster: SetRaw %v on entity %v: %d bytes given for a type of %d", t, e, len(data), size)
	}
	if p := t.Overwrite(core.ID(e), t.Size()); p != nil {
		copy(rawBytes(t, p), data)
		return nil
	}
	// data may be another entity's value, which an addition could move.
	hold := w.core().Enter()
	defer w.core().Exit(hold)
	p, added := t.Set(core.ID(e))
	if p == nil {
		return fmt.Errorf("muster: SetRaw %v on entity %v: %w", t, e, ErrDead)
	}
	copy(rawBytes(t, p), data)
	t.Wrote(core.ID(e), added)
	return nil
}

// GetRaw returns the bytes of a raw component of e, or nil. They are the
// component itself, good for as long as a pointer from [Get] would be.
func (w *World) GetRaw(e Entity, id TypeID) []byte {
	if t := w.core().TypeByID(uint32(id)); t != nil && t.IsRaw() {
		return rawBytes(t, t.Get(core.ID(e), t.Size()))
	}
	return nil
}

// DiscardRaw takes a raw component from e if it is there, and reports whether it was.
func (w *World) DiscardRaw(e Entity, id TypeID) bool {
	t := w.core().TypeByID(uint32(id))
	return t != nil && t.IsRaw() && t.Remove(core.ID(e), false)
}

// MarkChangedRaw is [MarkChanged] for a raw type.
func (w *World) MarkChangedRaw(e Entity, id TypeID) bool {
	t := w.core().TypeByID(uint32(id))
	return t != nil && t.IsRaw() && t.MarkChanged(core.ID(e))
}

// OnAddRaw is [Component.OnAdd] for a raw type. It panics for any other.
func (w *World) OnAddRaw(id TypeID, f func(Entity, []byte)) (cancel func()) {
	return w.rawHook("OnAddRaw", core.OnAdd, id, f)
}

// OnSetRaw is [Component.OnSet] for a raw type. It panics for any other.
func (w *World) OnSetRaw(id TypeID, f func(Entity, []byte)) (cancel func()) {
	return w.rawHook("OnSetRaw", core.OnSet, id, f)
}

// OnRemoveRaw is [Component.OnRemove] for a raw type. It panics for any other.
func (w *World) OnRemoveRaw(id TypeID, f func(Entity, []byte)) (cancel func()) {
	return w.rawHook("OnRemoveRaw", core.OnRemove, id, f)
}

func (w *World) rawHook(op string, kind core.HookKind, id TypeID, f func(Entity, []byte)) (cancel func()) {
	mustFunc(op, f == nil)
	t, err := w.rawType(op, id)
	if err != nil {
		panic(err)
	}
	return t.Hook(kind, func(id, _ core.ID, p core.Pointer) { f(Entity(id), rawBytes(t, p)) })
}
