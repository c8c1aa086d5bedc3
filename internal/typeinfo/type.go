package typeinfo

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/entity"
)

// A Type describes a Go type. There is one for each, so they compare with ==.
// It is safe for concurrent use, and callers must change no part of it.
type Type struct {
	Go   reflect.Type
	Kind reflect.Kind
	Size uintptr
	Len  int // Len is the length of an array.

	// Fields holds every field of a struct, in order, blank and unexported ones too.
	Fields []Field
	// IsEntity is set for registry.Entity and for every type defined from it. A
	// struct that embeds an entity, or that only looks like one, is not an entity.
	IsEntity bool
	// HasPointers is set if the garbage collector has to scan a value.
	HasPointers bool
	// Clone is the type's method "Clone() T", or nil if it has none.
	Clone *CloneMethod

	methods  Methods
	elem     atomic.Pointer[Type]
	pointers struct {
		once    sync.Once
		offsets []uintptr
	}
}

var described sync.Map // reflect.Type to *Type

// Of returns the description of t.
func Of(t reflect.Type) *Type {
	known, ok := described.Load(t)
	if !ok {
		known, _ = described.LoadOrStore(t, describe(t))
	}
	return known.(*Type)
}

func describe(goType reflect.Type) *Type {
	t := &Type{Go: goType, Kind: goType.Kind(), Size: goType.Size()}
	t.Clone, t.methods = cloneMethodOf(goType), methodsOf(goType)
	switch t.Kind {
	case reflect.Struct:
		// An ID's fields are unexported, so no struct declared elsewhere converts to it.
		t.IsEntity = goType.ConvertibleTo(reflect.TypeFor[entity.ID]())
		for f := range goType.Fields() {
			field := describeField(f)
			t.Fields = append(t.Fields, field)
			t.HasPointers = t.HasPointers || field.Type.HasPointers
		}
	case reflect.Array:
		t.Len = goType.Len()
		t.HasPointers = t.Len > 0 && t.Elem().HasPointers
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func,
		reflect.String, reflect.Slice, reflect.Interface:
		t.HasPointers = true
	}
	return t
}

// Elem returns the element type of an array, slice, map, pointer or channel. It
// panics for any other kind.
func (t *Type) Elem() *Type {
	elem := t.elem.Load()
	if elem == nil {
		elem = Of(t.Go.Elem())
		t.elem.Store(elem)
	}
	return elem
}

// Key returns the key type of a map. It panics for any other kind.
func (t *Type) Key() *Type { return Of(t.Go.Key()) }

// PointerOffsets returns the offset of each word of a value that can hold a
// pointer, in ascending order, or nil if there is none.
func (t *Type) PointerOffsets() []uintptr {
	t.pointers.once.Do(func() { t.pointers.offsets = t.appendPointers(nil, 0) })
	return t.pointers.offsets
}

func (t *Type) appendPointers(list []uintptr, at uintptr) []uintptr {
	switch {
	case !t.HasPointers:
	case t.Kind == reflect.Struct:
		for _, f := range t.Fields {
			list = f.Type.appendPointers(list, at+f.Offset)
		}
	case t.Kind == reflect.Array:
		for i := range uintptr(t.Len) {
			list = t.Elem().appendPointers(list, at+i*t.Elem().Size)
		}
	case t.Kind == reflect.Interface:
		list = append(list, at, at+t.Size/2)
	default:
		list = append(list, at)
	}
	return list
}
