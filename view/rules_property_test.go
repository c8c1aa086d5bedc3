package view_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A unit requires a tile, which requires a badge, which requires a tile. The
// tile has an index, and a unit follows at most one other.
type (
	unit    struct{ N int }
	tile    struct{ Key int }
	badge   struct{ Marks []int }
	follows struct{}
	stage   int
)

type ruled struct {
	name                     registry.Name
	unit, tile, badge, owned bool
	key, filed               int // The index knows the entity under the key filed.
	owner                    stage
	leader                   registry.Entity
}

// A rulesGame holds required types, an exclusive relation, an index, Find, states
// and MoveTo to a model. It acts inside loops over the index, and inside hooks.
type rulesGame struct {
	t         *rapid.T
	choose    func(int) int
	w, other  *registry.World
	scheduler *system.Scheduler
	states    *system.States[stage]
	index     *registry.Index[int]
	compared  bool

	rulesModel
	ids         []registry.Entity
	fuel, depth int
	meddles     bool // Hooks may act.
	rewinds     int

	snapshot         *registry.Snapshot
	file             []byte
	snapped, written rulesModel
}

type rulesModel struct {
	entities      map[registry.Entity]ruled
	current, next stage
}

func (m rulesModel) clone() rulesModel { return rulesModel{maps.Clone(m.entities), m.current, m.next} }

const defaultKey, keys = 3, 5

func (g *rulesGame) expect(ok bool, format string, args ...any) {
	if !ok {
		g.t.Helper()
		g.t.Fatalf(format, args...)
	}
}

func (g *rulesGame) must(err error) {
	g.t.Helper()
	g.expect(err == nil, "%v", err)
}

func (g *rulesGame) newWorld(seed uint64) (*registry.World, *system.Scheduler, *system.States[stage]) {
	w := registry.NewWorld(registry.WithSeed(seed))
	stored := func(opts ...registry.TypeOption) []registry.TypeOption {
		return append(opts, [][]registry.TypeOption{nil, {registry.Sparse()}, {registry.Tracked()}}[g.choose(3)]...)
	}
	g.must(registry.Define[unit](w, "unit", stored(registry.Require[tile]())...))
	g.must(registry.Define[tile](w, "tile", stored(registry.Default(tile{defaultKey}), registry.Require[badge]())...))
	g.must(registry.Define[badge](w, "badge", stored(registry.Default(badge{[]int{1}}), registry.Require[tile]())...))
	g.must(registry.DefineRelation[follows](w, "follows", registry.Exclusive()))
	s := system.NewScheduler(w)
	return w, s, system.NewStates(s, stage(0))
}

func TestRulesIndexesAndStatesMatchTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &rulesGame{t: t, choose: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)).IntN, ids: []registry.Entity{{}}}
		g.entities, g.fuel = map[registry.Entity]ruled{}, rapid.IntRange(1, 20).Draw(t, "calls/25")*25
		g.w, g.scheduler, g.states = g.newWorld(1)
		g.other, _, _ = g.newWorld(2)
		if g.compared = g.choose(2) == 0; g.compared {
			g.must(registry.Define[tile](g.w, "tile", registry.Compared()))
		}
		g.index = registry.NewIndex(g.w, func(t *tile) int { return t.Key })
		if g.choose(2) == 0 {
			registry.Type[unit](g.w).OnAdd(g.onAdd)
		}
		for g.fuel > 0 {
			g.step()
		}
	})
}

func (g *rulesGame) onAdd(e registry.Entity, _ *unit) {
	t := registry.Get[tile](g.w, e)
	g.expect(t != nil && registry.Has[badge](g.w, e), "OnAdd ran before what is required was there")
	g.expect(slices.Contains(slices.Collect(g.index.All(t.Key)), e) || g.entities[e].filed != t.Key, "OnAdd ran before the index knew")
	if g.meddles {
		g.meddles = false
		g.depth++
		g.step()
		g.depth--
	}
}

