package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/view"
)

// sprites draws an entry's range of quads.
type sprites struct{}

func (sprites) draw(r *Renderer, e *entry) {
	r.backend.DrawQuads(&r.item, r.quads[e.firstQuad:e.endQuad:e.endQuad])
}

func (r *Renderer) collectSprites() {
	for e, batch := range view.Of[SpriteBatch](r.world).All() {
		matrix, ok := r.place(e)
		if !ok || !batch.Visible {
			continue
		}
		first := len(r.quads)
		if r.appendQuads(batch, &matrix); len(r.quads) == first {
			continue
		}
		added := r.list.add(e, &matrix, batch.Priority, true, r.frustum.depth(column(&matrix, 3)))
		added.what, added.material = sprites{}, r.textures.get(r, batch.TexturePath)
		added.color, added.firstQuad, added.endQuad = added.material.Color, uint32(first), uint32(len(r.quads))
	}
}

// appendQuads adds the batch's sprites that are finite and in view to r.quads.
func (r *Renderer) appendQuads(batch *SpriteBatch, m *affine.Matrix) {
	x, y := column(m, 0), column(m, 1)
	if batch.Billboard {
		x, y = r.frustum.right.Scale(x.Len()), r.frustum.up.Scale(y.Len())
	}
	for i := range batch.Sprites {
		s := &batch.Sprites[i]
		right, up := x, y
		if s.Angle != 0 {
			sin, cos := math.Sincos(float64(s.Angle) * math.Pi / 180)
			right, up = x.Scale(float32(cos)).Add(y.Scale(float32(sin))), y.Scale(float32(cos)).Sub(x.Scale(float32(sin)))
		}
		right, up = right.Scale(s.Size[0]/2), up.Scale(s.Size[1]/2)
		center := vec.Of(m.Point(s.Position))
		if !affine.Finite(center.Abs().Add(right.Abs()).Add(up.Abs()).Vec3()) || !r.frustum.sees(center, right, up, vec.V{}) {
			continue
		}
		top, bottom := center.Add(up), center.Sub(up)
		r.quads = append(r.quads, Quad{
			Corners: [4]mgl32.Vec3{top.Sub(right).Vec3(), top.Add(right).Vec3(), bottom.Add(right).Vec3(), bottom.Sub(right).Vec3()},
			Color:   orDefault(s.Color, white),
			Region:  orDefault(s.Region, mgl32.Vec4{0, 0, 1, 1}),
		})
	}
}
