package physics

import (
	"slices"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// triggerVisits is the resource that remembers who was in which zone. It is
// the only state of the step outside components.
type triggerVisits struct {
	Visits []visit
}

type visit struct {
	Zone, Other registry.Entity
}

// zones turns the overlaps of two steps into Trigger events.
type zones struct {
	events *system.Events[Trigger]
	near   [][2]int32 // a zone and a solid, from the broad phase
	now    []visit
	stays  map[visit]bool // for each visit of the last step
	queue  []Trigger
}

// report tests the near pairs where the solver left them, and sends the exits
// and then the rest.
func (z *zones) report(w *registry.World, solids []solid, pushed func(*solid) vec.V, events stock.Sender[Trigger]) {
	z.now = z.now[:0]
	for _, pair := range z.near {
		zone, other := solids[pair[0]], solids[pair[1]]
		zone.Center = zone.Center.Add(pushed(&solids[pair[0]]))
		other.Center = other.Center.Add(pushed(&solids[pair[1]]))
		if _, ok := collide.Touch(&zone.Shape, &other.Shape); ok {
			z.now = append(z.now, visit{zone.entity, other.entity})
		}
	}
	z.near = z.near[:0]
	if events.Stale() || len(z.now) == 0 && registry.Resource[triggerVisits](w) == nil {
		return
	}
	last := stock.Resource[triggerVisits](w)
	z.compare(last.Visits)
	last.Visits = append(last.Visits[:0], z.now...)
	for _, t := range z.queue { // last, since a subscriber may change the World
		events.Send(t, t.Zone, t.Other)
	}
}

// compare fills the queue with the difference between before and now.
func (z *zones) compare(before []visit) {
	z.queue = z.queue[:0]
	if slices.Equal(before, z.now) {
		for _, v := range z.now {
			z.queue = append(z.queue, Trigger{v.Zone, v.Other, Stay})
		}
		return
	}
	if z.stays == nil {
		z.stays = map[visit]bool{}
	}
	clear(z.stays)
	for _, v := range before {
		z.stays[v] = false
	}
	for _, v := range z.now {
		if _, known := z.stays[v]; known {
			z.stays[v] = true
		}
	}
	for _, v := range before {
		if !z.stays[v] {
			z.queue = append(z.queue, Trigger{v.Zone, v.Other, Exit})
		}
	}
	for _, v := range z.now {
		state := Enter
		if z.stays[v] {
			state = Stay
		}
		z.queue = append(z.queue, Trigger{v.Zone, v.Other, state})
	}
}
