package prefab_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

var cellar = []string{
	`name = Cellar
component = Wiring: all=[
    @Gate,        // forwards
    # a comment
    @Guard.Key,

    @"Rear gun",
] / to=@
child = Part: Name.p0=Lever
child = Part: Name.p0=Gate / Wiring.to=@Lever / +Radar / +Health.health=50
child = Guard: Wiring.to=@ / +Mesh.mesh=@Lever
child = Part: Name.p0=Rear gun
link = Opens: @Lever -> @Gate / power=1|4 / via=@Guard
link = Aims: @Guard.Key -> @`,
	"name = Part\ncomponent = Wiring",
	"name = Guard\ncomponent = Wiring: all=[@Key, @]\nchild = Part: Name.p0=Key",
	"name = Crypt\nextends = Cellar\nchild = Part: Name.p0=Tomb / Wiring.to=@Gate\nlink = Opens: @Lever -> @Gate / power=9\nlink = Aims: @Guard.Key -> @Tomb",
}

func (g *game) opens(source, target registry.Entity) *opens {
	return registry.RelationOf[opens](g.w).Get(source, target)
}

func (g *game) aim(source registry.Entity) registry.Entity {
	e, _ := registry.RelationOf[aims](g.w).Target(source)
	return e
}

func TestEachInstanceHasItsOwnReferencesAndLinks(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(cellar...)
		check := func(root registry.Entity) {
			lever, gate, guard, key := g.find(root, "Lever"), g.find(root, "Gate"), g.find(root, "Guard"), g.find(root, "Guard", "Key")
			has(g, root, wiring{To: target(root), All: []registry.Entity{gate, key, g.find(root, "Rear gun")}})
			has(g, gate, wiring{To: target(lever)})
			has(g, gate, health{50, 100})
			has(g, guard, wiring{To: target(root), All: []registry.Entity{key, guard}})
			has(g, guard, mesh{Mesh: "@Lever", Visible: true})
			lacks[radar](g, lever)
			g.same(g.opens(lever, gate), &opens{5, guard})
			g.same(g.aim(key), root)
		}
		cancel := registry.Type[radar](g.w).OnAdd(func(gate registry.Entity, _ *radar) { check(g.w.Parent(gate)) })
		check(g.spawn("Cellar"))
		handle, err := g.lib.Compile(g.w, "Cellar")
		g.must(err)
		g.must(handle.SpawnN(3, func(_ int, e registry.Entity) { check(e) }))
		cancel()

		crypt := g.spawn("Crypt", prefab.Overrides{"Wiring.to": "@Tomb", "+Radar": "", "+Health.maxHealth": "7"})
		g.same(g.opens(g.find(crypt, "Lever"), g.find(crypt, "Gate")), &opens{9, g.find(crypt, "Guard")})
		g.same(g.aim(g.find(crypt, "Guard", "Key")), g.find(crypt, "Tomb"))
		g.same(registry.Get[wiring](g.w, crypt).To, target(g.find(crypt, "Tomb")))
		has(g, crypt, health{100, 7})
		has(g, crypt, radar{})
	}, prefab.Strict())
}

func TestGroupsMayNameAndLeaveOutFields(t *testing.T) {
	g := newGame(t, prefab.Strict())
	g.load("name = A # old\ncomponent = Sprite: 1,2, / color=1,0,0,1 / depth=0x10 | 3\n" +
		"component = Wiring: sprites=[(size=(1,1), color=(0,1,0)), (), ((2,2), layer=3)]\ncomponent = Record: armor=(rear=2)")
	e := g.spawn("A # old")
	has(g, e, sprite{Size: mgl32.Vec2{1, 2}, Color: mgl32.Vec3{1, 0, 0}, Layer: 19})
	has(g, e, wiring{Sprites: []sprite{{Size: mgl32.Vec2{1, 1}, Color: mgl32.Vec3{0, 1, 0}}, {}, {Size: mgl32.Vec2{2, 2}, Layer: 3}}})
	has(g, e, record{Armor: armor{Rear: 2}})
	g.same(g.warnings(), 1)
	g.mentions(errors.New(g.log.String()), "0.prefab:1:10", "part of the text")
}

