package system_test

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

const ms = time.Millisecond

type (
	Position struct{ X float32 }
	Velocity struct{ X float32 }
	Health   struct{ HP int }
	Score    struct{ Points int }
)

// A game is a Scheduler with a log that its systems write to.
type game struct {
	*system.Scheduler
	t   *testing.T
	w   *registry.World
	log []string
}

func newGame(t *testing.T, opts ...system.Option) *game {
	w := registry.NewWorld(registry.WithSeed(1))
	return &game{Scheduler: system.NewScheduler(w, opts...), t: t, w: w}
}

// add adds a system. With no Run, it logs its name.
func (g *game) add(spec system.Spec) {
	g.t.Helper()
	if spec.Run == nil {
		spec.Run = do(func(*system.Frame) { g.log = append(g.log, spec.Name) })
	}
	g.ok(g.Add(spec))
}

func (g *game) ok(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// expect runs one Update and compares the log with the words of want.
func (g *game) expect(d time.Duration, want string) {
	g.t.Helper()
	g.log = nil
	g.ok(g.Update(d))
	equal(g.t, g.log, strings.Fields(want))
}

// note returns a callback for OnUpdate that logs a word.
func (g *game) note(word string) func(*system.Frame, registry.Entity) {
	return func(*system.Frame, registry.Entity) { g.log = append(g.log, word) }
}

func do(f func(*system.Frame)) func(*system.Frame) error {
	return func(frame *system.Frame) error { f(frame); return nil }
}

func idle(*system.Frame) error { return nil }

func ids[T any](w *registry.World) []registry.TypeID {
	return []registry.TypeID{registry.Type[T](w).ID()}
}

func equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// mentions checks that err's first line has all the given parts.
func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	for _, part := range parts {
		if !strings.Contains(line, part) {
			t.Errorf("error %q lacks %q", line, part)
		}
	}
}

func wraps(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got %v, want an error that wraps %v", err, target)
	}
}

func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func allocatesNothing(t *testing.T, f func()) {
	t.Helper()
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	for range 20 {
		f()
	}
	if n := testing.AllocsPerRun(100, f); n != 0 {
		t.Errorf("%v allocations per run", n)
	}
}

func onBothStorages(t *testing.T, test func(*testing.T, ...registry.TypeOption)) {
	t.Run("table", func(t *testing.T) { test(t) })
	t.Run("sparse", func(t *testing.T) { test(t, registry.Sparse()) })
}

// TestMain seeds the property tests. Pass -rapid.seed=0 for a random seed.
func TestMain(m *testing.M) {
	settings := map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"}
	if testenv.Race {
		settings["rapid.checks"] = "30"
	}
	for name, value := range settings {
		check(flag.Set(name, value))
	}
	m.Run()
}
