// Package game holds the rules, prefabs and levels of Foxtrot. It imports no engine:
// give it the controls and the time, and draw its World in any way.
package game

import (
	"errors"
	"time"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render/ebitenrender/saveslot"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Step is the time that the rules advance by.
const Step = time.Second / 60

// A Screen is a part of the game. The pause is a state of its own, on top of Playing.
type Screen int

// The screens.
const (
	Title Screen = iota
	Playing
	Ending
)

// A Game is a World and the systems that play in it. All but the menu is in the World.
type Game struct {
	World     *registry.World
	Scheduler *system.Scheduler
	Maps      *tiled.Loader
	Screen    *system.States[Screen]
	Paused    *system.States[bool]
	Menu      Menu

	prefabs  *prefab.Library
	slot     saveslot.Slot
	controls Controls
	triggers *system.Reader[physics.Trigger]
}

// addRules sets up the states and the systems.
func (g *Game) addRules() error {
	s := g.Scheduler
	registry.SetResource(g.World, physics.Gravity{0, -48, 0})
	g.triggers = system.EventsOf[physics.Trigger](s).NewReader()

	g.Screen, g.Paused = system.NewStates(s, Title), system.NewStates(s, false)
	g.Screen.OnEnter(Title, g.restart)
	g.Screen.OnEnter(Title, g.openTitleMenu)
	g.Screen.OnEnter(Playing, g.restart)
	g.Screen.OnEnter(Ending, g.openEndingMenu)
	g.Paused.PauseIn(true)
	g.Paused.OnEnter(true, g.openPauseMenu)

	playing := g.Screen.In(Playing)
	return errors.Join(
		s.Add(system.Spec{Name: "game.move", Phase: system.PrePhysics, Run: g.moveHero}),
		s.Add(system.Spec{Name: "game.touch", Phase: system.PostPhysics, If: playing, Run: g.touchZones}),
		s.Add(system.Spec{Name: "game.hazards", Phase: system.PostPhysics, If: playing, Run: g.touchHazards}),
		s.Add(system.Spec{Name: "game.pose", Phase: system.Animation, Run: g.poseHero}),
		s.Add(system.Spec{Name: "game.face", Phase: system.Animation, Run: faceEnemies}),
		s.Add(system.Spec{Name: "game.direct", Phase: system.Lifecycle, Run: g.direct}),
		s.Add(system.Spec{Name: "game.follow", Phase: system.Lifecycle, Run: g.followHero}),
	)
}

// Update plays one frame with the given controls.
func (g *Game) Update(elapsed time.Duration, c Controls) error {
	g.controls = c
	g.runMenu() // before the frame, so that a save holds a whole one
	return g.Scheduler.Update(elapsed)
}

// Progress returns how far the player has come. It is nil until the first Update.
func (g *Game) Progress() *Progress { return registry.Resource[Progress](g.World) }
