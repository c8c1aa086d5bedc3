package replicate

import (
	"fmt"
	"iter"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate/internal/sender"
	"github.com/muster/muster/replicate/internal/wire"
)

// A Client is a Server's end of one connection. Make one with [Server.Connect].
type Client struct {
	server     *Server
	connection uint32
	lastClosed uint32
	sender     *sender.Sender
	inputs     clientInputs
	err        error
	addVisible func(registry.Entity) bool // It is kept, since making one allocates.

	sent, heard uint64 // These are the ticks of its last Send and its last good packet.
	answered    bool
	spans       []wire.Span
	deferred    []acknowledgement // These came while it was sending.
}

type acknowledgement struct {
	spans  []wire.Span
	offset uint64
}

func newClient(s *Server, connection uint32) *Client {
	c := &Client{server: s, connection: connection, lastClosed: s.lastClosed, sender: sender.New(s.shared, 0), heard: s.table.Tick}
	c.inputs.credit = wire.Window
	c.addVisible = func(e registry.Entity) bool {
		c.sender.Visible = append(c.sender.Visible, core.ID(e))
		return true
	}
	return c
}

// A ClientOption configures a new Client.
type ClientOption func(*Client)

// WithBudget is [Client.SetBudget] from the start.
func WithBudget(bytes int) ClientOption { return func(c *Client) { c.SetBudget(bytes) } }

// minBudget leaves room for the stream and for a record, each in a packet of its own.
const minBudget = 128

// SetBudget bounds the bytes of all the packets of one Send. What does not fit waits, and the
// longer it waits the sooner it goes. Zero means no bound. It panics for any other number below 128.
func (c *Client) SetBudget(bytes int) {
	if bytes != 0 && bytes < minBudget {
		panic(fmt.Errorf("replicate: a budget of %d bytes is less than the least, %d", bytes, minBudget))
	}
	c.sender.Budget = bytes
}

// SetPriority says how urgent each entity is, where the budget does not cover them all. One
// of priority 2 is sent about twice as often as one of 1, which is the default. Priorities
// count as from 0.001 to 1,000, and the avatar's as 100 times what is given.
// Send calls the function, which must change nothing. Nil brings back the default.
func (c *Client) SetPriority(priority func(registry.Entity) float32) {
	c.sender.Priority = nil
	if priority != nil {
		c.sender.Priority = func(id core.ID) float32 { return priority(registry.Entity(id)) }
	}
}

// SetVisible says which entities the client may see, until it is called again. It reads
// them at once. Those that are dead, or have no replicated component, count from when they
// have one. Nil means everything.
func (c *Client) SetVisible(entities iter.Seq[registry.Entity]) {
	w := &c.sender.Wishes
	if w.Visible, w.Everything = w.Visible[:0], entities == nil; entities != nil {
		entities(c.addVisible)
	}
}

// Own makes an entity the client's own: it is sent the components that are [OwnerOnly], and
// can predict those that are [Predicted]. It still sees the entity only if that is visible.
// Several clients may own one entity. Ownership is forgotten 128 ticks after its death.
func (c *Client) Own(e registry.Entity) {
	if c.sender.Owned == nil {
		c.sender.Owned = map[core.ID]uint64{}
	}
	c.sender.Owned[core.ID(e)] = c.server.table.Tick
}

// Disown undoes Own, and SetAvatar for that entity.
func (c *Client) Disown(e registry.Entity) {
	if delete(c.sender.Owned, core.ID(e)); c.Avatar() == e {
		c.sender.Avatar = core.ID{}
	}
}

// Owns reports whether e is the client's avatar, or was given to Own.
func (c *Client) Owns(e registry.Entity) bool {
	_, owned := c.sender.Owned[core.ID(e)]
	return !e.IsZero() && (owned || e == c.Avatar())
}

// Owned yields the entities that were given to Own, in no particular order. Some may be dead.
func (c *Client) Owned() iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) {
		for id := range c.sender.Owned {
			if !yield(registry.Entity(id)) {
				return
			}
		}
	}
}

