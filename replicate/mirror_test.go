package replicate_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func sizeOf(packets [][]byte) int { return len(slices.Concat(packets...)) }

func TestTheFirstTickNeedsNoAnswer(t *testing.T) {
	g := newGame(t)
	var all []registry.Entity
	for i := range 5000 {
		all = append(all, g.spawn(float32(i)))
	}
	packets := g.packets()
	slices.Reverse(packets)
	g.deliver(packets[:len(packets)-1])
	wantEqual(t, "Ready before the last packet", g.mirror.Ready(), false)
	g.deliver(packets[len(packets)-1:])
	g.wantMirrored(all...)
	wantEqual(t, "Ready", g.mirror.Ready(), true)
	wantEqual(t, "Tick", g.mirror.ServerTick(), 1)
}

func TestAPassingEntityIsNeverHeardOf(t *testing.T) {
	g := newGame(t)
	g.run(3)
	idle := sizeOf(g.packets())
	g.world.Destroy(g.spawn(1))
	wantEqual(t, "bytes for an entity between two ticks", sizeOf(g.packets()), idle)
	g.show()
	hidden := g.spawn(1)
	wantEqual(t, "bytes for a hidden entity", sizeOf(g.packets()), idle)
	g.world.Destroy(hidden)
	wantEqual(t, "bytes for its end", sizeOf(g.packets()), idle)
	if idle > 24 {
		t.Errorf("a tick with no change takes %d bytes", idle)
	}
}

func TestTheLastUpdateSurvivesLoss(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	g.run(2)
	registry.Get[Position](g.world, e).X = 2
	g.packets()
	g.run(4)
	g.wantMirrored(e)
}

func TestAValueThatReturnsIsSentAgain(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	g.run(2)
	for _, x := range []float32{2, 1} {
		registry.Get[Position](g.world, e).X = x
		g.deliver(g.packets())
		g.wantMirrored(e)
	}
}

func TestARemovalOvertakesItsCreation(t *testing.T) {
	g := newGame(t)
	g.run(2)
	log, e := hookLog[Position](g.mirrored), g.spawn(1)
	made := g.packets()
	g.world.Destroy(e)
	g.deliver(g.packets())
	g.deliver(made)
	g.wantMirrored()
	wantLog(t, log)

	g.answer()
	next := g.spawn(2) // It takes the same alias.
	g.run(1)
	g.deliver(made)
	g.wantMirrored(next)
}

func TestABaselineIsNeverOneThatWasDiscarded(t *testing.T) {
	for _, silence := range []int{1, 127, 128, 129, 400} {
		g := newGame(t)
		e := g.spawn(0)
		g.run(2)
		var answers [][]byte
		for range silence {
			registry.Get[Position](g.world, e).X++
			g.deliver(g.packets())
			g.mirror.Send(func(packet []byte) { answers = append(answers, slices.Clone(packet)) })
		}
		for _, late := range answers {
			must(t, g.client.Receive(late))
			registry.Get[Position](g.world, e).X++
			g.deliver(g.packets())
			if silence <= 128 { // After a longer one the server waits for a timely answer.
				g.wantMirrored(e)
			}
		}
		g.run(2)
		g.wantMirrored(e)
	}
}

func TestARepeatedPacketDoesNothing(t *testing.T) {
	g := newGame(t)
	log, e := hookLog[Position](g.mirrored), g.spawn(1)
	must(t, replicate.SendEvent(g.client, Chat{"hello"}), replicate.SendEvent(g.client, Spark{1}))
	first := g.packets()
	registry.Get[Position](g.world, e).X = 2
	second := g.packets()
	g.deliver(slices.Concat(first, first, second, first, second))
	wantLog(t, log, "add{1 0}", "set{2 0}")
	wantEqual(t, "reliable events", len(slices.Collect(replicate.Events[Chat](g.mirror))), 1)
	wantEqual(t, "unreliable events", len(slices.Collect(replicate.Events[Spark](g.mirror))), 1)
}

