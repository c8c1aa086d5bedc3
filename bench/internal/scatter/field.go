package scatter

import (
	"math/rand/v2"

	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
)

type (
	// Position is the table component that every entity has.
	Position struct{ X, Y float64 }
	// Boost is a sparse component.
	Boost struct{ X, Y float64 }
	// Drag is another.
	Drag struct{ X, Y float64 }
	// Frozen is a sparse tag.
	Frozen struct{}
	// Follows is a relation to a leader.
	Follows struct{}
)

// Leaders is the number of entities that can be followed.
const Leaders = 16

// Members returns percent in a hundred of the indices below n, in random order.
// Each seed gives an independent choice.
func Members(n, percent int, seed uint64) []int32 {
	members := make([]int32, n*percent/100)
	for k, i := range rand.New(rand.NewPCG(seed, 0)).Perm(n)[:len(members)] {
		members[k] = int32(i)
	}
	return members
}

// A set is a sparse type on plain slices.
type set[T any] struct {
	// The entity members[k] has values[k], in the order added.
	members []int32
	values  []T
	// Each entity's k is in index, which has -1 for the others.
	index []int32
}

// A field holds the same entities in a World and on plain slices.
type field struct {
	w       *registry.World
	ids     []registry.Entity
	leaders [Leaders]registry.Entity

	pos       []Position
	boosts    set[Boost]
	drags     set[Drag]
	frozen    set[Frozen]
	followers [Leaders][]int32
	// The entities that a hand-written loop visits are in matching, unless a set lists them.
	matching []int32
}

func newField(n int) *field {
	f := &field{w: registry.NewWorld(), ids: make([]registry.Entity, n), pos: make([]Position, n)}
	entities := registry.NewBundle[struct{ Position Position }](f.w)
	for i := range f.ids {
		f.ids[i] = entities.Spawn(struct{ Position Position }{})
	}
	return f
}

// fill registers T as sparse, and gives value(i) to each of the members in turn.
func fill[T any](f *field, name string, members []int32, value func(i int32) T) set[T] {
	component := must.Get(registry.Register[T](f.w, name, registry.Sparse()))
	s := set[T]{members: members, index: make([]int32, len(f.ids))}
	for i := range s.index {
		s.index[i] = -1
	}
	for k, i := range members {
		component.Add(f.ids[i], value(i))
		s.values, s.index[i] = append(s.values, value(i)), int32(k)
	}
	return s
}

func (f *field) addBoosts(percent int) {
	f.boosts = fill(f, "Boost", Members(len(f.ids), percent, 1), func(i int32) Boost { return Boost{float64(i + 1), 1} })
}

func (f *field) addDrags(percent int) {
	f.drags = fill(f, "Drag", Members(len(f.ids), percent, 2), func(i int32) Drag { return Drag{1, float64(i + 1)} })
}

func (f *field) addFrozen(percent int) {
	f.frozen = fill(f, "Frozen", Members(len(f.ids), percent, 1), func(int32) Frozen { return Frozen{} })
}

// addFollowers links some entities to the leaders in turn, and lists them in matching.
func (f *field) addFollowers(percent int) {
	for i := range f.leaders {
		f.leaders[i] = f.w.Create()
	}
	follows := registry.RelationOf[Follows](f.w)
	f.matching = Members(len(f.ids), percent, 1)
	for k, i := range f.matching {
		must.Do(follows.Link(f.ids[i], f.leaders[k%Leaders], Follows{}))
		f.followers[k%Leaders] = append(f.followers[k%Leaders], i)
	}
}

// match lists in matching the entities that pass a test, in ascending order.
func (f *field) match(test func(i int) bool) {
	f.matching = nil
	for i := range f.ids {
		if test(i) {
			f.matching = append(f.matching, int32(i))
		}
	}
}
