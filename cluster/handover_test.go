package cluster_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

func TestHandoverTakesAllThatIsOwned(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	var arrivals collected[cluster.Arrival]
	var hooks collected[bool]
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		z.OnArrive(arrivals.add)
		registry.Type[wallet](s.World()).OnRemove(func(entity, *wallet) { hooks.add(z.Transferring()) })
		return nil
	}
	r.start()
	r.start()
	hero, friend := r.spawn("a", 2), r.spawn("a", 0)[0]
	r.in("a", func(_ *cluster.Zone, w *registry.World) error {
		*registry.Get[wallet](w, hero[0]) = wallet{Coins: 7, Friend: friend}
		hero = append(hero, w.Create())
		return w.SetParent(hero[3], hero[1])
	})
	r.move(hero[0], "a", "b")
	r.has("a", friend)
	r.has("b", hero...)
	r.in("b", func(z *cluster.Zone, w *registry.World) error {
		got, link := registry.Get[wallet](w, hero[0]), registry.RelationOf[heldBy](w).Get(hero[2], hero[0])
		if got.Coins != 7 || got.Friend != friend || link == nil || link.Slot != 1 || w.Parent(hero[3]) != hero[1] {
			return fmt.Errorf("it came as %v, with the link %v and the parent %v", got, link, w.Parent(hero[3]))
		}
		return z.DestroyDurably(hero[0])
	})
	r.has("b")
	if got := arrivals.all(); len(got) != 1 || got[0].Entity != hero[0] || got[0].From != "a" {
		t.Errorf("the arrivals were %v", got)
	}
	if got := hooks.all(); !slices.Equal(got, []bool{true, false}) {
		t.Errorf("Transferring was %v for a handover and a Destroy", got)
	}
}

func TestOrdersInOneFrame(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b", "c")
	r.start()
	split, changed, cancelled, killed := r.spawn("a", 2), r.spawn("a", 0)[0], r.spawn("a", 0)[0], r.spawn("a", 0)[0]
	r.in("a", func(z *cluster.Zone, w *registry.World) error {
		wantError(t, z.Handover(changed, "nowhere"), cluster.ErrNoZone)
		wantError(t, z.Handover(entity{}, "b"), registry.ErrDead)
		for _, o := range []struct {
			e  entity
			to string
		}{{split[1], "c"}, {split[0], "b"}, {split[2], "c"}, {changed, "b"}, {changed, "c"}, {cancelled, "b"}, {cancelled, "a"}, {killed, "b"}} {
			if err := z.Handover(o.e, o.to); err != nil {
				return err
			}
		}
		w.Destroy(killed)
		return nil
	})
	r.has("a", cancelled)
	r.has("b", split[0], split[2])
	r.has("c", split[1], changed)
}

func TestWhatIsDestroyedGoesBeforeItsOwnerLeaves(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.start()
	hero := r.spawn("a", 1)
	r.in("a", func(z *cluster.Zone, w *registry.World) error {
		w.OnDispose(hero[1], func(entity) { registry.Get[wallet](w, hero[0]).Coins = 7 })
		return errors.Join(z.Handover(hero[0], "b"), z.DestroyDurably(hero[1]))
	})
	r.has("b", hero[0])
	if r.has("a"); r.coins("b", hero[0]) != 7 {
		t.Error("what the hook did is lost")
	}
}

type refusal struct {
	e   entity
	to  string
	err error
}

func noteRefusals(z *cluster.Zone, list *collected[refusal]) {
	z.OnRefused(func(e entity, to string, err error) { list.add(refusal{e, to, err}) })
}

func TestRefusedHandoversComeBack(t *testing.T) {
	t.Parallel()
	type rare struct{ N int }
	type nameless struct{ N int }
	for _, c := range []struct {
		name   string
		items  int
		change func(*registry.World, entity)
		causes []error
	}{
		{"full", 3, func(*registry.World, entity) {}, []error{cluster.ErrRefused, registry.ErrFull}},
		{"unknown type", 1, func(w *registry.World, e entity) { registry.Add(w, e, rare{}) }, []error{cluster.ErrRefused, save.ErrUnknownType}},
		{"cannot be saved", 1, func(w *registry.World, e entity) { registry.Add(w, e, nameless{}) }, []error{save.ErrUnsupported}},
		{"too large", 1, func(w *registry.World, e entity) { registry.Get[wallet](w, e).Notes = make([]byte, 1<<20) }, []error{cluster.ErrTooLarge}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "a", "b")
			var refusals collected[refusal]
			r.options = func(zone string) []registry.Option {
				return []registry.Option{registry.WithMaxEntities(map[string]int{"a": 100, "b": 3}[zone])}
			}
			r.install = func(z *cluster.Zone, s *system.Scheduler) error {
				if noteRefusals(z, &refusals); z.Name() == "a" {
					return registry.Define[rare](s.World(), "Rare")
				}
				return nil
			}
			r.start()
			hero := r.spawn("a", c.items)
			r.in("a", func(z *cluster.Zone, w *registry.World) error { c.change(w, hero[0]); return z.Handover(hero[0], "b") })
			r.wait("a refusal", func() bool { return refusals.len() > 0 })
			if got := refusals.all()[0]; got.e != hero[0] || got.to != "b" {
				t.Errorf("the refusal was %v", got)
			}
			wantError(t, refusals.all()[0].err, c.causes...)
			_ = r.reported(c.causes...)
			r.has("a", hero...)
			r.has("b")
		})
	}
}

func TestTheLargestHandoverCanComeBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	var refusals collected[refusal]
	r.options = func(zone string) []registry.Option {
		return []registry.Option{registry.WithMaxEntities(map[string]int{"a": 100, "b": 1}[zone])}
	}
	r.install = func(z *cluster.Zone, _ *system.Scheduler) error { noteRefusals(z, &refusals); return nil }
	r.start()
	hero := r.spawn("a", 1)
	for size := 1<<20 - 5000; len(r.reports.all()) == r.countReports("too large"); size -= 16 {
		n := refusals.len()
		r.in("a", func(z *cluster.Zone, w *registry.World) error {
			registry.Get[wallet](w, hero[0]).Notes = make([]byte, size)
			return z.Handover(hero[0], "b")
		})
		r.wait("a refusal", func() bool { return refusals.len() > n })
	}
	if list := refusals.all(); len(list) < 2 {
		t.Error("the first size was within the limit")
	} else {
		wantError(t, list[len(list)-1].err, registry.ErrFull)
	}
	r.has("a", hero...)
}

func TestAHandoverWaitsWhenBothZonesAreFull(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.options = func(string) []registry.Option { return []registry.Option{registry.WithMaxEntities(2)} }
	r.start()
	hero, blocker := r.spawn("a", 1), r.spawn("b", 1)
	r.checkpoint("b")
	var squatter entity
	r.in("a", func(z *cluster.Zone, w *registry.World) error {
		err := z.Handover(hero[0], "b")
		z.Depart()
		squatter = w.Create()
		return err
	})
	waiting := func(z *cluster.Zone) bool { return z.Stats().WaitingHandovers == 1 }
	r.until("a", "a waiting handover", waiting)
	if r.countReports("waits until it can be loaded") != 1 {
		t.Error("the zone did not say so")
	}
	r.checkpoint("a")
	r.checkpoint("a") // The journal no longer has it.
	r.restart()
	r.until("a", "a waiting handover", waiting)
	r.in("a", func(_ *cluster.Zone, w *registry.World) error { w.Destroy(squatter); return nil })
	r.has("a", hero...)
	r.has("b", blocker...)
}

func TestHooksThatPanicLoseNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		hook := func(entity, *wallet) {
			if z.Transferring() {
				panic("a hook")
			}
		}
		registry.Type[wallet](s.World()).OnRemove(hook)
		registry.Type[wallet](s.World()).OnAdd(hook)
		z.OnArrive(func(cluster.Arrival) { panic("an arrival") })
		return nil
	}
	r.start()
	one, two := r.spawn("a", 2), r.spawn("a", 2)
	r.in("a", func(z *cluster.Zone, _ *registry.World) error {
		_ = z.Handover(one[0], "b")
		return z.Handover(two[0], "b")
	})
	r.has("b", append(one, two...)...)
	r.has("a")
	if r.countReports("panic: a hook") < 2 || r.countReports("panic: an arrival") != 2 {
		t.Error("the panics were not reported")
	}
	r.checkpoint("b")
	r.restart()
	r.has("b", append(one, two...)...)
}

func TestTheGameCanTurnAnArrivalAway(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	var refusals collected[refusal]
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		noteRefusals(z, &refusals)
		z.OnAdmit(func(a cluster.Arrival) error {
			if registry.Get[wallet](s.World(), a.Entity).Coins < 1 {
				return fmt.Errorf("only the rich fit: %w", registry.ErrFull)
			}
			return nil
		})
		return nil
	}
	w := r.start()
	poor, rich := r.spawn("a", 1), r.spawn("a", 1)
	r.setCoins("a", rich[0], 1)
	r.send(poor[0], "a", "b")
	r.move(rich[0], "a", "b")
	r.has("a", poor...)
	r.has("b", rich...)
	wantError(t, refusals.all()[0].err, cluster.ErrRefused, registry.ErrFull)
	if zone, err := w.ZoneOf(t.Context(), rich[1]); zone != "b" || err != nil {
		t.Errorf("ZoneOf gave %q, %v", zone, err)
	}
}

func TestARefusalTakesWhatHooksHaveMade(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		if w := s.World(); z.Name() == "b" {
			registry.Type[wallet](w).OnAdd(func(e entity, _ *wallet) { _ = w.SetParent(w.Create(), e) })
			z.OnAdmit(func(cluster.Arrival) error { return errors.New("no") })
		}
		return nil
	}
	r.start()
	hero := r.spawn("a", 0)[0]
	r.send(hero, "a", "b")
	_ = r.reported(cluster.ErrRefused)
	r.has("b")
}

func TestWhatAHookDestroysGoesBeforeItsOwnerLeaves(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.start()
	hero, key := r.spawn("a", 1), r.spawn("a", 0)[0]
	r.in("a", func(z *cluster.Zone, w *registry.World) error {
		w.OnDispose(key, func(entity) { _ = z.DestroyDurably(hero[1]) })
		return errors.Join(z.DestroyDurably(key), z.Handover(hero[0], "b"))
	})
	r.has("b", hero[0])
	r.has("a")
}
