package anim_test

import (
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// play runs the animation systems for one long frame.
func play(w *registry.World, elapsed time.Duration) {
	s := system.NewScheduler(w)
	if err := anim.Install(s); err != nil {
		log.Fatal(err)
	}
	if err := s.Update(elapsed); err != nil {
		log.Fatal(err)
	}
}

func ExampleAnimator() {
	w := registry.NewWorld()
	lift := w.Create()
	registry.Add(w, lift, transform.Transform{})
	registry.Add(w, lift, anim.Clip{Position: anim.Track[mgl32.Vec3]{
		Times:  []float32{0, 2},
		Values: []mgl32.Vec3{{0, 0, 0}, {0, 8, 0}},
	}})
	registry.Add(w, lift, anim.Animator{Mode: anim.PingPong, Speed: 1})

	play(w, 2500*time.Millisecond)
	fmt.Println(transform.WorldPosition(w, lift))
	// Output: [0 6 0]
}

func ExampleSkin() {
	w := registry.NewWorld()
	arm, elbow := w.Create(), w.Create()
	registry.Add(w, elbow, transform.Transform{Position: mgl32.Vec3{0, 3, 0}})
	if err := w.SetParent(elbow, arm); err != nil {
		log.Fatal(err)
	}

	registry.Add(w, arm, anim.Skin{
		Joints:      []registry.Entity{elbow},
		InverseBind: []mgl32.Mat4{mgl32.Translate3D(0, -2, 0)},
	})

	play(w, time.Millisecond)
	fmt.Println(registry.Get[anim.Skin](w, arm).Bones[0].Col(3))
	// Output: [0 1 0 1]
}

func ExampleSplineFollower() {
	w := registry.NewWorld()
	road, car := w.Create(), w.Create()
	registry.Add(w, road, anim.Spline{Points: []mgl32.Vec3{{0, 0, 0}, {1, 0, 0}, {20, 0, 0}}})
	registry.Add(w, car, transform.Transform{})
	registry.Add(w, car, anim.SplineFollower{Mode: anim.Loop, Speed: 3, Face: true, Source: road})

	play(w, 2*time.Second)
	fmt.Printf("%.2f\n", transform.WorldPosition(w, car).X())
	// Output: 6.00
}

func ExampleSpriteAnimator() {
	w := registry.NewWorld()
	hero, grounded := w.Create(), false
	sheet := anim.SpriteSheet{Columns: 4, Rows: 2, Clips: []anim.SpriteClip{
		{Name: "run", First: 1, Count: 3, Mode: anim.Loop},
		{Name: "jump", Frames: []int32{4, 6, 5}},
	}}
	registry.Add(w, hero, sheet)
	registry.Add(w, hero, anim.SpriteAnimator{Clip: "run", Speed: 1})

	a := registry.Get[anim.SpriteAnimator](w, hero)
	if grounded {
		a.Play("run")
	} else {
		a.Play("jump")
	}

	play(w, time.Second)
	frame, _ := sheet.Frame(a.Clip, a.Time)
	fmt.Println(frame, a.Finished)
	// Output: 5 true
}
