// Package sparseindex is the part of a storage.SparseSet that finds a value. It is
// a package of its own so that the engine can probe many keys in one tight loop.
package sparseindex

// Invariant for unsafe: as stated at Head.Values.

import (
	"slices"
	"unsafe"
)

const (
	pageShift = 10
	pageCells = 1 << pageShift
)

type page = [pageCells]uint32

// blank stands in for every page that has no entry. It is never written.
var blank = new(page)

// An Index gives a number for each key, which is 0 for a key that is absent.
// It has memory only for the pages that were written. The zero value is empty.
//
//	pages  [ . . 2 . ] [ blank ] [ 1 . . 3 ]
type Index struct {
	pages Pages
	solid int // No page before this one is blank.
}

// A Head is the start of a storage.SparseSet.
type Head struct {
	Index Index // It gives each key's cell plus one.
	// Values is the pages of the values. Each has ValueCells cells, if a value is
	// no larger than SmallValue.
	Values []unsafe.Pointer
}

// These give the pages of small values.
const (
	ValueCells = 256
	SmallValue = 256
)

// Small returns the address of the value in a cell, given its size, which is at
// most SmallValue.
func Small(values []unsafe.Pointer, cell uint32, size uintptr) unsafe.Pointer {
	return unsafe.Add(values[cell/ValueCells], uintptr(cell%ValueCells)*size)
}

// Pages is an Index for reading, small enough for a loop to keep in registers.
// It is good until the Index next gains a page.
type Pages []*page

// Pages returns x for reading.
func (x *Index) Pages() Pages { return x.pages }

// Get returns the number for a key.
func (p Pages) Get(key uint32) uint32 {
	if i := uint(key >> pageShift); i < uint(len(p)) {
		return p[i][key%pageCells]
	}
	return 0
}

// Covers reports whether Entry may be called for a key.
func (x *Index) Covers(key uint32) bool {
	i := uint(key >> pageShift)
	return i < uint(len(x.pages)) && x.pages[i] != blank
}

// Cover gives memory to a key's page.
func (x *Index) Cover(key uint32) {
	for len(x.pages) <= int(key>>pageShift) {
		x.pages = append(x.pages, blank)
	}
	if !x.Covers(key) {
		x.pages[key>>pageShift] = new(page)
	}
}

// Entry returns the address of the number for a key that is covered.
func (x *Index) Entry(key uint32) *uint32 { return &x.pages[key>>pageShift][key%pageCells] }

// Reserve covers every key below n.
func (x *Index) Reserve(n int) {
	for ; x.solid < int((uint(n)+pageCells-1)>>pageShift); x.solid++ {
		x.Cover(uint32(x.solid) << pageShift)
	}
}

// ClearCost returns about how many single entries could be zeroed in the time
// that Clear takes.
func (x *Index) ClearCost() int { return len(x.pages) * pageCells / 16 }

// Bytes returns the size of the pages that have memory.
func (x *Index) Bytes() (n int) {
	for _, p := range x.pages {
		if p != blank {
			n += 4 * pageCells
		}
	}
	return n
}

// Clear makes every key absent, and keeps the memory.
func (x *Index) Clear() {
	for _, p := range x.pages {
		if p != blank {
			clear(p[:])
		}
	}
}

// Shrink frees the pages that have no entry.
func (x *Index) Shrink() {
	used := 0
	for i, p := range x.pages {
		if p != blank && slices.Max(p[:]) != 0 {
			used = i + 1
		} else {
			x.pages[i] = blank
		}
	}
	x.pages, x.solid = append(Pages(nil), x.pages[:used]...), 0
}

// CopyFrom gives x, in which every key is absent, the entries of src.
func (x *Index) CopyFrom(src *Index) {
	for i, p := range src.pages {
		if p != blank {
			x.Cover(uint32(i) << pageShift)
			*x.pages[i] = *p
		}
	}
}
