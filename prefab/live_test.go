package prefab_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func (g *game) saved() []byte {
	var file bytes.Buffer
	g.must(save.Write(&file, g.w))
	return file.Bytes()
}

// restart returns a later run of the game, with other files, that has loaded a save of g.
func (g *game) restart(texts ...string) *game {
	g.Helper()
	next := newGame(g.TB, prefab.LiveChildren())
	next.load(texts...)
	g.must(save.Read(bytes.NewReader(g.saved()), next.w))
	g.same(next.saved(), g.saved())
	return next
}

func TestAChildIsKnownByItsNameAndPrefab(t *testing.T) {
	for _, live := range []prefab.Option{prefab.LiveInstances(), prefab.LiveChildren()} {
		g := newGame(t, live)
		g.load("name = L\nchild = P: Name.p0=a / Health.p0=1\nchild = P: Name.p0=b / Health.p0=2", "name = P\ncomponent = Health")
		level := g.spawn("L")
		a, b := g.find(level, "a"), g.find(level, "b")
		g.save("0", "name = L\nchild = P: Name.p0=b / Health.p0=3")
		has(g, b, registry.Name("b"))
		has(g, b, health{3, 100})
		if g.w.Alive(a) {
			has(g, a, registry.Name("a"))
			has(g, a, health{1, 100})
		}
	}
}

func TestLiveChildrenLeavesWhatTheGameDid(t *testing.T) {
	g := newGame(t, prefab.LiveChildren())
	g.load("name = L\nchild = P: Name.p0=killed\nchild = P: Name.p0=taken\nchild = P: Name.p0=cut", "name = P")
	level, own := g.spawn("L"), g.w.CreateNamed("own")
	taken, cut := g.find(level, "taken"), g.find(level, "cut")
	g.w.Destroy(g.find(level, "killed"))
	g.must(errors.Join(g.w.SetParent(own, level), g.w.SetParent(taken, own)))
	twin := g.w.Clone(cut)
	g.save("0", "name = L\nchild = P: Name.p0=killed\nchild = P: Name.p0=new")
	g.same(g.children(level), []registry.Entity{own, twin, g.find(level, "new")})
	g.same([]bool{g.w.Alive(taken), g.w.Alive(cut)}, []bool{true, false})
}

func TestAnAnimatedFieldDoesNotStopItsNeighbours(t *testing.T) {
	g := newGame(t, prefab.LiveInstances())
	g.load("name = A\ncomponent = Wiring: sprites=[(color=(1,0,0)), (layer=1)]")
	e := g.spawn("A")
	registry.Get[wiring](g.w, e).Sprites[0].Region = mgl32.Vec2{16, 0}
	g.save("0", "name = A\ncomponent = Wiring: sprites=[(color=(0,0,1), region=(5,5)), (layer=1), (layer=2)]")
	has(g, e, wiring{Sprites: []sprite{{Region: mgl32.Vec2{16, 0}, Color: mgl32.Vec3{0, 0, 1}}, {Layer: 1}, {Layer: 2}}})
}

func TestReattachBringsABalancePatchToAnOldSave(t *testing.T) {
	g := newGame(t, prefab.LiveInstances())
	g.load("name = Orc\ncomponent = Health: 10 / 10\ncomponent = Radar", "name = Gone\ncomponent = Health: 1")
	plain, hurt, boss, gone := g.spawn("Orc"), g.spawn("Orc"), g.spawn("Orc", prefab.Overrides{"Health.maxHealth": "10"}), g.spawn("Gone")
	typed, err := g.lib.SpawnWith(g.w, "Orc", registry.Entity{}, prefab.With(health{10, 10}))
	g.must(err)
	registry.Get[health](g.w, hurt).Health = 3

	broken := g.restart("name = Orc\ncomponent = Health: lots")
	broken.mentions(broken.lib.Reattach(broken.w), "0.prefab:2:21")
	g.same(broken.saved(), g.saved())

	g = g.restart("name = Orc\ncomponent = Health: 20 / 20\ncomponent = game.Speed: 2")
	g.same([]string{prefab.Of(g.w, plain), prefab.Of(g.w, gone), prefab.Of(g.w, g.w.Create())}, []string{"Orc", "Gone", ""})
	g.save("1", "name = Other")
	has(g, plain, health{10, 10})
	g.must(g.lib.Reattach(g.w))
	has(g, plain, health{20, 20})
	has(g, plain, speed(2))
	lacks[radar](g, plain)
	has(g, hurt, health{3, 20})
	has(g, boss, health{20, 10})
	has(g, typed, health{10, 10})
	has(g, gone, health{1, 100})
	g.same(g.warnings(), 1)

	g.save("0", "name = Orc\ncomponent = Health: 3 / 30")
	g = g.restart("name = Orc\ncomponent = Health: 4 / 40")
	g.must(g.lib.Reattach(g.w))
	has(g, plain, health{4, 40})
	has(g, hurt, health{3, 40})
}

