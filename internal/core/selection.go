package core

import "iter"

// IDs returns a loop over the matching entities.
func (s Selection) IDs() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		var c Cursor
		c.OpenIDs(s)
		c.each(yield)
		c.Close()
	}
}

func (s Selection) plan() (p *plan) {
	inline(func() {
		s.World()
		p = s.query.current()
	})
	return p
}

// Count returns the number of matching entities.
func (s Selection) Count() (n int) {
	p := s.plan()
	w := s.query.w
	switch {
	case p.rowClauses == nil && !w.loops.dirty:
		for _, t := range p.tables {
			n += t.Len()
		}
	case p.rowClauses == nil:
		for _, t := range p.tables {
			n += w.tables.rowCount(t)
		}
		if len(w.pending.touched) > 0 {
			p.catchUp(w)
			n += p.backlog.balance
		}
	case len(p.clauses) == 1 && len(p.drivers) == 1:
		n = p.drivers[0].set.Len()
	default:
		var c Cursor
		for c.OpenIDs(s); c.nextBatch(); {
			n += c.N
		}
	}
	return n
}

// Find reports whether an entity matches, and if so stores the address of each
// column's value in values.
func (s Selection) Find(id ID, values []Pointer) bool {
	if !s.ready() {
		s.prepare()
	}
	p, w := s.query.plan, s.query.w
	slot := w.Slot(id)
	if slot == 0 {
		return false
	}
	if v := p.fits[w.tableOf(slot)].verdict; v == no || v == perRow && !p.admits(&s, slot) {
		return false
	}
	for k := range values {
		if t := p.columns[k]; t != nil {
			values[k] = t.At(slot)
		}
	}
	return true
}

// Only returns whether there are 0, 1 or more (2) matching entities and, if there
// is one, which.
func (s Selection) Only() (first ID, n int) {
	if p, w := s.plan(), s.query.w; p.rowClauses == nil && !w.loops.dirty {
		for i := 0; i < len(p.tables) && n < 2; i++ {
			if keys := p.tables[i].Keys(); len(keys) > 0 {
				first, n = w.LiveID(keys[0]), n+len(keys)
			}
		}
		return first, min(n, 2)
	}
	c := Cursor{brief: true}
	for c.OpenIDs(s); n < 2 && c.nextBatch(); n += c.N {
		if n == 0 {
			first = c.w.KeyID(c.keys, 0)
		}
	}
	c.Close()
	return first, min(n, 2)
}

// OnlyColumns returns the types of the columns if having them all and not being
// disabled is the only condition, and the types all exist. Otherwise it returns nil.
func (s Selection) OnlyColumns() *[MaxColumns]*Type {
	if s.query == nil {
		return nil
	}
	return s.query.onlyColumns.Load()
}
