package collide

import (
	"cmp"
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

func (f *Filter) with(g Filter) Filter {
	return Filter{f.Layer | g.Layer, f.Mask | g.Mask, f.Seeks || g.Seeks}
}

// An Item is one entry of a Tree.
type Item struct {
	Bounds
	Filter
	ID  int32
	Tie uint32 // It orders items that are in the same place.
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
	after int32 // the first node that is not under this one
}

const (
	leafSize = 4
	axisBits = 10
)

// Build arranges Items for searching. Their order then depends only on their
// Bounds and their Ties.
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
	for i := range t.nodes {
		if n := &t.nodes[i]; n.count != 0 {
			sortLeaf(t.leaf(n))
		}
	}
	t.Refit()
}

// split adds the subtree over keys[from:to].
func (t *Tree) split(from, to int) {
	self := len(t.nodes)
	t.nodes = append(t.nodes, node{})
	if to-from <= leafSize {
		t.nodes[self].link, t.nodes[self].count, t.nodes[self].after = int32(from), int32(to-from), int32(self+1)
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
		mid = firstWithBit(keys, shift)
	}
	t.split(from, from+mid)
	t.nodes[self].link = int32(len(t.nodes))
	t.split(from+mid, to)
	t.nodes[self].after = int32(len(t.nodes))
}

// firstWithBit returns the place of the first key that has a bit, as all after it do.
// It has no branch to mispredict.
func firstWithBit(keys []uint64, bit int) (place int) {
	for n := len(keys); n > 1; n -= n / 2 {
		place += n / 2 & (int(keys[place+n/2-1]>>bit&1) - 1)
	}
	return place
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
		slices.SortFunc(keys, func(a, b uint64) int { return cmp.Compare(t.Items[uint32(a)].Tie, t.Items[uint32(b)].Tie) })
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

// Refit gives each node the Bounds and Filter of everything under it. Call it
// after changing those of the Items.
func (t *Tree) Refit() {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		n := &t.nodes[i]
		if n.count == 0 {
			first, second := &t.nodes[i+1], &t.nodes[n.link]
			n.Min, n.Max, n.Filter = first.Min.Min(second.Min), first.Max.Max(second.Max), first.with(second.Filter)
			continue
		}
		items := t.leaf(n)
		low, high, filter := items[0].Min, items[0].Max, items[0].Filter
		for j := 1; j < len(items); j++ {
			low, high, filter = low.Min(items[j].Min), high.Max(items[j].Max), filter.with(items[j].Filter)
		}
		n.Min, n.Max, n.Filter = low, high, filter
	}
}

// sortLeaf orders a few items by their low corners, since the curve leaves
// those that share a cell in the order they came.
func sortLeaf(items []Item) {
	for i := 1; i < len(items); i++ {
		for j := i; j > 0 && items[j].before(&items[j-1]); j-- {
			items[j], items[j-1] = items[j-1], items[j]
		}
	}
}

func (a *Item) before(b *Item) bool {
	return a.Min.Before(b.Min) || a.Min == b.Min && a.Tie < b.Tie
}

func (t *Tree) leaf(n *node) []Item { return t.Items[n.link : n.link+n.count] }
