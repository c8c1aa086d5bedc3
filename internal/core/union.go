package core

import (
	"math"
	"slices"

	"github.com/muster/muster/internal/entity"
)

// A union is the members of several sparse sets, as they were when a loop began.
// It is a copy, since an entity can pass from one set to another during the loop
// and must still be visited once.
//
//	slots  [ distinct so far | spent | not yet looked at ]
//	                     distinct   next
type union struct {
	slots          []uint32
	distinct, next int
	seen           []uint64 // It has a bit for each of the distinct slots.
}

// unionCost returns how many rows the tables must have for a union of n members
// to be the quicker way. A member costs as much as sifting three rows. But among
// many members, sifting finds the first two sooner than they can all be copied.
func (c *Cursor) unionCost(n int) int {
	if c.brief {
		n = min(n, 1<<15)
		return n * max(3, n/16)
	}
	return 3 * min(n, math.MaxInt/3)
}

// isUnion reports whether a clause holds for the members of some sparse sets alone.
func isUnion(clause []literal) bool {
	return len(clause) > 1 && !slices.ContainsFunc(clause, func(l literal) bool {
		return l.op != Never && (l.op != With || l.typ != nil && !l.sparse)
	})
}

// members counts the members of a union's sets, some of them more than once.
func members(clause []literal) (n int) {
	for i := range clause {
		if l := &clause[i]; l.sparse {
			n += l.typ.set.Len()
		}
	}
	return n
}

// fill copies the n members of a clause's sets.
func (u *union) fill(w *World, clause []literal, n int) {
	u.slots = slices.Grow(u.slots, n)
	for i := range clause {
		for l, cell := &clause[i], 0; l.sparse && cell < l.typ.set.Cells(); {
			keys := l.typ.set.Keys(cell)
			if keys[0]&marked != 0 {
				cell = l.typ.holes.Next(cell)
				continue
			}
			if w.loops.dirty {
				keys = keys[:unmarkedPrefix(keys)]
			}
			u.slots, cell = append(u.slots, keys...), cell+len(keys)
		}
	}
	if words := w.entities.Slots()/64 + 1; words > len(u.seen) {
		u.seen = append(u.seen, make([]uint64, words-len(u.seen))...)
	}
}

// from returns up to n distinct slots from a position on. None means the end.
func (u *union) from(pos, n int) []uint32 {
	for u.distinct == pos && u.next < len(u.slots) {
		slots, seen, k, end := u.slots, u.seen, uint(u.distinct), min(u.next+n, len(u.slots))
		for _, slot := range slots[u.next:end] {
			word, bit := &seen[slot/64], uint64(1)<<(slot%64)
			*element(slots, k) = slot
			k += count(*word&bit == 0)
			*word |= bit
		}
		u.distinct, u.next = int(k), end
	}
	return u.slots[pos:min(pos+n, u.distinct)]
}

func (u *union) clear() {
	if u.distinct > len(u.seen)/8 {
		clear(u.seen)
	} else {
		for _, slot := range u.slots[:u.distinct] {
			u.seen[slot/64] = 0
		}
	}
	u.slots, u.distinct, u.next = u.slots[:0], 0, 0
}

// nextMembers takes its candidates from the union in the Cursor's block.
func (c *Cursor) nextMembers() bool {
	for b := c.block; ; {
		first, s := c.pos, sieve{b, b.union.from(c.pos, min(c.window, blockRows)), &everyOffset}
		if len(s.slots) == 0 {
			return false
		}
		c.pos, c.window = first+len(s.slots), min(4*c.window, blockRows)
		if c.seen != c.began {
			for i, slot := range s.slots {
				b.keep[i] = uint8(count(c.w.livedAt(slot, c.born)))
			}
			s.byKeep()
		}
		if c.gather(s, first) {
			return true
		}
	}
}

// livedAt reports whether a slot holds an entity that was there when pending.born was born.
func (w *World) livedAt(slot uint32, born uint64) bool {
	r := w.entities.At(slot)
	if r.State&entity.Free != 0 {
		return false
	}
	table, row := r.Table(), r.Row
	if table == 0 {
		table, row = w.pending.touched[row].from, w.pending.touched[row].row
	}
	info := w.tables.info[table]
	return info.offset+int(row) < w.rowsAt(info.main, born)
}
