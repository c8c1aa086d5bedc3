package render_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// newFlatStudio sees from -10 to 10 along X, and from -5 to 5 along Y.
func newFlatStudio(t *testing.T) *studio {
	st := newStudio(t)
	registry.Set(st.w, st.camera, render.Camera{Projection: render.Orthographic, NearPlane: -100, FarPlane: 100})
	return st
}

func dot() render.SpriteBatch {
	return render.SpriteBatch{Visible: true, Sprites: []render.Sprite{{Size: mgl32.Vec2{1, 1}}}}
}

func (st *studio) spawn(lines string) registry.Entity {
	st.Helper()
	lib := prefab.NewLibrary(prefab.Strict())
	st.must(render.Register(st.w))
	st.must(lib.Load("it.prefab", strings.NewReader("name = It\n"+lines)))
	e, err := lib.Spawn(st.w, "It")
	st.must(err)
	return e
}

func TestASpriteInOrderNeedsNoFade(t *testing.T) {
	st := newFlatStudio(t)
	st.spawn("component = SpriteBatch: sprites=[((0,0,0), (1,1), 0, (1,0,0,1), (0,0,1,1))]")
	st.expectList("It")
}

func TestSpriteFrames(t *testing.T) {
	st := newFlatStudio(t)
	s := system.NewScheduler(st.w)
	st.must(anim.Install(s))
	e := st.spawn(`component = SpriteBatch: sprites=[(size=(1,1)), (size=(1,1), region=(1,0.5,0.5,1))]
component = SpriteSheet: 4 / 2 / [
	(name=run, first=1, count=3, frameTime=80ms, mode=Loop),
	(name=jump, first=5),
]
component = SpriteAnimator: run`)
	expect := func(whole, mirroredQuarter mgl32.Vec4) {
		t.Helper()
		if st.expectList("It"); st.quads[0].Region != whole || st.quads[1].Region != mirroredQuarter {
			t.Fatalf("the regions are %v and %v", st.quads[0].Region, st.quads[1].Region)
		}
	}
	expect(mgl32.Vec4{0.25, 0, 0.5, 0.5}, mgl32.Vec4{0.75, 0.5, 0.625, 0.75})
	st.must(s.Update(80 * time.Millisecond))
	expect(mgl32.Vec4{0.5, 0, 0.75, 0.5}, mgl32.Vec4{0.875, 0.5, 0.75, 0.75})
	registry.Get[anim.SpriteAnimator](st.w, e).Play("jump")
	expect(mgl32.Vec4{0.25, 0.5, 0.5, 1}, mgl32.Vec4{0.75, 0.75, 0.625, 1})
	registry.Get[anim.SpriteAnimator](st.w, e).Play("fly")
	expect(mgl32.Vec4{0, 0, 0.25, 0.5}, mgl32.Vec4{0.625, 0.5, 0.5, 0.75})
	if !strings.Contains(st.log.String(), `unknown sprite clip" name=fly`) {
		t.Errorf("the log is %q", &st.log)
	}
}

func TestFade(t *testing.T) {
	black := mgl32.Vec4{0, 0, 0, 0.5}
	for fade, alpha := range map[float32]float32{0: 0.5, 0.5: 0.25, 1: 0, inf: 0, -1: 0.5, nan: 0.5} {
		st := newFlatStudio(t)
		put(st, "mesh", vec3{}, render.MeshRenderer{Visible: true, Color: black, Fade: fade})
		put(st, "batch", vec3{}, render.SpriteBatch{Visible: true, Fade: fade, Sprites: []render.Sprite{{Size: mgl32.Vec2{1, 1}, Color: black}}})
		put(st, "sprite", vec3{}, render.SpriteBatch{Visible: true, Sprites: []render.Sprite{{Size: mgl32.Vec2{1, 1}, Color: black, Fade: fade}}})
		layer := filled(1, 1)
		layer.Color, layer.Fade = black, fade
		put(st, "layer", vec3{}, layer)
		if alpha == 0 {
			st.expectList("")
			continue
		}
		st.expectList("layer mesh batch sprite")
		for i, item := range st.items {
			got := item.Material.Color[3]
			if i > 1 {
				got *= st.quads[i-1].Color[3]
			}
			if got != alpha {
				t.Errorf("a fade of %v leaves the %s an alpha of %v", fade, st.w.Name(item.Entity), got)
			}
		}
	}
}

func filled(columns, rows int) tile.Layer {
	l := tile.Layer{Columns: int32(columns), Cells: make([]tile.Cell, columns*rows), Tiles: make([]tile.Tile, 1), CellSize: mgl32.Vec2{1, 1}, Visible: true}
	for i := range l.Cells {
		l.Cells[i] = 1
	}
	return l
}

func TestYSort(t *testing.T) {
	st := newFlatStudio(t)
	sorted := func(e registry.Entity, offset float32) registry.Entity {
		registry.Add(st.w, e, render.YSort{Offset: offset})
		return e
	}
	hero := sorted(put(st, "hero", vec3{0, 0.5, 0}, dot()), 0)
	sorted(put(st, "tree", vec3{0, 2, 0}, dot()), -3.5)
	sorted(put(st, "wall", vec3{0, 2, 0}, filled(3, 2)), 0)
	sorted(put(st, "bird", vec3{0, 4, 1}, dot()), nan)
	put(st, "ground", vec3{0, -4, 0}, dot())
	st.expectList("ground wall hero wall tree bird")
	registry.Get[pose](st.w, hero).Position[1] = -2
	st.expectList("ground wall wall tree hero bird")
	registry.Get[render.SpriteBatch](st.w, hero).Priority = -1
	st.expectList("hero ground wall wall tree bird")
	registry.Get[render.SpriteBatch](st.w, hero).Priority = 0
	st.must(st.w.SetParent(put(st, "hat", vec3{0, 6, 0}, dot()), hero))
	st.expectList("ground wall wall tree hero hat bird")
}