func TestTextThatEndsInABracketStaysText(t *testing.T) {
	g := newGame(t, prefab.Strict())
	g.load("name = A\ncomponent = Mesh: mesh=[\ncomponent = Record: text=] / words=[@x, a=b]")
	e := g.spawn("A")
	has(g, e, mesh{Mesh: "[", Visible: true})
	has(g, e, record{Text: "]", Words: []string{"@x", "a=b"}})
}

func TestDoubtfulLinesOnlyWarn(t *testing.T) {
	g := newGame(t)
	g.load("name = A\nlink = https://example.com/tank\nchild = B: Name.p0=b, Mesh.mesh=x\nchild = B: C.Radar.p0=1",
		"name = B\ncomponent = Mesh: mesh=a, visible=no\nchild = C", "name = C\ncomponent = Mesh: a, b=c")
	g.find(g.spawn("A"), "b, Mesh.mesh=x")
	g.same(g.warnings(), 4)
	g.mentions(errors.New(g.log.String()), "0.prefab:3:23", "1.prefab:2:27", "cannot reach")
}

func TestAnEditMayCopyAReference(t *testing.T) {
	g := newGame(t)
	g.load(cellar...)
	var key registry.Entity
	e, err := g.lib.SpawnWith(g.w, "Guard", registry.Entity{}, prefab.Edit(func(w *wiring) { key = w.All[0] }), prefab.Edit(func(r *record) { r.Target = key }))
	g.must(err)
	has(g, e, record{Target: g.find(e, "Key")})
}

func TestRepeatedAdditionsCostNothing(t *testing.T) {
	g := newGame(t, prefab.LiveInstances())
	g.load("name = A\nchild = B: Wiring.to=@"+strings.Repeat(" / +Wiring", 2000), "name = B\ncomponent = Wiring: all=["+strings.Repeat("@,", 2000)+"]")
	g.must(g.lib.Check(g.w))
	if used := testenv.Allocated(func() { g.spawn("A") }); used > 16<<20 {
		t.Errorf("a spawn took %d MiB", used>>20)
	}
}

func TestMistakesInALevelHaveTheirPlace(t *testing.T) {
	const head = "name = A\nchild = Part: Name.p0=Lever\nchild = Part\nchild = Part\n"
	for lines, want := range map[string][]string{
		"component = Wiring: @Levre":                                  {":5:22:", `did you mean "Lever"`},
		"component = Wiring: @Part":                                   {":5:22:", "several children"},
		"component = Wiring: @Lever.Knob":                             {":5:28:", `"Part" has no child named "Knob"`},
		"component = Wiring: Lever":                                   {":5:21:", "start with @"},
		"component = Wiring: all=[@,":                                 {":5:25:", "end the line at the ["},
		"link = Opens: @ -> @Lever power=1":                           {":5:27:", "put a slash"},
		"link = https://example.com/tank":                             {":5:1:", "no link"},
		"component = Wiring: @#4":                                     {":5:22:", "only 3"},
		"component = Wiring: @Rear gun":                               {":5:27:", "quotes"},
		"component = Wiring: all=[\n @, // é\n\n\t@Leer,\n]":          {":8:3:", `did you mean "Lever"`},
		"component = Wiring: all=[\r\n @,\r\n @Leer\r\n]":             {":7:3:", "Leer"},
		"component = Wiring: all=[\n @,\ncomponent = Radar":           {":6:2:", "closing ]"},
		"component = Wiring: sprites=[\n (),\n (colr=(1,1,1)),\n]":    {":7:3:", `did you mean "color"`},
		"component = Wiring: sprites=[(layer=1, layer=2)]":            {":5:40:", "twice"},
		"component = Sprite: layer=1|256":                             {":5:29:"},
		"component = Health: 1|2":                                     {":5:21:"},
		"child = Part: +Radr":                                         {":5:15:", `did you mean "Radar"`},
		"child = Part: Health.health=1":                               {":5:15:", "+Health"},
		"link = Opns: @ -> @Lever":                                    {":5:8:", `did you mean "Opens"`},
		"link = Health: @ -> @Lever":                                  {":5:8:", "a component"},
		"link = Opens: @ @Lever":                                      {":5:", "->"},
		"link = Opens: @ -> @Levr":                                    {":5:21:", `did you mean "Lever"`},
		"link = Opens: @ -> @Lever / powr=1":                          {":5:29:", `did you mean "power"`},
		"link = Opens: @ -> @Lever\nlink = Opens: @ -> @#1 / power=1": {":6:8:", "twice", "line 5"},
		"link = Aims: @ -> @Lever\nlink = Aims: @ -> @":               {":6:8:", "exclusive"},
	} {
		t.Run(lines, func(t *testing.T) {
			g := newGame(t, prefab.Strict())
			err := g.lib.LoadFS(folder(head+lines, cellar[1]), ".")
			if err == nil {
				_, err = g.lib.Spawn(g.w, "A")
				g.mentions(g.lib.Check(g.w), want...)
			}
			g.mentions(err, want...)
			g.same(g.w.Len(), 0)
		})
	}
}

