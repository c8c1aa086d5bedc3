package transform_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func TestZeroValuesMeanIdentity(t *testing.T) {
	if got := (pose{Position: vec3{1, 2, 3}}).Matrix(); got != mgl32.Translate3D(1, 2, 3) {
		t.Errorf("a bare position gives\n%v", got)
	}
	wantMat(t, "a long quaternion", pose{Rotation: mgl32.Quat{W: 3, V: vec3{0, 3, 0}}}.Matrix(), mgl32.HomogRotate3DY(mgl32.DegToRad(90)))
}

func TestLocalSetters(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		e, turn := w.Create(), transform.FromEuler(vec3{10, 20, 30})
		wantVec(t, "the scale with no Transform", transform.LocalScale(w, e), vec3{1, 1, 1})
		must(t, transform.SetLocalPosition(w, e, vec3{1, 2, 3}))
		must(t, transform.SetLocalRotation(w, e, turn.Scale(5)))
		must(t, transform.SetLocalScale(w, e, vec3{}))
		wantVec(t, "the position", transform.LocalPosition(w, e), vec3{1, 2, 3})
		wantMat(t, "the rotation", transform.LocalRotation(w, e).Mat4(), turn.Mat4())
		wantVec(t, "the scale", transform.LocalScale(w, e), vec3{})
		wantVec(t, "the world scale", transform.WorldScale(w, e), vec3{})
	})
}

func TestWorldSettersRoundTrip(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		r := rand.New(rand.NewPCG(7, 8))
		for range 500 {
			e := spawn(t, w, spawn(t, w, spawn(t, w, none, randomPose(r)), randomPose(r)), randomPose(r))
			position, turn, scale := randomVec(r, -9, 9), randomTurn(r), randomVec(r, 0.5, 3)
			scale[0] *= float32(1 - 2*r.IntN(2))
			must(t, transform.SetWorldPosition(w, e, position))
			must(t, transform.SetWorldRotation(w, e, turn))
			must(t, transform.SetWorldScale(w, e, scale))
			wantVec(t, "the position", transform.WorldPosition(w, e), position)
			wantMat(t, "the rotation", transform.WorldRotation(w, e).Mat4(), turn.Mat4())
			wantVec(t, "the scale", transform.WorldScale(w, e), scale)

			poses := transform.Propagated(w)
			cachedTurn, _ := poses.Rotation(e)
			cachedScale, _ := poses.Scale(e)
			wantMat(t, "the cached rotation", cachedTurn.Mat4(), turn.Mat4())
			wantVec(t, "the cached scale", cachedScale, scale)
			offset, _ := poses.LocalOffset(e, vec3{1, 2, 3})
			must(t, transform.SetLocalPosition(w, e, transform.LocalPosition(w, e).Add(offset)))
			wantVec(t, "the offset position", transform.WorldPosition(w, e), position.Add(vec3{1, 2, 3}))

			target := randomVec(r, 20, 30)
			must(t, transform.LookAt(w, e, target, vec3{0, 1, 0}))
			turn = transform.WorldRotation(w, e)
			wantVec(t, "forward", turn.Rotate(vec3{0, 0, -1}), target.Sub(transform.WorldPosition(w, e)).Normalize())
			if right, up := turn.Rotate(vec3{1, 0, 0}), turn.Rotate(vec3{0, 1, 0}); mgl32.Abs(right[1]) > 1e-3 || up[1] <= 0 {
				t.Fatalf("after LookAt right is %v and up is %v", right, up)
			}
		}
	})
}

