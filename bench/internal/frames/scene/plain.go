package scene

import (
	"slices"

	"github.com/muster/muster/bench/internal/frames/dice"
)

type effects struct {
	poisoned Poisoned
	stunned  Stunned
	hasted   Hasted
}

type plainPart struct {
	part   Part
	local  Local
	global Global
}

type plainItem struct {
	item Item
	link CarriedBy
	seat int32
}

// Plain is the scene on slices. All but the items are indexed by seat.
type Plain struct {
	actors  []Actor
	local   []Local
	global  []Global
	vel     []Velocity
	health  []Health
	loads   []Load
	effects []effects
	parts   [][PartsPerActor]plainPart
	items   []plainItem
}

// NewPlain returns a scene of about n entities.
func NewPlain(n int) *Plain {
	n /= EntitiesPerActor
	p := &Plain{
		actors: make([]Actor, n), local: make([]Local, n), global: make([]Global, n), vel: make([]Velocity, n),
		health: make([]Health, n), loads: make([]Load, n), effects: make([]effects, n),
		parts: make([][PartsPerActor]plainPart, n),
	}
	for seat := range n {
		p.recruit(Actor{dice.New(seat), int32(seat)})
	}
	return p
}

// Step plays one frame.
func (p *Plain) Step() {
	p.afflict()
	p.wearAndTrade()
	p.weigh()
	p.walk()
	p.sway()
	p.place()
	p.poisonAndExpire()
	p.replaceFallen()
}

func (p *Plain) recruit(a Actor) {
	r, i := NewRecruit(a), a.Seat
	p.actors[i], p.local[i], p.vel[i], p.health[i] = r.Actor, r.Local, r.Velocity, r.Health
	p.global[i], p.loads[i], p.effects[i] = Global{}, Load{}, effects{}
	for k, part := range r.Parts {
		p.parts[i][k] = plainPart{part: part}
	}
	for _, d := range r.Items {
		item, link := NewItem(d)
		p.items = append(p.items, plainItem{item, link, i})
	}
}

func (p *Plain) afflict() {
	for i := range p.actors {
		switch p.actors[i].RollEffect() {
		case Poison:
			p.effects[i].poisoned.Left = EffectFrames
		case Stun:
			p.effects[i].stunned.Left = EffectFrames
		case Haste:
			p.effects[i].hasted.Left = EffectFrames
		}
	}
}

func (p *Plain) wearAndTrade() {
	for i := range p.items {
		switch it := &p.items[i]; {
		case it.item.Tick():
			it.item, it.link = NewItem(it.item.Dice)
		case it.item.ChangesHands():
			it.seat = it.item.Dice.Roll(int32(len(p.actors)))
		}
	}
}

func (p *Plain) weigh() {
	clear(p.loads)
	for i := range p.items {
		it := &p.items[i]
		p.loads[it.seat].Weight += it.link.Count * it.item.Weight
	}
}

func (p *Plain) walk() {
	for i, e := range p.effects {
		if e.stunned.Left == 0 {
			Walk(&p.local[i], p.vel[i], p.loads[i], e.hasted.Left > 0)
		}
	}
}

func (p *Plain) sway() {
	for i := range p.parts {
		for k, parent := range PartParents {
			if part := &p.parts[i][k]; parent >= 0 || p.effects[i].stunned.Left == 0 {
				part.part.Sway(&part.local)
			}
		}
	}
}

func (p *Plain) place() {
	for i := range p.parts {
		p.global[i] = Global(p.local[i])
		parts := &p.parts[i]
		for k, parent := range PartParents {
			origin := p.global[i]
			if parent >= 0 {
				origin = parts[parent].global
			}
			parts[k].global = origin.Offset(parts[k].local)
		}
	}
}

func (p *Plain) poisonAndExpire() {
	for i := range p.effects {
		e := &p.effects[i]
		if e.poisoned.Left > 0 {
			p.health[i].Sicken()
			e.poisoned.Left--
		}
		e.stunned.Left = max(e.stunned.Left-1, 0)
		e.hasted.Left = max(e.hasted.Left-1, 0)
	}
}

func (p *Plain) replaceFallen() {
	p.items = slices.DeleteFunc(p.items, func(it plainItem) bool { return p.health[it.seat].Points <= 0 })
	for i, h := range p.health {
		if h.Points <= 0 {
			p.recruit(p.actors[i])
		}
	}
}

// Checksum digests the whole state.
func (p *Plain) Checksum() (sum uint64) {
	for i, e := range p.effects {
		sum += HashActor(p.actors[i], p.local[i], p.global[i], p.health[i], p.loads[i], e.poisoned, e.stunned, e.hasted)
		for _, part := range p.parts[i] {
			sum += HashPart(part.part, part.local, part.global)
		}
	}
	for _, it := range p.items {
		sum += HashItem(it.item, it.link, it.seat)
	}
	return sum
}
