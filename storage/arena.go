package storage

// Invariant for unsafe: every page has room for 1<<shift values, and cells
// past Len hold no pointers.

import (
	"unsafe"

	"github.com/muster/muster/internal/sparseindex"
)

// A page has pageCells cells, or fewer if that would be over pageBytes.
const (
	pageShift = 8
	pageCells = sparseindex.ValueCells
	pageBytes = pageCells * sparseindex.SmallValue
)

// An Arena is a list of values kept in pages, so that appending moves none.
type Arena struct {
	n      int
	size   uintptr
	shift  uint8
	mask   int
	pages  []unsafe.Pointer
	layout *Layout
}

// NewArena returns an empty Arena of values with layout l.
func NewArena(l *Layout) Arena {
	shift := uint8(pageShift)
	for shift > 0 && l.size > pageBytes>>shift {
		shift--
	}
	return Arena{layout: l, size: l.size, shift: shift, mask: 1<<shift - 1}
}

// room returns the number of cells that there is memory for.
func (a *Arena) room() int { return len(a.pages) << (a.shift & 15) }

// Len returns the number of cells.
func (a *Arena) Len() int { return a.n }

// At returns the address of a cell.
func (a *Arena) At(cell int) unsafe.Pointer {
	return unsafe.Add(a.pages[cell>>(a.shift&15)], uintptr(cell&a.mask)*a.size)
}

// Append adds a cell, which the caller must write, and returns its number.
func (a *Arena) Append() int {
	if a.n == a.room() {
		a.grow()
	}
	a.n++
	return a.n - 1
}

//go:noinline
func (a *Arena) grow() { a.reserve(a.n + max(1, a.n/2)) }

// reserve makes room for n cells in all.
func (a *Arena) reserve(n int) {
	for a.room() < n {
		a.pages = append(a.pages, a.layout.alloc(a.mask+1))
	}
}

// Clear removes every cell and keeps the memory.
func (a *Arena) Clear() {
	for cell := 0; cell < a.n; cell += a.mask + 1 {
		a.layout.release(a.At(cell), min(a.mask+1, a.n-cell))
	}
	a.n = 0
}

// shrink frees the pages that hold no cell.
func (a *Arena) shrink() {
	a.pages = append([]unsafe.Pointer(nil), a.pages[:(a.n+a.mask)>>a.shift]...)
}

// CopyFrom makes a a copy of src, which must have the same layout.
func (a *Arena) CopyFrom(src *Arena) {
	mustMatch(&column{layout: a.layout}, &column{layout: src.layout})
	a.Clear()
	a.reserve(src.n)
	a.n = src.n
	for cell := 0; cell < a.n; cell += a.mask + 1 {
		a.layout.copyN(a.At(cell), src.At(cell), min(a.mask+1, a.n-cell))
	}
}
