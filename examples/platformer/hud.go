package main

import (
	"fmt"
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/muster/muster/examples/platformer/game"
	"github.com/muster/muster/kit/render/ebitenrender/ebitengame"
)

var (
	cream  = color.RGBA{255, 246, 229, 255}
	gold   = color.RGBA{255, 216, 74, 255}
	orange = color.RGBA{242, 128, 58, 255}
	ink    = color.RGBA{36, 26, 51, 255}
	dusk   = color.RGBA{14, 10, 22, 150}
)

// drawHUD draws the counters, the banners and the menu.
func drawHUD(win *ebitengame.Game, screen *ebiten.Image, g *game.Game) {
	const middle = game.Width / 2
	p := g.Progress()
	write := func(text string, x, y, scale float64, align ebitengame.Align, c color.Color) {
		win.DrawLabel(screen, ebitengame.Label{Text: text, X: x, Y: y, Scale: scale, Align: align, Color: c, Outline: ink, Wrap: game.Width - 16})
	}
	clock := fmt.Sprintf("%d:%02d", int(p.Time.Minutes()), int(p.Time.Seconds())%60)

	if g.Screen.Current() == game.Playing {
		write(fmt.Sprint("Coins ", p.Coins), 6, 4, 1, ebitengame.Left, gold)
		write(g.LevelTitle(), middle, 4, 1, ebitengame.Center, cream)
		write(clock, game.Width-6, 4, 1, ebitengame.Right, cream)
	}
	if g.Paused.Current() || g.Screen.Current() == game.Ending {
		vector.FillRect(screen, 0, 0, float32(screen.Bounds().Dx()), float32(screen.Bounds().Dy()), dusk, false)
	}
	switch {
	case g.Paused.Current():
		write("Paused", middle, 40, 3, ebitengame.Center, cream)
	case g.Screen.Current() == game.Title:
		write("FOXTROT", middle, 22, 4, ebitengame.Center, orange)
		write("Arrows run   Space jumps   Down drops   Esc pauses", middle, 198, 1, ebitengame.Center, cream)
	case g.Screen.Current() == game.Ending:
		write("Home at last!", middle, 22, 3, ebitengame.Center, orange)
		write(fmt.Sprintf("Time %s   Coins %d   Stomps %d   Falls %d", clock, p.Coins, p.Stomps, p.Falls), middle, 68, 1, ebitengame.Center, cream)
	}
	for i, item := range g.Menu.Items {
		label, c := item.Label, cream
		if i == g.Menu.Cursor {
			label, c = "> "+label+" <", gold
		}
		write(label, middle, float64(90+15*i), 1, ebitengame.Center, c)
	}
	write(g.Menu.Notice, middle, 140, 1, ebitengame.Center, cream)
}
