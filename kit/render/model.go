package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A model is the meshes that share a name.
type model struct {
	meshes []*Mesh
	bounds box
	joints int // one more than the highest joint that a vertex names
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
	}
	return m
}

func (m *model) bones(w *registry.World, e registry.Entity) []mgl32.Mat4 {
	if m.joints > 0 {
		if skin := registry.Get[anim.Skin](w, e); skin != nil {
			return skin.Bones
		}
	}
	return nil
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
	r.item.Bones = m.bones(r.world, e.entity)
	for _, mesh := range m.meshes {
		r.backend.DrawMesh(&r.item, mesh)
	}
}

func (r *Renderer) collectMeshes() {
	for e, c := range view.Of[MeshRenderer](r.world).All() {
		if !c.Visible {
			continue
		}
		matrix, ok := r.place(e)
		if !ok {
			continue
		}
		model := r.models.get(r, c.MeshPath)
		bounds := model.bounds
		if bones := model.bones(r.world, e); bones != nil {
			bounds = model.posedBounds(bones)
		}
		depth, ok := r.frustum.seesBox(&matrix, bounds)
		if !ok {
			continue
		}
		material := r.materials.get(r, c.MaterialPath)
		color := orDefault(c.Color, white)
		for i := range color {
			color[i] *= material.Color[i]
		}
		added := r.list.add(e, &matrix, c.Priority, material.Transparent || color[3] < 1, depth)
		added.what, added.material, added.color = model, material, color
		added.castShadows, added.receiveShadows = c.CastShadows, c.ReceiveShadows
		if vec.Usable(c.Emissive) {
			added.emissive = c.Emissive
		}
	}
}
