package system_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func TestPostedFunctionsRunInOrderAsAnUpdateBegins(t *testing.T) {
	g := newGame(t, system.WithPostLimit(3))
	say := func(word string) func(*registry.World) {
		return func(*registry.World) { g.log = append(g.log, word) }
	}
	g.add(system.Spec{Name: "menu", RealTime: true})
	g.SetPaused(true)
	g.Post(func(*registry.World) { g.Post(say("later")); panic("bad request") })
	g.Post(say("a"))
	g.ok(g.TryPost(say("b")))
	wraps(t, g.TryPost(say("c")), registry.ErrFull)
	mentions(t, panicOf(func() { g.Post(say("c")) }), "Post", "3", "limit")
	mentions(t, g.Update(0), "Post", "bad request")
	equal(t, g.log, []string{"a", "b", "menu"})
	g.expect(0, "later menu")
}

func TestOtherGoroutinesPostAndReadTimings(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "work", Phase: system.AI, Run: idle})
	var senders sync.WaitGroup
	var got [4][]int
	for sender := range got {
		senders.Go(func() {
			for i := range 200 {
				g.Post(func(w *registry.World) { w.Create(); got[sender] = append(got[sender], i) })
				if times := g.Timings(); times.Frame.Runs != times.Phase(system.AI).Runs {
					t.Error("the timings are of two moments")
				}
			}
		})
	}
	for g.w.Len() < 800 {
		g.ok(g.Update(ms))
		runtime.Gosched() // wasm does not preempt a goroutine
	}
	senders.Wait()
	for _, list := range got {
		if len(list) != 200 || !slices.IsSorted(list) {
			t.Errorf("one sender's functions ran as %v", list)
		}
	}
}

func TestPercentilesCoverTheRecentFrames(t *testing.T) {
	g, nap := newGame(t), 20*ms
	g.add(system.Spec{Name: "work", Run: do(func(*system.Frame) { time.Sleep(nap); nap = 0 })})
	equal(t, []time.Duration{g.Timings().Percentile(50)}, []time.Duration{0})
	for range 10 {
		g.ok(g.Update(0))
	}
	times := g.Timings()
	if times.Percentile(100) != times.Frame.Max || times.Frame.Max < 20*ms || times.Systems[0].Timing.Runs != 10 {
		t.Errorf("the longest is %v of %+v", times.Percentile(100), times.Frame)
	}
	var sum time.Duration
	for p := 10.0; p <= 100; p += 10 {
		sum += times.Percentile(p)
	}
	equal(t, []time.Duration{sum, times.Percentile(math.NaN()), times.Percentile(1e9)}, []time.Duration{times.Frame.Total, times.Percentile(0), times.Frame.Max})
}

func TestTicksNumberStepsAndFrames(t *testing.T) {
	g := newGame(t, system.WithFixedStep(10*ms, system.Physics, system.AI))
	for _, spec := range []system.Spec{{Name: "p", Phase: system.Physics}, {Name: "a", Phase: system.AI}, {Name: "r", Phase: system.Render}, {Name: "m", RealTime: true}} {
		spec.Run = do(func(f *system.Frame) { g.log = append(g.log, fmt.Sprint(spec.Name, f.Tick)) })
		g.add(spec)
	}
	g.expect(20*ms, "p1 a1 p2 a2 r1 m1")
	snapshot := g.Snapshot(nil)
	g.expect(5*ms, "r2 m2")
	g.SetPaused(true)
	g.expect(50*ms, "r2 m3")
	g.Step()
	g.expect(0, "p3 a3 r3 m4")
	g.ok(g.Restore(snapshot))
	g.SetPaused(false)
	g.expect(10*ms, "p3 a3 r2 m2")
}

// rolling returns a game in which each entity's health takes a random walk.
func rolling(t *testing.T, opts ...system.Option) *game {
	g := newGame(t, opts...)
	g.ok(registry.Define[Health](g.w, "Health"))
	registry.NewBundle[struct{ H Health }](g.w).SpawnN(500, struct{ H Health }{})
	g.add(system.Spec{Name: "roll", Run: do(func(f *system.Frame) {
		view.Of[Health](g.w).Parallel(f.Workers, nil, func(c view.Chunk[Health], _ *registry.Commands) {
			for i := range c.Len() {
				c.Get()[i].HP += f.RandomFor(c.Entity(i)).IntN(1000)
			}
		})
	})})
	return g
}

func (g *game) rolled() (points []int) {
	g.ok(g.Update(ms))
	for _, h := range view.Of[Health](g.w).All() {
		points = append(points, h.HP)
	}
	return points
}

func TestRandomStreamsRepeatOnAnyWorkersAndAfterARewind(t *testing.T) {
	one, many, other := rolling(t, system.WithSeed(1), system.WithWorkers(1)), rolling(t, system.WithSeed(1), system.WithWorkers(7)), rolling(t, system.WithSeed(2))
	first := one.rolled()
	if equal(t, many.rolled(), first); slices.Equal(other.rolled(), first) {
		t.Error("two seeds gave the same numbers")
	}
	snapshot, file := one.Snapshot(nil), one.saved()
	want := one.rolled()
	one.ok(one.Restore(snapshot))
	equal(t, one.rolled(), want)
	other.rolled()
	other.load(file)
	equal(t, other.rolled(), want)
}

func TestNeighbouringStreamsAreUnrelated(t *testing.T) {
	g, seen := newGame(t), map[uint64]bool{}
	var faces [6]int
	for _, name := range []string{"a", "b"} {
		g.add(system.Spec{Name: name, Run: do(func(f *system.Frame) {
			for key := range uint64(100) {
				seen[f.Random(key).Uint64()] = true
				faces[f.Random(key).IntN(6)]++
				if r := f.Random(key); !(r.Float32() < 1 && r.Float64() < 1) {
					t.Error("a fraction is out of range")
				}
			}
		})})
	}
	for range 300 {
		g.ok(g.Update(0))
	}
	if len(seen) != 60_000 || slices.Min(faces[:]) < 9_700 || slices.Max(faces[:]) > 10_300 {
		t.Errorf("%d different numbers, and the faces %v", len(seen), faces)
	}
	mentions(t, panicOf(func() { new(system.Frame).Random(0).IntN(0) }), "positive")
}

func TestOnUpdateSkipsADisabledEntity(t *testing.T) {
	g := newGame(t)
	e := g.w.Create()
	g.OnUpdate(e, g.note("tick"))
	g.w.DisableDeep(e)
	g.expect(0, "")
	g.w.EnableDeep(e)
	g.expect(0, "tick")
}

func TestAnIndexInParallelCode(t *testing.T) {
	g := newGame(t, system.WithChecks())
	index := registry.NewIndex(g.w, func(h *Health) int { return h.HP })
	e := g.w.Create()
	registry.Add(g.w, e, Health{})
	g.add(system.Spec{Name: "heal", Writes: ids[Health](g.w), Run: do(func(*system.Frame) { registry.Set(g.w, e, Health{1}) })})
	g.add(system.Spec{Name: "look", Reads: ids[Score](g.w), Run: do(func(*system.Frame) { equal(t, slices.Collect(index.All(1)), []registry.Entity{e}) })})
	mentions(t, g.Update(0), `"look"`, "Health")
	wraps(t, panicOf(func() {
		view.Of[Health](g.w).Parallel(1, nil, func(view.Chunk[Health], *registry.Commands) { registry.Set(g.w, e, Health{2}) })
	}), registry.ErrShared)
}