func TestParentsComeInAnyOrder(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(2)
	must(t, g.world.SetParent(b, a))
	g.show(b)
	g.run(2)
	g.wantMirrored(b)
	g.show(a, b)
	g.run(2)
	wantEqual(t, "the parent that came later", g.mirrored.Parent(b), a)

	// The mirror hears that a is the child of b, but not yet that b has become a root.
	must(t, g.world.SetParent(b, registry.Entity{}))
	late := g.packets()
	must(t, g.world.SetParent(a, b))
	g.deliver(g.packets())
	wantEqual(t, "the parent that would make a cycle", g.mirrored.Parent(a), registry.Entity{})
	g.deliver(late)
	g.wantMirrored(a, b)

	changes := 0
	g.mirrored.OnParent(func(_, _, _ registry.Entity) { changes++ })
	must(t, g.world.SetParent(a, registry.Entity{}), g.world.SetParent(b, a))
	g.run(1)
	g.wantMirrored(a, b)
	wantEqual(t, "hooks for a swap", changes, 2)
}

func TestLeavingSightRunsNoCascade(t *testing.T) {
	g := newGame(t)
	holder, item, child := g.spawn(1), g.spawn(2), g.spawn(3)
	registry.Add(g.world, item, Bag{Owner: holder})
	must(t, registry.RelationOf[HeldBy](g.world).Link(item, holder, HeldBy{}), g.world.SetParent(child, holder))
	g.run(2)
	own := g.mirrored.Create()
	must(t, registry.RelationOf[HeldBy](g.mirrored).Link(own, holder, HeldBy{}), g.mirrored.SetParent(own, holder))

	g.show(item, child)
	g.run(2)
	wantEqual(t, "the difference", g.difference([]registry.Entity{item, child}, 1), "")
	wantEqual(t, "the reference", registry.Get[Bag](g.mirrored, item).Owner, holder)
	g.show(holder, item, child)
	g.run(1)
	wantEqual(t, "the difference", g.difference([]registry.Entity{holder, item, child}, 1), "")
}

func TestLeavingAndReturningAtOnce(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	g.run(2)
	log := hookLog[Position](g.mirrored)
	g.show()
	left := g.packets()
	g.show(e)
	g.deliver(g.packets())
	g.deliver(left)
	g.run(5)
	g.wantMirrored(e)
	wantLog(t, log)
}

func TestNothingHiddenIsSent(t *testing.T) {
	const code = 0x1122334455667788
	g := newGame(t)
	seen, hidden, vault := g.spawn(1), g.spawn(2), g.world.Create()
	registry.Add(g.world, vault, Secret{code})
	registry.Add(g.world, seen, Secret{code})
	registry.Add(g.world, hidden, Bag{Label: "treasure"})
	must(t, registry.RelationOf[Likes](g.world).Link(seen, hidden, Likes{0x5a5b5c5d}))
	g.show(seen, vault)
	sent := slices.Concat(g.packets()...)
	for _, secret := range [][]byte{[]byte("treasure"), binary.LittleEndian.AppendUint32(nil, 0x5a5b5c5d)} {
		wantEqual(t, fmt.Sprintf("%q was sent", secret), bytes.Contains(sent, secret), false)
	}
	g.run(5)
	g.wantMirrored(seen, vault)
	wantEqual(t, "bytes of Secret", g.client.Stats().BytesByType["Secret"], 0)
	wantEqual(t, "an entity that is all secret is mirrored", g.mirrored.Alive(vault), false)

	idle := g.client.Stats().LastBytes
	registry.Get[Secret](g.world, seen).Code++
	g.run(1)
	wantEqual(t, "bytes when a secret changes", g.client.Stats().LastBytes, idle)

	g.client.Own(seen)
	g.run(1)
	wantEqual(t, "the owner's secret", *registry.Get[Secret](g.mirrored, seen), Secret{code + 1})
	g.client.Disown(seen)
	g.run(1)
	wantEqual(t, "a former owner has the secret", registry.Has[Secret](g.mirrored, seen), false)
}

