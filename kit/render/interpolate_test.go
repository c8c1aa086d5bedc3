package render_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

const step = 100 * time.Millisecond

// A film is a studio with a wide view, and the systems of anim and render.
type film struct {
	*studio
	s *system.Scheduler
}

func newFilm(t *testing.T, options ...system.Option) film { return filmIn(newStudio(t), options...) }

func filmIn(st *studio, options ...system.Option) film {
	registry.Set(st.w, st.camera, render.Camera{Projection: render.Orthographic, NearPlane: -500, Height: 500})
	f := film{st, system.NewScheduler(st.w, options...)}
	st.must(errors.Join(anim.Install(f.s), render.Install(f.s, st.r)))
	st.must(st.r.SetMesh("limb", &render.Mesh{Positions: []vec3{{}, {1}, {0, 1}}, Joints: make([][4]uint16, 3), Weights: []mgl32.Vec4{{1}, {1}, {1}}}))
	return f
}

func newFixedFilm(t *testing.T) film {
	return newFilm(t, system.WithFixedStep(step, system.Physics, system.Animation))
}

func (f film) actor() registry.Entity {
	e := put(f.studio, "", vec3{}, cube)
	registry.Add(f.w, e, render.Interpolated{})
	return e
}

// drawn returns e's matrix in the latest frame, with that of its first bone.
func (f film) drawn(e registry.Entity) mgl32.Mat4 {
	f.Helper()
	i := slices.IndexFunc(f.items, func(item render.Item) bool { return item.Entity == e })
	if i < 0 {
		f.Fatal("the entity was not drawn")
	}
	if bones := f.items[i].Bones; len(bones) > 0 {
		return f.items[i].Matrix.Mul4(bones[0])
	}
	return f.items[i].Matrix
}

// expectPath plays frames of half a step, and checks the X at which each draws e.
func (f film) expectPath(e registry.Entity, path ...float32) {
	f.Helper()
	for i, x := range path {
		f.must(f.s.Update(step / 2))
		f.expect(fmt.Sprint("the position in frame ", i), f.drawn(e).Col(3).Vec3(), vec3{x, 0, 0})
	}
}

func clipAlongX(times []float32, xs ...float32) (c anim.Clip) {
	c.Position.Times = times
	for _, x := range xs {
		c.Position.Values = append(c.Position.Values, vec3{x, 0, 0})
	}
	return c
}

func TestJumpsInAClip(t *testing.T) {
	stepped := clipAlongX([]float32{0, 0.15, 1}, 0, 50, 60)
	stepped.Position.Interpolation = anim.Step
	ramp := clipAlongX([]float32{0, 0.3}, 0, 30)
	for name, c := range map[string]struct {
		clip     anim.Clip
		animator anim.Animator
		path     []float32
	}{
		"loop":          {ramp, anim.Animator{Mode: anim.Loop, Speed: 1}, []float32{0, 5, 10, 15, 0, 0, 0, 5}},
		"loop back":     {ramp, anim.Animator{Mode: anim.Loop, Speed: -1, Time: step}, []float32{10, 5, 20, 20, 20, 15}},
		"seamless loop": {clipAlongX([]float32{0, 0.1, 0.2}, 0, 10, 0), anim.Animator{Mode: anim.Loop, Speed: 1}, []float32{0, 5, 10, 5, 0, 5}},
		"ping-pong":     {ramp, anim.Animator{Mode: anim.PingPong, Speed: 3}, []float32{0, 15, 30, 15, 0, 15}},
		"step keys":     {stepped, anim.Animator{Speed: 1}, []float32{0, 0, 50, 50}},
		"equal times":   {clipAlongX([]float32{0, 0.2, 0.2, 0.4}, 0, 20, 70, 90), anim.Animator{Speed: 1}, []float32{0, 5, 70, 70, 70, 75}},
		"far start":     {clipAlongX([]float32{0, 0.1}, 80, 90), anim.Animator{Speed: 1}, []float32{80, 85, 90, 90}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixedFilm(t)
			own, joint, skin := f.actor(), f.actor(), put(f.studio, "", vec3{}, render.MeshRenderer{Visible: true, MeshPath: "limb"})
			registry.Add(f.w, own, c.clip)
			registry.Add(f.w, own, c.animator)
			registry.Add(f.w, skin, anim.Clip{Joints: []anim.JointClip{{Position: c.clip.Position}}})
			registry.Add(f.w, skin, anim.Skin{Joints: []registry.Entity{joint}})
			registry.Add(f.w, skin, c.animator)
			f.must(f.s.Update(step / 2))
			start := f.s.Snapshot(nil)
			for _, e := range []registry.Entity{own, joint, skin} {
				f.expectPath(e, c.path...)
				f.must(f.s.Restore(start))
			}
		})
	}
}

