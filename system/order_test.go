package system_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func TestAfterAndBeforeOverrulePriority(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "a", Priority: -5, After: []string{"d", "d", "early"}})
	g.add(system.Spec{Name: "b"})
	g.add(system.Spec{Name: "c", Priority: 9, Before: []string{"d"}})
	mentions(t, g.Update(0), `"a"`, `"d"`)
	g.add(system.Spec{Name: "d", After: []string{"c"}})
	g.add(system.Spec{Name: "early", Phase: system.Physics})
	g.add(system.Spec{Name: "z", Priority: 10})
	g.expect(0, "early b c d a z")
	equal(t, []string{g.Systems()[2].Name, g.Timings().Systems[4].Name}, []string{"c", "a"})
	g.ok(g.SetEnabled("d", false))
	g.expect(0, "early b c a z")

	mentions(t, g.Add(system.Spec{Name: "x", Run: idle, After: []string{"a"}, Before: []string{"c"}}), `"x" before "c" before "d" before "a" before "x"`)
	mentions(t, g.Add(system.Spec{Name: "x", Run: idle, After: []string{"x"}}), "cycle")
	mentions(t, g.Add(system.Spec{Name: "x", Run: idle, After: []string{"y"}, Before: []string{"y"}}), "cycle", `"y"`)
	mentions(t, g.Add(system.Spec{Name: "x", Run: idle, Before: []string{"early"}}), `"x"`, `"early" in Physics`)
	g.expect(0, "early b c a z")
	g.ok(g.Remove("d"))
	wraps(t, g.Update(0), registry.ErrMissing)
	mentions(t, g.Add(system.Spec{Name: "d", Phase: system.AI, Run: idle}), `"c"`, `"d" in AI`)
	g.ok(g.Remove("a"))
	g.ok(g.Remove("c"))
	g.expect(0, "early b z")
}

func TestAGroupRespectsAfter(t *testing.T) {
	g := newGame(t, system.WithWorkers(4))
	for i := 5; i > 0; i-- {
		spec := system.Spec{Name: strconv.Itoa(i), Reads: ids[Health](g.w)}
		if i > 1 {
			spec.After = []string{strconv.Itoa(i - 1)}
		}
		spec.Run = do(func(*system.Frame) {
			time.Sleep(time.Duration(5-i) * ms)
			g.log = append(g.log, spec.Name)
		})
		g.add(spec)
	}
	g.add(system.Spec{Name: "beside", Reads: ids[Health](g.w), Run: idle})
	g.expect(0, "1 2 3 4 5")
}

func TestTheSystemWithAWishIsTheOneThatMoves(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "step", Priority: -100})
	g.add(system.Spec{Name: "tidy", Priority: -50, After: []string{"contacts"}})
	g.add(system.Spec{Name: "contacts"})
	g.add(system.Spec{Name: "wind", Priority: 2, Before: []string{"step"}})
	g.add(system.Spec{Name: "forces", Priority: 1, Before: []string{"step"}})
	g.add(system.Spec{Name: "input", Priority: 3, Before: []string{"forces"}})
	g.expect(0, "input forces wind step contacts tidy")
}