func TestSpawnWithHasAllInPlaceBeforeTheFirstHook(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(append(cellar, "name = Shot\ncomponent = Health: 1 / 2\ncomponent = Bag")...)
		parent, hooks := g.w.Create(), 0
		cancel := registry.Type[registry.Name](g.w).OnAdd(func(e registry.Entity, _ *registry.Name) {
			hooks++
			g.same(g.w.Parent(e), parent)
			has(g, e, health{9, 2})
			has(g, e, speed(3))
		})
		hurt := prefab.Edit(func(h *health) { h.Health = 9 })
		_, err := g.lib.SpawnWith(g.w, "Shot", parent, hurt, prefab.With(speed(3)), prefab.Edit(func(b *bag) { b.Items[0] = "key" }))
		g.must(err)
		g.same(hooks, 1)
		cancel()
		g.same(registry.Get[bag](g.w, g.spawn("Shot")).Items, []string{"map"})

		guard, err := g.lib.SpawnWith(g.w, "Guard", registry.Entity{}, prefab.Edit(func(w *wiring) { w.To = target(parent) }))
		g.must(err)
		has(g, guard, wiring{To: target(parent), All: []registry.Entity{g.find(guard, "Key"), guard}})

		g.w.DestroyDeep(parent)
		before := g.w.Len()
		_, err = g.lib.SpawnWith(g.w, "Shot", parent)
		g.same([]any{errors.Is(err, registry.ErrDead), g.w.Len()}, []any{true, before})
	})
}

func TestSpawnWithAllocatesNothing(t *testing.T) {
	g := newGame(t)
	g.load("name = Shot\ncomponent = Health")
	shots, err := g.lib.Compile(g.w, "Shot")
	g.must(err)
	parent, n := g.w.Create(), float32(0)
	allocs := testing.AllocsPerRun(100, func() {
		n++
		e, _ := shots.SpawnWith(parent, prefab.With(speed(n)), prefab.Edit(func(h *health) { h.Health = n }))
		g.w.Destroy(e)
	})
	if allocs > 0 && !testenv.Race {
		t.Errorf("%v allocations", allocs)
	}
}

func TestRequiredComponentsComeWithAnyLine(t *testing.T) {
	g := newGame(t, prefab.LiveInstances(), prefab.Strict())
	g.must(registry.Define[radar](g.w, "Radar", registry.Require[health]()))
	g.load("name = A", "name = B\nchild = A: +Radar / Health.maxHealth=3")
	a := g.spawn("A")
	has(g, g.find(g.spawn("B"), "A"), health{100, 3})
	g.save("0", "name = A\ncomponent = Radar\ncomponent = Health: 5")
	has(g, a, health{5, 100})
}

