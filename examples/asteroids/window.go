package main

import (
	"bytes"
	"cmp"
	"errors"
	"image/png"
	"log"
	"os"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gomonobold"

	"github.com/muster/muster/examples/asteroids/art"
	"github.com/muster/muster/examples/asteroids/game"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/ebitenrender"
	"github.com/muster/muster/prefab/watch"
)

const screenWidth, screenHeight = 1280, 720

// A window is the [ebiten.Game]. It feeds the game keys and time, and draws it.
type window struct {
	options
	game     *game.Game
	watcher  *watch.Watcher // nil with the embedded prefabs
	backend  *ebitenrender.Backend
	renderer *render.Renderer
	hud      *hud
	keys     *keyboard

	last     time.Time
	quitting bool
	end      error // what Update returns, once the last frame is drawn
}

func newWindow(g *game.Game, watcher *watch.Watcher, o options) (*window, error) {
	backend := &ebitenrender.Backend{Filter: ebiten.FilterLinear, AntiAlias: o.antiAlias}
	renderer := render.NewRenderer(backend)
	keys, keysErr := newKeyboard(o.script)
	font, fontErr := text.NewGoTextFaceSource(bytes.NewReader(gomonobold.TTF))
	win := &window{options: o, game: g, watcher: watcher, backend: backend, renderer: renderer, hud: &hud{font: font}, keys: keys, last: time.Now()}
	return win, errors.Join(keysErr, fontErr, art.Install(renderer))
}

func (win *window) Update() error {
	if win.quitting {
		return win.end
	}
	now := time.Now()
	elapsed := now.Sub(win.last)
	if win.last = now; win.script != "" {
		elapsed = game.Step
	}
	keys, s := win.keys, win.game.Scheduler
	keys.poll()
	switch {
	case keys.pressed(ebiten.KeyP):
		win.game.Paused.Set(!s.Paused())
		s.SetPaused(false) // P also ends a pause that the inspector began
	case keys.pressed(ebiten.KeyF5):
		win.report("Saved", win.game.Save(win.save))
	case keys.pressed(ebiten.KeyF9):
		win.report("Loaded", win.game.Load(win.save))
	case keys.pressed(ebiten.KeyF11):
		ebiten.SetFullscreen(!ebiten.IsFullscreen())
	}
	if win.watcher != nil {
		if changed, err := win.watcher.Apply(win.game.World); err != nil || len(changed) > 0 {
			win.report("Reloaded "+strings.Join(changed, ", "), err)
		}
	}
	err := win.game.Update(elapsed, game.Controls{
		Left:   keys.held(ebiten.KeyArrowLeft, ebiten.KeyA),
		Right:  keys.held(ebiten.KeyArrowRight, ebiten.KeyD),
		Thrust: keys.held(ebiten.KeyArrowUp, ebiten.KeyW),
		Fire:   keys.held(ebiten.KeySpace),
		Start:  keys.held(ebiten.KeyEnter),
	})
	win.complain(err)
	win.hud.age(elapsed)
	win.quitting = keys.pressed(ebiten.KeyEscape) || keys.finished() || ebiten.IsWindowBeingClosed()
	return nil
}

func (win *window) Draw(screen *ebiten.Image) {
	win.backend.SetTarget(screen)
	win.complain(win.renderer.Draw(win.game.World, win.game.Scheduler.Alpha()))
	win.hud.draw(screen, win.game)
	if win.quitting && win.end == nil {
		win.end = cmp.Or(writePNG(win.screenshot, screen), ebiten.Termination)
	}
}

// Layout keeps the field's shape, at the window's own resolution.
func (win *window) Layout(width, height int) (int, int) {
	zoom := min(float64(width)/screenWidth, float64(height)/screenHeight) * ebiten.Monitor().DeviceScaleFactor()
	return max(int(zoom*screenWidth), 1), max(int(zoom*screenHeight), 1)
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
	if err != nil && err.Error() != win.hud.notice {
		win.report("", err)
	}
}

func writePNG(path string, screen *ebiten.Image) error {
	if path == "" {
		return nil
	}
	var file bytes.Buffer
	if err := png.Encode(&file, screen); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}
