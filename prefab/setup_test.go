package prefab_test

import (
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

type (
	pose struct {
		Position mgl32.Vec3
		Rotation mgl32.Quat
		Scale    mgl32.Vec3 `prefab:"uniform"`
	}
	health struct{ Health, MaxHealth float32 }
	mesh   struct {
		Mesh, Material string
		Visible        bool
	}
	lamp struct {
		Kind  lampKind
		Color mgl32.Vec3
		Range float32
	}
	bag struct {
		Items  []string
		Counts map[string]int
	}
	radar  struct{}
	speed  float64
	armor  struct{ Front, Rear int8 }
	record struct {
		I       int64
		U       uint64
		F       float32
		D       float64
		On      bool
		Text    string
		Wait    time.Duration
		Turn    mgl32.Quat
		At      mgl32.Vec3
		Grid    [][]int16
		Words   []string
		ID      uuid.UUID
		Target  registry.Entity
		Kind    lampKind
		Armor   armor
		Plates  []armor
		Scratch int `save:"-"`
	}
	lampKind uint8
	sprite   struct {
		Size, Region mgl32.Vec2
		Color        mgl32.Vec3 `prefab:"color"`
		Layer        uint8      `save:"was=Depth"`
	}
	target registry.Entity
	wiring struct {
		To      target
		All     []registry.Entity
		Sprites []sprite
	}
	opens struct {
		Power int
		Via   registry.Entity
	}
	aims struct{}
)

var (
	lampKinds   = []string{"Point", "Spot"}
	errLampKind = errors.New("no such lamp")
)

func (k lampKind) MarshalText() ([]byte, error) {
	if int(k) >= len(lampKinds) {
		return nil, errLampKind
	}
	return []byte(lampKinds[k]), nil
}

func (k *lampKind) UnmarshalText(text []byte) error {
	i := slices.Index(lampKinds, string(text))
	if i < 0 {
		return errLampKind
	}
	*k = lampKind(i)
	return nil
}

// A game is a World with the types above, and a library whose log is kept.
type game struct {
	testing.TB
	w   *registry.World
	lib *prefab.Library
	log *strings.Builder
}

func newGame(t testing.TB, opts ...prefab.Option) *game {
	g := &game{TB: t, w: newWorld(t, nil), log: new(strings.Builder)}
	logger := slog.New(slog.NewTextHandler(g.log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	g.lib = prefab.NewLibrary(append(opts, prefab.WithLogger(logger))...)
	return g
}

// onBoth runs a test on tables and on sparse sets.
func onBoth(t *testing.T, test func(*game), opts ...prefab.Option) {
	for name, storage := range map[string][]registry.TypeOption{"table": nil, "sparse": {registry.Sparse()}} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, opts...)
			g.w = newWorld(t, storage)
			test(g)
		})
	}
}

func newWorld(t testing.TB, storage []registry.TypeOption, opts ...registry.Option) *registry.World {
	w := registry.NewWorld(append(opts, registry.WithSeed(1))...)
	if err := errors.Join(
		register(w, "Transform", pose{Rotation: mgl32.QuatIdent(), Scale: mgl32.Vec3{1, 1, 1}}, storage),
		register(w, "Health", health{100, 100}, storage),
		register(w, "Mesh", mesh{Visible: true}, storage),
		register(w, "Lamp", lamp{Range: 10}, storage),
		register(w, "Bag", bag{[]string{"map"}, map[string]int{"gold": 1}}, storage),
		register(w, "Radar", radar{}, storage),
		register(w, "game.Speed", speed(0), storage),
		register(w, "Record", record{}, storage),
		register(w, "Wiring", wiring{}, storage),
		register(w, "Sprite", sprite{}, storage),
		registry.DefineRelation[opens](w, "Opens"),
		registry.DefineRelation[aims](w, "Aims", registry.Exclusive()),
	); err != nil {
		t.Fatal(err)
	}
	return w
}

