package system_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/muster/muster/system"
)

// deltas adds a system that records its Delta.
func (g *game) deltas(spec system.Spec) *[]time.Duration {
	seen := new([]time.Duration)
	spec.Run = do(func(f *system.Frame) { *seen = append(*seen, f.Delta) })
	g.add(spec)
	return seen
}

func TestFixedStepAndAlpha(t *testing.T) {
	g := newGame(t, system.WithFixedStep(8*ms))
	var step, draw system.Frame
	g.add(system.Spec{Name: "step", Phase: system.Physics, If: func(f *system.Frame) bool { step = *f; return true }})
	g.add(system.Spec{Name: "draw", Phase: system.Render, If: func(f *system.Frame) bool { draw = *f; return true }})
	for _, c := range []struct {
		elapsed time.Duration
		log     string
		alpha   float32
	}{
		{2 * ms, "draw", 0.25},
		{6 * ms, "step draw", 0},
		{28 * ms, "step step step draw", 0.5},
		{0, "draw", 0.5},
	} {
		g.expect(c.elapsed, c.log)
		if draw.Alpha != c.alpha || draw.Delta != c.elapsed {
			t.Errorf("after %v: Alpha %v and Delta %v", c.elapsed, draw.Alpha, draw.Delta)
		}
	}
	if step.Delta != 8*ms || step.Dt != 0.008 || step.Alpha != 1 {
		t.Errorf("a step has the Frame %+v", step)
	}
}

func TestAlphaBetweenUpdates(t *testing.T) {
	if got := newGame(t).Alpha(); got != 1 {
		t.Errorf("with no fixed step, Alpha is %v", got)
	}
	g := newGame(t, system.WithFixedStep(8*ms))
	g.ok(g.Update(10 * ms))
	early, snap := g.Alpha(), g.Snapshot(nil)
	g.ok(g.Update(4 * ms))
	g.SetPaused(true)
	g.ok(g.Update(ms))
	paused := g.Alpha()
	g.ok(g.Restore(snap))
	equal(t, []float32{early, paused, g.Alpha()}, []float32{0.25, 0.75, 0.25})
}

func TestAFrameOfAnHour(t *testing.T) {
	for _, long := range []time.Duration{time.Hour, math.MaxInt64} {
		g := newGame(t, system.WithFixedStep(10*ms))
		g.add(system.Spec{Name: "step", Phase: system.Physics})
		g.expect(9*ms, "")
		g.ok(g.SetTimeScale(3))
		g.expect(long, strings.Repeat("step ", 8))
		g.ok(g.SetTimeScale(1))
		g.expect(10*ms, "step")
	}
	g := newGame(t, system.WithMaxSteps(2), system.WithFixedStep(10*ms))
	g.add(system.Spec{Name: "step", Phase: system.Physics})
	g.expect(time.Hour, "step step")
}

func TestFixedPhasesWithAGapTakeTurns(t *testing.T) {
	g := newGame(t, system.WithFixedStep(ms, system.AI, system.Physics))
	for _, p := range []system.Phase{system.PrePhysics, system.Physics, system.Animation, system.AI, system.Render} {
		g.add(system.Spec{Name: p.String(), Phase: p})
	}
	equal(t, []bool{g.IsFixed(system.AI), g.IsFixed(system.PrePhysics), g.IsFixed(-1)}, []bool{true, false, false})
	g.expect(0, "PrePhysics Animation Render")
	g.expect(ms, "PrePhysics Physics Animation AI Render")
	g.expect(3*ms, "PrePhysics Physics AI Physics AI Physics Animation AI Render")
}

func TestRatesDoNotDependOnFrameLengths(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		g := newGame(t, system.WithFixedStep(7*ms))
		steps := g.deltas(system.Spec{Name: "step", Phase: system.Physics})
		turns := g.deltas(system.Spec{Name: "slow", Every: 60 * ms})
		var total time.Duration
		for _, n := range rapid.SliceOf(rapid.Int64Range(0, int64(50*ms))).Draw(rt, "frames") {
			total += time.Duration(n)
			g.ok(g.Update(time.Duration(n)))
		}
		if len(*steps) != int(total/(7*ms)) || len(*turns) != int(total/(60*ms)) {
			rt.Fatalf("%d steps and %d turns in %v", len(*steps), len(*turns), total)
		}
	})
}

