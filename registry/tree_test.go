package registry_test

import (
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	wires struct {
		Root   registry.Entity
		hidden [1]registry.Entity
		List   []registry.Entity
		Table  map[registry.Entity][]registry.Entity
		Behind *registry.Entity
	}
	aims  struct{ At registry.Entity }
	holds struct{}
)

func named(t *testing.T, w *registry.World, parent registry.Entity, name string) registry.Entity {
	t.Helper()
	e := w.CreateNamed(name)
	ok(t, w.SetParent(e, parent))
	return e
}

func TestCloneDeepFollowsReferencesInsideTheTree(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		w := registry.NewWorld()
		c, aim := register[wires](t, w, "wires", storage...), registry.RelationOf[aims](w)
		outsider := w.Create()
		root := named(t, w, outsider, "root")
		a, b := named(t, w, root, "a"), named(t, w, root, "b")
		c.Add(a, wires{root, [1]registry.Entity{b}, []registry.Entity{b, outsider}, map[registry.Entity][]registry.Entity{b: {root}, outsider: {a}}, &b})
		ok(t, aim.Link(a, b, aims{root}))
		ok(t, aim.Link(a, outsider, aims{outsider}))
		ok(t, aim.Link(outsider, a, aims{}))
		var atHook registry.Entity
		c.OnAdd(func(_ registry.Entity, v *wires) { atHook = v.List[0] })

		root2 := w.CloneDeep(root)
		a2, b2 := w.Find(root2, "a"), w.Find(root2, "b")
		got := c.Get(a2)
		equal(t, "the parent", w.Parent(root2), outsider)
		equal(t, "references", [...]registry.Entity{got.Root, got.hidden[0], got.List[0], got.List[1], got.Table[b2][0], got.Table[outsider][0], *got.Behind, atHook},
			[...]registry.Entity{root2, b2, b2, outsider, root2, a2, b, b2})
		equal(t, "the original", c.Get(a).List[0] == b && c.Get(a).Table[b][0] == root, true)
		equal(t, "links", [...]aims{*aim.Get(a2, b2), *aim.Get(a2, outsider)}, [...]aims{{root2}, {outsider}})
		equal(t, "links from outside", aim.SourceCount(a2), 0)
	})
}

// A shared keeps one slice among its clones, and that may hold itself.
type shared struct {
	Who  registry.Entity
	More []shared
}

func (s shared) Clone() shared { return s }

func TestCloneDeepWritesNothingThatACloneMethodShares(t *testing.T) {
	w := registry.NewWorld()
	e, list := w.Create(), make([]shared, 1)
	list[0] = shared{e, list}
	registry.Add(w, e, shared{More: list})
	twin := w.CloneDeep(e)
	equal(t, "the original", list[0].Who, e)
	equal(t, "the copy", registry.Get[shared](w, twin).More[0].Who, twin)
}

func TestCloneDeepMakesAllOrNone(t *testing.T) {
	w := registry.NewWorld(registry.WithMaxEntities(3))
	root := w.Create()
	named(t, w, root, "child")
	wantError(t, caught(func() { w.CloneDeep(root) }), registry.ErrFull, "CloneDeep")
	equal(t, "Len", w.Len(), 2)
}

func TestDeepCallsTakeALongChain(t *testing.T) {
	w := registry.NewWorld()
	root := w.Create()
	for e, i := root, 0; i < 100_000; i++ {
		e = named(t, w, e, "")
	}
	w.DisableDeep(w.CloneDeep(root))
	ok(t, w.MoveTo(registry.NewWorld(), root))
	equal(t, "disabled", view.Of[registry.Disabled](w).Count(), 100_001)
	equal(t, "others", view.Everything(w).Count(), 0)
}

