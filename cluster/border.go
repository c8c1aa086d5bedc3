package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/view"
)

// Remote is the component of an entity that is a mirror of another zone's. What systems do to its
// replicated components is undone after each Update, and no checkpoint has it. Systems that act
// for an entity should leave these out, with view.Without. Never add or remove it.
type Remote struct {
	// Zone is the neighbour that shows it.
	Zone string
}

// Pinned is the component of an entity that belongs to its zone, such as the ground, of which each
// zone has its own. A Grid does not hand it over, and no neighbour is shown it or its descendants.
type Pinned struct{}

// SetBorders says, in Setup, what the zone shows to its neighbours. Each of them must name this zone
// in turn, and then each has a mirror of what the other shows. The rules are those of package
// replicate, of which only components and relations count.
//
// At the end of each frame, the zone calls visible for each neighbour. It adds the ancestors of
// what that yields, and leaves out what is Remote or Pinned. [Grid.Install] calls SetBorders for you.
func (z *Zone) SetBorders(neighbours []string, visible func(neighbour string) iter.Seq[registry.Entity], rules ...replicate.Rule) error {
	b := &z.borders
	switch {
	case z.world != nil:
		return failed("SetBorders", errAfterSetup)
	case b.visible != nil:
		return failed("SetBorders", errors.New("the zone has borders already"))
	case visible == nil:
		return failed("SetBorders", errors.New("the function is nil"))
	}
	for i, name := range neighbours {
		if err := z.worker.config.checkZone(name); err != nil {
			return failed("SetBorders", err)
		} else if name == z.name || slices.Contains(neighbours[:i], name) {
			return failed("SetBorders", fmt.Errorf("%q is this zone, or is named twice", name))
		}
	}
	b.visible, b.rules = visible, slices.Clone(rules)
	for _, name := range neighbours {
		b.neighbours = append(b.neighbours, &neighbour{borders: b, name: name})
	}
	return nil
}

// borders is a zone's Server for its neighbours, and its Mirrors of them.
type borders struct {
	zone       *Zone
	visible    func(string) iter.Seq[registry.Entity]
	rules      []replicate.Rule
	server     *replicate.Server
	neighbours []*neighbour

	standIns map[registry.Entity]*standIn

	subscription *nats.Subscription
	in           chan []byte
	out          chan *nats.Msg
	bytes        uint64
	lastErr      string
}

// queuedTicks is how many ticks of each neighbour's packets may wait. Others are dropped, and
// replication makes up for them.
const queuedTicks = 8

func (b *borders) init(z *Zone) { b.zone, b.standIns = z, map[registry.Entity]*standIn{} }

func (b *borders) bind() (err error) {
	if len(b.neighbours) > 0 {
		b.server, err = replicate.NewServer(b.zone.world, b.rules...)
	}
	return err
}

func (b *borders) start(ctx context.Context, epoch uint64) (err error) {
	if b.server == nil {
		return nil
	}
	for _, n := range b.neighbours {
		n.own = borderSession{Epoch: epoch}
	}
	conn := b.zone.worker.conn
	b.in, b.out = make(chan []byte, queuedTicks*len(b.neighbours)), make(chan *nats.Msg, queuedTicks*len(b.neighbours))
	b.zone.tasks.Go(func() {
		for {
			select {
			case m := <-b.out:
				_ = conn.NATS.PublishMsg(m) // It is like any other loss.
			case <-ctx.Done():
				return
			}
		}
	})
	b.subscription, err = conn.NATS.Subscribe(conn.Subject(broker.Border, b.zone.name), func(m *nats.Msg) { broker.Offer(b.in, m.Data) })
	return err
}

func (b *borders) close() {
	if b.subscription != nil {
		_ = b.subscription.Unsubscribe() // It fails only if the connection has closed.
	}
}

func (b *borders) report(err error) { b.zone.reportIfNew(&b.lastErr, err) }

func (b *borders) find(name string) *neighbour {
	if i := slices.IndexFunc(b.neighbours, func(n *neighbour) bool { return n.name == name }); i >= 0 {
		return b.neighbours[i]
	}
	return nil
}

func (b *borders) receive() {
	if b.server == nil {
		return
	}
	b.report(b.zone.handovers.move(func() error {
		for count := len(b.in); count > 0; count-- {
			m, err := parseBorderMessage(<-b.in)
			if n := b.find(m.from); err != nil {
				b.report(fmt.Errorf("%w: at the border: %w", ErrBadMessage, err))
			} else if n != nil {
				n.receive(m)
			}
		}
		for _, n := range b.neighbours {
			n.dropIfSilent()
		}
		b.retireStandIns()
		return nil
	}))
	b.repair()
}

// repair undoes what the game has done to the mirrors, and shows those that were hidden.
func (b *borders) repair() {
	for _, n := range b.neighbours {
		if n.mirror != nil {
			b.report(b.zone.handovers.move(n.mirror.Repair))
		}
	}
}

func (b *borders) send() {
	if b.server == nil {
		return
	}
	b.report(b.server.Tick())
	for _, n := range b.neighbours {
		data := n.message()
		b.bytes += uint64(len(data))
		broker.Offer(b.out, &nats.Msg{Subject: b.zone.worker.conn.Subject(broker.Border, n.name), Data: data})
	}
}

// appendShown appends what the zone shows to a neighbour. Some may come twice.
func (b *borders) appendShown(list []registry.Entity, neighbour string) []registry.Entity {
	z, visible := b.zone, b.visible(neighbour)
	if visible == nil {
		return list
	}
	for e := range visible {
		for first := len(list); z.world.Alive(e) && (!z.remote.Has(e) || b.standIns[e] != nil); e = z.world.Parent(e) {
			if list = append(list, e); z.pinned.Has(e) {
				list = list[:first]
				break
			}
		}
	}
	return list
}

// inTheWayOf returns the mirrors that must go before some entities can be loaded: their own, and
// as many others as are needed to make room.
func (b *borders) inTheWayOf(entities []registry.Entity) (mirrors []registry.Entity) {
	z := b.zone
	for _, e := range entities {
		if delete(b.standIns, e); z.remote.Has(e) {
			mirrors = append(mirrors, e)
		}
	}
	short, all := len(entities)-len(mirrors)-z.world.Room(), view.Of[Remote](z.world, view.IncludeDisabled())
	if short <= 0 || all.Count()-len(mirrors) < short {
		return mirrors
	}
	for e := range all.Entities() {
		if mirrors = append(mirrors, e); len(mirrors) >= 2*len(entities) {
			break
		}
	}
	return mirrors
}
