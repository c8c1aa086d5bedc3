// Package deep gives a copied value its own slices and maps.
package deep

// Invariant for unsafe: a Detacher is only called with the address of a value
// of the type that it was made for.

import (
	"reflect"
	"sync"
	"unsafe"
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
	d := build(t)
	detachers.Store(t, d)
	return d
}

// cloneMethod reports whether t has the method "Clone() result".
func cloneMethod(t, result reflect.Type) (reflect.Method, bool) {
	m, ok := t.MethodByName("Clone")
	receivers := 1
	if t.Kind() == reflect.Interface {
		receivers = 0
	}
	return m, ok && m.Type.NumIn() == receivers && m.Type.NumOut() == 1 && m.Type.Out(0) == result
}

func build(t reflect.Type) Detacher {
	if m, ok := cloneMethod(reflect.PointerTo(t), t); ok {
		return func(p unsafe.Pointer) {
			v := reflect.NewAt(t, p)
			v.Elem().Set(m.Func.Call([]reflect.Value{v})[0])
		}
	}
	if m, ok := cloneMethod(t, t); ok { // t is a pointer or an interface
		return func(p unsafe.Pointer) {
			if v := reflect.NewAt(t, p).Elem(); !v.IsNil() {
				v.Set(v.Method(m.Index).Call(nil)[0])
			}
		}
	}
	switch t.Kind() {
	case reflect.Slice:
		return forSlice(t)
	case reflect.Map:
		return forMap(t)
	case reflect.Struct:
		return forStruct(t)
	case reflect.Array:
		if elem := For(t.Elem()); elem != nil && t.Len() > 0 {
			return func(p unsafe.Pointer) { each(elem, p, t.Len(), t.Elem().Size()) }
		}
	}
	return nil
}

func each(d Detacher, p unsafe.Pointer, n int, size uintptr) {
	for i := 0; d != nil && i < n; i++ {
		d(unsafe.Add(p, uintptr(i)*size))
	}
}

// forElem puts off looking at the elements of t, which may contain t again.
func forElem(t reflect.Type) func() Detacher {
	return sync.OnceValue(func() Detacher { return For(t.Elem()) })
}

func forSlice(t reflect.Type) Detacher {
	elem := forElem(t)
	return func(p unsafe.Pointer) {
		v := reflect.NewAt(t, p).Elem()
		if v.Len() == 0 {
			v.SetCap(0)
			return
		}
		fresh := reflect.MakeSlice(t, v.Len(), v.Len())
		reflect.Copy(fresh, v)
		v.Set(fresh)
		each(elem(), v.UnsafePointer(), v.Len(), t.Elem().Size())
	}
}

func forMap(t reflect.Type) Detacher {
	elem := forElem(t)
	return func(p unsafe.Pointer) {
		v := reflect.NewAt(t, p).Elem()
		if v.IsNil() {
			return
		}
		fresh := reflect.MakeMapWithSize(t, v.Len())
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem())
		for it := v.MapRange(); it.Next(); {
			key.SetIterKey(it)
			value.Elem().SetIterValue(it)
			each(elem(), value.UnsafePointer(), 1, 0)
			fresh.SetMapIndex(key, value.Elem())
		}
		v.Set(fresh)
	}
}

func forStruct(t reflect.Type) Detacher {
	type field struct {
		offset uintptr
		detach Detacher
	}
	var fields []field
	for i := range t.NumField() {
		f := t.Field(i)
		if d := For(f.Type); d != nil {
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
