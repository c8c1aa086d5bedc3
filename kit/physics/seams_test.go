package physics_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func box(x, y, z float32) physics.Collider { return physics.Collider{HalfExtents: v3{x, y, z}} }

func turned(c physics.Collider) physics.Collider { c.Shape = physics.OrientedBox; return c }

func aboutZ(degrees float32) mgl32.Quat {
	return mgl32.QuatRotate(mgl32.DegToRad(degrees), v3{0, 0, 1})
}

// The tiles that level knows: a block, slopes up and down to the right, a one-way
// block, and a slab a quarter high.
var palette = []tile.Tile{
	{Solid: true},
	{Solid: true, Polygons: [][]mgl32.Vec2{{{0, 0}, {1, 0}, {1, 1}}}},
	{Solid: true, OneWay: true},
	{Solid: true, Polygons: [][]mgl32.Vec2{{{0, 0}, {1, 0}, {1, 0.25}, {0, 0.25}}}},
}

// level adds a layer of unit cells whose bottom left corner is the origin.
func (s scene) level(rows ...string) registry.Entity {
	l := tile.Layer{Columns: int32(len(rows[0])), Tiles: palette, CellSize: mgl32.Vec2{1, 1}}
	for _, row := range rows {
		for _, c := range row {
			l.Cells = append(l.Cells, map[rune]tile.Cell{'#': 1, '/': 2, '\\': 2 | tile.FlipX, '=': 3, '_': 4}[c])
		}
	}
	e := s.W.Create()
	registry.Add(s.W, e, transform.Transform{Position: v3{0, float32(len(rows)), 0}})
	registry.Add(s.W, e, l)
	return e
}

// surfaces are ways to build the solid from x = -40 to 40 and y = -2 to 0, in a frame.
var surfaces = map[string]func(s scene, frame registry.Entity){
	"slab": func(s scene, frame registry.Entity) { s.under(frame, s.fixed(v3{0, -1, 0}, turned(box(40, 1, 5)))) },
	"boxes": func(s scene, frame registry.Entity) {
		for i := range 160 {
			s.under(frame, s.fixed(v3{float32(i/2) - 39.5, -0.5 - float32(i%2), 0}, turned(box(0.5, 0.5, 5))))
		}
	},
	"platform": func(s scene, frame registry.Entity) {
		surfacesOfBoxes(s, frame)
		registry.Add(s.W, frame, physics.RigidBody{Type: physics.Kinematic, Friction: 0.2})
	},
	"layer": func(s scene, frame registry.Entity) {
		e := s.W.Create()
		cells := make([]tile.Cell, 160)
		for i := range cells {
			cells[i] = 1
		}
		registry.Add(s.W, e, transform.Transform{Position: v3{-40, 0, 0}})
		registry.Add(s.W, e, tile.Layer{Columns: 80, Cells: cells, Tiles: palette, CellSize: mgl32.Vec2{1, 1}})
		s.under(frame, e)
	},
}

func surfacesOfBoxes(s scene, frame registry.Entity) {
	for i := range 80 {
		s.under(frame, s.fixed(v3{float32(i) - 39.5, -1, 0}, turned(box(0.5, 1, 5))))
	}
}

func (s scene) under(parent, child registry.Entity) registry.Entity {
	s.Must(s.W.SetParent(child, parent))
	return child
}

