package render_test

import (
	"bytes"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type (
	vec3 = mgl32.Vec3
	pose = transform.Transform
)

var (
	nan  = float32(math.NaN())
	inf  = float32(math.Inf(1))
	cube = render.MeshRenderer{Visible: true}
)

// A studio is a World with a camera at the origin, and a back end that records
// the latest frame.
type studio struct {
	*testing.T
	w      *registry.World
	r      *render.Renderer
	camera registry.Entity
	log    bytes.Buffer

	scene  render.Scene
	items  []render.Item
	meshes []*render.Mesh
	quads  []render.Quad
	endErr error
}

func newStudio(t *testing.T) *studio {
	st := &studio{T: t, w: registry.NewWorld(registry.WithSeed(1))}
	st.r = render.NewRenderer(st)
	st.r.Logger = slog.New(slog.NewTextHandler(&st.log, nil))
	st.camera = put(st, "camera", vec3{}, render.Camera{})
	return st
}

func (st *studio) Size() (int, int) { return 200, 100 }

func (st *studio) Begin(s *render.Scene) {
	st.scene, st.items, st.meshes, st.quads = *s, st.items[:0], st.meshes[:0], st.quads[:0]
}

func (st *studio) DrawMesh(item *render.Item, m *render.Mesh) {
	st.items, st.meshes = append(st.items, *item), append(st.meshes, m)
}

func (st *studio) DrawQuads(item *render.Item, quads []render.Quad) {
	st.items, st.quads = append(st.items, *item), append(st.quads, quads...)
}

func (st *studio) End() error { return st.endErr }

func put[T any](st *studio, name string, at vec3, component T) registry.Entity {
	e := st.w.CreateNamed(name)
	registry.Add(st.w, e, pose{Position: at})
	registry.Add(st.w, e, component)
	return e
}

func (st *studio) must(err error) {
	if err != nil {
		st.Helper()
		st.Fatal(err)
	}
}

// expectList draws a frame and checks the names of what was drawn, in order.
func (st *studio) expectList(want string) {
	st.Helper()
	st.must(st.r.Draw(st.w, 1))
	var got []string
	for _, item := range st.items {
		got = append(got, st.w.Name(item.Entity))
	}
	if !slices.Equal(got, strings.Fields(want)) {
		st.Fatalf("drew %v, want [%s]", got, want)
	}
}

func (st *studio) expect(what string, got, want vec3) {
	if st.Helper(); !(got.Sub(want).Len() < 1e-3) {
		st.Fatalf("%s is %v, want %v", what, got, want)
	}
}
