package inspect

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/registry"
)

// maxRemains is the most entities, children and links that one undo brings back.
const maxRemains = 20_000

// remains is all that a destroy takes from the World, kept so that it can be undone.
// It is not a save, which would leave out transient and unregistered types.
type remains struct {
	entities []remnant
	values   []keptValue // These are the components, and then the links.
}

type remnant struct {
	seat
	children []registry.Entity
	origin   origin.Origin
}

type keptValue struct {
	place
	value reflect.Value
}

// remainsOf copies what destroying e would take, or says why it cannot.
func (g *game) remainsOf(e registry.Entity, deep bool) (*remains, error) {
	var r remains
	var linked []keptValue
	keep := func(at place) keptValue { return keptValue{at, cloned(at.typ.Value(at.find()))} }
	doomed, seen, size := []registry.Entity{e}, map[registry.Entity]bool{e: true}, 0
	doom := func(e registry.Entity) {
		if !seen[e] {
			doomed, seen[e] = append(doomed, e), true
		}
	}
	for i := 0; i < len(doomed); i++ {
		e, id := doomed[i], core.ID(doomed[i])
		if t := g.lockedTypeOf(e); t != nil {
			return nil, errLocked(t)
		}
		size += 1 + g.core.ChildCount(id)
		for _, t := range g.core.Relations() {
			size += t.LinkCount(id, links.Source) + t.LinkCount(id, links.Target)
		}
		if size > maxRemains {
			return nil, fmt.Errorf("it took over the limit of %d entities, children and links", maxRemains)
		}
		one := remnant{g.seatOf(e), slices.Collect(g.world.Children(e)), origin.Of(g.core, id)}
		r.entities = append(r.entities, one)
		for i := 0; deep && i < len(one.children); i++ {
			doom(one.children[i])
		}
		for _, t := range g.core.AppendTypes(nil, id) {
			r.values = append(r.values, keep(place{typ: t, entity: e}))
		}
		for _, t := range g.core.Relations() {
			for _, end := range bothEnds {
				for at := range g.linksAt(t, e, end) {
					if linked = append(linked, keep(at)); t.IsCascading() {
						doom(at.entity)
					}
				}
			}
		}
	}
	r.values = append(r.values, linked...)
	return &r, nil
}

// revive brings entities back under their own ids. As in a load, all is in place
// before the first hook runs.
func (g *game) revive(all *remains) error {
	// A hook's panic may have stopped the destroy part of the way.
	r := remains{
		slices.DeleteFunc(slices.Clone(all.entities), func(one remnant) bool { return g.world.Alive(one.entity) }),
		slices.DeleteFunc(slices.Clone(all.values), func(kept keptValue) bool {
			return g.world.Alive(kept.entity) && (!kept.typ.IsRelation() || g.world.Alive(kept.target))
		}),
	}
	if len(r.entities) > g.world.Room() {
		return errFull
	}
	values := make([]reflect.Value, len(r.values))
	for i, kept := range r.values {
		values[i] = cloned(kept.value) // A Clone method may panic, so this comes before any change.
	}
	defer g.core.DropUnannounced()
	g.core.Withhold(func() {
		for _, one := range r.entities {
			_ = g.world.CreateWithID(one.entity) // The checks above leave it no way to fail.
			if one.origin.Given != nil {
				origin.Kind.Of(g.core).Set(g.core, g.core.Slot(core.ID(one.entity)), one.origin)
			}
		}
		for i, kept := range r.values {
			g.placeAgain(kept.place, values[i])
		}
		g.reunite(r.entities)
	})
	g.core.Announce()
	return nil
}

// placeAgain skips a link whose other end has died, or that would replace a newer one.
func (g *game) placeAgain(at place, v reflect.Value) {
	t, slot := at.typ, g.core.Slot(core.ID(at.entity))
	if !t.IsRelation() {
		t.Place(slot, v.Addr().UnsafePointer())
		return
	}
	target := g.core.Slot(core.ID(at.target))
	if slot != 0 && target != 0 && !at.wouldDisplace() {
		t.Value(t.LinkSlots(slot, target)).Set(v)
	}
}

// reunite gives revived entities their children and their parents, except where
// those have died or found another place meanwhile.
func (g *game) reunite(list []remnant) {
	for _, one := range list {
		for _, child := range one.children {
			if g.world.Parent(child).IsZero() {
				_ = g.world.SetParent(child, one.entity)
			}
		}
	}
	var unseated []seat
	for _, one := range list {
		if g.world.Parent(one.entity) != one.parent {
			unseated = append(unseated, one.seat)
		}
	}
	g.reseat(unseated)
}
