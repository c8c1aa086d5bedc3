// Package stocktest sets up the small games that the kit's tests play.
package stocktest

import (
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Step is the length of a frame.
const Step = 10 * time.Millisecond

// A Game is a World with a Scheduler. Its methods fail the test on an error.
type Game struct {
	testing.TB
	W *registry.World
	S *system.Scheduler
}

// New returns a Game with the given systems.
func New(t testing.TB, installs ...func(*system.Scheduler) error) *Game {
	t.Helper()
	w := registry.NewWorld(registry.WithSeed(1))
	g := &Game{t, w, system.NewScheduler(w)}
	for _, install := range installs {
		g.Must(install(g.S))
	}
	return g
}

// Sparse returns an install, for [New], that keeps T in a sparse set.
func Sparse[T any](name string) func(*system.Scheduler) error {
	return func(s *system.Scheduler) error {
		_, err := registry.Register[T](s.World(), name, registry.Sparse())
		return err
	}
}

// Must fails the test if err is not nil.
func (g *Game) Must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

// Run plays n frames.
func (g *Game) Run(n int) {
	for range n {
		if err := g.S.Update(Step); err != nil {
			g.Fatal(err)
		}
	}
}

// Close checks a number against an absolute tolerance.
func (g *Game) Close(what string, got, want, tolerance float32) {
	g.Helper()
	if !(mgl32.Abs(got-want) <= tolerance) {
		g.Errorf("%s is %v, want %v", what, got, want)
	}
}

// Near checks a vector against an absolute tolerance.
func (g *Game) Near(what string, got, want mgl32.Vec3, tolerance float32) {
	g.Helper()
	if !(got.Sub(want).Len() <= tolerance) {
		g.Errorf("%s is %v, want %v", what, got, want)
	}
}

// Steady checks that frames allocate nothing after warmUp of them.
func (g *Game) Steady(warmUp int) {
	g.Helper()
	g.Run(warmUp)
	if n := testing.AllocsPerRun(20, func() { g.Run(1) }); n != 0 {
		g.Errorf("a steady frame allocates %v times", n)
	}
}

// Listen returns a function that gives the events sent since its last call.
func Listen[T any](g *Game) func() []T {
	r := system.EventsOf[T](g.S).NewReader()
	return func() (events []T) {
		for v := range r.Read() {
			events = append(events, v)
		}
		return events
	}
}
