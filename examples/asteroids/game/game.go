// Package game holds the rules of Asteroids. It needs no window: give it the
// controls and the time, and draw its World in any way.
package game

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// The size of the field, whose centre is the origin.
const (
	Width  = 64
	Height = 36
)

// Step is the time that the rules advance by.
const Step = time.Second / 60

const maxEntities = 20_000 // so that a slip in a prefab is an error, not a freeze

// A Game is a World and the systems that play Asteroids in it. All of its state
// is in the World.
type Game struct {
	World     *registry.World
	Scheduler *system.Scheduler

	prefabs  *prefab.Library
	contacts *system.Reader[physics.Contact]
	triggers *system.Reader[physics.Trigger]
	deaths   *system.Reader[life.Death]
	spawnErr error // the first of this Update
}

// New returns a game on its title screen. Equal seeds and controls give equal
// games.
func New(prefabs *prefab.Library, seed uint64) (*Game, error) {
	w := registry.NewWorld(registry.WithMaxEntities(maxEntities))
	s := system.NewScheduler(w, system.WithFixedStep(Step,
		system.PrePhysics, system.Physics, system.PostPhysics, system.Animation, system.AI, system.Lifecycle))
	g := &Game{
		World: w, Scheduler: s, prefabs: prefabs,
		contacts: system.EventsOf[physics.Contact](s).NewReader(),
		triggers: system.EventsOf[physics.Trigger](s).NewReader(),
		deaths:   system.EventsOf[life.Death](s).NewReader(),
	}
	err := errors.Join(
		kit.Install(s, nil), // the window draws, outside Update
		register(w),
		s.Add(system.Spec{Name: "game.fly", Phase: system.PrePhysics, Run: g.fly}),
		s.Add(system.Spec{Name: "game.hits", Phase: system.PostPhysics, Run: g.hits}),
		s.Add(system.Spec{Name: "game.wrap", Phase: system.PostPhysics, Run: wrap}),
		s.Add(system.Spec{Name: "game.spin", Phase: system.Animation, Run: spin}),
		s.Add(system.Spec{Name: "game.fade", Phase: system.Animation, Run: fade}),
		s.Add(system.Spec{Name: "game.dress", Phase: system.Animation, Run: g.dress}),
		s.Add(system.Spec{Name: "game.hunt", Phase: system.AI, Run: g.hunt}),
		s.Add(system.Spec{Name: "game.deaths", Phase: system.Lifecycle, Run: g.settleDeaths}),
		s.Add(system.Spec{Name: "game.direct", Phase: system.Lifecycle, Priority: 200, Run: g.direct}),
		prefabs.Check(w),
	)
	if err != nil {
		return nil, err
	}
	registry.SetResource(w, Session{Random: *rand.NewPCG(seed, 0)})
	g.clearField()
	g.spawnRocks(titleRocks)
	if g.spawnErr != nil {
		return nil, g.spawnErr
	}
	return g, nil
}

// Update plays the given time with the controls held. After an error, such as a
// prefab that names a missing one, the game can go on.
func (g *Game) Update(elapsed time.Duration, c Controls) error {
	g.spawnErr = nil
	registry.SetResource(g.World, c)
	err := g.Scheduler.Update(elapsed)
	return errors.Join(err, g.spawnErr)
}

// Session returns the game's progress.
func (g *Game) Session() *Session { return registry.Resource[Session](g.World) }

// Summary says how the game stands, in one line.
func (g *Game) Summary() string {
	s := g.Session()
	return fmt.Sprintf("step %d: wave %d, score %d, spare ships %d, rocks %d",
		s.Steps, s.Wave, s.Score, s.Spare, view.Of[Rock](g.World).Count())
}

// between returns a random number from the Session, so that a loaded game goes
// on as the saved one did.
func (g *Game) between(low, high float32) float32 {
	return low + (high-low)*float32(g.Session().Random.Uint64()>>40)/(1<<24)
}
