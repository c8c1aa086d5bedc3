package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

const turnRate = 3 // the share of the way that a hull turns in a second

// pose returns a system that turns units, on the workers, and then their parts.
func pose() func(*system.Frame) error {
	var dt float32
	turn := func(c view.Chunk3[transform.Transform, Gun, physics.RigidBody], _ *registry.Commands) {
		locals, guns, bodies := c.Get()
		for i := range locals {
			heading := guns[i].Aim
			if bodies[i].Velocity.LenSqr() > 1 {
				heading = facing(bodies[i].Velocity)
			}
			locals[i].Rotation = mgl32.QuatSlerp(locals[i].Rotation, heading, turnRate*dt)
		}
	}
	return func(f *system.Frame) error {
		dt = f.Dt
		view.Of3[transform.Transform, Gun, physics.RigidBody](f.World).Parallel(f.Workers, nil, turn)
		poseParts(f)
		return nil
	}
}

// poseParts aims the turrets, and swells the blasts.
func poseParts(f *system.Frame) {
	units := view.Of3[transform.Transform, Gun, physics.RigidBody](f.World)
	for e, local := range view.Of[transform.Transform](f.World, view.With[Turret]()).All() {
		if hull, gun, _, ok := units.Get(f.World.Parent(e)); ok {
			local.Rotation = hull.Rotation.Conjugate().Mul(gun.Aim)
		}
	}
	for _, row := range view.Of2[transform.Transform, Blast](f.World).All() {
		local, blast := row.Get()
		local.Scale = local.Scale.Add(mgl32.Vec3{1, 1, 1}.Mul(blast.Growth * f.Dt))
	}
}

func fade(f *system.Frame) error {
	for _, row := range view.Of2[render.MeshRenderer, Blast](f.World).All() {
		mesh, blast := row.Get()
		mesh.Color[3] = max(mesh.Color[3]-blast.Fade*f.Dt, 0)
	}
	return nil
}

func gunfire(f *system.Frame) error {
	for _, row := range view.Of2[Gun, audio.Source](f.World).All() {
		if gun, source := row.Get(); gun.Fired {
			source.Play()
		}
	}
	return nil
}

// listen stands where a game would hand the voices to its sound engine.
func (g *game) listen(f *system.Frame) error {
	g.battle().Voices += int64(len(audio.Voices(f.World)))
	return nil
}

// healthBars puts a bar over each hurt unit on the spectator's front.
func healthBars(f *system.Frame) error {
	const width, height = 1.6, 0.18
	for _, batch := range view.Of[render.SpriteBatch](f.World, view.With[HealthBars]()).All() {
		batch.Sprites = batch.Sprites[:0]
		for _, row := range view.Of2[life.Health, transform.Transform](f.World).All() {
			health, local := row.Get()
			left := health.Health / health.MaxHealth
			if !(left < 1) || max(local.Position[0], local.Position[2]) > frontPitch/2 {
				continue
			}
			at := local.Position.Add(mgl32.Vec3{0, 1.7, 0})
			batch.Sprites = append(batch.Sprites,
				render.Sprite{Position: at, Size: mgl32.Vec2{width, height}, Color: mgl32.Vec4{0, 0, 0, 0.7}},
				render.Sprite{
					Position: at.Sub(mgl32.Vec3{width * (1 - left) / 2, 0, 0}),
					Size:     mgl32.Vec2{width * left, height},
					Color:    mgl32.Vec4{0.3, 1, 0.3, 1},
				})
		}
	}
	return nil
}
