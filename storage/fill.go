package storage

// Invariant for unsafe: as in layout.go.

import "unsafe"

const (
	cacheLine = 64
	// streamBytes is the size of a fill that would not stay in the cache anyway.
	streamBytes = 8 << 20
)

// fill sets n values at dst, at least one, to the value at src.
func (l *Layout) fill(dst, src unsafe.Pointer, n int) {
	if l.plain != 0 && l.size <= 256 && l.size*uintptr(n) >= streamBytes {
		l.stream(dst, src, n)
		return
	}
	l.Copy(dst, src)
	// Doubling stops at a block that stays in the first-level cache.
	block := max(1, 8192/int(max(l.size, 1)))
	for done := 1; done < n; {
		step := min(done, n-done, block)
		l.copyN(unsafe.Add(dst, uintptr(done)*l.size), dst, step)
		done += step
	}
}

// stream is fill for very many plain values.
func (l *Layout) stream(dst, src unsafe.Pointer, n int) {
	// A block is a whole number both of values and of cache lines. Of the first
	// two, the one that starts on a line is repeated over the rest.
	all, block := bytesAt(dst, l.size*uintptr(n)), int(l.size)*cacheLine
	l.fill(dst, src, 2*cacheLine)
	start := int(-uintptr(dst) % cacheLine)
	pattern, rest := all[start:start+block], all[start+block:]
	whole := len(rest) / block * block
	repeatBlock(rest[:whole], pattern)
	copy(rest[whole:], pattern)
}
