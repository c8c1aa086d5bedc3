package storage

// Invariant for unsafe: a strip addresses its width in bytes, none of them part
// of a pointer, in every row that its column has room for.

import "unsafe"

// A strip is the same 16, 8 or 4 bytes of every value in a column. Small
// columns without pointers are cut into strips, so that copying a row is three
// tight loops with no call and no branch on size:
//
//	a 28-byte value  [       16       |   8    | 4  ]
type strip struct {
	base   unsafe.Pointer
	stride uintptr
}

func (s strip) at(row int) unsafe.Pointer { return unsafe.Add(s.base, uintptr(row)*s.stride) }

// stripWidths are the widths of the three lists of strips.
var stripWidths = [3]uintptr{16, 8, 4}

// largestStripped is the size above which one call of memmove is faster.
const largestStripped = 96

func (l *Layout) stripped() bool { return l.plain != 0 && l.plain%4 == 0 && l.plain <= largestStripped }

// eachStrip calls f with the list and the offset of each strip of a value.
func (l *Layout) eachStrip(f func(list int, offset uintptr)) {
	if !l.stripped() {
		return
	}
	offset := uintptr(0)
	for list, width := range stripWidths {
		for ; offset+width <= l.size; offset += width {
			f(list, offset)
		}
	}
}

// cut points the strips at the columns. The lists never move once made, since
// Routes refer into them.
func (r *Rows) cut() {
	for list := range r.strips {
		r.strips[list] = r.strips[list][:0]
	}
	for i := range r.columns {
		c := &r.columns[i]
		for list := range r.strips {
			c.firstStrip[list] = int32(len(r.strips[list]))
		}
		c.layout.eachStrip(func(list int, offset uintptr) {
			s := strip{c.base, c.size}
			if cap(r.keys) > 0 {
				s.base = unsafe.Add(c.base, offset)
			}
			r.strips[list] = append(r.strips[list], s)
		})
	}
}

// stripsOf returns a column's part of one list of strips.
func (r *Rows) stripsOf(column, list int) []strip {
	end := len(r.strips[list])
	if column+1 < len(r.columns) {
		end = int(r.columns[column+1].firstStrip[list])
	}
	return r.strips[list][r.columns[column].firstStrip[list]:end]
}

func move[B any](dst, src unsafe.Pointer) { *(*B)(dst) = *(*B)(src) }
