package physics_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/physics"
)

func TestALargeLayerIsNotBuiltForAZoneOrAFastBody(t *testing.T) {
	plane := physics.Collider{Shape: physics.Plane, IsTrigger: true}
	for name, c := range map[string]struct {
		add    func(scene)
		events int
	}{
		"a plane below it":   {func(s scene) { s.fixed(v3{0, -50, 0}, plane) }, 0},
		"a plane through it": {func(s scene) { s.fixed(v3{0, 500, 0}, plane) }, 1},
		"a fast zone":        {func(s scene) { s.body(v3{0, 1002, 0}, v3{1e6, -1e6, 0}, zone, floating) }, 1},
		"a fast ball":        {func(s scene) { s.body(v3{0, 1001, 0}, v3{1e6, -1e6, 0}, ball, floating) }, 0},
	} {
		s := newScene(t)
		s.level(slices.Repeat([]string{strings.Repeat("#", 1000)}, 1000)...)
		c.add(s)
		triggers := stocktest.Listen[physics.Trigger](s.Game)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.Run(1)
		runtime.ReadMemStats(&after)
		if mb, got := (after.TotalAlloc-before.TotalAlloc)>>20, triggers(); mb > 50 || len(got) != c.events {
			t.Errorf("%s: one step allocated %d MB, and sent %v", name, mb, got)
		}
	}
}
