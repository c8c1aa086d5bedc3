package replicate_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/internal/wire"
	"github.com/muster/muster/system"
)

func TestInputsComeOnceAndInOrder(t *testing.T) {
	g := newGame(t)
	g.down, g.up = link{loss: 0.3, repeat: 0.3, jitter: 5}, link{loss: 0.5, repeat: 0.3, jitter: 9}
	avatar := g.spawn(0)
	g.client.SetAvatar(avatar)
	g.run(20)
	var sent, heard []string
	for tick := range 400 {
		for i := 0; tick < 300 && i < 1+tick%3; i++ {
			text := fmt.Sprint(tick+1, strings.Repeat(".", 100*i))
			sent = append(sent, text)
			must(t, replicate.SendInput(g.mirror, Chat{text}))
		}
		for range 2 { // A second step in one tick finds none.
			for from, chat := range replicate.Inputs[Chat](g.world) {
				heard = append(heard, chat.Text)
				wantEqual(t, "its origin", fmt.Sprint(from.Client == g.client, from.Avatar, from.Tick), fmt.Sprint(true, avatar, " ", strings.TrimRight(chat.Text, ".")))
			}
		}
		g.run(1)
	}
	wantEqual(t, "all came, in order", slices.Equal(heard, sent), true)
}

func countInputs(w *registry.World) (n int) {
	for range replicate.Inputs[Move](w) {
		n++
	}
	return n
}

func TestAFastClientGainsLittle(t *testing.T) {
	g := newGame(t)
	g.run(2)
	acted, refused := 0, 0
	for range 1000 {
		for range 10 {
			if err := replicate.SendInput(g.mirror, Move{}); err != nil {
				wantError(t, err, registry.ErrFull, "128")
				refused++
			}
			g.answer()
		}
		n := countInputs(g.world)
		wantEqual(t, "more than CatchUpTicks", n > 4, false)
		acted += n
		g.run(1)
	}
	if acted < 1000 || acted > 1000+1000/64+128 || refused == 0 {
		t.Errorf("in 1,000 ticks the server acted on %d ticks of input, and %d were refused", acted, refused)
	}
}

func TestInputCatchesUpAfterAStall(t *testing.T) {
	g := newGame(t)
	g.run(2)
	for tick := range 200 {
		g.up.loss = 0
		if tick < 60 {
			g.up.loss = 1
		}
		must(t, replicate.SendInput(g.mirror, Move{}))
		countInputs(g.world)
		g.run(1)
	}
	wantEqual(t, "ticks of input that wait", g.client.Stats().Inputs, 1)
}

func TestUnreadInputsAreKeptForAWhile(t *testing.T) {
	g := newGame(t)
	g.run(2)
	for _, ticks := range []int{50, 500} {
		for range ticks {
			must(t, replicate.SendInput(g.mirror, Move{}))
			g.run(1)
		}
		if n := countInputs(g.world); n < min(ticks, 128) || n > min(ticks, 131) {
			t.Errorf("after %d ticks there are %d", ticks, n)
		}
	}
}

func TestBadInputs(t *testing.T) {
	g := newGame(t)
	g.run(2)
	wantError(t, replicate.SendInput(g.mirror, Move{DY: float32(math.NaN())}), nil, "NaN")
	wantError(t, replicate.SendInput(g.mirror, Spark{}), registry.ErrMissing, "Spark")
	wantError(t, replicate.SendEvent(g.client, Move{}), registry.ErrMissing, "Move")

	var reply []byte
	g.mirror.Send(func(packet []byte) { reply = slices.Clone(packet) })
	with := func(frames ...byte) []byte {
		return resealed(reply, func(p []byte) []byte { return append(p, frames...) })
	}
	good := []byte{10, 0, 8, 0, 0, 0, 0, 0, 0, 0, 0}
	for words, frames := range map[string][]byte{
		"NaN":           {10, 0, 8, 0, 0, 0, 0, 0, 0, 0x80, 0x7f},
		"malformed":     {9, 0, 7, 0, 0, 0, 0, 0, 0, 0},
		"PerTick":       slices.Concat([]byte{20}, good[1:], good[1:]),
		"no known type": {2, 9, 0},
		"ends early":    {0xff, 0xff, 0xff, 0xff, 0x0f},
		"128 ticks":     make([]byte, wire.Window),
	} {
		wantError(t, g.client.Receive(with(slices.Concat([]byte{1}, good, frames)...)), nil, words)
	}
	wantEqual(t, "inputs of the bad packets", g.client.Stats().Inputs, 0)
	must(t, g.client.Receive(with(append([]byte{1}, good...)...)))
	wantEqual(t, "inputs of the good one", countInputs(g.world), 1)

	must(t, replicate.SendInput(g.mirror, Move{}))
	wantError(t, replicate.SendInput(g.mirror, Move{}), registry.ErrFull, "Move", "PerTick")

	defer func() { wantError(t, recover().(error), registry.ErrMissing, "Spark") }()
	for range replicate.Inputs[Spark](g.world) {
		t.Error("an undeclared input came")
	}
}