// complete adds to x what it requires, as if it had just gained all its types.
func complete(x ruled) ruled {
	if !x.tile && (x.unit || x.badge) {
		x.tile, x.key, x.filed = true, defaultKey, defaultKey
	}
	x.badge = x.tile
	return x
}

func (g *rulesGame) born(e registry.Entity, x ruled) {
	x.filed = x.key
	g.entities[e], g.ids = complete(x), append(g.ids, e)
}

func (g *rulesGame) pick() registry.Entity { return g.ids[len(g.ids)-1-g.choose(min(len(g.ids), 25))] }

func (g *rulesGame) erase(e registry.Entity) {
	delete(g.entities, e)
	for other, x := range g.entities {
		if x.leader == e {
			x.leader = registry.Entity{}
			g.entities[other] = x
		}
	}
}

func (g *rulesGame) step() {
	g.fuel--
	e, key := g.pick(), g.choose(keys)
	x, alive := g.entities[e]
	switch n := g.choose(100); {
	case n < 18 || !alive:
		g.spawn(key)
	case n < 60:
		g.change(e, x, key)
	case n < 64:
		g.born(g.w.Clone(e), x)
	case n < 70:
		g.w.Destroy(e)
		g.erase(e)
	case n < 73:
		g.must(g.w.MoveTo(g.other, e))
		g.expect(!g.w.Alive(e) && g.other.Name(e) == string(x.name), "MoveTo did not move %v", e)
		g.must(g.other.MoveTo(g.w, e))
		g.erase(e)
		if x.leader != e {
			x.leader = registry.Entity{}
		}
		g.born(e, x)
	case n < 86 && g.depth < 3:
		g.loop(key)
	case n < 93 && g.depth == 0:
		g.update()
	default:
		g.rewind()
	}
	g.check()
}

func (g *rulesGame) spawn(key int) {
	type both struct {
		Tile tile
		Unit unit
	}
	switch g.choose(4) {
	case 0:
		name := registry.Name("e" + strconv.Itoa(g.fuel))
		g.born(g.w.CreateNamed(string(name)), ruled{name: name})
	case 1:
		g.born(registry.NewBundle[both](g.w).Spawn(both{Tile: tile{key}}), ruled{unit: true, tile: true, key: key})
	case 2:
		g.born(registry.NewBundle[struct{ Unit unit }](g.w).Spawn(struct{ Unit unit }{}), ruled{unit: true})
	default:
		registry.NewBundle[struct{ Badge badge }](g.w).SpawnN(g.choose(6), struct{ Badge badge }{badge{[]int{1}}})
		for e := range view.Everything(g.w).Entities() {
			if _, known := g.entities[e]; !known {
				g.born(e, ruled{badge: true})
			}
		}
	}
}

func (g *rulesGame) change(e registry.Entity, x ruled, key int) {
	var act func()
	switch way := g.choose(11); {
	case way < 2:
		if !x.unit {
			x.unit = true
			x = complete(x)
		}
		act = func() {
			if g.meddles = true; way == 0 {
				registry.Set(g.w, e, unit{})
			} else {
				registry.NewBundle[struct{ Unit unit }](g.w).Set(e, struct{ Unit unit }{})
			}
			g.meddles = false
		}
	case way < 5:
		x.tile, x.key, x.filed, x.badge = true, key, key, x.badge || !x.tile
		act = func() { registry.Set(g.w, e, tile{key}) }
	case way < 7 && x.tile:
		x.key, registry.Get[tile](g.w, e).Key = key, key
		if act = func() {}; way == 5 {
			x.filed, act = key, func() { registry.MarkChanged[tile](g.w, e) }
		}
	case way < 8:
		x.tile, x.key, x.filed, act = false, 0, 0, func() { registry.Discard[tile](g.w, e) }
	case way < 9:
		x.unit, x.badge = false, false
		act = func() {
			registry.NewBundle[struct {
				Unit  unit
				Badge badge
			}](g.w).Discard(e)
		}
	case way < 10:
		x.owned, x.owner, act = true, stage(key%3), func() { g.states.Own(stage(key%3), e) }
	default:
		leader := g.pick()
		if registry.RelationOf[follows](g.w).Link(e, leader, follows{}) == nil {
			x.leader = leader
		}
		g.next, act = stage(key%3), func() { g.states.Set(stage(key % 3)) }
	}
	g.entities[e] = x
	act()
}

