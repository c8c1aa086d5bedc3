package main

import (
	"bytes"
	"errors"
	"log"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gomonobold"

	"github.com/muster/muster/examples/asteroids/art"
	"github.com/muster/muster/examples/asteroids/game"
	"github.com/muster/muster/kit/render/ebitenrender/ebitengame"
	"github.com/muster/muster/prefab/watch"
)

const screenWidth, screenHeight = 1280, 720

// A window gives the game its keys, and shows the player what went wrong.
type window struct {
	*ebitengame.Game
	game    *game.Game
	watcher *watch.Watcher // nil with the embedded prefabs
	hud     hud
	save    string
}

func newWindow(g *game.Game, watcher *watch.Watcher, o options) (*window, error) {
	win := &window{Game: ebitengame.New(g.Scheduler, screenWidth, screenHeight), game: g, watcher: watcher, save: o.save}
	win.Backend.Filter, win.Backend.AntiAlias = ebiten.FilterLinear, o.antiAlias
	win.FullResolution, win.Mute, win.FinalScreenshot = true, true, o.screenshot
	win.Advance, win.OnError = win.advance, win.complain
	win.Overlay = func(screen *ebiten.Image) { win.hud.draw(screen, g) }
	var scriptErr, fontErr error
	if o.script != "" {
		win.Script, scriptErr = ebitengame.ReadScript(o.script)
	}
	win.hud.font, fontErr = text.NewGoTextFaceSource(bytes.NewReader(gomonobold.TTF))
	return win, errors.Join(scriptErr, fontErr, art.Install(win.Renderer))
}

func (win *window) advance(elapsed time.Duration) error {
	keys, s := &win.Keys, win.game.Scheduler
	switch {
	case keys.Pressed(ebiten.KeyEscape):
		win.Quit()
	case keys.Pressed(ebiten.KeyP):
		win.game.Paused.Set(!s.Paused())
		s.SetPaused(false) // P also ends a pause that the inspector began
	case keys.Pressed(ebiten.KeyF5):
		win.report("Saved", win.game.Save(win.save))
	case keys.Pressed(ebiten.KeyF9):
		win.report("Loaded", win.game.Load(win.save))
	case keys.Pressed(ebiten.KeyF11):
		ebiten.SetFullscreen(!ebiten.IsFullscreen())
	}
	if win.watcher != nil {
		if changed, err := win.watcher.Apply(win.game.World); err != nil || len(changed) > 0 {
			win.report("Reloaded "+strings.Join(changed, ", "), err)
		}
	}
	win.hud.age(elapsed)
	return win.game.Update(elapsed, game.Controls{
		Left:   keys.Held(ebiten.KeyArrowLeft, ebiten.KeyA),
		Right:  keys.Held(ebiten.KeyArrowRight, ebiten.KeyD),
		Thrust: keys.Held(ebiten.KeyArrowUp, ebiten.KeyW),
		Fire:   keys.Held(ebiten.KeySpace),
		Start:  keys.Held(ebiten.KeyEnter),
	})
}

// report tells the player how something went, on the screen and in the log.
func (win *window) report(success string, err error) {
	if err != nil {
		success = err.Error()
	}
	win.hud.show(success, err != nil)
	log.Print(success)
}

// complain reports an error, unless it is on the screen already.
func (win *window) complain(err error) {
	if err.Error() != win.hud.notice {
		win.report("", err)
	}
}
