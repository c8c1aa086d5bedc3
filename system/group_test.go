package system_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// Each system sleeps for 1 ms of a fake clock, so its start shows what it
// waited for.
func TestWhatRunsSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t, system.WithWorkers(8))
		pos, vel, hp := ids[Position](g.w), ids[Velocity](g.w), ids[Health](g.w)
		specs := []system.Spec{
			{Phase: system.AI, Writes: pos},
			{Phase: system.AI, Reads: pos},
			{Phase: system.AI, Reads: pos, Writes: vel},
			{Phase: system.AI, Writes: hp},
			{Phase: system.AI, Writes: pos},
			{Phase: system.AI},
			{Phase: system.AI, Reads: hp},
			{Phase: system.Audio, Reads: hp},
		}
		began, starts := time.Now(), make([]int, len(specs))
		for i, spec := range specs {
			spec.Name = fmt.Sprint(i)
			spec.Run = do(func(*system.Frame) {
				starts[i] = int(time.Since(began) / ms)
				time.Sleep(ms)
			})
			g.add(spec)
		}
		g.ok(g.Update(ms))
		equal(t, starts, []int{0, 1, 1, 0, 2, 3, 4, 5})
	})
}

func TestWorkersBoundTheSystemsAtWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for workers, want := range map[int]time.Duration{1: 6 * ms, 2: 3 * ms, 8: ms} {
			g := newGame(t, system.WithWorkers(workers))
			for i := range 6 {
				g.add(system.Spec{Name: fmt.Sprint(i), Reads: ids[Health](g.w), Run: do(func(*system.Frame) { time.Sleep(ms) })})
			}
			g.ok(g.Update(ms))
			if got := g.PhaseTiming(system.Unphased).Last; got != want {
				t.Errorf("%d workers took %v, want %v", workers, got, want)
			}
		}
	})
}

func TestRandomSystemsGiveOneResult(t *testing.T) {
	type shape struct{ read, write, priority, mode int }
	shapes := rapid.Custom(func(t *rapid.T) shape {
		return shape{
			rapid.IntRange(0, 3).Draw(t, "read"), rapid.IntRange(0, 3).Draw(t, "write"),
			rapid.IntRange(0, 2).Draw(t, "priority"), rapid.IntRange(0, 15).Draw(t, "mode"),
		}
	})
	rapid.Check(t, func(rt *rapid.T) {
		drawn := rapid.SliceOfN(shapes, 1, 12).Draw(rt, "systems")
		play := func(workers int) string {
			g := newGame(t, system.WithWorkers(workers))
			types := slices.Concat(ids[Position](g.w), ids[Velocity](g.w), ids[Health](g.w), ids[Score](g.w))
			cells := [4]uint64{1, 2, 3, 4} // one for each type; the race detector watches them
			for i, s := range drawn {
				spec := system.Spec{Name: fmt.Sprint(i), Priority: s.priority}
				if s.mode != 0 {
					spec.Reads, spec.Writes = types[s.read:s.read+1], types[s.write:s.write+1]
				}
				spec.Run = func(f *system.Frame) error {
					runtime.Gosched()
					cells[s.write] = cells[s.write]*31 + cells[s.read] + uint64(i)
					f.Commands.Do(func(*registry.World) error { g.log = append(g.log, spec.Name); return nil })
					if s.mode == 1 {
						return io.EOF
					}
					return nil
				}
				g.add(spec)
				g.ok(g.SetEnabled(spec.Name, s.mode != 2))
			}
			return fmt.Sprint(g.Update(ms), g.Update(ms), cells, g.log)
		}
		want := play(1)
		for _, workers := range []int{2, 8} {
			if got := play(workers); got != want {
				rt.Fatalf("%d workers gave\n%s\nand one gave\n%s", workers, got, want)
			}
		}
	})
}

func TestCommandsWaitForTheGroupAndKeepPriorityOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t, system.WithWorkers(4))
		q := system.EventsOf[int](g.Scheduler)
		r := q.NewReader()
		for i := range 3 {
			g.add(system.Spec{Name: fmt.Sprint(i), Reads: ids[Health](g.w), Run: do(func(f *system.Frame) {
				time.Sleep(time.Duration(3-i) * ms) // the last ends first
				q.DeferSend(f.Commands, 10*f.World.Len()+i)
				f.Commands.Create()
			})})
		}
		g.add(system.Spec{Name: "alone", Run: do(func(f *system.Frame) { q.Send(f.World.Len()) })})
		g.ok(g.Update(ms))
		equal(t, slices.Collect(r.Read()), []int{0, 1, 2, 3})
	})
}

func TestAFailureStopsWhatWaitsForIt(t *testing.T) {
	for _, workers := range []int{1, 4} {
		g := newGame(t, system.WithWorkers(workers))
		pos, vel, hp := ids[Position](g.w), ids[Velocity](g.w), ids[Health](g.w)
		for range 10 {
			registry.Add(g.w, g.w.Create(), Position{})
		}
		broken := true
		g.add(system.Spec{Name: "culprit", Writes: pos, Run: do(func(f *system.Frame) {
			view.Of[Position](f.World).Parallel(f.Workers, f.Commands, func(view.Chunk[Position], *registry.Commands) {
				if broken {
					panic(io.EOF)
				}
			})
		})})
		var ran atomic.Int32
		mark := func(bit int32) func(*system.Frame) error { return do(func(*system.Frame) { ran.Or(bit) }) }
		g.add(system.Spec{Name: "follower", Reads: pos, Writes: vel, Run: mark(1)})
		g.add(system.Spec{Name: "second follower", Reads: vel, Run: mark(2)})
		g.add(system.Spec{Name: "unrelated", Writes: hp, Run: mark(4)})
		g.add(system.Spec{Name: "alone", Run: mark(8)})
		err := g.Update(ms)
		mentions(t, err, `"culprit"`)
		wraps(t, err, io.EOF)
		first := ran.Swap(0)
		broken = false
		g.w.Create()
		g.ok(g.Update(ms))
		equal(t, []int32{first, ran.Load()}, []int32{4, 15})
	}
}

