package system_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func TestPhaseOrder(t *testing.T) {
	g := newGame(t)
	for p := system.PostRender; p >= system.Unphased; p-- {
		g.add(system.Spec{Name: p.String(), Phase: p})
	}
	g.expect(ms, "PrePhysics Physics PostPhysics Animation AI Audio Lifecycle PreRender Render PostRender Unphased")
	var listed []string
	for _, info := range g.Systems() {
		listed = append(listed, info.Name)
	}
	equal(t, listed, g.log)
}

func TestPrioritiesAndTies(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "last", Priority: math.MaxInt})
	want := "first"
	for i := range 50 {
		g.add(system.Spec{Name: fmt.Sprint(50 - i)})
		want += fmt.Sprint(" ", 50-i)
	}
	g.add(system.Spec{Name: "first", Priority: math.MinInt})
	g.expect(ms, want+" last")
}

func TestBadSpecsAreRefused(t *testing.T) {
	g := newGame(t, system.WithFixedStep(ms))
	g.add(system.Spec{Name: "a"})
	for cause, spec := range map[string]system.Spec{
		"no Name":           {Run: idle},
		"no Run":            {Name: "b"},
		"taken":             {Name: "a", Run: idle, Phase: system.AI},
		"Phase(11)":         {Name: "b", Run: idle, Phase: 11},
		"Phase(-1)":         {Name: "b", Run: idle, Phase: -1},
		"Every is negative": {Name: "b", Run: idle, Every: -1},
		"fixed step":        {Name: "b", Run: idle, Phase: system.Physics, RealTime: true},
		"id 0":              {Name: "b", Run: idle, Requires: []registry.TypeID{0}},
		"id 999":            {Name: "b", Run: idle, Writes: []registry.TypeID{999}},
	} {
		mentions(t, g.Add(spec), cause)
	}
	wraps(t, g.Add(system.Spec{Name: "a", Run: idle}), registry.ErrExists)
	wraps(t, g.Remove("b"), registry.ErrMissing)
	wraps(t, g.SetEnabled("b", true), registry.ErrMissing)
	mentions(t, g.Update(-1), "negative")
	g.expect(ms, "a")
}

func TestBadArgumentsPanic(t *testing.T) {
	g := newGame(t)
	for op, call := range map[string]func(){
		"NewScheduler":  func() { system.NewScheduler(nil) },
		"WithFixedStep": func() { system.WithFixedStep(0) },
		"Phase(40)":     func() { system.WithFixedStep(ms, 40) },
		"WithMaxSteps":  func() { system.WithMaxSteps(0) },
		"WithWorkers":   func() { system.WithWorkers(-1) },
		"OnUpdate":      func() { g.OnUpdate(g.w.Create(), nil) },
		"AfterUpdate":   func() { g.AfterUpdate(nil) },
		"Subscribe":     func() { system.EventsOf[int](g.Scheduler).Subscribe(g.w.Create(), nil) },
		"SetLimit":      func() { system.EventsOf[int](g.Scheduler).SetLimit(-1) },
	} {
		mentions(t, panicOf(call), op)
	}
}

func TestEditsDuringAnUpdateWaitForTheNext(t *testing.T) {
	g := newGame(t, system.WithFixedStep(ms, system.Unphased))
	edited := false
	g.add(system.Spec{Name: "editor", Run: do(func(*system.Frame) {
		if !edited {
			edited = true
			g.add(system.Spec{Name: "added"})
			g.ok(g.Remove("removed"))
			g.ok(g.SetEnabled("off", false))
			g.ok(g.SetEnabled("on", true))
		}
	})})
	for _, name := range []string{"removed", "off", "on"} {
		g.add(system.Spec{Name: name})
	}
	g.ok(g.SetEnabled("on", false))
	g.expect(2*ms, "removed off removed off")
	g.expect(ms, "on added")
	g.add(system.Spec{Name: "removed", Priority: -1})
	g.expect(ms, "removed on added")
}

func TestRequires(t *testing.T) {
	onBothStorages(t, func(t *testing.T, opts ...registry.TypeOption) {
		g := newGame(t)
		vel, err := registry.Register[Velocity](g.w, "Velocity", opts...)
		g.ok(err)
		var got, want []registry.Entity
		requires := append(ids[Position](g.w), vel.ID())
		g.add(system.Spec{Name: "s", Requires: requires, Run: do(func(f *system.Frame) {
			for e := range f.Entities() {
				got = append(got, e)
				f.World.Destroy(e)
			}
		})})
		clear(requires) // the Scheduler has its own copy
		for i := range 10 {
			e := g.w.Create()
			registry.Add(g.w, e, Position{})
			if i%2 == 0 {
				vel.Add(e, Velocity{})
				want = append(want, e)
			}
		}
		g.ok(g.Update(ms))
		if len(got) != 5 || g.w.Len() != 5 || slices.ContainsFunc(want, g.w.Alive) {
			t.Errorf("visited %v, want %v", got, want)
		}
	})
}

func TestFailureStopsTheFrameAndNamesTheSystem(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return io.EOF },
		"panic": func() error { panic(io.EOF) },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			e := g.w.CreateNamed("e")
			broken := true
			g.add(system.Spec{Name: "before"})
			g.add(system.Spec{Name: "culprit", Run: func(f *system.Frame) error {
				for range view.Of[registry.Name](f.World).All() {
					if broken {
						f.Commands.Destroy(e)
						return fail()
					}
				}
				return nil
			}})
			g.add(system.Spec{Name: "after"})
			err := g.Update(ms)
			mentions(t, err, `"culprit"`)
			wraps(t, err, io.EOF)
			equal(t, g.log, []string{"before"})
			broken = false
			g.expect(ms, "before after")
			if !g.w.Alive(e) {
				t.Error("a failed system's commands were applied")
			}
		})
	}
}

