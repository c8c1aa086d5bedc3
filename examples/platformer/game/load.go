package game

import (
	"embed"
	"errors"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/render/ebitenrender/saveslot"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

//go:embed prefabs levels
var assets embed.FS

// New returns a game that keeps its save in slot. Its first Update shows the title.
func New(slot saveslot.Slot) (*Game, error) {
	w, lib := registry.NewWorld(), prefab.NewLibrary(prefab.LiveChildren(), prefab.Strict())
	s := system.NewScheduler(w, system.WithFixedStep(Step,
		system.PrePhysics, system.Physics, system.PostPhysics, system.Animation, system.AI, system.Lifecycle))
	g := &Game{World: w, Scheduler: s, prefabs: lib, slot: slot}
	err := errors.Join(kit.Install(s, nil), tiled.Register(w), register(w), lib.LoadFS(assets, "prefabs"))
	if err == nil {
		g.Maps, err = tiled.Load(lib, assets, "levels", tiled.Config{})
	}
	if err != nil {
		return nil, err
	}
	return g, errors.Join(g.addRules(), lib.Check(w))
}

// loadSave replaces the World with the saved one, brought up to today's prefabs and
// maps. If it cannot, nothing changes.
func (g *Game) loadSave() error {
	return g.slot.Load(g.World, func() error {
		if p := g.Progress(); p == nil || !g.World.Alive(p.Hero) {
			return errors.New("it is not a save of this game")
		}
		return g.prefabs.Reattach(g.World)
	})
}