func TestFind(t *testing.T) {
	w, none := registry.NewWorld(), registry.Entity{}
	first, second := named(t, w, none, "ship"), named(t, w, none, "ship")
	named(t, w, first, "deck")
	deck := named(t, w, second, "deck")
	gun := named(t, w, deck, "gun")
	w.DisableDeep(deck)
	equal(t, "the first", w.Find(none, "ship"), first)
	equal(t, "the one whole path", w.Find(none, "ship", "deck", "gun"), gun)
	equal(t, "from a root", w.Find(second, "deck", "gun"), gun)
	equal(t, "no names", w.Find(gun), gun)
	equal(t, "not a root", w.Find(none, "deck"), none)
	equal(t, "not a child", w.Find(second, "gun"), none)
	w.Destroy(first)
	equal(t, "a dead root", w.Find(first, "ship"), none)
	equal(t, "a zero World", new(registry.World).Find(none, "ship"), none)
}

func TestMoveToTakesWhatIsOwned(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		from, to := registry.NewWorld(registry.WithSeed(1)), registry.NewWorld(registry.WithSeed(2))
		register[bag](t, from, "bag", storage...)
		mana, err := from.RegisterRaw("mana", 2)
		ok(t, err)
		ok(t, registry.DefineRelation[holds](from, "holds", registry.Cascade()))
		town := from.Create()
		hero, sword := named(t, from, town, "hero"), named(t, from, town, "sword")
		left, right := named(t, from, hero, "left"), named(t, from, hero, "right")
		registry.Add(from, hero, bag{Items: []string{"map"}})
		registry.Add(from, left, aims{sword})
		ok(t, from.SetRaw(right, mana, []byte{1, 2}))
		ok(t, registry.RelationOf[holds](from).Link(sword, hero, holds{}))
		ok(t, registry.RelationOf[holds](from).Link(hero, town, holds{}))
		from.DisableDeep(sword)

		wantError(t, from.MoveTo(to, hero), registry.ErrMissing, "holds")
		ok(t, registry.DefineRelation[holds](to, "holds", registry.Cascade()))
		bags := register[bag](t, to, "bag")
		wantError(t, from.MoveTo(to, hero), registry.ErrMissing, "mana")
		mana, err = to.RegisterRaw("mana", 2)
		ok(t, err)
		ok(t, to.CreateWithID(right))
		wantError(t, from.MoveTo(to, hero), registry.ErrExists, right.String())
		to.Destroy(right)
		wantError(t, from.MoveTo(from, hero), nil, "another World")
		wantError(t, from.MoveTo(to, registry.Entity{}), registry.ErrDead)
		wantError(t, from.MoveTo(registry.NewWorld(registry.WithMaxEntities(0)), from.Create()), registry.ErrFull)
		equal(t, "after the failures", [2]int{from.Len(), to.Len()}, [2]int{6, 0})

		var log []string
		registry.Type[bag](from).OnRemove(func(_ registry.Entity, b *bag) { log, b.Items[0] = append(log, "out"), "" })
		bags.OnAdd(func(_ registry.Entity, b *bag) { log = append(log, b.Items[0], to.Name(sword)) })
		ok(t, from.MoveTo(to, hero))
		equal(t, "lengths", [2]int{from.Len(), to.Len()}, [2]int{2, 4})
		equal(t, "hooks", slices.Equal(log, []string{"out", "map", "sword"}), true)
		equal(t, "children", slices.Equal(slices.Collect(to.Children(hero)), []registry.Entity{left, right}), true)
		equal(t, "parents", to.Parent(hero).IsZero() && to.Parent(sword).IsZero(), true)
		equal(t, "values", registry.Get[aims](to, left).At == sword && to.GetRaw(right, mana)[1] == 2 && registry.Has[registry.Disabled](to, sword), true)
		to.DestroyDeep(hero)
		equal(t, "what the hero does not own", to.Len(), 0)
	})
}

