package calls

import (
	"math/rand/v2"

	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// An X is always 1, so that adding them up counts the values that were read.
type (
	// Position is a table component that every entity has.
	Position struct{ X, Y int }
	// Velocity is another.
	Velocity struct{ X, Y int }
	// Bonus is a table component that they lack.
	Bonus struct{ X, Y int }
	// Status is a sparse component.
	Status struct{ X, Y int }
	// Beacon is the component of the few entities that a short loop visits.
	Beacon struct{ X, Y int }
	// Settings is a resource.
	Settings struct{ Step int }
	// Owned is a relation.
	Owned struct{ Count int }
	// Ping is an event.
	Ping struct{ Count int }

	mover struct {
		Position Position
		Velocity Velocity
	}
	extras struct {
		Bonus  Bonus
		Beacon Beacon
	}
)

var newMover = mover{Position{X: 1}, Velocity{1, 1}}

// A crowd is a World of movers, with every handle that a call needs.
type crowd struct {
	w *registry.World
	// The movers are in spawned in the order made, and in list in random order.
	spawned, list []registry.Entity
	// Some calls need a second entity for each one in list, which others holds.
	others []registry.Entity
	// If it is not nil, before runs untimed ahead of each run.
	before func()
	// Systems and callbacks count their work in tally.
	tally int

	positions *registry.Component[Position]
	bonuses   *registry.Component[Bonus]
	statuses  *registry.Component[Status]
	raw       registry.TypeID
	owned     *registry.Relation[Owned]
	movers    *registry.Bundle[mover]
	extras    *registry.Bundle[extras]
	commands  registry.Commands
	kept      view.View2[Position, Velocity]
	scheduler *system.Scheduler
	pings     *system.Events[Ping]
	reader    *system.Reader[Ping]
}

func newCrowd(n int) *crowd {
	w := registry.NewWorld()
	c := &crowd{
		w:         w,
		spawned:   make([]registry.Entity, n),
		list:      make([]registry.Entity, n),
		positions: registry.Type[Position](w),
		bonuses:   registry.Type[Bonus](w),
		statuses:  must.Get(registry.Register[Status](w, "Status", registry.Sparse())),
		owned:     registry.RelationOf[Owned](w),
		movers:    registry.NewBundle[mover](w),
		extras:    registry.NewBundle[extras](w),
		scheduler: system.NewScheduler(w),
	}
	c.pings = system.EventsOf[Ping](c.scheduler)
	registry.SetResource(w, Settings{Step: 1})
	c.spawn()
	return c
}

func (c *crowd) spawn() {
	for i := range c.spawned {
		c.spawned[i] = c.movers.Spawn(newMover)
	}
	copy(c.list, c.spawned)
	Shuffle(c.list)
}

// Shuffle puts s in the order in which the calls visit their entities.
func Shuffle[T any](s []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

// replaceAll leaves the list holding dead ids, whose slots have been used again.
func replaceAll(c *crowd) {
	view.DestroyAll(view.Excluding(c.w))
	c.movers.SpawnN(len(c.list), newMover)
}

func giveStatus(c *crowd) {
	for _, e := range c.spawned {
		c.statuses.Add(e, Status{X: 1})
	}
}

func track(c *crowd) { must.Get(registry.Register[Position](c.w, "Position", registry.Tracked())) }
