package anim_test

import (
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func TestConstantSpeedOverUnevenPoints(t *testing.T) {
	points := []vec3{{}, {0.5, 0, 0}, {0.5, 0, 0}, {20, 0, 3}, {22, 4, 9}, {nan}, {21, 5, 10}, {0, 1, 12}}
	for _, closed := range []bool{false, true} {
		st := newStage(t)
		spline := anim.Spline{Points: points, Closed: closed}
		e := spawn(st, spline, anim.SplineFollower{Speed: 2, Face: true})
		nearest := make([]float32, len(points))
		for i := range nearest {
			nearest[i] = 100
		}
		for range int(spline.Length() / 0.01) {
			before := st.pose(e).Position
			st.run(5 * ms)
			now := st.pose(e)
			step := now.Position.Sub(before)
			if math.Abs(float64(step.Len())-0.01) > 0.00005 || now.Rotation.Rotate(vec3{0, 0, -1}).Dot(step.Normalize()) < 0.99 {
				t.Fatalf("closed %t: at %v it stepped %v, facing %v", closed, before, step.Len(), now.Rotation.Rotate(vec3{0, 0, -1}))
			}
			for i, p := range points {
				nearest[i] = min(nearest[i], p.Sub(now.Position).Len())
			}
		}
		for i, distance := range nearest {
			if distance > 0.011 {
				t.Errorf("closed %t: it passed %v from point %d", closed, distance, i)
			}
		}
		st.run(time.Second)
		end := points[len(points)-1]
		if closed {
			end = points[0]
		}
		st.expect("the end", st.pose(e).Position, end)
		if !registry.Get[anim.SplineFollower](st.w, e).Finished {
			t.Error("it has not finished")
		}
	}
}

func TestLengthOfACircle(t *testing.T) {
	circle := anim.Spline{Closed: true}
	for i := range 65 {
		sin, cos := math.Sincos(float64(i%64) * math.Pi / 32)
		circle.Points = append(circle.Points, vec3{float32(5 * cos), 0, float32(5 * sin)})
	}
	if got := circle.Length(); math.Abs(got-10*math.Pi) > 1e-3 {
		t.Errorf("the length is %v, want 10π", got)
	}
}

func TestSharedSplineAcrossSpaces(t *testing.T) {
	st := newStage(t)
	road := spawn(st, anim.Spline{Points: []vec3{{}, {10, 0, 0}}}, anim.Clip{})
	*st.pose(road) = pose{Position: vec3{0, 5, 0}, Rotation: transform.FromEuler(vec3{0, 90, 0})}
	car := spawn(st, anim.SplineFollower{Mode: anim.PingPong, Speed: 4, Face: true, Source: road}, anim.Clip{})
	garage := spawn(st, anim.Clip{}, anim.Spline{})
	*st.pose(garage) = pose{Position: vec3{7, 7, 7}, Rotation: transform.FromEuler(vec3{10, 20, 30}), Scale: vec3{2, 2, 2}}
	st.must(st.w.SetParent(car, garage))
	expect := func(z, heading float32) {
		t.Helper()
		st.run(time.Second)
		st.expect("the car", transform.WorldPosition(st.w, car), vec3{0, 5, z})
		st.expect("its heading", transform.WorldRotation(st.w, car).Rotate(vec3{0, 0, -1}), vec3{0, 0, heading})
	}
	expect(-4, -1)
	registry.Get[anim.Spline](st.w, road).Points[1][0] = 7
	expect(-6, 1)
	st.w.Destroy(road)
	expect(-6, 1)
}

func TestFollowersComeAndGo(t *testing.T) {
	st := newStage(t)
	var live []registry.Entity
	for i := range 40 {
		y := float32(i)
		live = append(live, spawn(st, anim.Spline{Points: []vec3{{0, y, 0}, {99, y, 0}}}, anim.SplineFollower{Speed: 1}))
		if i%3 == 2 {
			st.w.Destroy(live[i/2])
		}
		st.run(time.Second)
		for born, e := range live {
			if st.w.Alive(e) {
				st.expect("a follower", st.pose(e).Position, vec3{float32(i - born + 1), float32(born), 0})
			}
		}
	}
}

func TestSplinesRunAfterClips(t *testing.T) {
	st := newStage(t)
	e := spawn(st, anim.Spline{Points: []vec3{{}, {0, 10, 0}}}, anim.SplineFollower{Speed: 2})
	registry.Add(st.w, e, slide)
	registry.Add(st.w, e, anim.Animator{Speed: 1})
	st.run(500 * ms)
	st.expect("the position", st.pose(e).Position, vec3{0, 1, 0})
}

func TestBadSplines(t *testing.T) {
	spot := vec3{1, 2, 3}
	for _, points := range [][]vec3{nil, {{nan}, {inf}}, {spot}, {spot, spot, spot}, {{}, {1e-44}}, {{-3e38}, {3e38}, {0, 3e38}}, {{}, spot, {}}} {
		st := newStage(t)
		for mode := range anim.Mode(4) {
			for i, speed := range []float32{1, -1, 3e38, -3e38, nan, inf} {
				e := spawn(st, anim.Spline{Points: points, Closed: i%2 == 0}, anim.SplineFollower{Mode: mode, Speed: speed, Face: true, Distance: float64(speed)})
				st.run(300 * ms)
				st.run(math.MaxInt64)
				st.expectFinite(e)
				if len(points) > 0 && points[0] == spot {
					st.expect("a follower of a single point", st.pose(e).Position, spot)
				}
			}
		}
	}
}

func TestBonesAreInTheSkinsSpace(t *testing.T) {
	st := newStage(t)
	rig := spawn(st, anim.Clip{Joints: []anim.JointClip{{Position: slide.Position}, {Position: slide.Position}}}, anim.Animator{Speed: 1})
	*st.pose(rig) = pose{Position: vec3{50, 0, 0}, Rotation: transform.FromEuler(vec3{0, 90, 0}), Scale: vec3{3, 3, 3}}
	joint, dead, broken := spawn(st, anim.Clip{}, anim.Spline{}), st.w.Create(), spawn(st, anim.Clip{}, anim.Spline{})
	st.must(st.w.SetParent(joint, rig))
	st.w.Destroy(dead)
	st.pose(broken).Position[0] = nan
	registry.Add(st.w, rig, anim.Skin{
		Joints:      []registry.Entity{joint, dead, broken, joint, joint},
		InverseBind: []mgl32.Mat4{mgl32.Translate3D(0, -1, 0), {}, {}, {nan}},
	})
	expect := func(origins ...vec3) {
		t.Helper()
		st.run(500 * ms)
		for i, want := range origins {
			st.expect("where a bone takes +Z", mgl32.TransformCoordinate(vec3{0, 0, 1}, registry.Get[anim.Skin](st.w, rig).Bones[i]), want.Add(vec3{0, 0, 1}))
		}
	}
	expect(vec3{5, -1, 0}, vec3{}, vec3{}, vec3{}, vec3{5, 0, 0})
	st.pose(rig).Scale = vec3{0, 1, 1}
	expect(vec3{}, vec3{}, vec3{}, vec3{}, vec3{})
}

func TestAMirroredFollowerFacesAsLookAtWould(t *testing.T) {
	for _, scale := range []vec3{{-1, 1, 1}, {1, -1, 1}, {1, 1, -1}} {
		st := newStage(t)
		e := spawn(st, anim.Spline{Points: []vec3{{}, {9, 0, 0}}}, anim.SplineFollower{Speed: 1, Face: true})
		st.pose(e).Scale = scale
		st.run(time.Second)
		got := st.pose(e).Matrix()
		st.must(transform.LookAt(st.w, e, vec3{9, 0, 0}, vec3{0, 1, 0}))
		for i := range 3 {
			st.expect("an axis", got.Col(i).Vec3(), st.pose(e).Matrix().Col(i).Vec3())
		}
	}
}
