package storage

// Invariant for unsafe: these functions are given values that hold no pointers
// and whose size is from minShort to maxShort.

import "unsafe"

// A short value is one that a few moves copy. A loop over columns of such
// values makes no call, so everything in it stays in registers.
const (
	minShort = 4
	maxShort = 128
)

func (l *Layout) short() bool { return l.plain >= minShort && l.plain <= maxShort }

func move[B any](dst, src unsafe.Pointer, at uintptr) {
	*(*B)(unsafe.Add(dst, at)) = *(*B)(unsafe.Add(src, at))
}

// copyShort copies a value in pieces, of which the last may overlap the one before.
func copyShort(dst, src unsafe.Pointer, size uintptr) {
	inlineLeaf(func() {
		switch {
		case size >= 16:
			move[bytes16](dst, src, 0)
			for at := size - 16; int(at) > 0; at -= 16 {
				move[bytes16](dst, src, at)
			}
		case size >= 8:
			move[bytes8](dst, src, 0)
			move[bytes8](dst, src, size-8)
		default:
			move[bytes4](dst, src, 0)
			move[bytes4](dst, src, size-4)
		}
	})
}

// storeShort is copyShort from a value just built on the stack. That was stored
// field by field, and a load wider than a field waits for the stores to retire.
func storeShort(dst, src unsafe.Pointer, size uintptr) {
	inlineLeaf(func() {
		if size >= 8 {
			move[bytes8](dst, src, 0)
			move[bytes8](dst, src, size-8)
			for at := size - 16; int(at) > 0; at -= 8 {
				move[bytes8](dst, src, at)
			}
		} else {
			move[bytes4](dst, src, 0)
			move[bytes4](dst, src, size-4)
		}
	})
}

// inlineMiddle and inlineLeaf are inline for use inside it: the compiler will
// not inline a function into itself.
func inlineMiddle(f func()) { f() }
func inlineLeaf(f func())   { f() }
