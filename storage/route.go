package storage

// Invariant for unsafe: as in rows.go. Both columns of a pair have one layout.

import "unsafe"

// A Route moves rows from one [Rows] to another, with the pairing of their
// columns worked out once.
type Route struct {
	from, to *Rows
	kept     []pair
	dropped  []*column
}

type pair struct{ from, to *column }

// NewRoute returns the Route on which column i of from goes to column
// targets[i] of to, or is dropped if that is negative.
func NewRoute(from, to *Rows, targets []int) Route {
	r := Route{from: from, to: to, kept: make([]pair, 0, min(len(from.columns), len(to.columns)))}
	for i := range from.columns {
		if c := &from.columns[i]; targets[i] < 0 {
			r.dropped = append(r.dropped, c)
		} else {
			mustMatch(c, &to.columns[targets[i]])
			r.kept = append(r.kept, pair{c, &to.columns[targets[i]]})
		}
	}
	return r
}

// Move appends a row to the destination under key and deletes it from the
// source, as [Rows.Append] and [Rows.Delete] do, and returns their results.
// The caller must write the columns that the source lacks.
func (r *Route) Move(row int, key uint32) (at int, moved uint32) {
	inline(func() {
		var last int
		moved, last = r.from.deleteKey(row)
		if at = r.to.Append(key); !r.from.short {
			r.moveAny(at, row, last)
			return
		}
		for _, p := range r.kept {
			c := *p.from
			if c.size == 16 {
				cell := (*bytes16)(unsafe.Add(c.base, row*16))
				*(*bytes16)(unsafe.Add(p.to.base, at*16)) = *cell
				*cell = *(*bytes16)(unsafe.Add(c.base, last*16))
			} else {
				copyShort(unsafe.Add(p.to.base, uintptr(at)*c.size), c.at(row), c.size)
				copyShort(c.at(row), c.at(last), c.size)
			}
		}
		for _, c := range r.dropped {
			copyShort(c.at(row), c.at(last), c.size)
		}
	})
	return at, moved
}

//go:noinline
func (r *Route) moveAny(at, row, last int) {
	for _, p := range r.kept {
		p.from.layout.Copy(p.to.at(at), p.from.at(row))
	}
	r.from.deleteAny(row, last)
}

// MoveTail moves the source's last n rows, with their keys and in order, and
// returns the first row that they take in the destination.
func (r *Route) MoveTail(n int) (first int) {
	first = r.to.Len()
	stay := r.from.Len() - n
	copy(r.to.Extend(n), r.from.keys[stay:])
	r.from.keys = r.from.keys[:stay]
	if n == 0 {
		return first
	}
	for _, p := range r.kept {
		p.from.layout.copyN(p.to.at(first), p.from.at(stay), n)
		p.from.layout.release(p.from.at(stay), n)
	}
	for _, c := range r.dropped {
		c.layout.release(c.at(stay), n)
	}
	return first
}