func TestReconnecting(t *testing.T) {
	ways := map[string]func(g *game){
		"the same mirror": func(g *game) { g.client = g.server.Connect() },
		"a new mirror of the same World": func(g *game) {
			old := g.mirror
			g.client = g.server.Connect()
			g.mirror, _ = replicate.NewMirror(g.mirrored, rules()...)
			g.Cleanup(func() { wantError(g, old.Receive(nil), replicate.ErrClosed) })
		},
		"a server that has restarted": func(g *game) {
			var file bytes.Buffer
			must(g, save.Write(&file, g.world))
			g.world = newWorld(g)
			must(g, save.Read(&file, g.world))
			g.server, _ = replicate.NewServer(g.world, rules()...)
			g.client = g.server.Connect()
			first := g.packets()
			wantError(g, g.mirror.Receive(first[0]), replicate.ErrForeign, "Reconnect")
			g.mirror.Reconnect()
			g.deliver(first)
		},
	}
	for name, reconnect := range ways {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			stays, changes, dies := g.spawn(1), g.spawn(2), g.spawn(3)
			registry.Add(g.world, changes, Tag{})
			registry.SetResource(g.world, Score{Points: 1})
			must(t, g.world.SetParent(changes, stays), registry.RelationOf[Likes](g.world).Link(changes, stays, Likes{}))
			g.run(3)
			registry.Add(g.mirrored, stays, Local{5})
			log := hookLog[Position](g.mirrored)
			g.client.Close()

			g.world.Destroy(dies)
			registry.Set(g.world, changes, Position{X: 20})
			registry.Remove[Tag](g.world, changes)
			registry.RemoveResource[Score](g.world)
			registry.RelationOf[Likes](g.world).Unlink(changes, stays)
			must(t, g.world.SetParent(changes, registry.Entity{}))
			born := g.spawn(4)
			reconnect(g)
			g.run(1)
			g.wantMirrored(stays, changes, born)
			slices.Sort(*log)
			wantLog(t, log, "add{4 0}", "remove{3 0}", "set{20 0}")
			wantEqual(t, "the client's own component", *registry.Get[Local](g.mirrored, stays), Local{5})
		})
	}
}

func TestPacketsOfAFormerConnectionAreIgnored(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	old := g.packets()
	g.deliver(old)
	g.mirror.Send(g.up.send)
	g.client.Close()
	g.client = g.server.Connect()
	registry.Set(g.world, e, Position{X: 2})
	g.run(2)
	g.deliver(old)
	g.wantMirrored(e)
}

func TestClientsFollowRewinds(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(2)
	snapshot := g.world.Snapshot(nil)
	var file bytes.Buffer
	must(t, save.Write(&file, g.world))
	g.run(2)
	log := hookLog[Position](g.mirrored)

	g.world.Destroy(a)
	c := g.spawn(3)
	g.run(1)
	g.wantMirrored(b, c)
	must(t, g.world.Restore(snapshot))
	g.run(1)
	g.wantMirrored(a, b)
	*log = nil
	must(t, save.ReadWith(&file, g.world, save.Replace()))
	g.run(1)
	wantLog(t, log)
	g.world.Reset()
	g.run(1)
	g.wantMirrored()
}

func TestNumbersPassEveryPowerOfTwo(t *testing.T) {
	for _, start := range []uint64{1<<7 - 20, 1<<16 - 20, 1<<31 - 20, 1<<32 - 20, 1 << 59} {
		g := newGame(t)
		g.client.Close()
		g.client = replicate.ConnectAt(g.server, start)
		g.down, g.up = link{loss: 0.3, jitter: 3}, link{loss: 0.3, jitter: 3}
		e := g.spawn(0)
		for range 60 {
			registry.Get[Position](g.world, e).X++
			g.run(1)
		}
		g.run(30)
		g.wantMirrored(e)
		if tick := g.mirror.ServerTick(); tick < start+80 {
			t.Errorf("from %d, the mirror is at tick %d", start, tick)
		}
	}
}

func TestALargeValueIsSplit(t *testing.T) {
	g := newGame(t)
	g.down, g.up = link{loss: 0.3, jitter: 2}, link{loss: 0.3}
	e, dice := g.spawn(0), rand.New(rand.NewPCG(1, 1))
	items := make([]uint16, 500_000)
	for i := range items {
		items[i] = uint16(dice.Uint32())
	}
	registry.Add(g.world, e, Bag{Items: items})
	for ticks := 0; !g.mirror.Has(e); ticks++ {
		wantEqual(t, "it has taken 100 ticks", ticks == 100, false)
		registry.Get[Position](g.world, e).X++
		g.run(1)
	}
	g.run(40)
	g.wantMirrored(e)
	if sent := g.client.Stats().Bytes; sent > 2_000_000 {
		t.Errorf("a megabyte took %d bytes", sent)
	}

	g.down, g.up = link{}, link{}
	items[10]++
	items[400_000]++
	g.run(1)
	g.wantMirrored(e)
	if sent := g.client.Stats().LastBytes; sent > 60 {
		t.Errorf("changing two elements took %d bytes", sent)
	}
}