func (g *rulesGame) listed(e registry.Entity, key int) bool {
	x := g.entities[e]
	return x.tile && x.key == key && x.filed == key
}

func (g *rulesGame) loop(key int) {
	owed, visited, rewinds := map[registry.Entity]bool{}, map[registry.Entity]bool{}, g.rewinds
	for e := range g.entities {
		owed[e] = g.listed(e, key)
	}
	g.depth++
	for e := range g.index.All(key) {
		_, old := owed[e]
		g.expect(g.listed(e, key) && old && !visited[e] && rewinds == g.rewinds, "the index wrongly yielded %v", e)
		for visited[e] = true; g.fuel > 0 && g.choose(3) > 0; {
			before, fuel := len(g.ids), g.fuel
			g.step()
			for other := range owed {
				// An entity that has left and returned, within one step or a nested loop, is owed no visit.
				owed[other] = owed[other] && g.listed(other, key) && !slices.Contains(g.ids[before:], other) && g.fuel == fuel-1
			}
		}
	}
	g.depth--
	for e, due := range owed {
		g.expect(!due || visited[e] || rewinds != g.rewinds, "the index missed %v", e)
	}
}

func (g *rulesGame) update() {
	g.must(g.scheduler.Update(0))
	for e, x := range g.entities {
		if g.compared {
			x = g.entities[e]
			x.filed = x.key
			g.entities[e] = x
		}
		if x.owned && x.owner == g.current && g.next != g.current {
			g.erase(e)
		}
	}
	g.current = g.next
}

func (g *rulesGame) rewind() {
	switch way := g.choose(8); {
	case way < 2:
		g.snapshot, g.snapped = g.w.Snapshot(g.snapshot), g.clone()
	case way < 4:
		var file bytes.Buffer
		g.must(save.Write(&file, g.w))
		g.file, g.written = file.Bytes(), g.clone()
	case way == 4 && g.snapshot != nil:
		g.must(g.w.Restore(g.snapshot))
		g.rulesModel = g.snapped.clone()
		g.rewinds++
	case way == 5 && g.file != nil:
		g.rulesModel = g.written.clone()
		for e, x := range g.entities {
			x.filed = x.key
			g.entities[e] = complete(x)
		}
		g.must(save.ReadWith(bytes.NewReader(g.file), g.w, save.Replace()))
		g.rewinds++
	default:
		g.w.Shrink()
	}
}

func (g *rulesGame) check() {
	g.expect(g.w.Len() == len(g.entities) && g.states.Current() == g.current, "%d entities in state %d", g.w.Len(), g.states.Current())
	var want [keys]int
	relation := registry.RelationOf[follows](g.w)
	for e, x := range g.entities {
		t, b := registry.Get[tile](g.w, e), registry.Get[badge](g.w, e)
		g.expect(registry.Has[unit](g.w, e) == x.unit && (t != nil) == x.tile && (b != nil) == x.badge, "the types of %v, want %+v", e, x)
		g.expect((t == nil || t.Key == x.key) && (b == nil || slices.Equal(b.Marks, []int{1})), "the values of %v", e)
		leader, _ := relation.Target(e)
		g.expect(leader == x.leader && relation.TargetCount(e) <= 1, "the leader of %v", e)
		g.expect(x.name == "" || g.w.Name(g.w.Find(registry.Entity{}, string(x.name))) == string(x.name), "Find missed %q", x.name)
		if g.listed(e, x.key) {
			want[x.key]++
		}
	}
	for key, n := range want {
		got := slices.Collect(g.index.All(key))
		g.expect(len(got) == n && !slices.ContainsFunc(got, func(e registry.Entity) bool { return !g.listed(e, key) }), "key %d has %v, want %d", key, got, n)
		g.expect(g.index.First(key) == append(got, registry.Entity{})[0], "First(%d) is not the first", key)
	}
}
