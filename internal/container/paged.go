package container

import "iter"

const pageCells = 256

// A Paged is an array that has memory only where it was written. Every other
// cell reads as the zero T.
//
//	pages [ . . 7 . ] [ nil ] [ 1 . . 3 ]
type Paged[T comparable] struct {
	pages []*[pageCells]T
	solid int // No page before this one is nil.
}

// Find returns the address of a cell, or nil if its page was never written.
func (p *Paged[T]) Find(i uint32) *T {
	if page := int(i / pageCells); page < len(p.pages) && p.pages[page] != nil {
		return &p.pages[page][i%pageCells]
	}
	return nil
}

// Get returns the value of a cell.
func (p *Paged[T]) Get(i uint32) (v T) {
	if page := int(i / pageCells); page < len(p.pages) && p.pages[page] != nil {
		v = p.pages[page][i%pageCells]
	}
	return v
}

// At returns the address of a cell, to be written. It is good until Shrink.
func (p *Paged[T]) At(i uint32) *T {
	page := int(i / pageCells)
	for len(p.pages) <= page {
		p.pages = append(p.pages, nil)
	}
	if p.pages[page] == nil {
		p.pages[page] = new([pageCells]T)
	}
	return &p.pages[page][i%pageCells]
}

// Reserve gives memory to the first n cells.
func (p *Paged[T]) Reserve(n int) {
	for ; p.solid < (n+pageCells-1)/pageCells; p.solid++ {
		p.At(uint32(p.solid * pageCells))
	}
}

// All yields the cells that are not zero, in order.
func (p *Paged[T]) All() iter.Seq2[uint32, T] {
	return func(yield func(uint32, T) bool) {
		var zero T
		for n, page := range p.pages {
			for i := 0; page != nil && i < pageCells; i++ {
				if page[i] != zero && !yield(uint32(n*pageCells+i), page[i]) {
					return
				}
			}
		}
	}
}

// Clear zeroes every cell and keeps the memory.
func (p *Paged[T]) Clear() { p.CopyFrom(&Paged[T]{}) }

// Shrink frees the pages that hold only zeros.
func (p *Paged[T]) Shrink() {
	used := 0
	for i, page := range p.pages {
		if page != nil && *page != [pageCells]T{} {
			used = i + 1
		} else {
			p.pages[i] = nil
		}
	}
	p.pages, p.solid = Trimmed(p.pages[:used]), 0
}

// CopyFrom makes p a copy of src.
func (p *Paged[T]) CopyFrom(src *Paged[T]) {
	for page := range max(len(p.pages), len(src.pages)) {
		if i := uint32(page * pageCells); src.Find(i) != nil {
			p.At(i)
			*p.pages[page] = *src.pages[page]
		} else if p.Find(i) != nil {
			clear(p.pages[page][:])
		}
	}
}
