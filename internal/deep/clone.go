package deep

// Invariant for unsafe: a Detacher is only called with the address of a value
// of the type that it was made for.

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/muster/muster/internal/typeinfo"
)

// A Detacher replaces the slices and maps inside the value at an address with
// copies, at any depth. Pointers, funcs, channels and interfaces stay shared.
// A type with a method "Clone() T" is copied by that method instead.
type Detacher func(unsafe.Pointer)

var detachers sync.Map // reflect.Type to Detacher

// For returns the Detacher for t, or nil if assignment copies t whole.
func For(t reflect.Type) Detacher {
	if d, ok := detachers.Load(t); ok {
		return d.(Detacher)
	}
	d := build(typeinfo.Of(t))
	detachers.Store(t, d)
	return d
}

func build(t *typeinfo.Type) Detacher {
	if t.Clone != nil {
		return func(p unsafe.Pointer) { t.Clone.Replace(valueAt(t, p)) }
	}
	switch t.Kind {
	case reflect.Slice:
		return forSlice(t)
	case reflect.Map:
		return forMap(t)
	case reflect.Struct:
		return forStruct(t)
	case reflect.Array:
		if elem := For(t.Elem().Go); elem != nil && t.Len > 0 {
			return func(p unsafe.Pointer) { each(elem, p, t.Len, t.Elem().Size) }
		}
	}
	return nil
}

func valueAt(t *typeinfo.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t.Go, p).Elem() }

func each(d Detacher, p unsafe.Pointer, n int, size uintptr) {
	for i := 0; d != nil && i < n; i++ {
		d(unsafe.Add(p, uintptr(i)*size))
	}
}

// forElem puts off looking at the elements of t, which may contain t again.
func forElem(t *typeinfo.Type) func() Detacher {
	return sync.OnceValue(func() Detacher { return For(t.Elem().Go) })
}

func forSlice(t *typeinfo.Type) Detacher {
	elem := forElem(t)
	return func(p unsafe.Pointer) {
		v := valueAt(t, p)
		if v.Len() == 0 {
			v.SetCap(0)
			return
		}
		fresh := reflect.MakeSlice(t.Go, v.Len(), v.Len())
		reflect.Copy(fresh, v)
		v.Set(fresh)
		each(elem(), v.UnsafePointer(), v.Len(), t.Elem().Size)
	}
}

func forMap(t *typeinfo.Type) Detacher {
	elem := forElem(t)
	return func(p unsafe.Pointer) {
		v := valueAt(t, p)
		if v.IsNil() {
			return
		}
		fresh := reflect.MakeMapWithSize(t.Go, v.Len())
		key, value := reflect.New(t.Go.Key()).Elem(), reflect.New(t.Go.Elem())
		for it := v.MapRange(); it.Next(); {
			key.SetIterKey(it)
			value.Elem().SetIterValue(it)
			each(elem(), value.UnsafePointer(), 1, 0)
			fresh.SetMapIndex(key, value.Elem())
		}
		v.Set(fresh)
	}
}

func forStruct(t *typeinfo.Type) Detacher {
	type field struct {
		offset uintptr
		detach Detacher
	}
	var fields []field
	for _, f := range t.Fields {
		if d := For(f.Type.Go); d != nil && !f.IsBlank() {
			fields = append(fields, field{f.Offset, d})
		}
	}
	if fields == nil {
		return nil
	}
	return func(p unsafe.Pointer) {
		for _, f := range fields {
			f.detach(unsafe.Add(p, f.offset))
		}
	}
}
