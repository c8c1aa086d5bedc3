package physics

import (
	"iter"
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/placed"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/registry"
)

// A Space answers questions about the active colliders and tile layers, as they
// stood at its last Collect, leaving out entities destroyed since. Only the cells of
// a layer are read as they are now. A system keeps one, collects at the start of
// each run, and then asks any number of questions, from any number of goroutines.
// It needs no [Install]. The zero value is empty.
type Space struct {
	// IncludeTriggers makes Collect take trigger zones as well as solids.
	IncludeTriggers bool
	// Workers is how many goroutines Collect may use, such as a Frame's Workers. Zero means one.
	Workers int

	world *registry.World
	zones bool // This was IncludeTriggers at the latest Collect.
	scene *scene
	job   *collectJob
	index solids.Index // It has the solids of the scene's bodies.
}

// A Hit is where a ray or a moving shape met a collider.
type Hit struct {
	Entity registry.Entity
	// Point is on the surface, and Normal points out of it.
	Point, Normal mgl32.Vec3
	Distance      float32
}

// arenas lends scratch memory to questions, which may come from any goroutine.
var arenas = sync.Pool{New: func() any { return new(solids.Arena) }}

// Collect propagates w's transforms and indexes its colliders, in time
// proportional to their number. Static ones are indexed again only if one of them
// has changed. It reuses the Space's memory.
func (s *Space) Collect(w *registry.World) {
	propagation := placed.Begin(w)
	if s.world, s.zones = w, s.IncludeTriggers; s.scene == nil {
		s.scene, s.job = new(scene), new(collectJob)
	}
	workers := 1
	if len(s.scene.bodies) >= laneWork {
		workers = max(s.Workers, 1)
	}
	s.job.space, s.job.propagation = s, propagation
	if failure := s.job.group.Run(workers, 2, s.job); failure != nil {
		panic(failure)
	}
	s.scene.scenery.promise.watch(s.scene.world)
}

// A collectJob indexes the colliders while the transforms are propagated.
type collectJob struct {
	space       *Space
	propagation placed.Propagation
	group       pool.Group
}

// Do implements pool.Job.
func (j *collectJob) Do(_, task int) {
	if task == 0 {
		j.space.indexColliders()
	} else {
		j.propagation.Finish()
	}
}

func (s *Space) indexColliders() {
	s.scene.solidsOnly = !s.zones
	s.scene.collect(s.world, true)
	s.index.Clear(s.scene.solids)
	for id := int32(1); int(id) < len(s.scene.solids); id++ {
		if solid := &s.scene.solids[id]; s.zones || !solid.Zone {
			s.index.Add(id, solid.Bounds())
		}
	}
	s.index.Build()
}

// Raycast returns the nearest collider that a ray meets within maxDistance,
// which may be infinite, on a layer in mask, where zero means every layer. The
// direction need not have unit length. A collider that the ray starts inside
// is not hit, so a ray from an entity's centre passes out of it. A one-way
// collider is hit only from above. A zero direction or a NaN hits nothing.
func (s *Space) Raycast(origin, direction mgl32.Vec3, maxDistance float32, mask uint32) (Hit, bool) {
	ray, ok := newRay(vec.Of(origin), direction, maxDistance)
	if !ok || s.scene == nil {
		return Hit{}, false
	}
	var hit Hit
	s.along(&ray, layersIn(mask), func(found *solids.Solid, layer tiles) {
		dist, normal, ok := ray.Cast(&found.Shape)
		if at := ray.Origin.Add(ray.Dir.Scale(dist)); ok && found.Stops(normal) && s.world.Alive(found.Entity) && !layer.hide(&ray, dist) {
			hit, ray.Length = Hit{found.Entity, at.Vec3(), normal.Vec3(), dist}, dist
		}
	})
	return hit, !hit.Entity.IsZero()
}

// Sweep is [Space.Raycast] for a shape. It moves probe, with no rotation, from a
// world position, and returns the first collider on a layer in probe.Mask that
// stops it. Distance is how far it got. It passes what it overlaps at the start and
// what it only grazes, such as the floor that it rests on. A Plane hits nothing.
func (s *Space) Sweep(probe Collider, from, direction mgl32.Vec3, maxDistance float32) (Hit, bool) {
	shape, placed := placeProbe(&probe, from)
	ray, ok := newRay(shape.Center, direction, maxDistance)
	if !ok || !placed || shape.Kind == collide.Plane || s.scene == nil {
		return Hit{}, false
	}
	ray.Girth = shape.HalfSize()
	size, reach, soonest := thickness(ray.Girth, collide.AllWays), ray.Length, ray.Length
	var hit Hit
	s.along(&ray, layersIn(probe.Mask), func(found *solids.Solid, _ tiles) {
		sweep := collide.Sweep{A: &found.Shape, B: &shape, Free: collide.AllWays, Slop: slopBetween(size, shape.Center, found.Center)}
		start, length := collide.Separate(sweep.A, sweep.B, sweep.Free), reach+2*sweep.Slop
		if start.Width < -sweep.Slop || !s.world.Alive(found.Entity) {
			return
		}
		impact, ok := sweep.Run(start, ray.Dir.Scale(length))
		dist := max(impact.Width, 0) / -impact.Normal.Dot(ray.Dir)
		if ok && dist <= reach && found.Stops(impact.Normal) && (hit.Entity.IsZero() || impact.Time*length < soonest) {
			moved := shape.Moved(ray.Dir.Scale(dist))
			hit = Hit{found.Entity, collide.Meeting(sweep.A, moved, impact.Normal).Vec3(), impact.Normal.Vec3(), dist}
			soonest, ray.Length = impact.Time*length, min(reach, impact.Time*length)
		}
	})
	return hit, !hit.Entity.IsZero()
}

