// Platformer is Foxtrot, a small game made with Muster and Ebitengine.
//
// The arrow keys run, Space jumps and Escape pauses. The rules are in package game,
// with the prefabs and the Tiled maps, and package art makes the pictures and sounds.
package main

import (
	"errors"
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/examples/platformer/art"
	"github.com/muster/muster/examples/platformer/game"
	"github.com/muster/muster/kit/render/ebitenrender/ebitengame"
	"github.com/muster/muster/kit/render/ebitenrender/saveslot"
)

func main() {
	win, _, err := newWindow("")
	if err == nil {
		err = win.Run("Foxtrot")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// newWindow joins a new game to its keys, pictures and sounds. The save is kept under
// the folder saves, or if that is empty under the user's configuration folder.
func newWindow(saves string) (*ebitengame.Game, *game.Game, error) {
	g, err := game.New(saveslot.Slot{Name: "muster-platformer/game.save", Dir: saves})
	if err != nil {
		return nil, nil, err
	}
	win := ebitengame.New(g.Scheduler, game.Width, game.Height)
	win.FullResolution, win.Backend.Filter = true, ebiten.FilterPixelated // to scroll by less than a pixel of the art
	win.Overlay = func(screen *ebiten.Image) { drawHUD(win, screen, g) }
	win.Advance = func(elapsed time.Duration) error {
		return g.Update(elapsed, game.Controls{
			Left:     win.Keys.Held(ebiten.KeyArrowLeft, ebiten.KeyA),
			Right:    win.Keys.Held(ebiten.KeyArrowRight, ebiten.KeyD),
			Down:     win.Keys.Held(ebiten.KeyArrowDown, ebiten.KeyS),
			Jump:     win.Keys.Held(ebiten.KeySpace, ebiten.KeyArrowUp, ebiten.KeyW),
			Previous: win.Keys.Pressed(ebiten.KeyArrowUp, ebiten.KeyW),
			Next:     win.Keys.Pressed(ebiten.KeyArrowDown, ebiten.KeyS),
			Confirm:  win.Keys.Pressed(ebiten.KeyEnter),
			Pause:    win.Keys.Pressed(ebiten.KeyEscape, ebiten.KeyP),
		})
	}
	win.SetTextures(art.Sprites())
	return win, g, errors.Join(g.Maps.SetTextures(win.Renderer), win.SetSounds(art.Sounds(), 1, art.SampleRate))
}
