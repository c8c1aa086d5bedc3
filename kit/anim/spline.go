package anim

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A Spline is a smooth path through its points, which may be edited at any
// time. A point that repeats the one before or is not finite is left out.
type Spline struct {
	Points []mgl32.Vec3
	// Closed joins the last point to the first.
	Closed bool
}

// Length measures the path. It allocates, and takes time in proportion to the
// number of points.
func (s *Spline) Length() float64 {
	var c curve
	c.refresh(s)
	return c.length()
}

// A SplineFollower moves its entity's Transform along a [Spline] at constant
// speed. The registered default loops at speed 1.
type SplineFollower struct {
	Mode Mode
	// Speed is in the spline's units per second, and may be negative.
	Speed float32
	// Face turns the entity's -Z axis the way it is going, with +Y up.
	Face bool
	// Distance is how far along the entity is; set it to seek. Under PingPong
	// it runs to twice the length, and the second half is the way back.
	Distance float64
	// Source is the entity whose Spline to follow, with its points in that
	// entity's space. Zero means the follower's own Spline, with its points in
	// the space of the follower's parent. The Source may be inactive.
	Source registry.Entity
	// Finished is set when Once has reached the end. The Transform is then
	// left to the game, until Distance or the direction changes.
	Finished bool
}

type splineSystem struct {
	inactive life.InactiveSet
	curves   curveCache
}

func (s *splineSystem) run(f *system.Frame) error {
	w := f.World
	defer s.curves.endFrame()
	followers := view.Of2[SplineFollower, transform.Transform](w)
	if followers.Count() == 0 {
		return nil
	}
	s.inactive.Collect(w)
	var poses transform.Poses
	for e, follower := range view.Of[SplineFollower](w).All() {
		if follower.shares(e) {
			poses = transform.Propagated(w)
			break
		}
	}
	for e, row := range followers.All() {
		follower, target := row.Get()
		spline := sourced[Spline](w, e, follower.Source)
		if spline == nil || s.inactive.Has(e) {
			continue
		}
		owner, space, ok := e, affine.Identity, true
		if follower.shares(e) {
			owner = follower.Source
			space, ok = between(poses, owner, w.Parent(e))
		}
		if c := s.curves.get(owner, spline); ok && len(c.points) > 0 {
			follower.move(target, c, &space, f.Delta.Seconds())
		}
	}
	return nil
}

// shares reports whether the follower on e follows another entity's Spline.
func (f *SplineFollower) shares(e registry.Entity) bool { return !f.Source.IsZero() && f.Source != e }

// between returns the matrix from one entity's space to another's, or to the
// world's if that is zero.
func between(poses transform.Poses, from, to registry.Entity) (affine.Matrix, bool) {
	source, ok := poses.Matrix(from)
	m := affine.FromMat4(source)
	if to.IsZero() {
		return m, ok
	}
	target, _ := poses.Matrix(to)
	space := affine.FromMat4(target)
	inverse, invertible := space.Inverse()
	return inverse.Times(&m), ok && invertible
}

func (f *SplineFollower) move(target *transform.Transform, c *curve, space *affine.Matrix, seconds float64) {
	head := f.Mode.advance(f.Distance, float64(f.Speed)*seconds, c.length(), f.Speed < 0)
	if f.Finished && head.finished && f.Distance == head.progress {
		return
	}
	f.Distance, f.Finished = head.progress, head.finished
	point, heading := c.sample(head.place)
	if point = space.Point(point); affine.Finite(point) {
		target.Position = point
	}
	if !f.Face {
		return
	}
	if head.returning == (f.Speed < 0) {
		heading = heading.Mul(-1) // it is +Z that Facing aims
	}
	if back := space.Vector(heading); affine.Finite(back) && back != (mgl32.Vec3{}) {
		target.Rotation = affine.Facing(back, space.Column(1))
	}
}

// A curveCache keeps the curve of each Spline that was followed in this frame
// or the last, and reuses the memory of the others.
type curveCache struct {
	index   map[registry.Entity]int
	entries []cachedCurve
}

type cachedCurve struct {
	curve
	owner registry.Entity
	used  bool // in this frame
}

// get returns a curve that is good until the next call.
func (c *curveCache) get(owner registry.Entity, s *Spline) *curve {
	i, ok := c.index[owner]
	if !ok {
		if c.index == nil {
			c.index = map[registry.Entity]int{}
		}
		if i = len(c.entries); i < cap(c.entries) {
			c.entries = c.entries[:i+1]
		} else {
			c.entries = append(c.entries, cachedCurve{})
		}
		c.index[owner], c.entries[i].owner, c.entries[i].used = i, owner, false
	}
	entry := &c.entries[i]
	if !entry.used {
		entry.used = true
		entry.refresh(s)
	}
	return &entry.curve
}

func (c *curveCache) endFrame() {
	for i := len(c.entries) - 1; i >= 0; i-- {
		if c.entries[i].used {
			c.entries[i].used = false
			continue
		}
		last := len(c.entries) - 1
		c.index[c.entries[last].owner] = i
		delete(c.index, c.entries[i].owner)
		c.entries[i], c.entries[last] = c.entries[last], c.entries[i]
		c.entries = c.entries[:last]
	}
}
