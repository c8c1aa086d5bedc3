package transform_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type tag struct{ N int }

func TestChildOfATurnedScaledParent(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		parent := spawn(t, w, none, pose{Position: vec3{10, 0, 0}, Rotation: transform.FromEuler(vec3{0, 0, 90}), Scale: vec3{2, 2, 2}})
		bare := w.Create()
		must(t, w.SetParent(bare, parent))
		child := spawn(t, w, bare, pose{Position: vec3{1, 0, 0}})
		wantVec(t, "a new child", transform.WorldPosition(w, child), vec3{10, 2, 0})

		poses := transform.Propagated(w)
		registry.Get[pose](w, parent).Position[0] = 20
		wantVec(t, "the child of a moved parent", transform.WorldPosition(w, child), vec3{20, 2, 0})
		wantVec(t, "an entity with no Transform", transform.WorldPosition(w, bare), vec3{20, 0, 0})
		at, _ := poses.Position(child)
		wantVec(t, "the propagated position", at, vec3{10, 2, 0})
	})
}

// A game makes random changes of every kind that could leave a cache stale.
type game struct {
	*rand.Rand
	w        *registry.World
	made     []registry.Entity
	snapshot *registry.Snapshot
}

func (g *game) pick() registry.Entity { return g.made[g.IntN(len(g.made))] }

func (g *game) change() {
	w, e := g.w, g.pick()
	switch g.IntN(12) {
	case 0, 1:
		e = w.Create()
		g.made = append(g.made[max(len(g.made)-60, 0):], e)
		if g.IntN(4) > 0 {
			registry.Add(w, e, randomPose(g.Rand))
		}
	case 2:
		w.Destroy(e)
	case 3, 4:
		_ = w.SetParent(e, g.pick()) // a cycle or a dead entity changes nothing
	case 5:
		_ = w.SetParent(e, none)
	case 6:
		registry.Set(w, e, randomPose(g.Rand))
	case 7:
		registry.Discard[pose](w, e)
	case 8:
		if p := registry.Get[pose](w, e); p != nil {
			*p = randomPose(g.Rand)
		}
	case 9:
		if !registry.Discard[tag](w, e) {
			registry.Set(w, e, tag{})
		}
	case 10:
		transform.Propagate(w)
	case 11:
		switch g.IntN(30) {
		case 0:
			w.Reset()
		case 1, 2, 3:
			w.Shrink()
		case 4, 5, 6:
			g.snapshot = w.Snapshot(g.snapshot)
		case 7, 8, 9:
			_ = w.Restore(g.snapshot)
		}
	}
}

func (g *game) check(t *testing.T) {
	before := make([]mgl32.Mat4, len(g.made))
	for i, e := range g.made {
		before[i] = transform.WorldMatrix(g.w, e)
		wantMat(t, "WorldMatrix", before[i], walkUp(g.w, e))
	}
	poses := transform.Propagated(g.w)
	for i, e := range g.made {
		cached, ok := poses.Matrix(e)
		if ok != g.w.Alive(e) || cached != before[i] || transform.WorldMatrix(g.w, e) != before[i] {
			t.Fatalf("alive %t, ok %t: Propagate turned\n%vinto\n%v", g.w.Alive(e), ok, before[i], cached)
		}
	}
}

func TestNeverStale(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		g := &game{Rand: rand.New(rand.NewPCG(5, 6)), w: w, made: []registry.Entity{w.Create()}, snapshot: w.Snapshot(nil)}
		rounds := 8000
		if testenv.Race {
			rounds = 1000
		}
		for range rounds {
			for range g.IntN(4) {
				g.change()
			}
			g.check(t)
			for range view.Of[pose](w).All() {
				g.change()
				g.change()
				if g.IntN(2) == 0 {
					g.check(t)
				}
				break
			}
		}
	})
}

func TestPosesOfNewAndDeadEntities(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		old := spawn(t, w, none, pose{Position: vec3{1, 2, 3}})
		poses := transform.Propagated(w)
		w.Destroy(old)
		successor := spawn(t, w, none, pose{Position: vec3{1, 2, 3}})
		for _, e := range []registry.Entity{old, successor, w.Create(), none, registry.NewWorld().Create()} {
			if m, ok := poses.Matrix(e); ok || m != mgl32.Ident4() {
				t.Errorf("%s has the pose\n%v", e, m)
			}
		}
		if _, ok := (transform.Poses{}).Matrix(successor); ok {
			t.Error("the zero Poses has a pose")
		}
		if at, ok := transform.Propagated(w).Position(successor); !ok || at != (vec3{1, 2, 3}) {
			t.Errorf("after Propagate the new entity is at %v, %t", at, ok)
		}
	})
}