func TestHooksSeeWholePackets(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(2)
	registry.Add(g.world, a, Bag{Owner: b})
	must(t, g.world.SetParent(a, b), registry.RelationOf[Likes](g.world).Link(b, a, Likes{3}))
	calls := 0
	registry.Type[Position](g.mirrored).OnAdd(func(registry.Entity, *Position) {
		calls++
		g.wantMirrored(a, b)
		wantError(t, g.mirror.Receive(nil), nil, "hook")
	})
	g.run(1)
	wantEqual(t, "hooks", calls, 2)
}

func TestChangeListsOnTheMirror(t *testing.T) {
	g := newGame(t)
	must(t, registry.Define[Position](g.mirrored, "Position", registry.Tracked()))
	a, b := g.spawn(1), g.spawn(2)
	registry.Add(g.world, b, Health{})
	s := system.NewScheduler(g.mirrored)
	var changed []registry.Entity
	must(t, s.Add(system.Spec{Name: "look", Run: func(f *system.Frame) error {
		changed = slices.Collect(system.Changed[Position](f))
		return nil
	}}))
	g.run(1)
	must(t, s.Update(0))
	registry.Get[Position](g.world, a).X++
	registry.Get[Health](g.world, b).HP++
	g.run(1)
	must(t, s.Update(0))
	wantEqual(t, "changed", fmt.Sprint(changed), fmt.Sprint([]registry.Entity{a}))
}

func TestBothEndsWorkInsideLoops(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(2)
	g.run(1)
	for range view.Of[Position](g.world).All() {
		for range view.Of[Position](g.mirrored).All() {
			g.world.Destroy(b)
			registry.Set(g.world, a, Tag{})
			registry.Discard[Position](g.world, a)
			b = g.spawn(3)
			g.run(1)
			g.wantMirrored(a, b)
		}
	}
	g.run(1)
	g.wantMirrored(a, b)
}

func TestAPanickingHookLosesNothing(t *testing.T) {
	g := newGame(t)
	a, b, c := g.spawn(1), g.spawn(2), g.spawn(3)
	registry.Add(g.world, a, Tag{})
	g.run(1)
	cancel := registry.Type[Tag](g.mirrored).OnRemove(func(registry.Entity, *Tag) { panic("oops") })
	registry.Remove[Tag](g.world, a)
	registry.Set(g.world, a, Position{X: 10})
	registry.Set(g.world, c, Position{X: 30})
	g.runToPanic()
	cancel()
	g.mirrored.Settle()
	g.run(1)
	g.wantMirrored(a, b, c)
}

func TestRequiredComponents(t *testing.T) {
	g := newGame(t)
	must(t, registry.Define[Position](g.mirrored, "Position", registry.Require[Local](), registry.Require[Tag]()))
	e := g.spawn(1)
	g.run(1)
	wantEqual(t, "it has what only the client requires", registry.Has[Local](g.mirrored, e), true)
	wantEqual(t, "it has what the server lacks", registry.Has[Tag](g.mirrored, e), false)
}

func TestAnEntityDestroyedOnTheMirrorReturnsWhenItChanges(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	registry.Add(g.world, e, Health{HP: 3})
	g.run(2)
	g.mirrored.Destroy(e)
	registry.Get[Position](g.world, e).X++
	g.run(1)
	g.wantMirrored(e)
}

func TestAnIDOfTheMirrorsOwnIsRefused(t *testing.T) {
	g := join(t, newWorld(t, registry.WithSeed(1)), newWorld(t, registry.WithSeed(1)), rules(), rules())
	own := g.mirrored.Create()
	g.run(1)
	wantEqual(t, "the same id", g.spawn(1), own)
	wantError(t, g.mirror.Receive(g.packets()[0]), registry.ErrExists, "seed")
	wantEqual(t, "its components", len(g.mirrored.TypesOf(own)), 0)
}

