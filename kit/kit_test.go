package kit_test

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type v3 = mgl32.Vec3

var stockNames = strings.Fields(`Transform MeshRenderer Camera Script Light RigidBody Collider Active Health Lifetime
	Steering Route AudioSource AudioListener Clip Animator Skin Spline SplineFollower SpriteBatch CustomDraw Interpolated
	Character Immovable TileLayer YSort DrawGroup Parallax SpriteSheet SpriteAnimator`)

// A recorder is a back end that keeps where each mesh was drawn.
type recorder map[registry.Entity]v3

func (recorder) Size() (int, int)      { return 100, 100 }
func (r recorder) Begin(*render.Scene) { clear(r) }
func (r recorder) DrawMesh(item *render.Item, _ *render.Mesh) {
	r[item.Entity] = item.Matrix.Col(3).Vec3()
}
func (recorder) DrawQuads(*render.Item, []render.Quad) {}
func (recorder) End() error                            { return nil }

func newGame(t *testing.T) (*stocktest.Game, recorder) {
	drawn := recorder{}
	return stocktest.New(t, func(s *system.Scheduler) error { return kit.Install(s, render.NewRenderer(drawn)) }), drawn
}

// spawn makes an entity from the text of its component lines.
func spawn(g *stocktest.Game, components ...string) registry.Entity {
	g.Helper()
	lib := prefab.NewLibrary(prefab.Strict())
	g.Must(lib.Load("it.prefab", strings.NewReader("name = It\ncomponent = "+strings.Join(components, "\ncomponent = "))))
	e, err := lib.Spawn(g.W, "It")
	g.Must(err)
	return e
}

func TestRegisterNamesEverything(t *testing.T) {
	g := stocktest.New(t, stocktest.Sparse[life.Health]("Health"))
	g.Must(errors.Join(kit.Register(g.W), kit.Register(g.W)))
	for _, name := range stockNames {
		id, ok := g.W.TypeByName(name)
		if alias, _ := g.W.TypeByName(name + "Component"); !ok || alias != id {
			t.Errorf("%s is type %d, and its alias %d", name, id, alias)
		}
	}
	if g.W.Len() != 0 {
		t.Errorf("it made %d entities", g.W.Len())
	}
}

// A save can hold numbers, text and entities, in exported fields and slices.
func TestStockTypesArePlainData(t *testing.T) {
	var check func(path string, typ reflect.Type)
	check = func(path string, typ reflect.Type) {
		switch kind := typ.Kind(); {
		case typ == reflect.TypeFor[registry.Entity](), kind == reflect.String, kind <= reflect.Float64:
		case kind == reflect.Array, kind == reflect.Slice:
			check(path, typ.Elem())
		case kind == reflect.Struct:
			for f := range typ.Fields() {
				if f.Tag.Get("save") == "-" {
					continue
				}
				if !f.IsExported() {
					t.Errorf("%s.%s is not exported", path, f.Name)
				}
				check(path+"."+f.Name, f.Type)
			}
		default:
			t.Errorf("%s is a %v", path, kind)
		}
	}
	g, _ := newGame(t)
	var named []string
	for _, typ := range (*core.World)(g.W).Types() {
		if typ.Name() != "" {
			named = append(named, typ.Name())
			check(typ.Name(), typ.GoType())
		}
	}
	for _, name := range append([]string{"Gravity", "TriggerVisits", "PhysicsMemory"}, stockNames...) {
		if !slices.Contains(named, name) {
			t.Errorf("%s has no name to be saved under", name)
		}
	}
}

func TestClashesAreErrors(t *testing.T) {
	g, _ := newGame(t)
	if err := kit.Install(g.S, nil); !errors.Is(err, registry.ErrExists) {
		t.Errorf("installing twice gives %v", err)
	}
	g = stocktest.New(t, stocktest.Sparse[int]("Health"))
	if err := kit.Register(g.W); err == nil || !strings.Contains(err.Error(), "Health") {
		t.Errorf("a name in use gives %v", err)
	}
}

func wantComponent[T comparable](g *stocktest.Game, line string, want T) {
	g.Helper()
	if got := *registry.Get[T](g.W, spawn(g, line)); got != want {
		g.Errorf("%q gives %+v, want %+v", line, got, want)
	}
}

func TestDefaultsAndPositionalOrder(t *testing.T) {
	g, _ := newGame(t)
	wantComponent(g, "Active", life.Active{Active: true})
	wantComponent(g, "Health", life.Health{Health: 100, MaxHealth: 100})
	wantComponent(g, "Health: 1 / 2", life.Health{Health: 1, MaxHealth: 2})
	wantComponent(g, "Script: a / b / c", kit.Script{ScriptPath: "a", ClassName: "b", ModuleName: "c", Enabled: true})
	wantComponent(g, "RigidBody", physics.RigidBody{
		Type: physics.Dynamic, Mass: 1, Friction: 0.5, Restitution: 0.1, LinearDamping: 0.1, GravityFactor: 1,
	})
	wantComponent(g, "RigidBody: kinematic / 2 / 3 / 4 / 5 / 6", physics.RigidBody{
		Type: physics.Kinematic, Mass: 2, Friction: 3, Restitution: 4, LinearDamping: 5, GravityFactor: 6,
	})
	wantComponent(g, "Collider", physics.Collider{HalfExtents: v3{0.5, 0.5, 0.5}, Radius: 0.5, Height: 1})
	wantComponent(g, "Collider: CAPSULE / 1,2,3 / 4 / 5 / 6,7,8", physics.Collider{
		Shape: physics.Capsule, HalfExtents: v3{1, 2, 3}, Radius: 4, Height: 5, Offset: v3{6, 7, 8},
	})
}

