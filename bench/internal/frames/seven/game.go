package seven

import (
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A Game is the seven systems on a World.
type Game struct{ w *registry.World }

// New returns a game of n characters.
func New(n int) *Game {
	w := registry.NewWorld()
	registry.SetResource(w, Screen{})
	characters := registry.NewBundle[Components](w)
	for i := range n {
		c, lacks := Roll(i)
		e := characters.Spawn(c)
		if lacks.Position {
			registry.Remove[Position](w, e)
		}
		if lacks.Velocity {
			registry.Remove[Velocity](w, e)
		}
		if lacks.Data {
			registry.Remove[Data](w, e)
		}
	}
	return &Game{w}
}

// World returns the game's state.
func (g *Game) World() *registry.World { return g.w }

// Step plays one frame.
func (g *Game) Step() {
	moveAll(g.w)
	countAll(g.w)
	turnAll(g.w)
	liveAll(g.w)
	hurtAll(g.w)
	dressAll(g.w)
	drawAll(g.w)
}

func moveAll(w *registry.World) {
	for _, row := range view.Of2[Position, Velocity](w).All() {
		Move(row.Get())
	}
}

func countAll(w *registry.World) {
	for _, data := range view.Of[Data](w).All() {
		Count(data)
	}
}

func turnAll(w *registry.World) {
	for _, row := range view.Of3[Position, Velocity, Data](w).All() {
		Turn(row.Get())
	}
}

func liveAll(w *registry.World) {
	for _, health := range view.Of[Health](w).All() {
		Live(health)
	}
}

func hurtAll(w *registry.World) {
	for _, row := range view.Of2[Health, Damage](w).All() {
		Hurt(row.Get())
	}
}

func dressAll(w *registry.World) {
	for _, row := range view.Of3[Sprite, Character, Health](w).All() {
		Dress(row.Get())
	}
}

func drawAll(w *registry.World) {
	screen := registry.Resource[Screen](w)
	for _, row := range view.Of2[Position, Sprite](w).All() {
		pos, sprite := row.Get()
		Draw(screen, pos, sprite)
	}
}

// Checksum digests the whole state.
func (g *Game) Checksum() uint64 {
	sum := registry.Resource[Screen](g.w).Hash()
	for e, row := range view.Of3[Character, Health, Sprite](g.w).All() {
		character, health, sprite := row.Get()
		c := Components{Character: *character, Health: *health, Sprite: *sprite}
		if pos := registry.Get[Position](g.w, e); pos != nil {
			c.Position = *pos
		}
		if vel := registry.Get[Velocity](g.w, e); vel != nil {
			c.Velocity = *vel
		}
		if data := registry.Get[Data](g.w, e); data != nil {
			c.Data = *data
		}
		sum += c.Hash()
	}
	return sum
}
