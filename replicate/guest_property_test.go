package replicate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/view"
)

// TestGuestContracts moves ids among a host and its neighbours, over bad links, while the host
// spoils what it mirrors.
func TestGuestContracts(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { newBorder(t, seed).run() })
	}
}

// Ghost is the mark of a guest's entities.
type Ghost struct{ From int }

// A border is a host World with a guest for each of its neighbours.
type border struct {
	testing.TB
	dice       *rand.Rand
	host       *registry.World
	neighbours []*game
	ids        []registry.Entity
	// home has the neighbour that owns each id, or the host. A neighbour may also have a copy
	// that it only points to.
	home   map[registry.Entity]int
	inCall bool // A Mirror is running.
}

const atHost = -1

func newBorder(t *testing.T, seed uint64) *border {
	dice := rand.New(rand.NewPCG(seed, 7))
	b := &border{TB: t, dice: dice, host: newWorld(t, registry.WithSeed(seed)), home: map[registry.Entity]int{}}
	bad := func() link {
		return link{dice: dice, loss: dice.Float64() * 0.4, repeat: dice.Float64() * 0.3, delay: dice.IntN(4), jitter: dice.IntN(8)}
	}
	limits := replicate.Limits{PacketSize: []int{1200, 200}[dice.IntN(2)]}
	for i := range 2 + dice.IntN(2) {
		g := join(t, newWorld(t), b.host, rules(limits), rules(limits, replicate.Guest(Ghost{i})))
		g.down, g.up = bad(), bad()
		registry.SetResource(g.world, Score{Points: i})
		b.neighbours = append(b.neighbours, g)
	}
	for range 24 {
		e := b.host.Create()
		registry.Add(b.host, e, Position{})
		b.ids, b.home[e] = append(b.ids, e), atHost
	}
	registry.Type[Position](b.host).OnAdd(func(e registry.Entity, _ *Position) {
		if b.inCall && b.isOwn(e) {
			t.Errorf("%v had no mark when its OnAdd ran", e)
		}
	})
	return b
}

func (b *border) pick() registry.Entity { return b.ids[b.dice.IntN(len(b.ids))] }

func (b *border) isOwn(e registry.Entity) bool {
	return b.host.Alive(e) && !registry.Has[Ghost](b.host, e)
}

func (b *border) world(place int) *registry.World {
	if place == atHost {
		return b.host
	}
	return b.neighbours[place].world
}

// scribble makes a random change to an entity. Errors, such as for a cycle or a dead end, are no matter.
func (b *border) scribble(w *registry.World, e registry.Entity) {
	switch d := b.dice; d.IntN(10) {
	case 0, 1:
		registry.Set(w, e, Position{X: d.Float32()})
	case 2:
		registry.Set(w, e, Health{HP: d.IntN(9)})
	case 3:
		registry.Set(w, e, Bag{Items: make([]uint16, d.IntN(200)), Owner: b.pick()})
	case 4:
		w.DiscardValue(e, []registry.TypeID{registry.Type[Health](w).ID(), registry.Type[Bag](w).ID()}[d.IntN(2)])
	case 5:
		_ = w.SetParent(e, b.pick())
	case 6:
		_ = w.SetParent(e, registry.Entity{})
	case 7:
		_ = registry.RelationOf[Likes](w).Link(e, b.pick(), Likes{d.Int32N(3)})
	case 8:
		target, _ := registry.RelationOf[Likes](w).Target(e)
		registry.RelationOf[Likes](w).Unlink(e, target)
	case 9:
		_ = registry.RelationOf[HeldBy](w).Link(e, b.pick(), HeldBy{})
	}
}

// move gives an id to another World, which may already have a copy of it.
func (b *border) move(e registry.Entity, to int) {
	from := b.home[e]
	if from == to {
		return
	}
	if from == atHost && b.dice.IntN(2) == 0 {
		registry.Set(b.host, e, Ghost{to})
	} else {
		b.world(from).Destroy(e)
	}
	w := b.world(to)
	w.Destroy(e)
	must(b, w.CreateWithID(e))
	registry.Add(w, e, Position{Y: b.dice.Float32()})
	b.home[e] = to
}

func (b *border) change() {
	e, place := b.pick(), b.dice.IntN(len(b.neighbours))
	switch g := b.neighbours[place]; b.dice.IntN(16) {
	case 0, 1:
		b.move(e, place)
	case 2:
		b.move(e, atHost)
	case 3:
		b.host.Destroy(e)
	case 4:
		_ = g.world.CreateWithID(e) // With no component it is not sent, but can be a parent.
	case 5, 6, 7, 8:
		b.scribble(b.host, e)
	case 9:
		if b.dice.IntN(10) == 0 {
			g.client.Close()
			g.mirror.Reconnect()
			g.client, g.down.packets, g.up.packets = g.server.Connect(), nil, nil
		}
	default:
		b.scribble(b.world(b.home[e]), e)
	}
}

