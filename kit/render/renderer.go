package render

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A Renderer turns a World into calls of a [Backend]. It holds assets and
// scratch memory, and none of the game's state. Make one with [NewRenderer],
// and use it from one goroutine at a time.
type Renderer struct {
	// Camera is the entity to look through. If it is zero or has no usable
	// [Camera], the first main camera is used, or else the first camera.
	Camera registry.Entity
	// Logger gets one warning for each unknown asset name, and one if there is
	// no camera. Nil means slog.Default().
	Logger *slog.Logger

	backend   Backend
	models    shelf[model]
	materials shelf[Material]
	textures  shelf[Material]
	callbacks shelf[callback]
	types     []collector
	warned    map[warning]bool

	// The frame being drawn.
	world    *registry.World
	poses    transform.Poses
	inactive life.InactiveSet
	actual   []actualPose
	scene    Scene
	frustum  frustum
	list     drawList
	quads    []Quad
	batch    [64]entry
	item     Item
}

// NewRenderer returns a Renderer that knows the built-in meshes and materials.
// With a nil back end it does nothing, which suits a server.
func NewRenderer(b Backend) *Renderer {
	r := &Renderer{backend: b, warned: map[warning]bool{}}
	r.stockShelves()
	return r
}

// Draw draws one frame of w. Alpha, from 0 to 1, is how far [Interpolated]
// entities are from their previous pose; pass 1 to draw them where they are.
// It propagates transforms, so nothing else may use w meanwhile.
//
// An unknown mesh is drawn as a cube, and an unknown material or texture in
// magenta. With no camera the frame is empty.
func (r *Renderer) Draw(w *registry.World, alpha float32) error {
	if r.backend == nil {
		return nil
	}
	if r.world != nil {
		return errors.New("render: Draw was called from a draw function of the same Renderer")
	}
	r.world = w
	defer func() { r.world, r.poses = nil, transform.Poses{} }()

	r.inactive.Collect(w)
	r.propagate(alpha)
	r.list.reset()
	r.quads = r.quads[:0]
	if r.aim() {
		r.collectLights()
		r.collectMeshes()
		r.collectSprites()
		r.collectCallbacks()
		for _, t := range r.types {
			t.collect(r)
		}
	} else {
		r.warn(warning{kind: "camera"})
	}

	r.backend.Begin(&r.scene)
	for keys := range slices.Chunk(r.list.sorted(), len(r.batch)) {
		// Fetched together, entries wait for memory side by side.
		for i, k := range keys {
			r.batch[i] = r.list.entries[k.index]
		}
		for i := range keys {
			r.draw(&r.batch[i])
		}
	}
	return r.backend.End()
}

func (r *Renderer) draw(e *entry) {
	item := &r.item
	*item = Item{
		Scene: &r.scene, Entity: e.entity, Matrix: e.matrix.Mat4(), Material: *e.material,
		Emissive: e.emissive, CastShadows: e.castShadows, ReceiveShadows: e.receiveShadows,
	}
	item.Material.Color, item.Material.Transparent = e.color, e.transparent
	e.what.draw(r, e)
}

// place returns e's world matrix, or false if e is to be left out.
func (r *Renderer) place(e registry.Entity) (affine.Matrix, bool) {
	m, ok := r.poses.Matrix(e)
	return affine.FromMat4(m), ok && !r.inactive.Has(e)
}

// aim sets up the scene and the frustum, and reports whether there is a camera.
func (r *Renderer) aim() bool {
	var chosen Camera
	pose, best := affine.Identity, 0
	for e, c := range view.Of[Camera](r.world).All() {
		rank := 1
		if e == r.Camera {
			rank = 3
		} else if c.IsMainCamera {
			rank = 2
		}
		if m, ok := r.place(e); ok && rank > best {
			chosen, pose, best = *c, m, rank
		}
	}
	s := &r.scene
	s.Width, s.Height = r.backend.Size()
	s.Camera, s.Eye, s.Lights = chosen.usable(), pose.Position(), s.Lights[:0]
	s.View, s.Projection = ViewMatrix(pose.Mat4()), chosen.ProjectionMatrix(float32(s.Width)/float32(s.Height))
	r.frustum = newFrustum(s)
	return best > 0
}

func (r *Renderer) collectLights() {
	for e, l := range view.Of[Light](r.world).All() {
		m, ok := r.place(e)
		if !ok || l.Intensity == 0 || !affine.Finite(l.Color.Mul(l.Intensity)) || !affine.Finite(mgl32.Vec3{l.Range, l.SpotAngle, l.SpotInnerAngle}) {
			continue
		}
		if l.Type != Directional && !(l.Range > 0 && r.frustum.seesBall(m.Position(), l.Range)) {
			continue
		}
		rotation, _ := m.Decompose()
		r.scene.Lights = append(r.scene.Lights, SceneLight{*l, m.Position(), rotation.Rotate(mgl32.Vec3{0, 0, -1})})
	}
}
