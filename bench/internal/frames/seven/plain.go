package seven

// A group holds the characters that lack the same components. The slices of
// those components hold zero values, which no system touches.
type group struct {
	lacks      Lacks
	pos        []Position
	vel        []Velocity
	data       []Data
	characters []Character
	health     []Health
	damage     []Damage
	sprites    []Sprite
}

// Plain is the seven systems on slices.
type Plain struct {
	groups []*group
	screen Screen
}

// NewPlain returns a game of n characters.
func NewPlain(n int) *Plain {
	p, groups := &Plain{}, map[Lacks]*group{}
	for i := range n {
		c, lacks := Roll(i)
		g := groups[lacks]
		if g == nil {
			g = &group{lacks: lacks}
			groups[lacks], p.groups = g, append(p.groups, g)
		}
		g.pos = appendOrZero(g.pos, c.Position, lacks.Position)
		g.vel = appendOrZero(g.vel, c.Velocity, lacks.Velocity)
		g.data = appendOrZero(g.data, c.Data, lacks.Data)
		g.characters, g.health = append(g.characters, c.Character), append(g.health, c.Health)
		g.damage, g.sprites = append(g.damage, c.Damage), append(g.sprites, c.Sprite)
	}
	return p
}

func appendOrZero[T any](s []T, v T, zero bool) []T {
	if zero {
		v = *new(T)
	}
	return append(s, v)
}

// Step plays one frame.
func (p *Plain) Step() {
	for _, g := range p.groups {
		g.step(&p.screen)
	}
}

func (g *group) step(screen *Screen) {
	pos, vel, data, health, sprites := g.pos, g.vel, g.data, g.health, g.sprites
	moves := !g.lacks.Position && !g.lacks.Velocity
	if moves {
		for i := range pos {
			Move(&pos[i], &vel[i])
		}
	}
	if !g.lacks.Data {
		for i := range data {
			Count(&data[i])
		}
	}
	if moves && !g.lacks.Data {
		for i := range data {
			Turn(&pos[i], &vel[i], &data[i])
		}
	}
	for i := range health {
		Live(&health[i])
	}
	for i := range health {
		Hurt(&health[i], &g.damage[i])
	}
	for i := range sprites {
		Dress(&sprites[i], &g.characters[i], &health[i])
	}
	if !g.lacks.Position {
		for i := range pos {
			Draw(screen, &pos[i], &sprites[i])
		}
	}
}

// Checksum digests the whole state.
func (p *Plain) Checksum() uint64 {
	sum := p.screen.Hash()
	for _, g := range p.groups {
		for i := range g.characters {
			sum += Components{g.pos[i], g.vel[i], g.data[i], g.characters[i], g.health[i], g.damage[i], g.sprites[i]}.Hash()
		}
	}
	return sum
}
