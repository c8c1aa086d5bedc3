package ebitengame

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/ebitenrender"
	"github.com/muster/muster/kit/render/ebitenrender/ebitenaudio"
	"github.com/muster/muster/system"
)

const (
	// scriptFrame is the time that a frame of a Script covers.
	scriptFrame = time.Second / 60
	// maxElapsed bounds a frame's time, so that the game does not leap after a stall.
	maxElapsed = 250 * time.Millisecond
)

// A Game is an [ebiten.Game] that updates a Scheduler, plays its sound and draws its
// World. Make one with [New], and set its fields before [Game.Run].
type Game struct {
	// Renderer draws each frame with Backend, and Player plays its sound. New makes
	// all three. The Game draws outside the Scheduler, so give kit.Install no Renderer.
	Renderer *render.Renderer
	Backend  *ebitenrender.Backend
	Player   *ebitenaudio.Player
	// Keys is the keyboard in the present frame.
	Keys Keys

	// Advance plays one frame of the given real time, at most a quarter of a second.
	// New sets it to the Scheduler's Update. A function in its place must call that once.
	Advance func(elapsed time.Duration) error
	// Overlay, unless nil, draws over each frame, as a HUD or a menu does.
	Overlay func(screen *ebiten.Image)
	// OnError, unless nil, gets the errors of Advance and of drawing, and the game goes
	// on. Otherwise the first error ends the game.
	OnError func(error)

	// FullResolution gives the screen as many pixels as the window has for it. It
	// keeps its shape, and Overlay must scale by its size.
	FullResolution bool
	// Mute keeps Run from opening the sound device.
	Mute bool

	// Script, unless nil, stands in for the keyboard. Each frame then covers 1/60 s,
	// however long it takes, and the game ends after the script's last.
	Script Script
	// SkipFrames is how many frames of a Script are not drawn for each one that is,
	// which speeds up a test. A frame with a screenshot is always drawn.
	SkipFrames int
	// FinalScreenshot, unless empty, names a PNG file for the frame that the game quits in.
	FinalScreenshot string

	scheduler     *system.Scheduler
	width, height int
	frame         int
	last          time.Time     // when the latest frame began
	screenshots   []string      // the files that wait for the next Draw
	letters       *ebiten.Image // the font of labels, once one has been drawn
	quitting      bool
	err           error // what ends the game
}

// New returns a Game whose screen has the given size in pixels, whatever the size of
// the window. It panics if the size is not positive.
func New(s *system.Scheduler, width, height int) *Game {
	if width < 1 || height < 1 {
		panic(fmt.Errorf("ebitengame: New: the screen is %d×%d, and both sides must be positive", width, height))
	}
	backend := new(ebitenrender.Backend)
	return &Game{
		Renderer: render.NewRenderer(backend), Backend: backend, Player: ebitenaudio.NewPlayer(),
		Advance: s.Update, scheduler: s, width: width, height: height,
	}
}

// SetTextures gives the Renderer each texture under its name.
func (g *Game) SetTextures(textures map[string]image.Image) {
	for name, texture := range textures {
		g.Renderer.SetTexture(name, texture)
	}
}

// SetSounds gives the Player each clip under its name, as [ebitenaudio.Player.SetSamples]
// does. A bad clip does not keep the others from being set.
func (g *Game) SetSounds(clips map[string][]float32, channels, sampleRate int) (err error) {
	for _, name := range slices.Sorted(maps.Keys(clips)) {
		err = errors.Join(err, g.Player.SetSamples(name, clips[name], channels, sampleRate))
	}
	return err
}

// Run opens a window that can be resized, and plays until it is closed, or until
// [Game.Quit] or an error. As with [ebiten.RunGame], a process can call it only once.
//
// The window starts at the screen's size, times the largest whole number that leaves
// it within 1280 by 720. There is one Update for each frame that the display shows.
func (g *Game) Run(title string) error {
	zoom := max(min(1280/g.width, 720/g.height), 1)
	ebiten.SetWindowTitle(title)
	ebiten.SetWindowSize(zoom*g.width, zoom*g.height)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowClosingHandled(true) // to draw a last frame
	ebiten.SetTPS(ebiten.SyncWithFPS)    // The Scheduler has the fixed step.
	if !g.Mute {
		g.Player.Open()
		defer g.Player.Close()
	}
	return ebiten.RunGame(g)
}

