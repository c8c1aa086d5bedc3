package anim

import (
	"math"
	"slices"
	"time"

	"github.com/muster/muster/kit/internal/ranges"
	"github.com/muster/muster/kit/internal/smooth"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/tile"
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

// A clipSystem lists the Transforms to pose, samples their tracks on any number of
// workers, and then writes in order, since two skins may share a joint.
type clipSystem struct {
	fixed    bool // The Animation phase runs at a fixed step.
	inactive life.InactiveSet
	states   smooth.Store
	posings  []posing
	cost     int // This is what sampling the posings will take.
	runner   ranges.Runner
}

// A posing is one Transform's part in a run.
type posing struct {
	tracks  tracks
	stretch stretch
	target  *transform.Transform
	state   *smooth.State // It is nil unless the entity is Interpolated.
	pose    partialPose
	stride  stride
}

const (
	// More posings are done in turns, which keeps them in the cache. One worker needs
	// only a few at a time.
	maxPosings, fewPosings = 4096, 64
	// These are in nanoseconds, roughly.
	posingCost   = 20
	rotationCost = 130
)

func (s *clipSystem) run(f *system.Frame) error {
	w := f.World
	animators := view.Of2[Animator, transform.Transform](w, view.Optional[transform.Transform]())
	if animators.Count()+view.Of[SpriteAnimator](w).Count()+view.Of[tile.Layer](w).Count() == 0 {
		return nil
	}
	s.inactive.Collect(w)
	advanceSprites(w, &s.inactive, f.Delta)
	advanceTiles(w, &s.inactive, f.Delta)
	s.states, s.posings = smooth.StoreOf(w), s.posings[:0]
	var course clipCourse // Neighbours tend to share a clip.
	for e, row := range animators.All() {
		a, target := row.Get()
		if a.Source.IsZero() || a.Source != course.source {
			course = courseOf(w, e, a.Source)
		}
		clip := course.clip
		if clip == nil || s.inactive.Has(e) {
			continue
		}
		played, playing := a.advance(f.Delta, &course)
		if !playing {
			continue
		}
		if target != nil {
			s.add(e, target, tracks{&clip.Position, &clip.Scale, &clip.Rotation}, played)
		}
		if len(clip.Joints) > 0 {
			s.addJoints(w, registry.Get[Skin](w, e), clip.Joints, played)
		}
		if len(s.posings) >= maxPosings || f.Workers == 1 && len(s.posings) >= fewPosings {
			s.flush(f.Workers)
		}
	}
	s.flush(f.Workers)
	return nil
}

// A clipCourse is a clip, or nil, and its measures.
type clipCourse struct {
	source registry.Entity
	clip   *Clip
	end    float32 // This is in seconds,
	length float64 // and this is the same in nanoseconds.
}

func courseOf(w *registry.World, e, source registry.Entity) clipCourse {
	c := clipCourse{source: source, clip: sourced[Clip](w, e, source)}
	if c.clip != nil {
		c.end = c.clip.end()
		c.length = float64(duration(c.end))
	}
	return c
}

// second returns the time in the clip's tracks for a place in nanoseconds.
func (c *clipCourse) second(place float64) float32 {
	if place == c.length {
		return c.end
	}
	return float32(place / 1e9)
}

// advance returns the part of the clip that is played, or false if the end was
// shown before.
func (a *Animator) advance(delta time.Duration, c *clipCourse) (stretch, bool) {
	from := float64(a.Time)
	head := a.Mode.advance(from, math.Round(float64(delta)*float64(a.Speed)), c.length, a.Speed < 0)
	if from < 0 || from >= c.length {
		from = a.Mode.advance(from, 0, c.length, a.Speed < 0).place
	}
	done := a.Finished && head.finished && a.Time == time.Duration(head.progress)
	a.Time, a.Finished = time.Duration(head.progress), head.finished
	return stretch{from: c.second(from), to: c.second(head.place), wraps: head.wrapped, finishes: head.finished}, !done
}

func (s *clipSystem) addJoints(w *registry.World, skin *Skin, clips []JointClip, played stretch) {
	if skin == nil {
		return
	}
	enabled := view.Of[transform.Transform](w)
	for i := range min(len(clips), len(skin.Joints)) {
		joint, c := skin.Joints[i], &clips[i]
		if target, ok := enabled.Get(joint); ok && !s.inactive.Has(joint) {
			s.add(joint, target, tracks{&c.Position, &c.Scale, &c.Rotation}, played)
		}
	}
}

func (s *clipSystem) add(e registry.Entity, target *transform.Transform, t tracks, played stretch) {
	s.posings = slices.Grow(s.posings, 1)[:len(s.posings)+1]
	p := &s.posings[len(s.posings)-1]
	p.tracks, p.stretch, p.target, p.state = t, played, target, stateOf(s.states, e)
	if s.cost += posingCost; t.rotation.keys() > 0 {
		s.cost += rotationCost
	}
}

// DoRange samples some of the posings.
func (s *clipSystem) DoRange(first, end int) {
	for i := first; i < end; i++ {
		p := &s.posings[i]
		if p.tracks.sample(&p.pose, p.stretch.to); p.state != nil && s.fixed {
			p.stride = p.tracks.stride(p.stretch, &p.pose)
		}
	}
}

// flush carries out the posings, and forgets them.
func (s *clipSystem) flush(workers int) {
	s.runner.Run(workers, len(s.posings), s.cost, s)
	for i := range s.posings {
		p := &s.posings[i]
		p.pose.write(p.target, allChannels)
		switch {
		case p.state == nil:
		case s.fixed:
			p.stride.blendFrom(&p.state.Previous, &p.state.Marks[smooth.ClipMark], &p.pose)
		default: // The pose is already that of the frame.
			p.pose.write(&p.state.Previous, allChannels)
		}
		p.tracks, p.target, p.state = tracks{}, nil, nil
	}
	s.posings, s.cost = s.posings[:0], 0
}
