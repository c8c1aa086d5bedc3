package kit_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/system"
)

// A netGame is a server and a client of the kit, whose packets take some ticks each way.
type netGame struct {
	*testing.T
	world, mirrored *registry.World
	server          *replicate.Server
	client          *replicate.Client
	mirror          *replicate.Mirror
	down, up        [][][]byte
}

func (g *netGame) check(errs ...error) {
	g.Helper()
	if err := errors.Join(errs...); err != nil {
		g.Fatal(err)
	}
}

func newNetGame(t *testing.T, delay int, rules ...replicate.Rule) *netGame {
	g := &netGame{T: t, world: registry.NewWorld(), mirrored: registry.NewWorld(), down: make([][][]byte, delay), up: make([][][]byte, delay)}
	for _, w := range []*registry.World{g.world, g.mirrored} {
		g.check(kit.Register(w), registry.Define[prop](w, "Prop"))
	}
	var errs [2]error
	g.server, errs[0] = replicate.NewServer(g.world, rules...)
	g.mirror, errs[1] = replicate.NewMirror(g.mirrored, rules...)
	g.check(errs[:]...)
	g.client = g.server.Connect()
	return g
}

func (g *netGame) carry(queue *[][][]byte, send func(func([]byte)), receive func([]byte) error) {
	var packets [][]byte
	send(func(packet []byte) { packets = append(packets, slices.Clone(packet)) })
	*queue = append(*queue, packets)
	for _, packet := range (*queue)[0] {
		g.check(receive(packet))
	}
	*queue = (*queue)[1:]
}

// fill gives every part of a value that can be set something other than zero.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.CanFloat():
		v.SetFloat(2)
	case v.Type() == reflect.TypeFor[time.Duration]():
		v.SetInt(int64(time.Second))
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Tag.Get("save") != "-" {
				fill(v.Field(i))
			}
		}
	}
}

func TestEveryStockComponentReplicates(t *testing.T) {
	left := map[string]replicate.Rule{
		"Camera": replicate.Component[render.Camera](), "AudioListener": replicate.Component[audio.Listener](),
		"Interpolated": replicate.Component[render.Interpolated](), "Steering": replicate.Component[ai.Steering](),
		"Route": replicate.Component[ai.Route](), "Lifetime": replicate.Component[life.Lifetime](), "Script": replicate.Component[kit.Script](),
		"Spline": replicate.Component[anim.Spline](), "SplineFollower": replicate.Component[anim.SplineFollower](),
	}
	for _, more := range [][]replicate.Rule{nil, slices.Collect(maps.Values(left))} {
		g := newNetGame(t, 0, append(kit.Replicated(0.01, 5), more...)...)
		e := g.world.Create()
		types := slices.DeleteFunc(g.world.Types(), func(id registry.TypeID) bool { return slices.Contains([]string{"", "Prop"}, g.world.TypeName(id)) })
		for _, id := range types {
			v := reflect.New(goTypeOf(g.world, id)).Elem()
			fill(v)
			g.check(g.world.SetValue(e, id, v.Interface()))
		}
		g.check(g.server.Tick())
		g.carry(&g.down, g.client.Send, g.mirror.Receive)
		for _, id := range types {
			name := g.world.TypeName(id)
			there, _ := g.mirrored.TypeByName(name)
			got, want := g.mirrored.Value(e, there), g.world.Value(e, id)
			if more == nil && left[name] != nil {
				want = nil
			}
			if skin, ok := got.(*anim.Skin); ok { // Its other fields are derived.
				got, want = skin.InverseBind, want.(*anim.Skin).InverseBind
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s arrives as %+v, want %+v", name, got, want)
			}
		}
	}
}

func goTypeOf(w *registry.World, id registry.TypeID) reflect.Type {
	return (*core.World)(w).TypeByID(uint32(id)).GoType()
}

type keys struct {
	Run  float32
	Jump bool
}

// A prop is something that players push or ride.
type prop struct{}

// A platformer is a netGame whose client predicts a hero with the stock physics.
type platformer struct {
	*netGame
	served, predicted *system.Scheduler
	hero              registry.Entity
	replays           int
	path, truth       []mgl32.Vec3
}

func control(f *system.Frame) error {
	for from, k := range replicate.Inputs[keys](f.World) {
		if body := registry.Get[physics.RigidBody](f.World, from.Avatar); body != nil {
			if body.Velocity[0] = k.Run; k.Jump && registry.Get[physics.Character](f.World, from.Avatar).Grounded {
				body.Velocity[1] = 6
			}
		}
	}
	return nil
}

