package ebitengame_test

import (
	"image/color"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/ebitenrender/ebitengame"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// newGame shows a red crate, which P pauses and Escape leaves.
func newGame() *ebitengame.Game {
	w := registry.NewWorld()
	s := system.NewScheduler(w, system.WithFixedStep(time.Second/60))
	if err := kit.Install(s, nil); err != nil { // nil: the Game does the drawing
		log.Fatal(err)
	}
	game := ebitengame.New(s, 320, 180)
	game.Advance = func(elapsed time.Duration) error {
		if game.Keys.Pressed(ebiten.KeyP) {
			s.SetPaused(!s.Paused())
		}
		if game.Keys.Pressed(ebiten.KeyEscape) {
			game.Quit()
		}
		return s.Update(elapsed)
	}
	game.Overlay = func(screen *ebiten.Image) {
		if s.Paused() {
			ebitenutil.DebugPrint(screen, "Paused")
		}
	}

	camera, crate := w.Create(), w.Create()
	registry.Add(w, camera, transform.Transform{Position: mgl32.Vec3{0, 0, 5}})
	registry.Add(w, camera, render.Camera{})
	registry.Add(w, crate, render.MeshRenderer{Visible: true, Color: mgl32.Vec4{1, 0, 0, 1}})
	return game
}

func Example() {
	game := newGame()
	if err := game.Run("Crate"); err != nil {
		log.Fatal(err)
	}
}

func ExampleScript() {
	game := newGame()
	game.Mute, game.SkipFrames = true, 30
	game.Script = func(frame int) (keys []ebiten.Key, last bool) {
		if frame == 100 {
			game.Screenshot("paused.png")
			keys = append(keys, ebiten.KeyP)
		}
		return keys, frame == 200
	}
	if err := game.Run("Crate"); err != nil {
		log.Fatal(err)
	}
}

func ExampleLabel() {
	game := newGame()
	game.Overlay = func(screen *ebiten.Image) {
		game.DrawLabel(screen, ebitengame.Label{
			Text: "Game over", X: 160, Y: 20, Align: ebitengame.Center, Scale: 2, Outline: color.Black,
		})
	}
	if err := game.Run("Crate"); err != nil {
		log.Fatal(err)
	}
}
