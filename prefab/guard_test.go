package prefab_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func TestGuardArchetype(t *testing.T) {
	data := testenv.Sample(t, "guard.archetype")
	g := newGame(t)
	g.w = registry.NewWorld()
	g.must(errors.Join(kit.Register(g.w), g.lib.Load("guard.archetype", strings.NewReader(string(data)))))
	e := g.spawn("GuardNPC")
	if g.w.Name(e) != "GuardNPC" || !slices.Equal(g.lib.NamesIn("Characters"), []string{"GuardNPC"}) || g.warnings() != 0 {
		t.Errorf("name %q, log %s", g.w.Name(e), g.log)
	}
	m := transform.WorldMatrix(g.w, e)
	for i, want := range []mgl32.Vec4{{0, 0, -1, 0}, {0, 1, 0, 0}, {1, 0, 0, 0}, {0, 0, 0, 1}} {
		if m.Col(i).Sub(want).Len() > 1e-6 {
			t.Errorf("column %d is %v, want %v", i, m.Col(i), want)
		}
	}
	light := registry.Type[render.Light](g.w).Default()
	light.Color, light.Intensity, light.Range = mgl32.Vec3{1, 0.9, 0.7}, 4, 12
	if has(g, e, light); light.Type.String() != "Point" {
		t.Errorf("a %v light", light.Type)
	}
	has(g, e, registry.Type[render.MeshRenderer](g.w).Default())
}

// A coil holds itself, which its Clone method allows.
type coil []coil

func (coil) Clone() coil {
	c := make(coil, 1)
	c[0] = c
	return c
}

func TestAChildWhoseListHoldsItself(t *testing.T) {
	g := newGame(t)
	_, err := registry.Register[coil](g.w, "Coil", registry.Default(coil{}.Clone()))
	g.must(err)
	g.load("name = Spring\ncomponent = Coil", "name = Clock\nchild = Spring")
	springs := slices.Collect(g.w.Children(g.spawn("Clock")))
	if c := *registry.Get[coil](g.w, springs[0]); &c[0] != &c[0][0] {
		t.Error("the list no longer holds itself")
	}
}