func TestLookAtAwkwardTargets(t *testing.T) {
	w := registry.NewWorld()
	e := spawn(t, w, none, pose{})
	for _, up := range []vec3{{0, 1, 0}, {}, {1, 0, 0}} {
		for _, direction := range []vec3{{0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {0, 0, 1}} {
			for _, distance := range []float32{1e-30, 1, 1e30} {
				must(t, transform.LookAt(w, e, direction.Mul(distance), up))
				must(t, transform.LookAt(w, e, vec3{}, up)) // where it stands, so no turn
				wantVec(t, "forward", transform.WorldRotation(w, e).Rotate(vec3{0, 0, -1}), direction)
			}
		}
	}
}

func TestFailuresChangeNothing(t *testing.T) {
	w := registry.NewWorld()
	start := pose{Position: vec3{1, 2, 3}}
	free, flattened := spawn(t, w, none, start), spawn(t, w, spawn(t, w, none, pose{Scale: vec3{1, 0, 1}}), start)
	dead := w.Create()
	w.Destroy(dead)
	for name, set := range map[string]func(registry.Entity, vec3) error{
		"SetLocalPosition": func(e registry.Entity, v vec3) error { return transform.SetLocalPosition(w, e, v) },
		"SetLocalRotation": func(e registry.Entity, v vec3) error { return transform.SetLocalRotation(w, e, mgl32.Quat{V: v}) },
		"SetLocalScale":    func(e registry.Entity, v vec3) error { return transform.SetLocalScale(w, e, v) },
		"SetWorldPosition": func(e registry.Entity, v vec3) error { return transform.SetWorldPosition(w, e, v) },
		"SetWorldRotation": func(e registry.Entity, v vec3) error { return transform.SetWorldRotation(w, e, mgl32.Quat{V: v}) },
		"SetWorldScale":    func(e registry.Entity, v vec3) error { return transform.SetWorldScale(w, e, v) },
		"LookAt":           func(e registry.Entity, v vec3) error { return transform.LookAt(w, e, v, vec3{0, 1, 0}) },
	} {
		refused := func(e registry.Entity, v vec3, want error) {
			err := set(e, v)
			if !errors.Is(err, want) || !strings.Contains(err.Error(), name+" on entity "+e.String()) {
				t.Errorf("%s(%v) gave %v, want %v", name, v, err, want)
			}
			if p := registry.Get[pose](w, e); p != nil && *p != start {
				t.Errorf("%s(%v) left %v", name, v, *p)
			}
		}
		refused(dead, vec3{1, 1, 1}, registry.ErrDead)
		refused(free, vec3{1, nan, 1}, transform.ErrPose)
		refused(free, vec3{inf, 1, 1}, transform.ErrPose)
		if !strings.Contains(name, "Local") {
			refused(flattened, vec3{5, 5, 5}, transform.ErrPose)
		}
	}
}

func TestReparent(t *testing.T) {
	onBothStorages(t, func(t *testing.T, w *registry.World) {
		r := rand.New(rand.NewPCG(9, 10))
		// The first four can always take a child from the root.
		scales := []vec3{{1, 1, 1}, {3, 3, 3}, {-2, 2, 2}, {1e-9, 1e-9, 1e-9}, {1, 2, 3}, {1, 0, 1}, {0, 0, -1}}
		for i, parentScale := range scales {
			for _, childScale := range scales {
				for range 20 {
					start := pose{Position: randomVec(r, -5, 5), Rotation: randomTurn(r), Scale: childScale}
					child := spawn(t, w, none, start)
					parent := spawn(t, w, none, pose{Position: randomVec(r, -5, 5), Rotation: randomTurn(r), Scale: parentScale})
					err := transform.Reparent(w, child, parent, transform.KeepWorld)
					wantMat(t, "the world matrix", transform.WorldMatrix(w, child), start.Matrix())
					if err == nil && w.Parent(child) == parent {
						must(t, transform.Reparent(w, child, none, transform.KeepWorld))
						wantMat(t, "the detached matrix", transform.WorldMatrix(w, child), start.Matrix())
					} else if i < 4 || !errors.Is(err, transform.ErrPose) || w.Parent(child) != none || *registry.Get[pose](w, child) != start {
						t.Fatalf("scale %v under %v: %v", childScale, parentScale, err)
					}
				}
			}
		}

		top := spawn(t, w, none, pose{Position: vec3{5, 0, 0}, Scale: vec3{1, 2, 3}})
		e := spawn(t, w, none, pose{Position: vec3{1, 0, 0}, Scale: vec3{1, 0, 1}})
		must(t, transform.Reparent(w, e, top, transform.KeepLocal))
		wantVec(t, "the position under KeepLocal", transform.WorldPosition(w, e), vec3{6, 0, 0})
		if err := transform.Reparent(w, top, e, transform.KeepWorld); !errors.Is(err, registry.ErrCycle) {
			t.Errorf("a ring gave %v", err)
		}
		must(t, transform.Reparent(w, e, none, transform.KeepWorld))
		wantVec(t, "the position after leaving an uneven scale", transform.WorldPosition(w, e), vec3{6, 0, 0})
		w.Destroy(top)
		if err := transform.Reparent(w, e, top, transform.KeepWorld); !errors.Is(err, registry.ErrDead) {
			t.Errorf("a dead parent gave %v", err)
		}
	})
}

func TestEuler(t *testing.T) {
	turn := transform.FromEuler(vec3{30, 45, 60})
	wantVec(t, "+X", turn.Rotate(vec3{1, 0, 0}), vec3{0.659740, 0.75, -0.047367})
	wantVec(t, "+Y", turn.Rotate(vec3{0, 1, 0}), vec3{-0.435596, 0.433013, 0.789149})
	wantVec(t, "the angles", transform.ToEuler(turn), vec3{30, 45, 60})
	wantVec(t, "the angles of -q", transform.ToEuler(turn.Scale(-2)), vec3{30, 45, 60})
	wantVec(t, "straight up", transform.ToEuler(transform.FromEuler(vec3{90, 50, 20})), vec3{90, 30, 0})
	wantVec(t, "the angles of a NaN", transform.ToEuler(transform.FromEuler(vec3{nan})), vec3{})
	r := rand.New(rand.NewPCG(11, 12))
	for i := range 4000 {
		angles := randomVec(r, -400, 400)
		angles[0] = []float32{angles[0], 90, -90, 89.999}[i%4]
		turn := transform.FromEuler(angles)
		wantMat(t, "the round trip", transform.FromEuler(transform.ToEuler(turn)).Mat4(), turn.Mat4())
	}
}