func TestATiledSurfaceActsLikeASlab(t *testing.T) {
	for seed := range uint64(seeds(60)) {
		play := func(surface string) v3 {
			r, s := rand.New(rand.NewPCG(seed, 7)), newScene(t)
			frame, turn := s.W.Create(), aboutZ([]float32{0, 0, 90, 180, 20, -35}[r.IntN(6)])
			registry.Add(s.W, frame, transform.Transform{Rotation: turn})
			surfaces[surface](s, frame)
			shape := []physics.Collider{ball, crate, pill, turned(box(0.4, 0.3, 0.3)), box(0.2, 0.2, 0.2)}[r.IntN(5)]
			rigid := physics.RigidBody{Type: physics.Dynamic, GravityFactor: 1, Friction: 0.2, Lock: physics.XY}
			height := []float32{0.75, 2, 0.3}[r.IntN(3)]
			if surface == "platform" && height < 0.5 {
				return v3{nan} // Only the scenery puts a body out by the shortest way.
			}
			e := s.body(turn.Rotate(v3{4 * r.Float32(), height, 0}), turn.Rotate(v3{16*r.Float32() - 8, -5 * r.Float32(), 0}), shape, rigid)
			s.local(e).Rotation = aboutZ([]float32{0, 30}[r.IntN(2)])
			press := turn.Rotate(v3{0, -0.3 * r.Float32(), 0})
			contacts := stocktest.Listen[physics.Contact](s.Game)
			for range 120 {
				s.rigid(e).Velocity = s.rigid(e).Velocity.Add(press)
				s.Run(1)
			}
			for _, c := range contacts() {
				if c.Impulse > 0 && mgl32.Abs(c.Normal.Dot(turn.Rotate(v3{0, 1, 0}))) < 0.999 {
					t.Fatalf("seed %d: on the %s it met a buried face: %+v", seed, surface, c)
				}
			}
			return s.at(e)
		}
		want := play("slab")
		for _, surface := range []string{"boxes", "platform", "layer"} {
			if got := play(surface); got.Sub(want).Len() > 0.05 {
				t.Errorf("seed %d: it ends at %v on the %s, and at %v on a slab", seed, got, surface, want)
			}
		}
	}
}

func TestABoxSlidesOverARowOfCrates(t *testing.T) {
	s := newScene(t)
	s.fixed(v3{}, ground)
	for i := range 12 {
		s.body(v3{float32(i), 0.5, 0}, v3{}, crate, falling)
	}
	e := s.body(v3{0, 1.3, 0}, v3{4, 0, 0}, box(0.3, 0.3, 0.3), falling)
	s.Run(200)
	s.Near("the box", s.at(e), v3{8, 1.3, 0}, 0.01)
}

func TestABuriedBodyComesOutByTheShortestWay(t *testing.T) {
	s := newScene(t)
	s.level("#########", "#########", "#########", "#########")
	flat := floating
	flat.Lock = physics.XY
	e := s.body(v3{4.9, 2.6, 0}, v3{}, box(0.1, 0.1, 0.1), flat)
	s.Run(1)
	s.Near("the body", s.at(e), v3{4.9, 4.1, 0}, 1e-4)
}

func TestNothingLeavesAClosedRoom(t *testing.T) {
	for seed := range uint64(seeds(24)) {
		r, s := rand.New(rand.NewPCG(seed, 9)), newScene(t)
		lock := physics.XY
		switch seed % 3 {
		case 0:
			s.level("##########", "#/      \\#", "#        #", "#        #", "#   ==   #", "#        #", "#        #", "#        #", "#\\  /\\  /#", "##########")
		case 1:
			lock = physics.Unlocked
			s.fixed(v3{5, 5, 1.51}, box(5, 5, 0.01))
			s.fixed(v3{5, 5, -1.51}, box(5, 5, 0.01))
			fallthrough
		default:
			for i := range 4 {
				turn := aboutZ(90 * float32(i))
				s.local(s.fixed(turn.Rotate(v3{4.01, 0, 0}).Add(v3{5, 5, 0}), turned(box(0.01, 5, 2)))).Rotation = turn
			}
		}
		var bodies []registry.Entity
		for i := range 40 {
			rigid := physics.RigidBody{
				Type: physics.Dynamic, GravityFactor: 1, Lock: lock,
				Mass: float32(math.Pow(10, 6*r.Float64()-3)), Friction: r.Float32(), Restitution: r.Float32(),
			}
			e := s.body(v3{2 + 6*r.Float32(), 3 + 4*r.Float32(), 0}, v3{}, []physics.Collider{ball, crate, pill, turned(box(0.4, 0.1, 0.3))}[i%4], rigid)
			if s.local(e).Rotation = aboutZ(float32(i) * 25); i%7 == 0 {
				registry.Add(s.W, e, physics.Character{StepHeight: 0.4})
			}
			bodies = append(bodies, e)
		}
		ram := s.body(v3{5, 5, 0}, v3{}, box(1, 2, 2), physics.RigidBody{Type: physics.Kinematic})
		for step := range 200 {
			s.rigid(ram).Velocity = v3{12 * float32(math.Cos(float64(step)/30)), 0, 0}
			speed := float32(math.Pow(10, float64(2+seed%4*2)*r.Float64()))
			s.rigid(bodies[r.IntN(len(bodies))]).Velocity = within(r, 2).Sub(v3{1, 1, 1}).Mul(speed)
			s.Run(1)
			for i, e := range bodies {
				if at := s.at(e); !(at[0] > 1 && at[0] < 9 && at[1] > 1 && at[1] < 9 && mgl32.Abs(at[2]) < 1.5) {
					t.Fatalf("seed %d, step %d: body %d is at %v", seed, step, i, at)
				}
			}
		}
	}
}

