package ebitenrender_test

import (
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/ebitenrender"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

type Game struct {
	scheduler *system.Scheduler
	backend   *ebitenrender.Backend
	renderer  *render.Renderer
}

func NewGame(w *registry.World) (*Game, error) {
	s := system.NewScheduler(w)
	backend := &ebitenrender.Backend{Filter: ebiten.FilterLinear}
	return &Game{s, backend, render.NewRenderer(backend)}, kit.Install(s, nil) // nil: Draw does the drawing
}

func (g *Game) Update() error { return g.scheduler.Update(time.Second / 60) }

func (g *Game) Draw(screen *ebiten.Image) {
	g.backend.SetTarget(screen)
	if err := g.renderer.Draw(g.scheduler.World(), g.scheduler.Alpha()); err != nil {
		log.Print(err)
	}
}

func (g *Game) Layout(width, height int) (int, int) { return width, height }

func Example() {
	w := registry.NewWorld()
	game, err := NewGame(w)
	if err != nil {
		log.Fatal(err)
	}
	camera, crate := w.Create(), w.Create()
	registry.Add(w, camera, transform.Transform{Position: mgl32.Vec3{0, 0, 5}})
	registry.Add(w, camera, render.Camera{})
	registry.Add(w, crate, render.MeshRenderer{Visible: true, Color: mgl32.Vec4{1, 0, 0, 1}})

	// A real game calls ebiten.RunGame(game). This is one frame of it.
	screen := ebiten.NewImage(320, 180)
	if err := game.Update(); err != nil {
		log.Fatal(err)
	}
	game.Draw(screen)
	fmt.Println(screen.At(160, 90))
	// Output: {255 0 0 255}
}
