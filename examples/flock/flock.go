package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/spatial"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// Lengths are in units of an agent's range of sight, and rates are per tick.
const (
	density    = 0.65   // agents to a unit of area, at the start
	speed      = 0.3    // how far an agent flies
	noise      = 0.15   // the most that chance adds to each axis of a heading
	separation = 0.1    // how hard each neighbour pushes an agent away
	birthRate  = 0.02   // the chance that an agent has a child
	deathRate  = 0.01   // the chance that an agent with no neighbours dies
	crowding   = 0.0018 // what each neighbour adds to that chance
)

// A Boid is one agent. Its Heading has length 1.
type Boid struct{ Position, Heading mgl32.Vec2 }

// Company is what an agent saw when it last looked round.
type Company struct {
	Neighbors int
	Agreement float32 // the mean cosine of the angle between its heading and theirs
}

type agent struct {
	Boid
	Company
}

// A sample describes the flock at the end of a tick.
type sample struct {
	population, births, deaths int
	neighbors                  float64 // the mean over all agents
	local, global              float64 // alignment with neighbours, and of the whole flock
}

// A flock is agents on a square field whose opposite edges are joined.
type flock struct {
	world     *registry.World
	scheduler *system.Scheduler
	side      float32
	agents    *registry.Bundle[agent]
	headings  spatial.Index[mgl32.Vec2, mgl32.Vec2]
	now       sample
	history   []sample
}

func newFlock(agents int, seed uint64, workers int) (*flock, error) {
	w := registry.NewWorld(registry.WithSeed(seed)) // RandomFor needs the same ids on every run
	s := system.NewScheduler(w, system.WithSeed(seed), system.WithWorkers(workers))
	fl := &flock{world: w, scheduler: s, side: float32(math.Sqrt(float64(agents) / density))}
	err := errors.Join(
		registry.Define[Boid](w, "Boid"),
		registry.Define[Company](w, "Company"),
		s.Add(system.Spec{Name: "flock.index", Run: fl.index}),
		s.Add(system.Spec{Name: "flock.fly", Run: fl.fly}),
		s.Add(system.Spec{Name: "flock.breed", Run: fl.breed}),
		s.Add(system.Spec{Name: "flock.measure", Run: fl.measure}),
	)
	fl.agents = registry.NewBundle[agent](w)
	random := rand.New(rand.NewPCG(seed, 0))
	fl.agents.SpawnFunc(agents, func(int) agent {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		at := mgl32.Vec2{random.Float32(), random.Float32()}.Mul(fl.side)
		return agent{Boid: Boid{at, mgl32.Vec2{float32(cos), float32(sin)}}}
	})
	registry.Type[Boid](w).OnAdd(func(registry.Entity, *Boid) { fl.now.births++ })
	registry.Type[Boid](w).OnRemove(func(registry.Entity, *Boid) { fl.now.deaths++ })
	return fl, err
}

// tick advances the flock. The rules count ticks, so the time given is arbitrary.
func (fl *flock) tick() error { return fl.scheduler.Update(time.Second) }

// index copies each heading, so that no worker reads one that another is writing.
func (fl *flock) index(f *system.Frame) error {
	fl.headings.Clear()
	for _, b := range view.Of[Boid](f.World).All() {
		fl.headings.Add(b.Position, b.Heading)
	}
	fl.headings.Build()
	return nil
}

// fly turns each agent along with its neighbours and away from them, and moves it.
func (fl *flock) fly(f *system.Frame) error {
	view.Of2[Boid, Company](f.World).Parallel(f.Workers, f.Commands, func(c view.Chunk2[Boid, Company], _ *registry.Commands) {
		boids, company := c.Get()
		for i := range boids {
			b, count := &boids[i], 0
			var along, away mgl32.Vec2
			for n := range fl.headings.Within(b.Position, 1) {
				if n.Distance > 0 { // not the agent itself
					along, count = along.Add(n.Value), count+1
					away = away.Add(b.Position.Sub(n.Position).Mul((1 - n.Distance) / n.Distance))
				}
			}
			company[i] = Company{count, along.Dot(b.Heading) / float32(max(count, 1))}
			wish := along.Add(b.Heading).Mul(1 / float32(count+1)).Add(away.Mul(separation))
			if wish = wish.Add(jitter(f.RandomFor(c.Entity(i)), noise)); wish.Len() > 0 {
				b.Heading = wish.Normalize()
			}
			b.Position = fl.wrap(b.Position.Add(b.Heading.Mul(speed)))
		}
	})
	return nil
}

// breed gives some agents a child, and ends others, most often those in a crowd.
func (fl *flock) breed(f *system.Frame) error {
	view.Of2[Boid, Company](f.World).Parallel(f.Workers, f.Commands, func(c view.Chunk2[Boid, Company], later *registry.Commands) {
		boids, company := c.Get()
		for i, b := range boids {
			random := f.RandomFor(c.Entity(i))
			if random.Float32() < birthRate {
				b.Position = fl.wrap(b.Position.Add(jitter(random, speed)))
				fl.agents.DeferSpawn(later, agent{b, company[i]})
			}
			if random.Float32() < deathRate+crowding*float32(company[i].Neighbors) {
				later.Destroy(c.Entity(i))
			}
		}
	})
	return nil
}

// measure ends the tick's sample. It sums on one goroutine, in the order of the
// rows, so that the rounding is the same for any number of workers.
func (fl *flock) measure(f *system.Frame) error {
	var x, y, neighbors, agreement float64
	for _, row := range view.Of2[Boid, Company](f.World).All() {
		b, company := row.Get()
		x, y = x+float64(b.Heading[0]), y+float64(b.Heading[1])
		neighbors, agreement = neighbors+float64(company.Neighbors), agreement+float64(company.Agreement)
	}
	s, n := fl.now, float64(max(f.World.Len(), 1))
	s.population, s.neighbors, s.local, s.global = f.World.Len(), neighbors/n, agreement/n, math.Hypot(x, y)/n
	fl.history, fl.now = append(fl.history, s), sample{}
	return nil
}

// wrap brings a point that has left the field back on the other side.
func (fl *flock) wrap(p mgl32.Vec2) mgl32.Vec2 {
	for axis, v := range p {
		p[axis] -= fl.side * float32(math.Floor(float64(v/fl.side)))
	}
	return p
}

func jitter(r *system.Random, size float32) mgl32.Vec2 {
	return mgl32.Vec2{2*r.Float32() - 1, 2*r.Float32() - 1}.Mul(size)
}
