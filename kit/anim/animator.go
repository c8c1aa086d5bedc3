package anim

import (
	"math"
	"time"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// An Animator plays a [Clip] on its entity's Transform, and on the joints of
// its [Skin]. The registered default loops at speed 1.
type Animator struct {
	Mode Mode
	// Speed multiplies time. Zero holds the pose at Time, and a negative
	// speed plays backwards.
	Speed float32
	// Time is the place in the clip; set it to seek. Under PingPong it runs
	// to twice the clip's duration, and the second half is the way back.
	Time time.Duration
	// Source is the entity whose Clip to play, so that many can share one.
	// Zero means this entity. The Source may be inactive.
	Source registry.Entity
	// Finished is set when Once has reached the end. The Transform is then
	// left to the game, until Time or the direction changes.
	Finished bool
}

// sourced returns the T of source, or that of e if source is zero.
func sourced[T any](w *registry.World, e, source registry.Entity) *T {
	if source.IsZero() {
		source = e
	}
	return registry.Get[T](w, source)
}

type clipSystem struct{ inactive life.InactiveSet }

func (s *clipSystem) run(f *system.Frame) error {
	w := f.World
	animators := view.Of2[Animator, transform.Transform](w, view.Optional[transform.Transform]())
	if animators.Count() == 0 {
		return nil
	}
	s.inactive.Collect(w)
	for e, row := range animators.All() {
		a, target := row.Get()
		clip := sourced[Clip](w, e, a.Source)
		if clip == nil || s.inactive.Has(e) {
			continue
		}
		at, playing := a.advance(f.Delta, clip.end())
		if !playing {
			continue
		}
		if target != nil {
			pose(target, at, &clip.Position, &clip.Rotation, &clip.Scale)
		}
		if len(clip.Joints) > 0 {
			s.poseJoints(w, registry.Get[Skin](w, e), clip.Joints, at)
		}
	}
	return nil
}

// advance returns the second of the clip to show, or false if the end was
// shown before.
func (a *Animator) advance(delta time.Duration, end float32) (float32, bool) {
	length := float64(duration(end))
	head := a.Mode.advance(float64(a.Time), math.Round(float64(delta)*float64(a.Speed)), length, a.Speed < 0)
	done := a.Finished && head.finished && a.Time == time.Duration(head.progress)
	a.Time, a.Finished = time.Duration(head.progress), head.finished
	if head.place == length {
		return end, !done
	}
	return float32(head.place / 1e9), !done
}

func (s *clipSystem) poseJoints(w *registry.World, skin *Skin, clips []JointClip, at float32) {
	if skin == nil {
		return
	}
	for i := range min(len(clips), len(skin.Joints)) {
		joint, c := skin.Joints[i], &clips[i]
		if target := registry.Get[transform.Transform](w, joint); target != nil && !s.inactive.Has(joint) {
			pose(target, at, &c.Position, &c.Rotation, &c.Scale)
		}
	}
}
