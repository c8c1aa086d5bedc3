package anim_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

func TestModes(t *testing.T) {
	for _, c := range []struct {
		mode  anim.Mode
		speed float32
		want  []float32 // at steps of 400 ms
	}{
		{anim.Once, 1, []float32{4, 8, 10, 10}},
		{anim.Loop, 1, []float32{4, 8, 2, 6, 0}},
		{anim.PingPong, 1, []float32{4, 8, 8, 4, 0, 4}},
		{anim.Loop, -1, []float32{6, 2, 8}},
		{anim.PingPong, -1, []float32{4, 8, 8}},
		{anim.Loop, 9001, []float32{4, 8, 2}},
		{anim.Loop, 0, []float32{0, 0}},
	} {
		st := newStage(t)
		clip := spawn(st, slide, anim.Animator{Mode: c.mode, Speed: c.speed})
		line := spawn(st, anim.Spline{Points: []vec3{{}, {10, 0, 0}}}, anim.SplineFollower{Mode: c.mode, Speed: 10 * c.speed})
		for _, x := range c.want {
			st.run(400 * ms)
			st.expect(c.mode.String()+" clip", st.pose(clip).Position, vec3{x, 0, 0})
			if x != 0 || c.mode != anim.Loop { // on the seam, rounding picks either end
				st.expect(c.mode.String()+" spline", st.pose(line).Position, vec3{x, 0, 0})
			}
		}
	}
}

func TestOnceLetsGoAndRestarts(t *testing.T) {
	st := newStage(t)
	e := spawn(st, slide, anim.Animator{Speed: 1})
	a := registry.Get[anim.Animator](st.w, e)
	for i := range 10 {
		if st.run(100 * ms); a.Finished != (i == 9) {
			t.Fatalf("Finished is %t at %v", a.Finished, a.Time)
		}
	}
	st.pose(e).Position = vec3{-1, 0, 0}
	st.run(100 * ms)
	st.expect("the position after the end", st.pose(e).Position, vec3{-1, 0, 0})
	a.Speed = -1
	st.run(100 * ms)
	st.expect("the position in reverse", st.pose(e).Position, vec3{9, 0, 0})
	a.Time, a.Speed, a.Finished = 0, 1, true
	st.run(time.Hour)
	st.expect("the position after a rewind", st.pose(e).Position, vec3{10, 0, 0})
}

func TestTracks(t *testing.T) {
	st := newStage(t)
	yaw := func(degrees float32) mgl32.Quat { return transform.FromEuler(vec3{0, degrees, 0}) }
	clip := anim.Clip{
		Position: track([]float32{0.3, 0.5, 1.0 / 0.3}, vec3{1, 0, 0}, vec3{2, 0, 0}, vec3{3, 0, 0}),
		Rotation: track([]float32{0, 1}, yaw(0), yaw(120).Scale(-3)),
		Scale:    track([]float32{0, 1}, vec3{2, 2, 2}, vec3{}),
	}
	clip.Position.Interpolation = anim.Step
	st.must(clip.Check())
	e := spawn(st, clip, anim.Animator{})
	for _, c := range []struct {
		at            time.Duration
		x, yaw, scale float32
	}{{0, 1, 0, 2}, {250 * ms, 1, 30, 1.5}, {499 * ms, 1, 59.88, 1.002}, {500 * ms, 2, 60, 1}, {2000 * ms, 2, 120, 0}, {clip.Duration(), 3, 120, 0}} {
		registry.Get[anim.Animator](st.w, e).Time = c.at
		st.run(ms)
		st.expect("the position", st.pose(e).Position, vec3{c.x, 0, 0})
		st.expect("the rotation", transform.ToEuler(st.pose(e).Rotation), vec3{0, c.yaw, 0})
		st.expect("the scale", transform.WorldScale(st.w, e), vec3{c.scale, c.scale, c.scale})
	}
}

func TestSharedClipAndInactiveEntities(t *testing.T) {
	st := newStage(t)
	library := spawn(st, slide, life.Active{})
	e := spawn(st, anim.Animator{Speed: 1, Source: library}, life.Active{Active: true})
	asleep := spawn(st, slide, anim.Animator{Speed: 1})
	parked := spawn(st, anim.Spline{Points: []vec3{{}, {1, 0, 0}}}, anim.SplineFollower{Speed: 1})
	st.must(st.w.SetParent(asleep, library))
	st.must(st.w.SetParent(parked, library))
	st.run(300 * ms)
	st.expect("an inactive animator", st.pose(asleep).Position, vec3{})
	st.expect("an inactive follower", st.pose(parked).Position, vec3{})
	st.w.Destroy(library)
	st.run(300 * ms)
	st.expect("an animator whose source died", st.pose(e).Position, vec3{3, 0, 0})
}

