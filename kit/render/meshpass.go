package render

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A meshPass lists the MeshRenderers, culls them on any number of workers, and adds
// those in view to the draw list.
type meshPass struct {
	r    *Renderer
	rows []meshRow
	// The rows with a Skin come last, and skins has one element for each of them.
	skins []skinRow
}

type meshRow struct {
	entity registry.Entity
	mesh   *MeshRenderer // Culling sets it to nil.
	depth  float32
}

type skinRow struct {
	skin       *anim.Skin
	first, end uint32 // This is a range in Renderer.bones.
}

// These are in nanoseconds, roughly.
const (
	meshCost = 25
	boneCost = 150
)

func (p *meshPass) collect(r *Renderer) {
	p.r, p.rows, p.skins = r, p.rows[:0], p.skins[:0]
	for e, mesh := range view.Of[MeshRenderer](r.world, view.Without[anim.Skin]()).All() {
		p.rows = append(p.rows, meshRow{entity: e, mesh: mesh})
	}
	bones := 0
	for e, row := range view.Of2[MeshRenderer, anim.Skin](r.world).All() {
		mesh, skin := row.Get()
		end := bones + max(len(skin.Joints), len(skin.Bones))
		p.rows, p.skins = append(p.rows, meshRow{entity: e, mesh: mesh}), append(p.skins, skinRow{skin, uint32(bones), uint32(end)})
		bones = end
	}
	r.bones = slices.Grow(r.bones[:0], bones)[:bones]
	r.runner.Run(r.workers, len(p.rows), len(p.rows)*meshCost+bones*boneCost, p)
	for i := range p.rows {
		if row := &p.rows[i]; row.mesh != nil {
			r.addMesh(row, p.skinAt(i))
			row.mesh = nil
		}
	}
	clear(p.skins)
}

// skinAt returns the skin of a row, or nil.
func (p *meshPass) skinAt(row int) *skinRow {
	if i := row - (len(p.rows) - len(p.skins)); i >= 0 {
		return &p.skins[i]
	}
	return nil
}

// DoRange culls some of the rows.
func (p *meshPass) DoRange(first, end int) {
	r := p.r
	var models memo[model]
	for i := first; i < end; i++ {
		row := &p.rows[i]
		mesh := row.mesh
		row.mesh = nil
		if !mesh.Visible || mesh.Fade >= 1 {
			continue
		}
		matrix, ok := r.matrices.MatrixOf(row.entity)
		model := models.find(&r.models, mesh.MeshPath)
		if model == nil {
			model = r.models.standIn
		}
		if !ok || model.joints == 0 && r.frustum.missesBall(matrix, model.reach) || r.inactive.Has(row.entity) {
			continue
		}
		bounds := model.bounds
		if s := p.skinAt(i); s != nil && model.joints > 0 {
			bones := s.skin.CurrentBones(row.entity, r.poses, r.bones[s.first:s.first:s.end])
			s.end, bounds = s.first+uint32(len(bones)), model.posedBounds(bones)
		}
		if row.depth, ok = r.frustum.seesBox(matrix, bounds); ok {
			row.mesh = mesh
		}
	}
}

func (r *Renderer) addMesh(row *meshRow, skin *skinRow) {
	c := row.mesh
	matrix, _ := r.place(row.entity)
	model, material := r.models.get(r, c.MeshPath), r.materials.get(r, c.MaterialPath)
	var color mgl32.Vec4
	setFaded(&color, &c.Color, c.Fade)
	tint(&color, &material.Color)
	added := r.list.add(row.entity, matrix, c.Priority, material.Transparent || color[3] < 1, row.depth)
	added.what, added.material, added.color = model, material, color
	added.castShadows, added.receiveShadows = c.CastShadows, c.ReceiveShadows
	added.row = r.rowOf(row.entity, plainRow)
	if vec.Usable(c.Emissive) {
		added.emissive = c.Emissive
	}
	if skin != nil && model.joints > 0 {
		added.first, added.end = skin.first, skin.end
	}
}