func TestPanicCarriesItsStack(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "s", If: func(*system.Frame) bool { panic("boom") }})
	err := g.Update(ms)
	mentions(t, err, `"s"`, "boom")
	if !strings.Contains(err.Error(), "TestPanicCarriesItsStack") {
		t.Errorf("no stack in %v", err)
	}
}

func TestLoopsAreClosedAroundASystem(t *testing.T) {
	g := newGame(t)
	for range 3 {
		g.w.CreateNamed("e")
	}
	var next func() (registry.Entity, bool)
	g.add(system.Spec{Name: "leaky", Run: do(func(f *system.Frame) {
		next, _ = iter.Pull(f.Entities())
		next()
	})})
	g.ok(g.Update(ms))
	if panicOf(func() { next(); next(); next() }) == nil {
		t.Error("a loop outlived its system")
	}
}

func TestUpdateInsideUpdate(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "s", Run: func(*system.Frame) error { return g.Update(ms) }})
	mentions(t, g.Update(ms), `"s"`, "inside an Update")
}

func TestAfterUpdateAlwaysRuns(t *testing.T) {
	g := newGame(t, system.WithFixedStep(10*ms))
	g.add(system.Spec{Name: "step", Phase: system.Physics})
	var cancel func()
	g.AfterUpdate(func() { g.log = append(g.log, "tool") })
	once := g.AfterUpdate(func() { cancel() })
	cancel = g.AfterUpdate(func() { t.Error("a cancelled function ran") })
	g.expect(10*ms, "step tool")
	once()
	once()
	g.expect(ms, "tool")
	g.SetPaused(true)
	g.expect(10*ms, "tool")

	g.log = nil
	g.add(system.Spec{Name: "bad", RealTime: true, Run: func(*system.Frame) error { return io.EOF }})
	g.AfterUpdate(func() { panic(io.ErrClosedPipe) })
	err := g.Update(ms)
	wraps(t, err, io.EOF)
	wraps(t, err, io.ErrClosedPipe)
	equal(t, g.log, []string{"tool"})
}

func TestTimings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // its clock moves only by Sleep
		g := newGame(t)
		g.add(system.Spec{Name: "a", Phase: system.AI, Run: do(func(f *system.Frame) { time.Sleep(f.Delta) })})
		g.add(system.Spec{Name: "b", Phase: system.AI, Run: do(func(*system.Frame) { time.Sleep(ms) })})
		g.ok(g.Update(5 * ms))
		g.ok(g.SetEnabled("b", false))
		g.ok(g.Update(2 * ms))
		equal(t, g.Systems(), []system.Info{
			{Name: "a", Phase: system.AI, Enabled: true, Timing: system.Timing{Runs: 2, Last: 2 * ms, Max: 5 * ms, Total: 7 * ms}},
			{Name: "b", Phase: system.AI, Timing: system.Timing{Runs: 1, Last: ms, Max: ms, Total: ms}},
		})
		equal(t,
			[]system.Timing{g.PhaseTiming(system.AI), g.PhaseTiming(system.Audio), g.PhaseTiming(99)},
			[]system.Timing{{Runs: 2, Last: 2 * ms, Max: 6 * ms, Total: 8 * ms}, {}, {}})
	})
}

func TestProfilerLabels(t *testing.T) {
	profile := func() string {
		var b strings.Builder
		if err := pprof.Lookup("goroutine").WriteTo(&b, 1); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	g := newGame(t, system.WithContext(pprof.WithLabels(context.Background(), pprof.Labels("match", "7"))))
	var inside string
	g.add(system.Spec{Name: "steer", Phase: system.AI, Run: do(func(*system.Frame) { inside = profile() })})
	g.ok(g.Update(ms))
	if want := `{"match":"7", "phase":"AI", "system":"steer"}`; !strings.Contains(inside, want) {
		t.Errorf("no labels %s in\n%s", want, inside)
	}
	if after := profile(); !strings.Contains(after, `{"match":"7"}`) || strings.Contains(after, `"steer"`) {
		t.Errorf("the labels were not put back:\n%s", after)
	}
}

func TestTraceRegions(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "a-traced-system", Phase: system.PostPhysics})
	var out bytes.Buffer
	if err := trace.Start(&out); err != nil {
		t.Skip(err)
	}
	err := g.Update(ms)
	trace.Stop()
	g.ok(err)
	for _, region := range []string{"a-traced-system", "PostPhysics"} {
		if !bytes.Contains(out.Bytes(), []byte(region)) {
			t.Errorf("the trace has no region %q", region)
		}
	}
}

func TestFrameOfAHundredSystemsAllocatesNothing(t *testing.T) {
	g := newGame(t, system.WithFixedStep(ms), system.WithWorkers(4))
	e := g.w.CreateNamed("e")
	visit := do(func(f *system.Frame) {
		for got := range f.Entities() {
			if got != e {
				panic("wrong entity")
			}
		}
	})
	for i := range 100 {
		spec := system.Spec{Name: fmt.Sprint(i), Phase: system.Phase(i % 11), Run: visit}
		if i >= 50 {
			spec.Reads = ids[registry.Name](g.w)
		}
		g.add(spec)
	}
	g.OnUpdate(e, func(*system.Frame, registry.Entity) {})
	g.AfterUpdate(func() {})
	on := false
	allocatesNothing(t, func() {
		on = !on
		g.ok(g.SetEnabled("60", on))
		g.ok(g.Update(2 * ms))
	})
}