func TestBadClips(t *testing.T) {
	ramp := []float32{0, 1}
	for _, c := range []struct {
		clip    anim.Clip
		problem string
	}{
		{anim.Clip{}, ""},
		{anim.Clip{Position: track([]float32{0, 0}, vec3{}, vec3{1, 1, 1})}, ""},
		{anim.Clip{Position: track([]float32{-3e38, 3e38}, vec3{-3e38}, vec3{3e38})}, ""},
		{anim.Clip{Position: track(ramp, vec3{})}, "the position track has 2 times and 1 values"},
		{anim.Clip{Scale: track(nil, vec3{})}, "the scale track has 0 times and 1 values"},
		{anim.Clip{Position: track([]float32{2, 1}, vec3{}, vec3{1})}, "key 1 of the position track, at 1 s, is earlier"},
		{anim.Clip{Position: track([]float32{nan, inf}, vec3{}, vec3{1})}, "key 0 of the position track is not finite"},
		{anim.Clip{Scale: track(ramp, vec3{}, vec3{nan})}, "key 1 of the scale track is not finite"},
		{anim.Clip{Rotation: track(ramp, mgl32.Quat{}, mgl32.Quat{W: inf})}, "key 1 of the rotation track is not finite"},
		{anim.Clip{Joints: []anim.JointClip{{Position: track(ramp, vec3{nan}, vec3{})}}}, "key 0 of the joint 0 position track"},
	} {
		if err := c.clip.Check(); (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("Check gave %v, want %q", err, c.problem)
		}
		st := newStage(t)
		for mode := range anim.Mode(4) {
			for _, speed := range []float32{1, -1, 3e38, nan, inf} {
				e := spawn(st, c.clip, anim.Animator{Mode: mode, Speed: speed, Time: math.MinInt64})
				st.run(300 * ms)
				st.run(math.MaxInt64)
				st.expectFinite(e)
				if a := registry.Get[anim.Animator](st.w, e); a.Time < 0 || a.Time > 2*c.clip.Duration() {
					t.Errorf("Time is %v in a clip of %v", a.Time, c.clip.Duration())
				}
			}
		}
	}
}

func (st stage) expectFinite(e registry.Entity) {
	st.Helper()
	if _, ok := transform.Propagated(st.w).Matrix(e); !ok {
		st.Fatalf("the Transform became %v", *st.pose(e))
	}
}

func TestSteadyFramesDoNotAllocate(t *testing.T) {
	st := newStage(t)
	path := spawn(st, anim.Spline{Points: []vec3{{}, {1, 2, 3}, {4, 0, 0}}}, anim.SplineFollower{Mode: anim.Loop, Speed: 1})
	joint := spawn(st, slide, anim.SplineFollower{Mode: anim.PingPong, Speed: 1, Face: true, Source: path})
	rig := spawn(st, anim.Clip{Joints: []anim.JointClip{{Scale: slide.Position}}}, anim.Animator{Mode: anim.Loop, Speed: 1})
	registry.Add(st.w, rig, anim.Skin{Joints: []registry.Entity{joint}})
	frame := func() {
		registry.Get[anim.Spline](st.w, path).Points[1][1]++
		st.run(16 * ms)
	}
	if n := testing.AllocsPerRun(50, frame); n != 0 && !testenv.Race {
		t.Errorf("%v allocations a frame", n)
	}
}

func TestFromAPrefab(t *testing.T) {
	st, lib := newStage(t), prefab.NewLibrary(prefab.Strict())
	st.must(lib.Load("lift.prefab", strings.NewReader(`name = Lift
component = Transform
component = Clip: position.times=[0, 2] / position.values=[(0,0,0), (0,8,0)] / rotation.times=[0, 9] / rotation.values=[(0,45,0), (0,0,0)] / rotation.interpolation=step
component = Animator: PingPong`)))
	st.must(lib.Load("car.prefab", strings.NewReader("name = Car\ncomponent = Transform\ncomponent = Spline: [(0,0,0), (9,0,0)]\ncomponent = SplineFollower")))
	lift, err := lib.Spawn(st.w, "Lift")
	st.must(err)
	car, err := lib.Spawn(st.w, "Car")
	st.must(err)
	st.run(17 * time.Second)
	st.expect("the lift", st.pose(lift).Position, vec3{0, 4, 0})
	st.expect("its rotation", transform.ToEuler(st.pose(lift).Rotation), vec3{0, 45, 0})
	st.expect("the car", st.pose(car).Position, vec3{8, 0, 0})
}

func TestADisabledJointIsLeftAlone(t *testing.T) {
	st := newStage(t)
	joint := spawn(st, registry.Name("joint"), registry.Disabled{})
	e := spawn(st, anim.Clip{Joints: []anim.JointClip{{Position: slide.Position}}}, anim.Animator{Speed: 1})
	registry.Add(st.w, e, anim.Skin{Joints: []registry.Entity{joint}})
	st.run(500 * ms)
	st.expect("the disabled joint", st.pose(joint).Position, vec3{})
	st.w.EnableDeep(joint)
	st.run(100 * ms)
	st.expect("the enabled joint", st.pose(joint).Position, vec3{6, 0, 0})
}
