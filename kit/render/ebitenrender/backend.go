package ebitenrender

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/kit/render"
)

// A Backend is a [render.Backend] that draws on an Ebitengine image. The zero
// value is ready once it has a target.
type Backend struct {
	// Filter is how textures are sampled. The zero value suits pixel art. No filter
	// reads past the edge of a texture, or of a sprite's region.
	Filter ebiten.Filter
	// AntiAlias smooths edges, by drawing four times as many pixels.
	AntiAlias bool

	target   *ebiten.Image
	scene    *render.Scene
	textures textures
	queue    queue
	smooth   supersampler
	vertices []vertex
	err      error
}

// SetTarget chooses the image to draw on, which may be a sub-image. Call it
// before each frame, since Ebitengine's screen is not always the same image.
func (b *Backend) SetTarget(target *ebiten.Image) { b.target = target }

// Target returns the image being drawn on, with everything so far painted. What
// the caller adds is over that, and under whatever comes later in the draw list.
func (b *Backend) Target() *ebiten.Image {
	b.finish()
	return b.target
}

// Size returns the size of the target, or 1 by 1 if it cannot be drawn on.
func (b *Backend) Size() (width, height int) {
	if checkTarget(b.target) != nil {
		return 1, 1
	}
	return b.target.Bounds().Dx(), b.target.Bounds().Dy()
}

// Begin fills the target with the camera's background.
func (b *Backend) Begin(s *render.Scene) {
	b.scene, b.err, b.smooth.painted = nil, nil, false
	b.queue.reset()
	b.textures.age()
	if !b.canPaint() {
		return
	}
	b.scene = s
	level := func(i int) uint8 { return uint8(saturate(s.Camera.Background[i])*255 + 0.5) }
	b.target.Fill(color.RGBA{level(0), level(1), level(2), 255})
}

// End paints the rest of the frame. It returns an error if the target cannot be
// drawn on, or if something was left out for a bad mesh or texture.
func (b *Backend) End() error {
	b.finish()
	b.scene = nil
	return b.err
}

// DrawMesh draws the triangles of m that are finite.
func (b *Backend) DrawMesh(item *render.Item, m *render.Mesh) {
	if err := m.Check(); err != nil {
		b.fail(item, err)
		return
	}
	s, ok := b.surface(item)
	if !ok {
		return
	}
	s.region = regionOf(mgl32.Vec2{}, mgl32.Vec2{1, 1}, s.texels)
	b.vertices = b.vertices[:0]
	rigid := newPose(item.Matrix)
	for i, position := range m.Positions {
		at := rigid
		if len(item.Bones) > 0 && len(m.Joints) > 0 {
			at = newPose(item.Matrix.Mul4(skin(item.Bones, m.Joints[i], m.Weights[i])))
		}
		v := b.vertex(at.points.Mul4x1(position.Vec4(1)).Vec3())
		v.mirrored = at.mirrored
		if item.Material.Lit && len(m.Normals) > 0 {
			v.normal = unit(at.normals.Mul3x1(m.Normals[i]))
		}
		if len(m.UVs) > 0 {
			v.uv = m.UVs[i]
		}
		b.vertices = append(b.vertices, v)
	}
	v := b.vertices
	for i := 0; i < len(m.Indices); i += 3 {
		b.triangle(&s, [3]vertex{v[m.Indices[i]], v[m.Indices[i+1]], v[m.Indices[i+2]]})
	}
	for i := 0; len(m.Indices) == 0 && i < len(v); i += 3 {
		b.triangle(&s, [3]vertex(v[i:]))
	}
}

// DrawQuads draws the quads in order.
func (b *Backend) DrawQuads(item *render.Item, quads []render.Quad) {
	s, ok := b.surface(item)
	if !ok {
		return
	}
	s.DoubleSided = true
	for _, q := range quads {
		for i, part := range q.Color {
			s.Color[i] = item.Material.Color[i] * part
		}
		var v [4]vertex
		for i, corner := range q.Corners {
			v[i] = b.vertex(corner)
		}
		v[0].uv, v[2].uv = q.Region.Vec2(), mgl32.Vec2{q.Region[2], q.Region[3]}
		v[1].uv, v[3].uv = mgl32.Vec2{v[2].uv[0], v[0].uv[1]}, mgl32.Vec2{v[0].uv[0], v[2].uv[1]}
		s.region = regionOf(v[0].uv, v[2].uv, s.texels)
		b.triangle(&s, [3]vertex{v[0], v[3], v[2]})
		b.triangle(&s, [3]vertex{v[0], v[2], v[1]})
	}
}

// A surface is how the triangles of one item look.
type surface struct {
	render.Material
	image    *ebiten.Image
	texels   image.Rectangle
	region   region
	emissive float32
}

func (b *Backend) surface(item *render.Item) (surface, bool) {
	if b.target == nil || b.scene == nil {
		return surface{}, false
	}
	texture, err := b.textures.get(item.Material.Texture, b.target)
	if err != nil {
		b.fail(item, err)
		return surface{}, false
	}
	return surface{Material: item.Material, image: texture, texels: texture.Bounds(), emissive: item.Emissive}, true
}

func (b *Backend) fail(item *render.Item, err error) {
	b.err = cmp.Or(b.err, fmt.Errorf("ebitenrender: drawing entity %s: %w", item.Entity, err))
}

// canPaint reports whether the target can be drawn on, and if not notes why.
func (b *Backend) canPaint() bool {
	err := checkTarget(b.target)
	if err != nil {
		b.err, b.scene = cmp.Or(b.err, fmt.Errorf("ebitenrender: %w", err)), nil
	}
	return err == nil
}

func checkTarget(target *ebiten.Image) error {
	switch {
	case target == nil:
		return errors.New("there is nothing to draw on: call SetTarget first")
	case wholeOf(target) == nil:
		return errors.New("the target has been disposed")
	case target.Bounds().Empty():
		return errors.New("the target has no pixels")
	}
	if err := checkSize(target.Bounds().Size()); err != nil {
		return fmt.Errorf("the target %w", err)
	}
	return nil
}

// flush paints the queue, though with AntiAlias not yet on the target.
func (b *Backend) flush() {
	defer b.queue.reset()
	if len(b.queue.triangles) == 0 || !b.canPaint() {
		return
	}
	canvas, zoom := b.target, float32(1)
	if b.AntiAlias {
		if large := b.smooth.canvas(b.target); large != nil {
			canvas, zoom = large, 2
		}
	}
	sampler, err := samplerFor(b.Filter)
	if err == nil {
		err = b.queue.paint(canvas, zoom, sampler)
	}
	if err != nil {
		b.err = cmp.Or(b.err, fmt.Errorf("ebitenrender: %w", err))
	}
}

// finish puts all that has been drawn on the target.
func (b *Backend) finish() {
	if b.flush(); b.smooth.painted && b.canPaint() {
		b.smooth.resolve(b.target)
	}
}
