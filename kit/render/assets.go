package render

import (
	"cmp"
	"fmt"
	"image"
	"log/slog"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// A shelf holds one kind of asset by name.
type shelf[T any] struct {
	kind    string
	items   map[string]*T
	standIn *T // for a name that was never set
	// Neighbouring entities tend to use one name.
	lastName string
	last     *T
}

func (s *shelf[T]) set(name string, item *T) {
	if s.items == nil {
		s.items = map[string]*T{}
	}
	s.items[name], s.last = item, nil
}

func (s *shelf[T]) get(r *Renderer, name string) *T {
	if s.last == nil || name != s.lastName {
		if s.lastName, s.last = name, s.items[name]; s.last == nil {
			r.warn(warning{s.kind, name})
			s.last = s.standIn
		}
	}
	return s.last
}

// A memo lets one worker find the few names that a scene keeps using without hashing
// them. It holds one name for each length, modulo its size.
type memo[T any] [16]struct {
	name string
	item *T
}

// find returns the item with a name, or nil. It only reads s.
func (m *memo[T]) find(s *shelf[T], name string) *T {
	known := &m[uint(len(name))%uint(len(m))]
	if known.item == nil || known.name != name {
		known.name, known.item = name, s.items[name]
	}
	return known.item
}

// A warning is about something that the Renderer was asked for and lacks.
type warning struct{ kind, name string }

// maxWarnings bounds the log, and the memory for not repeating it.
const maxWarnings = 1000

func (r *Renderer) warn(w warning) {
	if r.warned[w] || len(r.warned) >= maxWarnings {
		return
	}
	r.warned[w] = true
	logger := cmp.Or(r.Logger, slog.Default())
	if w.kind == "camera" {
		logger.Warn("render: nothing is drawn, because no active entity has a Camera and a finite Transform")
	} else {
		logger.Warn("render: unknown "+w.kind, "name", w.name)
	}
}

func (r *Renderer) stockShelves() {
	r.models.kind, r.materials.kind, r.textures.kind, r.callbacks.kind = "mesh", "material", "texture", "draw callback"
	for name, mesh := range builtInMeshes() {
		r.models.set(name, newModel([]*Mesh{mesh}))
	}
	r.models.set("", r.models.items["cube"])
	r.SetMaterial("", Material{})
	r.SetMaterial("unlit", Material{})
	r.SetMaterial("lit", Material{Lit: true})
	r.SetTexture("", nil)

	magenta := mgl32.Vec4{1, 0, 1, 1}
	r.models.standIn = r.models.items["cube"]
	r.materials.standIn = &Material{Color: magenta}
	r.textures.standIn = &Material{Color: magenta, Transparent: true, DoubleSided: true}
	r.callbacks.standIn = new(callback)
}

// SetMesh gives a name for [MeshRenderer.MeshPath] to meshes that are drawn
// together, replacing any it had. The Renderer keeps the pointers: after
// editing a mesh, set it again. It fails if [Mesh.Check] does.
func (r *Renderer) SetMesh(name string, meshes ...*Mesh) error {
	for i, m := range meshes {
		if err := m.Check(); err != nil {
			return fmt.Errorf("render: mesh %d of %q: %w", i, name, err)
		}
	}
	r.models.set(name, newModel(slices.Clone(meshes)))
	return nil
}

// Mesh returns the meshes with a name, built-in ones too, for a draw function
// to pass to the back end. The slice is the Renderer's own.
func (r *Renderer) Mesh(name string) []*Mesh {
	if m := r.models.items[name]; m != nil {
		return m.meshes
	}
	return nil
}

// SetMaterial gives a name for [MeshRenderer.MaterialPath] to a material.
func (r *Renderer) SetMaterial(name string, m Material) {
	m.Color = orDefault(m.Color, white)
	r.materials.set(name, &m)
}

// SetTexture gives a name for [SpriteBatch.TexturePath] to an image. The back
// end gets the same value, so it can be an engine's own image type.
func (r *Renderer) SetTexture(name string, texture image.Image) {
	r.textures.set(name, &Material{Color: white, Texture: texture, Transparent: true, DoubleSided: true})
}

// SetCallback gives a name for [CustomDraw.Callback] to a function. It is
// called at its place in the draw list, and may change the Item and pass it to
// the Backend, or assert the Backend to its real type.
func (r *Renderer) SetCallback(name string, draw func(Backend, *Item)) {
	c := callback(draw)
	r.callbacks.set(name, &c)
}
