package suite

import (
	"math/rand/v2"
	"slices"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A Workload prepares a Trial that handles n entities.
type Workload struct {
	Name string
	Make func(n int) Trial
	// Plain is the same job on slices, or nil.
	Plain func(n int) Trial
}

// Single are the workloads of the public suite mlange-42/go-ecs-benchmarks, by
// single calls and row loops.
var Single = []Workload{
	{"row loop", func(n int) Trial { return rows(oneTable(n)) }, SliceLoop},
	{"row loop, 32 tables", func(n int) Trial { return rows(manyTables(n)) }, SliceLoop},
	{"row loop among 256 tables", func(n int) Trial { return rows(amongTables(n)) }, SliceLoop},
	{"random Get", randomGet, randomIndex},
	{"create, 2 components", create[mover], appendRows},
	{"create, 10 components", create[ten], nil},
	{"create in a fresh World", fillFresh, appendFresh},
	{"add and remove", func(n int) Trial { return addRemove(spawned[still](n)) }, nil},
	{"add and remove, 11 components", func(n int) Trial { return addRemove(spawned[eleven](n)) }, nil},
	{"destroy, 2 components", destroy[mover], nil},
	{"destroy, 10 components", destroy[ten], nil},
	{"new World", newWorlds, nil},
}

// Bulk are the same workloads by batches and chunks, and those that Muster adds.
var Bulk = []Workload{
	{"chunk loop", func(n int) Trial { return chunks(oneTable(n)) }, SliceLoop},
	{"chunk loop, 32 tables", func(n int) Trial { return chunks(manyTables(n)) }, SliceLoop},
	{"chunk loop among 256 tables", func(n int) Trial { return chunks(amongTables(n)) }, SliceLoop},
	{"batch create, 2 components", createBatch[mover], appendRows},
	{"batch create, 10 components", createBatch[ten], nil},
	{"batch create in a fresh World", fillFreshBatch, appendFresh},
	{"batch add and remove", func(n int) Trial { return addRemoveBatch(spawned[still](n)) }, nil},
	{"batch add and remove, 11 components", func(n int) Trial { return addRemoveBatch(spawned[eleven](n)) }, nil},
	{"batch destroy, 2 components", destroyBatch[mover], nil},
	{"batch destroy, 10 components", destroyBatch[ten], nil},
	{"add and remove, sparse", addRemoveSparse, nil},
}

// Every component is two float64s.
type (
	// Position is what the loops write.
	Position struct{ X, Y float64 }
	// Velocity is what they read.
	Velocity     struct{ X, Y float64 }
	extra[_ any] struct{ X, Y float64 }

	still struct{ P Position }
	mover struct {
		P Position
		V Velocity
	}
	ten struct {
		A extra[[0]int]
		B extra[[1]int]
		C extra[[2]int]
		D extra[[3]int]
		E extra[[4]int]
		F extra[[5]int]
		G extra[[6]int]
		H extra[[7]int]
		I extra[[8]int]
		J extra[[9]int]
	}
	eleven struct {
		P Position
		A extra[[0]int]
		B extra[[1]int]
		C extra[[2]int]
		D extra[[3]int]
		E extra[[4]int]
		F extra[[5]int]
		G extra[[6]int]
		H extra[[7]int]
		I extra[[8]int]
		J extra[[9]int]
	}
)

// Sink keeps results from being optimised away.
var Sink float64

func newWorld() *registry.World { return registry.NewWorld(registry.WithCapacity(1024)) }

func spawned[B any](n int) *registry.World {
	w := newWorld()
	registry.NewBundle[B](w).SpawnN(n, *new(B))
	return w
}

func everyone(w *registry.World, list []registry.Entity) []registry.Entity {
	return slices.AppendSeq(list[:0], view.Excluding(w).Entities())
}

func addExtra[N any](w *registry.World, e registry.Entity) { registry.Add(w, e, extra[N]{}) }

// vary gives e the extra components that the low bits of i choose.
func vary(w *registry.World, e registry.Entity, i int) {
	for bit, add := range []func(*registry.World, registry.Entity){
		addExtra[[0]int], addExtra[[1]int], addExtra[[2]int], addExtra[[3]int],
		addExtra[[4]int], addExtra[[5]int], addExtra[[6]int], addExtra[[7]int],
	} {
		if i>>bit&1 != 0 {
			add(w, e)
		}
	}
}

// oneTable has n movers among ten times as many entities that stand still.
func oneTable(n int) *registry.World {
	w := spawned[still](10 * n)
	registry.NewBundle[mover](w).SpawnN(n, mover{V: Velocity{1, 1}})
	return w
}

// manyTables has n movers spread over 32 shapes.
func manyTables(n int) *registry.World {
	w := newWorld()
	b := registry.NewBundle[mover](w)
	for i := range n {
		vary(w, b.Spawn(mover{}), i%32)
	}
	return w
}

// amongTables has n movers, and four times as many others over 256 shapes.
func amongTables(n int) *registry.World {
	w := spawned[mover](n)
	b := registry.NewBundle[still](w)
	for i := range 4 * n {
		vary(w, b.Spawn(still{}), i%256)
	}
	return w
}

func rows(w *registry.World) Trial {
	v := view.Of2[Position, Velocity](w)
	return Trial{Run: func() { moveRows(v) }}
}

//go:noinline
func moveRows(v view.View2[Position, Velocity]) {
	for _, row := range v.All() {
		pos, vel := row.Get()
		pos.X += vel.X
		pos.Y += vel.Y
	}
}

func chunks(w *registry.World) Trial {
	v := view.Of2[Position, Velocity](w)
	return Trial{Run: func() { moveChunks(v) }}
}

//go:noinline
func moveChunks(v view.View2[Position, Velocity]) {
	for c := range v.Chunks() {
		pos, vel := c.Get()
		vel = vel[:len(pos)]
		for i := range pos {
			pos[i].X += vel[i].X
			pos[i].Y += vel[i].Y
		}
	}
}

func shuffle[T any](s []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

func randomGet(n int) Trial {
	w := spawned[still](n)
	list, positions := everyone(w, nil), registry.Type[Position](w)
	shuffle(list)
	return Trial{Run: func() { Sink = sumX(positions, list) }}
}

//go:noinline
func sumX(positions *registry.Component[Position], list []registry.Entity) (sum float64) {
	for _, e := range list {
		sum += positions.Get(e).X
	}
	return sum
}

func create[B any](n int) Trial {
	w := spawned[B](n)
	b, list := registry.NewBundle[B](w), make([]registry.Entity, n)
	return Trial{
		Before: func() { view.DestroyAll(view.Excluding(w)) },
		Run:    func() { spawnEach(b, list) },
	}
}

//go:noinline
func spawnEach[B any](b *registry.Bundle[B], list []registry.Entity) {
	var v B
	for i := range list {
		list[i] = b.Spawn(v)
	}
}

func createBatch[B any](n int) Trial {
	w := spawned[B](n)
	b := registry.NewBundle[B](w)
	return Trial{
		Before: func() { view.DestroyAll(view.Excluding(w)) },
		Run:    func() { b.SpawnN(n, *new(B)) },
	}
}

// fresh returns a Trial that fills a new World, which has room for 1,024 movers.
func fresh(fill func(*registry.Bundle[mover])) Trial {
	var b *registry.Bundle[mover]
	return Trial{
		Before: func() {
			b = registry.NewBundle[mover](newWorld())
			b.Reserve(1024)
		},
		Run: func() { fill(b) },
	}
}

func fillFresh(n int) Trial {
	return fresh(func(b *registry.Bundle[mover]) {
		for range n {
			b.Spawn(mover{})
		}
	})
}

func fillFreshBatch(n int) Trial {
	return fresh(func(b *registry.Bundle[mover]) { b.SpawnN(n, mover{}) })
}

func addRemove(w *registry.World) Trial {
	list, velocities := everyone(w, nil), registry.Type[Velocity](w)
	return Trial{Run: func() { toggleEach(velocities, list) }}
}

//go:noinline
func toggleEach(velocities *registry.Component[Velocity], list []registry.Entity) {
	for _, e := range list {
		velocities.Add(e, Velocity{})
	}
	for _, e := range list {
		velocities.Remove(e)
	}
}

func addRemoveSparse(n int) Trial {
	w := spawned[still](n)
	if _, err := registry.Register[Velocity](w, "Velocity", registry.Sparse()); err != nil {
		panic(err)
	}
	return addRemove(w)
}

func addRemoveBatch(w *registry.World) Trial {
	all, moving := view.Of[Position](w).Query(), view.Of2[Position, Velocity](w).Query()
	return Trial{Run: func() {
		view.AddAll(all, Velocity{})
		view.RemoveAll[Velocity](moving)
	}}
}

func destroy[B any](n int) Trial {
	w := newWorld()
	b := registry.NewBundle[B](w)
	var list []registry.Entity
	return Trial{
		Before: func() {
			b.SpawnN(n, *new(B))
			list = everyone(w, list)
		},
		Run: func() { destroyEach(w, list) },
	}
}

//go:noinline
func destroyEach(w *registry.World, list []registry.Entity) {
	for _, e := range list {
		w.Destroy(e)
	}
}

func destroyBatch[B any](n int) Trial {
	w := newWorld()
	b, all := registry.NewBundle[B](w), view.Excluding(w)
	return Trial{
		Before: func() { b.SpawnN(n, *new(B)) },
		Run:    func() { view.DestroyAll(all) },
	}
}

// newWorlds makes one World, whatever n is.
func newWorlds(int) Trial {
	return Trial{Run: func() { Sink = float64(registry.NewWorld().Len()) }}
}
