package core

const pagedCells = 256

// A paged is an array by slot that has memory only where it was written.
type paged[T comparable] struct{ pages []*[pagedCells]T }

// find returns the address of a cell, or nil if its page was never written.
func (p *paged[T]) find(slot uint32) *T {
	if i := int(slot / pagedCells); i < len(p.pages) && p.pages[i] != nil {
		return &p.pages[i][slot%pagedCells]
	}
	return nil
}

// at returns the address of a cell, to be written.
func (p *paged[T]) at(slot uint32) *T {
	i := int(slot / pagedCells)
	for len(p.pages) <= i {
		p.pages = append(p.pages, nil)
	}
	if p.pages[i] == nil {
		p.pages[i] = new([pagedCells]T)
	}
	return &p.pages[i][slot%pagedCells]
}

func (p *paged[T]) clear() { p.copyFrom(&paged[T]{}) }

// shrink frees the pages that hold only zeros.
func (p *paged[T]) shrink() {
	used := 0
	for i, page := range p.pages {
		if page != nil && *page != [pagedCells]T{} {
			used = i + 1
		} else {
			p.pages[i] = nil
		}
	}
	p.pages = resized(p.pages[:used], used)
}

func (p *paged[T]) copyFrom(src *paged[T]) {
	for i := range max(len(p.pages), len(src.pages)) {
		if slot := uint32(i * pagedCells); src.find(slot) != nil {
			p.at(slot)
			*p.pages[i] = *src.pages[i]
		} else if p.find(slot) != nil {
			clear(p.pages[i][:])
		}
	}
}