func TestPauseAndStep(t *testing.T) {
	g := newGame(t, system.WithFixedStep(10*ms))
	g.OnUpdate(g.w.Create(), g.note("callback"))
	step := g.deltas(system.Spec{Name: "step", Phase: system.Physics})
	think := g.deltas(system.Spec{Name: "think", Phase: system.AI})
	draw := g.deltas(system.Spec{Name: "draw", Phase: system.Render})
	menu := g.deltas(system.Spec{Name: "menu", RealTime: true})
	g.expect(4*ms, "callback")
	g.SetPaused(true)
	g.expect(time.Second, "")
	g.Step()
	g.Step()
	g.expect(ms, "callback")
	g.expect(time.Second, "callback")
	g.expect(ms, "")
	if !g.Paused() {
		t.Error("Step resumed the game")
	}
	g.Step()
	g.SetPaused(false)
	g.expect(6*ms, "callback") // completes the step begun before the pause
	equal(t, *step, []time.Duration{10 * ms, 10 * ms, 10 * ms})
	equal(t, *think, []time.Duration{4 * ms, 10 * ms, 10 * ms, 6 * ms})
	equal(t, *draw, []time.Duration{4 * ms, 0, 10 * ms, 10 * ms, 0, 6 * ms})
	equal(t, *menu, []time.Duration{4 * ms, time.Second, ms, time.Second, ms, 6 * ms})
}

func TestStepWithNoFixedStep(t *testing.T) {
	g := newGame(t)
	seen := g.deltas(system.Spec{Name: "s"})
	g.Step()
	g.ok(g.Update(3 * ms))
	g.ok(g.Update(4 * ms))
	equal(t, *seen, []time.Duration{3 * ms})
}

func TestTimeScale(t *testing.T) {
	g := newGame(t, system.WithFixedStep(10*ms))
	step := g.deltas(system.Spec{Name: "step", Phase: system.Physics})
	think := g.deltas(system.Spec{Name: "think"})
	menu := g.deltas(system.Spec{Name: "menu", RealTime: true})
	g.ok(g.SetTimeScale(0.5))
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		mentions(t, g.SetTimeScale(bad), "scale")
	}
	if g.TimeScale() != 0.5 {
		t.Errorf("the scale is %v", g.TimeScale())
	}
	g.ok(g.Update(10 * ms))
	g.ok(g.Update(10 * ms))
	equal(t, *step, []time.Duration{10 * ms})
	equal(t, *think, []time.Duration{5 * ms, 5 * ms})
	equal(t, *menu, []time.Duration{10 * ms, 10 * ms})
}

func TestEveryAndIf(t *testing.T) {
	g := newGame(t)
	allowed := true
	seen := g.deltas(system.Spec{Name: "s", Every: 10 * ms, If: func(*system.Frame) bool { return allowed }})
	run := func(frames ...time.Duration) {
		for _, d := range frames {
			g.ok(g.Update(d))
		}
	}
	run(6*ms, 6*ms, 6*ms, 2*ms, time.Hour, ms)
	allowed = false
	run(9 * ms)
	allowed = true
	run(10 * ms)
	g.ok(g.SetEnabled("s", false))
	run(time.Hour)
	g.ok(g.SetEnabled("s", true))
	run(10 * ms)
	equal(t, *seen, []time.Duration{12 * ms, 8 * ms, time.Hour, 10 * ms, 10 * ms})
}

func TestElapsedIsRealTime(t *testing.T) {
	g := newGame(t, system.WithFixedStep(8*ms))
	var seen time.Duration
	g.AfterUpdate(func() { seen = g.RealDelta() })
	g.SetPaused(true)
	if g.expect(3*ms, ""); seen != 3*ms || g.RealDelta() != 3*ms {
		t.Errorf("RealDelta is %v at the end of the Update, and %v after it", seen, g.RealDelta())
	}
}

func TestARemainderCarriesOverToAnotherScheduler(t *testing.T) {
	first, second := newGame(t, system.WithFixedStep(8*ms)), newGame(t, system.WithFixedStep(8*ms))
	if err := errors.Join(first.Update(14*ms), second.SetRemainder(first.Remainder()), second.Update(4*ms)); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []time.Duration{-1, 8 * ms} {
		if err := second.SetRemainder(bad); err == nil || second.Alpha() != 0.25 {
			t.Errorf("a remainder of %v gives %v, and leaves an Alpha of %v", bad, err, second.Alpha())
		}
	}
}