func TestReattachFollowsAMigration(t *testing.T) {
	type percent struct{ Percent int }
	g := newGame(t, prefab.LiveInstances())
	g.must(registry.Define[percent](g.w, "Armor"))
	g.load("name = Orc\ncomponent = Armor: 50")
	plain, dented, chief := g.spawn("Orc"), g.spawn("Orc"), g.spawn("Orc", prefab.Overrides{"Armor.percent": "90"})
	registry.Set(g.w, dented, percent{20})

	next := newGame(t)
	g.must(registry.Define[armor](next.w, "Armor"))
	g.must(save.Migrate(next.w, "Armor", 1, func(old percent, a *armor) error { a.Front = int8(old.Percent / 10); return nil }))
	next.load("name = Orc\ncomponent = Armor: 7 / 1")
	g.must(errors.Join(save.Read(bytes.NewReader(g.saved()), next.w), next.lib.Reattach(next.w)))
	has(next, plain, armor{7, 1})
	has(next, dented, armor{2, 1})
	has(next, chief, armor{9, 0})
}

func TestCopiesOfALevelFollowAReloadApart(t *testing.T) {
	g := newGame(t, prefab.LiveChildren())
	g.load(cellar...)
	level := g.spawn("Cellar")
	copied, err := save.ReadCopy(bytes.NewReader(g.saved()), g.w)
	g.must(errors.Join(err, g.lib.Reattach(g.w)))
	clone := g.w.CloneDeep(level)
	g.save("0", strings.ReplaceAll(cellar[0], "@Lever", "@Knob")+"\nchild = Part: Name.p0=Knob")
	for _, root := range []registry.Entity{level, copied.IDs[level], clone} {
		g.same(g.picture(root), g.picture(g.spawn("Cellar")))
	}
}

func TestAReloadDestroysOnlyWhatALineMade(t *testing.T) {
	g := newGame(t, prefab.LiveChildren())
	g.must(registry.DefineRelation[opens](g.w, "Opens", registry.Cascade()))
	g.load("name = L\nchild = Raft\nchild = P\nlink = Opens: @P -> @Raft.P", "name = Raft\nchild = P", "name = P")
	level, hero, loot := g.spawn("L"), g.w.CreateNamed("hero"), g.w.CreateNamed("loot")
	stays, mast := g.find(level, "P"), g.find(level, "Raft", "P")
	g.must(errors.Join(g.w.SetParent(hero, mast), registry.RelationOf[opens](g.w).Link(loot, mast, opens{})))
	g.save("0", "name = L\nchild = P")
	g.same(g.children(level), []registry.Entity{stays, hero})
	g.same([]any{g.w.Alive(loot), g.w.Len()}, []any{true, 4})
}

