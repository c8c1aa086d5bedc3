package core

import (
	"reflect"

	"github.com/muster/muster/internal/container"
)

// Resource returns the address of the World's one value of t, or nil.
func (t *Type) Resource() Pointer {
	t.beforeRead()
	return t.resource
}

// UnwatchedResource is Resource for a value that no system has to declare.
func (t *Type) UnwatchedResource() Pointer { return t.resource }

// ResourceByKey is Resource for the type with a key, which need not exist.
func (w *World) ResourceByKey(key Key) (p Pointer) {
	inline(func() {
		if w.types.byKey.cells == nil {
			return
		}
		if c := w.types.byKey.first(key); c.key == key && c.typ.readable {
			p = c.typ.resource
		} else if c.key != 0 {
			p = w.findResource(key)
		}
	})
	return p
}

func (w *World) findResource(key Key) Pointer {
	if t := w.Lookup(key); t != nil {
		return t.Resource()
	}
	return nil
}

// PutResource returns the address of the World's one value of t, which it
// makes as a zero value if there is none.
func (t *Type) PutResource() Pointer {
	t.noteAccess(true)
	if t.resource == nil {
		t.resource = reflect.New(t.goType).UnsafePointer()
		t.wasResource.Store(true)
	}
	return t.resource
}

// RemoveResource drops the World's value of t, and reports whether it had one.
func (t *Type) RemoveResource() bool {
	t.noteAccess(true)
	had := t.resource != nil
	t.resource = nil
	return had
}

// SetAside hides the resource of t, without reading it, until putBack is called.
func (t *Type) SetAside() (putBack func()) {
	kept := t.resource
	t.resource = nil
	return func() { t.resource = kept }
}

// resourceSet owns the resources, which outlast a Reset. It keeps no list of
// them, since systems that run side by side may each set one.
type resourceSet struct{ Exempt }

// savedResources has a value or nil for each type, in order of id.
type savedResources struct{ values []Pointer }

// Capture implements Owner.
func (*resourceSet) Capture(w *World, reuse any) any {
	saved := container.Reused[savedResources](reuse)
	saved.values = append(saved.values, make([]Pointer, len(w.Types())-len(saved.values))...)
	for i, t := range w.Types() {
		if saved.values[i] = t.copyResource(saved.values[i], t.resource); t.resource != nil {
			t.unshare(saved.values[i])
		}
	}
	return saved
}

// Restore implements Owner. A resource that stays keeps its address.
func (*resourceSet) Restore(w *World, from any) {
	saved := from.(*savedResources).values
	for i, t := range w.Types() {
		if i < len(saved) {
			t.resource = t.copyResource(t.resource, saved[i])
		} else {
			t.resource = nil
		}
	}
}

func (*resourceSet) unshare(w *World) {
	for _, t := range w.Types() {
		if t.resource != nil {
			t.unshare(t.resource)
		}
	}
}

// copyResource assigns src to dst, either of which may be nil, and returns the copy.
func (t *Type) copyResource(dst, src Pointer) Pointer {
	if src == nil {
		return nil
	}
	if dst == nil {
		dst = reflect.New(t.goType).UnsafePointer()
	}
	t.layout.Copy(dst, src)
	return dst
}
