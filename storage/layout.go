package storage

// Invariant for unsafe: memory for a Layout is always allocated as its Go
// type, so the collector scans it, and every word that can hold a pointer is
// written as a pointer, so the write barrier sees it.

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/muster/muster/internal/typeinfo"
)

// A Layout is the size of a Go type and the places where it holds pointers.
type Layout struct {
	size     uintptr
	plain    uintptr // size, or 0 if the type holds pointers
	pointers []uintptr
	typ      reflect.Type
}

// nothing is the address of every value of size zero.
var nothing uint64

// LayoutOf returns the Layout of t.
func LayoutOf(t reflect.Type) *Layout {
	l := &Layout{typ: t, size: t.Size(), pointers: typeinfo.Of(t).PointerOffsets()}
	if l.pointers == nil {
		l.plain = l.size
	}
	return l
}

// Size returns the size of one value in bytes.
func (l *Layout) Size() uintptr { return l.size }

// alloc returns n zero values. It never returns nil.
func (l *Layout) alloc(n int) unsafe.Pointer {
	switch {
	case l.size == 0 || n == 0:
		return unsafe.Pointer(&nothing)
	case l.pointers == nil:
		words := (uint64(l.size)*uint64(n) + 7) / 8
		return unsafe.Pointer(unsafe.SliceData(make([]uint64, words)))
	}
	return reflect.MakeSlice(reflect.SliceOf(l.typ), n, n).UnsafePointer()
}

// columnsMade spreads the addresses that allocColumn returns.
var columnsMade atomic.Uint32

// allocColumn is alloc for a column. Large blocks all start on a page, where
// the same row of every column would compete for one set of the cache, and a
// load from one would wait for a store to another. So each starts a different
// number of cache lines into its block.
func (l *Layout) allocColumn(n int) unsafe.Pointer {
	const page = 4096
	if uint64(l.size)*uint64(n) < page {
		return l.alloc(n)
	}
	skip := uintptr(columnsMade.Add(1)) % 32 * cacheLine
	if l.pointers != nil {
		skip -= skip % l.size
	}
	return unsafe.Add(l.alloc(n+int((skip+l.size-1)/l.size)), skip)
}

// Blocks of bytes that the compiler copies without a call.
type (
	bytes4  struct{ B [4]byte }
	bytes8  struct{ B [8]byte }
	bytes12 struct{ B [12]byte }
	bytes16 struct{ B [16]byte }
	bytes24 struct{ B [24]byte }
	bytes32 struct{ B [32]byte }
)

// Copy assigns the value at src to the value at dst.
func (l *Layout) Copy(dst, src unsafe.Pointer) {
	switch l.plain {
	case 4:
		*(*bytes4)(dst) = *(*bytes4)(src)
	case 8:
		*(*bytes8)(dst) = *(*bytes8)(src)
	case 12:
		*(*bytes12)(dst) = *(*bytes12)(src)
	case 16:
		*(*bytes16)(dst) = *(*bytes16)(src)
	case 24:
		*(*bytes24)(dst) = *(*bytes24)(src)
	case 32:
		*(*bytes32)(dst) = *(*bytes32)(src)
	default:
		// The pointers go first, through the barrier. The byte copy then
		// writes them again unchanged.
		for _, off := range l.pointers {
			*(*unsafe.Pointer)(unsafe.Add(dst, off)) = *(*unsafe.Pointer)(unsafe.Add(src, off))
		}
		copy(bytesAt(dst, l.size), bytesAt(src, l.size))
	}
}

// copyN copies n values between ranges that do not overlap.
func (l *Layout) copyN(dst, src unsafe.Pointer, n int) {
	total := l.size * uintptr(n)
	for at := uintptr(0); l.pointers != nil && at < total; at += l.size {
		for _, off := range l.pointers {
			*(*unsafe.Pointer)(unsafe.Add(dst, at+off)) = *(*unsafe.Pointer)(unsafe.Add(src, at+off))
		}
	}
	copy(bytesAt(dst, total), bytesAt(src, total))
}

// release zeroes n values that hold pointers, so that what they refer to can
// be collected. Plain values are left, since every cell is written before use.
func (l *Layout) release(p unsafe.Pointer, n int) {
	if l.pointers != nil {
		l.zero(p, n)
	}
}

func (l *Layout) zero(p unsafe.Pointer, n int) {
	total := l.size * uintptr(n)
	for at := uintptr(0); at < total; at += l.size {
		for _, off := range l.pointers {
			*(*unsafe.Pointer)(unsafe.Add(p, at+off)) = nil
		}
	}
	clear(bytesAt(p, total))
}

func bytesAt(p unsafe.Pointer, n uintptr) []byte { return unsafe.Slice((*byte)(p), n) }

// inline calls f. The compiler gives a function literal that is called once
// ten times the usual inlining budget, and does not count its body against the
// function around it, so wrapping a body in inline makes the whole inlinable.
func inline(f func()) { f() }
