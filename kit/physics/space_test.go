package physics_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func TestContactsAndOverlapsAgreeWithBruteForce(t *testing.T) {
	s := newScene(t)
	contacts := stocktest.Listen[physics.Contact](s.Game)
	r := rand.New(rand.NewPCG(3, 4))
	type sphere struct {
		physics.Collider
		at      v3
		dynamic bool
		entity  registry.Entity
	}
	spheres := make([]sphere, 600)
	for i := range spheres {
		p := &spheres[i]
		p.Collider = physics.Collider{Shape: physics.Sphere, Radius: 0.2 + r.Float32(), Layer: 1 << r.IntN(3), Mask: 1 + r.Uint32N(7)}
		if p.at, p.dynamic = within(r, 16), i%3 != 0; i == 0 {
			p.Radius = 8
		}
		if p.entity = s.fixed(p.at, p.Collider); p.dynamic {
			registry.Add(s.W, p.entity, floating)
		}
	}
	var space physics.Space
	space.Collect(s.W)
	s.Run(1)
	met := map[[2]registry.Entity]int{}
	for _, c := range contacts() {
		met[[2]registry.Entity{c.A, c.B}]++
		met[[2]registry.Entity{c.B, c.A}]++
	}
	if len(met) < 200 {
		t.Fatalf("only %d contacts", len(met)/2)
	}
	for i, a := range spheres {
		overlaps := slices.Collect(space.Overlap(a.Collider, a.at))
		for j, b := range spheres {
			gap := a.at.Sub(b.at).Len() - a.Radius - b.Radius
			if mgl32.Abs(gap-0.01) < 0.011 { // near enough to be pushed together
				continue
			}
			sees := gap < 0 && a.Mask&b.Layer != 0
			if slices.Contains(overlaps, b.entity) != sees {
				t.Fatalf("Overlap at %d finds %d: %v", i, j, !sees)
			}
			want := 0
			if sees && i != j && b.Mask&a.Layer != 0 && (a.dynamic || b.dynamic) {
				want = 1
			}
			if got := met[[2]registry.Entity{a.entity, b.entity}]; got != want {
				t.Fatalf("%d and %d, %v apart, had %d contacts", i, j, gap, got)
			}
		}
	}
}

func TestRaycastFindsTheNearest(t *testing.T) {
	onBothStorages(t, func(s scene) {
		floor, far := s.fixed(v3{}, ground), s.fixed(v3{0, 2, 0}, physics.Collider{HalfExtents: v3{1, 1, 1}, Layer: 2})
		near, gate := s.fixed(v3{0, 5, 0}, pill), s.fixed(v3{0, 7, 0}, zone)
		s.fixed(v3{0, 10, 0}, ball) // around the origin of the ray
		life.SetActive(s.W, s.fixed(v3{0, 9, 0}, crate), false)
		var space physics.Space
		cast := func(reach float32, mask uint32, want registry.Entity, height float32) {
			s.Helper()
			hit, ok := space.Raycast(v3{0, 10, 0}, v3{0, -3, 0}, reach, mask)
			if hit.Entity != want || ok == want.IsZero() {
				s.Fatalf("hit %v, want %v", hit, want)
			}
			if ok {
				s.Near("the point", hit.Point, v3{0, height, 0}, 1e-5)
				s.Near("the normal", hit.Normal, v3{0, 1, 0}, 1e-5)
				s.Close("the distance", hit.Distance, 10-height, 1e-5)
			}
		}
		cast(inf, 0, registry.Entity{}, 0)
		space.Collect(s.W)
		cast(inf, 0, near, 5.5)
		cast(4, 0, registry.Entity{}, 0)
		cast(nan, 0, registry.Entity{}, 0)
		cast(inf, 2, far, 3)
		s.W.Destroy(near)
		cast(inf, 1, floor, 0)
		space.IncludeTriggers = true
		space.Collect(s.W)
		cast(inf, 0, gate, 8)
		for _, bad := range []v3{{}, {nan, 0, 0}, {0, -inf, 0}} {
			if hit, ok := space.Raycast(v3{0, 10, 0}, bad, inf, 0); ok {
				s.Errorf("the direction %v hit %v", bad, hit)
			}
		}
		if got := slices.Collect(space.Overlap(ball, v3{nan, 0, 0})); got != nil {
			s.Errorf("a NaN overlaps %v", got)
		}
	})
}

func TestCollidersFollowRotationAndScale(t *testing.T) {
	for _, c := range []struct {
		collider physics.Collider
		reach    float32 // along X
	}{
		{physics.Collider{HalfExtents: v3{1, 2, 3}}, 6},
		{physics.Collider{Shape: physics.Sphere, Radius: 1, Offset: v3{0, 1, 0}}, 7},
		{physics.Collider{Shape: physics.Capsule, Radius: 1, Height: 2}, 7},
		{physics.Collider{Shape: physics.Plane, Offset: v3{0, 1, 0}}, 3},
	} {
		s := newScene(t)
		local := s.local(s.fixed(v3{}, c.collider))
		local.Rotation, local.Scale = mgl32.QuatRotate(-math.Pi/2, v3{0, 0, 1}), v3{-2, 3, 4}
		var space physics.Space
		space.Collect(s.W)
		hit, _ := space.Raycast(v3{20, 0, 0}, v3{-1, 0, 0}, inf, 0)
		s.Near(c.collider.Shape.String(), hit.Point, v3{c.reach, 0, 0}, 1e-4)
	}
}

