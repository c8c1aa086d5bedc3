package system_test

import (
	"slices"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A watcher collects the changes to Health that one system sees.
type watcher struct {
	t                       *testing.T
	added, changed, removed []registry.Entity
}

func (g *game) watch(spec system.Spec) *watcher {
	w := &watcher{t: g.t}
	spec.Run = do(func(f *system.Frame) {
		w.added = slices.AppendSeq(w.added, system.Added[Health](f))
		w.changed = slices.AppendSeq(w.changed, system.Changed[Health](f))
		w.removed = slices.AppendSeq(w.removed, system.Removed[Health](f))
	})
	g.add(spec)
	return w
}

// saw checks what was collected since it was last called.
func (w *watcher) saw(added, changed, removed []registry.Entity) {
	w.t.Helper()
	equal(w.t, w.added, added)
	equal(w.t, w.changed, changed)
	equal(w.t, w.removed, removed)
	*w = watcher{t: w.t}
}

func list(e ...registry.Entity) []registry.Entity { return e }

func (g *game) trackHealth(opts ...registry.TypeOption) *registry.Component[Health] {
	hp, err := registry.Register[Health](g.w, "Health", append(opts, registry.Tracked())...)
	g.ok(err)
	return hp
}

func TestEachSystemSeesEachChangeOnce(t *testing.T) {
	onBothStorages(t, func(t *testing.T, opts ...registry.TypeOption) {
		g := newGame(t, system.WithFixedStep(10*ms))
		hp := g.trackHealth(opts...)
		a, b, c := g.w.Create(), g.w.Create(), g.w.Create()
		fixed := g.watch(system.Spec{Name: "fixed", Phase: system.Physics})
		each := g.watch(system.Spec{Name: "each"})
		for _, e := range list(a, b, c) {
			hp.Add(e, Health{})
		}
		g.ok(g.Update(10 * ms))
		each.saw(list(a, b, c), list(a, b, c), nil)
		fixed.saw(list(a, b, c), list(a, b, c), nil)

		hp.Set(a, Health{1})
		hp.Set(a, Health{2})
		hp.Get(c).HP++ // not seen
		hp.Remove(b)
		g.ok(g.Update(0))
		each.saw(nil, list(a), list(b))
		registry.MarkChanged[Health](g.w, a)
		g.w.Destroy(c)
		g.ok(g.Update(0))
		each.saw(nil, list(a), list(c))
		g.ok(g.Update(30 * ms))
		each.saw(nil, nil, nil)
		fixed.saw(nil, list(a), list(b, c))
	})
}

func TestARemovalWaitsForASystemsFirstRun(t *testing.T) {
	g := newGame(t)
	hp, e := g.trackHealth(), g.w.Create()
	slow := g.watch(system.Spec{Name: "slow", Every: 100 * ms})
	g.watch(system.Spec{Name: "each"})
	hp.Add(e, Health{})
	hp.Remove(e)
	for range 100 {
		g.ok(g.Update(ms))
	}
	slow.saw(nil, nil, list(e))
}

func TestChangesWaitForADisabledSystemAndAnotherScheduler(t *testing.T) {
	g := newGame(t)
	hp, e := g.trackHealth(), g.w.Create()
	hp.Add(e, Health{})
	other := &game{Scheduler: system.NewScheduler(g.w), t: t, w: g.w}
	off, away := g.watch(system.Spec{Name: "off"}), other.watch(system.Spec{Name: "away"})
	g.ok(g.Update(ms))
	g.ok(g.SetEnabled("off", false))
	hp.Remove(e)
	for range 10 {
		g.ok(g.Update(ms))
	}
	g.ok(g.SetEnabled("off", true))
	for range 10 {
		g.ok(g.Update(ms))
	}
	g.ok(other.Update(ms))
	off.saw(list(e), list(e), list(e))
	away.saw(nil, nil, list(e))
}

func TestAskingTwiceAndChangingMeanwhile(t *testing.T) {
	g := newGame(t)
	hp := g.trackHealth()
	hp.Add(g.w.Create(), Health{})
	var counts []int
	g.add(system.Spec{Name: "s", Run: do(func(f *system.Frame) {
		for range system.Added[Health](f) {
			hp.Add(g.w.Create(), Health{})
			hp.Add(g.w.Create(), Health{})
		}
		counts = append(counts, len(slices.Collect(system.Added[Health](f))))
	})})
	for range 3 {
		g.ok(g.Update(ms))
	}
	equal(t, counts, []int{1, 2, 4})
}

func TestAFollowerSeesItsLeadersChangesAtOnce(t *testing.T) {
	g := newGame(t, system.WithWorkers(4))
	hp, e := g.trackHealth(), g.w.Create()
	score, err := registry.Register[Score](g.w, "Score", registry.Tracked())
	g.ok(err)
	hp.Add(e, Health{})
	score.Add(e, Score{})
	g.add(system.Spec{Name: "leader", Writes: ids[Health](g.w), Run: do(func(*system.Frame) { hp.Set(e, Health{}) })})
	g.add(system.Spec{Name: "beside", Writes: ids[Score](g.w), Run: do(func(*system.Frame) { score.Set(e, Score{}) })})
	one := g.watch(system.Spec{Name: "one", Reads: ids[Health](g.w)})
	two := g.watch(system.Spec{Name: "two", Reads: ids[Health](g.w)})
	for range 200 {
		g.ok(g.Update(ms))
	}
	one.saw(list(e), slices.Repeat(list(e), 200), nil)
	two.saw(list(e), slices.Repeat(list(e), 200), nil)
}

func TestSeenChangesFollowWorldRestore(t *testing.T) {
	g := newGame(t)
	hp, a, b := g.trackHealth(), g.w.Create(), g.w.Create()
	w := g.watch(system.Spec{Name: "s"})
	hp.Add(a, Health{})
	g.ok(g.Update(ms))
	w.saw(list(a), list(a), nil)
	hp.Add(b, Health{})
	hp.Remove(a)
	snap := g.w.Snapshot(nil)
	for range 3 {
		for range 5 {
			g.ok(g.Update(ms))
		}
		w.saw(list(b), list(b), list(a))
		g.ok(g.w.Restore(snap))
	}
}

func TestChangesOfAnUntrackedType(t *testing.T) {
	g := newGame(t)
	g.watch(system.Spec{Name: "s"})
	registry.Add(g.w, g.w.Create(), Health{})
	mentions(t, g.Update(ms), `"s"`, "Health", "Tracked")
}

func TestDeferredMarksCountAsChanges(t *testing.T) {
	g := newGame(t, system.WithWorkers(4))
	hp := g.trackHealth()
	var all []registry.Entity
	for range 300 {
		all = append(all, g.w.Create())
		hp.Add(all[len(all)-1], Health{})
	}
	g.add(system.Spec{Name: "heal", Writes: ids[Health](g.w), Run: do(func(f *system.Frame) {
		view.Of[Health](g.w).Parallel(f.Workers, f.Commands, func(c view.Chunk[Health], cmd *registry.Commands) {
			for i := range c.Len() {
				registry.DeferMarkChanged[Health](cmd, c.Entity(i))
			}
		})
	})})
	w := g.watch(system.Spec{Name: "watch"})
	g.ok(g.Update(ms))
	w.saw(all, all, nil)
	g.ok(g.Update(ms))
	w.saw(nil, all, nil)
}

func TestRemovalsThatNobodyNeedsAreForgotten(t *testing.T) {
	g := newGame(t)
	hp := g.trackHealth()
	g.add(system.Spec{Name: "never asks"})
	g.add(system.Spec{Name: "never runs"})
	g.ok(g.SetEnabled("never runs", false))
	g.watch(system.Spec{Name: "removed"})
	g.ok(g.Update(ms))
	g.ok(g.Remove("removed"))
	for range 1000 {
		e := g.w.Create()
		hp.Add(e, Health{})
		g.w.Destroy(e)
		g.ok(g.Update(ms))
	}
	// A Frame made by hand sees all that is still held.
	if held := slices.Collect(system.Removed[Health](&system.Frame{World: g.w})); len(held) != 1 {
		t.Errorf("%d removals are held, want the last frame's one", len(held))
	}
}

func TestASystemFarBehindIsToldThatItMissedRemovals(t *testing.T) {
	if testenv.Race {
		t.Skip("large, and uses one goroutine")
	}
	g := newGame(t)
	g.trackHealth()
	var seen int
	var missed bool
	g.add(system.Spec{Name: "s", Run: do(func(f *system.Frame) {
		seen, missed = len(slices.Collect(system.Removed[Health](f))), system.MissedRemovals[Health](f)
	})})
	bundle := registry.NewBundle[struct{ Health Health }](g.w)
	const limit = 1 << 18
	for _, c := range []struct {
		removals, seen int
		missed         bool
	}{{0, 0, false}, {limit, limit, false}, {limit + 1, 0, true}, {1, 1, false}} {
		g.ok(g.SetEnabled("s", false))
		bundle.SpawnN(c.removals, struct{ Health Health }{})
		view.DestroyAll(view.Of[Health](g.w).Query())
		g.ok(g.Update(ms))
		g.ok(g.SetEnabled("s", true))
		g.ok(g.Update(ms))
		if seen != c.seen || missed != c.missed {
			t.Errorf("of %d removals it saw %d, and missed is %v", c.removals, seen, missed)
		}
	}
}

func TestChangesOfARawTypeByItsID(t *testing.T) {
	g := newGame(t)
	id, err := g.w.RegisterRaw("Mana", 1, registry.Tracked())
	g.ok(err)
	w := &watcher{t: t}
	g.add(system.Spec{Name: "watch", Run: do(func(f *system.Frame) {
		w.added, w.changed, w.removed = slices.Collect(f.Added(id)), slices.Collect(f.Changed(id)), slices.Collect(f.Removed(id))
		if f.MissedRemovals(id) {
			t.Error("removals were missed")
		}
	})})
	a, b := g.w.Create(), g.w.Create()
	g.ok(g.w.SetRaw(a, id, []byte{1}))
	g.ok(g.w.SetRaw(b, id, []byte{1}))
	g.ok(g.Update(0))
	w.saw(list(a, b), list(a, b), nil)
	g.ok(g.w.SetRaw(b, id, []byte{2}))
	g.w.Destroy(a)
	g.ok(g.Update(0))
	w.saw(nil, list(b), list(a))
}

// A route's Clone leaves out its scratch space.
type route struct{ Stops, scratch []int }

func (r route) Clone() route { return route{Stops: slices.Clone(r.Stops)} }

func TestWhatCloneLeavesOutIsNoChange(t *testing.T) {
	g := newGame(t)
	routes, err := registry.Register[route](g.w, "Route", registry.Compared())
	g.ok(err)
	e := g.w.Create()
	routes.Add(e, route{[]int{1}, []int{2}})
	var counts []int
	g.add(system.Spec{Name: "watch", Run: do(func(f *system.Frame) {
		counts = append(counts, len(slices.Collect(system.Changed[route](f))))
	})})
	for frame := range 4 {
		if frame == 2 {
			routes.Get(e).Stops[0]++
		}
		g.ok(g.Update(0))
	}
	equal(t, counts, []int{1, 0, 1, 0})
}

func TestChangesMarkedInAParallelLoopComeInOneOrder(t *testing.T) {
	for _, workers := range []int{2, 8} {
		g := newGame(t, system.WithWorkers(workers))
		hp := g.trackHealth()
		var all []registry.Entity
		for range 10000 {
			all = append(all, g.w.Create())
			hp.Add(all[len(all)-1], Health{})
			registry.Add(g.w, all[len(all)-1], Position{})
		}
		w := g.watch(system.Spec{Name: "watch", Phase: system.Render})
		g.ok(g.Update(0))
		w.saw(all, all, nil)
		g.add(system.Spec{Name: "mark", Phase: system.AI, Reads: ids[Position](g.w), Writes: ids[Health](g.w), Run: do(func(f *system.Frame) {
			view.Of[Position](g.w).Parallel(f.Workers, f.Commands, func(c view.Chunk[Position], _ *registry.Commands) {
				for i := range c.Len() {
					hp.MarkChanged(c.Entity(c.Len() - 1 - i))
				}
			})
		})})
		g.add(system.Spec{Name: "beside", Phase: system.AI, Writes: ids[Score](g.w)})
		g.ok(g.Update(0))
		w.saw(nil, all, nil)
	}
}
