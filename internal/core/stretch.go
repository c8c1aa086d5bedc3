package core

// A public row loop makes one comparison for each row, which stands for both
// "is this the last row?" and "has the World changed?". It counts down from the
// World's version plus the rows of a stretch, and goes on while its count is
// above the version. A change raises the version by more than a stretch has rows.
//
//	w, keys, count := c.Stretch()
//	for i := 0; ; i++ {
//		count--
//		... w.KeyID(keys, i) ...
//		if count <= w.Version() {
//			if count == c.Last { break }
//			if count = c.Renew(count); count == 0 { break }
//		}
//	}
//
// The iterators put the decrement on the line of the yield, where it saves the
// compiler from adding a no-op to mark the inlined call.

// longestStretch also leaves room for 2^53 changes before the version wraps.
const longestStretch = 1 << 11

// changed makes every open loop look again at its rows.
func (w *World) changed() { w.version += longestStretch }

// Version returns the number that a row loop compares its count with.
func (w *World) Version() uint64 { return w.version }

// A stretch is the rows that a loop has been allowed to visit unchecked.
type stretch struct {
	Last  uint64 // the count after the Run's last row, if that is in the stretch; else 0
	zero  uint64 // the count that the Run's first row would have had
	count uint64
}

// Stretch begins the present Run. It returns its keys and the first row's count.
func (c *Cursor) Stretch() (w *World, keys Pointer, count uint64) {
	w = c.w
	return w, c.keys, c.allow(w.version, 0, longestStretch)
}

// allow returns the count for a stretch of at most n rows from row i.
func (c *Cursor) allow(version uint64, i, n int) uint64 {
	if c.Last = 0; c.N-i <= n {
		c.Last, n = version, c.N-i
	}
	c.zero = version + uint64(n+i)
	return version + uint64(n)
}

// Renew returns a new count for the next row, or 0 if the loop must leave the Run.
func (c *Cursor) Renew(count uint64) uint64 {
	c.count = count // not an argument, which would cost the loop a move for each row
	return c.renew()
}

func (c *Cursor) renew() uint64 {
	i := int(c.zero - c.count)
	switch {
	case c.seen == c.w.version:
		return c.allow(c.w.version, i, longestStretch)
	case c.Holds(i):
		return c.allow(c.w.version, i, 1)
	}
	return 0
}

// KeyID returns the entity of a row that the loop has been allowed.
func (w *World) KeyID(keys Pointer, i int) ID { return w.recordAt(keyAt(keys, i)).id }