func register[T any](w *registry.World, name string, def T, storage []registry.TypeOption) error {
	_, err := registry.Register[T](w, name, append(slices.Clip(storage), registry.Default(def), registry.Alias(name+"Component"))...)
	return err
}

// folder names the texts 0.prefab, 1.prefab and so on.
func folder(texts ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i, text := range texts {
		fsys[fmt.Sprintf("%d.prefab", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func (g *game) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *game) load(texts ...string) {
	g.Helper()
	g.must(g.lib.LoadFS(folder(texts...), "."))
}

func (g *game) spawn(name string, o ...prefab.Overrides) registry.Entity {
	g.Helper()
	e, err := g.lib.Spawn(g.w, name, o...)
	g.must(err)
	return e
}

func (g *game) children(e registry.Entity) []registry.Entity { return slices.Collect(g.w.Children(e)) }

func (g *game) warnings() int { return strings.Count(g.log.String(), "level=WARN") }

// has checks that e has exactly this value.
func has[T any](g *game, e registry.Entity, want T) {
	g.Helper()
	if got := registry.Get[T](g.w, e); got == nil || !reflect.DeepEqual(*got, want) {
		g.Errorf("%T is %+v, want %+v", want, got, want)
	}
}

func lacks[T any](g *game, e registry.Entity) {
	g.Helper()
	if got := registry.Get[T](g.w, e); got != nil {
		g.Errorf("unexpected %T %+v", got, got)
	}
}

// describe prints the components of e and its descendants.
func (g *game) describe(e registry.Entity) string {
	text := fmt.Sprintf("%q %v %v %v %v %v %v", g.w.Name(e), registry.Get[pose](g.w, e), registry.Get[health](g.w, e),
		registry.Get[mesh](g.w, e), registry.Get[lamp](g.w, e), registry.Get[bag](g.w, e), registry.Get[record](g.w, e))
	text += fmt.Sprint(registry.Has[radar](g.w, e), registry.Has[registry.Name](g.w, e))
	if s := registry.Get[speed](g.w, e); s != nil {
		text += fmt.Sprint(*s)
	}
	for child := range g.w.Children(e) {
		text += " [" + g.describe(child) + "]"
	}
	return text
}

// picture prints a tree with its links, and with each member's place for its id.
func (g *game) picture(root registry.Entity) string {
	members := slices.Collect(save.Subtree(g.w, root))
	show := func(e registry.Entity) string {
		if i := slices.Index(members, e); i >= 0 {
			return fmt.Sprint("#", i)
		}
		return e.String()
	}
	text := g.describe(root)
	for _, e := range members {
		text = strings.ReplaceAll(text, e.String(), show(e))
		var facts []string
		if w := registry.Get[wiring](g.w, e); w != nil {
			facts = append(facts, fmt.Sprint("to ", show(registry.Entity(w.To)), w.Sprites))
			for i, other := range w.All {
				facts = append(facts, fmt.Sprint("all ", i, show(other)))
			}
		}
		for other, link := range registry.RelationOf[opens](g.w).Targets(e) {
			facts = append(facts, fmt.Sprint("opens ", show(other), link.Power, show(link.Via)))
		}
		for other := range registry.RelationOf[aims](g.w).Targets(e) {
			facts = append(facts, "aims "+show(other))
		}
		slices.Sort(facts)
		text += fmt.Sprint("\n", show(e), facts)
	}
	return text
}

func (g *game) find(root registry.Entity, path ...string) registry.Entity {
	g.Helper()
	e := g.w.Find(root, path...)
	if e.IsZero() {
		g.Fatalf("there is no %q", path)
	}
	return e
}

func (g *game) same(got, want any) {
	g.Helper()
	if !reflect.DeepEqual(got, want) {
		g.Fatalf("got  %v\nwant %v", got, want)
	}
}

// mentions checks that err has each of the texts.
func (g *game) mentions(err error, texts ...string) {
	g.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			g.Errorf("got error %.2000v, want one with %q", err, text)
		}
	}
}
