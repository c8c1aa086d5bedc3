package cluster

import (
	"time"

	"github.com/muster/muster/registry"
)

// whereabouts is where a zone last knew some entities of other zones to be. It holds a minute's
// worth or so, in two generations, and is not saved.
type whereabouts struct {
	recent, older map[registry.Entity]sighting
	olderUpTo     uint64 // No sighting in older has a greater number.
	latest        uint64
	rotated       time.Time

	// The Items up to settled were delivered at least a window ago. Until inherited is among
	// them, an earlier holder of the zone may have sent an entity that is still on its way.
	window             time.Duration
	delivered          uint64
	settled, inherited uint64
	hasSettled         bool
	marks              []deliveryMark
}

type sighting struct {
	zone   string // It is empty for an entity that has been destroyed.
	number uint64 // This is the Item with which it left this zone, or 0.
}

type deliveryMark struct {
	number uint64
	at     time.Time
}

const generationTime = 30 * time.Second

func (w *whereabouts) init(written uint64, window time.Duration) {
	*w = whereabouts{recent: map[registry.Entity]sighting{}, rotated: time.Now(), window: window, inherited: written}
}

func (w *whereabouts) get(e registry.Entity) sighting {
	if s, ok := w.recent[e]; ok {
		return s
	}
	return w.older[e]
}

func (w *whereabouts) zoneOf(e registry.Entity) string { return w.get(e).zone }

// isMoving reports whether an entity has left too lately for its next zone to be sure to have it.
// One that has been destroyed counts until that is committed.
func (w *whereabouts) isMoving(e registry.Entity) bool {
	s := w.get(e)
	return s.number > w.delivered || s.zone != "" && s.number > w.settled
}

// isComplete reports whether isMoving covers all that has left the zone.
func (w *whereabouts) isComplete() bool { return w.hasSettled && w.settled >= w.inherited }

func (w *whereabouts) depart(entities []registry.Entity, to string, number uint64) {
	w.latest = number
	for _, e := range entities {
		w.recent[e] = sighting{to, number}
	}
}

func (w *whereabouts) learn(e registry.Entity, zone string) {
	w.recent[e] = sighting{zone, w.get(e).number}
}

func (w *whereabouts) forget(e registry.Entity) {
	delete(w.recent, e)
	delete(w.older, e)
}

// advance is told in each frame how far the zone's Items have been delivered.
func (w *whereabouts) advance(delivered uint64, now time.Time) {
	w.delivered, w.marks = delivered, append(w.marks, deliveryMark{delivered, now})
	for now.Sub(w.marks[0].at) >= w.window {
		w.settled, w.hasSettled, w.marks = w.marks[0].number, true, w.marks[1:]
	}
	if now.Sub(w.rotated) >= generationTime && w.settled >= w.olderUpTo {
		w.older, w.olderUpTo, w.recent, w.rotated = w.recent, w.latest, map[registry.Entity]sighting{}, now
	}
}