func newRay(origin vec.V, direction mgl32.Vec3, maxDistance float32) (collide.Ray, bool) {
	dir, length := vec.Of(direction).Unit()
	ray := collide.Ray{Origin: origin, Dir: dir, Length: min(maxDistance, 4*vec.Limit)}
	return ray, length != 0 && origin.Usable() && ray.Length >= 0
}

func placeProbe(probe *Collider, at mgl32.Vec3) (collide.Shape, bool) {
	m, unturned := affine.Identity, *probe
	if m[0][3], m[1][3], m[2][3] = at[0], at[1], at[2]; probe.Shape == OrientedBox {
		unturned.Shape = Box
	}
	var solid solids.Solid
	ok := unturned.place(&solid, &m, nil)
	return solid.Shape, ok
}

// tiles are the solids of one layer that are near a stretch of a ray.
type tiles struct {
	solids   []solids.Solid
	sliver   float32
	from, to float32 // These are the ends of the stretch.
}

// hide reports whether a hit is on a face that the ray reaches from inside another
// tile, or belongs to another stretch.
func (t tiles) hide(ray *collide.Ray, dist float32) bool {
	if t.solids != nil && (dist < t.from-t.sliver/2 || dist > t.to+t.sliver/2) {
		return true
	}
	probe := collide.Shape{Kind: collide.Round, Center: ray.Origin.Add(ray.Dir.Scale(dist - t.sliver))}
	for i := range t.solids {
		if s := &t.solids[i]; s.Up == (vec.V{}) && collide.Separate(&s.Shape, &probe, collide.AllWays).Width < -t.sliver/100 {
			return true
		}
	}
	return false
}

// along calls try with each solid that the ray may hit and, for a tile, its neighbours.
func (s *Space) along(ray *collide.Ray, mask uint32, try func(*solids.Solid, tiles)) {
	whole := func(found *solids.Solid) { try(found, tiles{}) }
	s.index.Along(ray, mask, whole)
	if s.scene.scenery.walls.Along(ray, mask, whole); s.zones {
		s.scene.scenery.zones.Along(ray, mask, whole)
	}
	s.eachGrid(mask, func(g *solids.Grid, arena *solids.Arena) {
		g.Along(ray, arena, func(near []solids.Solid, from, to float32) {
			for i := range near {
				try(&near[i], tiles{near, g.Sliver(), from, to})
			}
		})
	})
}

func (s *Space) eachGrid(mask uint32, use func(*solids.Grid, *solids.Arena)) {
	for i := range s.scene.grids {
		if g := &s.scene.grids[i]; g.Layer&mask != 0 {
			arena := arenas.Get().(*solids.Arena)
			arena.Reset()
			use(g, arena)
			arenas.Put(arena)
		}
	}
}

// Overlap yields each entity whose collider or tiles are on a layer in probe.Mask and
// touch probe, placed at a world position with no rotation. The loop may
// change the World, but must not Collect into s.
func (s *Space) Overlap(probe Collider, at mgl32.Vec3) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) { s.overlap(&probe, at, yield) }
}

func (s *Space) overlap(probe *Collider, at mgl32.Vec3, yield func(registry.Entity) bool) {
	shape, more := placeProbe(probe, at)
	if !more || s.scene == nil {
		return
	}
	touches := func(found *solids.Solid) bool {
		touching := more && collide.Touch(&shape, &found.Shape)
		if touching && s.world.Alive(found.Entity) {
			more = yield(found.Entity)
		}
		return touching
	}
	try := func(found *solids.Solid) { touches(found) }
	bounds, mask := shape.Bounds(), layersIn(probe.Mask)
	s.index.Near(&bounds, mask, try)
	if s.scene.scenery.walls.Near(&bounds, mask, try); s.zones {
		s.scene.scenery.zones.Near(&bounds, mask, try)
	}
	s.eachGrid(mask, func(g *solids.Grid, arena *solids.Arena) {
		tiles := g.Near(&bounds, arena)
		for i := 0; i < len(tiles) && !touches(&tiles[i]); {
			i++
		}
	})
}