func TestAHeavyBodyStopsAtWhatItSqueezes(t *testing.T) {
	s := newScene(t)
	s.fixed(v3{}, ground)
	s.fixed(v3{-0.05, 0, 0}, box(0.05, 50, 50))
	var crates []registry.Entity
	for i := range 5 {
		crates = append(crates, s.body(v3{0.5 + 1.2*float32(i), 0.5, 0}, v3{}, crate, falling))
	}
	car := s.body(v3{9, 1, 0}, v3{}, box(2, 1, 2), falling)
	s.rigid(car).Mass = 1e4
	for range 200 {
		s.rigid(car).Velocity[0] = -8
		s.Run(1)
	}
	for i, e := range crates {
		s.Near("a crate", s.at(e), v3{0.5 + float32(i), 0.5, 0}, 0.01)
	}
	s.Near("the car", s.at(car), v3{7, 1, 0}, 0.01)
}

func TestALockedBodyStaysInItsPlane(t *testing.T) {
	for lock, axis := range map[physics.Lock]int{physics.XY: 2, physics.XZ: 1, physics.YZ: 0} {
		for _, shape := range []physics.Collider{box(6, 6, 6), {Shape: physics.Sphere, Radius: 6}} {
			s, along := newScene(t), (axis+1)%3
			var wallAt, velocity, want v3
			wall := box(8, 8, 8)
			shape.HalfExtents[axis], wall.HalfExtents[axis] = 0.5, 0.5
			wallAt[along], velocity[along], velocity[axis], want[along] = 20, 300, 7, 6
			s.fixed(wallAt, wall)
			wallAt[along], wallAt[axis] = 10, 30
			s.fixed(wallAt, wall) // It is in another plane.
			rigid := floating
			rigid.Lock = lock
			e := s.body(v3{}, velocity, shape, rigid)
			s.Run(10)
			s.Near(lock.String()+" at the wall", s.at(e), want, 1e-4)
			s.local(e).Position[along] += 3
			s.Run(1)
			s.Near(lock.String()+" put into the wall", s.at(e), want, 1e-4)
		}
	}
}

func TestAOneWaySolidStopsOnlyWhatFalls(t *testing.T) {
	for _, shape := range []physics.Collider{ball, crate, pill} {
		for _, tiled := range []bool{false, true} {
			s := newScene(t)
			if tiled {
				s.level("======", "      ")
			} else {
				s.fixed(v3{3, 1.5, 0}, physics.Collider{HalfExtents: v3{3, 0.5, 1}, OneWay: true})
			}
			high, low := s.body(v3{1.2, 0, 0}, v3{0, 9, 0}, shape, falling), s.body(v3{3.8, 0, 0}, v3{0, 6.8, 0}, shape, falling)
			s.Run(200)
			s.Near("the body that cleared it", s.at(high), v3{1.2, 2.5, 0}, 1e-3)
			s.Near("the body that did not", s.at(low), v3{3.8, 13.6 - 2*gravity, 0}, 1e-2)
		}
	}
}
