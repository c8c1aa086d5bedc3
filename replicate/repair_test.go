package replicate_test

import (
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

func TestPredictionLeavesTheRestAsTheServerHasIt(t *testing.T) {
	d := newDuel(t)
	other, victim := d.spawn(5), d.spawn(6)
	registry.Add(d.world, d.avatar, Health{HP: 10})
	registry.SetResource(d.world, Score{Points: 1})
	must(t, d.world.SetParent(other, victim))
	d.play(10)
	d.system = func(w *registry.World) error {
		if w == d.mirrored {
			registry.Get[Position](w, other).X++
			registry.Get[Health](w, d.avatar).HP--
			registry.Resource[Score](w).Points++
			w.Destroy(victim)
		}
		return nil
	}
	for range 3 {
		d.play(1)
		d.wantMirrored(d.avatar, other, victim)
	}
}

func TestWhatAStepAddsIsTakenAway(t *testing.T) {
	for name, do := range map[string]func(w *registry.World, avatar, item registry.Entity){
		"component": func(w *registry.World, _, i registry.Entity) { registry.Set(w, i, Health{HP: 1}) },
		"own":       func(w *registry.World, a, _ registry.Entity) { registry.Set(w, a, Health{HP: 1}) },
		"parent":    func(w *registry.World, a, i registry.Entity) { must(t, w.SetParent(i, a)) },
		"link": func(w *registry.World, a, i registry.Entity) {
			must(t, registry.RelationOf[HeldBy](w).Link(i, a, HeldBy{}))
		},
		"resource": func(w *registry.World, _, _ registry.Entity) { registry.SetResource(w, Score{Points: 1}) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			item := d.spawn(5)
			d.play(10)
			d.system = func(w *registry.World) error {
				if countInputs(w) > 0 && w == d.mirrored {
					do(w, d.avatar, item)
				}
				return nil
			}
			d.play(1, Move{})
			d.play(1)
			d.wantMirrored(d.avatar, item)
		})
	}
}

func TestWhatTheClientAddsOutsideAStepStays(t *testing.T) {
	d := newDuel(t)
	item := d.spawn(5)
	d.play(10)
	registry.Add(d.mirrored, item, Health{HP: 1})
	must(t, d.mirrored.SetParent(item, d.avatar))
	d.play(5)
	wantEqual(t, "its component and parent", registry.Has[Health](d.mirrored, item) && d.mirrored.Parent(item) == d.avatar, true)
}

func ownedItem(d *duel) registry.Entity {
	item := d.world.Create()
	registry.Add(d.world, item, Health{HP: 1})
	d.client.Own(item)
	d.play(20)
	return item
}

func TestAnItemThatWasWronglyDestroyedReturns(t *testing.T) {
	d := newDuel(t)
	item := ownedItem(d)
	d.system = func(w *registry.World) error {
		if countInputs(w) > 0 && w == d.mirrored {
			w.Destroy(item)
		}
		return nil
	}
	d.play(1, Move{})
	d.play(300)
	d.wantMirrored(d.avatar, item)
}

func TestAnItemLosesAWronglyPredictedTag(t *testing.T) {
	d := newDuel(t)
	item := ownedItem(d)
	d.system = func(w *registry.World) error {
		if countInputs(w) > 0 && w == d.mirrored {
			registry.Set(w, item, Tag{})
		}
		return nil
	}
	d.play(1, Move{})
	d.play(300)
	d.wantMirrored(d.avatar, item)
}

func TestAShotLosesWhatTheServerDidNotGiveIt(t *testing.T) {
	d := newDuel(t)
	var shot registry.Entity
	d.system = func(w *registry.World) error {
		for from := range replicate.Inputs[Move](w) {
			shot = from.Create()
			registry.Add(w, shot, Position{})
			registry.Add(w, shot, Health{HP: 1})
			must(t, w.SetParent(shot, from.Avatar))
			if w == d.world { // A system that only the server has.
				registry.Remove[Health](w, shot)
				must(t, w.SetParent(shot, registry.Entity{}))
			}
		}
		return nil
	}
	d.play(1, Move{})
	d.play(100)
	d.wantMirrored(d.avatar, shot)
}

func TestAnEntityThatLingersIsRepairedToo(t *testing.T) {
	d := newDuel(t, replicate.Smooth())
	e := d.spawn(0)
	for range 20 {
		registry.Get[Position](d.world, e).X++
		d.play(1)
		d.mirror.Interpolate(tickLength, tickLength)
	}
	d.system = func(w *registry.World) error {
		if w == d.mirrored && w.Alive(e) {
			registry.Set(w, e, Health{HP: 7})
		}
		return nil
	}
	d.show(d.avatar)
	d.play(1)
	d.show(d.avatar, e)
	d.play(5)
	d.system = steer
	for range 50 {
		d.play(1)
		d.mirror.Interpolate(tickLength, tickLength)
	}
	d.wantMirrored(d.avatar, e)
}

func TestAStepThatPanicsIsRepairedLater(t *testing.T) {
	d := newDuel(t)
	e := d.spawn(0)
	d.play(10)
	func() {
		defer func() { _ = recover() }()
		_ = d.mirror.Predict(func() error { registry.Set(d.mirrored, e, Health{HP: 7}); panic("oops") })
	}()
	d.play(50)
	d.wantMirrored(d.avatar, e)
}