func TestChildrenThatDoNotFitChangeNoChild(t *testing.T) {
	const small, large = "name = L\nchild = P: Name.p0=a", "name = L\ncomponent = Radar\nchild = P\nchild = P\nchild = P"
	g := newGame(t, prefab.LiveChildren())
	g.w = newWorld(t, nil, registry.WithMaxEntities(3))
	g.load(small, "name = P")
	level := g.spawn("L")
	a, file := g.find(level, "a"), g.saved()
	_, err := g.reload("0", large)
	g.same(errors.Is(err, registry.ErrFull), true)
	has(g, level, radar{})
	g.save("0", small)
	g.same(g.children(level), []registry.Entity{a})
	g.save("0", "name = L\nchild = P\nchild = P")
	g.same([]any{g.w.Alive(a), g.w.Len()}, []any{false, 3})

	_, _ = g.reload("0", large)
	g.must(save.ReadWith(bytes.NewReader(file), g.w, save.Replace()))
	g.same(errors.Is(g.lib.Reattach(g.w), registry.ErrFull), true)
	g.same(g.saved(), file)
}

func TestHooksSeeAFinishedReload(t *testing.T) {
	const text = "name = L\ncomponent = Wiring: @%s\nchild = P: Name.p0=%[1]s / +Radar\nlink = Aims: @ -> @%[1]s"
	g := newGame(t, prefab.LiveChildren())
	g.load(fmt.Sprintf(text, "a"), "name = P")
	level, hooks := g.spawn("L"), 0
	radars := registry.Type[radar](g.w)
	radars.OnRemove(func(registry.Entity, *radar) {
		g.must(registry.Define[armor](g.w, "Armor"))
		g.spawn("P")
	})
	radars.OnAdd(func(e registry.Entity, _ *radar) {
		g.same(g.aim(level), e)
		has(g, level, wiring{To: target(e)})
		if hooks++; hooks == 1 {
			g.save("0", fmt.Sprintf(text, "c"))
		}
	})
	g.save("0", fmt.Sprintf(text, "b"))
	g.same([]any{hooks, g.aim(level), len(g.children(level))}, []any{2, g.find(level, "c"), 1})
}

func TestWhatTheGameChangedStaysWhole(t *testing.T) {
	g := newGame(t, prefab.LiveInstances())
	g.must(registry.Define[lamp](g.w, "Lamp", registry.Require[radar]()))
	g.load("name = A\ncomponent = Lamp\ncomponent = Wiring: sprites=[()]")
	e, own := g.spawn("A"), wiring{Sprites: make([]sprite, 2)}
	registry.Set(g.w, e, own)
	registry.Get[lamp](g.w, e).Range = 1
	g.save("0", "name = A\ncomponent = Wiring: sprites=[(), ()]")
	g.save("0", "name = A\ncomponent = Wiring: sprites=[]")
	has(g, e, own)
	has(g, e, radar{})
}

func TestAChildWithAFreshIDKeepsItsLine(t *testing.T) {
	g := newGame(t, prefab.LiveChildren())
	g.load("name = L\nchild = P: Record.scratch=1", "name = P\ncomponent = Record: scratch=7")
	level, alone := g.spawn("L"), g.spawn("P", prefab.Overrides{"Record.scratch": "2"})
	child, file := g.find(level, "P"), g.saved()
	g.w.Reset()
	g.must(errors.Join(g.w.CreateWithID(child), save.ReadWith(bytes.NewReader(file), g.w, save.FreshIfTaken()), g.lib.Reattach(g.w)))
	g.save("0", "name = L\ncomponent = Wiring: @P\nchild = P")
	has(g, level, wiring{To: target(g.find(level, "P"))})
	has(g, alone, record{Scratch: 7})
}

// A plan is the lines of some prefabs, from which an editor picks at random.
type plan struct {
	*rand.Rand
	files [3]planFile // Each has children from the later ones, or Part.
}

type planFile struct {
	children []planChild
	links    map[[2]string]int
	health   int
	to       string
}

type planChild struct {
	name, to     string
	file, health int
}

// path returns a reference that is good in a file.
func (p *plan) path(file int) string {
	var steps []string
	for file < len(p.files) && len(p.files[file].children) > 0 && p.IntN(4) > 0 {
		c := p.files[file].children[p.IntN(len(p.files[file].children))]
		steps, file = append(steps, c.name), c.file
	}
	return "@" + strings.Join(steps, ".")
}

