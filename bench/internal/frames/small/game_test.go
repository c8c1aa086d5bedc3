package small

import (
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func TestTheGameHas60TypesAnd80Systems(t *testing.T) {
	g := New(NaturalSize)
	used := map[registry.TypeID]bool{}
	for range 20 {
		g.Step()
		for e := range view.Excluding(g.w).Entities() {
			for _, id := range g.w.TypesOf(e) {
				used[id] = true
			}
		}
	}
	if types, systems := len(used), len(g.scheduler.Systems()); types != 60 || systems != 80 {
		t.Errorf("%d types and %d systems", types, systems)
	}
}
