package core

// Rows that are found through a sparse set or a link are gathered a block at a
// time. Each condition and each column is one tight pass over the block, with
// no branch on its outcome, so that the cache misses of many rows overlap.

// gather makes a Run of the matches among the candidates in a sieve, whose offsets
// count from the position start, and reports whether there are any.
func (c *Cursor) gather(s sieve, start int) bool {
	b, p := s.block, c.latestPlan
	for _, clause := range p.rowClauses {
		switch l := &clause[0]; {
		case len(s.slots) == 0 || c.implies(clause):
		case len(clause) == 1 && l.inSet():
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
	if !s.sifted() {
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
		case unionMembers:
			return c.seen == c.began && l == &c.plan.union[0]
		default:
			if l.op == LinkedTo && l.target == c.plan.link.target {
				return true
			}
		}
	}
	return false
}
