package game

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

const titleRocks, stars = 7, 260

// part returns a component of e, or a throwaway one if its prefab gave it none.
func part[T any](w *registry.World, e registry.Entity) *T {
	return cmp.Or(registry.Get[T](w, e), new(T))
}

// spawn places a prefab. If that fails it keeps the error for Update, and
// returns the zero Entity, which has no components.
func (g *Game) spawn(name string, at mgl32.Vec3) registry.Entity {
	e, err := g.prefabs.Spawn(g.World, name)
	g.spawnErr = cmp.Or(g.spawnErr, err)
	t := part[transform.Transform](g.World, e)
	t.Position = t.Position.Add(at)
	return e
}

// launch spawns a rock or a piece, and sends it off at an angle in degrees.
func (g *Game) launch(name string, at mgl32.Vec3, angle float32) registry.Entity {
	w, e := g.World, g.spawn(name, at)
	t := part[transform.Transform](w, e)
	if drift, body := registry.Get[Drift](w, e), registry.Get[physics.RigidBody](w, e); drift != nil && body != nil {
		t.Position = t.Position.Add(heading(angle).Mul(drift.Offset))
		body.Velocity = heading(angle).Mul(g.between(drift.MinSpeed, drift.MaxSpeed))
	}
	if s := registry.Get[Spin](w, e); s != nil && s.Axis == (mgl32.Vec3{}) {
		s.Axis = mgl32.Vec3{g.between(-1, 1), g.between(-1, 1), g.between(-1, 1)}
		t.Rotation = transform.FromEuler(s.Axis.Mul(180))
	}
	if shapes := part[Rock](w, e).Shapes; len(shapes) > 0 {
		part[render.MeshRenderer](w, e).MeshPath = shapes[g.Session().Random.Uint64()%uint64(len(shapes))]
	}
	return e
}

// fire spawns a gun's shot, if it is loaded.
func (g *Game) fire(owner registry.Entity, gun *Gun, from mgl32.Vec3, angle float32, carried mgl32.Vec3) {
	if gun.Wait > 0 {
		return
	}
	gun.Wait = gun.Reload
	e := g.spawn(gun.Shot, from.Add(heading(angle)))
	part[Shot](g.World, e).Owner = owner
	part[physics.RigidBody](g.World, e).Velocity = carried.Add(heading(angle).Mul(gun.Speed))
	part[transform.Transform](g.World, e).Rotation = transform.FromEuler(mgl32.Vec3{0, 0, angle})
}

// spawnRocks spreads large rocks round the edge of the field, away from the ship.
func (g *Game) spawnRocks(n int) {
	ship := transform.WorldPosition(g.World, g.Session().Ship)
	first := g.between(0, 360)
	for i := range n {
		out := heading(first + 360*float32(i)/float32(n))
		at := mgl32.Vec3{out[0] * Width * 0.46, out[1] * Height * 0.46, 0}
		if at.Sub(ship).Len() < Height/3 {
			at = at.Mul(-0.6)
		}
		if g.launch("LargeRock", at, g.between(0, 360)).IsZero() {
			return
		}
	}
}

// clearField leaves only the camera, the lights, the sky and the Rules.
func (g *Game) clearField() {
	g.World.Reset()
	g.spawn("Field", mgl32.Vec3{})
	sky := registry.Get[render.SpriteBatch](g.World, g.spawn("Stars", mgl32.Vec3{}))
	for i := 0; sky != nil && i < stars; i++ {
		near := g.between(0, 1)
		size := 0.22 + 0.5*near*near*near*near
		sky.Sprites = append(sky.Sprites, render.Sprite{
			Position: mgl32.Vec3{g.between(-Width/2, Width/2), g.between(-Height/2, Height/2), 0},
			Size:     mgl32.Vec2{size, size},
			Color:    mgl32.Vec4{g.between(0.7, 1), 0.85, g.between(0.8, 1), 0.3 + 0.5*near},
		})
	}
}

// heading returns the direction that is some degrees anticlockwise from up.
func heading(degrees float32) mgl32.Vec3 {
	sin, cos := math.Sincos(float64(mgl32.DegToRad(degrees)))
	return mgl32.Vec3{float32(-sin), float32(cos), 0}
}

// angleOf is the inverse of heading.
func angleOf(direction mgl32.Vec3) float32 {
	return mgl32.RadToDeg(float32(math.Atan2(float64(-direction[0]), float64(direction[1]))))
}
