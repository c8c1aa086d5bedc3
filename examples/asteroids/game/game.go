// Package game holds the rules of Asteroids. It needs no window: give it the
// controls and the time, and draw its World in any way.
package game

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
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
	States    *system.States[State]
	Paused    *system.States[bool]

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
		States: system.NewStates(s, Title), Paused: system.NewStates(s, false),
		contacts: system.EventsOf[physics.Contact](s).NewReader(),
		triggers: system.EventsOf[physics.Trigger](s).NewReader(),
		deaths:   system.EventsOf[life.Death](s).NewReader(),
	}
	g.States.OnEnter(Playing, g.start)
	g.States.ChangeEachStep()
	g.Paused.PauseIn(true)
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
		s.Add(system.Spec{Name: "game.wait", Phase: system.Lifecycle, After: []string{"life.reap"}, If: g.States.In(Title, Over), Run: g.wait}),
		s.Add(system.Spec{Name: "game.direct", Phase: system.Lifecycle, After: []string{"life.reap"}, If: g.States.In(Playing), Run: g.direct}),
		prefabs.Check(w),
	)
	if err != nil {
		return nil, err
	}
	registry.SetResource(w, Session{Random: *rand.NewPCG(seed, 0)})
	g.clearField()
	g.spawnRocks(titleRocks)
	return g, g.spawnErr
}

// Update plays the given time with the controls held. After an error, such as a
// prefab that names a missing one, the game can go on.
func (g *Game) Update(elapsed time.Duration, c Controls) error {
	g.spawnErr = nil
	registry.SetResource(g.World, c)
	err := g.Scheduler.Update(elapsed)
	return errors.Join(err, g.spawnErr)
}

// Save writes the game to a file, making its folder if need be.
func (g *Game) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return save.WriteFile(path, g.World)
}

// Load replaces the game with a saved one. If that fails, the game is as it was.
func (g *Game) Load(path string) error {
	before, paused := g.World.Snapshot(nil), g.Paused.Current()
	if err := save.ReadFile(path, g.World, save.Replace()); err != nil {
		return err
	}
	switch s := g.Session(); { // Older saves hold no State, so it is taken from the Session.
	case s == nil:
		return errors.Join(fmt.Errorf("%s is a save, but not of Asteroids", path), g.World.Restore(before))
	case s.Wave == 0:
		g.States.Set(Title)
	case s.Over:
		g.States.Set(Over)
	default:
		g.States.Set(Playing)
	}
	g.Paused.Set(paused) // A load neither pauses nor resumes.
	return errors.Join(g.prefabs.Reattach(g.World), g.Update(0, Controls{}))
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
