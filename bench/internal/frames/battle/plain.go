package battle

import "github.com/muster/muster/bench/internal/frames/dice"

// A ref names one holder of a seat. Generations start at 1, so the zero ref names nobody.
type ref struct{ seat, generation int32 }

type flight struct {
	shot   Shot
	pos    Position
	vel    Velocity
	target ref
}

// Plain is the battle on slices. Those of the units are indexed by seat.
type Plain struct {
	generation []int32
	units      []Unit
	pos        []Position
	vel        []Velocity
	health     []Health
	weapons    []Weapon
	burning    []Burning
	targets    []ref
	flights    []flight
	kills      uint64
}

// NewPlain returns a battle of n units.
func NewPlain(n int) *Plain {
	p := &Plain{
		generation: make([]int32, n), units: make([]Unit, n), pos: make([]Position, n), vel: make([]Velocity, n),
		health: make([]Health, n), weapons: make([]Weapon, n), burning: make([]Burning, n), targets: make([]ref, n),
	}
	for seat := range n {
		p.recruit(Unit{dice.New(seat), int32(seat)})
	}
	return p
}

// Step plays one frame.
func (p *Plain) Step() {
	p.aim()
	p.fire()
	p.home()
	p.move()
	p.burn()
	p.replaceFallen()
}

func (p *Plain) recruit(u Unit) {
	i := u.Seat
	p.generation[i]++
	p.units[i], p.pos[i], p.health[i], p.weapons[i] = Recruit(u)
	p.vel[i], p.burning[i], p.targets[i] = Velocity{}, Burning{}, ref{}
}

func (p *Plain) alive(r ref) bool { return p.generation[r.seat] == r.generation }

func (p *Plain) aim() {
	for i := range p.targets {
		foe := &p.targets[i]
		if !p.alive(*foe) {
			seat := p.units[i].Dice.Roll(int32(len(p.units)))
			*foe = ref{seat, p.generation[seat]}
		}
		p.vel[i] = Steer(p.pos[i], p.pos[foe.seat], UnitSpeed)
	}
}

func (p *Plain) fire() {
	for i := range p.weapons {
		if !p.weapons[i].Tick() {
			continue
		}
		foe := p.targets[i]
		shot, giveUp := p.units[i].Fire(p.weapons[i], p.burning[foe.seat].Left > 0)
		p.flights = append(p.flights, flight{shot: shot, pos: p.pos[i], target: foe})
		if giveUp {
			p.targets[i] = ref{}
		}
	}
}

func (p *Plain) home() {
	flights := p.flights
	for i := len(flights) - 1; i >= 0; i-- {
		if f := &flights[i]; p.alive(f.target) {
			goal := p.pos[f.target.seat]
			if f.vel = Steer(f.pos, goal, ShotSpeed); f.pos.Moved(f.vel) != goal {
				continue
			}
			p.health[f.target.seat].Points -= f.shot.Damage
			if f.shot.Incendiary {
				p.burning[f.target.seat] = Burning{BurnFrames}
			}
		}
		last := len(flights) - 1
		flights[i], flights = flights[last], flights[:last]
	}
	p.flights = flights
}

func (p *Plain) move() {
	for i, v := range p.vel {
		p.pos[i] = p.pos[i].Moved(v)
	}
	for i := range p.flights {
		f := &p.flights[i]
		f.pos = f.pos.Moved(f.vel)
	}
}

func (p *Plain) burn() {
	for i := range p.burning {
		if b := &p.burning[i]; b.Left > 0 {
			b.Tick(&p.health[i])
		}
	}
}

func (p *Plain) replaceFallen() {
	for i, h := range p.health {
		if h.Points <= 0 {
			p.recruit(p.units[i])
			p.kills++
		}
	}
}

// Checksum digests the whole state.
func (p *Plain) Checksum() uint64 {
	seatOf := func(r ref) int32 {
		if p.alive(r) {
			return r.seat
		}
		return -1
	}
	sum := p.kills
	for i, u := range p.units {
		sum += HashUnit(u, p.pos[i], p.vel[i], p.health[i], p.weapons[i], p.burning[i], seatOf(p.targets[i]))
	}
	for _, f := range p.flights {
		sum += HashShot(f.shot, f.pos, f.vel, seatOf(f.target))
	}
	return sum
}
