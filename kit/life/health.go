package life

import (
	"math"
	"time"

	"github.com/muster/muster/registry"
)

// Health lets an entity be hurt. It dies in the first Lifecycle phase that
// finds Health at or below zero. The registered default is 100 of 100.
type Health struct {
	Health    float32
	MaxHealth float32
	// KeepCorpse leaves the entity in the World when it dies.
	KeepCorpse bool
	// Dead is set once the death has been reported, and cleared if Health
	// rises above zero again.
	Dead bool
	// LastAttacker is the source given to the last Damage that took effect.
	LastAttacker registry.Entity
}

// Lifetime destroys its entity, with its descendants, when Remaining runs out.
// The registered default is one second.
type Lifetime struct {
	Remaining time.Duration
}

// Damage takes up to amount from target's health, stopping at zero, and
// returns what it took. Source may be zero. It does nothing to a target that
// is destroyed, inactive, without Health or already at zero, so of two hits in
// one frame only the first can kill. An amount that is not above zero is
// ignored.
func Damage(w *registry.World, target registry.Entity, amount float32, source registry.Entity) float32 {
	h := registry.Get[Health](w, target)
	if h == nil || !(amount > 0) || !(h.Health > 0) || h.Health > math.MaxFloat32 || !IsActive(w, target) {
		return 0
	}
	amount = min(amount, h.Health)
	h.Health -= amount
	h.LastAttacker = source
	return amount
}

// Heal adds up to amount to target's health, stopping at MaxHealth, and
// returns what it added. Healing revives a corpse, or an entity that has died
// this frame and is not yet destroyed. It ignores a target that is destroyed,
// inactive or without Health, and an amount that is not above zero.
func Heal(w *registry.World, target registry.Entity, amount float32) float32 {
	h := registry.Get[Health](w, target)
	if h == nil || !(amount > 0) || !(h.Health < h.MaxHealth) || !IsActive(w, target) {
		return 0
	}
	amount = min(amount, h.MaxHealth-h.Health)
	h.Health = min(max(h.Health, -math.MaxFloat32)+amount, h.MaxHealth)
	return amount
}