type enum interface {
	~uint8
	encoding.TextMarshaler
	fmt.Stringer
}

func checkEnum[T enum](t *testing.T, names ...string) {
	var got T
	into := any(&got).(encoding.TextUnmarshaler)
	for i, name := range names {
		text, err := T(i).MarshalText()
		if err = errors.Join(err, into.UnmarshalText(text)); err != nil || got != T(i) || got.String() != name {
			t.Errorf("%s came back as %v, %v", name, got, err)
		}
	}
	if _, err := T(len(names)).MarshalText(); err == nil {
		t.Errorf("%v has a name", T(len(names)))
	}
	if err := into.UnmarshalText([]byte("x")); err == nil || !strings.Contains(err.Error(), strings.Join(names, ", ")) {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestEnumsAsText(t *testing.T) {
	checkEnum[physics.BodyType](t, "Static", "Kinematic", "Dynamic")
	checkEnum[physics.Shape](t, "Box", "Sphere", "Capsule", "Plane", "OrientedBox")
	checkEnum[physics.Lock](t, "Unlocked", "XY", "XZ", "YZ")
	checkEnum[physics.TriggerState](t, "Enter", "Stay", "Exit")
	checkEnum[ai.Behavior](t, "Idle", "Seek", "Arrive", "Flee", "Patrol")
}

// The body crosses from left to right in one step, carrying a child.
func TestLaterPhasesSeeThisFramesPhysics(t *testing.T) {
	g, drawn := newGame(t)
	spawn(g, "Transform", "Camera", "AudioListener")
	body := spawn(g, "Transform: -30,0,0", "RigidBody: Kinematic / velocity=3300,0,0")
	child := spawn(g, "Transform: 0,0,-4", "MeshRenderer", "AudioSource: maxDistance=0")
	g.Must(g.W.SetParent(child, body))
	hunter := spawn(g, "Transform", "RigidBody: Kinematic", "Steering: Seek / 5 / target="+child.String())
	transform.Propagate(g.W)

	g.Run(1)
	g.Near("the hunter's velocity", registry.Get[physics.RigidBody](g.W, hunter).Velocity, v3{3, 0, -4}, 1e-4)
	g.Near("the place drawn", drawn[child], v3{3, 0, -4}, 1e-4)
	voices := audio.Voices(g.W)
	if len(voices) != 1 {
		t.Fatalf("the voices are %v", voices)
	}
	g.Close("the gain", voices[0].Gain, 0.2, 1e-4)
	g.Close("the pan", voices[0].Pan, 0.6, 1e-4)
}

// busy sets every stock system to work.
func busy(g *stocktest.Game) {
	spawn(g, "Transform: 0,2,12", "Camera", "AudioListener")
	spawn(g, "Collider: Plane")
	spawn(g, "Transform: 2,1,0", "Collider: isTrigger=true / halfExtents=1,1,9")
	for i := range 8 {
		spawn(g, fmt.Sprintf("Transform: %d,%d,0.%d", i%3, 1+i, i), "RigidBody: restitution=0.6", "Collider: Sphere",
			"MeshRenderer", "AudioSource: loop=true / length=170ms", "Health", fmt.Sprintf("Lifetime: %dms", 1000+i*i*200),
			"Steering: Patrol / 6 / planar=true / radius=1", "Route: [(-2,0,0), (5,0,1)]")
	}
}

func TestSnapshotsCoverTheKitsState(t *testing.T) {
	g, _ := newGame(t)
	busy(g)
	contacts, triggers, deaths := stocktest.Listen[physics.Contact](g), stocktest.Listen[physics.Trigger](g), stocktest.Listen[life.Death](g)
	play := func(frames int) (log []string) {
		for range frames {
			before := fmt.Sprint(audio.Voices(g.W))
			g.Run(1)
			line := fmt.Sprint(before, contacts(), triggers(), deaths())
			for e, local := range view.Of[transform.Transform](g.W).All() {
				line += fmt.Sprint(e, local.Position)
			}
			log = append(log, line)
		}
		return log
	}
	play(60)
	snapshot := g.W.Snapshot(nil)
	want := play(100)
	if all := strings.Join(want, ""); !strings.Contains(want[0], "Stay") || !strings.Contains(all, "Exit") || !strings.Contains(all, "true}") {
		t.Fatal("the scene lacks a visit across the snapshot, an exit or a death")
	}
	for _, detour := range []int{0, 77} {
		play(detour)
		g.Must(g.W.Restore(snapshot))
		if !slices.Equal(play(100), want) {
			t.Errorf("the replay after %d more frames differs", detour)
		}
	}
}

func TestSteadyFramesDoNotAllocate(t *testing.T) {
	g, drawn := newGame(t)
	busy(g)
	g.Steady(300)
	if len(drawn) == 0 {
		t.Error("nothing was drawn")
	}
}
