package inspect_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

type systemList struct {
	Systems []struct {
		Name, Phase string
		Enabled     bool
		Times       []time.Duration
	}
}

// ticksIn returns how often the system "tick" runs from an action until some updates later.
func (f *fixture) ticksIn(action func()) (n int) {
	f.do(func() { n = -f.ticks })
	action()
	f.runFor(5)
	f.do(func() { n += f.ticks })
	return n
}

func TestSystemsInOrderWithTimes(t *testing.T) {
	f := newFixture(t)
	nap := func(*system.Frame) error { time.Sleep(time.Millisecond); return nil }
	must(t, f.s.Add(system.Spec{Name: "nap", Phase: system.Physics, Priority: -1, Run: nap}))
	call[any](f.start(), "systems", nil)
	f.runFor(3)
	list := call[systemList](f, "systems", nil).Systems
	if len(list) != 3 || list[0].Name != "nap" || list[1].Name != "tick" || list[2].Phase != "Render" {
		t.Fatalf("got %+v", list)
	}
	if times := list[0].Times; len(times) < 3 || slices.Min(times) < time.Millisecond {
		t.Errorf("a nap of 1ms took %v", times)
	}
}

func TestSwitchPauseAndStep(t *testing.T) {
	f := newFixture(t).start()
	f.expect(request("enable", object{"name": "tock"}), http.StatusBadRequest, "no system has the name \"tock\"")
	call[any](f, "enable", object{"name": "tick", "on": false})
	if n := f.ticksIn(func() {}); n != 0 || call[systemList](f, "systems", nil).Systems[0].Enabled {
		t.Errorf("switched off, it ran %d times", n)
	}
	call[any](f, "pause", object{"on": true})
	recorded := func() int { return len(call[systemList](f, "systems", nil).Systems[0].Times) }
	before := recorded()
	if n := f.ticksIn(func() { call[any](f, "enable", object{"name": "tick", "on": true}) }); n != 0 || recorded() != before {
		t.Errorf("paused, it ran %d times, and the graph went from %d to %d frames", n, before, recorded())
	}
	if n := f.ticksIn(func() { call[any](f, "step", object{}) }); n != 1 || recorded() != min(before+1, 120) {
		t.Errorf("a step ran it %d times, and the graph went from %d to %d frames", n, before, recorded())
	}
	if n := f.ticksIn(func() { call[any](f, "pause", object{"on": false}) }); n < 5 {
		t.Errorf("resumed, it ran %d times", n)
	}
}

func TestStorage(t *testing.T) {
	type store struct {
		Types                    []string
		Entities, Used, Reserved int
	}
	type stores struct {
		Count, Used int
		Largest     []store
	}
	f := newFixture(t)
	bundle := registry.NewBundle[struct{ Health Health }](f.w)
	bundle.Reserve(1000)
	for range 10 {
		registry.Add(f.w, bundle.Spawn(struct{ Health Health }{}), Burning{})
	}
	f.w.CreateNamed("Other")
	f.w.Shrink()
	got := call[struct{ Tables, Sparse stores }](f.start(), "storage", nil)
	if table := got.Tables.Largest[0]; got.Tables.Count != 2 || table.Types[0] != "Health" ||
		table.Entities != 10 || table.Used != 10*(8+4) || table.Reserved != 1000*(8+4) {
		t.Errorf("tables: %+v", got.Tables)
	}
	if set := got.Sparse.Largest[0]; got.Sparse.Count != 1 || set.Types[0] != "Burning" ||
		set.Entities != 10 || set.Used != 10*(8+4+4) || set.Reserved != 256*(8+4)+1024*4 {
		t.Errorf("sparse sets: %+v", got.Sparse)
	}
}
