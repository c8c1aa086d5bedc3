package container

// A HashIndex is an open-addressed table from 32-bit hashes to numbers that are
// not zero. It stores no keys: the caller compares the key that a number leads
// to. Unlike a Go map, it copies as plain bytes.
type HashIndex struct {
	cells []hashCell // The length is zero or a power of two, and at least 2n.
	n     int
}

type hashCell struct{ hash, value uint32 }

func (x *HashIndex) cell(i uint32) *hashCell { return &x.cells[i&uint32(len(x.cells)-1)] }

// Len returns the number of entries.
func (x *HashIndex) Len() int { return x.n }

// Find returns the number under a hash for which is returns true, or 0.
func (x *HashIndex) Find(hash uint32, is func(value uint32) bool) uint32 {
	for cells, i := x.cells, uint(hash); len(cells) != 0; i++ {
		if c := cells[i&uint(len(cells)-1)]; c.value == 0 || c.hash == hash && is(c.value) {
			return c.value
		}
	}
	return 0
}

// Get is Find for a table in which no two entries have the same hash.
func (x *HashIndex) Get(hash uint32) uint32 {
	for cells, i := x.cells, uint(hash); len(cells) != 0; i++ {
		if c := cells[i&uint(len(cells)-1)]; c.hash == hash || c.value == 0 {
			return c.value
		}
	}
	return 0
}

// Replace changes the number of the only entry with a hash.
func (x *HashIndex) Replace(hash, value uint32) {
	i := hash
	for x.cell(i).hash != hash {
		i++
	}
	x.cell(i).value = value
}

// Insert adds an entry.
func (x *HashIndex) Insert(hash, value uint32) {
	if 2*(x.n+1) > len(x.cells) {
		x.resize(x.n + 1)
	}
	i := hash
	for x.cell(i).value != 0 {
		i++
	}
	*x.cell(i) = hashCell{hash, value}
	x.n++
}

func cellsFor(n int) int {
	size := min(n, 1) * 16
	for size < 2*n {
		size *= 2
	}
	return size
}

// resize moves the entries to the smallest table that holds n.
func (x *HashIndex) resize(n int) {
	old := x.cells
	x.cells, x.n = make([]hashCell, cellsFor(n)), 0
	for _, c := range old {
		if c.value != 0 {
			x.Insert(c.hash, c.value)
		}
	}
}

// Remove deletes an entry that is there, and closes the gap in its probe run.
func (x *HashIndex) Remove(hash, value uint32) {
	gap, mask := hash, uint32(len(x.cells)-1)
	for x.cell(gap).value != value {
		gap++
	}
	for i := gap + 1; x.cell(i).value != 0; i++ {
		if c := *x.cell(i); (i-c.hash)&mask >= (i-gap)&mask {
			*x.cell(gap), gap = c, i
		}
	}
	*x.cell(gap) = hashCell{}
	x.n--
}

// Clear removes every entry and keeps the memory.
func (x *HashIndex) Clear() {
	if x.n > 0 {
		clear(x.cells)
		x.n = 0
	}
}

// Reset removes every entry and makes room for n. Its cost follows n, however
// large x has been.
func (x *HashIndex) Reset(n int) {
	x.cells, x.n = append(x.cells[:0], make([]hashCell, cellsFor(n))...), 0
}

// Shrink frees the memory that the entries do not need.
func (x *HashIndex) Shrink() { x.resize(x.n) }

// CopyFrom makes x a copy of src.
func (x *HashIndex) CopyFrom(src *HashIndex) { x.cells, x.n = append(x.cells[:0], src.cells...), src.n }
