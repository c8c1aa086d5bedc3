package affine

import "slices"

// Tree caches the world matrices of a hierarchy. Nodes are numbered in the
// order they were placed, parents first, so an update streams through memory.
// Node 0 is the identity that every root hangs from.
//
//	runs         [ a b ] [ c ]     the live values, wherever they are stored
//	parents  [ 0 | 0 | 1 | 1 ]
//	locals   [ · | a | b | c ]     what each matrix was made from
//	worlds   [ I | a | ab| ac]
//
// A matrix depends only on its local and its parent's matrix, so it stays good
// when its node passes to another entity or the World is rolled back.
type Tree struct {
	parents []uint32
	locals  []Local
	worlds  []Matrix
	moved   []bool // rebuilt by the latest Update
	broken  []bool // not finite, so holding its parent's matrix

	runs   []run
	placed uint32 // nodes in the plan, counting node 0
	built  uint32 // the same at the latest Update
}

// These bound the time spent in one call of the assembly, which the garbage
// collector cannot interrupt.
const (
	maxRun   = 512
	maxBatch = 64
)

// Plan forgets the order of nodes, and makes room for n. The caller must Place
// them and then Update before reading.
func (t *Tree) Plan(n int) {
	n++
	t.parents, t.locals, t.worlds = Resize(t.parents, n), Resize(t.locals, n), Resize(t.worlds, n)
	t.moved, t.broken = Resize(t.moved, n), Resize(t.broken, n)
	clear(t.runs) // lets go of the memory they point into
	t.runs = Resize(t.runs, min(len(t.runs), n))[:0]
	t.worlds[0], t.placed = Identity, 1
}

// Resize returns s with length n, keeping the elements that fit; the others
// are arbitrary. It gives memory back when most of it is unused.
func Resize[T any](s []T, n int) []T {
	if n < cap(s)/8 && cap(s) > 1<<14 {
		return append(make([]T, 0, 2*n), s[:n]...)
	}
	return slices.Grow(s, max(n-len(s), 0))[:n]
}

// Next returns the number that the next node to be placed will have.
func (t *Tree) Next() uint32 { return t.placed }

// Place adds a node for each of some values that are side by side, under a parent that
// comes before it. Every Update until the next Plan reads them. Inner promises that they
// are in a slice and not at its start, so that they may join their neighbour's run.
func (t *Tree) Place(parents []uint32, live []Local, inner bool) {
	first := t.placed
	known, locals := t.parents[first:][:len(parents)], t.locals[first:][:len(parents)]
	live = live[:len(parents)]
	for i, parent := range parents {
		node := first + uint32(i)
		if parent >= node { // also the bounds check that the assembly relies on
			panic("affine: node placed before its parent")
		}
		if known[i] != parent || node >= t.built {
			known[i] = parent
			locals[i].differFrom(&live[i])
		}
	}
	for done := 0; done < len(live); inner = true {
		n := 0
		if last := len(t.runs) - 1; last >= 0 && inner {
			n = t.runs[last].extend(live[done:])
		}
		if n == 0 {
			t.runs, n = append(t.runs, run{&live[done], first + uint32(done), 1}), 1
		}
		done += n
	}
	t.placed += uint32(len(live))
}

// Update rebuilds the matrix of each node whose local or ancestors changed.
func (t *Tree) Update() { t.update(updateRuns) }

func (t *Tree) update(kernel func(*Tree, []run)) {
	t.built = t.placed
	clear(t.moved)
	runs := t.runs
	// Until something has moved, no parent needs a look. For short runs the
	// kernel's own comparison is quicker all the same.
	for long := len(runs) < len(t.locals)/8; long && len(runs) > 0 && runs[0].equals(t.locals); {
		runs = runs[1:]
	}
	for len(runs) > 0 {
		n := min(len(runs), maxBatch)
		kernel(t, runs[:n])
		runs = runs[n:]
	}
}

func updatePortable(t *Tree, runs []run) {
	for _, r := range runs {
		live := r.slice()
		for i := range live {
			node := int(r.first) + i
			parent := t.parents[node]
			if !t.moved[parent] && same(&live[i], &t.locals[node]) {
				continue
			}
			t.locals[node], t.moved[node] = live[i], true
			t.broken[node] = !t.worlds[node].Compose(&t.worlds[parent], &live[i])
		}
	}
}

// World returns a node's matrix, and whether it came out finite.
func (t *Tree) World(node uint32) (*Matrix, bool) { return &t.worlds[node], !t.broken[node] }

// Parent returns the parent that node was placed under.
func (t *Tree) Parent(node uint32) uint32 { return t.parents[node] }

// Holds reports whether node's matrix was made from this local. Node 0 holds
// none.
func (t *Tree) Holds(node uint32, local *Local) bool {
	return node != 0 && same(local, &t.locals[node])
}
