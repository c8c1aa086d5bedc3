package cluster_test

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func spots(w *registry.World) iter.Seq2[entity, mgl32.Vec2] {
	return func(yield func(entity, mgl32.Vec2) bool) {
		for e, s := range view.Of[spot](w).All() {
			if !yield(e, s.At) {
				return
			}
		}
	}
}

var square = cluster.Grid{Columns: 2, Rows: 2, Size: 100, Margin: 1, Sight: 10, Positions: spots, Rules: []replicate.Rule{replicate.Component[spot]()}}

func newGridRig(t testing.TB, g cluster.Grid) *rig {
	r := newRig(t, g.Zones()...)
	r.install = func(z *cluster.Zone, _ *system.Scheduler) error { return g.Install(z) }
	return r
}

func (r *rig) place(zone string, e entity, x, y float32) {
	r.Helper()
	r.in(zone, func(_ *cluster.Zone, w *registry.World) error { registry.Set(w, e, spot{mgl32.Vec2{x, y}}); return nil })
}

func (r *rig) sees(zone string, e entity, from string, x, y float32) {
	r.Helper()
	r.until(zone, "a mirror", func(z *cluster.Zone) bool {
		mark, at := registry.Get[cluster.Remote](z.World(), e), registry.Get[spot](z.World(), e)
		return mark != nil && mark.Zone == from && at != nil && at.At == mgl32.Vec2{x, y}
	})
}

func (r *rig) lacks(zone string, e entity) {
	r.Helper()
	r.until(zone, "it to go", func(z *cluster.Zone) bool { return !z.World().Alive(e) })
}

func TestNeighboursSeeWhatIsNearAndCannotChangeIt(t *testing.T) {
	t.Parallel()
	r := newGridRig(t, square)
	r.start()
	r.start()
	r.shared(2, 2)
	hero := r.spawn("0-0", 1)
	r.place("0-0", hero[0], 95, 95)
	for _, zone := range []string{"1-0", "0-1", "1-1"} {
		r.sees(zone, hero[0], "0-0", 95, 95)
	}
	r.place("0-0", hero[0], 100.5, 50) // That is within the margin.
	r.sees("1-0", hero[0], "0-0", 100.5, 50)
	r.lacks("0-1", hero[0])
	r.lacks("1-1", hero[0])

	r.place("1-0", hero[0], 0, 0)
	r.sees("1-0", hero[0], "0-0", 100.5, 50)
	r.in("1-0", func(z *cluster.Zone, w *registry.World) error {
		wantError(t, z.Handover(hero[0], "1-1"), cluster.ErrRemote)
		if z.IsLocal(hero[0]) || registry.Has[wallet](w, hero[0]) || w.Alive(hero[1]) {
			t.Error("the mirror has more than is replicated")
		}
		w.Destroy(hero[0])
		return nil
	})
	r.sees("1-0", hero[0], "0-0", 100.5, 50)
	r.has("0-0", hero...)

	r.checkpoint("1-0") // That of 0-0 lacks the hero.
	r.restart()
	for _, zone := range r.config.Zones {
		r.until(zone, "nothing", func(z *cluster.Zone) bool { return z.World().Len() == 0 })
	}
}

func TestACrossingLeavesNoGapAndNoTwin(t *testing.T) {
	t.Parallel()
	r := newGridRig(t, square)
	r.config.Tick = 40 * time.Millisecond
	var watching atomic.Bool
	var wrong collected[string]
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		return errors.Join(square.Install(z), s.Add(system.Spec{Name: "count", Run: func(f *system.Frame) error {
			if n := view.Of[spot](f.World).Count(); watching.Load() && n != 1 {
				wrong.add(fmt.Sprintf("%s had %d", z.Name(), n))
			}
			return nil
		}}))
	}
	r.start()
	hero, zone := r.spawn("0-0", 1), "0-0"
	for _, at := range []mgl32.Vec2{{95, 95}, {105, 95}, {105, 105}, {95, 95}, {95, 105}} {
		r.place(zone, hero[0], at[0], at[1])
		zone = square.ZoneAt(at)
		r.has(zone, hero...)
		for _, other := range r.config.Zones {
			if other != zone {
				r.sees(other, hero[0], zone, at[0], at[1])
				r.has(other)
			}
		}
		watching.Store(true)
	}
	if watching.Store(false); wrong.len() > 0 || r.reports.len() > 0 {
		t.Error(wrong.all())
	}
}

func TestAStandInWaitsForItsZoneAndNoLonger(t *testing.T) {
	t.Parallel()
	r := newGridRig(t, square)
	r.config.Lease = 10 * time.Second
	w := r.start()
	hero := r.spawn("0-0", 0)[0]
	r.place("0-0", hero, 95, 50)
	r.sees("1-0", hero, "0-0", 95, 50)
	r.check(w.Do(t.Context(), "1-0", func(*cluster.Zone) error {
		r.place("0-0", hero, 150, 50) // Its new zone will never show it.
		for range 30 {
			r.in("0-0", func(z *cluster.Zone, w *registry.World) error {
				if !w.Alive(hero) || z.IsLocal(hero) {
					t.Error("there is no stand-in")
				}
				return nil
			})
			time.Sleep(r.config.Tick)
		}
		return nil
	}))
	r.lacks("0-0", hero)
	r.has("1-0", hero)
}

