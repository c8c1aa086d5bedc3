// Package scene is a game of about n entities. Each actor is the root of a tree
// of parts, carries items that wear out and change hands, and suffers status
// effects. When it dies its parts and items go with it, and it is replaced.
package scene

import "github.com/muster/muster/bench/internal/frames/dice"

// An actor starts with these parts and items.
const (
	PartsPerActor    = 4
	ItemsPerActor    = 3
	EntitiesPerActor = 1 + PartsPerActor + ItemsPerActor
)

// PartParents gives the index of each part's parent, or -1 for the actor. The
// parts are a torso, two arms, and a tool at the end of one arm.
var PartParents = [PartsPerActor]int{-1, 0, 0, 2}

// EffectFrames is how long a status effect lasts.
const EffectFrames = 8

const stageSize = 1 << 16

type (
	// Local is a place relative to the parent.
	Local struct{ X, Y int32 }
	// Global is a place on the stage.
	Global struct{ X, Y int32 }
	// Velocity is an actor's direction.
	Velocity struct{ X, Y int32 }
	// Health is what an actor can still lose.
	Health struct{ Points int32 }
	// Load is the weight of all that an actor carries.
	Load struct{ Weight int32 }
	// An Actor holds one seat in the roster, which passes to its replacement.
	Actor struct {
		Dice dice.Dice
		Seat int32
	}
	// A Part sways about its parent.
	Part struct{ Phase, Reach int32 }
	// An Item is replaced when it has no frames Left.
	Item struct {
		Dice         dice.Dice
		Weight, Left int32
	}
	// CarriedBy is the relation from a stack of items to an actor.
	CarriedBy struct{ Count int32 }
	// Poisoned actors lose health.
	Poisoned struct{ Left int32 }
	// Stunned actors neither walk nor sway their torsos.
	Stunned struct{ Left int32 }
	// Hasted actors walk twice as fast.
	Hasted struct{ Left int32 }
)

// A Recruit is all that a new actor is made from.
type Recruit struct {
	Actor    Actor
	Local    Local
	Velocity Velocity
	Health   Health
	Parts    [PartsPerActor]Part
	Items    [ItemsPerActor]dice.Dice
}

// NewRecruit rolls an actor. A replacement carries on with the seat and the
// dice of the fallen.
func NewRecruit(a Actor) (r Recruit) {
	d := &a.Dice
	r.Local = Local{d.Roll(stageSize), d.Roll(stageSize)}
	r.Velocity = Velocity{d.Roll(7) - 3, d.Roll(7) - 3}
	r.Health = Health{10 + d.Roll(50)}
	for i := range r.Parts {
		r.Parts[i] = Part{d.Roll(16), 1 + d.Roll(8)}
	}
	for i := range r.Items {
		r.Items[i] = d.Split()
	}
	r.Actor = a
	return r
}

// NewItem rolls a stack of items.
func NewItem(d dice.Dice) (Item, CarriedBy) {
	weight, left, count := 1+d.Roll(8), 20+d.Roll(80), 1+d.Roll(3)
	return Item{d, weight, left}, CarriedBy{count}
}

// An Effect is what befalls an actor in one frame.
type Effect uint8

// These are the effects.
const (
	NoEffect Effect = iota
	Poison
	Stun
	Haste
)

// RollEffect returns this frame's effect. About a third of the actors are
// poisoned at any time, a tenth stunned and a tenth hasted.
func (a *Actor) RollEffect() Effect {
	switch a.Dice.Roll(64) {
	case 0, 1, 2:
		return Poison
	case 3:
		return Stun
	case 4:
		return Haste
	}
	return NoEffect
}

// Tick wears an item for a frame, and reports whether it is then worn out.
func (it *Item) Tick() bool {
	it.Left--
	return it.Left == 0
}

// ChangesHands reports whether the item goes to another seat in this frame.
func (it *Item) ChangesHands() bool { return it.Dice.Roll(64) == 0 }

// Walk moves an actor for a frame.
func Walk(l *Local, v Velocity, load Load, hasted bool) {
	pace := max(8-load.Weight/8, 1)
	if hasted {
		pace *= 2
	}
	l.X = (l.X + v.X*pace) & (stageSize - 1)
	l.Y = (l.Y + v.Y*pace) & (stageSize - 1)
}

// Sway animates a part for a frame.
func (p *Part) Sway(l *Local) {
	p.Phase = (p.Phase + 1) & 15
	*l = Local{(p.Phase - 8) * p.Reach, p.Reach}
}

// Offset returns the place of a child of g.
func (g Global) Offset(l Local) Global { return Global{g.X + l.X, g.Y + l.Y} }

// Sicken applies a frame of poison.
func (h *Health) Sicken() { h.Points -= 4 }

// HashActor digests an actor. An effect that it lacks is the zero value.
func HashActor(a Actor, l Local, g Global, h Health, load Load, p Poisoned, s Stunned, haste Hasted) uint64 {
	return dice.Hash(a.Dice, a.Seat, l.X, l.Y, g.X, g.Y, h.Points, load.Weight, p.Left, s.Left, haste.Left)
}

// HashPart digests a part.
func HashPart(p Part, l Local, g Global) uint64 {
	return dice.Hash(0, p.Phase, p.Reach, l.X, l.Y, g.X, g.Y)
}

// HashItem digests an item, with the seat of its carrier.
func HashItem(it Item, link CarriedBy, seat int32) uint64 {
	return dice.Hash(it.Dice, it.Weight, it.Left, link.Count, seat)
}