// RunHeadless plays the Script to its end, or until [Game.Quit] or an error, with no
// window and no sound device. Nothing is drawn, so screenshots are left out. A process
// can call it for any number of Games.
func (g *Game) RunHeadless() error {
	if g.Script == nil {
		return errors.New("ebitengame: RunHeadless: the Game has no Script")
	}
	for g.err == nil && !g.quitting {
		g.playFrame()
	}
	return g.err
}

// Quit ends the game after the present frame.
func (g *Game) Quit() {
	if !g.quitting && g.FinalScreenshot != "" {
		g.Screenshot(g.FinalScreenshot)
	}
	g.quitting = true
}

// Screenshot has the present frame written to a PNG file, once it is drawn with its
// Overlay. A failure counts as an error of drawing, or ends a game that is quitting.
func (g *Game) Screenshot(path string) { g.screenshots = append(g.screenshots, path) }

// Update reads the keys, calls Advance and updates the Player. Ebitengine calls it.
func (g *Game) Update() error {
	switch {
	case g.err != nil:
		return g.err
	case len(g.screenshots) > 0 && (g.quitting || g.Script != nil) && !ebiten.IsWindowMinimized():
		return nil // The frame has yet to be drawn.
	case g.quitting:
		return ebiten.Termination
	}
	g.playFrame()
	for i := 0; g.Script != nil && i < g.SkipFrames && g.err == nil && !g.quitting && len(g.screenshots) == 0; i++ {
		g.playFrame()
	}
	if ebiten.IsWindowBeingClosed() {
		g.Quit()
	}
	return g.err
}

func (g *Game) playFrame() {
	g.frame++
	g.Keys.next()
	elapsed := scriptFrame
	if g.Script != nil {
		keys, last := g.Script(g.frame)
		if g.Keys.now = append(g.Keys.now, keys...); last {
			g.Quit()
		}
	} else {
		g.Keys.now = inpututil.AppendPressedKeys(g.Keys.now)
		now := time.Now()
		if !g.last.IsZero() {
			elapsed = min(now.Sub(g.last), maxElapsed)
		}
		g.last = now
	}
	g.report(g.Advance(elapsed))
	g.Player.Update(g.scheduler)
}

// Draw draws the World and the Overlay. Ebitengine calls it.
func (g *Game) Draw(screen *ebiten.Image) {
	g.Backend.SetTarget(screen)
	g.report(g.Renderer.Draw(g.scheduler.World(), g.scheduler.Alpha()))
	if g.Overlay != nil {
		g.Overlay(screen)
	}
	paths := g.screenshots
	g.screenshots = nil
	for _, path := range paths {
		if err := writePNG(path, screen); g.quitting {
			g.err = errors.Join(g.err, err)
		} else {
			g.report(err)
		}
	}
}

// Layout returns the size of the screen in a window of the given size. Ebitengine calls it.
func (g *Game) Layout(windowWidth, windowHeight int) (width, height int) {
	if !g.FullResolution {
		return g.width, g.height
	}
	zoom := min(float64(windowWidth)/float64(g.width), float64(windowHeight)/float64(g.height))
	if monitor := ebiten.Monitor(); monitor != nil {
		zoom *= monitor.DeviceScaleFactor()
	}
	return max(int(zoom*float64(g.width)), 1), max(int(zoom*float64(g.height)), 1)
}

func (g *Game) report(err error) {
	switch {
	case err == nil:
	case errors.Is(err, ebiten.Termination):
		g.Quit()
	case g.OnError != nil:
		g.OnError(err)
	case g.err == nil:
		g.err = err
	}
}

func writePNG(path string, screen *ebiten.Image) error {
	picture := image.NewRGBA(screen.Bounds())
	screen.ReadPixels(picture.Pix)
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	if err == nil {
		err = os.WriteFile(path, file.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("ebitengame: writing a screenshot: %w", err)
	}
	return nil
}
