package render

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// sprites draws an entry's range of quads.
type sprites struct{}

func (sprites) draw(r *Renderer, e *entry) {
	r.backend.DrawQuads(&r.item, r.quads[e.first:e.end:e.end])
}

// A spritePass lists the SpriteBatches, makes their quads on any number of workers,
// and adds those with one in view to the draw list.
type spritePass struct {
	r       *Renderer
	rows    []spriteRow
	mirrors lineage[mgl32.Vec2]
}

type spriteRow struct {
	entity   registry.Entity
	batch    *SpriteBatch
	animator *anim.SpriteAnimator
	signs    mgl32.Vec2 // These are the mirroring of a billboard.
	// Renderer.quads has room for all the sprites from first on. Those in view fill
	// it up to end.
	first, end uint32
	depth      float32
}

const spriteCost = 40 // This is in nanoseconds, roughly.

func (p *spritePass) collect(r *Renderer) {
	p.r, p.rows = r, p.rows[:0]
	p.mirrors.reset()
	before, end := len(r.quads), len(r.quads)
	for e, row := range view.Of2[SpriteBatch, anim.SpriteAnimator](r.world, view.Optional[anim.SpriteAnimator]()).All() {
		batch, animator := row.Get()
		if !batch.Visible || batch.Fade >= 1 {
			continue
		}
		p.rows = append(p.rows, spriteRow{entity: e, batch: batch, animator: animator, first: uint32(end), end: uint32(end)})
		if end += len(batch.Sprites); batch.Billboard {
			p.rows[len(p.rows)-1].signs = p.signsOf(e)
		}
	}
	r.quads = slices.Grow(r.quads, end-before)[:end]
	r.runner.Run(r.workers, len(p.rows), (len(p.rows)+end-before)*spriteCost, p)
	for i := range p.rows {
		if row := &p.rows[i]; row.first < row.end {
			r.addSprites(row)
		}
	}
	clear(p.rows)
}

// signsOf returns the signs of the X and Y scales of e and its ancestors, multiplied.
// A world matrix cannot tell them: it is the same for a flip in Y as for a flip in X
// with a half turn, and a billboard ignores the turn.
func (p *spritePass) signsOf(e registry.Entity) mgl32.Vec2 {
	w := p.r.world
	return p.mirrors.of(w, e, mgl32.Vec2{1, 1}, func(signs mgl32.Vec2, e registry.Entity) mgl32.Vec2 {
		t := registry.Get[transform.Transform](w, e)
		if t == nil {
			return signs
		}
		own := affine.Signs(t.Scale)
		return mgl32.Vec2{signs[0] * own[0], signs[1] * own[1]}
	})
}

// DoRange makes the quads of some of the rows.
func (p *spritePass) DoRange(first, end int) {
	for i := first; i < end; i++ {
		row := &p.rows[i]
		if matrix, ok := p.r.place(row.entity); ok {
			p.r.makeQuads(row, matrix)
		}
	}
}

func (r *Renderer) addSprites(row *spriteRow) {
	matrix, _ := r.place(row.entity)
	material := r.textures.get(r, row.batch.TexturePath)
	if row.animator != nil {
		r.showFrame(row.entity, row.animator, material, r.quads[row.first:row.end])
	}
	added := r.list.add(row.entity, matrix, row.batch.Priority, true, r.batchDepth(row, matrix))
	added.what, added.material = sprites{}, material
	setFaded(&added.color, &material.Color, row.batch.Fade)
	added.first, added.end, added.row = row.first, row.end, r.rowOf(row.entity, plainRow)
}

// showFrame narrows the regions of quads to the frame that e's animator is at.
func (r *Renderer) showFrame(e registry.Entity, a *anim.SpriteAnimator, material *Material, quads []Quad) {
	if !a.Source.IsZero() {
		e = a.Source
	}
	sheet := registry.Get[anim.SpriteSheet](r.world, e)
	if sheet == nil {
		return
	}
	frame, ok := sheet.Frame(a.Clip, a.Time)
	if !ok {
		r.warn(warning{"sprite clip", a.Clip})
	}
	part := orDefault(sheet.Region(frame), wholeTexture)
	for i := range quads {
		quads[i].Region = inset(within(quads[i].Region, part), material.Texture)
	}
}

// makeQuads writes the row's sprites that are finite and in view to r.quads. It puts
// the row's depth midway between the nearest sprite and the farthest, in view
// or not, so that culling does not reorder batches.
func (r *Renderer) makeQuads(row *spriteRow, m *affine.Matrix) {
	batch := row.batch
	x, y, z, origin := column(m, 0), column(m, 1), column(m, 2), column(m, 3)
	across, along := x, y
	if batch.Billboard {
		across, along = r.frustum.right.Scale(x.Len()*row.signs[0]), r.frustum.up.Scale(y.Len()*row.signs[1])
	}
	nearest, farthest := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	for i := range batch.Sprites {
		s := &batch.Sprites[i]
		right, up := across, along
		if s.Angle != 0 {
			sin, cos := math.Sincos(float64(s.Angle) * math.Pi / 180)
			right = across.Scale(float32(cos)).Add(along.Scale(float32(sin)))
			up = along.Scale(float32(cos)).Sub(across.Scale(float32(sin)))
		}
		right, up = right.Scale(s.Size[0]/2), up.Scale(s.Size[1]/2)
		center := x.Scale(s.Position[0]).Add(y.Scale(s.Position[1])).Add(z.Scale(s.Position[2])).Add(origin)
		if extent := center.Abs().Add(right.Abs()).Add(up.Abs()); extent.X*0+extent.Y*0+extent.Z*0 != 0 {
			continue
		}
		depth := r.frustum.depth(center)
		nearest, farthest = min(nearest, depth), max(farthest, depth)
		if s.Fade >= 1 || !r.frustum.sees(center, right, up, vec.V{}) {
			continue
		}
		top, bottom := center.Add(up), center.Sub(up)
		q := &r.quads[row.end]
		setCorner(&q.Corners[0], top.Sub(right))
		setCorner(&q.Corners[1], top.Add(right))
		setCorner(&q.Corners[2], bottom.Add(right))
		setCorner(&q.Corners[3], bottom.Sub(right))
		setFaded(&q.Color, &s.Color, s.Fade)
		if q.Region = s.Region; unset(&s.Region) {
			q.Region = wholeTexture
		}
		row.end++
	}
	row.depth = nearest/2 + farthest/2
}

func setCorner(corner *mgl32.Vec3, at vec.V) { corner[0], corner[1], corner[2] = at.X, at.Y, at.Z }
