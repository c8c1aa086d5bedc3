package main

import (
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

const (
	// sight is how far a player sees. The Field is sized so that about inSight entities are that near.
	sight   = 50
	inSight = 190

	driftSpeed = 5
)

// Velocity has no rule, so it stays on the server.
type Velocity struct{ PerSecond mgl32.Vec2 }

// populate fills the server's World, and returns an avatar for each player.
func populate(w *registry.World, entities, players int, seed uint64) (avatars []registry.Entity) {
	random := rand.New(rand.NewPCG(seed, 0))
	side := sight * float32(math.Sqrt(math.Pi*max(1, float64(entities+players)/inSight)))
	registry.SetResource(w, Field{Side: side})
	anywhere := func() Position { return Position{mgl32.Vec2{random.Float32() * side, random.Float32() * side}} }

	type drifter struct {
		Position
		Velocity
	}
	registry.NewBundle[drifter](w).SpawnFunc(entities, func(int) drifter {
		return drifter{anywhere(), Velocity{heading(random).Mul(driftSpeed)}}
	})

	type avatar struct {
		Position
		Stamina
	}
	bundle := registry.NewBundle[avatar](w)
	for range players {
		avatars = append(avatars, bundle.Spawn(avatar{anywhere(), Stamina{fullStamina}}))
	}
	return avatars
}

// heading returns a random direction, of length 1.
func heading(random *rand.Rand) mgl32.Vec2 {
	sin, cos := math.Sincos(2 * math.Pi * random.Float64())
	return mgl32.Vec2{float32(cos), float32(sin)}
}

// drifting moves all that has a Velocity, and turns it back at the edges of the Field.
var drifting = system.Spec{Name: "drift", Run: func(f *system.Frame) error {
	side := registry.Resource[Field](f.World).Side
	view.Of2[Position, Velocity](f.World).Each(func(_ registry.Entity, p *Position, v *Velocity) {
		for axis, speed := range v.PerSecond {
			if p.At[axis] += speed * f.Dt; p.At[axis] < 0 && speed < 0 || p.At[axis] > side && speed > 0 {
				v.PerSecond[axis] = -speed
			}
		}
	})
	return nil
}}
