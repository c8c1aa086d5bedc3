package cluster

import (
	"reflect"
	"time"

	"github.com/muster/muster/registry"
)

// A standIn is the mirror of an entity that has just left, until its new zone shows it. The old
// zone goes on showing it meanwhile, so that nobody sees a gap.
type standIn struct {
	number  uint64    // The Items up to this one must be delivered before it can be shown.
	heard   time.Time // This is when its zone was last heard,
	chances int       // and it goes when that has been heard this many more times.
}

// A likeness is what a neighbour is shown of an entity.
type likeness struct {
	entity, parent registry.Entity
	zone           string
	types          []registry.TypeID
	values         []any
}

// copyLeaving returns the likenesses of the entities that are leaving for a neighbour that sees them.
func (b *borders) copyLeaving(leaving map[registry.Entity]string) (list []likeness) {
	w, copied := b.zone.world, map[registry.Entity]bool{}
	for _, n := range b.neighbours {
		for _, e := range n.shown {
			if leaving[e] != n.name || copied[e] {
				continue
			}
			l := likeness{entity: e, parent: w.Parent(e), zone: n.name}
			for _, t := range w.TypesOf(e) {
				if b.server.SendsToAll(t) {
					l.types, l.values = append(l.types, t), append(l.values, reflect.ValueOf(w.Value(e, t)).Elem().Interface())
				}
			}
			if copied[e] = true; l.types != nil {
				list = append(list, l)
			}
		}
	}
	return list
}

// standInTicks is how many of its new zone's ticks a stand-in waits for the real thing.
const standInTicks = 10

func (b *borders) standIn(list []likeness) error {
	z := b.zone
	number := z.outbox.Progress().Written
	for _, l := range list {
		if z.world.CreateWithID(l.entity) != nil { // A hook has taken the room.
			continue
		}
		z.remote.Add(l.entity, Remote{l.zone})
		b.standIns[l.entity] = &standIn{number: number, chances: standInTicks}
		for i, t := range l.types {
			if err := z.world.SetValue(l.entity, t, l.values[i]); err != nil {
				return err
			}
		}
	}
	for _, l := range list {
		if z.remote.Has(l.entity) && z.remote.Has(l.parent) {
			_ = z.world.SetParent(l.entity, l.parent) // It was no cycle a moment ago.
		}
	}
	return nil
}

func (b *borders) retireStandIns() {
	z := b.zone
	delivered := z.outbox.Progress().Delivered
	for e, s := range b.standIns {
		mark := z.remote.Get(e)
		if mark == nil || b.find(mark.Zone).shows(e) {
			delete(b.standIns, e)
			continue
		}
		n := b.find(mark.Zone)
		if n != nil && n.heard != s.heard && delivered >= s.number {
			s.heard, s.chances = n.heard, s.chances-1
		}
		if n == nil || n.mirror == nil || s.chances == 0 {
			delete(b.standIns, e)
			z.world.DestroyOnly(e)
		}
	}
}