func TestBadValuesDoNotSpread(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		root := spawn(t, w, none, pose{Position: vec3{1, 0, 0}, Scale: vec3{2, 2, 2}})
		middle := spawn(t, w, root, pose{})
		leaf := spawn(t, w, middle, pose{Position: vec3{0, 1, 0}})
		bare := w.Create()
		must(t, w.SetParent(bare, middle))
		for _, bad := range []pose{{Position: vec3{nan}}, {Rotation: mgl32.Quat{W: inf}}, {Scale: vec3{1, nan, 1}}, {Scale: vec3{3e38, 1, 1}}} {
			registry.Set(w, middle, bad)
			wantVec(t, "the leaf", transform.WorldPosition(w, leaf), vec3{1, 2, 0})
			poses := transform.Propagated(w)
			_, middleOK := poses.Position(middle)
			_, bareOK := poses.Position(bare)
			if at, ok := poses.Position(leaf); middleOK || !bareOK || !ok || at != (vec3{1, 2, 0}) {
				t.Errorf("under %v (usable: %t) the leaf is at %v, %t, and the bare child is usable: %t", bad, middleOK, at, ok, bareOK)
			}
		}
	})
}

func TestDeepChain(t *testing.T) {
	depth := 1_000_000
	if testenv.Race || testing.Short() {
		depth = 50_000
	}
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		// Made leaf first, so that every parent is stored after its child. Only
		// every other link has a Transform.
		chain := make([]registry.Entity, depth)
		for i := range chain {
			if chain[i] = w.Create(); i%2 == 1 {
				registry.Add(w, chain[i], pose{Position: vec3{1, 0, 0}})
			}
		}
		for i := depth - 1; i > 0; i-- {
			must(t, w.SetParent(chain[i-1], chain[i]))
		}
		for _, height := range []float32{0, 7} {
			registry.Get[pose](w, chain[depth-1]).Position[1] = height
			want := vec3{float32(depth / 2), height, 0}
			stale := transform.WorldPosition(w, chain[0])
			poses := transform.Propagated(w)
			if fresh := transform.WorldPosition(w, chain[0]); stale != want || fresh != want {
				t.Fatalf("the leaf is at %v, then %v, want %v", stale, fresh, want)
			}
			for i, e := range chain {
				if at, _ := poses.Position(e); at != (vec3{float32((depth - i + 1) / 2), height, 0}) {
					t.Fatalf("link %d is at %v", i, at)
				}
			}
		}
		w.DestroyDeep(chain[depth-1])
		if _, ok := transform.Propagated(w).Position(chain[0]); ok || w.Len() != 0 {
			t.Errorf("%d links are left", w.Len())
		}
	})
}

func TestConcurrentReaders(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		root := spawn(t, w, none, pose{Position: vec3{1, 0, 0}})
		leaf := spawn(t, w, root, pose{Position: vec3{1, 0, 0}})
		for _, prepare := range []func(){func() {}, func() { transform.Propagate(w) }, func() { registry.Get[pose](w, root).Scale = vec3{1, 1, 1} }} {
			prepare()
			var readers sync.WaitGroup
			for range 8 {
				readers.Go(func() {
					if at := transform.WorldPosition(w, leaf); at != (vec3{2, 0, 0}) {
						t.Errorf("the leaf is at %v", at)
					}
				})
			}
			readers.Wait()
		}
	})
}

func TestSteadyFramesDoNotAllocate(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		root := spawn(t, w, none, pose{})
		leaf := root
		for range 100 {
			leaf = spawn(t, w, leaf, pose{Position: vec3{1, 0, 0}})
		}
		shot := spawn(t, w, root, pose{})
		frame := func() {
			registry.Get[pose](w, root).Position[1]++
			w.Destroy(shot)
			shot = spawn(t, w, root, pose{})
			transform.WorldMatrix(w, leaf)
			transform.Propagate(w)
			transform.WorldMatrix(w, leaf)
		}
		frame()
		if n := testing.AllocsPerRun(20, frame); n != 0 && !testenv.Race {
			t.Errorf("%v allocations a frame", n)
		}
	})
}

func TestPropagateRefusesToRunBesideOthers(t *testing.T) {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	must(t, transform.Install(s))
	must(t, s.Update(0))
	must(t, s.Add(system.Spec{Name: "reader", Reads: []registry.TypeID{registry.Type[pose](w).ID()}, Run: func(*system.Frame) error {
		transform.Propagate(w)
		return nil
	}}))
	if err := s.Update(0); !errors.Is(err, registry.ErrShared) {
		t.Errorf("Update gave %v", err)
	}
}

func TestCacheGivesMemoryBack(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	w := registry.NewWorld()
	before := heap()
	last := spawn(t, w, none, pose{})
	for range 100_000 {
		parent := spawn(t, w, none, pose{})
		must(t, w.SetParent(last, parent))
		last = parent
	}
	transform.Propagate(w)
	w.DestroyDeep(last)
	w.Shrink()
	transform.Propagate(w)
	if kept := heap() - before; kept > 300_000 {
		t.Errorf("%d bytes are still in use", kept)
	}
	runtime.KeepAlive(w)
}
