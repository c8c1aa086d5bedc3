package storage

// Invariant for unsafe: as in arena.go. Cell i of keys goes with cell i of
// values, and the index names a cell exactly when that cell holds the key.

import (
	"unsafe"

	"github.com/muster/muster/internal/sparseindex"
)

// Hole is the bit that marks a vacated cell in [SparseSet.Keys]. Keys are
// less than Hole.
const Hole = 1 << 31

// A SparseSet maps integer keys to values. Look-up, insertion and deletion
// take constant time, and the values are packed for iteration.
//
//	index  [ . . 2 . ] [ ... ] [ 1 . . 3 ]   by key, paged: the cell plus one
//	keys   [ 8 | 2 | 11 ]                    by cell, paged
//	values [ v | v | v  ]
//
// Only [SparseSet.Delete] and [SparseSet.Plug] move a value.
type SparseSet struct {
	head   sparseindex.Head // It comes first, where the engine reads it.
	keys   []*[pageCells]uint32
	values Arena
	holes  int
}

// NewSparseSet returns an empty set of values with layout l.
func NewSparseSet(l *Layout) SparseSet { return SparseSet{values: NewArena(l)} }

// Len returns the number of keys.
func (s *SparseSet) Len() int { return s.values.n - s.holes }

// Cells returns the number of cells, holes included.
func (s *SparseSet) Cells() int { return s.values.n }

// Find returns the cell that holds key, or -1.
func (s *SparseSet) Find(key uint32) int { return int(s.head.Index.Pages().Get(key)) - 1 }

// At returns the address of the value in a cell.
func (s *SparseSet) At(cell int) unsafe.Pointer { return s.values.At(cell) }

// Keys returns the keys from cell to the end of its page, whose values are
// next to each other in memory. The slice is the set's own.
func (s *SparseSet) Keys(cell int) []uint32 {
	first := cell &^ (pageCells - 1)
	return s.keys[cell>>pageShift][cell-first : min((cell|s.values.mask)+1, s.values.n)-first]
}

func (s *SparseSet) key(cell int) *uint32 { return &s.keys[cell>>pageShift][cell&(pageCells-1)] }

func (s *SparseSet) entry(key uint32) *uint32 { return s.head.Index.Entry(key) }

// Insert adds key and returns the address of its value, which the caller must
// write. It returns nil if the key is there already.
func (s *SparseSet) Insert(key uint32) (value unsafe.Pointer) {
	inline(func() {
		cell := s.values.n
		if !s.head.Index.Covers(key) || cell == s.values.room() {
			s.grow(key)
		}
		if e := s.entry(key); *e == 0 {
			*e = uint32(cell + 1)
			*s.key(cell) = key
			s.values.n = cell + 1
			value = s.values.At(cell)
		}
	})
	return value
}

func (s *SparseSet) grow(key uint32) {
	s.head.Index.Cover(key)
	s.Reserve(s.values.n+1, 0)
}

// Reserve makes room for n cells in all, and for every key below keys.
func (s *SparseSet) Reserve(n, keys int) {
	s.values.reserve(n)
	s.head.Values = s.values.pages
	for len(s.keys) < pagesFor(s.values.room()) {
		s.keys = append(s.keys, new([pageCells]uint32))
	}
	s.head.Index.Reserve(max(keys, 0))
}

// Delete removes key by moving the last value into its cell, and reports
// whether it was there. The set must have no holes.
func (s *SparseSet) Delete(key uint32) bool {
	cell := s.Find(key)
	if cell < 0 {
		return false
	}
	s.moveLast(cell)
	*s.entry(key) = 0
	return true
}

func (s *SparseSet) moveLast(cell int) {
	inline(func() {
		last := s.values.n - 1
		s.values.n = last
		key := *s.key(last)
		*s.key(cell) = key
		*s.entry(key) = uint32(cell + 1)
		switch l, to, from := s.values.layout, s.At(cell), s.At(last); {
		case l.plain == 16:
			move[bytes16](to, from)
		case l.size != 0:
			l.Copy(to, from)
			l.release(from, 1)
		}
	})
}

// Vacate removes the key in a cell without moving anything. The cell keeps its
// value, and its key reads Hole|note until [SparseSet.Plug].
func (s *SparseSet) Vacate(cell int, note uint32) {
	k := s.key(cell)
	*s.entry(*k) = 0
	*k = Hole | note
	s.holes++
}

// Plug closes the hole in a cell with the last value. Once it has been called
// for every vacated cell, in any order, the set has no holes.
func (s *SparseSet) Plug(cell int) {
	for s.values.n > cell && *s.key(s.values.n - 1)&Hole != 0 {
		s.values.n--
		s.holes--
		s.values.layout.release(s.At(s.values.n), 1)
	}
	if cell < s.values.n {
		s.moveLast(cell)
		s.holes--
	}
}

// eachKey calls f with every key and its cell.
func (s *SparseSet) eachKey(f func(key uint32, cell int)) {
	for cell := range s.values.n {
		if key := *s.key(cell); key&Hole == 0 {
			f(key, cell)
		}
	}
}

// Clear removes every key and keeps the memory.
func (s *SparseSet) Clear() {
	if s.values.n > s.head.Index.ClearCost() {
		s.head.Index.Clear()
	} else {
		s.eachKey(func(key uint32, _ int) { *s.entry(key) = 0 })
	}
	s.values.Clear()
	s.holes = 0
}

// Shrink frees the pages that are not in use.
func (s *SparseSet) Shrink() {
	s.values.shrink()
	s.head.Values = s.values.pages
	s.keys = append([]*[pageCells]uint32(nil), s.keys[:pagesFor(s.values.room())]...)
	s.head.Index.Shrink()
}

// CopyFrom makes s a copy of src, which must have the same layout.
func (s *SparseSet) CopyFrom(src *SparseSet) {
	s.Clear()
	s.Reserve(src.values.n, 0)
	s.values.CopyFrom(&src.values)
	s.holes = src.holes
	for p := range pagesFor(src.values.n) {
		*s.keys[p] = *src.keys[p]
	}
	s.head.Index.CopyFrom(&src.head.Index)
}

func pagesFor(keys int) int { return (keys + pageCells - 1) >> pageShift }