func TestMirrorsOutlastAMoveAndNotASilence(t *testing.T) {
	t.Parallel()
	g := square
	g.Rows = 1
	r := newGridRig(t, g)
	r.start()
	hero := r.spawn("0-0", 0)[0]
	r.place("0-0", hero, 95, 5)
	r.sees("1-0", hero, "0-0", 95, 5)
	js, _, _ := r.operator()
	r.check(js.Conn().Publish("muster.world.border.1-0", []byte("hello")))
	_ = r.reported(cluster.ErrBadMessage)

	var barred atomic.Bool
	r.config.Setup = func(z *cluster.Zone) (*system.Scheduler, error) {
		if z.Name() == "0-0" && barred.Load() {
			return nil, errors.New("barred")
		}
		return r.setUp(z)
	}
	first := r.workers[0]
	r.check(first.Stop(t.Context()))
	r.workers = nil
	second := r.start()
	r.wait("both zones", func() bool { return len(second.Zones()) == 2 })
	r.sees("1-0", hero, "0-0", 95, 5)
	third := r.start()
	r.wait("0-0 to move", func() bool { return slices.Equal(third.Zones(), []string{"0-0"}) })
	r.place("0-0", hero, 96, 5)
	r.sees("1-0", hero, "0-0", 96, 5)

	barred.Store(true)
	r.check(third.Stop(t.Context()))
	r.lacks("1-0", hero)
	barred.Store(false)
	r.sees("1-0", hero, "0-0", 96, 5)
}

func TestMirrorsMakeRoomForArrivals(t *testing.T) {
	t.Parallel()
	r := newGridRig(t, square)
	r.options = func(string) []registry.Option { return []registry.Option{registry.WithMaxEntities(2)} }
	r.start()
	for _, y := range []float32{5, 6} {
		e := r.spawn("0-0", 0)[0]
		r.place("0-0", e, 95, y)
		r.sees("1-0", e, "0-0", 95, y)
	}
	hero := r.spawn("1-1", 1)
	r.move(hero[0], "1-1", "1-0")
	r.has("1-0", hero...)
}

func TestAGridOfTransforms(t *testing.T) {
	t.Parallel()
	g := cluster.Grid{Columns: 1, Rows: 2, Size: 100, Sight: 10, Rules: kit.Replicated(0.25, 5)}
	r := newRig(t, g.Zones()...)
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		return errors.Join(kit.Install(s, nil), g.Install(z))
	}
	r.start()
	var ship, mast entity
	r.in("0-0", func(_ *cluster.Zone, w *registry.World) error {
		ship, mast = w.Create(), w.Create()
		registry.Add(w, ship, transformAt(0, 500, 80))
		registry.Add(w, mast, transformAt(0, 0, 25)) // It is over the border.
		return w.SetParent(mast, ship)
	})
	r.until("0-1", "both mirrors", func(z *cluster.Zone) bool { return z.World().Parent(mast) == ship })
	r.has("0-0", ship, mast)
	r.in("0-0", func(_ *cluster.Zone, w *registry.World) error {
		registry.Set(w, ship, transformAt(0, 0, 101))
		return nil
	})
	r.has("0-1", ship, mast)
	r.until("0-0", "the ship's mirror alone", func(z *cluster.Zone) bool { return z.World().Alive(ship) && !z.World().Alive(mast) })
	if r.has("0-0"); r.reports.len() > 0 {
		t.Error("something was reported")
	}
}

func TestWhatIsPinnedStaysAndIsNotShown(t *testing.T) {
	t.Parallel()
	r := newGridRig(t, square)
	r.start()
	var ground, wall entity
	r.in("1-0", func(_ *cluster.Zone, w *registry.World) error {
		ground, wall = w.Create(), w.Create()
		registry.Add(w, ground, cluster.Pinned{})
		registry.Add(w, ground, spot{})
		registry.Add(w, wall, spot{mgl32.Vec2{101, 5}})
		return w.SetParent(wall, ground)
	})
	hero := r.spawn("1-0", 0)[0]
	r.place("1-0", hero, 101, 5)
	r.sees("0-0", hero, "1-0", 101, 5)
	r.until("0-0", "the hero alone", func(z *cluster.Zone) bool { return z.World().Len() == 1 })
	r.has("1-0", ground, wall, hero)
}

func TestZoneAt(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for at, want := range map[mgl32.Vec2]string{{0, 0}: "0-0", {100, 99.9}: "1-0", {-5, 1e30}: "0-1", {inf, -inf}: "1-0", {nan, 150}: "0-1"} {
		if got := square.ZoneAt(at); got != want {
			t.Errorf("%v is in %s, want %s", at, got, want)
		}
	}
	if low, high, ok := square.Bounds("1-0"); !ok || low != (mgl32.Vec2{100, 0}) || high != (mgl32.Vec2{200, 100}) {
		t.Errorf("the bounds are %v to %v", low, high)
	}
}

func TestBadGrids(t *testing.T) {
	t.Parallel()
	r := newRig(t, square.Zones()...)
	r.install = func(z *cluster.Zone, _ *system.Scheduler) error {
		for want, change := range map[string]func(*cluster.Grid){
			"Grid.Size":       func(g *cluster.Grid) { g.Size = 0 },
			"Grid.Sight is":   func(g *cluster.Grid) { g.Sight = 101 },
			"needs Rules":     func(g *cluster.Grid) { g.Rules = nil },
			"not in the Grid": func(g *cluster.Grid) { g.Prefix = "cave " },
			"Config.Zones":    func(g *cluster.Grid) { g.Rows = 3 },
		} {
			g := square
			if change(&g); !strings.Contains(fmt.Sprint(g.Install(z)), want) {
				t.Errorf("got %v, want %q", g.Install(z), want)
			}
		}
		return nil
	}
	r.start()
	r.has("0-0")
}

func transformAt(x, y, z float32) transform.Transform {
	return transform.Transform{Position: mgl32.Vec3{x, y, z}}
}
