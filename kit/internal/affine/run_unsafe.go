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

// extend adds as many values to the run as fit, if they come next in memory, and returns
// their number. The caller knows that they share an allocation with the value before them.
func (r *run) extend(values []Local) int {
	if uintptr(unsafe.Pointer(&values[0]))-uintptr(unsafe.Pointer(r.locals)) != uintptr(r.len)*localSize {
		return 0
	}
	n := min(len(values), maxRun-int(r.len))
	r.len += uint32(n)
	return n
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