func newPlatformer(t *testing.T) *platformer {
	g := &platformer{netGame: newNetGame(t, 3, append(kit.Replicated(0.001, 5),
		replicate.Input[keys]("Keys"), replicate.Component[prop](replicate.PredictedByAll()))...)}
	g.served, g.predicted = system.NewScheduler(g.world), system.NewScheduler(g.mirrored)
	for _, s := range []*system.Scheduler{g.served, g.predicted} {
		g.check(physics.Install(s), s.Add(system.Spec{Name: "control", Phase: system.PrePhysics, Run: control}))
	}
	g.hero = g.box(mgl32.Vec3{0, 0.5, 0}, mgl32.Vec3{0.5, 0.5, 0.5})
	registry.Add(g.world, g.hero, physics.Character{})
	g.client.SetAvatar(g.hero)
	return g
}

func (g *platformer) box(at, half mgl32.Vec3) registry.Entity {
	e := g.world.Create()
	registry.Add(g.world, e, transform.Transform{Position: at})
	registry.Add(g.world, e, physics.Collider{HalfExtents: half})
	return e
}

func (g *platformer) play(ticks int, k keys) {
	const tick = time.Second / 30
	for range ticks {
		g.check(g.served.Update(tick), g.server.Tick())
		g.carry(&g.down, g.client.Send, g.mirror.Receive)
		g.check(replicate.SendInput(g.mirror, k), g.mirror.Predict(func() error {
			if g.mirror.Replaying() {
				g.replays++
			}
			return g.predicted.Update(tick)
		}))
		g.carry(&g.up, g.mirror.Send, g.client.Receive)
		g.path, g.truth = append(g.path, transform.WorldPosition(g.mirrored, g.hero)), append(g.truth, transform.WorldPosition(g.world, g.hero))
	}
}

func (g *platformer) settle() {
	g.play(80, keys{})
	g.replays, g.path, g.truth = 0, nil, nil
}

func (g *platformer) wantPredicted() {
	g.Helper()
	const lead = 4 // This is the way to the server, and the tick in which the server acts.
	for i := range len(g.path) - lead {
		if g.path[i].Sub(g.truth[i+lead]).Len() > 0.01 {
			g.Fatalf("at tick %d it is predicted at %v, and gets to %v", i, g.path[i], g.truth[i+lead])
		}
	}
	if g.replays > 21 {
		g.Errorf("%d ticks were replayed", g.replays)
	}
}

func TestAStockCharacterIsPredicted(t *testing.T) {
	g := newPlatformer(t)
	g.box(mgl32.Vec3{0, -1, 0}, mgl32.Vec3{50, 1, 5})
	g.box(mgl32.Vec3{12, 5, 0}, mgl32.Vec3{1, 5, 5})
	g.settle()
	g.play(30, keys{Run: 4})
	g.play(100, keys{Run: 4, Jump: true})
	g.play(60, keys{Run: -3})
	if g.wantPredicted(); mgl32.Abs(g.truth[125][0]-10.5) > 0.05 {
		t.Errorf("the wall stopped it at %v", g.truth[125])
	}
}

func TestRidingAndPushingArePredicted(t *testing.T) {
	for _, velocity := range []mgl32.Vec3{{2, 0, 0}, {0, 2, 0}, {-1, -2, 0}, {}} {
		g := newPlatformer(t)
		floor, crate := g.box(mgl32.Vec3{0, -1, 0}, mgl32.Vec3{50, 1, 5}), g.box(mgl32.Vec3{2, 0.5, 0}, mgl32.Vec3{0.5, 0.5, 0.5})
		registry.Add(g.world, floor, physics.RigidBody{Type: physics.Kinematic, Velocity: velocity, Friction: 0.5})
		registry.Add(g.world, crate, registry.Type[physics.RigidBody](g.world).Default())
		registry.Add(g.world, floor, prop{})
		registry.Add(g.world, crate, prop{})
		g.settle()
		g.play(100, keys{Run: 3})
		g.wantPredicted()
		if pushed := transform.WorldPosition(g.world, crate).Sub(transform.WorldPosition(g.world, floor))[0]; pushed < 6 || g.mirror.Owns(crate) {
			t.Errorf("the crate has been pushed to %v, or is the client's own", pushed)
		}
	}
}