func TestQueriesDoNotAllocate(t *testing.T) {
	s := newScene(t)
	s.heap(rand.New(rand.NewPCG(1, 1)).Perm(100))
	var space physics.Space
	var found int
	allocs := testing.AllocsPerRun(10, func() {
		space.Collect(s.W)
		for range space.Overlap(zone, v3{2, 2, 2}) {
			found++
			break
		}
		space.Raycast(v3{2, 9, 2}, v3{0, -1, 0}, inf, 0)
	})
	if allocs != 0 || found != 11 {
		t.Errorf("%v allocations, %d overlaps", allocs, found)
	}
}

func TestSweepStopsAtTheFirstSurface(t *testing.T) {
	s := newScene(t)
	layer := s.level(`      =     `, `        /#  `, `############`)
	post := s.fixed(v3{-5, 2, 0}, turned(box(1, 1, 1)))
	s.local(post).Rotation = aboutZ(45)
	var space physics.Space
	space.Collect(s.W)
	for _, c := range []struct {
		probe     physics.Collider
		from, way v3
		want      registry.Entity
		distance  float32
		normal    v3
	}{
		{crate, v3{0.5, 1.5, 0}, v3{1, 0, 0}, layer, 7, v3{-1, 1, 0}},
		{ball, v3{0.5, 1.5, 0}, v3{0, -1, 0}, layer, 0, v3{0, 1, 0}},
		{ball, v3{0.5, 1.5, 0}, v3{0, 1, 0}, registry.Entity{}, 0, v3{}},
		{pill, v3{6.5, 900, 0}, v3{0, -1, 0}, layer, 896.5, v3{0, 1, 0}},
		{pill, v3{6.5, 1.5, 0}, v3{0, 1, 0}, registry.Entity{}, 0, v3{}},
		{ball, v3{-4.5, 9, 0}, v3{0, -1, 0}, post, 7.5 - 1.5*math.Sqrt2, v3{1, 1, 0}},
		{ground, v3{0, 9, 0}, v3{0, -1, 0}, registry.Entity{}, 0, v3{}},
	} {
		hit, ok := space.Sweep(c.probe, c.from, c.way, inf)
		if hit.Entity != c.want || ok == c.want.IsZero() {
			t.Errorf("from %v along %v it hit %v", c.from, c.way, hit)
		} else if ok {
			s.Close("the distance", hit.Distance, c.distance, 1e-3)
			s.Near("the normal", hit.Normal, c.normal.Normalize(), 1e-3)
			if _, ok := space.Sweep(c.probe, c.from, c.way, c.distance-0.01); ok {
				t.Errorf("from %v along %v it hit beyond its reach", c.from, c.way)
			}
		}
	}
}

func TestQueriesOfALayerAgreeWithBoxes(t *testing.T) {
	r, tiled, boxed := rand.New(rand.NewPCG(2, 2)), newScene(t), newScene(t)
	rows := make([]string, 20)
	for row := range rows {
		for column := range 30 {
			if rows[row] += string(" #"[r.IntN(8)/7]); rows[row][column] == '#' {
				boxed.fixed(v3{float32(column) + 0.5, 19.5 - float32(row), 0}, box(0.5, 0.5, 1000))
			}
		}
	}
	tiled.level(rows...)
	var a, b physics.Space
	a.Collect(tiled.W)
	b.Collect(boxed.W)
	hits := 0
	for range 2000 {
		from, way := within(r, 40).Sub(v3{5, 10, 20}), within(r, 2).Sub(v3{1, 1, 1})
		inTiles, inBoxes := len(slices.Collect(a.Overlap(ball, from))), len(slices.Collect(b.Overlap(ball, from)))
		if inTiles != min(inBoxes, 1) {
			t.Fatalf("at %v it overlaps %d layers and %d boxes", from, inTiles, inBoxes)
		}
		if inTiles > 0 {
			continue
		}
		got, _ := a.Raycast(from, way, 100, 0)
		want, hit := b.Raycast(from, way, 100, 0)
		tiled.Close("a ray", got.Distance, want.Distance, 1e-3)
		got, _ = a.Sweep(ball, from, way, 100)
		want, _ = b.Sweep(ball, from, way, 100)
		if tiled.Close("a sweep", got.Distance, want.Distance, 0.05); hit {
			hits++
		}
	}
	if hits < 200 {
		t.Errorf("only %d rays hit", hits)
	}
}

func TestARayPassesOutOfTheTilesThatItStartsIn(t *testing.T) {
	s := newScene(t)
	s.level(`######## #`)
	var space physics.Space
	space.Collect(s.W)
	hit, _ := space.Raycast(v3{0.5, 0.5, 0}, v3{1, 0, 0}, inf, 0)
	s.Near("the hit", hit.Point, v3{9, 0.5, 0}, 1e-5)
}

func TestCollectingOnWorkersAlsoPropagates(t *testing.T) {
	s, r := newScene(t), rand.New(rand.NewPCG(1, 2))
	space, poses := physics.Space{Workers: 3}, transform.Propagated(s.W)
	for round := range 20 {
		at := v3{float32(10 * round), 0, 50}
		registry.Add(s.W, s.fixed(within(r, 20), crate), physics.Immovable{})
		for range 100 {
			s.body(within(r, 20), v3{}, ball, floating)
		}
		hull := s.body(at, v3{}, zone, floating)
		part := s.under(hull, s.fixed(v3{0, 3, 0}, crate))
		space.Collect(s.W)
		got, _ := poses.Position(part)
		s.Near("the part", got, at.Add(v3{0, 3, 0}), 0)
		if found := slices.Collect(space.Overlap(ball, got)); !slices.Equal(found, []registry.Entity{part}) {
			t.Fatalf("round %d: found %v", round, found)
		}
	}
}
