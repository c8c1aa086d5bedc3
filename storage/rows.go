package storage

// Invariant for unsafe: every column has room for cap(keys) values, a row is
// checked against len(keys) before any column is addressed, and cells past
// len(keys) hold no pointers.

import "unsafe"

// Rows is a set of typed columns that share one length, with a key per row.
//
//	keys     [ 7 | 3 | 9 |     ]
//	column 0 [ a | a | a |     ]
//	column 1 [ b | b | b |     ]
//	          <-- Len -->
//	          <----- Cap ----->
//
// It grows only when told to, so the caller decides when values move.
type Rows struct {
	keys    []uint32
	limit   int
	strips  [3][]strip
	narrow  bool  // whether there is more to a row than the widest strips
	whole   []int // the columns that are not cut into strips
	columns []column
}

type column struct {
	base       unsafe.Pointer
	size       uintptr
	layout     *Layout
	firstStrip [3]int32
}

func (c *column) at(row int) unsafe.Pointer { return unsafe.Add(c.base, uintptr(row)*c.size) }

// NewRows returns empty Rows with one column for each layout.
func NewRows(layouts []*Layout) Rows {
	r := Rows{columns: make([]column, len(layouts))}
	for i, l := range layouts {
		r.columns[i] = column{base: l.alloc(0), size: l.size, layout: l}
		if !l.stripped() {
			r.whole = append(r.whole, i)
		}
	}
	r.cut()
	r.narrow = len(r.strips[1])+len(r.strips[2])+len(r.whole) > 0
	return r
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.keys) }

// Cap returns the number of rows that there is memory for.
func (r *Rows) Cap() int { return cap(r.keys) }

// Keys returns the key of each row. The slice is the Rows' own.
func (r *Rows) Keys() []uint32 { return r.keys }

// Base returns the address of a column's first value. It is never nil, and
// changes only in [Rows.Resize] and [Route.Swap].
func (r *Rows) Base(column int) unsafe.Pointer { return r.columns[column].base }

// Room returns how many rows can be appended: none while the Rows are closed.
func (r *Rows) Room() int { return r.limit - len(r.keys) }

// SetOpen opens or closes the Rows. Closed Rows keep their memory but report
// no room, which lets one test on a hot path stand for two conditions.
func (r *Rows) SetOpen(open bool) {
	r.limit = 0
	if open {
		r.limit = cap(r.keys)
	}
}

// Resize moves the rows to memory for exactly max(capacity, Len) rows.
func (r *Rows) Resize(capacity int) {
	n := len(r.keys)
	capacity = max(capacity, n)
	for i := range r.columns {
		c := &r.columns[i]
		base := c.layout.allocColumn(capacity)
		c.layout.copyN(base, c.base, n)
		c.base = base
	}
	keys := make([]uint32, capacity)
	copy(keys, r.keys)
	r.keys = keys[:n]
	r.limit = min(r.limit, capacity)
	r.cut()
}

// Append adds a row and returns its number. The caller must write its values.
// It panics if Len is Cap.
func (r *Rows) Append(key uint32) int {
	n := len(r.keys)
	r.keys = r.keys[:n+1]
	r.keys[n] = key
	return n
}

// Extend adds n rows and returns their keys. The caller must write the keys
// and the values. It panics past Cap.
func (r *Rows) Extend(n int) []uint32 {
	first := len(r.keys)
	added := r.keys[first : first+n]
	r.keys = r.keys[:first+n]
	return added
}

// Fill sets one column to the value at src, in every row from first on.
func (r *Rows) Fill(column, first int, src unsafe.Pointer) {
	if n := len(r.keys[first:len(r.keys)]); n > 0 {
		c := &r.columns[column]
		c.layout.fill(c.at(first), src, n)
	}
}

// Delete removes a row by moving the last row into its place, and returns the
// key that the last row had.
func (r *Rows) Delete(row int) (moved uint32) {
	inline(func() {
		keys := r.keys
		last := len(keys) - 1
		moved, r.keys = keys[last], r.keys[:last]
		if row == last && r.whole == nil {
			return
		}
		keys[row] = moved
		for _, s := range r.strips[0] {
			move[bytes16](s.at(row), s.at(last))
		}
		if !r.narrow {
			return
		}
		for _, s := range r.strips[1] {
			move[bytes8](s.at(row), s.at(last))
		}
		for _, s := range r.strips[2] {
			move[bytes4](s.at(row), s.at(last))
		}
		if r.whole != nil {
			r.deleteWhole(row, last)
		}
	})
	return moved
}

//go:noinline
func (r *Rows) deleteWhole(row, last int) {
	for _, i := range r.whole {
		c := &r.columns[i]
		if row != last {
			c.layout.Copy(c.at(row), c.at(last))
		}
		c.layout.release(c.at(last), 1)
	}
}

// Clear removes every row and keeps the memory.
func (r *Rows) Clear() {
	for i := range r.columns {
		r.columns[i].layout.release(r.columns[i].base, len(r.keys))
	}
	r.keys = r.keys[:0]
}

// CopyFrom makes r a copy of src, whose columns must have the same layouts.
// It allocates only if r is too small.
func (r *Rows) CopyFrom(src *Rows) {
	r.Clear()
	if r.Cap() < src.Len() {
		r.Resize(src.Cap())
	}
	copy(r.Extend(src.Len()), src.keys)
	for i := range r.columns {
		c, from := &r.columns[i], &src.columns[i]
		mustMatch(c, from)
		c.layout.copyN(c.base, from.base, src.Len())
	}
}

func mustMatch(a, b *column) {
	if a.layout.typ != b.layout.typ {
		panic("storage: a column of " + a.layout.typ.String() + " cannot take values of " + b.layout.typ.String())
	}
}
