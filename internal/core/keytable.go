package core

// A keyTable finds a Type by its Key. It is open-addressed, and for as many
// types as most games have it picks its hash so that each is in the first cell
// tried. A look-up that is inlined into a game's loop then needs no loop itself.
type keyTable struct {
	cells      []keyCell // The length is a power of two, and at least 2n.
	multiplier uint64
	mask       uint // This is the length of cells less one.
	n          int
}

type keyCell struct {
	key Key
	typ *Type
}

const (
	goldenRatio = 0x9e3779b97f4a7c15
	// Up to perfectKeys keys, a collision makes the table try other multipliers.
	perfectKeys  = 160
	perfectTries = 64
)

func (k *keyTable) init() { k.cells, k.mask, k.multiplier = make([]keyCell, 16), 15, goldenRatio }

func (k *keyTable) start(key Key) uint {
	return uint(uint64(key)*k.multiplier>>40) & k.mask
}

// first returns the first cell to try for a key. If that is empty, the key is
// absent. The table must not be a zero value.
func (k *keyTable) first(key Key) *keyCell {
	return cellAt(k.cells, k.start(key))
}

// cell returns the cell that holds a key, or the empty one for it.
func (k *keyTable) cell(key Key) *keyCell {
	for i := k.start(key); ; i++ {
		if c := &k.cells[i&k.mask]; c.key == key || c.key == 0 {
			return c
		}
	}
}

//go:noinline
func (k *keyTable) find(key Key) *Type { return k.cell(key).typ }

func (k *keyTable) add(key Key, t *Type) {
	k.n++
	collides := k.first(key).key != 0
	if *k.cell(key) = (keyCell{key, t}); 2*k.n > len(k.cells) || collides && k.n <= perfectKeys {
		k.rebuild()
	}
}

func (k *keyTable) rebuild() {
	entries := make([]keyCell, 0, k.n)
	for _, c := range k.cells {
		if c.key != 0 {
			entries = append(entries, c)
		}
	}
	// With n²/6 cells, about one multiplier in twenty gives no collision.
	size := len(k.cells)
	for size < 2*k.n || k.n <= perfectKeys && size < k.n*k.n/6 {
		size *= 2
	}
	if size != len(k.cells) {
		k.cells, k.mask = make([]keyCell, size), uint(size-1)
	}
	for try := 0; !k.fill(entries) && k.n <= perfectKeys && try < perfectTries; try++ {
		k.multiplier = k.multiplier*goldenRatio + 2
	}
}

// fill makes the entries the table's only ones, and reports whether none collided.
func (k *keyTable) fill(entries []keyCell) (perfect bool) {
	clear(k.cells)
	perfect = true
	for _, e := range entries {
		perfect = perfect && k.first(e.key).key == 0
		*k.cell(e.key) = e
	}
	return perfect
}
