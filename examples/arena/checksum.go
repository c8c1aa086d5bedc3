package main

import (
	"math"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A digest is a running hash.
type digest uint64

func (h *digest) add(values ...int64) {
	for _, v := range values {
		d := dice(*h) ^ dice(v)
		*h = digest(d.roll())
	}
}

func (h *digest) addFloats(values ...float32) {
	for _, v := range values {
		h.add(int64(math.Float32bits(v)))
	}
}

// checksum hashes the state of the battle. Entities are hashed one by one,
// without their ids, and summed, so their order does not count either.
func checksum(w *registry.World) uint64 {
	var sum digest
	for e, local := range view.Of[transform.Transform](w).All() {
		var h digest
		h.addFloats(local.Position[:]...)
		h.addFloats(local.Rotation.W, local.Rotation.V[0], local.Rotation.V[1], local.Rotation.V[2])
		h.addFloats(local.Scale[:]...)
		if body := registry.Get[physics.RigidBody](w, e); body != nil {
			h.addFloats(body.Velocity[:]...)
		}
		if health := registry.Get[life.Health](w, e); health != nil {
			h.addFloats(health.Health)
		}
		if lifetime := registry.Get[life.Lifetime](w, e); lifetime != nil {
			h.add(int64(lifetime.Remaining))
		}
		if u := registry.Get[Unit](w, e); u != nil {
			h.add(int64(u.Team), int64(u.Dice))
		}
		if gun := registry.Get[Gun](w, e); gun != nil {
			h.addFloats(gun.Cooldown)
		}
		sum += h
	}
	b := registry.Resource[Battle](w)
	sum.add(int64(w.Len()), b.Frame, b.Shots, b.Losses[red], b.Losses[blue], b.Voices)
	return uint64(sum)
}
