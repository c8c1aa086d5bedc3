//go:build unix

package faults

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// All the zones but the first have little room, and often refuse what they are sent.
var zones = []string{"wide", "a", "b", "c"}

const (
	walkersPerZone = 5  // Each begins with a child and two items.
	narrowRoom     = 28 // This is the most entities in a zone other than the first.
	spawnBelow     = 60
	mostItems      = 4
)

type (
	walker    struct{ Receipts []uint64 }
	item      struct{ Worth int }
	carriedBy struct{}
	clock     struct{ Frames uint64 } // It counts the frames in which the zone has played.
	letter    struct{ Number uint64 }
)

// A game is one zone, for as long as it stays on a worker.
type game struct {
	worker  *worker
	zone    *cluster.Zone
	world   *registry.World
	tenancy uint64
	random  *rand.Rand
	letters *cluster.Messages[letter]

	hasBegun bool
	counted  int // This is the last census that it has answered.
}

func (w *worker) setUp(z *cluster.Zone) (*system.Scheduler, error) {
	var options []registry.Option
	if z.Name() != zones[0] {
		options = append(options, registry.WithMaxEntities(narrowRoom))
	}
	g := &game{worker: w, zone: z, world: registry.NewWorld(options...), tenancy: w.nextNumber()}
	g.random = rand.New(rand.NewPCG(w.config.Seed, g.tenancy))
	g.letters = cluster.NewMessages(z, "letter", g.receive)
	g.letters.OnUndelivered(func(to registry.Entity, l letter, err error) {
		g.say(event{Kind: wentWrong, Text: fmt.Sprintf("letter %d to %v has come back: %v", l.Number, to, err)})
	})
	z.OnArrive(g.arrive)
	z.OnStop(func() { g.say(event{Kind: zoneStopped}) })
	g.say(event{Kind: zoneTaken})
	s := system.NewScheduler(g.world)
	return s, errors.Join(
		registry.Define[walker](g.world, "Walker"),
		registry.Define[item](g.world, "Item"),
		registry.DefineRelation[carriedBy](g.world, "CarriedBy", registry.Cascade(), registry.Exclusive()),
		registry.RegisterResource[clock](g.world, "Clock"),
		s.Add(system.Spec{Name: "game", Run: g.frame}),
	)
}

func (g *game) say(e event) {
	e.Zone, e.Tenancy = g.zone.Name(), g.tenancy
	g.worker.say(e)
}

func populate(z *cluster.Zone) (err error) {
	registry.SetResource(z.World(), clock{})
	for range walkersPerZone {
		err = errors.Join(err, spawn(z.World(), 2))
	}
	return err
}

func spawn(w *registry.World, items int) error {
	e := w.Create()
	registry.Add(w, e, walker{})
	err := w.SetParent(w.Create(), e)
	for worth := range items {
		thing := w.Create()
		registry.Add(w, thing, item{worth})
		err = errors.Join(err, registry.RelationOf[carriedBy](w).Link(thing, e, carriedBy{}))
	}
	return err
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

func (g *game) frame(*system.Frame) error {
	if !g.hasBegun {
		g.hasBegun = true
		g.say(event{Kind: zoneBegan})
	}
	o := g.worker.order.Load()
	if o.Play {
		return g.play(o.Addressees)
	}
	if o.Census > g.counted {
		g.counted = o.Census
		g.say(event{Kind: zoneCounted, Count: g.count()})
	}
	if g.zone.Stats().WaitingHandovers > 0 { // A census sees them only once there is room.
		return g.evict(zones[0])
	}
	if to := o.Swap[g.zone.Name()]; to != "" {
		return g.evict(to)
	}
	return nil
}

func (g *game) play(addressees []registry.Entity) (err error) {
	w, c := g.world, registry.Resource[clock](g.world)
	c.Frames++
	g.say(event{Kind: played, Number: c.Frames})
	if g.random.IntN(8) == 0 && w.Len()+3 <= spawnBelow && w.Room() >= 3 {
		err = spawn(w, 1)
	}
	walkers, items := slices.Collect(view.Of[walker](w).Entities()), slices.Collect(view.Of[item](w).Entities())
	if len(walkers) > 0 && len(items) > 0 {
		if carried, to := registry.RelationOf[carriedBy](w), pick(g.random, walkers); carried.SourceCount(to) < mostItems {
			err = errors.Join(err, carried.Link(pick(g.random, items), to, carriedBy{}))
		}
	}
	if len(walkers) > 0 && g.random.IntN(4) > 0 {
		err = errors.Join(err, g.zone.Handover(pick(g.random, walkers), pick(g.random, zones)))
	}
	if g.random.IntN(2) == 0 {
		number := g.worker.nextNumber()
		err = errors.Join(err, g.letters.Send(pick(g.random, addressees), letter{number}))
		g.say(event{Kind: sent, Number: number})
	}
	return err
}

// evict sends away one entity that nothing owns.
func (g *game) evict(to string) error {
	for e := range view.Everything(g.world).Entities() {
		if g.world.Owner(e).IsZero() {
			return g.zone.Handover(e, to)
		}
	}
	return nil
}

// arrive sends some entities straight back, so that they cross twice within one checkpoint.
func (g *game) arrive(a cluster.Arrival) {
	g.say(event{Kind: arrived, Entities: slices.Collect(save.Owned(g.world, a.Entity)), Sent: a.Sent})
	if g.worker.order.Load().Play && g.random.IntN(4) == 0 {
		if err := g.zone.Handover(a.Entity, a.From); err != nil {
			g.worker.report(g.zone.Name(), err)
		}
	}
}

func (g *game) receive(to registry.Entity, l letter) {
	w := registry.Get[walker](g.world, to)
	w.Receipts = append(w.Receipts, l.Number)
	g.say(event{Kind: received, Number: l.Number})
}

func (g *game) count() *count {
	s := g.zone.Stats()
	c := &count{
		Census: g.counted, IsBusy: s.QueuedBytes+s.WaitingHandovers+s.WaitingMessages > 0,
		Frames:   registry.Resource[clock](g.world).Frames,
		Entities: slices.Collect(view.Everything(g.world).Entities()),
	}
	for e, w := range view.Of[walker](g.world).All() {
		c.Walkers, c.Receipts = append(c.Walkers, e), append(c.Receipts, w.Receipts...)
	}
	return c
}
