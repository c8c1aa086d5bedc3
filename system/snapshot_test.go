package system_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// newBusyGame returns a game that uses every kind of scheduler state, and logs
// all that its systems see.
func newBusyGame(t *testing.T, opts ...registry.TypeOption) *game {
	g := newGame(t, system.WithFixedStep(10*ms))
	say := func(v ...any) { g.log = append(g.log, fmt.Sprintln(v...)) }
	hp, err := registry.Register[Health](g.w, "Health", append(opts, registry.Tracked())...)
	g.ok(err)
	registry.SetResource(g.w, Score{})
	q := system.EventsOf[int](g.Scheduler)
	q.SetLimit(3)
	g.add(system.Spec{Name: "play", Phase: system.AI, Requires: ids[Health](g.w), Run: do(func(f *system.Frame) {
		score := registry.Resource[Score](g.w)
		score.Points += int(f.Delta / ms)
		q.Send(score.Points)
		for e := range f.Entities() {
			q.SendTo(e, score.Points)
		}
		e := g.w.Create()
		hp.Add(e, Health{3 + score.Points%3})
		q.Subscribe(e, func(e registry.Entity, v int) { hp.Set(e, Health{hp.Get(e).HP - v%3}) })
		g.OnUpdate(e, func(f *system.Frame, e registry.Entity) {
			if hp.Get(e).HP < 0 {
				f.Commands.Destroy(e)
			}
		})
		g.ok(g.SetEnabled("slow", score.Points%5 != 0))
		g.ok(g.SetTimeScale(float64(1 + score.Points%2)))
	})})
	for _, spec := range []system.Spec{{Name: "fixed", Phase: system.Physics}, {Name: "slow", Every: 45 * ms}} {
		r := q.NewReader()
		spec.Run = do(func(f *system.Frame) {
			say(spec.Name, f.Delta, f.Alpha, slices.Collect(r.Read()), r.Missed())
			say(slices.Collect(system.Added[Health](f)), slices.Collect(system.Changed[Health](f)), slices.Collect(system.Removed[Health](f)))
		})
		g.add(spec)
	}
	return g
}

func TestAGameThatRollsBackPlaysLikeOneThatDoesNot(t *testing.T) {
	frames := rapid.SliceOfN(rapid.IntRange(0, 25), 0, 8)
	onBothStorages(t, func(t *testing.T, opts ...registry.TypeOption) {
		rapid.Check(t, func(rt *rapid.T) {
			straight, rewound := newBusyGame(t, opts...), newBusyGame(t, opts...)
			play := func(g *game, lengths []int) string {
				g.log = nil
				for _, n := range lengths {
					g.ok(g.Update(time.Duration(n) * ms))
				}
				return fmt.Sprint(g.log)
			}
			var snap *system.Snapshot
			for range 4 {
				snap = rewound.Snapshot(snap)
				for range 2 {
					play(rewound, frames.Draw(rt, "mispredicted"))
					rewound.ok(rewound.Restore(snap))
				}
				lengths := frames.Draw(rt, "real")
				if got, want := play(rewound, lengths), play(straight, lengths); got != want {
					rt.Fatalf("after a rollback:\n%s\nwithout:\n%s", got, want)
				}
			}
		})
	})
}

func TestRestoreWithWhatCameAfterTheSnapshot(t *testing.T) {
	g := newGame(t)
	ints := system.EventsOf[int](g.Scheduler)
	old := ints.NewReader()
	ints.Send(1)
	snap := g.Snapshot(nil)

	old.Close()
	young := ints.NewReader()
	ints.Send(2)
	words := system.EventsOf[string](g.Scheduler)
	wordReader := words.NewReader()
	words.Send("lost")
	g.add(system.Spec{Name: "slow", Every: 10 * ms})
	g.expect(9*ms, "")
	g.SetPaused(true)

	g.ok(g.Restore(snap))
	ints.Send(3)
	words.Send("kept")
	equal(t, slices.Collect(old.Read()), []int{1, 3})
	equal(t, slices.Collect(young.Read()), []int{3})
	equal(t, slices.Collect(wordReader.Read()), []string{"kept"})
	g.expect(time.Second, "")
	g.SetPaused(false)
	g.expect(9*ms, "")
	g.expect(ms, "slow")
}

func TestRestoreRefusals(t *testing.T) {
	g := newGame(t)
	snap := g.Snapshot(nil)
	e := g.w.Create()
	for _, bad := range []*system.Snapshot{nil, {}, system.NewScheduler(g.w).Snapshot(nil)} {
		mentions(t, g.Restore(bad), "not taken by this Scheduler")
	}
	g.add(system.Spec{Name: "s", Run: do(func(*system.Frame) {
		mentions(t, g.Restore(snap), "between updates")
		mentions(t, panicOf(func() { g.Snapshot(snap) }), "between updates")
	})})
	g.ok(g.Update(ms))
	if !g.w.Alive(e) {
		t.Fatal("a refused Restore changed the World")
	}
	g.AfterUpdate(func() { g.ok(g.Restore(snap)) })
	g.ok(g.Update(ms))
	if g.w.Alive(e) {
		t.Error("Restore from AfterUpdate did nothing")
	}
}

func TestRollbackAllocatesNothing(t *testing.T) {
	g := newGame(t, system.WithFixedStep(10*ms))
	hp, err := registry.Register[Health](g.w, "Health", registry.Tracked())
	g.ok(err)
	q := system.EventsOf[int](g.Scheduler)
	r, e := q.NewReader(), g.w.Create()
	g.OnUpdate(e, func(*system.Frame, registry.Entity) { q.Send(1); hp.Set(e, Health{}) })
	q.Subscribe(e, func(registry.Entity, int) {})
	g.add(system.Spec{Name: "s", Phase: system.Physics, Run: do(func(f *system.Frame) {
		for v := range r.Read() {
			q.SendTo(e, v)
		}
		for e := range system.Changed[Health](f) {
			q.SendTo(e, 0)
		}
	})})
	var snap *system.Snapshot
	allocatesNothing(t, func() {
		snap = g.Snapshot(snap)
		g.ok(g.Update(15 * ms))
		g.ok(g.Restore(snap))
		g.ok(g.Update(7 * ms))
	})
}
