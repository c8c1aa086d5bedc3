package replicate

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate/internal/replica"
	"github.com/muster/muster/replicate/internal/stream"
	"github.com/muster/muster/replicate/internal/wire"
)

// A connection is a Mirror's end of one connection. It checks packets, and passes what
// they say to the scene, which changes the World afterwards.
type connection struct {
	mirror     *Mirror
	id, server uint32
	tick       uint64
	declared   bool
	receipts   wire.Receipts
	stream     stream.Receiver
	failure    error // The stream has had a message that could not be taken.

	// These are nil until the schema has come.
	schema  *wire.Schema
	readers []*reader
	store   *replica.Store
	// These overtook it.
	early      []earlyPacket
	earlyBytes int
}

type earlyPacket struct {
	wire.Moment
	body []byte
}

var errUnsentInput = wire.Damaged("it acknowledges input that was never sent")

func (c *connection) isReady() bool { return c.store != nil && c.store.HasFirstTick() }

// isReplacedBy reports whether an opening packet starts a connection that takes the place of c.
// Otherwise it was meant for another client.
func (c *connection) isReplacedBy(h wire.Header) bool {
	return h.Server == c.server && int32(h.Connection-c.id) > 0 && (h.LastClosed == c.id || h.Tick > c.tick+1)
}

func (c *connection) receive(h wire.Header, body []byte) error {
	m := c.mirror
	switch {
	case c.failure != nil:
		return c.failure
	case !c.receipts.Wants(h.Sequence):
		return nil
	case h.Input+h.Queued > m.inputs.ended:
		return errUnsentInput
	case h.Kind == wire.Segment:
		return c.receiveSegment(h, body)
	case c.store == nil:
		if cost := len(body) + 128; c.earlyBytes+cost <= m.rules.limits.streamMessage() {
			c.early, c.earlyBytes = append(c.early, earlyPacket{h.Moment, slices.Clone(body)}), c.earlyBytes+cost
			c.accept(h) // This is how the server learns that the schema was lost.
		}
		return nil
	}
	if err := c.takeRecords(h.Moment, body); err != nil {
		return err
	}
	c.accept(h)
	return nil
}

// accept notes a packet whose contents have been taken.
func (c *connection) accept(h wire.Header) {
	c.receipts.Add(h.Sequence)
	c.hear(h)
}

// hear notes what a header says of the server.
func (c *connection) hear(h wire.Header) {
	in := &c.mirror.inputs
	c.tick, c.declared = max(c.tick, h.Tick), c.declared || h.Declared
	in.acted, in.received = max(in.acted, h.Input), max(in.received, h.Input+h.Queued)
}

// receiveSegment takes every message that a segment completes, since the server counts on all
// that is acknowledged. While too many events are unread, it leaves the segment to come again.
func (c *connection) receiveSegment(h wire.Header, body []byte) error {
	r, limit := wire.NewReader(body), c.mirror.rules.limits.streamMessage()
	start := r.Number()
	if c.store != nil && c.mirror.events.areFull() || !c.stream.Add(start, r.Rest(), 2*limit) {
		c.hear(h)
		return nil
	}
	for c.accept(h); c.failure == nil; {
		var message []byte
		if message, c.failure = c.stream.Next(limit); message == nil {
			break
		}
		c.failure = c.takeMessage(message)
	}
	return c.failure
}

func (c *connection) takeMessage(message []byte) error {
	r := wire.NewReader(message)
	kind := r.Number()
	if (kind == wire.Hello) != (c.store == nil) {
		return wire.Damaged("the list of types does not come first, and once")
	}
	switch kind {
	case wire.Hello:
		return c.takeSchema(r.Rest())
	case wire.FirstAliases:
		n := r.Number()
		return cmp.Or(r.End(), c.store.Expect(n))
	case wire.LargeRecords:
		moment := wire.Moment{Tick: r.Number(), Input: r.Number()}
		if moment.Input > c.mirror.inputs.ended {
			return errUnsentInput
		}
		return c.takeRecords(moment, r.Rest())
	case wire.Event:
		column := r.Number()
		err := cmp.Or(r.Err(), checkEvent(c.readers, column, r.Rest()))
		if err == nil {
			c.mirror.events.push(c.readers[column], r.Rest())
		}
		return err
	}
	return wire.Damaged("it has a message of kind %d", kind)
}

// takeSchema also takes the packets that were waiting for it.
func (c *connection) takeSchema(data []byte) (err error) {
	m := c.mirror
	warn := func(b *binding, message, field string) {
		slog.Warn("replicate: reading the server's types as those of a save: "+message, "type", b.name, "field", field)
	}
	c.schema, c.readers, err = m.rules.match(data, warn, wire.Component, wire.Relation, wire.Resource, wire.Parent, wire.EventUse)
	if err == nil {
		c.store = replica.New(c.schema, m.rules.limits.Entities, m.rules.limits.MessageSize, c.checkValue)
		m.scene.connect(c.schema, c.readers)
	}
	for i := 0; i < len(c.early) && err == nil; i++ {
		err = c.takeRecords(c.early[i].Moment, c.early[i].body)
	}
	c.early = nil
	return err
}

func (c *connection) checkValue(column int, value []byte) error {
	switch r := c.readers[column]; {
	case !r.canFail():
	case r.use == wire.Relation:
		for _, link := range c.schema.Columns[column].Links(value) {
			if err := r.check(link); err != nil {
				return err
			}
		}
	default:
		return r.check(value)
	}
	return nil
}

// takeRecords takes all of a body, or none.
func (c *connection) takeRecords(moment wire.Moment, body []byte) error {
	growth, err := c.store.Stage(moment, body)
	if err != nil {
		return err
	}
	for _, e := range c.store.Events {
		if err := checkEvent(c.readers, e.Column, e.Value); err != nil {
			return err
		}
	}
	if err := c.checkFit(growth); err != nil {
		return err
	}
	c.store.Commit()
	for _, e := range c.store.Events {
		c.mirror.events.push(c.readers[e.Column], e.Value)
	}
	for i := range c.store.Changes {
		c.mirror.scene.note(&c.store.Changes[i])
	}
	return nil
}

// checkFit returns an error unless the World can take the staged entities, which are more by growth.
func (c *connection) checkFit(growth int) error {
	scene, w := &c.mirror.scene, c.mirror.rules.world
	if scene.guest != nil {
		return nil // It hides those that do not fit.
	}
	for i := range c.store.Changes {
		switch change := &c.store.Changes[i]; {
		case change.Removed || change.WasLive || change.Alias == 0 || w.Slot(change.ID) == 0:
		case scene.byID[change.ID] != nil || c.mirror.rewinds.loaded:
			growth--
		default:
			return fmt.Errorf("%w: the server sends the entity %v, and the World has one of its own with that id; "+
				"the two Worlds must not share a seed or a save", registry.ErrExists, change.ID)
		}
	}
	if growth > w.Room() && growth > w.Room()+scene.spareRoom() {
		return fmt.Errorf("%w: the server shows more entities than the World's WithMaxEntities allows", registry.ErrFull)
	}
	return nil
}