// SetAvatar says which entity the client's inputs steer, or with the zero Entity that none
// does. The client owns it for as long as it is the avatar.
func (c *Client) SetAvatar(e registry.Entity) { c.sender.Avatar = core.ID(e) }

// Avatar returns what SetAvatar was given, also after the Client has closed.
func (c *Client) Avatar() registry.Entity { return registry.Entity(c.sender.Avatar) }

// Send gives emit the packets of the latest tick, each good only during the call. There is
// always one, so that losses come to light. A second Send in one tick gives none.
//
// It may be left out for any tick, such as while the connection is congested. The next then
// covers all that has changed. It panics inside another Send.
func (c *Client) Send(emit func(packet []byte)) {
	s := c.server
	if s.sending != nil {
		panic(failed("Send", errSending))
	}
	if c.err != nil || c.sent == s.table.Tick {
		return
	}
	s.sending, c.sent = c, s.table.Tick
	defer c.endSend()
	c.sender.Send(wire.Header{
		Connection: c.connection, Opening: !c.answered, Server: s.id, LastClosed: c.lastClosed, Declared: c.inputs.declared,
		Moment: wire.Moment{Tick: c.sent, Input: c.inputs.acted}, Queued: c.inputs.received() - c.inputs.acted,
	}, emit)
}

func (c *Client) endSend() {
	c.server.sending = nil
	for _, a := range c.deferred {
		c.sender.Acknowledge(a.spans, a.offset)
	}
	if c.deferred = nil; c.err != nil {
		c.sender.Close()
	}
}

// Receive takes a packet from the client's Mirror, and keeps none of its memory. It never
// touches the World.
//
// An error changes nothing, and leaves the Client open. Where packets cannot be damaged on
// the way, as over TCP, the client is at fault and should be closed.
func (c *Client) Receive(packet []byte) error {
	if c.err != nil {
		return c.err
	}
	h, body, err := wire.Open(packet, c.server.rules.limits.PacketSize)
	switch {
	case err != nil:
	case h.Kind < wire.Reply:
		err = fmt.Errorf("%w: it is meant for a mirror", ErrForeign)
	case h.Connection != c.connection && c.follows(h.Connection):
		return nil
	case h.Connection != c.connection:
		err = errOtherConnection
	case h.Kind == wire.Declaration:
		err = c.inputs.declare(c.server.rules, body)
	default:
		err = c.takeReply(body)
	}
	if err == nil {
		c.answered, c.heard = true, c.server.table.Tick
	}
	return failed("Receive", err)
}

var errOtherConnection = fmt.Errorf("%w: it belongs to another connection", ErrForeign)

// follows reports whether c may have taken the place of a connection, for the same mirror.
func (c *Client) follows(connection uint32) bool {
	s := c.server
	_, open := s.find(connection)
	return connection-s.id < c.connection-s.id && !open
}

func (c *Client) takeReply(body []byte) error {
	r := wire.NewReader(body)
	c.spans = r.AppendSpans(c.spans[:0])
	offset := r.Number()
	if err := r.Err(); err != nil {
		return err
	}
	if err := c.sender.Check(c.spans, offset); err != nil {
		return err
	}
	if err := c.inputs.receive(r.Rest()); err != nil {
		return err
	}
	if c.server.sending == c {
		c.deferred = append(c.deferred, acknowledgement{slices.Clone(c.spans), offset})
	} else {
		c.sender.Acknowledge(c.spans, offset)
	}
	return nil
}

// Close ends the connection and frees its memory. It tells the Mirror nothing, and leaves the
// World alone: what becomes of the avatar is up to the game. Closing again does nothing.
func (c *Client) Close() { c.fail(ErrClosed) }

// Err returns nil while the Client is open, and then why it is not. Beside Close, that can
// be a Server that was full, or reliable events that piled up unacknowledged.
func (c *Client) Err() error { return c.err }

func (c *Client) fail(cause error) {
	if c.err != nil {
		return
	}
	s := c.server
	c.err, c.inputs.frames = failed("Client", cause), frameQueue{}
	if i, open := s.find(c.connection); open {
		s.clients, s.lastClosed = slices.Delete(s.clients, i, i+1), c.connection
	}
	if s.sending != c {
		c.sender.Close()
	}
}