func TestAGamesOwnDisabledKeepsItsName(t *testing.T) {
	type disabled struct{ Why string }
	w := registry.NewWorld()
	stock, _ := w.TypeByName("disabled")
	equal(t, "the stock type", stock, registry.Type[registry.Disabled](w).ID())
	equal(t, "listed before it is used", slices.Contains(w.Types(), stock), false)
	own := register[disabled](t, w, "Disabled")
	id, _ := w.TypeByName("Disabled")
	equal(t, "the name's owner", id, own.ID())
	equal(t, "the stock type's name", w.TypeName(stock), "muster.Disabled")
	wantError(t, registry.Define[pos](w, "Disabled"), registry.ErrExists)
	own.Add(w.Create(), disabled{})
	equal(t, "entities in a view", view.Of[disabled](w).Count(), 1)
}

func TestAHookThatPanicsLeavesAMovedTreeInOneWorld(t *testing.T) {
	from, to := registry.NewWorld(), registry.NewWorld()
	hero := named(t, from, registry.Entity{}, "hero")
	from.OnDispose(named(t, from, hero, "hat"), func(registry.Entity) {})
	named(t, from, hero, "boots")
	arrived := 0
	registry.Type[registry.Name](to).OnAdd(func(registry.Entity, *registry.Name) { arrived++ })
	cancel := registry.Type[registry.Name](from).OnRemove(func(registry.Entity, *registry.Name) { panic(registry.ErrCycle) })
	wantError(t, caught(func() { _ = from.MoveTo(to, hero) }), registry.ErrCycle)
	equal(t, "entities and hooks", [3]int{from.Len(), to.Len(), arrived}, [3]int{0, 3, 3})
	cancel()
	ok(t, to.MoveTo(from, hero))
	equal(t, "destroyed", from.DestroyDeep(hero), true)
}

func TestAnExclusiveRelationOutlastsItsHooks(t *testing.T) {
	w := registry.NewWorld()
	r, err := registry.RegisterRelation[aims](w, "aims", registry.Exclusive())
	ok(t, err)
	gun, a, b := w.Create(), w.Create(), w.Create()
	other := map[registry.Entity]registry.Entity{a: b, b: a}
	ok(t, r.Link(gun, a, aims{}))
	cancel := r.OnUnlink(func(_, lost registry.Entity, _ *aims) { ok(t, r.Link(gun, other[lost], aims{})) })
	wantError(t, r.Link(gun, gun, aims{}), nil, "OnUnlink")
	equal(t, "targets", r.TargetCount(gun), 1)
	cancel()

	r.OnUnlink(func(_, lost registry.Entity, _ *aims) {
		ok(t, r.Link(gun, other[lost], aims{}))
		panic(registry.ErrFull)
	})
	for _, cut := range []func(registry.Entity){func(e registry.Entity) { r.Unlink(gun, e) }, func(e registry.Entity) { w.Destroy(e) }} {
		old, _ := r.Target(gun)
		wantError(t, caught(func() { cut(old) }), registry.ErrFull)
		now, _ := r.Target(gun)
		equal(t, "target", now, other[old])
		equal(t, "targets", r.TargetCount(gun), 1)
	}
}

func TestAKeyThatPanicsSkipsNoHook(t *testing.T) {
	w, hooks := registry.NewWorld(), 0
	registry.NewIndex(w, func(h *Health) int { return 100 / h.Points })
	registry.Type[Health](w).OnAdd(func(registry.Entity, *Health) { hooks++ })
	type unit struct{ Health Health }
	wantError(t, caught(func() { registry.NewBundle[unit](w).SpawnN(5, unit{}) }), nil, "divide")
	wantError(t, caught(func() { registry.Add(w, w.Create(), Health{}) }), nil, "divide")
	equal(t, "hooks", hooks, 6)
	e := w.Create()
	registry.Add(w, e, Health{1})
	registry.Get[Health](w, e).Points = 0
	wantError(t, caught(func() { registry.Type[Health](w).MarkChanged(e) }), nil, "divide")
}
