package main

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
)

// Battle is the resource that holds all the state outside components.
type Battle struct {
	Frame  int64
	Shots  int64
	Losses [2]int64 // by team
	Voices int64    // heard by the spectator, summed over frames
}

// Unit is a fighter.
type Unit struct {
	Sight   float32 // how far it looks for enemies
	Remains string  // the prefab it leaves behind

	Team   team
	Post   mgl32.Vec3 // the place on the front that it holds
	Search float32    // seconds until it looks again
	// Dice are its own, so that no roll depends on the order of a loop.
	Dice dice
}

// Gun fires at the target of its entity's Steering.
type Gun struct {
	Shot   string // a prefab
	Range  float32
	Reload float32    // seconds between shots
	Speed  float32    // of a shot
	Muzzle mgl32.Vec3 // from the unit's centre, when aiming along -Z

	Aim      mgl32.Quat
	Cooldown float32
	Fired    bool // in this frame
}

// Shot hurts the first thing that it touches.
type Shot struct {
	Damage  float32
	Impact  string // the prefab it turns into
	Shooter registry.Entity
}

// Blast swells and fades, by so much each second.
type Blast struct{ Growth, Fade float32 }

// Livery paints a part in its team's colour, times Shade.
type Livery struct{ Shade float32 }

// Turret turns with the Gun of its parent.
type Turret struct{}

// HealthBars marks the sprite batch that shows who is hurt.
type HealthBars struct{}

func register(w *registry.World) error {
	return errors.Join(
		name[Unit](w, "Unit"), name[Gun](w, "Gun"), name[Shot](w, "Shot"), name[Blast](w, "Blast"),
		name[Livery](w, "Livery"), name[Turret](w, "Turret"), name[HealthBars](w, "HealthBars"),
		registry.RegisterResource[Battle](w, "Battle"),
	)
}

func name[T any](w *registry.World, name string) error {
	_, err := registry.Register[T](w, name)
	return err
}

// A team is red, which comes from -X, or blue.
type team uint8

const (
	red team = iota
	blue
)

// Collision layers. Those of the teams follow.
const (
	sceneryLayer = 1 << iota
	shotLayer
	redLayer
)

func (t team) enemy() team   { return t ^ 1 }
func (t team) layer() uint32 { return redLayer << (t & 1) }
func (t team) side() float32 { return float32(t&1)*2 - 1 }

func (t team) color() mgl32.Vec3 {
	if t == blue {
		return mgl32.Vec3{0.15, 0.38, 0.95}
	}
	return mgl32.Vec3{0.85, 0.15, 0.12}
}

// dice is a random generator (SplitMix64) whose whole state is one number.
type dice uint64

func (d *dice) roll() uint64 {
	*d += 0x9e3779b97f4a7c15
	x := uint64(*d)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (d *dice) between(lo, hi float32) float32 {
	return lo + (hi-lo)*float32(d.roll()>>40)/(1<<24)
}
