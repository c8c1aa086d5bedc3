// Package soak_test tests the packages together: in a long game, at large sizes, and as zero values.
package soak_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type (
	position struct{ X float32 }
	health   struct{ HP int }
	bag      struct{ Items []int }
	burning  struct{}
	carried  struct{ Slot int }
	likes    struct{}
	hit      struct{ Frame int }
	unit     struct {
		P position
		H health
	}
)

type game struct {
	t       *testing.T
	r       *rand.Rand
	w       *registry.World
	s       *system.Scheduler
	library *prefab.Library
	carried *registry.Relation[carried]
	likes   *registry.Relation[likes]
	hits    *system.Events[hit]
	ring    [4]*system.Snapshot
	counts  map[string]int
	frame   int
}

const population = 64

func (g *game) ok(err error) {
	if err != nil {
		g.t.Helper()
		g.t.Fatalf("frame %d: %v", g.frame, err)
	}
}

func register[T any](g *game, name string, opts ...registry.TypeOption) {
	c, err := registry.Register[T](g.w, name, opts...)
	g.ok(err)
	c.OnAdd(func(registry.Entity, *T) { g.counts["OnAdd"]++ })
	c.OnRemove(func(registry.Entity, *T) { g.counts["OnRemove"]++ })
}

func read[T any](g *game, f *system.Frame) {
	for range system.Added[T](f) {
		g.counts["Added"]++
	}
	for range system.Changed[T](f) {
		g.counts["Changed"]++
	}
	for range system.Removed[T](f) {
		g.counts["Removed"]++
	}
}

func (g *game) add(s *system.Scheduler, name string, period int, run func(*system.Frame)) {
	g.ok(s.Add(system.Spec{
		Name: name, If: func(*system.Frame) bool { return g.frame%period == 0 },
		Run: func(f *system.Frame) error { run(f); return nil },
	}))
}

func (g *game) readAll(f *system.Frame) {
	read[position](g, f)
	read[health](g, f)
	read[bag](g, f)
	read[burning](g, f)
}

func newGame(t *testing.T) *game {
	w := registry.NewWorld(registry.WithSeed(1))
	g := &game{
		t: t, r: rand.New(rand.NewPCG(1, 1)), w: w, s: system.NewScheduler(w, system.WithWorkers(2)),
		library: prefab.NewLibrary(prefab.LiveInstances()), counts: map[string]int{},
	}
	register[position](g, "Position", registry.Compared())
	register[health](g, "Health", registry.Tracked())
	register[bag](g, "Bag", registry.Compared(), registry.Sparse())
	register[burning](g, "Burning", registry.Tracked(), registry.Sparse())
	var err error
	g.carried, err = registry.RegisterRelation[carried](w, "Carried", registry.Cascade())
	g.ok(err)
	g.likes, err = registry.RegisterRelation[likes](w, "Likes")
	g.ok(err)
	g.carried.OnLink(func(_, _ registry.Entity, _ *carried) { g.counts["OnLink"]++ })
	g.carried.OnUnlink(func(_, _ registry.Entity, _ *carried) { g.counts["OnUnlink"]++ })
	w.OnParent(func(_, _, _ registry.Entity) { g.counts["OnParent"]++ })
	g.hits = system.EventsOf[hit](g.s)
	g.reload()
	byHealth, seasons := registry.NewIndex(w, func(h *health) health { return *h }), system.NewStates(g.s, 0)
	registry.NewIndex(w, func(p *position) position { return *p })
	g.add(g.s, "gameplay", 3, func(*system.Frame) {
		seasons.Set(g.frame / 50 % 3)
		seasons.Own(seasons.Current(), w.CloneDeep(byHealth.First(health{})))
		for e, h := range view.Of[health](w).Sorted(func(a, b *health) int { return cmp.Compare(a.HP, b.HP) }) {
			if h.HP%7 == 0 {
				w.DisableDeep(e)
			}
		}
		view.RemoveAll[registry.Disabled](view.Everything(w).IncludeDisabled())
	})

	reader := g.hits.NewReader()
	g.add(g.s, "churn", 1, g.churn)
	g.add(g.s, "move", 1, g.move)
	g.add(g.s, "often", 1, g.readAll)
	g.add(g.s, "seldom", 37, g.readAll)
	g.add(g.s, "heal", 1, func(f *system.Frame) {
		for e := range system.Changed[health](f) {
			registry.Set(w, e, health{g.frame})
		}
		for range reader.Read() {
			g.counts["Read"]++
		}
	})
	return g
}

