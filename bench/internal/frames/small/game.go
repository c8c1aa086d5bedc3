package small

import (
	"time"

	"github.com/muster/muster/bench/internal/frames/dice"
	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type (
	target struct{ Entity registry.Entity }
	roster struct{ Seats []registry.Entity }
)

// A Game is the small game on a World, run by a Scheduler.
type Game struct {
	w         *registry.World
	scheduler *system.Scheduler
	hits      *system.Events[Hit]
	forScore  *system.Reader[Hit]
	skills    []skill
}

// New returns a game of n actors.
func New(n int) *Game {
	w := registry.NewWorld()
	g := &Game{w: w, scheduler: system.NewScheduler(w)}
	g.hits = system.EventsOf[Hit](g.scheduler)
	g.forScore = g.hits.NewReader()
	registry.SetResource(w, roster{make([]registry.Entity, n)})
	registry.SetResource(w, Weather{})
	registry.SetResource(w, Camera{})
	registry.SetResource(w, Score{})

	g.add("weather", system.PrePhysics, changeWeather)
	g.add("chase", system.PrePhysics, chase)
	g.addSkills()
	g.add("move", system.PostPhysics, move)
	g.add("wrap", system.PostPhysics, wrap)
	g.add("tire", system.Lifecycle, tire)
	g.add("replace the fallen", system.Lifecycle, g.replaceFallen)
	g.add("score", system.PreRender, g.score)
	g.add("camera", system.PreRender, followPlayer)

	for seat := range n {
		g.recruit(Actor{dice.New(seat), int32(seat)})
	}
	return g
}

// World returns the game's state.
func (g *Game) World() *registry.World { return g.w }

// Step plays one frame.
func (g *Game) Step() { must.Do(g.scheduler.Update(time.Second / 60)) }

func (g *Game) add(name string, phase system.Phase, run func(*system.Frame) error) {
	must.Do(g.scheduler.Add(system.Spec{Name: name, Phase: phase, Run: run}))
}

func (g *Game) recruit(a Actor) {
	e := g.skills[a.Seat%Skills].spawn(NewRecruit(a))
	if a.Seat == 0 {
		registry.Add(g.w, e, Player{})
	}
	registry.Resource[roster](g.w).Seats[a.Seat] = e
}

func changeWeather(f *system.Frame) error {
	registry.Resource[Weather](f.World).Change()
	return nil
}

func chase(f *system.Frame) error {
	seats := registry.Resource[roster](f.World).Seats
	for _, row := range view.Of4[Actor, Position, Velocity, target](f.World).All() {
		actor, pos, vel, foe := row.Get()
		goal := registry.Get[Position](f.World, foe.Entity)
		if goal == nil {
			foe.Entity = seats[actor.Dice.Roll(int32(len(seats)))]
			goal = registry.Get[Position](f.World, foe.Entity)
		}
		*vel = Chase(*pos, *goal)
	}
	return nil
}

func move(f *system.Frame) error {
	for _, row := range view.Of2[Position, Velocity](f.World).All() {
		pos, vel := row.Get()
		pos.Move(*vel)
	}
	return nil
}

func wrap(f *system.Frame) error {
	for _, pos := range view.Of[Position](f.World).All() {
		pos.Wrap()
	}
	return nil
}

func tire(f *system.Frame) error {
	for _, health := range view.Of[Health](f.World, view.Without[Player]()).All() {
		health.Tire()
	}
	return nil
}

func (g *Game) replaceFallen(f *system.Frame) error {
	for e, row := range view.Of2[Actor, Health](f.World).All() {
		if actor, health := row.Get(); health.Points <= 0 {
			g.recruit(*actor)
			f.World.Destroy(e)
		}
	}
	return nil
}

func (g *Game) score(f *system.Frame) error {
	score := registry.Resource[Score](f.World)
	for hit := range g.forScore.Read() {
		score.Damage += hit.Damage
	}
	return nil
}

func followPlayer(f *system.Frame) error {
	_, pos, err := view.Of[Position](f.World, view.With[Player]()).Single()
	if err == nil {
		registry.Resource[Camera](f.World).Follow(*pos)
	}
	return err
}

// Checksum digests the whole state.
func (g *Game) Checksum() uint64 {
	w := g.w
	sum := HashResources(*registry.Resource[Weather](w), *registry.Resource[Camera](w), *registry.Resource[Score](w))
	for _, row := range view.Of5[Actor, Position, Velocity, Health, target](w).All() {
		actor, pos, vel, health, foe := row.Get()
		seat := int32(-1)
		if other := registry.Get[Actor](w, foe.Entity); other != nil {
			seat = other.Seat
		}
		sum += HashActor(*actor, *pos, *vel, *health, seat)
	}
	for i, s := range g.skills {
		sum += s.checksum(w, i)
	}
	return sum
}
