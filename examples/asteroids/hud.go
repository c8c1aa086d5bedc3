package main

import (
	"fmt"
	"image/color"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"

	"github.com/muster/muster/examples/asteroids/game"
)

var (
	bright = color.RGBA{235, 245, 255, 255}
	dim    = color.RGBA{140, 155, 195, 255}
	cyan   = color.RGBA{110, 220, 255, 255}
	red    = color.RGBA{255, 120, 120, 255}
)

// A hud draws the score, the titles and the latest notice.
type hud struct {
	font *text.GoTextFaceSource

	notice string
	color  color.Color
	left   time.Duration
}

func (h *hud) show(notice string, isError bool) {
	h.notice, h.color, h.left = notice, cyan, 2*time.Second
	if isError {
		h.color, h.left = red, 10*time.Second
	}
}

func (h *hud) age(elapsed time.Duration) {
	if h.left -= elapsed; h.left <= 0 {
		h.notice, h.left = "", 0
	}
}

func (h *hud) draw(screen *ebiten.Image, g *game.Game) {
	const left, middle, right = 28, screenWidth / 2, screenWidth - 28
	s, state, zoom := g.Session(), g.States.Current(), float64(screen.Bounds().Dy())/screenHeight
	write := func(words string, x, y, size float64, c color.Color) {
		var o text.DrawOptions
		o.PrimaryAlign = map[float64]text.Align{middle: text.AlignCenter, right: text.AlignEnd}[x]
		o.SecondaryAlign, o.LineSpacing = text.AlignEnd, 1.4*size*zoom
		face := &text.GoTextFace{Source: h.font, Size: size * zoom}
		o.GeoM.Translate((x+2)*zoom, (y+2)*zoom)
		o.ColorScale.ScaleWithColor(color.Black) // a shadow, for when a rock is behind
		text.Draw(screen, words, face, &o)
		o.GeoM.Translate(-2*zoom, -2*zoom)
		o.ColorScale.Reset()
		o.ColorScale.ScaleWithColor(c)
		text.Draw(screen, words, face, &o)
	}
	const help = "Arrows fly    Space fires    P pauses    F5 saves    F9 loads    Esc quits"

	if state != game.Title {
		write(fmt.Sprintf("%06d", s.Score), left, 62, 38, bright)
		write(strings.Repeat("▲ ", min(max(s.Spare, 0), 10)), left, 92, 22, cyan)
		write(fmt.Sprint("WAVE ", s.Wave), right, 50, 24, bright)
		write(fmt.Sprintf("BEST %06d", s.Best), right, 76, 17, dim)
	}
	banner := func(title, prompt string) {
		write(title, middle, 335, 72, bright)
		write(prompt, middle, 400, 26, cyan)
		write(help, middle, 460, 17, dim)
	}
	switch {
	case g.Scheduler.Paused(): // out of the way, for stepping in the inspector
		write("P A U S E D", middle, 58, 30, cyan)
		write(help, middle, 92, 17, dim)
	case state == game.Title:
		banner("A S T E R O I D S", "Press Enter")
	case state == game.Over:
		banner("G A M E  O V E R", "Press Enter")
	case s.NoRocks > 0:
		write(fmt.Sprint("WAVE ", s.Wave, " CLEARED"), middle, 250, 36, cyan)
	}
	if h.notice != "" {
		write(h.notice, left, screenHeight-22, 17, h.color)
	}
}