func (g *game) reload() {
	_, err := g.library.Reload(map[string][]byte{
		"orc.prefab": fmt.Appendf(nil, "name = Orc\ncomponent = Position\ncomponent = Health: %d\nchild = Axe", g.frame),
		"axe.prefab": []byte("name = Axe\ncomponent = Position"),
	}, g.w)
	g.ok(err)
}

func (g *game) move(f *system.Frame) {
	view.Of[position](g.w).Parallel(f.Workers, f.Commands, func(c view.Chunk[position], commands *registry.Commands) {
		for i := range c.Get() {
			c.Get()[i].X++
		}
		registry.DeferSet(commands, c.Entity(0), burning{})
		g.hits.DeferSend(commands, hit{g.frame})
		g.hits.DeferSendTo(commands, c.Entity(0), hit{g.frame})
	})
}

func (g *game) spawn() registry.Entity {
	e := registry.NewBundle[unit](g.w).Spawn(unit{})
	if g.r.IntN(2) == 0 {
		orc, err := g.library.Spawn(g.w, "Orc")
		g.ok(err)
		g.ok(g.carried.Link(orc, e, carried{1}))
	}
	g.w.OnDispose(e, func(registry.Entity) { g.counts["OnDispose"]++ })
	g.s.OnUpdate(e, func(*system.Frame, registry.Entity) { g.counts["OnUpdate"]++ })
	g.hits.Subscribe(e, func(registry.Entity, hit) { g.counts["Subscribe"]++ })
	return e
}

func (g *game) churn(f *system.Frame) {
	w, previous := g.w, g.spawn()
	for e := range view.Everything(w).Entities() {
		switch g.r.IntN(200) {
		case 0, 1:
			w.Destroy(e)
			other := w.Create()
			g.ok(w.CreateWithID(e))
			registry.Add(w, e, health{})
			f.Commands.Destroy(other)
		case 2, 3:
			registry.Set(w, e, bag{[]int{g.frame}})
		case 4, 5, 6:
			registry.Discard[burning](w, e)
			registry.Discard[bag](w, e)
		case 7, 8:
			if w.Alive(previous) {
				g.ok(g.likes.Link(e, previous, likes{}))
			}
		case 9:
			w.Clone(e)
		case 10, 11:
			g.hits.Subscribe(e, func(registry.Entity, hit) {})()
			g.s.OnUpdate(e, func(*system.Frame, registry.Entity) {})()
			w.OnDispose(e, func(registry.Entity) {})()
		}
		if w.Len() > population && g.r.IntN(15) == 0 {
			w.DestroyDeep(e)
		}
	}
}

func (g *game) playFrame() {
	g.frame++
	g.ok(g.s.Update(1))
	var file bytes.Buffer
	switch g.frame % 20 {
	case 1:
		g.reload()
	case 3:
		g.ok(save.WriteEntities(&file, g.w, save.Subtree(g.w, g.spawn())))
		_, err := save.ReadCopy(&file, g.w)
		g.ok(err)
	case 7:
		if g.ok(save.Write(&file, g.w)); g.frame%1000 == 507 {
			g.ok(save.ReadWith(&file, g.w, save.Replace()))
		}
	case 9, 19:
		brief := system.NewScheduler(g.w)
		g.add(brief, "read", 1, g.readAll)
		brief.OnUpdate(g.spawn(), func(*system.Frame, registry.Entity) {})
		g.ok(brief.Update(1))
	case 13:
		g.ok(g.s.Restore(g.ring[(g.frame-1-g.r.IntN(3))%len(g.ring)]))
	}
	g.ring[g.frame%len(g.ring)] = g.s.Snapshot(g.ring[g.frame%len(g.ring)])
}

// heapAt plays up to a frame. It collects often, since what is kept for a
// dropped Scheduler depends on when that is collected.
func (g *game) heapAt(frame int) int64 {
	for g.frame < frame {
		if g.playFrame(); g.frame%50 == 0 {
			runtime.GC()
		}
	}
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestTheHeapStaysFlat(t *testing.T) {
	g, last := newGame(t), 10_000
	if testenv.Race {
		last = 1500
	}
	early, late := g.heapAt(1000), g.heapAt(last)
	t.Logf("the heap has %d KiB at frame 1,000 and %d KiB at frame %d", early>>10, late>>10, last)
	// This leaves room for a list to meet a new peak, but not for 16 bytes a frame.
	if late-early > 128<<10 {
		t.Errorf("the heap grew by %d KiB", (late-early)>>10)
	}
	if len(g.counts) != 12 || g.w.Len() > 2*population {
		t.Errorf("a feature went unused, or the game grew to %d entities: %v", g.w.Len(), g.counts)
	}
}
