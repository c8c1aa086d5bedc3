package render

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/placed"
	"github.com/muster/muster/kit/internal/ranges"
	"github.com/muster/muster/kit/internal/vec"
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
	workers  int
	poses    transform.Poses
	matrices placed.Reader // It reads the same as poses.
	inactive life.InactiveSet
	actual   []actualPose
	scene    Scene
	frustum  frustum
	list     drawList
	quads    []Quad
	bones    []mgl32.Mat4
	batch    [64]entry
	item     Item

	// Scratch memory for making the list.
	runner     ranges.Runner
	meshPass   meshPass
	spritePass spritePass
	runs       []tileRun
	anyYSort   bool
	rows       lineage[uint32]
	planes     lineage[vec.V]
	groups     lineage[grouping]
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
func (r *Renderer) Draw(w *registry.World, alpha float32) error { return r.drawFrame(w, alpha, 1) }

func (r *Renderer) drawFrame(w *registry.World, alpha float32, workers int) error {
	if r.backend == nil {
		return nil
	}
	if r.world != nil {
		return errors.New("render: Draw was called from a draw function of the same Renderer")
	}
	r.world, r.workers = w, workers
	defer func() { r.world, r.poses, r.matrices = nil, transform.Poses{}, nil }()

	r.inactive.Collect(w)
	camera, pose, found := r.propagate(alpha)
	r.aim(camera, &pose)
	r.list.reset()
	r.quads = r.quads[:0]
	if found {
		r.collectLights()
		r.anyYSort = view.Of[YSort](w, view.IncludeDisabled()).Count() > 0
		r.rows.reset()
		r.planes.reset()
		r.collectTiles()
		r.meshPass.collect(r)
		r.spritePass.collect(r)
		r.collectCallbacks()
		for _, t := range r.types {
			t.collect(r)
		}
		r.applyGroups()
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
	item.Scene, item.Entity, item.Material, item.Bones = &r.scene, e.entity, *e.material, nil
	item.Emissive, item.CastShadows, item.ReceiveShadows = e.emissive, e.castShadows, e.receiveShadows
	for i := range 4 { // Writing in place is quicker than copying a new matrix.
		item.Matrix[4*i], item.Matrix[4*i+1], item.Matrix[4*i+2], item.Matrix[4*i+3] = e.matrix[0][i], e.matrix[1][i], e.matrix[2][i], 0
	}
	item.Matrix[15] = 1
	item.Material.Color, item.Material.Transparent = e.color, e.transparent
	e.what.draw(r, e)
}

// place returns e's world matrix, or false if e is to be left out.
func (r *Renderer) place(e registry.Entity) (*affine.Matrix, bool) {
	m, ok := r.matrices.MatrixOf(e)
	return m, ok && !r.inactive.Has(e)
}

// An actualPose is a Transform that a drawn one stands in for.
type actualPose struct {
	at    *transform.Transform
	value transform.Transform
}

// propagate sets r.poses, and returns what findCamera does. The drawn Transforms are in
// the World only while the cache is built from them, when no code of the game's runs.
func (r *Renderer) propagate(alpha float32) (camera Camera, pose affine.Matrix, found bool) {
	if alpha < 1 {
		r.interpolate(alpha)
	}
	r.poses, r.matrices = transform.Propagated(r.world), placed.ReaderOf(r.world)
	if camera, pose, found = r.findCamera(); found && r.scroll(pose.Position()) {
		r.poses = transform.Propagated(r.world)
	}
	for _, a := range slices.Backward(r.actual) { // One that is blended and scrolled is there twice.
		*a.at = a.value
	}
	clear(r.actual)
	r.actual = r.actual[:0]
	return camera, pose, found
}

// findCamera returns the camera to look through, and its world matrix.
func (r *Renderer) findCamera() (chosen Camera, pose affine.Matrix, found bool) {
	pose, best := affine.Identity, 0
	for e, c := range view.Of[Camera](r.world).All() {
		rank := 1
		if e == r.Camera {
			rank = 3
		} else if c.IsMainCamera {
			rank = 2
		}
		if m, ok := r.place(e); ok && rank > best {
			chosen, pose, best = *c, *m, rank
		}
	}
	return chosen, pose, best > 0
}

// aim sets up the scene and the frustum.
func (r *Renderer) aim(chosen Camera, pose *affine.Matrix) {
	s := &r.scene
	s.Width, s.Height = r.backend.Size()
	s.Camera, s.Eye, s.Lights = chosen.usable(), pose.Position(), s.Lights[:0]
	s.View, s.Projection = ViewMatrix(pose.Mat4()), chosen.ProjectionMatrix(float32(s.Width)/float32(s.Height))
	r.frustum = newFrustum(s)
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
