package core

// Invariant for unsafe: a Pointer that travels with a Type is nil or the
// address of a value of that Type's Go type. Other files hold and convert
// Pointers under the same rule, and leave the arithmetic to this one. Only
// passes.go computes addresses itself, as numbers for a block.

import (
	"reflect"
	"unsafe"

	"github.com/muster/muster/internal/sparseindex"
)

// A Pointer is the address of a value whose type is known from elsewhere.
type Pointer = unsafe.Pointer

const wordSize = unsafe.Sizeof(uintptr(0))

// As returns p as a pointer to the T that it addresses.
func As[T any](p Pointer) *T { return (*T)(p) }

// Addr returns v as a Pointer.
func Addr[T any](v *T) Pointer { return Pointer(v) }

// SliceAt returns the n values at p, or nil if p is nil.
func SliceAt[T any](p Pointer, n int) []T {
	if p == nil {
		n = 0
	}
	// Not unsafe.Slice, whose checks cost more than a short chunk's loop.
	return *(*[]T)(Pointer(&struct {
		p        Pointer
		len, cap int
	}{p, n, n}))
}

// SizeOf returns the size of a T.
func SizeOf[T any]() uintptr { return unsafe.Sizeof(*(*T)(nil)) }

// Advance returns the address offset bytes after p, in the same block of memory.
// The compiler takes the result to be non-nil, even for a nil p and no offset. A
// row loop may advance an absent column all the same, because what it hands out
// is either that result or the column's base, of which the compiler knows nothing.
func Advance(p Pointer, offset uintptr) Pointer { return unsafe.Add(p, offset) }

func firstKey(keys []uint32) Pointer { return Pointer(unsafe.SliceData(keys)) }

func keyAt(keys Pointer, i int) uint32 { return *(*uint32)(unsafe.Add(keys, i*4)) }

// cellAt is element for the hottest of paths, with no dictionary to inline.
func cellAt(cells []keyCell, i uint) *keyCell {
	return (*keyCell)(unsafe.Add(Pointer(unsafe.SliceData(cells)), uintptr(i)*unsafe.Sizeof(keyCell{})))
}

// present is the address of every value of size zero.
var present = Pointer(new(uint64))

// A Key identifies a Go type. It is the address of the descriptor of a pointer to
// the type, which never moves, held as a number so that whatever contains it can stay on the stack.
type Key uintptr

// KeyFor returns the Key of T.
func KeyFor[T any]() Key {
	var p any = (*T)(nil)
	return Key(*(*Pointer)(Pointer(&p)))
}

// KeyOfElem returns the Key of T, given a *T.
func KeyOfElem(p any) Key { return *(*Key)(Pointer(&p)) }

// GoType returns the type that k identifies.
func (k Key) GoType() reflect.Type {
	var p any
	*(*Key)(Pointer(&p)) = k
	return reflect.TypeOf(p).Elem()
}

func keyOf(t reflect.Type) Key {
	pointer := reflect.PointerTo(t)
	return (*[2]Key)(Pointer(&pointer))[1]
}

// CodeOf returns the address of the machine code of a function that is not nil.
// All the closures of one function literal have the same.
func CodeOf[R any](f func(a, b R) int) uintptr { return **(**uintptr)(Pointer(&f)) }

// inline calls f. The compiler gives a function literal that is called once
// ten times the usual inlining budget, and does not count its body against the
// function around it, so wrapping a body in inline makes the whole inlinable.
func inline(f func()) { f() }

// inlineInner is inline for a function that is used inside another's literal,
// since the compiler does not inline a function into itself.
func inlineInner(f func()) { f() }

// pointerIn reads an address that a block holds as a number. The World keeps
// what it addresses alive for as long as the block's rows are valid.
func pointerIn(cell *uintptr) Pointer { return *(*Pointer)(Pointer(cell)) }

// head returns the start of t's sparse set.
func (t *Type) head() *sparseindex.Head { return (*sparseindex.Head)(Pointer(&t.set)) }

// cells returns the index of t's sparse set, which gives each slot's cell plus one.
func (t *Type) cells() sparseindex.Pages { return (*sparseindex.Head)(Pointer(&t.set)).Index.Pages() }

// element returns the address of s[i] for an i that is known to be in range.
func element[T any](s []T, i uint) *T {
	return (*T)(unsafe.Add(Pointer(unsafe.SliceData(s)), uintptr(i)*unsafe.Sizeof(s[0])))
}
