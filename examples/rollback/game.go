package main

import (
	"errors"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// An Input is the buttons that one player holds in one frame.
type Input uint8

const (
	left Input = 1 << iota
	right
	up
	down
	fire
	anyButtons = 2*fire - 1
)

func (in Input) axis(less, more Input) int32 { return int32(in&more/more) - int32(in&less/less) }

// Match is the resource with this frame's inputs and the score.
type Match struct {
	Inputs [2]Input
	Hits   [2]int32
}

// Body is a place and a velocity on a field that wraps around. They are whole
// numbers, because floating-point results can differ between processors.
type Body struct{ X, Y, DX, DY int32 }

// Ship is a player.
type Ship struct{ Player, Reload int32 }

// Shot flies until it hits the other ship or runs out of frames.
type Shot struct {
	Shooter registry.Entity
	Frames  int32
}

const (
	frameTime = time.Second / 60
	fieldSize = 1024
	hitRange  = 40
)

type shot struct {
	Body
	Shot
}

// A game keeps all of its state in the World, so a snapshot covers it.
type game struct {
	world     *registry.World
	scheduler *system.Scheduler
	shots     *registry.Bundle[shot]
}

// newGame takes the seed that the peers agreed on, so that they issue the same ids.
func newGame(seed uint64) (*game, error) {
	w := registry.NewWorld(registry.WithSeed(seed))
	g := &game{w, system.NewScheduler(w), registry.NewBundle[shot](w)}
	for player := range int32(2) {
		e := w.Create()
		registry.Add(w, e, Body{X: fieldSize / 4 * (1 + 2*player), Y: fieldSize / 2})
		registry.Add(w, e, Ship{Player: player})
	}
	registry.SetResource(w, Match{})
	return g, errors.Join(
		name[Body](w, "Body"), name[Ship](w, "Ship"), name[Shot](w, "Shot"), registry.RegisterResource[Match](w, "Match"),
		g.scheduler.Add(system.Spec{Name: "steer", Phase: system.PrePhysics, Run: g.steer}),
		g.scheduler.Add(system.Spec{Name: "move", Phase: system.Physics, Run: g.move}),
		g.scheduler.Add(system.Spec{Name: "hit", Phase: system.PostPhysics, Run: g.hit}),
	)
}

func name[T any](w *registry.World, name string) error {
	_, err := registry.Register[T](w, name)
	return err
}

func (g *game) match() *Match { return registry.Resource[Match](g.world) }

func (g *game) step(inputs [2]Input) error {
	g.match().Inputs = inputs
	return g.scheduler.Update(frameTime)
}

func (g *game) steer(*system.Frame) error {
	view.Of2[Body, Ship](g.world).Each(func(e registry.Entity, b *Body, s *Ship) {
		in := g.match().Inputs[s.Player]
		x, y := in.axis(left, right), in.axis(down, up)
		b.DX, b.DY = b.DX*7/8+2*x, b.DY*7/8+2*y
		if s.Reload = max(s.Reload-1, 0); in&fire != 0 && s.Reload == 0 {
			s.Reload = 4
			g.shots.Spawn(shot{Body{b.X, b.Y, b.DX + 12*x, b.DY + 12*y}, Shot{e, 60}})
		}
	})
	return nil
}

func (g *game) move(*system.Frame) error {
	for _, b := range view.Of[Body](g.world).All() {
		b.X, b.Y = (b.X+b.DX+fieldSize)%fieldSize, (b.Y+b.DY+fieldSize)%fieldSize
	}
	return nil
}

func (g *game) hit(*system.Frame) error {
	w := g.world
	view.Of2[Body, Shot](w).Each(func(e registry.Entity, b *Body, s *Shot) {
		s.Frames--
		for ship, target := range view.Of[Body](w, view.With[Ship]()).All() {
			if x, y := b.X-target.X, b.Y-target.Y; ship != s.Shooter && x*x+y*y < hitRange*hitRange {
				g.match().Hits[registry.Get[Ship](w, s.Shooter).Player]++
				target.DX, target.DY, s.Frames = target.DX+b.DX/2, target.DY+b.DY/2, 0
			}
		}
		if s.Frames == 0 {
			w.Destroy(e)
		}
	})
	return nil
}
