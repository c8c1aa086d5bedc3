package main

import (
	"errors"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/system"
)

const (
	tickRate = 20
	tick     = time.Second / tickRate

	// step is the precision with which positions are sent.
	step = 0.01

	walkSpeed, sprintSpeed = 8, 20
	fullStamina            = 60
)

// Position is where an entity is on the Field.
type Position struct{ At mgl32.Vec2 }

// Stamina is what an avatar has left for sprinting. Other players are not told.
type Stamina struct{ Left int32 }

// Field is the resource that gives the side of the square on which everything moves.
type Field struct{ Side float32 }

// Steer is a player's input for one tick.
type Steer struct {
	Direction mgl32.Vec2
	Sprint    bool
}

// Whistle is the event that ends the game.
type Whistle struct{}

// rules says what is sent. The server and every client are given the same list.
var rules = []replicate.Rule{
	replicate.Component[Position](replicate.Step("At", step), replicate.Smooth(), replicate.Predicted()),
	replicate.Component[Stamina](replicate.OwnerOnly(), replicate.Predicted()),
	replicate.Resource[Field](),
	replicate.Input[Steer]("steer"),
	replicate.Event[Whistle]("whistle"),
}

// register names the types that the rules need in a World.
func register(w *registry.World) error {
	return errors.Join(
		registry.Define[Position](w, "Position"),
		registry.Define[Stamina](w, "Stamina"),
		registry.RegisterResource[Field](w, "Field"),
	)
}

// steering moves avatars by their inputs. The server runs it for all, and each client for its own.
var steering = system.Spec{Name: "steer", Run: func(f *system.Frame) error {
	field := registry.Resource[Field](f.World)
	for from, input := range replicate.Inputs[Steer](f.World) {
		p, stamina := registry.Get[Position](f.World, from.Avatar), registry.Get[Stamina](f.World, from.Avatar)
		if p == nil || stamina == nil || field == nil {
			continue
		}
		speed := float32(walkSpeed)
		if input.Sprint && stamina.Left >= 2 {
			speed, stamina.Left = sprintSpeed, stamina.Left-2
		} else {
			stamina.Left = min(stamina.Left+1, fullStamina)
		}
		// A client may send any direction, so it is cut to full speed.
		direction := input.Direction.Mul(1 / max(1, input.Direction.Len()))
		for axis := range p.At {
			p.At[axis] = mgl32.Clamp(p.At[axis]+direction[axis]*speed*f.Dt, 0, field.Side)
		}
	}
	return nil
}}
