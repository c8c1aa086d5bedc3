package small

import "github.com/muster/muster/bench/internal/frames/dice"

// A ref names one holder of a seat. Generations start at 1, so the zero ref names nobody.
type ref struct{ seat, generation int32 }

// A user is one skill of one actor. Its power is zero for a second skill.
type user struct {
	seat        int32
	meter       Meter
	power, left int32
}

// Plain is the small game on slices, with no scheduler. All but the users are indexed by seat.
type Plain struct {
	generation []int32
	actors     []Actor
	pos        []Position
	vel        []Velocity
	health     []Health
	targets    []ref
	// The users of each skill are listed apart, and userIndex says where a
	// seat's main and second skills are in those lists.
	users     [Skills][]user
	userIndex [][2]int
	hits      []Hit
	weather   Weather
	camera    Camera
	score     Score
}

// NewPlain returns a game of n actors.
func NewPlain(n int) *Plain {
	p := &Plain{
		generation: make([]int32, n), actors: make([]Actor, n), pos: make([]Position, n), vel: make([]Velocity, n),
		health: make([]Health, n), targets: make([]ref, n), userIndex: make([][2]int, n),
	}
	for seat := range n {
		for k := range p.userIndex[seat] {
			users := &p.users[(seat+k)%Skills]
			p.userIndex[seat][k] = len(*users)
			*users = append(*users, user{})
		}
		p.recruit(Actor{dice.New(seat), int32(seat)})
	}
	return p
}

// Step plays one frame.
func (p *Plain) Step() {
	p.weather.Change()
	p.chase()
	for _, users := range &p.users {
		for i := range users {
			p.vel[users[i].seat].Drift(p.weather.Wind, users[i].meter)
		}
	}
	for i, v := range p.vel {
		p.pos[i].Move(v)
	}
	for i := range p.pos {
		p.pos[i].Wrap()
	}
	for _, users := range &p.users {
		p.useSkill(users)
	}
	for i := 1; i < len(p.health); i++ {
		p.health[i].Tire()
	}
	for i, h := range p.health {
		if h.Points <= 0 {
			p.recruit(p.actors[i])
		}
	}
	for _, hit := range p.hits {
		p.score.Damage += hit.Damage
	}
	p.hits = p.hits[:0]
	p.camera.Follow(p.pos[0])
}

func (p *Plain) recruit(a Actor) {
	r, i := NewRecruit(a), a.Seat
	p.generation[i]++
	p.actors[i], p.pos[i], p.health[i], p.vel[i], p.targets[i] = r.Actor, r.Position, r.Health, Velocity{}, ref{}
	p.users[i%Skills][p.userIndex[i][0]] = user{seat: i, meter: r.Main, power: r.Power}
	p.users[(i+1)%Skills][p.userIndex[i][1]] = user{seat: i, meter: r.Second}
}

func (p *Plain) alive(r ref) bool { return p.generation[r.seat] == r.generation }

func (p *Plain) chase() {
	for i := range p.targets {
		foe := &p.targets[i]
		if !p.alive(*foe) {
			seat := p.actors[i].Dice.Roll(int32(len(p.actors)))
			*foe = ref{seat, p.generation[seat]}
		}
		p.vel[i] = Chase(p.pos[i], p.pos[foe.seat])
	}
}

func (p *Plain) useSkill(users []user) {
	for i := range users {
		if u := &users[i]; u.left == 0 && u.meter.Charge() {
			u.left = ActiveFrames
		}
	}
	for i := range users {
		if u := &users[i]; u.left > 0 && u.power > 0 {
			p.health[p.targets[u.seat].seat].Points -= u.power
			p.hits = append(p.hits, Hit{u.power})
		}
	}
	for i := range users {
		users[i].left = max(users[i].left-1, 0)
	}
}

// Checksum digests the whole state.
func (p *Plain) Checksum() uint64 {
	sum := HashResources(p.weather, p.camera, p.score)
	for i, foe := range p.targets {
		if !p.alive(foe) {
			foe.seat = -1
		}
		sum += HashActor(p.actors[i], p.pos[i], p.vel[i], p.health[i], foe.seat)
	}
	for number, users := range &p.users {
		for _, u := range users {
			sum += HashSkill(number, u.seat, u.meter, u.power, u.left)
		}
	}
	return sum
}
