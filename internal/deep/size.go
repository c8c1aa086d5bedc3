package deep

import (
	"reflect"

	"github.com/muster/muster/internal/typeinfo"
)

// Size returns about how many bytes a [Detacher] allocates for v, which is
// addressable. To see what a Clone method copies, it calls it.
func Size(v reflect.Value) (n int) {
	t := typeinfo.Of(v.Type())
	switch {
	case For(t.Go) == nil:
	case t.Clone != nil:
		original, clone := valueAt(t, v.Addr().UnsafePointer()), reflect.New(t.Go).Elem()
		clone.Set(original)
		t.Clone.Replace(clone)
		n = copies{}.size(clone, original)
	case t.Kind == reflect.Struct:
		for _, f := range t.Fields {
			n += Size(v.Field(f.Index))
		}
	case t.Kind == reflect.Map:
		n = mapSize(v)
		if For(t.Go.Elem()) != nil {
			value := reflect.New(t.Go.Elem()).Elem()
			for it := valueAt(t, v.Addr().UnsafePointer()).MapRange(); it.Next(); {
				value.SetIterValue(it)
				n += Size(value)
			}
		}
	default:
		if t.Kind == reflect.Slice {
			n = v.Len() * int(t.Elem().Size)
		}
		if For(t.Go.Elem()) != nil {
			for i := range v.Len() {
				n += Size(v.Index(i))
			}
		}
	}
	return n
}

// mapSize allows for a map's header, its least size and its empty cells.
func mapSize(m reflect.Value) int {
	if m.IsNil() {
		return 0
	}
	return 48 + max(2*m.Len(), 8)*int(m.Type().Key().Size()+m.Type().Elem().Size()+1)
}

// copies is the addresses in a clone that have been counted.
type copies map[uintptr]bool

// size returns the bytes behind a clone that it does not share with its original.
// It leaves out a part that has no counterpart there, which may lead anywhere.
func (seen copies) size(clone, original reflect.Value) (n int) {
	if !clone.IsValid() || !original.IsValid() || clone.Type() != original.Type() || Bitwise(clone.Type()) {
		return 0
	}
	switch clone.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if clone.IsNil() || clone.Pointer() == original.Pointer() || seen[clone.Pointer()] {
			return 0
		}
		seen[clone.Pointer()] = true
	default:
	}
	switch t := clone.Type(); clone.Kind() {
	case reflect.Pointer:
		n = int(t.Elem().Size())
		fallthrough
	case reflect.Interface:
		n += seen.size(clone.Elem(), original.Elem())
	case reflect.Slice:
		n = clone.Cap() * int(t.Elem().Size())
		fallthrough
	case reflect.Array:
		if typeinfo.Of(t.Elem()).PointerOffsets() != nil {
			for i := range min(clone.Len(), original.Len()) {
				n += seen.size(clone.Index(i), original.Index(i))
			}
		}
	case reflect.Map:
		n = mapSize(clone)
		if typeinfo.Of(t.Elem()).PointerOffsets() != nil {
			for key, value := range clone.Seq2() {
				n += seen.size(value, original.MapIndex(key))
			}
		}
	case reflect.Struct:
		for i := range clone.NumField() {
			n += seen.size(clone.Field(i), original.Field(i))
		}
	default:
	}
	return n
}
