package deep

// Invariant for unsafe: an Equality, a comparer or a test is only called with the
// addresses of two values of the type that it was made for. It only reads them.

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/muster/muster/internal/typeinfo"
)

// An Equality reports whether the values at two addresses have the same content.
// It is safe for concurrent use.
//
//   - Numbers compare by their bits, so a NaN equals itself and 0 differs from -0.
//   - Unexported fields count. Padding and blank fields do not.
//   - Strings, slices and maps compare by content, and nil equals empty.
//   - Pointers, funcs, channels and interfaces compare by identity. Two interfaces
//     are also equal if they hold equal comparable values.
//   - A part with a method "Clone() T" compares by content through its pointers
//     and interfaces too, which may form cycles. Its funcs compare by their code.
//
// As with a [Detacher], a slice or map that contains itself needs a Clone method.
type Equality func(a, b unsafe.Pointer) bool

// EqualFor returns the Equality for t. It never returns nil.
func EqualFor(t reflect.Type) Equality {
	c := comparerFor(typeinfo.Of(t), detached)
	if c.isDense {
		size := c.size
		return func(a, b unsafe.Pointer) bool { return sameBytes(a, b, size) }
	}
	return func(a, b unsafe.Pointer) bool { return c.equal(a, b, nil) }
}

// Bitwise reports whether t has no pointers and no padding, so that two values
// are equal exactly if their bytes are.
func Bitwise(t reflect.Type) bool {
	info := typeinfo.Of(t)
	return !info.HasPointers && comparerFor(info, detached).isDense
}

// A copying is how a Detacher's copy came by a part, which decides how it compares.
type copying uint8

const (
	assigned copying = iota // Map keys and what interfaces hold share all that they refer to.
	detached                // The part has slices and maps of its own.
	cloned                  // The part is inside a Clone method's result, and may share nothing.
)

// A comparer is the compiled comparison of one type: the ranges that compare as
// bytes, with neighbours merged, and a test for each part that does not.
type comparer struct {
	size    uintptr
	spans   []span
	steps   []step
	isDense bool // All the bytes count, and nothing else does.
}

type span struct{ offset, size uintptr }

type step struct {
	offset uintptr
	test   test
}

// A test compares two values. The trail is nil until a cycle becomes possible.
type test func(a, b unsafe.Pointer, tr *trail) bool

type comparerKey struct {
	t   *typeinfo.Type
	how copying
}

var comparers sync.Map // comparerKey to *comparer

func comparerFor(t *typeinfo.Type, how copying) *comparer {
	known, ok := comparers.Load(comparerKey{t, how})
	if !ok {
		c := &comparer{size: t.Size}
		c.add(t, 0, how)
		c.isDense = t.Size == 0 || len(c.spans) == 1 && c.spans[0].size == t.Size
		known, _ = comparers.LoadOrStore(comparerKey{t, how}, c)
	}
	return known.(*comparer)
}

// comparerLater puts off looking at t, which may contain the type being compiled.
func comparerLater(t *typeinfo.Type, how copying) func() *comparer {
	return sync.OnceValue(func() *comparer { return comparerFor(t, how) })
}

// add extends c with a part of type t at an offset.
func (c *comparer) add(t *typeinfo.Type, at uintptr, how copying) {
	if t.Clone != nil && how == detached {
		how = cloned
	}
	switch {
	case t.Size == 0:
	case t.Kind == reflect.Struct:
		for _, f := range t.Fields {
			if !f.IsBlank() {
				c.add(f.Type, at+f.Offset, how)
			}
		}
	case t.Kind == reflect.Array:
		if elem := comparerFor(t.Elem(), how); elem.isDense {
			c.addSpan(at, t.Size)
		} else {
			c.steps = append(c.steps, step{at, func(a, b unsafe.Pointer, tr *trail) bool { return elem.equalN(a, b, t.Len, tr) }})
		}
	default:
		if test := referenceTest(t, how); test != nil {
			c.steps = append(c.steps, step{at, test})
		} else {
			c.addSpan(at, t.Size)
		}
	}
}

func (c *comparer) addSpan(at, size uintptr) {
	if last := len(c.spans) - 1; last >= 0 && c.spans[last].offset+c.spans[last].size == at {
		c.spans[last].size += size
	} else {
		c.spans = append(c.spans, span{at, size})
	}
}

func (c *comparer) equal(a, b unsafe.Pointer, tr *trail) bool {
	for _, s := range c.spans {
		if !sameBytes(unsafe.Add(a, s.offset), unsafe.Add(b, s.offset), s.size) {
			return false
		}
	}
	for _, s := range c.steps {
		if !s.test(unsafe.Add(a, s.offset), unsafe.Add(b, s.offset), tr) {
			return false
		}
	}
	return true
}

// equalN compares two runs of n values.
func (c *comparer) equalN(a, b unsafe.Pointer, n int, tr *trail) bool {
	if c.isDense {
		return sameBytes(a, b, uintptr(n)*c.size)
	}
	for i := range uintptr(n) {
		if !c.equal(unsafe.Add(a, i*c.size), unsafe.Add(b, i*c.size), tr) {
			return false
		}
	}
	return true
}

func sameBytes(a, b unsafe.Pointer, n uintptr) bool {
	return unsafe.String((*byte)(a), n) == unsafe.String((*byte)(b), n)
}
