package storage

// Invariant for unsafe: as in strips.go. A Source has an offset for each strip
// and each column of its Rows.

import "unsafe"

// A Source says where, in a struct, the values for a row of one [Rows] lie.
type Source struct {
	rows    *Rows
	strips  [3][]uintptr
	offsets []uintptr
}

// NewSource returns the Source in which column i of r is the field at offsets[i].
func NewSource(r *Rows, offsets []uintptr) Source {
	s := Source{rows: r, offsets: offsets}
	for i := range r.columns {
		r.columns[i].layout.eachStrip(func(list int, offset uintptr) {
			s.strips[list] = append(s.strips[list], offsets[i]+offset)
		})
	}
	return s
}

// Store writes the last row from the struct at src.
func (s *Source) Store(src unsafe.Pointer) {
	inline(func() {
		r := s.rows
		row := len(r.keys) - 1
		_ = r.keys[row]
		strips := r.strips[0][:len(s.strips[0])]
		for i, offset := range s.strips[0] {
			// By halves: a struct just built on the stack was stored that way,
			// and a wider load would wait for both stores to retire.
			to, from := strips[i].at(row), unsafe.Add(src, offset)
			move[bytes8](to, from)
			move[bytes8](unsafe.Add(to, 8), unsafe.Add(from, 8))
		}
		if !r.narrow {
			return
		}
		for i, offset := range s.strips[1] {
			move[bytes8](r.strips[1][i].at(row), unsafe.Add(src, offset))
		}
		for i, offset := range s.strips[2] {
			move[bytes4](r.strips[2][i].at(row), unsafe.Add(src, offset))
		}
		if r.whole != nil {
			s.storeWhole(row, src)
		}
	})
}

//go:noinline
func (s *Source) storeWhole(row int, src unsafe.Pointer) {
	for _, i := range s.rows.whole {
		c := &s.rows.columns[i]
		c.layout.Copy(c.at(row), unsafe.Add(src, s.offsets[i]))
	}
}
