package core

import "github.com/muster/muster/internal/sparseindex"

// A sieve is the candidates of one block that are left. Each of its passes is a
// loop with no call, and no branch on the outcome for a row.
type sieve struct {
	*block
	slots   []uint32
	offsets *[blockRows]uint8
}

func count(b bool) (n uint) {
	if b {
		n = 1
	}
	return n
}

// sifted reports whether any candidate may have been dropped.
func (s *sieve) sifted() bool { return s.offsets != &everyOffset }

func (s *sieve) kept(n uint) { s.slots, s.offsets = s.block.slots[:n], &s.block.offsets }

// byTable keeps those whose table may match.
func (s *sieve) byTable(w *World, p *plan) {
	keep, records, fits := s.keep[:len(s.slots)], w.entities.Records(), p.fits
	for i, slot := range s.slots {
		r := records.At(slot)
		table := r.Table()
		if table == 0 {
			table = w.pending.touched[r.Row].to
		}
		keep[i] = uint8(count(fits[table].verdict != no))
	}
	s.byKeep()
}

// byKeep keeps those whose element of keep is 1.
func (s *sieve) byKeep() {
	b, n := s.block, uint(0)
	keep, offsets := b.keep[:len(s.slots)], s.offsets[:len(s.slots)]
	for i, slot := range s.slots {
		*element(b.slots[:], n), *element(b.offsets[:], n) = slot, offsets[i]
		n += uint(keep[i])
	}
	s.kept(n)
}

// bySet keeps those that have a sparse type, or those that lack it.
func (s *sieve) bySet(t *Type, want bool) {
	b, cells, n := s.block, t.cells(), uint(0)
	slots, offsets, from := b.slots[:], b.offsets[:], s.offsets[:len(s.slots)]
	if want {
		for i, slot := range s.slots {
			*element(slots, n), *element(offsets, n) = slot, from[i]
			n += count(cells.Get(slot) != 0)
		}
	} else {
		for i, slot := range s.slots {
			*element(slots, n), *element(offsets, n) = slot, from[i]
			n += count(cells.Get(slot) == 0)
		}
	}
	s.kept(n)
}

// byClause keeps those for which any literal of a clause holds.
func (s *sieve) byClause(c *Cursor, clause []literal) {
	keep := s.keep[:len(s.slots)]
	clear(keep)
	for k := range clause {
		switch l := &clause[k]; {
		case l.op == Never, !l.sparse && c.phase == tableRows: // The table has been asked.
		case l.inSet():
			keepBySet(keep, s.slots, l.typ.cells(), uint8(count(l.op == Without)))
		default:
			for i, slot := range s.slots {
				keep[i] = uint8(count(keep[i] != 0 || l.holds(&c.sel, slot)))
			}
		}
	}
	s.byKeep()
}

//go:noinline
func keepBySet(keep []uint8, slots []uint32, cells sparseindex.Pages, negate uint8) {
	keep = keep[:len(slots)]
	for i, slot := range slots {
		keep[i] |= uint8(count(cells.Get(slot) != 0)) ^ negate
	}
}

// column returns where the addresses of a column go. The last match's comes first.
func (s *sieve) column(k int) []uintptr { return s.at[k][1 : len(s.slots)+1] }

// locateInRun finds values that lie side by side like the candidates, from base
// on, or are all absent if that is nil.
func (s *sieve) locateInRun(at []uintptr, base Pointer, size uintptr) {
	if base == nil {
		size = 0
	}
	first, i := uintptr(base), uint(len(at))
	if !s.sifted() {
		for ; i >= 4; i, first = i-4, first+4*size {
			four := (*[4]uintptr)(Pointer(element(at, i-4)))
			four[3], four[2], four[1], four[0] = first, first+size, first+2*size, first+3*size
		}
		for ; i > 0; i, first = i-1, first+size {
			at[i-1] = first
		}
		return
	}
	offsets := s.offsets[:len(at)]
	for ; len(offsets) >= 4; i, offsets = i-4, offsets[4:] {
		four := (*[4]uintptr)(Pointer(element(at, i-4)))
		four[3], four[2] = first+uintptr(offsets[0])*size, first+uintptr(offsets[1])*size
		four[1], four[0] = first+uintptr(offsets[2])*size, first+uintptr(offsets[3])*size
	}
	for _, offset := range offsets {
		i--
		at[i] = first + uintptr(offset)*size
	}
}

func (s *sieve) locateInSet(at []uintptr, t *Type) {
	cells, values, size, i := t.cells(), t.head().Values, t.size, uint(len(at))
	if size > sparseindex.SmallValue || len(values) == 0 {
		for _, slot := range s.slots {
			i--
			at[i] = uintptr(t.At(slot))
		}
		return
	}
	for _, slot := range s.slots {
		cell := cells.Get(slot)
		has := count(cell != 0)
		cell -= uint32(has)
		i--
		*element(at, i) = (uintptr(*element(values, uint(cell/sparseindex.ValueCells))) + uintptr(cell%sparseindex.ValueCells)*size) & -uintptr(has)
	}
}

// locateIfAllFit is locateInTables for a type that every match has. It reports
// whether every candidate is in a table that may match. If not, it leaves at unfinished.
func (s *sieve) locateIfAllFit(at []uintptr, t *Type, p *plan) bool {
	records, size, bases, first := t.w.entities.Records(), t.size, t.columns.bases, t.columns.first
	fits, i := p.fits[min(int(first), len(p.fits)):][:len(bases)], uint(len(at))
	for _, slot := range s.slots {
		r := records.At(slot)
		j := uint(r.Table() - first)
		if j >= uint(len(bases)) || fits[j].verdict == no {
			return false
		}
		i--
		*element(at, i) = uintptr(bases[j]) + uintptr(r.Row)*size
	}
	return true
}

func (s *sieve) locateInTables(at []uintptr, t *Type) {
	records, bases, first, size := t.w.entities.Records(), t.columns.bases, t.columns.first, t.size
	i, rest := uint(len(at)), false
	for _, slot := range s.slots {
		r, address := records.At(slot), uintptr(0)
		if j := uint(r.Table() - first); j >= uint(len(bases)) {
			rest = true
		} else if base := bases[j]; base != nil {
			address = uintptr(base) + uintptr(r.Row)*size
		}
		i--
		*element(at, i) = address
	}
	// The touched entities are among the rest. A call above would cost that loop its registers.
	for i := 0; rest && i < len(at); i++ {
		if slot := s.slots[i]; t.columns.partial || records.At(slot).Table() == 0 {
			at[len(at)-1-i] = uintptr(t.At(slot))
		}
	}
}
