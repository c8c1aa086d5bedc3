package main

import (
	"bytes"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/jakecoffman/cp/v2"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func Example() {
	main()
	// Output:
	// the plank has swung to -56°
	// it lies on the floor: true
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func swinging(t *testing.T) *scene {
	s, err := newScene()
	must(t, err)
	s.play(30)
	return s
}

func (s *scene) pose() mgl32.Mat4 { return transform.WorldMatrix(s.world, s.plank) }

func TestTheHingeHoldsASpinningPlank(t *testing.T) {
	s := swinging(t)
	for i := range 200 {
		if end := mgl32.TransformCoordinate(mgl32.Vec3{-2, 0, 0}, s.pose()); end.Sub(mgl32.Vec3{0, 5, 0}).Len() > 0.05 {
			t.Fatalf("after %d more steps the hinged end is at %v", i, end)
		}
		if spin := registry.Get[Box](s.world, s.plank).Spin; i == 0 && spin > -1 {
			t.Errorf("the spin is %v", spin)
		}
		s.play(1)
	}
}

func TestTheSpaceFollowsEveryRemoval(t *testing.T) {
	for name, c := range map[string]struct {
		remove func(*scene)
		shapes int
	}{
		"unlink":  {func(s *scene) { s.hinges.Unlink(s.plank, s.post) }, 3},
		"destroy": {func(s *scene) { s.world.Destroy(s.plank) }, 2},
		"remove":  {func(s *scene) { registry.Remove[Box](s.world, s.post); s.world.Destroy(s.plank) }, 1},
		"reset":   {func(s *scene) { s.world.Reset() }, 0},
	} {
		s := swinging(t)
		c.remove(s)
		s.play(1)
		var shapes, joints int
		s.space.EachShape(func(*cp.Shape) { shapes++ })
		s.space.EachConstraint(func(*cp.Constraint) { joints++ })
		if shapes != c.shapes || len(s.shapes) != c.shapes || joints+len(s.joints) != 0 {
			t.Errorf("%s: %d shapes and %d joints are left", name, shapes, joints)
		}
	}
}

func TestALoadedGameGoesOnNearlyAsTheSavedOne(t *testing.T) {
	s := swinging(t)
	var file bytes.Buffer
	must(t, save.Write(&file, s.world))
	s.play(60)
	want := s.pose()
	must(t, save.ReadWith(&file, s.world, save.Replace()))
	s.play(60)
	if off := s.pose().Col(3).Sub(want.Col(3)).Len(); off > 0.01 {
		t.Errorf("after a second the plank is %v from where it was", off)
	}
}

func TestARollbackIsExactIfBothRunsRebuild(t *testing.T) {
	s := swinging(t)
	s.world.Destroy(s.post)
	s.play(40)
	snapshot := s.scheduler.Snapshot(nil)
	s.rebuild()
	s.play(120)
	want := s.pose()
	s.world.Destroy(s.plank)
	must(t, s.scheduler.Restore(snapshot))
	s.rebuild()
	s.play(120)
	if got := s.pose(); got != want || got[13] > 2.1 {
		t.Errorf("the replay ends at\n%v and the first run at\n%v", got, want)
	}
}
