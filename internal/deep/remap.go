package deep

// Invariant for unsafe: a remapper is only called with the address of a value of
// the type that it was made for.

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/typeinfo"
)

// Remap replaces each entity in the value at p with what follow returns for it:
// in fields, arrays, slices, and the keys and elements of maps. It follows no
// pointer or interface. A slice or map in which something changes is replaced
// with a copy, so whatever shares it is not affected.
func Remap(t reflect.Type, p unsafe.Pointer, follow func(entity.ID) entity.ID) {
	if r := remapperFor(typeinfo.Of(t)); r != nil {
		r(p, &remapping{follow: follow})
	}
}

// A remapper does Remap for one type, and reports whether it changed anything.
// It is nil for a type that holds no entity.
type remapper func(p unsafe.Pointer, m *remapping) bool

type remapping struct {
	follow func(entity.ID) entity.ID
	around map[visit]bool // The present value lies inside these slices and maps.
}

var remappers sync.Map // *typeinfo.Type to remapper

func remapperFor(t *typeinfo.Type) remapper {
	r, ok := remappers.Load(t)
	if !ok {
		r, _ = remappers.LoadOrStore(t, newRemapper(t))
	}
	return r.(remapper)
}

func newRemapper(t *typeinfo.Type) remapper {
	switch {
	case t.IsEntity:
		return func(p unsafe.Pointer, m *remapping) bool {
			id, old := (*entity.ID)(p), *(*entity.ID)(p)
			*id = m.follow(old)
			return *id != old
		}
	case !t.Holds(func(part *typeinfo.Type) bool { return part.IsEntity }):
		return nil
	case t.Kind == reflect.Struct:
		return remapFields(t)
	case t.Kind == reflect.Array:
		return func(p unsafe.Pointer, m *remapping) bool { return remapElements(t, p, t.Len, m) }
	case t.Kind == reflect.Slice:
		return onceOnPath(t, remapSlice)
	}
	return onceOnPath(t, remapMap)
}

func remapFields(t *typeinfo.Type) remapper {
	parts := make([]remapper, len(t.Fields))
	for i, f := range t.Fields {
		parts[i] = remapperFor(f.Type)
	}
	return func(p unsafe.Pointer, m *remapping) (changed bool) {
		for i, part := range parts {
			changed = part != nil && part(unsafe.Add(p, t.Fields[i].Offset), m) || changed
		}
		return changed
	}
}

func remapElements(t *typeinfo.Type, p unsafe.Pointer, n int, m *remapping) (changed bool) {
	elem := remapperFor(t.Elem())
	for i := range uintptr(n) {
		changed = elem(unsafe.Add(p, i*t.Elem().Size), m) || changed
	}
	return changed
}

// onceOnPath makes the remapper of a slice or a map, which leaves one alone where
// it lies inside itself. The function is given a value that is not empty, and
// returns its copy.
func onceOnPath(t *typeinfo.Type, remap func(*typeinfo.Type, reflect.Value, *remapping) (reflect.Value, bool)) remapper {
	cycles := t.CanCycle()
	return func(p unsafe.Pointer, m *remapping) bool {
		v := valueAt(t, p)
		here := visit{t: t, a: v.UnsafePointer(), length: v.Len()}
		if v.Len() == 0 || m.around[here] {
			return false
		}
		if cycles {
			if m.around == nil {
				m.around = map[visit]bool{}
			}
			m.around[here] = true
			defer delete(m.around, here)
		}
		fresh, changed := remap(t, v, m)
		if changed {
			v.Set(fresh)
		}
		return changed
	}
}

func remapSlice(t *typeinfo.Type, v reflect.Value, m *remapping) (reflect.Value, bool) {
	fresh := reflect.MakeSlice(t.Go, v.Len(), v.Len())
	reflect.Copy(fresh, v)
	return fresh, remapElements(t, fresh.UnsafePointer(), v.Len(), m)
}

func remapMap(t *typeinfo.Type, v reflect.Value, m *remapping) (fresh reflect.Value, changed bool) {
	fresh = reflect.MakeMapWithSize(t.Go, v.Len())
	key, value := reflect.New(t.Go.Key()), reflect.New(t.Go.Elem())
	inKey, inValue := remapperFor(t.Key()), remapperFor(t.Elem())
	for it := v.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		changed = inKey != nil && inKey(key.UnsafePointer(), m) || changed
		changed = inValue != nil && inValue(value.UnsafePointer(), m) || changed
		fresh.SetMapIndex(key.Elem(), value.Elem())
	}
	return fresh, changed
}
