package collide

import (
	"math/bits"
	"slices"

	"github.com/muster/muster/kit/internal/vec"
)

// A Filter says which pairs are worth finding. The Filter of a group is the
// union of its members', so whole branches are passed over at once.
type Filter struct {
	Layer, Mask uint32
	Seeks       bool // a pair needs one member that seeks
}

// Accepts reports whether f and g make a pair.
func (f *Filter) Accepts(g *Filter) bool {
	return f.Layer&g.Mask != 0 && g.Layer&f.Mask != 0 && (f.Seeks || g.Seeks)
}

// An Item is one entry of a Tree.
type Item struct {
	Bounds
	Filter
	ID int32
}

// A Tree is a bounding volume hierarchy, built afresh in linear time by
// sorting items along a Z-order curve. It has no cell size to tune, so items
// of any mix of sizes cost the same. The zero Tree is empty.
type Tree struct {
	// Items is filled by the caller and reordered by Build.
	Items []Item

	nodes       []node // each followed by its first child
	spare       []Item
	keys, other []uint64 // a place on the curve above an index into Items
}

type node struct {
	Bounds
	Filter
	link  int32 // a leaf's first item, or a branch's second child
	count int32 // a leaf's number of items; 0 in a branch
}

const (
	leafSize = 4
	axisBits = 10
)

// Build arranges Items for searching. Their order then depends only on their
// Bounds, except among items with the same centre.
func (t *Tree) Build() {
	n := len(t.Items)
	t.nodes = t.nodes[:0]
	if n == 0 {
		return
	}
	// Room goes by the capacity of Items and by the worst case, so that
	// nothing here grows unless Items did.
	room := cap(t.Items)
	if cap(t.keys) < room {
		t.keys, t.other = make([]uint64, room), make([]uint64, room)
		t.spare, t.nodes = make([]Item, room), make([]node, 0, 2*room)
	}
	t.keys = t.keys[:n]
	for i := range t.keys {
		t.keys[i] = uint64(i)
	}
	t.split(0, n)
	sorted := t.spare[:n]
	for i, k := range t.keys {
		sorted[i] = t.Items[uint32(k)]
	}
	t.Items, t.spare = sorted, t.Items
	t.fit()
}

// split adds the subtree over keys[from:to].
func (t *Tree) split(from, to int) {
	self := len(t.nodes)
	if to-from <= leafSize {
		t.nodes = append(t.nodes, node{link: int32(from), count: int32(to - from)})
		return
	}
	keys := t.keys[from:to]
	differ := func() uint64 { return (keys[0] ^ keys[len(keys)-1]) >> 32 }
	if differ() == 0 {
		// All in one cell of the curve, as at the root, or when a far outlier
		// has stretched it: draw a finer curve through these alone.
		t.order(keys)
	}
	mid := len(keys) / 2
	if d := differ(); d != 0 {
		shift := 31 + bits.Len64(d)
		mid, _ = slices.BinarySearch(keys, keys[len(keys)-1]>>shift<<shift)
	}
	t.nodes = append(t.nodes, node{})
	t.split(from, from+mid)
	t.nodes[self].link = int32(len(t.nodes))
	t.split(from+mid, to)
}

// order sorts keys along a curve through the cube around their items' centres.
func (t *Tree) order(keys []uint64) {
	centre := func(k uint64) vec.V { it := &t.Items[uint32(k)]; return it.Min.Add(it.Max) }
	lo := centre(keys[0])
	hi := lo
	for _, k := range keys {
		c := centre(k)
		lo, hi = lo.Min(c), hi.Max(c)
	}
	size := hi.Sub(lo).Largest()
	if size < 1e-12 {
		return
	}
	scale := (1<<axisBits - 1) / size
	for i, k := range keys {
		c := centre(k).Sub(lo).Scale(scale)
		keys[i] = (spread(c.X)<<2|spread(c.Z)<<1|spread(c.Y))<<32 | uint64(uint32(k))
	}
	if len(keys) < 256 {
		slices.Sort(keys)
		return
	}
	src, dst := keys, t.other[:len(keys)]
	for shift := 32; shift < 32+3*axisBits; shift += axisBits {
		radixPass(dst, src, shift)
		src, dst = dst, src
	}
	copy(keys, src)
}

// spread puts two zero bits between the axisBits bits of a coordinate.
func spread(coordinate float32) uint64 {
	x := uint64(int32(coordinate))
	x = (x | x<<16) & 0x030000ff
	x = (x | x<<8) & 0x0300f00f
	x = (x | x<<4) & 0x030c30c3
	return (x | x<<2) & 0x09249249
}

// radixPass copies src to dst, stably sorted by the axisBits bits at shift.
func radixPass(dst, src []uint64, shift int) {
	const digits = 1 << axisBits
	var next [digits]int32
	for _, k := range src {
		next[k>>shift%digits]++
	}
	var sum int32
	for i, count := range next {
		next[i] = sum
		sum += count
	}
	for _, k := range src {
		d := k >> shift % digits
		dst[next[d]] = k
		next[d]++
	}
}

// fit sorts the leaves, and gives each node the Bounds and Filter of
// everything under it.
func (t *Tree) fit() {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		n := &t.nodes[i]
		if n.count == 0 {
			first, second := &t.nodes[i+1], &t.nodes[n.link]
			n.Bounds, n.Filter = first.Bounds, first.Filter
			n.include(&second.Bounds, &second.Filter)
			continue
		}
		items := t.leaf(n)
		sortLeaf(items)
		n.Bounds, n.Filter = items[0].Bounds, items[0].Filter
		for j := 1; j < len(items); j++ {
			n.include(&items[j].Bounds, &items[j].Filter)
		}
	}
}

// sortLeaf orders a few items by their low corners, since the curve leaves
// those that share a cell in the order they came.
func sortLeaf(items []Item) {
	for i := 1; i < len(items); i++ {
		for j := i; j > 0 && items[j].Min.Before(items[j-1].Min); j-- {
			items[j], items[j-1] = items[j-1], items[j]
		}
	}
}

func (n *node) include(b *Bounds, f *Filter) {
	n.grow(b)
	n.Filter = Filter{n.Layer | f.Layer, n.Mask | f.Mask, n.Seeks || f.Seeks}
}

func (t *Tree) leaf(n *node) []Item { return t.Items[n.link : n.link+n.count] }