// valid returns a path, or @ if it no longer leads anywhere.
func (p *plan) valid(file int, path string) string {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '@' || r == '.' }) {
		if file == len(p.files) {
			return "@"
		}
		i := slices.IndexFunc(p.files[file].children, func(c planChild) bool { return c.name == name })
		if i < 0 {
			return "@"
		}
		file = p.files[file].children[i].file
	}
	return "@" + strings.TrimPrefix(path, "@")
}

func (p *plan) edit() {
	file := p.IntN(len(p.files))
	f, name := &p.files[file], string(rune('a'+p.IntN(4)))
	i := slices.IndexFunc(f.children, func(c planChild) bool { return c.name == name })
	switch choice := p.IntN(8); {
	case choice == 0:
		f.health, f.to = p.IntN(3), p.path(file)
	case choice == 1:
		p.Shuffle(len(f.children), func(i, j int) { f.children[i], f.children[j] = f.children[j], f.children[i] })
	case choice <= 3:
		f.links[[2]string{p.path(file), p.path(file)}] = p.IntN(3)
	case i < 0:
		f.children = slices.Insert(f.children, p.IntN(len(f.children)+1), planChild{name: name, file: file + 1 + p.IntN(len(p.files)-file)})
	case choice == 4:
		f.children = slices.Delete(f.children, i, i+1)
	case choice == 5:
		f.children[i].file = file + 1 + p.IntN(len(p.files)-file)
	default:
		f.children[i].health, f.children[i].to = p.IntN(3), p.path(file)
	}
}

func (p *plan) texts() (texts []string) {
	for file, f := range append(p.files[:], planFile{}) {
		lines := []string{fmt.Sprintf("component = Wiring: all=[%s]", p.valid(file, f.to))}
		if f.health > 0 {
			lines = append(lines, fmt.Sprint("component = Health: maxHealth=", f.health))
		}
		for ends, power := range f.links {
			if power > 0 && p.valid(file, ends[0]) == ends[0] && p.valid(file, ends[1]) == ends[1] {
				lines = append(lines, fmt.Sprintf("link = Opens: %s -> %s / %d / %[1]s", ends[0], ends[1], power))
			}
		}
		slices.Sort(lines)
		for _, c := range f.children {
			line := fmt.Sprintf("child = P%d: Name.p0=%s / Wiring.to=%s", c.file, c.name, p.valid(file, c.to))
			if c.health > 0 {
				line += fmt.Sprint(" / +Health.health=", c.health)
			}
			lines = append(lines, line)
		}
		texts = append(texts, fmt.Sprintf("name = P%d\n%s", file, strings.Join(lines, "\n")))
	}
	return texts
}

func TestLiveLevelsEqualFreshOnes(t *testing.T) {
	for seed := range uint64(20) {
		p := plan{Rand: rand.New(rand.NewPCG(seed, 1))}
		for i := range p.files {
			p.files[i].links = map[[2]string]int{}
		}
		g := newGame(t, prefab.LiveChildren())
		g.load(p.texts()...)
		level := g.spawn("P0")
		for round := range 40 {
			before := map[[2]string]registry.Entity{}
			for child := range g.w.Children(level) {
				before[[2]string{g.w.Name(child), prefab.Of(g.w, child)}] = child
			}
			for range 1 + p.IntN(3) {
				p.edit()
			}
			texts := p.texts()
			if p.IntN(4) == 0 {
				g = g.restart(texts...)
				g.must(g.lib.Reattach(g.w))
			} else {
				g.save("0", texts[0], "1", texts[1], "2", texts[2])
			}
			fresh := g.spawn("P0")
			if got, want := g.picture(level), g.picture(fresh); got != want {
				t.Fatalf("seed %d, round %d:\n%s\nlive:  %s\nfresh: %s", seed, round, strings.Join(texts, "\n\n"), got, want)
			}
			g.w.DestroyDeep(fresh)
			g.same(g.w.Len(), len(slices.Collect(save.Subtree(g.w, level))))
			for child := range g.w.Children(level) {
				if old, ok := before[[2]string{g.w.Name(child), prefab.Of(g.w, child)}]; ok {
					g.same(child, old)
				}
			}
		}
	}
}
