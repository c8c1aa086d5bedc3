// Package frames lists whole frames of four games. Each game is written twice
// over one set of rules: on a World, as the manual teaches, and on plain slices.
//
// No rule depends on the order of iteration or on the value of an id, so any
// way of storing a game reaches the same checksum after the same frames.
package frames

import (
	"github.com/muster/muster/bench/internal/frames/battle"
	"github.com/muster/muster/bench/internal/frames/scene"
	"github.com/muster/muster/bench/internal/frames/seven"
	"github.com/muster/muster/bench/internal/frames/small"
	"github.com/muster/muster/bench/internal/suite"
)

// A Game can be played for any number of frames, with a steady population.
type Game interface {
	// Step plays one frame.
	Step()
	// Checksum digests the whole state.
	Checksum() uint64
}

// A Frame is a game in both its forms.
type Frame struct {
	Name string
	// MinSize is the size below which the game is not measured.
	MinSize int
	// WarmUp is the number of frames to play before measuring. Where entities
	// die, it is enough to replace most of them, which mixes slots and rows.
	WarmUp        int
	Muster, Plain func(n int) Game
}

// All are the four games.
var All = []Frame{
	{"battle", 1, 60, asGame(battle.New), asGame(battle.NewPlain)},
	{"scene", scene.EntitiesPerActor, 70, asGame(scene.New), asGame(scene.NewPlain)},
	{"small game", small.NaturalSize, 60, asGame(small.New), asGame(small.NewPlain)},
	{"seven systems", 1, 30, asGame(seven.New), asGame(seven.NewPlain)},
}

func asGame[G Game](start func(n int) G) func(n int) Game {
	return func(n int) Game { return start(n) }
}

// Size returns the size at which to measure the game when n is asked for.
func (f Frame) Size(n int) int { return max(n, f.MinSize) }

// Warm plays the frames of the warm-up, and returns g.
func (f Frame) Warm(g Game) Game {
	for range f.WarmUp {
		g.Step()
	}
	return g
}

// Workload returns the workload that plays one frame of the warmed-up game.
func (f Frame) Workload() suite.Workload {
	return suite.Workload{
		Name:  f.Name,
		Make:  func(n int) suite.Trial { return suite.Trial{Run: f.Warm(f.Muster(n)).Step} },
		Plain: func(n int) suite.Trial { return suite.Trial{Run: f.Warm(f.Plain(n)).Step} },
	}
}
