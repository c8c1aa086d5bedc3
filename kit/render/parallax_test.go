package render_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func TestParallaxMovesOnlyWhatIsDrawn(t *testing.T) {
	st := newStudio(t)
	level := put(st, "level", vec3{2, 0, -50}, render.YSort{})
	registry.Get[pose](st.w, level).Scale = vec3{2, 2, 1}
	cloud, bird := put(st, "cloud", vec3{3, 0, 0}, render.Parallax{Factor: mgl32.Vec2{0.5, 0}, Origin: mgl32.Vec2{1, 0}}), put(st, "bird", vec3{0, 1, 0}, cube)
	st.must(st.w.SetParent(cloud, level))
	st.must(st.w.SetParent(bird, cloud))
	registry.Add(st.w, cloud, render.Interpolated{Previous: pose{Position: vec3{1, 0, 0}}, Parent: level, Recorded: true})
	registry.Set(st.w, st.camera, pose{Position: vec3{16, 8, 0}})
	registry.Add(st.w, st.camera, render.Interpolated{Previous: pose{Position: vec3{8, 0, 0}}, Recorded: true})
	drawn := func(alpha float32) vec3 {
		st.must(st.r.Draw(st.w, alpha))
		st.expect("the game's place", transform.WorldPosition(st.w, bird), vec3{8, 2, -50})
		return st.items[0].Matrix.Col(3).Vec3()
	}
	st.expect("the drawn place", drawn(1), vec3{14, 10, -50})
	st.expect("the blended place", drawn(0.5), vec3{10, 6, -50})
	st.r.Camera = put(st, "second", vec3{4, 0, 0}, render.Camera{})
	st.expect("the place for another camera", drawn(1), vec3{8, 2, -50})
	registry.Get[render.Parallax](st.w, cloud).Factor[0] = nan
	st.r.Camera = st.camera
	st.expect("the place with a bad factor", drawn(1), vec3{8, 2, -50})
}
