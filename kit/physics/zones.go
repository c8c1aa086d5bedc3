package physics

import (
	"slices"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
)

// triggerVisits is the resource that remembers who was in which zone.
type triggerVisits struct {
	Visits []visit
}

type visit struct {
	Zone, Other registry.Entity
}

// merge adds the visits of a save that are not there yet.
func (t *triggerVisits) merge(loaded *triggerVisits) {
	known := make(map[visit]bool, len(t.Visits))
	for _, v := range t.Visits {
		known[v] = true
	}
	t.Visits = append(t.Visits, slices.DeleteFunc(loaded.Visits, func(v visit) bool { return known[v] })...)
}

// zones turns the sightings of two steps into Trigger events.
type zones struct {
	triggers []Trigger
	stays    map[visit]bool // It has each visit of the last step.
}

// compare lists the exits and then the rest, and remembers the visits for the next step.
func (w *watch) compare(world *registry.World) {
	w.triggers = w.triggers[:0]
	if len(w.sightings) == 0 && registry.Resource[triggerVisits](world) == nil {
		return
	}
	last := stock.Resource[triggerVisits](world)
	if slices.EqualFunc(last.Visits, w.sightings, func(v visit, s sighting) bool { return v == s.visit && !s.passing }) {
		for _, v := range last.Visits {
			w.triggers = append(w.triggers, Trigger{v.Zone, v.Other, Stay})
		}
		return
	}
	if w.stays == nil {
		w.stays = map[visit]bool{}
	}
	clear(w.stays)
	for _, v := range last.Visits {
		w.stays[v] = false
	}
	for _, s := range w.sightings {
		if _, known := w.stays[s.visit]; known && !s.passing {
			w.stays[s.visit] = true
		}
	}
	for _, v := range last.Visits {
		if !w.stays[v] {
			w.triggers = append(w.triggers, Trigger{v.Zone, v.Other, Exit})
		}
	}
	last.Visits = last.Visits[:0]
	for _, s := range w.sightings {
		state := Enter
		if stays, known := w.stays[s.visit]; stays {
			state = Stay
		} else if known { // It is on its way out.
			continue
		}
		w.triggers, last.Visits = append(w.triggers, Trigger{s.Zone, s.Other, state}), append(last.Visits, s.visit)
	}
}
