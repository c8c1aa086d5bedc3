package prefab_test

import (
	"testing"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// Entities read from a save have no origin. If that set them apart from spawned
// ones, a loaded game would loop in another order than the one that was saved.
func TestLiveInstancesLeaveTheOrderOfIteration(t *testing.T) {
	g := newGame(t, prefab.LiveInstances())
	g.load("name = Spawned")
	g.spawn("Spawned")
	g.w.CreateNamed("Made")
	g.spawn("Spawned")
	var order string
	for _, name := range view.Of[registry.Name](g.w).All() {
		order += string(*name) + " "
	}
	if order != "Spawned Made Spawned " {
		t.Errorf("the order is %s", order)
	}
}
