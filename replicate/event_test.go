package replicate_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

func TestEventsThatPileUpCloseTheClient(t *testing.T) {
	g := newGame(t, replicate.Limits{MessageSize: 4096})
	heedless := g.another(replicate.Limits{MessageSize: 4096})
	for range 100 {
		must(t, replicate.Broadcast(g.server, Chat{strings.Repeat("a", 1000)}))
		if heedless.client.Err() == nil {
			heedless.run(1)
		}
	}
	wantError(t, g.client.Err(), registry.ErrFull, "events")
	wantError(t, heedless.client.Err(), registry.ErrFull, "events")
	if kept := len(slices.Collect(replicate.Events[Chat](heedless.mirror))); kept == 0 || kept > 9 {
		t.Errorf("the mirror has kept %d unread events of 1,000 bytes", kept)
	}
}

func TestABurstOfEventsIsNotDropped(t *testing.T) {
	g, read := newGame(t, replicate.Limits{MessageSize: 4096}), 0
	for i := range 1000 {
		must(t, replicate.SendEvent(g.client, Chat{fmt.Sprint(i)}))
	}
	for range 30 {
		g.run(1)
		for chat := range replicate.Events[Chat](g.mirror) {
			wantEqual(t, "the next event", chat.Text, fmt.Sprint(read))
			read++
		}
	}
	wantEqual(t, "events", read, 1000)
}

func TestShortEventsDoNotWaitOutALoss(t *testing.T) {
	g, late := newGame(t), 0
	g.down, g.up = link{delay: 3, loss: 0.1}, link{delay: 3, loss: 0.1}
	for tick := range 2000 {
		must(t, replicate.SendEvent(g.client, Chat{fmt.Sprint(tick)}))
		g.run(1)
		for chat := range replicate.Events[Chat](g.mirror) {
			if sent, _ := strconv.Atoi(chat.Text); tick-sent > 3+2 {
				late++
			}
		}
	}
	if late > 30 {
		t.Errorf("%d events of 2,000 came more than two ticks late", late)
	}
}

func TestUnreadEventsSpoilNoBaseline(t *testing.T) {
	backPressure(t, false)
	backPressure(t, true)
}

func backPressure(t *testing.T, existing bool) {
	g := newGame(t, replicate.Limits{MessageSize: 8192})
	e := g.world.Create()
	if existing {
		registry.Add(g.world, e, Bag{Label: "a"})
		registry.Add(g.world, e, Position{X: 1})
	}
	g.run(5)
	for range 16 {
		must(t, replicate.Broadcast(g.server, Chat{strings.Repeat("x", 900)}))
		g.run(1)
	}
	for range 4 {
		must(t, replicate.Broadcast(g.server, Chat{strings.Repeat("x", 900)}))
	}
	registry.Set(g.world, e, Bag{Label: strings.Repeat("b", 3000)})
	registry.Set(g.world, e, Position{X: 2})
	packets := g.packets()
	slices.Reverse(packets)
	g.deliver(packets)
	g.answer()
	registry.Get[Position](g.world, e).Y = 5
	g.run(3)
	for range 20 {
		for range replicate.Events[Chat](g.mirror) {
			continue
		}
		g.run(1)
	}
	g.wantMirrored(e)
}

func TestUnreadEventsHoldUpNoNewConnection(t *testing.T) {
	g := newGame(t, replicate.Limits{MessageSize: 8192})
	e := g.spawn(1)
	g.run(3)
	for range 25 {
		must(t, replicate.Broadcast(g.server, Chat{strings.Repeat("x", 900)}))
		g.run(1)
	}
	g.client.Close()
	g.mirror.Reconnect()
	g.client = g.server.Connect()
	registry.Get[Position](g.world, e).X = 2
	g.run(300)
	g.wantMirrored(e)
}

func TestUnreadEventsHoldUpNoInput(t *testing.T) {
	for n := 14; n < 20; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) { fullEvents(t, n) })
	}
}

func fullEvents(t *testing.T, n int) {
	g := newGame(t, replicate.Limits{MessageSize: 8192})
	g.spawn(1)
	g.run(3)
	for range n {
		must(t, replicate.Broadcast(g.server, Chat{strings.Repeat("x", 900)}))
		g.run(1)
	}
	must(t, replicate.Broadcast(g.server, Chat{"x"}))
	for i := range 600 {
		if err := replicate.SendInput(g.mirror, Move{}); err != nil {
			t.Fatal(i, g.mirror.ServerTick(), err)
		}
		countInputs(g.world)
		g.run(1)
	}
	wantEqual(t, "the tick", g.mirror.ServerTick(), g.server.Ticks())
}
