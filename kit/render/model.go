package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
)

// A model is the meshes that share a name.
type model struct {
	meshes []*Mesh
	bounds box
	reach  float32 // the square of the radius of a ball about the origin that holds bounds
	joints int     // one more than the highest joint that a vertex names
}

func newModel(meshes []*Mesh) *model {
	m := &model{meshes: meshes}
	lo, hi := vec.Splat(math.MaxFloat32), vec.Splat(-math.MaxFloat32)
	for _, mesh := range meshes {
		for _, p := range mesh.Positions {
			lo, hi = lo.Min(vec.Of(p)), hi.Max(vec.Of(p))
		}
		for _, j := range mesh.Joints {
			m.joints = max(m.joints, int(max(j[0], j[1], j[2], j[3]))+1)
		}
	}
	if lo.X <= hi.X {
		m.bounds = boxBetween(lo, hi)
		corner := m.bounds.center.Abs().Add(m.bounds.half)
		m.reach = corner.Dot(corner)
	}
	return m
}

// posedBounds holds the model as at rest and as each bone would move the whole
// of it, and so also any blend of those.
func (m *model) posedBounds(bones []mgl32.Mat4) box {
	lo, hi := m.bounds.center.Sub(m.bounds.half), m.bounds.center.Add(m.bounds.half)
	for i := range min(len(bones), m.joints) {
		bone := affine.FromMat4(bones[i])
		center, x, y, z := m.bounds.under(&bone)
		half := x.Abs().Add(y.Abs()).Add(z.Abs())
		lo, hi = lo.Min(center.Sub(half)), hi.Max(center.Add(half))
	}
	return boxBetween(lo, hi)
}

func (m *model) draw(r *Renderer, e *entry) {
	if e.first < e.end {
		r.item.Bones = r.bones[e.first:e.end:e.end]
	}
	for _, mesh := range m.meshes {
		r.backend.DrawMesh(&r.item, mesh)
	}
}
