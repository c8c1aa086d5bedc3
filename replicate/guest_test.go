package replicate_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// newGuest gives both ends the same rules, since a Server ignores Guest.
func newGuest(t testing.TB, more ...replicate.Rule) *game {
	return newGame(t, append(more, replicate.Guest(Ghost{1}))...)
}

// own gives the host an entity of its own under an id.
func (g *game) own(e registry.Entity, x float32) {
	must(g, g.mirrored.CreateWithID(e))
	registry.Add(g.mirrored, e, Position{X: x})
}

func (g *game) wantX(e registry.Entity, x float32, has bool) {
	g.Helper()
	wantEqual(g, "the position and Has", fmt.Sprint(registry.Get[Position](g.mirrored, e), g.mirror.Has(e)), fmt.Sprint(&Position{X: x}, has))
}

func TestGuestHidesWhatTheWorldHas(t *testing.T) {
	g := newGuest(t)
	parent, e, removed := g.spawn(1), g.spawn(2), g.spawn(3)
	must(t, g.world.SetParent(e, parent), registry.RelationOf[Likes](g.world).Link(e, parent, Likes{4}))
	g.own(e, -2)
	g.own(removed, -3)
	g.run(2)
	must(t, g.mirror.Repair())
	g.wantX(e, -2, false)
	wantEqual(t, "its ties", len(ties(g.mirrored, e, anything)), 0)

	registry.Add(g.mirrored, removed, Ghost{1})
	g.world.Destroy(removed)
	g.run(1)
	g.wantX(removed, -3, false)

	g.mirrored.Destroy(removed)
	g.mirrored.Destroy(e)
	must(t, g.mirror.Repair())
	g.wantMirrored(parent, e)
}

func TestGuestTakesOverInPlace(t *testing.T) {
	g := newGuest(t)
	e, other := g.spawn(1), g.mirrored.Create()
	g.show()
	g.own(e, -1)
	registry.Add(g.mirrored, e, Tag{})
	registry.Add(g.mirrored, e, Local{5})
	registry.Add(g.mirrored, e, Ghost{1})
	must(t, g.mirrored.SetParent(e, other), registry.RelationOf[Likes](g.mirrored).Link(e, other, Likes{}))
	log := hookLog[Position](g.mirrored)
	g.run(2)
	must(t, g.mirror.Repair())
	g.wantX(e, -1, false)

	g.show(e)
	g.run(1)
	wantEqual(t, "the difference", g.difference([]registry.Entity{e}, 1), "")
	wantEqual(t, "the host's component", *registry.Get[Local](g.mirrored, e), Local{5})
	wantLog(t, log, "set{1 0}")
}

func TestGuestTiesToTheHostsEntities(t *testing.T) {
	g := newGuest(t)
	e, target := g.spawn(1), g.spawn(2)
	tie := func(w *registry.World, source, target registry.Entity) {
		must(t, w.SetParent(source, target), registry.RelationOf[HeldBy](w).Link(source, target, HeldBy{}))
	}
	tie(g.world, e, target)
	g.own(target, -2)
	g.run(1)
	for range 2 {
		wantEqual(t, "its ties", fmt.Sprint(ties(g.mirrored, e, anything)), fmt.Sprint(ties(g.world, e, anything)))
		g.mirrored.Destroy(target)
		g.own(target, -2)
		must(t, g.mirror.Repair())
	}

	dependent := g.mirrored.Create()
	tie(g.mirrored, dependent, e)
	g.world.Destroy(target)
	g.run(1)
	wantEqual(t, "which are alive", fmt.Sprint(g.mirrored.Alive(e), g.mirrored.Alive(target), g.mirrored.Alive(dependent)), "false true true")
}

func TestGuestWaitsForRoom(t *testing.T) {
	g := join(t, newWorld(t), newWorld(t, registry.WithMaxEntities(2)), rules(), rules(replicate.Guest(struct{}{})))
	own, first, second := g.mirrored.Create(), g.spawn(1), g.spawn(2)
	g.run(2)
	must(t, g.mirror.Repair())
	wantEqual(t, "Has and Ready", fmt.Sprint(g.mirror.Has(first), g.mirror.Has(second), g.mirror.Ready()), "true false true")
	g.mirrored.Destroy(own)
	must(t, g.mirror.Repair())
	g.wantMirrored(first, second)
}

func TestGuestTakesThePlayersRules(t *testing.T) {
	g := newGuest(t, replicate.Component[Position](replicate.Smooth(), replicate.PredictedByAll()),
		replicate.Rewound[Score](), replicate.Limits{MessageSize: 4 << 10})
	registry.SetResource(g.world, Score{Points: 1})
	registry.SetResource(g.mirrored, Score{Points: 2})
	e := g.spawn(0)
	for i := range 100 {
		must(t, replicate.Broadcast(g.server, Chat{string(make([]byte, 1000))}))
		registry.Set(g.world, e, Position{X: float32(i)})
		g.run(1)
		g.mirror.Interpolate(time.Second, time.Second)
		g.wantX(e, float32(i), true)
	}
	wantError(t, g.mirror.Predict(func() error { return nil }), errors.ErrUnsupported, "Guest")
	must(t, g.client.Err(), g.mirror.Repair(), g.mirror.Close())
	wantEqual(t, "the host's score", *registry.Resource[Score](g.mirrored), Score{Points: 2})
}

