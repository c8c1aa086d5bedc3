package core

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

// Resource returns the address of the World's one value of t, or nil.
func (t *Type) Resource() Pointer {
	t.noteAccess(false)
	return t.resource
}

// PutResource returns the address of the World's one value of t, which it
// makes as a zero value if there is none.
func (t *Type) PutResource() Pointer {
	t.noteAccess(true)
	if t.resource == nil {
		t.resource = reflect.New(t.goType).UnsafePointer()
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

type attachments struct {
	mu   sync.Mutex
	list atomic.Pointer[[]attachment] // replaced, never changed
}

type attachment struct {
	key   Key
	value Pointer
}

func (a *attachments) find(key Key) (Pointer, []attachment) {
	list := a.list.Load()
	if list == nil {
		return nil, nil
	}
	for _, x := range *list {
		if x.key == key {
			return x.value, nil
		}
	}
	return nil, *list
}

// Attached returns the World's T, a zero value at first, for caches and other
// derived data. It is safe among readers, and no save, snapshot or Reset sees it.
func Attached[T any](w *World) *T {
	a, key := &w.attached, KeyFor[T]()
	p, _ := a.find(key)
	if p == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		var list []attachment
		if p, list = a.find(key); p == nil {
			p = Addr(new(T))
			grown := append(slices.Clip(list), attachment{key, p})
			a.list.Store(&grown)
		}
	}
	return As[T](p)
}

// Prefabs returns a word that belongs to package prefab, for which [Attached]
// is too slow. It may be written only while the World is not shared.
func (w *World) Prefabs() *Pointer { return &w.prefabs }