func TestSeeksAndChangesOfClip(t *testing.T) {
	f := newFixedFilm(t)
	e := f.actor()
	registry.Add(f.w, e, clipAlongX([]float32{0, 1}, 0, 100))
	registry.Add(f.w, e, anim.Animator{Speed: 1})
	a := registry.Get[anim.Animator](f.w, e)
	f.expectPath(e, 0, 0, 5)
	a.Time = 5 * step
	f.expectPath(e, 50, 55)
	registry.Set(f.w, e, clipAlongX([]float32{0, 1}, 0, -100))
	f.expectPath(e, -60, -65)
	a.Source = put(f.studio, "", vec3{}, clipAlongX([]float32{0, 0.8}, 100, 180))
	f.expectPath(e, 170, 175, 180, 180)
	registry.Get[pose](f.w, e).Position[0], a.Speed = 0, -1
	f.expectPath(e, 180, 175)
}

func TestAnAdjustedClipIsStillBlended(t *testing.T) {
	f := newFixedFilm(t)
	e := f.actor()
	registry.Add(f.w, e, clipAlongX([]float32{0, 1}, 0, 100))
	registry.Add(f.w, e, anim.Animator{Speed: 1})
	f.must(f.s.Add(system.Spec{Name: "adjust", Phase: system.Animation, Run: func(*system.Frame) error {
		registry.Get[pose](f.w, e).Position[0] += 100
		return nil
	}}))
	f.must(f.s.Update(step * 3 / 2))
	f.expectPath(e, 110, 115, 120)
}

func TestJumpsAlongASpline(t *testing.T) {
	f := newFixedFilm(t)
	e := f.actor()
	registry.Add(f.w, e, anim.Spline{Points: []vec3{{}, {35, 0, 0}}})
	registry.Add(f.w, e, anim.SplineFollower{Mode: anim.Loop, Speed: 100, Face: true})
	follower := registry.Get[anim.SplineFollower](f.w, e)
	f.expectPath(e, 0, 0, 5, 10, 15, 20, 25, 5, 5, 5, 10)
	follower.Distance, follower.Mode = 22, anim.PingPong
	f.expectPath(e, 22, 27, 32, 30)
	f.expect("the facing after the turn", f.drawn(e).Col(2).Vec3(), vec3{1, 0, 0})
	follower.Source = put(f.studio, "", vec3{100, 0, 0}, anim.Spline{Points: []vec3{{}, {90, 0, 0}}})
	f.expectPath(e, 142, 147)
	registry.Get[pose](f.w, follower.Source).Position[0] += 10
	f.expectPath(e, 152, 162)
}

// With the Animation phase run once a frame, its poses need no blending, while those
// of a fixed phase on the same entity still do.
func TestClipsAndSplinesOutsideTheFixedStep(t *testing.T) {
	for _, phase := range []system.Phase{system.Physics, system.AI, system.Unphased} {
		for _, frame := range []time.Duration{step / 7, step, step * 5 / 2} {
			f := newFilm(t, system.WithFixedStep(step, phase))
			played, follower := f.actor(), f.actor()
			registry.Add(f.w, played, clipAlongX([]float32{0, 10}, 0, 100))
			registry.Add(f.w, played, anim.Animator{Speed: 1})
			registry.Add(f.w, follower, anim.Spline{Points: []vec3{{}, {100, 0, 0}}})
			registry.Add(f.w, follower, anim.SplineFollower{Speed: 10})
			for at := frame; at < 2*time.Second; at += frame {
				f.must(f.s.Update(frame))
				for _, e := range []registry.Entity{played, follower} {
					f.expect(fmt.Sprint("with ", phase, " fixed, the position at ", at), f.drawn(e).Col(3).Vec3(), vec3{float32(10 * at.Seconds()), 0, 0})
				}
			}
		}
	}
}