func TestInputBeforeAConnection(t *testing.T) {
	for _, predicts := range []bool{false, true} {
		g, want := newGame(t), 100
		for range 100 {
			if must(t, replicate.SendInput(g.mirror, Move{})); predicts {
				must(t, g.mirror.Predict(func() error { return errors.New("it has run") }))
				want = 0
			}
			g.answer()
		}
		g.run(100)
		wantEqual(t, "inputs", countInputs(g.world), want)
	}
}

func TestInputTypesMatchByName(t *testing.T) {
	connect := func(server, mirror replicate.Rule) (*game, error) {
		g := join(t, registry.NewWorld(), registry.NewWorld(), []replicate.Rule{server}, []replicate.Rule{mirror})
		g.deliver(g.packets())
		var first error
		g.mirror.Send(func(packet []byte) {
			if first == nil {
				first = g.client.Receive(packet)
			}
		})
		return g, first
	}
	type older struct {
		Jump bool
		DY   int8
	}
	g, err := connect(replicate.Input[Move]("Move"), replicate.Input[older]("Move"))
	must(t, err, replicate.SendInput(g.mirror, older{true, -3}))
	g.answer()
	var got []Move
	for _, move := range replicate.Inputs[Move](g.world) {
		got = append(got, move)
	}
	wantEqual(t, "the inputs", fmt.Sprint(got), "[{0 -3}]")

	_, err = connect(replicate.Input[Move]("Move"), replicate.Input[Move]("Cheat"))
	wantError(t, err, replicate.ErrIncompatible, `input "Cheat"`)

	g, err = connect(replicate.Input[fragile]("Move"), replicate.Input[fragile]("Move"))
	must(t, err, replicate.SendInput(g.mirror, fragile{13}))
	g.mirror.Send(func(packet []byte) { err = g.client.Receive(packet) })
	wantError(t, err, replicate.ErrDamaged, "unlucky")
}

func TestSystemsReadInputsSideBySide(t *testing.T) {
	g := newGame(t)
	s := system.NewScheduler(g.world, system.WithWorkers(2))
	var moves, chats atomic.Int32
	reads := []registry.TypeID{registry.Type[Position](g.world).ID()}
	must(t,
		s.Add(system.Spec{Name: "move", Reads: reads, Run: func(f *system.Frame) error {
			moves.Add(int32(countInputs(f.World)))
			return nil
		}}),
		s.Add(system.Spec{Name: "chat", Reads: reads, Run: func(f *system.Frame) error {
			for range replicate.Inputs[Chat](f.World) {
				chats.Add(1)
			}
			return nil
		}}),
		s.Add(system.Spec{Name: "replicate", Run: func(*system.Frame) error { return g.server.Tick() }}),
	)
	g.run(2)
	for range 50 {
		must(t, replicate.SendInput(g.mirror, Move{}), replicate.SendInput(g.mirror, Chat{}))
		g.exchange()
		must(t, s.Update(0))
	}
	wantEqual(t, "inputs", fmt.Sprint(moves.Load(), chats.Load()), "50 50")
}