// guarded checks that a call of one guest's leaves alone all that lacks its mark.
func (b *border) guarded(place int, call func() error) {
	b.Helper()
	var others []registry.Entity
	for e := range view.Everything(b.host).Entities() {
		if mark := registry.Get[Ghost](b.host, e); mark == nil || mark.From != place {
			others = append(others, e)
		}
	}
	describe := func() (list []string) {
		for _, e := range others {
			among := ties(b.host, e, func(target registry.Entity) bool { return slices.Contains(others, target) })
			list = append(list, fmt.Sprint(e, b.host.Alive(e), registry.Get[Ghost](b.host, e), values(b.host, e, true), among))
		}
		return list
	}
	before := describe()
	b.inCall = true
	must(b, call())
	b.inCall = false
	if after := describe(); !slices.Equal(before, after) {
		b.Fatalf("guest %d changed\n%q to\n%q", place, before, after)
	}
	for _, e := range others {
		wantEqual(b, "Has of another's entity", b.neighbours[place].mirror.Has(e), false)
	}
}

func (b *border) tick() {
	for place, g := range b.neighbours {
		must(b, g.server.Tick())
		g.client.Send(g.down.send)
		b.guarded(place, func() error {
			g.deliver(g.down.due())
			return nil
		})
		g.answer()
	}
}

func (b *border) repair() {
	for place, g := range b.neighbours {
		b.guarded(place, g.mirror.Repair)
	}
}

// difference returns how the host differs from its own entities and those of its neighbours, or "".
func (b *border) difference() string {
	for _, e := range b.ids {
		place := b.home[e]
		if b.isOwn(e) {
			continue
		}
		if place == atHost || values(b.world(place), e, false) == "" {
			if slices.ContainsFunc(b.neighbours, func(g *game) bool { return g.mirror.Has(e) }) {
				return fmt.Sprint(e, " is still mirrored")
			}
			continue
		}
		g := b.neighbours[place]
		want := ties(g.world, e, func(target registry.Entity) bool { return values(g.world, target, false) != "" && b.host.Alive(target) })
		if parent := g.world.Parent(e); b.host.Alive(parent) {
			tie := fmt.Sprint("parent ", parent)
			if want = slices.DeleteFunc(want, func(other string) bool { return other == tie }); !b.isUnder(parent, e) {
				want = append(want, tie)
			}
		}
		got := fmt.Sprint(g.mirror.Has(e), values(b.host, e, true), ties(b.host, e, anything))
		if expected := fmt.Sprint(true, values(g.world, e, false), want); got != expected {
			return fmt.Sprintf("entity %v is\n%.600s, want\n%.600s", e, got, expected)
		}
	}
	return ""
}

func (b *border) isUnder(e, root registry.Entity) bool {
	for e != root && !e.IsZero() {
		e = b.host.Parent(e)
	}
	return e == root
}

// dropStandIns destroys the entities that the host has marked and no guest has taken over. It
// fails if one of them is a guest's own making.
func (b *border) dropStandIns() {
	for _, e := range b.ids {
		if mark := registry.Get[Ghost](b.host, e); mark != nil && !b.neighbours[mark.From].mirror.Has(e) {
			wantEqual(b, "an abandoned entity began as the host's", registry.Has[Local](b.host, e), true)
			b.host.Destroy(e)
		}
	}
}

func (b *border) run() {
	for range 120 {
		for range b.dice.IntN(10) {
			for _, e := range b.ids {
				if b.isOwn(e) {
					registry.Set(b.host, e, Local{})
				}
			}
			b.change()
		}
		if b.tick(); b.dice.IntN(2) == 0 {
			b.repair()
		}
	}
	for range 80 {
		b.tick()
	}
	b.repair()
	b.dropStandIns()
	b.repair()
	b.repair() // A cycle may have been broken by a later guest.
	wantEqual(b, "the difference", b.difference(), "")
	wantEqual(b, "the host's score", registry.Resource[Score](b.host), nil)
	for place, g := range b.neighbours {
		b.guarded(place, g.mirror.Close)
	}
	wantEqual(b, "the marked entities after Close", view.Of[Ghost](b.host).Count(), 0)
}
