package interest_test

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/interest"
)

type game struct {
	*testing.T
	world  *registry.World
	server *replicate.Server
	client *replicate.Client
	mirror *replicate.Mirror
	near   interest.Near
	avatar registry.Entity
}

func (g *game) must(errs ...error) {
	g.Helper()
	if err := errors.Join(errs...); err != nil {
		g.Fatal(err)
	}
}

func newGame(t *testing.T) *game {
	g, mirrored := &game{T: t, world: registry.NewWorld(), near: interest.Near{Radius: 10}}, registry.NewWorld()
	rules := []replicate.Rule{replicate.Component[transform.Transform](), replicate.Component[registry.Name]()}
	g.must(transform.Register(g.world), transform.Register(mirrored))
	var errs [2]error
	g.server, errs[0] = replicate.NewServer(g.world, rules...)
	g.mirror, errs[1] = replicate.NewMirror(mirrored, rules...)
	g.must(errs[:]...)
	g.client, g.avatar = g.server.Connect(), g.at(0)
	g.client.SetAvatar(g.avatar)
	return g
}

func (g *game) at(x float32) registry.Entity {
	e := g.world.Create()
	g.move(e, x)
	return e
}

func (g *game) move(e registry.Entity, x float32) {
	registry.Set(g.world, e, transform.Transform{Position: mgl32.Vec3{x, 0, 0}})
}

func (g *game) tick() {
	g.near.Update(g.server)
	g.must(g.server.Tick())
	g.client.Send(func(packet []byte) { g.must(g.mirror.Receive(packet)) })
	g.mirror.Send(func(packet []byte) { g.must(g.client.Receive(packet)) })
}

func (g *game) wantSeen(entities ...registry.Entity) {
	g.Helper()
	g.tick()
	if n := g.mirror.World().Len(); n != len(entities) || slices.ContainsFunc(entities, func(e registry.Entity) bool { return !g.mirror.Has(e) }) {
		g.Fatalf("the client sees %d entities, and they are not the %d that it should", n, len(entities))
	}
}

func TestTheEdgeDoesNotFlicker(t *testing.T) {
	g := newGame(t)
	e := g.at(10.5)
	for _, step := range []struct {
		x    float32
		seen bool
	}{{10.5, false}, {10, true}, {10.9, true}, {9.9, true}, {10.9, true}, {11.1, false}, {10.1, false}, {-3, true}} {
		if g.move(e, step.x); step.seen {
			g.wantSeen(g.avatar, e)
		} else {
			g.wantSeen(g.avatar)
		}
	}
	g.move(e, 10.5)
	g.world.Destroy(e)
	g.at(10.5) // It has the slot of one that was in sight.
	g.wantSeen(g.avatar)
}

func TestWhatElseIsSeen(t *testing.T) {
	g := newGame(t)
	far, rider, banner := g.at(100), g.at(-95), g.world.CreateNamed("banner")
	g.must(g.world.SetParent(rider, far))
	g.wantSeen(g.avatar, rider, far)
	g.must(g.world.SetParent(rider, registry.Entity{}))
	g.move(rider, 5)
	g.wantSeen(g.avatar, rider)
	g.client.Own(far)
	g.near.Also = func(*replicate.Client) iter.Seq[registry.Entity] { return slices.Values([]registry.Entity{banner}) }
	g.wantSeen(g.avatar, rider, far, banner)
	g.world.Destroy(g.avatar)
	g.wantSeen(rider, far, banner, g.at(2))

	g.near.Viewpoint = func(*replicate.Client) (mgl32.Vec3, bool) { return mgl32.Vec3{500, 0, 0}, true }
	layer := g.at(-500)
	registry.Add(g.world, layer, tile.Layer{})
	g.wantSeen(far, banner, layer, g.at(503))
}

func TestPositionsOfTheGamesOwn(t *testing.T) {
	g := newGame(t)
	places := map[registry.Entity]mgl32.Vec3{g.world.CreateNamed("far"): {0, 50, 0}}
	near := g.world.CreateNamed("near")
	places[near] = mgl32.Vec3{0, 5, 0}
	g.near.Positions = func(yield func(registry.Entity, mgl32.Vec3) bool) {
		for e, at := range places {
			yield(e, at)
		}
	}
	g.wantSeen(g.avatar)
	places[g.avatar] = mgl32.Vec3{}
	g.wantSeen(g.avatar, near)
}

func TestAgainstAModel(t *testing.T) {
	g, dice := newGame(t), rand.New(rand.NewPCG(1, 1))
	g.near.Margin = 3
	xs, seen := make([]float32, 50), make([]bool, 50)
	all := []registry.Entity{g.avatar}
	for range len(xs) - 1 {
		all = append(all, g.at(0))
	}
	for range 300 {
		var want []registry.Entity
		for i, e := range all {
			xs[i] += float32(dice.IntN(5) - 2)
			g.move(e, xs[i])
			distance := mgl32.Abs(xs[i] - xs[0])
			if seen[i] = distance <= 10 || seen[i] && distance <= 13; seen[i] {
				want = append(want, e)
			}
		}
		g.wantSeen(want...)
	}
	g.client.Own(all[1])
	if allocs := testing.AllocsPerRun(20, func() { g.near.Update(g.server) }); allocs > 0 && !testenv.Race {
		t.Errorf("Update allocates %v times", allocs)
	}
}
