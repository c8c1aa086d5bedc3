package ebitenrender

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"
)

// A vertex is a corner of a triangle on its way to the screen.
type vertex struct {
	world, normal mgl32.Vec3
	seen          mgl32.Vec3 // in view space
	uv            mgl32.Vec2
	color         mgl32.Vec3
	mirrored      bool // by the item's matrix and the bones together
}

func (b *Backend) vertex(world mgl32.Vec3) vertex {
	return vertex{world: world, seen: b.scene.View.Mul4x1(world.Vec4(1)).Vec3()}
}

// triangle culls, lights, clips and queues one triangle.
func (b *Backend) triangle(s *surface, corners [3]vertex) {
	if !b.shade(s, &corners) {
		return
	}
	var near, far [5]vertex
	camera := &b.scene.Camera
	polygon := cut(near[:0], corners[:], -camera.NearPlane, -1)
	polygon = cut(far[:0], polygon, -camera.FarPlane, 1)

	t, texels := triangle{texture: s.image}, s.region
	for _, v := range corners {
		t.depth -= v.seen[2]
		if min(v.uv[0], v.uv[1]) < -edgeSlack || max(v.uv[0], v.uv[1]) > 1+edgeSlack {
			texels = repeating
		}
	}
	solid := !s.Transparent && s.Color[3] >= 1 && !s.NoDepthTest
	for i := 2; i < len(polygon); i++ {
		t.corners = [3]ebiten.Vertex{b.project(s, &polygon[0], texels), b.project(s, &polygon[i-1], texels), b.project(s, &polygon[i], texels)}
		switch {
		case !t.finite():
		case solid:
			if !b.queue.hasSolids {
				b.flush() // what comes before the first solid is a backdrop
			}
			b.queue.addSolid(t)
		default:
			b.queue.addInOrder(t, s.NoDepthTest)
		}
	}
}

// cut appends to kept the part of a polygon whose view-space z is above a limit,
// or below it if side is -1.
func cut(kept, polygon []vertex, limit, side float32) []vertex {
	for i, from := range polygon {
		to := &polygon[(i+1)%len(polygon)]
		a, b := (from.seen[2]-limit)*side, (to.seen[2]-limit)*side
		if a >= 0 {
			kept = append(kept, from)
		}
		if (a >= 0) != (b >= 0) {
			t := a / (a - b)
			from.seen = from.seen.Add(to.seen.Sub(from.seen).Mul(t))
			from.uv = from.uv.Add(to.uv.Sub(from.uv).Mul(t))
			from.color = from.color.Add(to.color.Sub(from.color).Mul(t))
			from.seen[2] = limit
			kept = append(kept, from)
		}
	}
	return kept
}

func (b *Backend) project(s *surface, v *vertex, texels region) ebiten.Vertex {
	clip, alpha := b.scene.Projection.Mul4x1(v.seen.Vec4(1)), saturate(s.Color[3])
	return ebiten.Vertex{
		DstX:   (1 + clip[0]/clip[3]) * float32(b.scene.Width) / 2,
		DstY:   (1 - clip[1]/clip[3]) * float32(b.scene.Height) / 2,
		SrcX:   float32(s.texels.Min.X) + v.uv[0]*float32(s.texels.Dx()),
		SrcY:   float32(s.texels.Min.Y) + v.uv[1]*float32(s.texels.Dy()),
		ColorR: v.color[0] * alpha, ColorG: v.color[1] * alpha, ColorB: v.color[2] * alpha, ColorA: alpha,
		Custom0: texels[0], Custom1: texels[1], Custom2: texels[2], Custom3: texels[3],
	}
}

// A pose takes a mesh's points and normals to the world.
type pose struct {
	points   mgl32.Mat4
	normals  mgl32.Mat3
	mirrored bool
}

// newPose uses cofactors for the normals, since a flattened matrix has no inverse.
func newPose(m mgl32.Mat4) pose {
	x, y, z := m.Mat3().Cols()
	normals := mgl32.Mat3FromCols(y.Cross(z), z.Cross(x), x.Cross(y))
	mirrored := x.Dot(y.Cross(z)) < 0
	if mirrored {
		normals = normals.Mul(-1)
	}
	return pose{m, normals, mirrored}
}

func skin(bones []mgl32.Mat4, joints [4]uint16, weights mgl32.Vec4) (sum mgl32.Mat4) {
	if weights == (mgl32.Vec4{}) {
		return mgl32.Ident4()
	}
	for i, weight := range weights {
		if int(joints[i]) < len(bones) && weight != 0 {
			sum = sum.Add(bones[joints[i]].Mul(weight))
		} else {
			sum = sum.Add(mgl32.Ident4().Mul(weight))
		}
	}
	return sum
}
