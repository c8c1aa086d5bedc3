package render_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func (st *studio) drawOrder() (order []registry.Entity) {
	st.must(st.r.Draw(st.w, 1))
	for _, item := range st.items {
		order = append(order, item.Entity)
	}
	return order
}

func TestOrderAtEqualDepthIsSteady(t *testing.T) {
	for _, count := range []int{12, 2000} {
		st, random := newFlatStudio(t), rand.New(rand.NewPCG(7, 8))
		st.must(render.Register(st.w))
		st.must(registry.Define[beam](st.w, "Beam", registry.Sparse()))
		st.r.SetCallback("cube", st.drawCube)
		render.RegisterDraw(st.r, func(b render.Backend, item *render.Item, _ *beam) { st.drawCube(b, item) },
			func(*beam) render.Placement { return render.Placement{Transparent: true} })
		spawn := func() registry.Entity {
			at := vec3{random.Float32(), random.Float32(), -3}
			switch random.IntN(5) {
			case 0:
				return put(st, "", at, dot())
			case 1:
				return put(st, "", at, render.MeshRenderer{Visible: true, Fade: 0.5})
			case 2:
				return put(st, "", at, filled(2, 2))
			case 3:
				return put(st, "", at, render.CustomDraw{Visible: true, Transparent: true, Callback: "cube"})
			}
			return put(st, "", at, beam{})
		}
		var want []registry.Entity
		for range count {
			want = append(want, spawn())
		}
		// At first the order is that of creation, with tile layers underneath.
		isLayer := func(e registry.Entity) bool { return registry.Has[tile.Layer](st.w, e) }
		layers := slices.DeleteFunc(slices.Clone(want), func(e registry.Entity) bool { return !isLayer(e) })
		want = append(layers, slices.DeleteFunc(want, isLayer)...)
		for round := range 6 {
			got := st.drawOrder()
			kept := map[registry.Entity]bool{}
			for _, e := range want {
				kept[e] = true
			}
			if !slices.Equal(slices.DeleteFunc(slices.Clone(got), func(e registry.Entity) bool { return !kept[e] }), want) {
				t.Fatalf("among %d, the order changed before round %d", count, round)
			}
			for range count / 4 {
				st.w.Destroy(got[random.IntN(len(got))])
				life.SetActive(st.w, got[random.IntN(len(got))], true)
				spawn()
			}
			want = slices.DeleteFunc(got, func(e registry.Entity) bool { return !st.w.Alive(e) })
			if round%2 == 1 {
				var file bytes.Buffer
				st.must(save.Write(&file, st.w))
				st.w.Reset()
				st.must(save.Read(&file, st.w))
			}
		}
	}
}

func TestABatchGoesByItsSprites(t *testing.T) {
	st := newFlatStudio(t)
	at := func(places ...vec3) render.SpriteBatch {
		b := render.SpriteBatch{Visible: true}
		for _, p := range places {
			b.Sprites = append(b.Sprites, render.Sprite{Position: p, Size: mgl32.Vec2{1, 1}})
		}
		return b
	}
	put(st, "near", vec3{0, 0, -50}, at(vec3{0, 0, 49}, vec3{0, 0, nan}))
	put(st, "middle", vec3{}, at(vec3{99, 0, -2}, vec3{0, 0, -12}))
	put(st, "far", vec3{}, at(vec3{0, 0, -9}))
	st.expectList("far middle near")
}

func TestAHalfTurnKeepsTheOrderAtEqualDepth(t *testing.T) {
	turns := []mgl32.Quat{
		transform.FromEuler(vec3{0, 180, 0}), transform.FromEuler(vec3{180, 0, 0}), mgl32.QuatRotate(math.Pi, vec3{0, 1, 0}),
	}
	for _, turn := range turns {
		for _, off := range []vec3{{9, 9, 0}, {-9, -9, 0}} {
			for _, turned := range []string{"ground", "hero", "camera"} {
				st := newStudio(t)
				*registry.Get[render.Camera](st.w, st.camera) = render.Camera{Projection: render.Orthographic, Height: 99, NearPlane: -9, FarPlane: 9}
				st.r.SetCallback("cube", st.drawCube)
				batch := dot()
				batch.Sprites[0].Position = off
				put(st, "under", vec3{}, dot())
				named := map[string]registry.Entity{"camera": st.camera, "hero": put(st, "hero", vec3{}, batch), "ground": put(st, "ground", off, filled(4, 4))}
				st.must(st.w.SetParent(put(st, "sword", off, dot()), named["hero"]))
				st.must(st.w.SetParent(put(st, "glow", off, render.CustomDraw{Visible: true, Transparent: true, Callback: "cube"}), named["hero"]))
				put(st, "over", off, dot())
				registry.Get[pose](st.w, named[turned]).Rotation = turn
				st.expectList("ground under hero sword glow over")
			}
		}
	}
}

func TestATurnedEntityKeepsSmallDepths(t *testing.T) {
	st := newFlatStudio(t)
	batch := dot()
	batch.Sprites[0].Position[2] = -1e-5
	hero := put(st, "hero", vec3{0, 0, -3}, batch)
	st.must(st.w.SetParent(put(st, "cape", vec3{1, 0, 1e-5}, dot()), hero))
	put(st, "wall", vec3{0, 0, -3}, dot())
	registry.Get[pose](st.w, hero).Rotation = transform.FromEuler(vec3{0, 180, 0})
	st.expectList("cape wall hero")
}
