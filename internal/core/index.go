package core

// An index is an open-addressed table from 32-bit hashes to non-zero numbers.
// It stores no keys: the caller probes cells from the hash on, and compares
// the key that each number leads to. Unlike a Go map it copies as plain bytes.
type index struct {
	cells []indexCell // the length is a power of two, and at least 2n
	n     int
}

type indexCell struct{ hash, value uint32 }

func (x *index) cell(i uint32) *indexCell { return &x.cells[i&uint32(len(x.cells)-1)] }

func (x *index) insert(hash, value uint32) {
	if 2*(x.n+1) > len(x.cells) {
		x.resize(x.n + 1)
	}
	i := hash
	for x.cell(i).value != 0 {
		i++
	}
	*x.cell(i) = indexCell{hash, value}
	x.n++
}

// resize moves the entries to the smallest table that holds n.
func (x *index) resize(n int) {
	old, size := x.cells, min(n, 1)*16
	for size < 2*n {
		size *= 2
	}
	x.cells, x.n = make([]indexCell, size), 0
	for _, c := range old {
		if c.value != 0 {
			x.insert(c.hash, c.value)
		}
	}
}

// remove deletes an entry that is there, and closes the gap in its probe run.
func (x *index) remove(hash, value uint32) {
	gap, mask := hash, uint32(len(x.cells)-1)
	for x.cell(gap).value != value {
		gap++
	}
	for i := gap + 1; x.cell(i).value != 0; i++ {
		if c := *x.cell(i); (i-c.hash)&mask >= (i-gap)&mask {
			*x.cell(gap), gap = c, i
		}
	}
	*x.cell(gap) = indexCell{}
	x.n--
}

func (x *index) clear() {
	clear(x.cells)
	x.n = 0
}

func (x *index) copyFrom(src *index) { x.cells, x.n = append(x.cells[:0], src.cells...), src.n }
