package deep

// Invariant for unsafe: a test is only called with the addresses of two values of
// the type that it was made for. A pointer, a map and a func are one word, a slice
// starts with its address and its length, and an interface is two words.

import (
	"reflect"
	"unsafe"

	"github.com/muster/muster/internal/typeinfo"
)

// referenceTest returns the test for a type that is neither a struct nor an
// array, or nil if its bytes are all that counts.
func referenceTest(t *typeinfo.Type, how copying) test {
	switch {
	case t.Kind == reflect.String:
		return func(a, b unsafe.Pointer, _ *trail) bool { return *(*string)(a) == *(*string)(b) }
	case t.Kind == reflect.Interface:
		return interfaceTest(t, how)
	case how == assigned:
		return nil
	case t.Kind == reflect.Slice:
		return stopAtCycles(t, how, sliceTest(t, how))
	case t.Kind == reflect.Map:
		return stopAtCycles(t, how, mapTest(t, how))
	case t.Kind == reflect.Pointer && how == cloned:
		return stopAtCycles(t, how, pointerTest(t))
	case t.Kind == reflect.Func && how == cloned:
		// A Clone method may bind a new closure to the copy.
		return func(a, b unsafe.Pointer, _ *trail) bool { return valueAt(t, a).Pointer() == valueAt(t, b).Pointer() }
	}
	return nil
}

// target returns the address that the pointer, slice or map at p holds.
func target(p unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(p) }

func sliceLen(p unsafe.Pointer) int { return len(*(*[]struct{})(p)) }

func sliceTest(t *typeinfo.Type, how copying) test {
	elem := comparerLater(t.Elem(), how)
	return func(a, b unsafe.Pointer, tr *trail) bool {
		x, y, n := target(a), target(b), sliceLen(a)
		return n == sliceLen(b) && (n == 0 || x == y || elem().equalN(x, y, n, tr))
	}
}

func pointerTest(t *typeinfo.Type) test {
	elem := comparerLater(t.Elem(), cloned)
	return func(a, b unsafe.Pointer, tr *trail) bool {
		x, y := target(a), target(b)
		return x == y || x != nil && y != nil && elem().equal(x, y, tr)
	}
}

func interfaceTest(t *typeinfo.Type, how copying) test {
	if how == detached {
		how = assigned
	}
	return func(a, b unsafe.Pointer, tr *trail) bool {
		if sameBytes(a, b, t.Size) {
			return true
		}
		x, y := valueAt(t, a).Elem(), valueAt(t, b).Elem()
		if !x.IsValid() || !y.IsValid() || x.Type() != y.Type() {
			return !x.IsValid() && !y.IsValid()
		}
		held := comparerFor(typeinfo.Of(x.Type()), how)
		if x.Kind() == reflect.Pointer { // A pointer is the interface's second word.
			return held.equal(unsafe.Add(a, t.Size/2), unsafe.Add(b, t.Size/2), tr)
		}
		return held.equal(addressOfCopy(x), addressOfCopy(y), tr)
	}
}

func addressOfCopy(v reflect.Value) unsafe.Pointer {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.UnsafePointer()
}

// stopAtCycles makes the test of a pointer, slice or map take a pair that it has
// met before to be equal. If they are not, the first meeting finds that out.
func stopAtCycles(t *typeinfo.Type, how copying, inner test) test {
	if how != cloned || !t.CanCycle() {
		return inner
	}
	return func(a, b unsafe.Pointer, tr *trail) bool {
		v := visit{t: t, a: target(a), b: target(b)}
		if v.a == v.b || v.a == nil || v.b == nil {
			return inner(a, b, tr)
		}
		if t.Kind == reflect.Slice {
			if v.length = sliceLen(a); v.length != sliceLen(b) {
				return false
			}
		}
		if tr == nil {
			tr = newTrail()
			defer tr.release()
		}
		return !tr.add(v) || inner(a, b, tr)
	}
}
