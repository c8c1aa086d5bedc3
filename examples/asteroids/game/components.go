package game

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
)

// Rules is a component, so that a prefab can set it. One entity has it.
type Rules struct {
	Ships       int // at the start, the one in play included
	ExtraShip   int // points between one extra ship and the next
	Rocks       int // in the first wave; each later one has one more
	MaxRocks    int
	Pause       time.Duration // before a new ship or wave
	SaucerEvery time.Duration // zero means no saucers
}

// Ship is what the player flies. Its nose points along its +Y.
type Ship struct {
	Thrust    float32       // units per second squared
	Turn      float32       // degrees per second
	Shield    time.Duration // how much longer nothing can hurt it
	Thrusting bool
}

// Saucer hunts the ship.
type Saucer struct {
	Scatter float32 // how many degrees its aim can be off
}

// Rock marks what has to go for a wave to end.
type Rock struct {
	Shapes []string // meshes to choose from
}

// Gun fires a prefab.
type Gun struct {
	Shot   string
	Speed  float32
	Reload time.Duration
	Wait   time.Duration // until it can fire again
}

// Shot hurts the first thing that it meets.
type Shot struct {
	Damage float32
	Owner  registry.Entity
}

// Prize is what the player scores for destroying the entity.
type Prize struct{ Points int }

// Burst lists what an entity leaves behind when its health runs out.
type Burst struct{ Pieces []Piece }

// Piece is some copies of a prefab.
type Piece struct {
	Prefab string
	Count  int
}

// Drift launches a new rock or piece in a random direction.
type Drift struct {
	MinSpeed, MaxSpeed float32
	Offset             float32 // how far along its way it starts
}

// Spin tumbles an entity, which the kit's physics does not do.
type Spin struct {
	Speed float32 // degrees per second
	Axis  mgl32.Vec3
}

// Wrap brings an entity that leaves the field back on the other side.
type Wrap struct {
	Margin float32 // how far out it goes first
}

// Fade makes an entity vanish over the end of its Lifetime.
type Fade struct {
	Over   time.Duration
	Growth float32 // scale gained per second
}

// Flame marks the part of a ship that shows under thrust.
type Flame struct{}

// Bubble marks the part of a ship that shows while it is shielded.
type Bubble struct{}

// Session is the resource that holds the game's progress.
type Session struct {
	Score, Best int
	Wave        int             // zero on the title screen
	Spare       int             // ships left, besides the one in play
	Ship        registry.Entity // the latest, which may be dead
	Over        bool            // for Load, since older saves hold no State
	Steps       int
	// These count up to the next ship, wave and saucer.
	NoShip, NoRocks, NoSaucer time.Duration
	Random                    rand.PCG
}

// Controls is the resource that holds what the player is pressing. It has no
// name, so saves leave it out.
type Controls struct {
	Left, Right, Thrust, Fire, Start bool
}

func register(w *registry.World) error {
	return errors.Join(
		registry.Define[Rules](w, "Rules"),
		registry.Define[Ship](w, "Ship"),
		registry.Define[Saucer](w, "Saucer"),
		registry.Define[Rock](w, "Rock"),
		registry.Define[Gun](w, "Gun"),
		registry.Define[Shot](w, "Shot"),
		registry.Define[Prize](w, "Prize"),
		registry.Define[Burst](w, "Burst"),
		registry.Define[Drift](w, "Drift"),
		registry.Define[Spin](w, "Spin"),
		registry.Define[Wrap](w, "Wrap"),
		registry.Define[Fade](w, "Fade"),
		registry.Define[Flame](w, "Flame"),
		registry.Define[Bubble](w, "Bubble"),
		registry.RegisterResource[Session](w, "Session"),
	)
}
