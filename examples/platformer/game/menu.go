package game

import (
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/system"
)

// A Menu is what the player can choose from. During play it has no items.
type Menu struct {
	Items  []Item
	Cursor int
	Notice string // how the latest save or load went
}

// An Item is one line of a Menu.
type Item struct {
	Label  string
	choose func()
}

// runMenu obeys the controls that were pressed in this frame.
func (g *Game) runMenu() {
	m, c, n := &g.Menu, g.controls, len(g.Menu.Items)
	switch {
	case c.Pause && g.Paused.Current():
		g.goTo(Playing)
	case c.Pause && g.Screen.Current() == Playing && !g.World.Alive(g.Progress().Leaving):
		g.Paused.Set(true)
	case n > 0 && c.Previous:
		m.Cursor = (m.Cursor + n - 1) % n
	case n > 0 && c.Next:
		m.Cursor = (m.Cursor + 1) % n
	case n > 0 && c.Confirm:
		m.Items[m.Cursor].choose()
	default:
		return
	}
	audio.Play(g.World, "menu", audio.RealTime())
}

// goTo closes the menu and ends the pause. The present screen goes on as it was.
func (g *Game) goTo(screen Screen) {
	g.Menu = Menu{}
	g.Screen.Set(screen)
	g.Paused.Set(false)
}

func (g *Game) openTitleMenu(*system.Frame) error {
	g.Menu = Menu{}
	if g.slot.Exists() {
		g.Menu.Items = []Item{{"Continue", g.continueSaved}}
	}
	g.Menu.Items = append(g.Menu.Items, Item{"New game", func() { g.goTo(Playing) }})
	return nil
}

func (g *Game) openPauseMenu(f *system.Frame) error {
	g.Menu = Menu{Items: []Item{
		{"Resume", func() { g.goTo(Playing) }},
		{"Save", g.save},
		{"Quit to title", func() { g.goTo(Title) }},
	}}
	music, err := g.prefabs.Spawn(f.World, "Lullaby")
	if err == nil {
		g.Paused.Own(true, music)
	}
	return err
}

func (g *Game) openEndingMenu(*system.Frame) error {
	g.Menu = Menu{Items: []Item{{"Back to title", func() { g.goTo(Title) }}}}
	return nil
}

func (g *Game) save() {
	g.Menu.Notice = "Saved."
	if err := g.slot.Save(g.World); err != nil {
		g.Menu.Notice = "Could not save: " + err.Error()
	}
}

func (g *Game) continueSaved() {
	if err := g.loadSave(); err != nil {
		g.Menu.Notice = "Could not continue: " + err.Error()
		return
	}
	g.goTo(Playing)
}