func TestArrivalsAreNotBlended(t *testing.T) {
	for name, arrive := range map[string]func(f film, e registry.Entity) registry.Entity{
		"clone": func(f film, e registry.Entity) registry.Entity { return f.w.Clone(e) },
		"copy from a save": func(f film, e registry.Entity) registry.Entity {
			var file bytes.Buffer
			var got save.Copy
			f.must(save.Write(&file, f.w))
			f.must(save.ReadWith(&file, f.w, save.FreshIfTaken(), save.WithResult(&got)))
			return got.IDs[e]
		},
		"enabled": func(f film, e registry.Entity) registry.Entity {
			f.w.DisableDeep(e)
			f.must(f.s.Update(step))
			f.w.EnableDeep(e)
			return e
		},
		"activated": func(f film, e registry.Entity) registry.Entity {
			life.SetActive(f.w, e, false)
			f.must(f.s.Update(step))
			life.SetActive(f.w, e, true)
			return e
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixedFilm(t)
			e := f.actor()
			registry.Add(f.w, e, *registry.Get[render.Camera](f.w, f.camera))
			f.must(f.s.Update(step))
			e = arrive(f, e)
			registry.Get[pose](f.w, e).Position[0], f.r.Camera = 90, e
			f.expectPath(e, 90)
			f.expect("the eye", f.scene.Eye, vec3{90, 0, 0})
		})
	}
}

func TestFlipsAreNotBlended(t *testing.T) {
	for _, flipped := range []pose{{Scale: vec3{-1, 1, 1}}, {Rotation: transform.FromEuler(vec3{0, 180, 0})}} {
		f := newFixedFilm(t)
		e := f.actor()
		f.must(f.s.Update(step))
		flipped.Position[0] = 10
		registry.Set(f.w, e, flipped)
		f.expectPath(e, 5)
		f.expect("the X axis", f.drawn(e).Col(0).Vec3(), vec3{-1, 0, 0})
	}
}

func TestBonesOutsideTheAnimationPhase(t *testing.T) {
	f := newFixedFilm(t)
	joint, arm := put(f.studio, "", vec3{3, 0, 0}, cube), put(f.studio, "", vec3{1, 0, 0}, render.MeshRenderer{Visible: true, MeshPath: "limb"})
	registry.Add(f.w, arm, anim.Skin{Joints: []registry.Entity{joint}})
	expect := func(arm registry.Entity, x float32) {
		t.Helper()
		f.must(f.r.Draw(f.w, 1))
		f.expect("the drawn bone", f.drawn(arm).Col(3).Vec3(), vec3{x, 0, 0})
		f.expect("the Skin's bone", registry.Get[anim.Skin](f.w, arm).Bones[0].Col(3).Vec3(), vec3{x - 1, 0, 0})
	}
	f.s.SetPaused(true)
	registry.Get[pose](f.w, joint).Position[0] = 5
	f.expectPath(arm, 5)
	expect(arm, 5)

	var file bytes.Buffer
	var second save.Copy
	f.must(save.Write(&file, f.w))
	registry.Get[pose](f.w, joint).Position[0] = 7
	f.expectPath(arm, 7)
	f.must(save.ReadWith(bytes.NewReader(file.Bytes()), f.w, save.FreshIfTaken(), save.WithResult(&second)))
	expect(arm, 7)
	expect(second.IDs[arm], 5)
	f.w.Reset()
	f.must(save.Read(&file, f.w))
	expect(arm, 5)

	registry.Get[anim.Skin](f.w, arm).Bones[0] = mgl32.Translate3D(19, 0, 0)
	f.expectPath(arm, 20) // What the game writes stands until the next Animation phase.
	f.s.SetPaused(false)
	f.expectPath(arm, 20, 5)
}
