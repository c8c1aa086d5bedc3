package anim

import (
	"errors"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Register names Clip, Animator, Skin, Spline, SplineFollower, SpriteSheet and
// SpriteAnimator in w, with the components of transform, life and tile, and sets
// their defaults. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		tile.Register(w),
		stock.Register(w, "Clip", Clip{}),
		stock.Register(w, "Animator", Animator{Mode: Loop, Speed: 1}),
		stock.Register(w, "Skin", Skin{}),
		stock.Register(w, "Spline", Spline{}),
		stock.Register(w, "SplineFollower", SplineFollower{Mode: Loop, Speed: 1}),
		stock.RegisterYielding(w, "SpriteSheet", SpriteSheet{Columns: 1, Rows: 1}),
		stock.RegisterYielding(w, "SpriteAnimator", SpriteAnimator{Speed: 1}),
	)
}

// Install registers the components and adds three Animation systems:
// "anim.clips" (priority -200), "anim.splines" (-100) and "anim.skins" (100).
// A game's system of default priority can thus adjust joints before the bones
// are computed. In a pause, bones are computed at the end of each Update.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	fixed, skins := s.IsFixed(system.Animation), new(skinSystem)
	err := errors.Join(
		s.Add(system.Spec{Name: "anim.clips", Phase: system.Animation, Priority: -200, Run: (&clipSystem{fixed: fixed}).run}),
		s.Add(system.Spec{Name: "anim.splines", Phase: system.Animation, Priority: -100, Run: (&splineSystem{fixed: fixed}).run}),
		s.Add(system.Spec{Name: "anim.skins", Phase: system.Animation, Priority: 100, Run: skins.run}),
	)
	if err != nil {
		return err
	}
	fillOnArrival(s.World())
	s.AfterUpdate(func() {
		if s.Paused() { // Joints may still be moved, and files loaded.
			skins.update(s.World(), 1, true)
		}
	})
	return nil
}
