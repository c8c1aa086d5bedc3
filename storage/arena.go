package storage

// Invariant for unsafe: every page has room for pageCells values, and cells
// past Len hold no pointers.

import "unsafe"

const (
	pageShift = 8
	pageCells = 1 << pageShift
)

// An Arena is a list of values kept in pages, so that appending moves none.
type Arena struct {
	n      int
	size   uintptr
	pages  []unsafe.Pointer
	layout *Layout
}

// NewArena returns an empty Arena of values with layout l.
func NewArena(l *Layout) Arena { return Arena{layout: l, size: l.size} }

// Len returns the number of cells.
func (a *Arena) Len() int { return a.n }

// At returns the address of a cell.
func (a *Arena) At(cell int) unsafe.Pointer {
	return unsafe.Add(a.pages[cell>>pageShift], uintptr(cell&(pageCells-1))*a.size)
}

// Append adds a cell, which the caller must write, and returns its number.
func (a *Arena) Append() int {
	if a.n>>pageShift == len(a.pages) {
		a.grow()
	}
	a.n++
	return a.n - 1
}

//go:noinline
func (a *Arena) grow() { a.reserve(a.n + max(1, a.n/2)) }

// reserve makes room for n cells in all.
func (a *Arena) reserve(n int) {
	for len(a.pages)*pageCells < n {
		a.pages = append(a.pages, a.layout.alloc(pageCells))
	}
}

// Clear removes every cell and keeps the memory.
func (a *Arena) Clear() {
	for cell := 0; cell < a.n; cell += pageCells {
		a.layout.release(a.At(cell), min(pageCells, a.n-cell))
	}
	a.n = 0
}

// shrink frees the pages that hold no cell.
func (a *Arena) shrink() {
	a.pages = append([]unsafe.Pointer(nil), a.pages[:pagesFor(a.n)]...)
}

// CopyFrom makes a a copy of src, which must have the same layout.
func (a *Arena) CopyFrom(src *Arena) {
	mustMatch(&column{layout: a.layout}, &column{layout: src.layout})
	a.Clear()
	a.reserve(src.n)
	a.n = src.n
	for cell := 0; cell < a.n; cell += pageCells {
		a.layout.copyN(a.At(cell), src.At(cell), min(pageCells, a.n-cell))
	}
}

func pagesFor(cells int) int { return (cells + pageCells - 1) >> pageShift }
