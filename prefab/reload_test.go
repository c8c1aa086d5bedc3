package prefab_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

// reload takes pairs of a file's number and its text, or "" to remove it.
func (g *game) reload(pairs ...string) (changed string, err error) {
	files := map[string][]byte{}
	for i := 0; i < len(pairs); i += 2 {
		if files[pairs[i]+".prefab"] = nil; pairs[i+1] != "" {
			files[pairs[i]+".prefab"] = []byte(pairs[i+1])
		}
	}
	names, err := g.lib.Reload(files, g.w)
	return strings.Join(names, " "), err
}

func (g *game) save(pairs ...string) {
	g.Helper()
	_, err := g.reload(pairs...)
	g.must(err)
}

func TestReload(t *testing.T) {
	const cannon = "name = Cannon\nextends = Base\n"
	type step struct {
		files        []string
		changed, err string
	}
	for name, steps := range map[string][]step{
		"reaches users":  {{[]string{"3", cannon + "component = Radar"}, "Cannon Ship Turret", ""}},
		"same text":      {{[]string{"0", ship[0]}, "", ""}},
		"syntax error":   {{[]string{"3", "extends = Base"}, "", "3.prefab:1:1"}, {[]string{"3", ship[3]}, "", ""}},
		"bad value":      {{[]string{"3", cannon + "component = Health: x", "9", "name = New"}, "New", "3.prefab:3:21"}},
		"cycle":          {{[]string{"3", cannon + "child = Ship"}, "", "cycle"}},
		"second name":    {{[]string{"00", ship[0]}, "", "00.prefab:1:8"}, {[]string{"0", ""}, "Base Cannon Ship Turret", ""}},
		"used is gone":   {{[]string{"3", "", "9", "name = New"}, "New", `unknown prefab "Cannon"`}},
		"unused is gone": {{[]string{"9", "name = New"}, "New", ""}, {[]string{"9", ""}, "New", ""}},
		"moved and broken": {
			{[]string{"1", "", "9", ship[1] + "\ncomponent = Health: x"}, "", "9.prefab:4:21"},
			{[]string{"9", ship[1]}, "Ship", ""},
		},
		"base comes later": {
			{[]string{"3", "name = Cannon\nextends = Gun"}, "", `unknown prefab "Gun"`},
			{[]string{"9", "name = Gun"}, "Cannon Gun Ship Turret", ""},
		},
		"renamed in two saves": {
			{[]string{"3", "name = Gun"}, "", `unknown prefab "Cannon"`},
			{[]string{"2", "name = Turret\nchild = Gun"}, "Cannon Gun Ship Turret", ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			g.load(ship...)
			for _, s := range steps {
				before := g.describe(g.spawn("Ship"))
				changed, err := g.reload(s.files...)
				if s.err != "" {
					g.mentions(err, s.err)
				} else {
					g.must(err)
				}
				g.must(g.lib.Check(g.w))
				if after := g.describe(g.spawn("Ship")); changed != s.changed || s.err != "" && after != before {
					t.Errorf("changed %q, want %q; the ship is %s", changed, s.changed, after)
				}
			}
		})
	}
}

func TestReloadMendsOneFileAtATime(t *testing.T) {
	g := newGame(t)
	g.load("name = A\ncomponent = Health: x", "name = B\nextends = A\ncomponent = Lamp: x")
	g.save("0", "name = A\ncomponent = Health: 1")
	has(g, g.spawn("A"), health{1, 100})
	g.save("1", "name = B\nextends = A")
	has(g, g.spawn("B"), health{1, 100})
}

func TestInstancesStayUnlessLive(t *testing.T) {
	g := newGame(t)
	g.load("name = A\ncomponent = Health: 1")
	e := g.spawn("A")
	g.save("0", "name = A\ncomponent = Health: 2")
	has(g, e, health{1, 100})
	has(g, g.spawn("A"), health{2, 100})
}

func TestLiveValues(t *testing.T) {
	onBoth(t, func(g *game) {
		base := func(n int) string {
			return fmt.Sprintf("name = Base\ncomponent = Health: %d / %[1]d0\ncomponent = Bag: [%[1]d]", n)
		}
		g.load(base(1), "name = A\nextends = Base")
		plain, hurt, stripped := g.spawn("A"), g.spawn("A"), g.spawn("A")
		pinned := g.spawn("A", prefab.Overrides{"Health.health": "1"})
		handle, err := g.lib.Compile(g.w, "A", prefab.Overrides{"Health.p1": "7"})
		g.must(err)
		both, err := handle.Spawn(prefab.Overrides{"Health.p0": "1"})
		g.must(err)
		clone := g.w.Clone(plain)
		registry.Get[health](g.w, hurt).Health = 2
		registry.Remove[health](g.w, stripped)
		g.w.Destroy(g.spawn("A"))
		snapshot := g.w.Snapshot(nil)
		for n := 2; n <= 4; n++ {
			if n == 4 {
				g.must(g.w.Restore(snapshot))
			}
			g.save("0", base(n))
			f := float32(n)
			has(g, plain, health{f, f * 10})
			has(g, clone, health{f, f * 10})
			has(g, hurt, health{2, f * 10})
			has(g, pinned, health{1, f * 10})
			has(g, both, health{1, 7})
			lacks[health](g, stripped)
		}
		registry.Get[bag](g.w, plain).Items[0] = "spoilt"
		has(g, hurt, bag{[]string{"4"}, map[string]int{"gold": 1}})
	}, prefab.LiveInstances())
}

func TestLiveComponents(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load("name = A\ncomponent = Health")
		plain, changed := g.spawn("A"), g.spawn("A")
		registry.Get[health](g.w, changed).Health = 5
		registry.Add(g.w, changed, speed(9))
		added := 0
		registry.Type[speed](g.w).OnAdd(func(registry.Entity, *speed) {
			added++
			g.spawn("B")
		})
		g.save("0", "name = A\ncomponent = game.Speed: 1", "1", "name = B")
		lacks[health](g, plain)
		has(g, plain, speed(1))
		has(g, changed, health{5, 100})
		has(g, changed, speed(9))
		if added != 1 {
			g.Errorf("OnAdd ran %d times", added)
		}
		g.save("0", "")
		has(g, plain, speed(1))
	}, prefab.LiveInstances())
}

func TestLiveChildren(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load("name = Car\nchild = Wheel: Transform.p0=1,0,0\nchild = Wheel: Transform.p0=2,0,0\nchild = Wheel",
			"name = Wheel\ncomponent = Transform", "name = Van\nextends = Car")
		wheels := g.children(g.spawn("Van"))
		check := func(scale float32, xs ...float32) {
			g.Helper()
			for i, x := range xs {
				has(g, wheels[i], pose{mgl32.Vec3{x}, mgl32.QuatIdent(), mgl32.Vec3{scale, scale, scale}})
			}
		}
		g.save("1", "name = Wheel\ncomponent = Transform: 9,0,0 / scale=2")
		check(2, 1, 2, 9)
		g.save("0", "name = Car\nchild = Wheel: Transform.p0=3,0,0\nchild = Wheel: Transform.p0=2,0,0\nchild = Wheel: Transform.p0=4,0,0")
		check(2, 3, 2, 4)
		g.save("0", "name = Car\nchild = Wheel: Transform.p0=2,0,0\nchild = Wheel: Transform.p0=5,0,0", "1", "name = Wheel\ncomponent = Transform")
		check(1, 5, 2, 4)
	}, prefab.LiveInstances())
}
