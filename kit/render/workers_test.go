package render_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// crowd fills a film with enough of everything for each system to use workers.
func (f film) crowd() {
	random := rand.New(rand.NewPCG(9, 10))
	place := func() vec3 { return vec3{random.Float32() - 0.5, random.Float32() - 0.5, 0}.Mul(900) }
	clip := clipAlongX([]float32{0, 0.35}, 0, 30)
	clip.Rotation = anim.Track[mgl32.Quat]{Times: []float32{0, 1}, Values: []mgl32.Quat{{}, transform.FromEuler(vec3{0, 0, 99})}}
	clip.Joints = []anim.JointClip{{Position: clip.Position}, {Rotation: clip.Rotation}}
	source := put(f.studio, "", vec3{}, clip)
	registry.Add(f.w, source, anim.Spline{Points: []vec3{place(), place(), place()}})
	registry.Add(f.w, source, anim.SpriteSheet{Columns: 4})
	registry.Add(f.w, source, filled(50, 50))
	shared := f.actor()
	for range 1500 {
		joint, skin := f.actor(), put(f.studio, "", vec3{}, render.MeshRenderer{Visible: true, MeshPath: "limb"})
		f.must(f.w.SetParent(joint, put(f.studio, "", place(), cube)))
		registry.Add(f.w, skin, anim.Skin{Joints: []registry.Entity{joint, shared}})
		registry.Add(f.w, skin, anim.Animator{Mode: anim.Loop, Speed: 4 * random.Float32(), Source: source})

		batch := dot()
		batch.Billboard = random.IntN(2) == 0
		sprite := put(f.studio, "", vec3{}, batch)
		f.must(f.w.SetParent(sprite, source))
		registry.Add(f.w, sprite, render.Interpolated{})
		registry.Add(f.w, sprite, render.YSort{})
		registry.Add(f.w, sprite, anim.SpriteAnimator{Speed: random.Float32(), Source: source})
		registry.Add(f.w, sprite, anim.SplineFollower{Mode: anim.Loop, Speed: 2000 * random.Float32(), Face: true, Source: source})
	}
}

func TestAnyWorkersAndEitherStorageDrawTheSame(t *testing.T) {
	play := func(workers int, storage ...registry.TypeOption) film {
		st := newStudio(t)
		st.must(errors.Join(
			registry.Define[render.MeshRenderer](st.w, "MeshRenderer", storage...),
			registry.Define[render.SpriteBatch](st.w, "SpriteBatch", storage...),
			registry.Define[render.Interpolated](st.w, "Interpolated", storage...),
			registry.Define[render.YSort](st.w, "YSort", storage...),
			registry.Define[anim.Skin](st.w, "Skin", storage...),
			registry.Define[anim.SpriteAnimator](st.w, "SpriteAnimator", storage...),
			registry.Define[tile.Layer](st.w, "TileLayer", storage...),
		))
		f := filmIn(st, system.WithFixedStep(step, system.Animation), system.WithWorkers(workers))
		f.crowd()
		for range 5 {
			f.must(f.s.Update(step * 7 / 10))
		}
		return f
	}
	want := play(1)
	if len(want.items) < 2000 || len(want.quads) < 3000 {
		t.Fatalf("%d items and %d quads test little", len(want.items), len(want.quads))
	}
	same := func(a, b render.Item) bool {
		return a.Entity == b.Entity && a.Matrix == b.Matrix && slices.Equal(a.Bones, b.Bones)
	}
	for i, got := range []film{play(2), play(7), play(3, registry.Sparse())} {
		if !slices.EqualFunc(got.items, want.items, same) || !slices.Equal(got.quads, want.quads) {
			t.Errorf("run %d drew another frame", i)
		}
	}
}

func TestACrowdDoesNotAllocate(t *testing.T) {
	f := newFilm(t, system.WithFixedStep(step, system.Animation), system.WithWorkers(2))
	f.crowd()
	frame := func() { f.must(f.s.Update(step * 7 / 10)) }
	for range 20 {
		frame()
	}
	if n := testing.AllocsPerRun(20, frame); n != 0 && !testenv.Race {
		t.Errorf("%v allocations a frame", n)
	}
}
