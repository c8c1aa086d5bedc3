package affine

import "unsafe"

// Invariants: a Local is ten float32 values with no padding and no pointers,
// and a run's locals points to len of them, side by side in one allocation.

const localSize = 40

var _ [localSize]byte = [unsafe.Sizeof(Local{})]byte{}

// A run is consecutive nodes whose live values are consecutive in memory.
type run struct {
	locals     *Local
	first, len uint32
}

func (r run) slice() []Local { return unsafe.Slice(r.locals, r.len) }

// extend adds local to the run if it comes next in memory. The caller knows
// that local shares an allocation with the value before it.
func (r *run) extend(local *Local) bool {
	if r.len == maxRun || uintptr(unsafe.Pointer(local))-uintptr(unsafe.Pointer(r.locals)) != uintptr(r.len)*localSize {
		return false
	}
	r.len++
	return true
}

// equals reports whether the run's live values have the bits of those in all.
func (r run) equals(all []Local) bool {
	return bytesOf(r.slice()) == bytesOf(all[r.first:r.first+r.len])
}

// EqualWords is slices.Equal, at the speed of comparing memory.
func EqualWords(a, b []uint32) bool { return bytesOf(a) == bytesOf(b) }

// bytesOf gives a string that must not outlive the next write to s.
func bytesOf[T Local | uint32](s []T) string {
	var element T
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

// same compares bits, so that a NaN equals itself.
func same(a, b *Local) bool {
	return *(*[localSize]byte)(unsafe.Pointer(a)) == *(*[localSize]byte)(unsafe.Pointer(b))
}

// differFrom makes sure that l and other are not the same.
func (l *Local) differFrom(other *Local) {
	*(*uint32)(unsafe.Pointer(l)) = ^*(*uint32)(unsafe.Pointer(other))
}
