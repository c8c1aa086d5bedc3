package scene

import (
	"github.com/muster/muster/bench/internal/frames/dice"
	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	roster struct{ Seats []registry.Entity }

	actorBundle struct {
		Actor    Actor
		Local    Local
		Global   Global
		Velocity Velocity
		Health   Health
		Load     Load
	}
	partBundle struct {
		Part   Part
		Local  Local
		Global Global
	}
	itemBundle struct{ Item Item }
)

// A Game is the scene on a World, with the status effects in sparse sets.
type Game struct {
	w       *registry.World
	carried *registry.Relation[CarriedBy]
	actors  *registry.Bundle[actorBundle]
	parts   *registry.Bundle[partBundle]
	items   *registry.Bundle[itemBundle]
}

// New returns a scene of about n entities.
func New(n int) *Game {
	w := registry.NewWorld()
	must.Get(registry.Register[Poisoned](w, "Poisoned", registry.Sparse()))
	must.Get(registry.Register[Stunned](w, "Stunned", registry.Sparse()))
	must.Get(registry.Register[Hasted](w, "Hasted", registry.Sparse()))
	g := &Game{
		w:       w,
		carried: must.Get(registry.RegisterRelation[CarriedBy](w, "CarriedBy", registry.Cascade())),
		actors:  registry.NewBundle[actorBundle](w),
		parts:   registry.NewBundle[partBundle](w),
		items:   registry.NewBundle[itemBundle](w),
	}
	seats := n / EntitiesPerActor
	registry.SetResource(w, roster{make([]registry.Entity, seats)})
	for seat := range seats {
		g.recruit(Actor{dice.New(seat), int32(seat)})
	}
	return g
}

// World returns the game's state.
func (g *Game) World() *registry.World { return g.w }

// Step plays one frame.
func (g *Game) Step() {
	afflict(g.w)
	g.wearAndTrade()
	g.weigh()
	walk(g.w)
	sway(g.w)
	place(g.w)
	poison(g.w)
	expire(g.w)
	g.replaceFallen()
}

func (g *Game) recruit(a Actor) {
	r := NewRecruit(a)
	actor := g.actors.Spawn(actorBundle{Actor: r.Actor, Local: r.Local, Velocity: r.Velocity, Health: r.Health})
	registry.Resource[roster](g.w).Seats[a.Seat] = actor
	var parts [PartsPerActor]registry.Entity
	for i, part := range r.Parts {
		parts[i] = g.parts.Spawn(partBundle{Part: part})
		parent := actor
		if PartParents[i] >= 0 {
			parent = parts[PartParents[i]]
		}
		must.Do(g.w.SetParent(parts[i], parent))
	}
	for _, d := range r.Items {
		g.give(actor, d)
	}
}

func (g *Game) give(actor registry.Entity, d dice.Dice) {
	item, link := NewItem(d)
	must.Do(g.carried.Link(g.items.Spawn(itemBundle{item}), actor, link))
}

func (g *Game) carrierOf(item registry.Entity) (registry.Entity, CarriedBy) {
	for actor, link := range g.carried.Targets(item) {
		return actor, *link
	}
	panic("scene: nobody carries an item")
}

func afflict(w *registry.World) {
	for e, actor := range view.Of[Actor](w).All() {
		switch actor.RollEffect() {
		case Poison:
			registry.Set(w, e, Poisoned{EffectFrames})
		case Stun:
			registry.Set(w, e, Stunned{EffectFrames})
		case Haste:
			registry.Set(w, e, Hasted{EffectFrames})
		}
	}
}

func (g *Game) wearAndTrade() {
	seats := registry.Resource[roster](g.w).Seats
	for e, item := range view.Of[Item](g.w).All() {
		switch {
		case item.Tick():
			carrier, _ := g.carrierOf(e)
			g.give(carrier, item.Dice)
			g.w.Destroy(e)
		case item.ChangesHands():
			carrier, link := g.carrierOf(e)
			g.carried.Unlink(e, carrier)
			must.Do(g.carried.Link(e, seats[item.Dice.Roll(int32(len(seats)))], link))
		}
	}
}

func (g *Game) weigh() {
	for e, load := range view.Of[Load](g.w).All() {
		load.Weight = 0
		for item, link := range g.carried.Sources(e) {
			load.Weight += link.Count * registry.Get[Item](g.w, item).Weight
		}
	}
}

func walk(w *registry.World) {
	for _, row := range view.Of4[Local, Velocity, Load, Hasted](w, view.Optional[Hasted](), view.Without[Stunned]()).All() {
		local, vel, load, hasted := row.Get()
		Walk(local, *vel, *load, hasted != nil)
	}
}

func sway(w *registry.World) {
	for e, row := range view.Of2[Part, Local](w).All() {
		if part, local := row.Get(); !registry.Has[Stunned](w, w.Parent(e)) {
			part.Sway(local)
		}
	}
}

func place(w *registry.World) {
	for e, row := range view.Of2[Local, Global](w, view.With[Actor]()).All() {
		local, global := row.Get()
		*global = Global(*local)
		placeChildren(w, e, *global)
	}
}

func placeChildren(w *registry.World, parent registry.Entity, origin Global) {
	for child := range w.Children(parent) {
		global := registry.Get[Global](w, child)
		*global = origin.Offset(*registry.Get[Local](w, child))
		placeChildren(w, child, *global)
	}
}

func poison(w *registry.World) {
	for e, row := range view.Of2[Health, Poisoned](w).All() {
		health, poisoned := row.Get()
		health.Sicken()
		if poisoned.Left--; poisoned.Left == 0 {
			registry.Remove[Poisoned](w, e)
		}
	}
}

func expire(w *registry.World) {
	for e, stunned := range view.Of[Stunned](w).All() {
		if stunned.Left--; stunned.Left == 0 {
			registry.Remove[Stunned](w, e)
		}
	}
	for e, hasted := range view.Of[Hasted](w).All() {
		if hasted.Left--; hasted.Left == 0 {
			registry.Remove[Hasted](w, e)
		}
	}
}

func (g *Game) replaceFallen() {
	for e, row := range view.Of2[Actor, Health](g.w).All() {
		if actor, health := row.Get(); health.Points <= 0 {
			g.recruit(*actor)
			g.w.DestroyDeep(e)
		}
	}
}

// Checksum digests the whole state.
func (g *Game) Checksum() (sum uint64) {
	w := g.w
	for e, row := range view.Of5[Actor, Local, Global, Health, Load](w).All() {
		actor, local, global, health, load := row.Get()
		sum += HashActor(*actor, *local, *global, *health, *load, orZero[Poisoned](w, e), orZero[Stunned](w, e), orZero[Hasted](w, e))
	}
	for _, row := range view.Of3[Part, Local, Global](w).All() {
		part, local, global := row.Get()
		sum += HashPart(*part, *local, *global)
	}
	for e, item := range view.Of[Item](w).All() {
		carrier, link := g.carrierOf(e)
		sum += HashItem(*item, link, registry.Get[Actor](w, carrier).Seat)
	}
	return sum
}

func orZero[T any](w *registry.World, e registry.Entity) (v T) {
	if p := registry.Get[T](w, e); p != nil {
		v = *p
	}
	return v
}
