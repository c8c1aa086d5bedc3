package physics

import (
	"sync/atomic"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/inplace"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/solids"
)

// An island is the Dynamic bodies that may touch each other in a step. Its result
// depends on no other island, so it can be solved on any worker, or left asleep.
type island struct {
	bodies, pairs span  // These are parts of the lists in islands.
	lane          *lane // It is nil if the island is asleep.
	// These are parts of an output: the lane's or the last step's, and then this step's.
	contacts, loads, riders span
	asleep                  bool
	still                   bool   // Solving it again would give the same result.
	tiles                   uint64 // If it is still, this is a digest of the tiles about it.
}

// A pair is two solids that yield.
type pair struct{ a, b int32 }

// islands divides the bodies up. Their order depends on place alone.
type islands struct {
	index   solids.Index // It has the solids that yield, with all the room that they may need.
	list    []island
	of      []int32 // It is by body, and 1 more than a place in list.
	bodies  []int32
	pairs   []pair
	queue   []turn
	awake   int      // This many bodies are to be solved.
	members []member // It is by solid.
	walls   matches
	strayed atomic.Bool // The index needs a refit.

	found   []pair
	leaders []int32 // It is by body: a forest with one tree for each island.
	order   []int32
}

// A member is a solid that yields. Its body is 0 if it does not.
type member struct {
	body int32
	item int32 // This is its place in the tree.
}

// A turn is an island that is awake.
type turn struct {
	island int32
	after  int32 // This many bodies come before it.
}

func (x *islands) find(s *stepper) {
	x.index.Clear(s.solids)
	x.members = affine.Resize(x.members, len(s.solids))
	clear(x.members)
	for id := int32(1); int(id) < len(s.solids); id++ {
		if solid := &s.solids[id]; s.yields(solid) {
			bounds, reach := solid.Bounds(), s.motions[solid.Body].reach()
			x.index.AddSeeker(id, bounds.Plus(&reach), s.sleep.islandOf(solid.Body) == nil)
			x.members[id].body = solid.Body
		}
	}
	x.index.Build()
	for i := range x.index.Tree.Items {
		x.members[x.index.Tree.Items[i].ID].item = int32(i)
	}
	s.sleep.disturb(s)
	x.findPairs(s)
	x.walls.find(s, &x.index.Tree)
	x.join(s)
	x.number(s)
	x.fill(s)
	x.enqueue()
}

// findPairs finds the pairs of the bodies that are awake, and wakes those that they meet.
func (x *islands) findPairs(s *stepper) {
	x.found = x.found[:0]
	tree := &x.index.Tree
	add := func(i, j int32) {
		a, b := x.members[i].body, x.members[j].body
		if a != b && (len(s.carried) == 0 || !s.carries(a, b) && !s.carries(b, a)) {
			x.found = append(x.found, pair{i, j})
			s.sleep.wake(a)
			s.sleep.wake(b)
		}
	}
	tree.Pairs(add)
	// What has woken can only have missed pairs within its own island.
	for i := 0; i < len(tree.Items) && s.sleep.any; i++ {
		if it := &tree.Items[i]; !it.Seeks && s.sleep.islandOf(x.members[it.ID].body) == nil {
			tree.Near(&it.Bounds, it.Mask, func(id int32) {
				if other := &tree.Items[x.members[id].item]; id < it.ID && !other.Seeks && other.Mask&it.Layer != 0 {
					add(it.ID, id)
				}
			})
		}
	}
}

// follow makes the index hold a body's solids wherever contacts have pushed them, once
// it is refitted. Workers may call it for different bodies.
func (x *islands) follow(s *stepper, id int32) {
	for i := s.bodies[id].solid; i != 0; i = s.solids[i].Next {
		if member := x.members[i]; member.body != 0 {
			x.index.Tree.Items[member.item].Bounds = s.path(&s.solids[i])
		}
	}
	if !x.strayed.Load() {
		x.strayed.Store(true)
	}
}

func (x *islands) refit() {
	if x.strayed.Swap(false) {
		x.index.Tree.Refit()
	}
}

// enqueue lists the islands that are awake in the order of the bodies' memory.
func (x *islands) enqueue() {
	x.queue, x.awake = x.queue[:0], 0
	for id, number := range x.of {
		if number == 0 {
			continue
		}
		if is := &x.list[number-1]; !is.asleep && x.bodies[is.bodies.from] == int32(id) {
			x.queue = append(x.queue, turn{number - 1, int32(x.awake)})
			x.awake += int(is.bodies.to - is.bodies.from)
		}
	}
}

func (x *islands) leader(id int32) int32 {
	for x.leaders[id] != id {
		x.leaders[id] = x.leaders[x.leaders[id]]
		id = x.leaders[id]
	}
	return id
}

func (x *islands) join(s *stepper) {
	x.leaders = affine.Resize(x.leaders, len(s.bodies))
	for id := range x.leaders {
		x.leaders[id] = int32(id)
	}
	for _, p := range x.found {
		x.leaders[x.leader(x.members[p.a].body)] = x.leader(x.members[p.b].body)
	}
}

// number makes the islands, and counts each one's bodies and pairs in the ends of its spans.
func (x *islands) number(s *stepper) {
	x.list, x.order, x.of = x.list[:0], x.order[:0], affine.Resize(x.of, len(s.bodies))
	clear(x.of)
	for i := range x.index.Tree.Items {
		id := x.members[x.index.Tree.Items[i].ID].body
		if x.of[id] != 0 {
			continue
		}
		leader, old := x.leader(id), s.sleep.islandOf(id)
		if old != nil {
			if old.leader == 0 {
				old.leader = id
			}
			leader = old.leader
		}
		if x.of[leader] == 0 {
			is := inplace.Append(&x.list)
			x.of[leader], x.order, is.bodies.to = int32(len(x.list)), append(x.order, leader), 1
			if old != nil {
				is.contacts, is.loads, is.tiles, is.asleep, is.still = old.contacts, old.loads, old.tiles, true, true
			}
		}
		if id != leader {
			x.of[id], x.order = x.of[leader], append(x.order, id)
			x.list[x.of[id]-1].bodies.to++
		}
	}
	for _, p := range x.found {
		x.list[x.of[x.members[p.a].body]-1].pairs.to++
	}
}

// fill sorts the bodies and pairs by island, and holds the sleeping ones still.
func (x *islands) fill(s *stepper) {
	var bodies, pairs int32
	for i := range x.list {
		is := &x.list[i]
		is.bodies, bodies = span{bodies, bodies}, bodies+is.bodies.to
		is.pairs, pairs = span{pairs, pairs}, pairs+is.pairs.to
	}
	x.bodies, x.pairs = affine.Resize(x.bodies, int(bodies)), affine.Resize(x.pairs, int(pairs))
	for _, id := range x.order {
		is := &x.list[x.of[id]-1]
		if x.bodies[is.bodies.to] = id; is.asleep {
			s.motions[id].move, s.motions[id].velocity = vec.V{}, vec.V{}
		}
		is.bodies.to++
	}
	for _, p := range x.found {
		is := &x.list[x.of[x.members[p.a].body]-1]
		x.pairs[is.pairs.to] = p
		is.pairs.to++
	}
}
