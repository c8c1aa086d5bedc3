package physics

import (
	"iter"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A Space answers questions about the active colliders, as they stood at its
// last Collect, leaving out entities destroyed since. A system keeps one,
// collects at the start of each run, and then asks any number of questions,
// from any number of goroutines. It needs no [Install]. The zero value is
// empty.
type Space struct {
	// IncludeTriggers makes Collect take trigger zones as well as solids.
	IncludeTriggers bool

	world    *registry.World
	inactive life.InactiveSet
	index    index
}

// A Hit is where a ray met a collider.
type Hit struct {
	Entity registry.Entity
	// Point is on the surface, and Normal points out of it.
	Point, Normal mgl32.Vec3
	Distance      float32
}

// Collect propagates w's transforms and indexes its colliders, in time
// proportional to their number. It reuses the Space's memory.
func (s *Space) Collect(w *registry.World) {
	s.world = w
	s.inactive.Collect(w)
	s.index.clear()
	poses := transform.Propagated(w)
	for e, c := range view.Of[Collider](w).All() {
		if c.IsTrigger && !s.IncludeTriggers || s.inactive.Has(e) {
			continue
		}
		found := solid{entity: e}
		if m, ok := poses.Matrix(e); ok && c.place(&found.Shape, &m) {
			s.index.add(&found, c.filter(false), 0)
		}
	}
	s.index.build()
}

// Raycast returns the nearest collider that a ray meets within maxDistance,
// which may be infinite, on a layer in mask, where zero means every layer. The
// direction need not have unit length. A collider that the ray starts inside
// is not hit, so a ray from an entity's centre passes out of it. A zero
// direction or a NaN hits nothing.
func (s *Space) Raycast(origin, direction mgl32.Vec3, maxDistance float32, mask uint32) (Hit, bool) {
	dir, length := vec.Of(direction).Unit()
	ray := collide.Ray{Origin: vec.Of(origin), Dir: dir, Length: min(maxDistance, 4*vec.Limit)}
	if length == 0 || !ray.Origin.Usable() || !(ray.Length >= 0) {
		return Hit{}, false
	}
	var hit Hit
	try := func(id int32) {
		found := &s.index.solids[id]
		if dist, normal, ok := ray.Cast(&found.Shape); ok && s.world.Alive(found.entity) {
			hit = Hit{found.entity, ray.Origin.Add(dir.Scale(dist)).Vec3(), normal.Vec3(), dist}
			ray.Length = dist
		}
	}
	s.eachPlane(layersIn(mask), try)
	s.index.tree.Along(&ray, layersIn(mask), try)
	return hit, !hit.Entity.IsZero()
}

// Overlap yields each entity whose collider is on a layer in probe.Mask and
// touches probe, placed at a world position with no rotation. The loop may
// change the World, but must not Collect into s.
func (s *Space) Overlap(probe Collider, at mgl32.Vec3) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) { s.overlap(&probe, at, yield) }
}

func (s *Space) overlap(probe *Collider, at mgl32.Vec3, yield func(registry.Entity) bool) {
	var shape collide.Shape
	if m := mgl32.Translate3D(at[0], at[1], at[2]); !probe.place(&shape, &m) {
		return
	}
	more := true
	try := func(id int32) {
		found := &s.index.solids[id]
		if _, ok := collide.Touch(&shape, &found.Shape); ok && more && s.world.Alive(found.entity) {
			more = yield(found.entity)
		}
	}
	bounds := collide.Bounds{Min: vec.Splat(-4 * vec.Limit), Max: vec.Splat(4 * vec.Limit)}
	if shape.Kind != collide.Plane {
		bounds = shape.Bounds()
	}
	s.eachPlane(layersIn(probe.Mask), try)
	s.index.tree.Near(&bounds, layersIn(probe.Mask), try)
}

func (s *Space) eachPlane(mask uint32, found func(id int32)) {
	for i := range s.index.planes {
		if p := &s.index.planes[i]; p.Layer&mask != 0 {
			found(p.ID)
		}
	}
}
