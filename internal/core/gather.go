package core

import "math/bits"

// Rows that are found through a sparse set or a link are gathered a block at a
// time. Each condition and each column is one tight pass over the block, with
// no branch on its outcome, so that the cache misses of many rows overlap.

// gather makes a Run of the matches among some candidates, the first of which is
// at a position, and reports whether there are any.
func (c *Cursor) gather(candidates []uint32, start int) bool {
	b, p := c.takeBlock(), c.latestPlan
	s := sieve{b, candidates, &everyOffset}
	for _, clause := range p.rowClauses {
		switch l := &clause[0]; {
		case len(s.slots) == 0 || c.implies(clause):
		case len(clause) == 1 && l.op != LinkedTo && l.op != AnyComponent:
			s.bySet(l.typ, l.op != Without)
		default:
			s.byClause(c, clause)
		}
	}
	located := -1
	if c.phase != tableRows && len(p.clauses) > len(p.rowClauses) {
		// Most often every table fits, and then one pass finds a column too.
		if k := p.firstTabular; k >= 0 && k < c.columns && s.locateIfAllFit(s.column(k), p.columns[k], p) {
			located = k
		} else {
			s.byTable(c.w, p)
		}
	}
	n := len(s.slots)
	if n == 0 {
		return false
	}
	for k, t := range p.columns[:c.columns] {
		switch at := s.column(k); {
		case k == located:
		case t == nil:
			clear(at)
		case t == c.driver && c.phase == sparseCells:
			s.locateInRun(at, t.set.At(start), t.size)
		case t.sparse:
			s.locateInSet(at, t)
		case c.phase == tableRows:
			s.locateInRun(at, t.cell(c.table.ID(), uint32(start)), t.size)
		default:
			s.locateInTables(at, t)
		}
	}
	if s.offsets == &everyOffset {
		copy(b.slots[:], s.slots)
		copy(b.offsets[:n], everyOffset[:])
	}
	c.filled, c.handed, c.start = n, 0, start
	c.handOutBlock()
	return true
}

// implies reports whether a clause holds for every candidate.
func (c *Cursor) implies(clause []literal) bool {
	for i := range clause {
		switch l := &clause[i]; c.phase {
		case tableRows:
			if l.holdsFor(c.table) {
				return true
			}
		case sparseCells:
			if l.typ == c.driver && (l.op == Column || l.op == With) {
				return true
			}
		default:
			if l.op == LinkedTo && l.target == c.plan.link.target {
				return true
			}
		}
	}
	return false
}

// A sieve is the candidates that are left. Each pass keeps some, in its block.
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

func (s *sieve) kept(n uint) { s.slots, s.offsets = s.block.slots[:n], &s.block.offsets }

// byTable keeps those whose table may match.
func (s *sieve) byTable(w *World, p *plan) {
	b, offsets, records, fits, n := s.block, s.offsets, w.entities.Records(), p.fits, uint(0)
	for i, slot := range s.slots {
		r := records.At(slot)
		table := r.Table()
		if table == 0 {
			table = w.pending.touched[r.Row].to
		}
		b.slots[uint8(n)], b.offsets[uint8(n)] = slot, offsets[uint8(i)]
		n += count(fits[table].verdict != no)
	}
	s.kept(n)
}

// bySet keeps those that have a sparse type, or those that lack it.
func (s *sieve) bySet(t *Type, want bool) {
	b, offsets, cells, n := s.block, s.offsets, t.cells(), uint(0)
	for i, slot := range s.slots {
		b.slots[uint8(n)], b.offsets[uint8(n)] = slot, offsets[uint8(i)]
		n += count((cells.Get(slot) != 0) == want)
	}
	s.kept(n)
}

// byClause keeps those for which any literal of a clause holds.
func (s *sieve) byClause(c *Cursor, clause []literal) {
	b, offsets, keep, n := s.block, s.offsets, s.keep[:len(s.slots)], uint(0)
	clear(keep)
	for k := range clause {
		switch l := &clause[k]; {
		case l.op == Never, !l.sparse && c.phase == tableRows: // The table has been asked.
		case l.sparse && l.op != LinkedTo && l.op != AnyComponent:
			cells, want := l.typ.cells(), l.op != Without
			for i, slot := range s.slots {
				keep[i] = count(keep[i])|count((cells.Get(slot) != 0) == want) != 0
			}
		default:
			for i, slot := range s.slots {
				keep[i] = keep[i] || l.holds(&c.sel, slot)
			}
		}
	}
	for i, slot := range s.slots {
		b.slots[uint8(n)], b.offsets[uint8(n)] = slot, offsets[uint8(i)]
		n += count(keep[i])
	}
	s.kept(n)
}

// column returns where the addresses of a column go. The last match's comes first.
func (s *sieve) column(k int) []uintptr { return s.at[k][1 : len(s.slots)+1] }

// locateInRun finds values that lie side by side like the candidates, from base
// on, or are all absent if that is nil.
func (s *sieve) locateInRun(at []uintptr, base Pointer, size uintptr) {
	if base == nil {
		size = 0
	}
	for i, offset := range s.offsets[:len(at)] {
		at[len(at)-1-i] = uintptr(base) + uintptr(offset)*size
	}
}

func (s *sieve) locateInSet(at []uintptr, t *Type) {
	set, cells := &t.set, t.cells()
	if set.Cells() == 0 {
		clear(at)
		return
	}
	for i, slot := range s.slots[:len(at)] {
		cell := int(cells.Get(slot)) - 1
		absent := cell >> (bits.UintSize - 1)
		at[len(at)-1-i] = uintptr(set.At(cell&^absent)) &^ uintptr(absent)
	}
}

// locateIfAllFit is locateInTables for a type that every match has. It reports
// whether every candidate is in a table that may match. If not, it leaves at unfinished.
func (s *sieve) locateIfAllFit(at []uintptr, t *Type, p *plan) bool {
	records, size, bases, first := t.w.entities.Records(), t.size, t.columns.bases, t.columns.first
	fits := p.fits[min(int(first), len(p.fits)):][:len(bases)]
	for i, slot := range s.slots[:len(at)] {
		r := records.At(slot)
		j := uint(r.Table() - first)
		if j >= uint(len(bases)) || fits[j].verdict == no {
			return false
		}
		at[len(at)-1-i] = uintptr(bases[j]) + uintptr(r.Row)*size
	}
	return true
}

func (s *sieve) locateInTables(at []uintptr, t *Type) {
	records, bases, first, size, rest := t.w.entities.Records(), t.columns.bases, t.columns.first, t.size, false
	for i, slot := range s.slots[:len(at)] {
		r, address := records.At(slot), uintptr(0)
		if j := uint(r.Table() - first); j >= uint(len(bases)) {
			rest = true
		} else if base := bases[j]; base != nil {
			address = uintptr(base) + uintptr(r.Row)*size
		}
		at[len(at)-1-i] = address
	}
	// The touched entities are among the rest. A call above would cost that loop its registers.
	for i := 0; rest && i < len(at); i++ {
		if slot := s.slots[i]; t.columns.partial || records.At(slot).Table() == 0 {
			at[len(at)-1-i] = uintptr(t.At(slot))
		}
	}
}
