package cluster_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

type gift struct {
	Coins int
	Thank entity // It is sent one coin in return.
	Pad   []byte
}

// post is a resource with no name, which no checkpoint has.
type post struct{ gifts *cluster.Messages[gift] }

func gifts(w *registry.World) *cluster.Messages[gift] { return registry.Resource[post](w).gifts }

func withGifts(r *rig) (undelivered *collected[error]) {
	undelivered = new(collected[error])
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		w := s.World()
		receive := func(to entity, g gift) {
			if registry.Get[wallet](w, to).Coins += g.Coins; !g.Thank.IsZero() {
				_ = gifts(w).Send(g.Thank, gift{Coins: 1})
			}
		}
		if z.Name() == "deaf" {
			receive = nil
		}
		registry.SetResource(w, post{cluster.NewMessages(z, "Gift", receive)})
		gifts(w).OnUndelivered(func(_ entity, g gift, err error) { undelivered.add(fmt.Errorf("%d: %w", g.Coins, err)) })
		return nil
	}
	return undelivered
}

func (r *rig) give(from string, to entity, g gift) {
	r.Helper()
	r.in(from, func(_ *cluster.Zone, w *registry.World) error { return gifts(w).Send(to, g) })
}

// settle waits until a later message has come, and returns the coins without that one's.
func (r *rig) settle(from, zone string, e entity) int {
	r.Helper()
	const marker = 1 << 20
	r.give(from, e, gift{Coins: marker})
	r.wait("a last message", func() bool { return r.coins(zone, e) >= marker })
	for _, zone := range r.config.Zones {
		r.until(zone, "rest", func(z *cluster.Zone) bool { return z.Stats().WaitingMessages+z.Stats().QueuedBytes == 0 })
	}
	return r.coins(zone, e) - marker
}

func TestMessagesFollowAMovingEntity(t *testing.T) {
	t.Parallel()
	zones := []string{"a", "b", "c", "d"}
	r := newRig(t, zones...)
	undelivered := withGifts(r)
	r.start()
	r.start()
	hero, sent := r.spawn("a", 0)[0], 0
	for step := range 30 {
		at, next := zones[step%3], zones[(step+1)%3]
		r.until(at, "the hero", func(z *cluster.Zone) bool { return z.IsLocal(hero) })
		r.in(at, func(z *cluster.Zone, w *registry.World) error {
			return errors.Join(gifts(w).Send(hero, gift{Coins: 1}), z.Handover(hero, next))
		})
		r.give(zones[step%4], hero, gift{Coins: 1})
		sent += 2
	}
	r.wait("all the messages", func() bool { return r.coins("a", hero) >= sent })
	if got := r.settle("d", "a", hero); got != sent || undelivered.len() > 0 {
		t.Errorf("%d of %d came, and these came back: %v", got, sent, undelivered.all())
	}
}

func TestAMessageCountsOnceAcrossACrash(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b", "c")
	withGifts(r)
	r.start()
	giver, stays, leaves := r.spawn("a", 0)[0], r.spawn("b", 0)[0], r.spawn("b", 0)[0]
	r.checkpoint("a")
	r.checkpoint("b")
	r.give("a", stays, gift{Coins: 10, Thank: giver})
	r.give("a", leaves, gift{Coins: 20, Thank: giver})
	r.wait("both thanks", func() bool { return r.coins("a", giver) == 2 })
	r.move(leaves, "b", "c")
	r.restart()
	r.restart()
	r.wait("both thanks", func() bool { return r.coins("a", giver) >= 2 })
	if a, b, c := r.settle("b", "a", giver), r.settle("a", "b", stays), r.settle("b", "c", leaves); a != 2 || b != 10 || c != 20 {
		t.Errorf("the coins are %d, %d and %d", a, b, c)
	}
}

func TestAMessageWaitsForAZoneThatIsDown(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	undelivered := withGifts(r)
	w := r.start()
	hero := r.spawn("b", 0)[0]
	r.check(w.Stop(t.Context()))
	r.config.Setup = func(z *cluster.Zone) (*system.Scheduler, error) {
		if z.Name() == "b" {
			return nil, errors.New("not here")
		}
		return r.setUp(z)
	}
	r.start()
	r.give("a", hero, gift{Coins: 3})
	r.until("a", "a waiting message", func(z *cluster.Zone) bool { return z.Stats().WaitingMessages == 1 })
	r.wait("a lease time", func() bool { return r.countReports("not here") >= 2 })
	r.checkpoint("a")
	r.checkpoint("a")
	r.crash()
	r.config.Setup = r.setUp
	r.start()
	if got := r.settle("a", "b", hero); got != 3 || undelivered.len() > 0 {
		t.Errorf("%d coins came, and these came back: %v", got, undelivered.all())
	}
}

func TestAZoneThatOnlyOthersListIsWaitedForUntilItIsRetired(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.config.Lease = time.Second
	undelivered := withGifts(r)
	w := r.start()
	hero := r.spawn("b", 0)[0]
	r.check(w.Stop(t.Context()))
	r.config.Zones = []string{"a"}
	r.start()
	r.give("a", hero, gift{})
	r.wait("a complaint", func() bool { return r.countReports(`such as ["b"]`) > 0 })
	if undelivered.len() > 0 {
		t.Fatal(undelivered.all())
	}
	r.config.Retired = []string{"b"}
	r.restart()
	r.wait("its return", func() bool { return undelivered.len() > 0 })
	wantError(t, undelivered.all()[0], cluster.ErrNoEntity)
}

func TestMessagesThatCannotBeDelivered(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b", "deaf")
	undelivered := withGifts(r)
	r.start()
	dead, deaf, item := r.spawn("a", 0)[0], r.spawn("deaf", 0)[0], r.spawn("b", 1)
	r.move(dead, "a", "b")
	r.in("b", func(_ *cluster.Zone, w *registry.World) error { w.Destroy(dead); return nil })
	for i, c := range []struct {
		to    entity
		cause error
	}{{registry.FromUUID(uuid.New()), cluster.ErrNoEntity}, {dead, cluster.ErrNoEntity}, {deaf, save.ErrUnknownType}} {
		r.give("a", c.to, gift{Coins: i})
		r.wait("its return", func() bool { return undelivered.len() > i })
		wantError(t, undelivered.all()[i], c.cause)
	}
	r.in("a", func(_ *cluster.Zone, w *registry.World) error {
		wantError(t, gifts(w).Send(entity{}, gift{}), cluster.ErrNoEntity)
		wantError(t, gifts(w).Send(deaf, gift{Pad: make([]byte, 1<<20)}), cluster.ErrTooLarge)
		return nil
	})

	r.give("a", item[1], gift{}) // It has no wallet, so the function panics.
	_ = r.reported(cluster.ErrBadMessage)
	_, log, _ := r.operator()
	r.wait("it to be set aside", func() bool { return r.messagesOn(log, "muster.world.log.aside.b") == 1 })
	if got := r.settle("a", "b", item[0]); got != 0 || undelivered.len() != 3 {
		t.Errorf("%d coins came, and these came back: %v", got, undelivered.all())
	}
}

func TestABadTypeOfMessageKeepsTheZoneFromStarting(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	r.install = func(z *cluster.Zone, _ *system.Scheduler) error {
		cluster.NewMessages[struct{ F func() }](z, "Call", nil)
		cluster.NewMessages[gift](z, "Call", nil)
		return nil
	}
	r.start()
	_ = r.reported(save.ErrUnsupported, registry.ErrExists)
}