func TestADeclaredSystemMustUseCommands(t *testing.T) {
	g := newGame(t)
	q, e := system.EventsOf[int](g.Scheduler), g.w.Create()
	var mistake func()
	g.add(system.Spec{Name: "declared", Writes: ids[Health](g.w), Run: do(func(*system.Frame) { mistake() })})
	for op, call := range map[string]func(){
		"Create":     func() { g.w.Create() },
		"Destroy":    func() { g.w.Destroy(e) },
		"Send":       func() { q.Send(1) },
		"SendTo":     func() { q.SendTo(e, 1) },
		"NewReader":  func() { q.NewReader() },
		"EventsOf":   func() { system.EventsOf[bool](g.Scheduler) },
		"OnUpdate":   func() { g.OnUpdate(e, g.note("")) },
		"SetPaused":  func() { g.SetPaused(true) },
		"SetEnabled": func() { panic(g.SetEnabled("declared", false)) },
	} {
		mistake = call
		mentions(t, g.Update(ms), `"declared"`, op)
	}
	if g.w.Len() != 1 {
		t.Errorf("%d entities, want 1", g.w.Len())
	}
}

func TestAFailingCommandIsTheSystemsError(t *testing.T) {
	g := newGame(t)
	e := g.w.Create()
	var record func(*registry.Commands)
	g.add(system.Spec{Name: "s", Run: do(func(f *system.Frame) { record(f.Commands) })})

	record = func(c *registry.Commands) { c.SetParent(e, e) }
	err := g.Update(ms)
	mentions(t, err, `"s"`)
	wraps(t, err, registry.ErrCycle)

	registry.Type[Health](g.w).OnAdd(func(registry.Entity, *Health) { panic(io.EOF) })
	record = func(c *registry.Commands) { registry.DeferAdd(c, e, Health{}) }
	wraps(t, g.Update(ms), io.EOF)

	record = func(*registry.Commands) {}
	g.ok(g.Update(ms))
}

func TestOneSystemSplitsWhileAnotherSets(t *testing.T) {
	onBothStorages(t, func(t *testing.T, opts ...registry.TypeOption) {
		g := newGame(t, system.WithWorkers(4))
		hp, err := registry.Register[Health](g.w, "Health", append(opts, registry.Tracked())...)
		g.ok(err)
		e := g.w.Create()
		hp.Add(e, Health{})
		registry.Add(g.w, e, Position{})
		var split, set sync.WaitGroup
		split.Add(1)
		set.Add(1)
		g.add(system.Spec{Name: "split", Writes: ids[Position](g.w), Run: do(func(f *system.Frame) {
			view.Of[Position](f.World).Parallel(f.Workers, f.Commands, func(view.Chunk[Position], *registry.Commands) {
				split.Done()
				set.Wait()
			})
		})})
		g.add(system.Spec{Name: "set", Writes: ids[Health](g.w), Run: do(func(*system.Frame) {
			defer set.Done()
			split.Wait()
			hp.Set(e, Health{7})
		})})
		g.ok(g.Update(ms))
		equal(t, []Health{*hp.Get(e)}, []Health{{7}})
	})
}

func TestATrackedSetInASplitBesideAnotherSystem(t *testing.T) {
	onBothStorages(t, func(t *testing.T, opts ...registry.TypeOption) {
		g := newGame(t, system.WithWorkers(4))
		hp, err := registry.Register[Health](g.w, "Health", append(opts, registry.Tracked())...)
		g.ok(err)
		for range 2000 {
			e := g.w.Create()
			hp.Add(e, Health{})
			registry.Add(g.w, e, Position{})
		}
		changed, inView := 0, true
		g.add(system.Spec{Name: "beside", Writes: ids[Score](g.w), Run: idle})
		g.add(system.Spec{Name: "split", Reads: ids[Position](g.w), Writes: ids[Health](g.w), Run: do(func(f *system.Frame) {
			if inView {
				view.Of[Health](f.World).Parallel(f.Workers, nil, func(c view.Chunk[Health], _ *registry.Commands) {
					hp.Set(c.Entity(0), Health{1})
				})
			}
			view.Of[Position](f.World).Parallel(f.Workers, nil, func(c view.Chunk[Position], _ *registry.Commands) {
				for i := range c.Len() {
					runtime.Gosched()
					hp.Set(c.Entity(i), Health{2})
				}
			})
		})})
		g.add(system.Spec{Name: "count", Run: do(func(f *system.Frame) { changed = len(slices.Collect(system.Changed[Health](f))) })})
		if err := g.Update(ms); !errors.Is(err, registry.ErrShared) {
			t.Fatalf("a Set of the view's own type gave %v", err)
		}
		inView = false
		for range 3 {
			g.ok(g.Update(ms))
			equal(t, []int{changed}, []int{2000})
		}
	})
}
