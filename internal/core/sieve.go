package core

import "github.com/muster/muster/storage"

// Sparse types break a loop into short Runs, often of one row, so the cost of
// finding a Run is the cost of a row. The sieves do what nextRows and nextCells
// do, for the common case: nothing is pending, and every condition that a table
// cannot decide is one sparse type being there or not.

// A probe is such a condition.
type probe struct {
	set  *storage.SparseSet
	want bool
}

// probesFor returns the probes that stand for some clauses, or nil if there are none such.
func probesFor(clauses [][]literal) []probe {
	probes := []probe{}
	for _, clause := range clauses {
		l := clause[0]
		if len(clause) > 1 || l.op == LinkedTo || l.op == AnyComponent {
			return nil
		}
		probes = append(probes, probe{&l.typ.set, l.op != Without})
	}
	return probes
}

// passes reports whether a slot passes the probes, less the one for a known set.
func passes(probes []probe, slot uint32, known *storage.SparseSet) (ok bool) {
	inline(func() {
		for _, p := range probes {
			if p.set != known && (p.set.Find(slot) >= 0) != p.want {
				return
			}
		}
		ok = true
	})
	return ok
}

// sieve finds the next Run in the present table or page, if it can.
func (c *Cursor) sieve() bool {
	w, p := c.w, c.plan
	switch {
	case c.pos >= c.end || c.judge != p || p.probes == nil || p.plain || len(w.touched)+len(w.vacated) > 0:
		return false
	case c.phase == tableRows:
		return c.sieveRows()
	}
	return c.phase == sparseCells && p.tabular && c.sieveCells()
}

func (c *Cursor) sieveRows() bool {
	p, keys, row := c.plan, c.table.Keys()[:c.end], c.pos
	for row < len(keys) && !passes(p.probes, keys[row], nil) {
		row++
	}
	if c.pos = row; row == len(keys) {
		return false
	}
	c.first.put(c.table.ID(), row)
	c.pointAt(keys[row])
	end, limit := row+1, min(len(keys), row+c.window)
	for end < limit && (!p.scattered || c.follows(keys[end], end-row)) && passes(p.probes, keys[end], nil) {
		end++
	}
	c.hard = c.w.hard - 1
	c.finishRun(keys[row:], end-row, inTable)
	return true
}

func (c *Cursor) sieveCells() bool {
	w, p, set := c.w, c.plan, &c.driver.set
	keys := set.Keys(c.pos)
	for keys = keys[:min(len(keys), c.end-c.pos)]; len(keys) > 0; keys, c.pos = keys[1:], c.pos+1 {
		r := w.recordAt(keys[0])
		if p.fits[r.table()].verdict == no || !passes(p.probes, keys[0], set) {
			continue
		}
		if len(keys) > 1 && w.recordAt(keys[1]).row == r.row+1 {
			c.handOut(keys, inSparseSet)
			return true
		}
		c.first.row, c.first.state = r.row, r.state
		c.pointAt(keys[0])
		c.finishRun(keys, 1, inSparseSet)
		return true
	}
	return false
}

// pointAt points the Run at the values of the entity in a slot, whose record is first.
func (c *Cursor) pointAt(slot uint32) {
	table := c.first.table()
	for k, t := range c.judge.columns {
		var p Pointer
		switch {
		case t == nil:
		case t.sparse:
			cell := t.set.Find(slot)
			if c.cells[k%MaxColumns] = int32(cell); cell >= 0 {
				p = t.set.At(cell)
			}
		case table != 0:
			p = t.cell(table, c.first.row)
		default:
			p = t.touchedValue(&c.w.touched[c.first.row])
		}
		if c.Base[k%MaxColumns], c.Stride[k%MaxColumns] = p, 0; p != nil {
			c.Stride[k%MaxColumns] = t.size
		}
	}
}