func TestClosingAMirror(t *testing.T) {
	g := newGame(t)
	g.spawn(1)
	registry.SetResource(g.world, Score{})
	own := g.mirrored.Create()
	g.run(1)
	log := hookLog[Position](g.mirrored)
	must(t, g.mirror.Close(), g.mirror.Close())
	wantLog(t, log, "remove{1 0}")
	wantEqual(t, "what is left", fmt.Sprint(g.mirrored.Len(), g.mirrored.Alive(own), registry.Resource[Score](g.mirrored)), "1 true <nil>")
	wantError(t, g.mirror.Receive(g.packets()[0]), replicate.ErrClosed)
}

func TestAnsweringFromInsideSend(t *testing.T) {
	g := newGame(t)
	var all []registry.Entity
	for tick := range 20 {
		for range 100 {
			all = append(all, g.spawn(float32(tick)))
		}
		g.world.Destroy(all[tick])
		must(t, g.server.Tick())
		g.client.Send(func(packet []byte) {
			must(t, g.mirror.Receive(packet))
			g.answer()
			wantError(t, g.server.Tick(), nil, "Send")
		})
		g.wantMirrored(all...)
	}
	g.spawn(1)
	must(t, g.server.Tick())
	g.client.Send(func([]byte) { g.client.Close() })
	wantError(t, g.client.Err(), replicate.ErrClosed)
}

func TestAnOwnerOnlyLinkChangesNoPacket(t *testing.T) {
	g := newGame(t, replicate.Relation[Likes](replicate.OwnerOnly()))
	a, b := g.spawn(1), g.spawn(1)
	g.show(a)
	g.run(5)
	idle := g.packets()
	g.deliver(idle)
	must(t, registry.RelationOf[Likes](g.world).Link(a, b, Likes{1}))
	wantEqual(t, "bytes", sizeOf(g.packets()), sizeOf(idle))
}

func TestAHubBeforeItsTargets(t *testing.T) {
	g := newGame(t)
	all := []registry.Entity{g.spawn(0)}
	for i := range 3000 {
		all = append(all, g.spawn(1))
		must(t, registry.RelationOf[Likes](g.world).Link(all[0], all[i+1], Likes{int32(i)}))
	}
	packets := g.packets()
	slices.Reverse(packets)
	g.deliver(append(packets[len(packets)-1:], packets...))
	g.wantMirrored(all...)
}

func TestIndexesAndDisabledOnTheMirror(t *testing.T) {
	g := newGame(t, replicate.Component[registry.Disabled]())
	byX := registry.NewIndex(g.mirrored, func(at *Position) float32 { return at.X })
	e := g.spawn(1)
	g.run(1)
	registry.Get[Position](g.world, e).X = 2
	registry.Add(g.world, e, registry.Disabled{})
	g.run(1)
	wantEqual(t, "the entity at 2", byX.First(2), e)
	wantEqual(t, "entities in a view", view.Of[Position](g.mirrored).Count(), 0)
}

func TestEntityMadeAnewBetweenTicksStays(t *testing.T) {
	g := newGame(t)
	g.up.delay = 2
	e, child := g.spawn(1), g.spawn(2)
	must(t, g.world.SetParent(child, e))
	g.run(1)
	registry.Add(g.mirrored, e, Local{})
	log, visible := hookLog[Position](g.mirrored), []registry.Entity{e, child}
	for i := range 12 {
		g.world.Destroy(e)
		if i%3 != 0 { // Another takes its slot.
			other := g.world.Create()
			registry.Add(g.world, other, Tag{})
			visible = append(visible, other)
		}
		must(t, g.world.CreateWithID(e), g.world.SetParent(child, e))
		registry.Add(g.world, e, Position{X: 1})
		if i >= 6 {
			g.show(visible...)
		}
		g.run(1)
		g.wantMirrored(visible...)
	}
	wantLog(t, log)
	wantEqual(t, "it has the client's component", registry.Has[Local](g.mirrored, e), true)
}
