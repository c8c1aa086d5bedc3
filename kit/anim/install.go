package anim

import (
	"errors"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Register names Clip, Animator, Skin, Spline and SplineFollower in w, with the
// components of transform and life, and sets their defaults. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		transform.Register(w),
		life.Register(w),
		stock.Register(w, "Clip", Clip{}),
		stock.Register(w, "Animator", Animator{Mode: Loop, Speed: 1}),
		stock.Register(w, "Skin", Skin{}),
		stock.Register(w, "Spline", Spline{}),
		stock.Register(w, "SplineFollower", SplineFollower{Mode: Loop, Speed: 1}),
	)
}

// Install registers the components and adds three Animation systems:
// "anim.clips" (priority -200), "anim.splines" (-100) and "anim.skins" (100).
// A game's system of default priority can thus adjust joints before the bones
// are computed.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	return errors.Join(
		s.Add(system.Spec{Name: "anim.clips", Phase: system.Animation, Priority: -200, Run: new(clipSystem).run}),
		s.Add(system.Spec{Name: "anim.splines", Phase: system.Animation, Priority: -100, Run: new(splineSystem).run}),
		s.Add(system.Spec{Name: "anim.skins", Phase: system.Animation, Priority: 100, Run: new(skinSystem).run}),
	)
}