func TestWrittenTreesSpawnEqual(t *testing.T) {
	names := []string{"a", "a", "b", "", "Rear gun", "x.y", "#1", "^", `"q"`, "p/q", "_hidden", ".dot", "l -> r", "é,=]"}
	for seed := range uint64(150) {
		g, r := newGame(t, prefab.Strict()), rand.New(rand.NewPCG(seed, 0))
		tree := []registry.Entity{g.w.CreateNamed(names[10+r.IntN(4)])}
		member := func() registry.Entity { return tree[r.IntN(len(tree))] }
		for range r.IntN(14) {
			e := g.w.Create()
			if r.IntN(8) > 0 {
				registry.Add(g.w, e, registry.Name(names[r.IntN(len(names))]))
			}
			g.must(g.w.SetParent(e, member()))
			tree = append(tree, e)
		}
		outsider := g.w.Create()
		for range tree {
			registry.Set(g.w, member(), wiring{To: target(member()), All: []registry.Entity{member(), {}, outsider}[:1+r.IntN(3)]})
			registry.Set(g.w, member(), record{Target: member(), Turn: mgl32.QuatIdent()})
			g.must(registry.RelationOf[opens](g.w).Link(member(), member(), opens{r.IntN(3), member()}))
			g.must(registry.RelationOf[aims](g.w).Link(member(), member(), aims{}))
		}
		files, err := prefab.Write(g.w, tree[0], "")
		g.must(err)
		for name := range files {
			if strings.ContainsAny(name[:1], "_.") {
				t.Errorf("go:embed would leave out %s", name)
			}
		}
		_, err = g.lib.Reload(files, g.w)
		g.must(err)
		g.same(g.picture(g.spawn(g.w.Name(tree[0]))), g.picture(tree[0]))
	}
}

// wideLevel returns a level in which each of n children refers, and is linked, to the next.
func wideLevel(n int) string {
	var b strings.Builder
	b.WriteString("name = A\n")
	for i := range n {
		fmt.Fprintf(&b, "child = Part: Name.p0=c%d / Wiring.to=@c%d\nlink = Aims: @c%[1]d -> @c%[2]d\n", i, (i+1)%n)
	}
	return b.String()
}

func TestALevelsMemoryFollowsItsSize(t *testing.T) {
	cost := func(n int) uint64 {
		g, text := newGame(t, prefab.LiveChildren()), wideLevel(n)
		return testenv.Allocated(func() {
			g.load(text, cellar[1])
			level := g.spawn("A")
			g.save("0", text+"child = Part")
			g.same(len(g.children(level)), n+1)
		})
	}
	if small, large := cost(500), cost(4000); large > 11*small {
		t.Errorf("eight times the children took %d times the memory", large/small)
	}
}

func TestAnOverDeepChainIsRefusedInOneRound(t *testing.T) {
	cost := func(n int) uint64 {
		g, files := newGame(t), []string{"0", "name = P0"}
		for i := 1; i < n; i++ {
			files = append(files, fmt.Sprint(i), fmt.Sprintf("name = P%d\nextends = P%d", i, i-1))
		}
		return testenv.Allocated(func() {
			changed, err := g.reload(files...)
			g.mentions(err, "deeper than the limit of 64")
			g.same(len(strings.Fields(changed)), 65)
		})
	}
	if small, large := cost(250), cost(2000); large > 11*small {
		t.Errorf("eight times the files took %d times the memory", large/small)
	}
}

func TestListsAreRefusedAsTheyPassTheLimit(t *testing.T) {
	type page struct {
		Number int
		Pixels [1 << 20]byte `prefab:"-"`
	}
	type book struct{ Pages []page }
	g := newGame(t)
	g.must(registry.Define[book](g.w, "Book"))
	line := "child = Book: Book.pages=[" + strings.Join(slices.Repeat([]string{"(1)"}, 1100), ",") + "]\n"
	g.load("name = Book\ncomponent = Book", "name = Shelf\n"+strings.Repeat(line, 20))
	used := testenv.Allocated(func() { g.mentions(g.lib.Check(g.w), "1.prefab:2:", "1 GiB") })
	if used > 64<<20 {
		t.Errorf("refusing took %d MiB", used>>20)
	}
}
