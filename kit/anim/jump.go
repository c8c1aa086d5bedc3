package anim

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/digest"
	"github.com/muster/muster/kit/internal/smooth"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// stateOf returns e's Interpolated, or nil. The store may be nil.
func stateOf(store smooth.Store, e registry.Entity) *smooth.State {
	if store == nil {
		return nil
	}
	return store.Get(e)
}

// A stride is what one fixed step of a clip or a spline does to a pose, as far as
// blending needs to know.
type stride struct {
	start partialPose // This is the pose at the place where the step began.
	// The step carries on from the last one if began is what that one ended with.
	began, ended digest.Sum
	jumps        channels
}

// blendFrom corrects the pose that an entity is blended from, so that only motion is
// blended. A step that does not carry on from the last, as after a seek, is blended
// from its own start, and a channel that jumps within the step is not blended.
func (s *stride) blendFrom(previous *transform.Transform, mark *uint64, end *partialPose) {
	if *mark != uint64(s.began) {
		s.start.write(previous, allChannels)
	}
	end.write(previous, s.jumps)
	*mark = uint64(s.ended)
}

// A stretch is the part of a clip, in seconds, that one step plays.
type stretch struct {
	from, to float32
	wraps    bool // It passes from one end of the clip to the other.
	finishes bool
}

// stride works out the step that ends in the pose end.
func (t tracks) stride(s stretch, end *partialPose) (result stride) {
	t.sample(&result.start, s.from)
	result.began = result.start.sum()
	if !s.finishes { // Once it has, the game may move the entity.
		result.ended = end.sum()
	}
	if t.position.jumps(s, nearPoints) {
		result.jumps |= positionChannel
	}
	if t.rotation.jumps(s, nearRotations) {
		result.jumps |= rotationChannel
	}
	if t.scale.jumps(s, nearPoints) {
		result.jumps |= scaleChannel
	}
	return result
}

// jumps reports whether the track's value may change at a stroke during s.
func (t *Track[V]) jumps(s stretch, near func(a, b V) bool) bool {
	n, lo, hi := t.keys(), min(s.from, s.to), max(s.from, s.to)
	switch {
	case n == 0:
		return false
	case t.Interpolation == Step:
		return true
	case s.wraps:
		return !near(t.Values[0], t.Values[n-1]) || t.jumpsBetween(0, lo, near) || t.jumpsBetween(hi, t.end(), near)
	}
	return t.jumpsBetween(lo, hi, near)
}

// jumpsBetween looks for two values with one time, after lo and up to hi.
func (t *Track[V]) jumpsBetween(lo, hi float32, near func(a, b V) bool) bool {
	times := t.Times[:t.keys()]
	first, _ := slices.BinarySearch(times, lo)
	for i := first + 1; i < len(times) && times[i] <= hi; i++ {
		if times[i] > lo && times[i] == times[i-1] && !near(t.Values[i], t.Values[i-1]) {
			return true
		}
	}
	return false
}

// nearPoints allows for the rounding between the two ends of a seamless loop.
func nearPoints(a, b mgl32.Vec3) bool { return a.Sub(b).Len() <= 1e-5*max(a.Len(), 1) }

func nearRotations(a, b mgl32.Quat) bool {
	a, _ = affine.Unit(a)
	b, _ = affine.Unit(b)
	return mgl32.Abs(a.Dot(b)) >= 1-1e-6
}
