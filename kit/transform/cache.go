package transform

import (
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/registry"
)

// A cache is one World's matrices, as of the latest Propagate. It learns of
// changes by comparing, so the World does no bookkeeping for it.
type cache struct {
	core.Exempt
	tree  affine.Tree
	nodes []nodeRef // by slot

	// What the tree's plan was made from. It holds for as long as these do.
	chunks    [][]Transform
	slots     []uint32 // of each value in chunks
	hierarchy uint64

	// Who was in each slot. Needed only once an entity has been created since.
	tenants []core.ID
	created entity.Stamp

	locals *core.Type // This is Transform, or nil.
	stale  bool       // The plan must be made again.

	// These are scratch for planning.
	waiting, swept []stretch
	parents        [256]uint32
	climbed        []uint32

	reader reader // It is kept here so that handing it out allocates nothing.
}

// A nodeRef is a node of the tree, shifted left by one. The low bit is set if
// the node is an ancestor's, or node 0, because the entity has no Transform.
// Zero means not yet placed, and reads as node 0.
type nodeRef uint32

const inherited nodeRef = 1

func (r nodeRef) node() uint32 { return uint32(r >> 1) }

var caches = core.NewKind[cache]()

func cacheOf(w *core.World) *cache { return caches.Of(w) }

var transformKey = core.KeyFor[Transform]()

// Propagate brings every cached world matrix up to date, multiplying only where
// a Transform or an ancestor has changed. It takes time in proportion to the
// number of entities, whatever their depth.
//
// It may be called inside a loop. It writes the cache, so no other goroutine
// may use this package on w meanwhile. In a parallel loop, or a system that
// declares Reads or Writes, it panics with [registry.ErrShared].
func Propagate(w *registry.World) { Propagated(w) }

func (c *cache) propagate(w *core.World) {
	c.begin(w)
	c.finish(w)
}

// begin is the part of a Propagate that uses the World's queries. The rest only reads
// entities, parents and Transforms.
func (c *cache) begin(w *core.World) {
	if w.Shared() {
		panic(fmt.Errorf("transform: Propagate: %w", registry.ErrShared))
	}
	same := c.survey(w)
	c.stale = c.stale || !same || c.hierarchy != w.HierarchyVersion() || c.nodes == nil
	c.hierarchy, c.locals = w.HierarchyVersion(), w.Lookup(transformKey)
}

func (c *cache) finish(w *core.World) {
	if c.stale {
		c.plan(w, c.locals)
		c.stale = false
	}
	if c.created != w.CreationStamp() || len(c.tenants) != w.Slots() {
		c.created, c.tenants = w.CreationStamp(), affine.Resize(c.tenants, w.Slots())
		w.CopyIDs(c.tenants)
	}
	c.tree.Update()
}

// survey records where the Transforms are stored and whose they are, and
// reports whether that is as before.
func (c *cache) survey(w *core.World) (same bool) {
	same = true
	chunks, rows := 0, 0
	var cursor core.Cursor
	for cursor.Open(w.Select([]core.Term{{Op: core.Column, Ref: uintptr(transformKey)}, {Op: core.IncludeDisabled}}, nil)); cursor.Next(); chunks, rows = chunks+1, rows+cursor.N {
		values := core.SliceAt[Transform](cursor.Base[0], cursor.N)
		same = same && chunks < len(c.chunks) && len(c.chunks[chunks]) == len(values) && &c.chunks[chunks][0] == &values[0] &&
			affine.EqualWords(c.slots[rows:rows+cursor.N], cursor.Slots())
		if !same {
			clear(c.chunks[chunks:])
			c.chunks, c.slots = append(c.chunks[:chunks], values), append(c.slots[:rows], cursor.Slots()...)
		}
	}
	same = same && chunks == len(c.chunks)
	clear(c.chunks[chunks:])
	c.chunks, c.slots = c.chunks[:chunks], affine.Resize(c.slots, rows)
	return same
}

// at returns the Transform of the entity in a slot, or nil.
func at(t *core.Type, slot uint32) *affine.Local {
	return (*affine.Local)(core.As[Transform](t.At(slot)))
}

// current returns e's world matrix as it is now, from the cache or in spare.
func current(world *registry.World, e registry.Entity, spare *affine.Matrix) *affine.Matrix {
	w := (*core.World)(world)
	t, slot := w.Lookup(transformKey), w.Slot(core.ID(e))
	if t == nil || slot == 0 {
		return &affine.Identity
	}
	t.Find(core.ID(e)) // counts as a read, for a scheduler that checks accesses
	if m := cacheOf(w).verified(w, t, slot); m != nil {
		return m
	}
	multiply(spare, w, t, slot)
	return spare
}

// verified returns the matrix cached for a slot, if the chain of values that it
// was made from is the chain that is there now.
func (c *cache) verified(w *core.World, t *core.Type, slot uint32) *affine.Matrix {
	if int(slot) >= len(c.nodes) {
		return nil
	}
	first := c.nodes[slot].node()
	node := first
	for ; slot != 0; slot = w.ParentSlot(slot) {
		if local := at(t, slot); local != nil {
			if !c.tree.Holds(node, local) {
				return nil
			}
			node = c.tree.Parent(node)
		}
	}
	if node != 0 {
		return nil
	}
	m, _ := c.tree.World(first)
	return m
}

// multiply works from the root down, as Propagate does, to give the same bits.
// It climbs in stretches, so that only a very deep chain needs the heap.
func multiply(m *affine.Matrix, w *core.World, t *core.Type, slot uint32) {
	const stretch = 32
	starts := make([]uint32, 0, stretch)
	for i := 0; slot != 0; slot, i = w.ParentSlot(slot), i+1 {
		if i%stretch == 0 {
			starts = append(starts, slot)
		}
	}
	*m = affine.Identity
	for _, slot := range slices.Backward(starts) {
		chain := make([]uint32, 0, stretch)
		for ; slot != 0 && len(chain) < stretch; slot = w.ParentSlot(slot) {
			chain = append(chain, slot)
		}
		for _, slot := range slices.Backward(chain) {
			if local := at(t, slot); local != nil {
				m.Compose(m, local)
			}
		}
	}
}
