package anim

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/digest"
	"github.com/muster/muster/kit/internal/ranges"
	"github.com/muster/muster/kit/internal/smooth"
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
	fixed    bool // The Animation phase runs at a fixed step.
	inactive life.InactiveSet
	curves   curveCache
	runner   ranges.Runner

	// Of the present run.
	seconds float64
	trips   []trip
}

// A trip is one follower's part in a run. It writes only that entity's components.
type trip struct {
	follower *SplineFollower
	target   *transform.Transform
	state    *smooth.State // It is nil unless the entity is Interpolated.
	curve    int           // This is a place in the curveCache.
	space    affine.Matrix // It takes the curve to the space of the follower's parent.
}

const tripCost = 200 // This is in nanoseconds, roughly.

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
	states := smooth.StoreOf(w)
	s.seconds, s.trips = f.Delta.Seconds(), s.trips[:0]
	// Neighbours tend to share a Source and a parent, and so a path.
	var path trip
	var source, parent registry.Entity
	usable := false
	for e, row := range followers.All() {
		follower, target := row.Get()
		if s.inactive.Has(e) {
			continue
		}
		if !follower.shares(e) {
			source, path.space = registry.Entity{}, affine.Identity
			path.curve, usable = s.curveOf(w, e)
		} else if above := w.Parent(e); follower.Source != source || above != parent {
			source, parent = follower.Source, above
			if path.curve, usable = s.curveOf(w, source); usable {
				path.space, usable = between(poses, source, parent)
			}
		}
		if usable {
			s.trips = append(s.trips, trip{follower, target, stateOf(states, e), path.curve, path.space})
		}
	}
	s.runner.Run(f.Workers, len(s.trips), len(s.trips)*tripCost, s)
	clear(s.trips)
	return nil
}

// curveOf returns the place of owner's Spline in the cache, or false if it has no
// Spline with a point.
func (s *splineSystem) curveOf(w *registry.World, owner registry.Entity) (int, bool) {
	spline := registry.Get[Spline](w, owner)
	if spline == nil {
		return 0, false
	}
	i := s.curves.find(owner, spline)
	return i, len(s.curves.entries[i].points) > 0
}

// DoRange makes some of the trips.
func (s *splineSystem) DoRange(first, end int) {
	for i := first; i < end; i++ {
		t := &s.trips[i]
		t.move(&s.curves.entries[t.curve].curve, s.seconds, s.fixed)
	}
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

func (t *trip) move(c *curve, seconds float64, fixed bool) {
	f, from := t.follower, t.follower.Distance
	head := f.Mode.advance(from, float64(f.Speed)*seconds, c.length(), f.Speed < 0)
	if f.Finished && head.finished && from == head.progress {
		return
	}
	f.Distance, f.Finished = head.progress, head.finished
	var pose partialPose
	point, back := t.poseAt(&pose, c, head)
	pose.write(t.target, allChannels)
	if t.state == nil {
		return
	}
	if !fixed { // The pose is already that of the frame.
		pose.write(&t.state.Previous, allChannels)
		return
	}

	// The sums are of places on the curve, so a Source that moves is no jump.
	sum := func(point, back mgl32.Vec3) digest.Sum {
		return digest.Sum(pose.has).Entity(f.Source).Floats(point[:]...).Floats(back[:]...)
	}
	var s stride
	start := f.Mode.advance(from, 0, c.length(), f.Speed < 0)
	s.began = sum(t.poseAt(&s.start, c, start))
	if !head.finished {
		s.ended = sum(point, back)
	}
	if head.wrapped && !c.endsMeet() {
		s.jumps = allChannels
	} else if head.returning() != start.returning() {
		s.jumps = rotationChannel
	}
	s.blendFrom(&t.state.Previous, &t.state.Marks[smooth.SplineMark], &pose)
}

// poseAt fills in a zero pose for a place on the curve. It returns that place and
// the direction behind the follower, both in the curve's space.
func (t *trip) poseAt(pose *partialPose, c *curve, head playhead) (point, back mgl32.Vec3) {
	point, back = c.sample(head.place)
	if head.returning() == (t.follower.Speed < 0) {
		back = back.Mul(-1)
	}
	if at := t.space.Point(point); affine.Finite(at) {
		pose.Position, pose.has = at, positionChannel
	}
	if !t.follower.Face {
		return point, back
	}
	if z := t.space.Vector(back); affine.Finite(z) && z != (mgl32.Vec3{}) {
		signs := affine.Signs(t.target.Scale) // A mirrored follower faces as LookAt would turn it.
		pose.Rotation, pose.has = affine.Facing(z.Mul(signs[2]), t.space.Column(1).Mul(signs[1])), pose.has|rotationChannel
	}
	return point, back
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

// find returns the place of a curve in c.entries, which is good until endFrame.
func (c *curveCache) find(owner registry.Entity, s *Spline) int {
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
	return i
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
