package anim_test

import (
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

type (
	vec3 = mgl32.Vec3
	pose = transform.Transform
)

const ms = time.Millisecond

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))
)

type stage struct {
	*testing.T
	w *registry.World
	s *system.Scheduler
}

func newStage(t *testing.T) stage {
	w := registry.NewWorld()
	st := stage{t, w, system.NewScheduler(w)}
	st.must(anim.Install(st.s))
	return st
}

func (st stage) must(err error) {
	if err != nil {
		st.Helper()
		st.Fatal(err)
	}
}

func (st stage) run(d time.Duration) { st.must(st.s.Update(d)) }

func (st stage) pose(e registry.Entity) *pose { return registry.Get[pose](st.w, e) }

func (st stage) expect(what string, got, want vec3) {
	if !(got.Sub(want).Len() <= 1e-3) {
		st.Helper()
		st.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// spawn makes an entity with a Transform and two more components.
func spawn[A, B any](st stage, a A, b B) registry.Entity {
	e := st.w.Create()
	registry.Add(st.w, e, pose{})
	registry.Add(st.w, e, a)
	registry.Add(st.w, e, b)
	return e
}

func track[V mgl32.Vec3 | mgl32.Quat](times []float32, values ...V) anim.Track[V] {
	return anim.Track[V]{Times: times, Values: values}
}

// slide goes from x = 0 to x = 10 in a second.
var slide = anim.Clip{Position: track([]float32{0, 1}, vec3{}, vec3{10, 0, 0})}
