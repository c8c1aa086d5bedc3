package replicate_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/save"
)

func TestAMirrorThatIsResetFillsAgain(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	g.run(3)
	g.mirrored.Reset()
	g.run(1)
	g.wantMirrored(e)
}

func TestAMirrorThatIsRestoredCatchesUp(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	registry.Add(g.world, e, Health{HP: 1})
	g.run(3)
	registry.Add(g.world, e, Tag{})
	g.run(1)
	s := g.mirrored.Snapshot(nil)
	registry.Remove[Tag](g.world, e)
	registry.Get[Position](g.world, e).X = 2
	g.run(3)
	must(t, g.mirrored.Restore(s))
	registry.Get[Health](g.world, e).HP = 3
	g.run(1)
	g.wantMirrored(e)
}

func TestAnEntityThatARestoreBringsBack(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(2)
	g.run(3)
	s := g.mirrored.Snapshot(nil)
	g.show(a)
	g.run(3)
	must(t, g.mirrored.Restore(s))
	g.run(1)
	g.wantMirrored(a)
	must(t, g.mirrored.Restore(s))
	g.show(a, b)
	g.run(1)
	g.wantMirrored(a, b)
}

// runToPanic runs a tick in which a hook panics.
func (g *game) runToPanic() {
	defer func() { wantEqual[any](g, "the panic", recover(), "oops") }()
	g.run(1)
}

func TestAPanicLosesNoOtherHook(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(1)
	registry.Add(g.world, b, Tag{})
	g.run(3)
	log, once := hookLog[Health](g.mirrored), true
	registry.Type[Tag](g.mirrored).OnRemove(func(registry.Entity, *Tag) {
		if once {
			once = false
			panic("oops")
		}
	})
	registry.Add(g.world, a, Health{HP: 1})
	registry.Remove[Tag](g.world, b)
	g.runToPanic()
	g.run(10)
	g.wantMirrored(a, b)
	wantLog(t, log, "add{1 0}")
}

func TestAPanicLosesNoLink(t *testing.T) {
	g := newGame(t)
	a, b, c := g.spawn(1), g.spawn(1), g.spawn(1)
	likes := registry.RelationOf[Likes](g.world)
	must(t, likes.Link(a, b, Likes{1}))
	g.run(3)
	once := true
	registry.RelationOf[Likes](g.mirrored).OnUnlink(func(_, _ registry.Entity, _ *Likes) {
		if once {
			once = false
			panic("oops")
		}
	})
	likes.Unlink(a, b)
	must(t, likes.Link(a, c, Likes{1}))
	g.runToPanic()
	g.run(1)
	g.wantMirrored(a, b, c)
}

func TestReconnectingWithLittleRoom(t *testing.T) {
	g := join(t, newWorld(t), newWorld(t, registry.WithMaxEntities(300)), rules(), rules())
	var before, after []registry.Entity
	for range 200 {
		before, after = append(before, g.spawn(1)), append(after, g.spawn(2))
	}
	g.show(before...)
	g.run(3)
	g.client.Close()
	g.client = g.server.Connect()
	g.show(after...)
	g.run(1)
	g.wantMirrored(after...)
}

func TestAnotherClientsFirstPacketsAreForeign(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	g.run(3)
	other := g.another()
	must(t, g.server.Tick())
	other.client.Send(func(packet []byte) { wantError(t, g.mirror.Receive(packet), replicate.ErrForeign) })
	g.mirror.Send(func(packet []byte) { wantError(t, other.client.Receive(packet), replicate.ErrForeign) })
	registry.Get[Position](g.world, e).X = 2
	g.run(1)
	g.wantMirrored(e)

	// Once its own connection has missed a tick, the mirror takes a later one for its successor.
	g.client = g.server.Connect()
	must(t, g.server.Tick())
	registry.Get[Position](g.world, e).X = 3
	g.run(1)
	g.wantMirrored(e)
}

// The link loses nothing, and takes over 128 ticks to carry the first view.
func TestASlowLinkCatchesUp(t *testing.T) {
	const bytesPerTick, buffer = 300, 1 << 18
	g := newGame(t)
	var all []registry.Entity
	for i := range 8000 {
		all = append(all, g.spawn(float32(i)))
	}
	var pipe [][]byte
	queued, credit := 0, 0
	for range 2500 {
		if must(t, g.server.Tick()); queued < buffer {
			g.client.Send(func(packet []byte) { pipe, queued = append(pipe, slices.Clone(packet)), queued+len(packet) })
		}
		for credit = min(credit, 1200) + bytesPerTick; len(pipe) > 0 && len(pipe[0]) <= credit; pipe = pipe[1:] {
			credit, queued = credit-len(pipe[0]), queued-len(pipe[0])
			must(t, g.mirror.Receive(pipe[0]))
		}
		g.answer()
	}
	wantEqual(t, "bytes in the link", queued, 0)
	registry.Get[Position](g.world, all[0]).Y = 7
	g.run(1)
	g.wantMirrored(all...)
}

func TestClosingAServer(t *testing.T) {
	g := newGame(t)
	g.run(2)
	must(t, replicate.SendInput(g.mirror, Move{}))
	g.run(2)
	g.server.Close()
	g.server.Close()
	wantError(t, g.client.Err(), replicate.ErrClosed)
	wantError(t, g.server.Connect().Err(), replicate.ErrClosed)
	wantError(t, g.server.Tick(), replicate.ErrClosed)
	wantEqual(t, "inputs", countInputs(g.world), 0)
}

func TestARestoreLeavesTheClientsOwn(t *testing.T) {
	g := newGame(t)
	e := g.spawn(1)
	g.run(3)
	local := g.mirrored.Create()
	registry.Add(g.mirrored, e, Tag{})
	registry.SetResource(g.mirrored, Score{Points: 3})
	must(t, g.mirrored.SetParent(e, local))
	registry.Get[Position](g.world, e).X = 2
	g.run(3)
	state := func() [3]bool {
		return [3]bool{registry.Get[Tag](g.mirrored, e) != nil, registry.Resource[Score](g.mirrored) != nil, g.mirrored.Parent(e) == local}
	}
	wantEqual(t, "before", state(), [3]bool{true, true, true})
	must(t, g.mirrored.Restore(g.mirrored.Snapshot(nil)))
	g.run(1)
	wantEqual(t, "tag, resource, parent", state(), [3]bool{true, true, true})
}

func TestALoadedEntityIsTakenOver(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(2)
	g.run(3)
	var file bytes.Buffer
	must(t, save.Write(&file, g.mirrored))
	g.show(a)
	g.run(3)
	must(t, save.ReadWith(&file, g.mirrored, save.Replace()))
	g.run(3)
	g.show(a, b)
	g.run(3)
	g.wantMirrored(a, b)
}

func TestARestoreFromBeforeANewMirror(t *testing.T) {
	g := newGame(t)
	a, b := g.spawn(1), g.spawn(2)
	g.run(3)
	s := g.mirrored.Snapshot(nil)
	g.client.Close()
	var err error
	g.mirror, err = replicate.NewMirror(g.mirrored, rules()...)
	must(t, err)
	g.client = g.server.Connect()
	g.show(a)
	g.run(3)
	g.wantMirrored(a)
	must(t, g.mirrored.Restore(s))
	g.run(3)
	g.wantMirrored(a)
	g.show(a, b)
	g.run(3)
	g.wantMirrored(a, b)
}
