package core

// A row loop makes one comparison for each row, which stands for both "is this
// the last row?" and "has the World changed?". Its count is the World's version
// plus the further rows of a stretch, and it goes on while that is above the
// version. A change raises the version by more than a stretch has rows.
//
// For gathered rows the count is the further rows alone, so that each fails that
// comparison and the next takes its addresses from the block.
//
//	runs:
//	for c.Open(s); c.NextRows(); {
//		at := c.Base[0]
//		w, keys, count := c.Stretch()
//		for i := 0; yield(w.KeyID(keys, i), at); i, count = i+1, count-1 {
//			if count <= w.Version() {
//				if c.GatheredAt != w.Version() || count == 0 {
//					c.Left = count
//					continue runs
//				}
//				at = *(*Pointer)(c.Gathered(count))
//			}
//			at += c.Stride[0] // It is 0 for gathered rows.
//		}
//		c.Close()
//		return
//	}
//
// The inner loop makes no call, so that its state stays in registers. The
// decrement is on the line of the yield, where it saves the compiler from adding
// a no-op to mark the inlined call.

// longestStretch also leaves room for 2^53 changes before the version wraps.
const longestStretch = 1 << 11

// rowState is what passes between a Cursor and its row loop.
type rowState struct {
	Left uint64 // The loop stores here the count with which it left the Run.
	top  uint64 // This is one more than the count that it was given.
	// GatheredAt is the version for which the Run's gathered rows hold, or 0 if it has none.
	GatheredAt uint64
}

// Version returns the number that a row loop compares its count with.
func (w *World) Version() uint64 { return w.loops.version }

// KeyID returns the entity of a row that the loop has been allowed.
func (w *World) KeyID(keys Pointer, i int) ID { return w.entities.At(keyAt(keys, i)).ID }

// Stretch begins the present Run. It returns its keys and the first row's count.
func (c *Cursor) Stretch() (w *World, keys Pointer, count uint64) {
	w = c.w
	_ = w.loops.version // This check for nil spares the loop its own.
	return w, c.keys, c.top - 1
}

// NextRows moves to the rows that come after those visited, or ends the loop
// and returns false.
func (c *Cursor) NextRows() bool {
	var found bool
	if done := int(c.top - c.Left); done == c.N && c.takesWholeTables() {
		found = c.nextWholeTable()
	} else {
		found = c.resume(done)
	}
	switch {
	case !found && (c.phase == closed || !c.search()):
		return false
	case c.filled > 0:
		c.top, c.GatheredAt = uint64(c.N), c.seen
	default:
		c.top, c.GatheredAt = c.seen+uint64(min(c.N, longestStretch)), 0
	}
	return true
}

// resume makes the Run those of its rows after the first done that still hold,
// and reports whether there are any. If not, search goes on from the right place.
func (c *Cursor) resume(done int) bool {
	if c.filled > 0 {
		return c.resumeBlock(done)
	}
	rest := c.N - done
	if rest > 0 && c.seen != c.w.loops.version {
		rest = c.untouched(rest)
	}
	if rest == 0 {
		return false
	}
	c.N, c.keys, c.seen = rest, Advance(c.keys, uintptr(done)*4), c.w.loops.version
	for k := range c.columns {
		if stride := c.Stride[k%MaxColumns]; stride != 0 {
			c.Base[k%MaxColumns] = Advance(c.Base[k%MaxColumns], uintptr(done)*stride)
		}
	}
	return true
}

// untouched returns how many of the last rows of the Run, counted from the first
// of those, no change has reached. It leaves the others to be looked at again.
func (c *Cursor) untouched(rest int) int {
	if c.hold.epoch != c.w.loops.epoch {
		return 0
	}
	w, table, end := c.w, c.table, c.pos
	if c.phase == wholeTables {
		table, end = c.plan.tables[c.place-1], c.end
	}
	from, to := end-rest, end
	// No change adds more than one entry to a list.
	changes := (w.loops.version - c.seen) / longestStretch
	switch p := &w.pending; {
	case c.seen < w.loops.recheckVersion:
		to = from
	case c.phase == sparseCells:
		for i := len(p.vacated) - 1; i >= 0 && changes > 0; i, changes = i-1, changes-1 {
			if v := &p.vacated[i]; v.typ == c.driver.id && int(v.cell) >= from {
				to = min(to, int(v.cell))
			}
		}
	default:
		for i := len(p.touched) - 1; i >= 0 && changes > 0; i, changes = i-1, changes-1 {
			if e := &p.touched[i]; e.from == table.ID() && int(e.row) >= from {
				to = min(to, int(e.row))
			}
		}
	}
	if to < end {
		c.leaveWholeTables()
		c.pos, c.window = to, firstWindow
	}
	return to - from
}

// each runs an open loop to its end, or until yield returns false.
func (c *Cursor) each(yield func(ID) bool) {
	for c.NextRows() {
		w, keys, count := c.Stretch()
		for i := 0; ; i, count = i+1, count-1 {
			if !yield(w.KeyID(keys, i)) {
				return
			}
			if count <= w.Version() && (c.GatheredAt != w.Version() || count == 0) {
				break
			}
		}
		c.Left = count
	}
}