func TestGuestTakesNoMarkFromTheServer(t *testing.T) {
	world, host := newWorld(t), newWorld(t)
	must(t, registry.Define[Ghost](world, "Ghost"), registry.Define[Ghost](host, "Ghost"))
	list := rules(replicate.Component[Ghost](), replicate.Guest(Ghost{1}))
	g := join(t, world, host, list, list)
	plain, marked := g.spawn(1), g.spawn(2)
	registry.Add(world, marked, Ghost{2})
	g.run(1)
	must(t, g.mirror.Repair())
	g.wantMirrored(plain, marked)
}

func TestGuestRulesAreChecked(t *testing.T) {
	_, err := replicate.NewMirror(newWorld(t), replicate.Guest(Ghost{1}), replicate.Guest(Ghost{2}))
	wantError(t, err, nil, "only one Guest")
	_, err = replicate.NewMirror(newWorld(t), replicate.Guest(math.NaN()))
	wantError(t, err, nil, "does not equal itself")
	wantError(t, newGame(t).mirror.Repair(), errors.ErrUnsupported, "no Guest rule")
}

func TestGuestsOfOneServer(t *testing.T) {
	g := newGuest(t)
	e := g.spawn(1)
	g.run(1)
	connect := func(mark Ghost) *game {
		mirror, err := replicate.NewMirror(g.mirrored, rules(replicate.Guest(mark))...)
		must(t, err)
		other := &game{TB: t, world: g.world, mirrored: g.mirrored, server: g.server, client: g.server.Connect(), mirror: mirror}
		other.run(1)
		return other
	}
	connect(Ghost{2}).wantX(e, 1, false)
	must(t, g.mirror.Repair())

	gone := g.spawn(2)
	g.run(1)
	g.world.Destroy(gone)
	connect(Ghost{1}).wantMirrored(e)
	wantError(t, g.mirror.Repair(), replicate.ErrClosed)
}

func TestRepairWithoutAConnection(t *testing.T) {
	g := newGuest(t)
	e, gone := g.spawn(1), g.spawn(2)
	g.run(1)
	snapshot := g.mirrored.Snapshot(nil)
	g.mirror.Reconnect()
	g.mirrored.Destroy(e)
	must(t, g.mirror.Repair())
	g.wantMirrored(e, gone)

	must(t, g.mirrored.Restore(snapshot))
	log := hookLog[Position](g.mirrored)
	g.world.Destroy(gone)
	g.client = g.server.Connect()
	g.run(1)
	g.wantMirrored(e)
	wantLog(t, log, "remove{2 0}")
}

func TestRepairAfterARewind(t *testing.T) {
	g := newGuest(t)
	e, gone, hidden := g.spawn(1), g.spawn(2), g.spawn(3)
	g.own(hidden, -3)
	g.run(1)
	snapshot := g.mirrored.Snapshot(nil)
	g.world.Destroy(gone)
	g.world.Destroy(hidden)
	g.run(1)
	must(t, g.mirrored.Restore(snapshot), g.mirror.Repair())
	wantEqual(t, "the difference", g.difference([]registry.Entity{e}, 1), "")
	g.wantX(hidden, -3, false)
	g.mirrored.Reset()
	must(t, g.mirror.Repair())
	g.wantMirrored(e)
}

// crowdedGuest has n entities, among which are hidden ones, missing parents and a cycle.
func crowdedGuest(t testing.TB, n int) *game {
	g := newGuest(t)
	unsent, last := g.world.Create(), g.spawn(0)
	g.own(last, 0)
	for i := range n {
		e := g.spawn(float32(i))
		registry.Add(g.world, e, Health{HP: i})
		must(t, g.world.SetParent(e, []registry.Entity{last, unsent}[i%2]), registry.RelationOf[Likes](g.world).Link(e, last, Likes{1}))
		if i == 0 {
			g.own(e, 0)
			registry.Add(g.mirrored, e, Ghost{1})
			must(t, g.mirrored.SetParent(last, e))
		}
		last = e
	}
	g.run(2)
	return g
}

func TestRepairOfNothingIsFree(t *testing.T) {
	g := crowdedGuest(t, 50)
	log := hookLog[Position](g.mirrored)
	registry.RelationOf[Likes](g.mirrored).OnLink(func(_, _ registry.Entity, _ *Likes) { t.Error("a link was made") })
	wantEqual(t, "allocations", testing.AllocsPerRun(5, func() {
		if err := g.mirror.Repair(); err != nil {
			t.Fatal(err)
		}
	}), 0)
	wantLog(t, log)
}

func BenchmarkRepair(b *testing.B) {
	g := crowdedGuest(b, 4000)
	b.ReportAllocs()
	for b.Loop() {
		must(b, g.mirror.Repair())
	}
}

func TestSends(t *testing.T) {
	g := newGame(t)
	for id, want := range map[registry.TypeID]bool{
		registry.Type[Position](g.world).ID(): true, registry.RelationOf[Likes](g.world).ID(): true,
		registry.Type[Secret](g.world).ID(): false, registry.Type[Score](g.world).ID(): false,
		registry.Type[Local](g.world).ID(): false, math.MaxUint32: false,
	} {
		wantEqual(t, fmt.Sprint("SendsToAll of type ", id), g.server.SendsToAll(id), want)
	}
}
