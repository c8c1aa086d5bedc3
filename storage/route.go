package storage

// A Route moves rows from one [Rows] to another, with the pairing of their
// columns worked out once.
type Route struct {
	from, to *Rows
	strips   [3][]stripPair
	targets  []int
}

// A stripPair has no destination if its column is dropped.
type stripPair struct{ from, to *strip }

// NewRoute returns the Route on which column i of from goes to column
// targets[i] of to, or is dropped if that is negative.
func NewRoute(from, to *Rows, targets []int) Route {
	r := Route{from: from, to: to, targets: targets}
	for list := range r.strips {
		r.strips[list] = make([]stripPair, 0, len(from.strips[list]))
	}
	for i, target := range targets {
		if target >= 0 {
			mustMatch(&from.columns[i], &to.columns[target])
		}
		for list := range r.strips {
			for j := range from.stripsOf(i, list) {
				p := stripPair{from: &from.stripsOf(i, list)[j]}
				if target >= 0 {
					p.to = &to.stripsOf(target, list)[j]
				}
				r.strips[list] = append(r.strips[list], p)
			}
		}
	}
	return r
}

// Move appends a row to the destination under key and deletes it from the
// source, as [Rows.Append] and [Rows.Delete] do, and returns what Delete would.
// The caller must write the columns that the source lacks.
func (r *Route) Move(row int, key uint32) (moved uint32) {
	keys := r.from.keys
	last := len(keys) - 1
	moved, r.from.keys = keys[last], r.from.keys[:last]
	keys[row] = moved
	at := r.to.Append(key)
	for _, p := range r.strips[0] {
		shift[bytes16](p, at, row, last)
	}
	if !r.from.narrow {
		return moved
	}
	for _, p := range r.strips[1] {
		shift[bytes8](p, at, row, last)
	}
	for _, p := range r.strips[2] {
		shift[bytes4](p, at, row, last)
	}
	if r.from.whole != nil {
		r.moveWhole(at, row, last)
	}
	return moved
}

func shift[B any](p stripPair, at, row, last int) {
	inline(func() {
		from := *p.from
		cell := (*B)(from.at(row))
		if p.to != nil {
			*(*B)(strip{p.to.base, from.stride}.at(at)) = *cell
		}
		*cell = *(*B)(from.at(last))
	})
}

//go:noinline
func (r *Route) moveWhole(at, row, last int) {
	for _, i := range r.from.whole {
		if c, target := &r.from.columns[i], r.targets[i]; target >= 0 {
			c.layout.Copy(r.to.columns[target].at(at), c.at(row))
		}
	}
	r.from.deleteWhole(row, last)
}

// Swap moves every row to a destination that has none, by exchanging the
// memory of the columns that both have, and reports whether it could: the two
// must have equal capacities.
func (r *Route) Swap() bool {
	from, to := r.from, r.to
	if to.Len() != 0 || to.Cap() != from.Cap() {
		return false
	}
	for i, target := range r.targets {
		if c := &from.columns[i]; target >= 0 {
			c.base, to.columns[target].base = to.columns[target].base, c.base
		} else {
			c.layout.release(c.base, from.Len())
		}
	}
	from.keys, to.keys = to.keys, from.keys
	from.cut()
	to.cut()
	return true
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
	for i, target := range r.targets {
		c := &r.from.columns[i]
		if target >= 0 {
			c.layout.copyN(r.to.columns[target].at(first), c.at(stay), n)
		}
		c.layout.release(c.at(stay), n)
	}
	return first
}
