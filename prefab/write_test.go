package prefab_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

// roundTrip writes e, spawns the text in another World, and compares the two.
func (g *game) roundTrip(e registry.Entity) map[string][]byte {
	g.Helper()
	files, err := prefab.Write(g.w, e, "")
	g.must(err)
	other := newGame(g, prefab.Strict())
	names, err := other.lib.Reload(files, other.w)
	if err != nil {
		g.Fatalf("%v\nin %s", err, files)
	}
	if got, want := other.describe(other.spawn(names[0])), g.describe(e); got != want {
		g.Fatalf("got  %s\nwant %s\nfrom %s", got, want, files)
	}
	return files
}

func TestWrite(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(append(slices.Clone(ship), "name = Flagship\nextends = Ship\ncomponent = Transform: rotation=0,90,0\ncomponent = game.Speed: 2")...)
		e := g.spawn("Flagship")
		registry.Add(g.w, e, time.Second)
		files := g.roundTrip(e)
		want := `name = Flagship
// left out, as it is not registered: time.Duration
component = Health: health=5
component = Transform: rotation=0,90,0
component = game.Speed: 2
child = Flagship.Turret: Name.p0=Turret
`
		if got := string(files["Flagship.prefab"]); got != want || len(files) != 3 {
			g.Errorf("got %d files, with\n%s", len(files), got)
		}
	}, prefab.LiveInstances())
}

func TestWriteGivesSafeFilenames(t *testing.T) {
	g := newGame(t)
	root := g.w.CreateNamed("con")
	for i, name := range []string{"../x", "A", "a", ""} {
		child := g.w.CreateNamed(name)
		registry.Add(g.w, child, speed(i))
		g.must(g.w.SetParent(child, root))
	}
	got := strings.Join(slices.Sorted(maps.Keys(g.roundTrip(root))), " ")
	if got != "con_.A.prefab con_.Child.prefab con_.___x.prefab con_.a.2.prefab con_.prefab" {
		t.Errorf("got %s", got)
	}
}

func TestWriteLeavesOutTransientFields(t *testing.T) {
	g := newGame(t)
	e := g.w.CreateNamed("Old")
	registry.Add(g.w, e, record{Scratch: 1})
	files, err := prefab.Write(g.w, e, "New")
	if got := string(files["New.prefab"]); got != "name = New\ncomponent = Record\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWriteErrors(t *testing.T) {
	g := newGame(t)
	for want, spoil := range map[string]func(registry.Entity){
		"Health.health: NaN": func(e registry.Entity) { registry.Add(g.w, e, health{Health: float32(math.NaN())}) },
		"line break":         func(e registry.Entity) { registry.Add(g.w, e, mesh{Mesh: "a\nb"}) },
		"Bag.counts":         func(e registry.Entity) { registry.Add(g.w, e, bag{}) },
		"limit of 64": func(e registry.Entity) {
			for range 65 {
				child := g.w.Create()
				g.must(g.w.SetParent(child, e))
				e = child
			}
		},
	} {
		e := g.w.Create()
		spoil(e)
		_, err := prefab.Write(g.w, e, "")
		g.mentions(err, want)
	}
	if _, err := prefab.Write(g.w, registry.Entity{}, "A"); !errors.Is(err, registry.ErrDead) {
		t.Errorf("got %v", err)
	}
}

// awkward makes text out of what means something in a file.
var awkward = rapid.Map(
	rapid.SliceOfN(rapid.SampledFrom([]string{"a", "É", "1", " ", "\t", "\u00a0", "/", " / ", " //", "#", "=", ":", ",", ".", `"`, "“", "”", `\`, "[", "]", "(", ")", "−"}), 0, 6),
	func(pieces []string) string { return strings.Join(pieces, "") })

func anyRecord(t *rapid.T) record {
	// Adding zero turns -0, which equals the default and is left out, into 0.
	f32 := rapid.Map(rapid.Float32(), func(f float32) float32 { return f + 0 })
	vec := func() mgl32.Vec3 { return mgl32.Vec3(rapid.SliceOfN(f32, 3, 3).Draw(t, "vec")) }
	id := func() uuid.UUID { return rapid.Make[uuid.UUID]().Draw(t, "id") }
	return record{
		I: rapid.Int64().Draw(t, "i"), U: rapid.Uint64().Draw(t, "u"), F: f32.Draw(t, "f"), D: rapid.Float64().Draw(t, "d") + 0,
		On: rapid.Bool().Draw(t, "on"), Text: awkward.Draw(t, "text"), Wait: time.Duration(rapid.Int64().Draw(t, "wait")),
		Turn: mgl32.Quat{W: f32.Draw(t, "w"), V: vec()}, At: vec(), Grid: rapid.Make[[][]int16]().Draw(t, "grid"),
		Words: rapid.SliceOf(awkward).Draw(t, "words"), ID: id(), Target: registry.FromUUID(id()),
		Kind: lampKind(rapid.IntRange(0, 1).Draw(t, "kind")), Armor: rapid.Make[armor]().Draw(t, "armor"),
		Plates: rapid.Make[[]armor]().Draw(t, "plates"),
	}
}

func TestRandomValuesReadBackExactly(t *testing.T) {
	records := rapid.Custom(anyRecord)
	g := newGame(t)
	seeds := 300
	if testenv.Race {
		seeds = 30
	}
	for seed := range seeds {
		tree := []registry.Entity{g.w.CreateNamed(awkward.Example(seed))}
		for i := range 3 {
			child := g.w.CreateNamed(awkward.Example(1000*i + seed + 1))
			g.must(g.w.SetParent(child, tree[seed%len(tree)]))
			tree = append(tree, child)
		}
		for i, e := range tree {
			registry.Add(g.w, e, records.Example(4*seed+i))
		}
		g.roundTrip(tree[0])
	}
}
