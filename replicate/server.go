package replicate

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate/internal/capture"
	"github.com/muster/muster/replicate/internal/sender"
	"github.com/muster/muster/replicate/internal/wire"
)

// A Server sends a World to its clients. It reads the World only in [Server.Tick].
type Server struct {
	rules  *ruleSet
	table  *capture.Table
	shared *sender.Shared
	inputs inputPump

	// Connections are numbered on from the Server's id, which is random. So a packet that is
	// meant for another Server, or for this one before a restart, is recognised.
	id, connections uint32
	lastClosed      uint32
	closed          bool
	clients         []*Client // These are the open ones, in order of connection.
	sending         *Client   // This one's Send is running.
	encoded         []byte
}

// NewServer returns a Server with no clients. It fails for a rule that names a type which
// is not registered or could not be saved, or whose options do not suit it.
func NewServer(w *registry.World, rules ...Rule) (*Server, error) {
	set, err := bind(w, rules)
	if err != nil {
		return nil, failed("NewServer", err)
	}
	var schema wire.Schema
	var sources []capture.Source
	set.addColumns(&schema, wire.Component, wire.Relation, wire.Resource)
	for _, b := range set.bindings[:len(schema.Columns)] {
		sources = append(sources, capture.Source{Type: b.typ, Codec: b.codec, OwnerOnly: b.ownerOnly, Predicted: b.predicted, Shared: b.predictedByAll})
	}
	schema.Add(parentName, wire.Parent, wire.NewShape(savefile.Leaf(savefile.Entity)))
	set.addColumns(&schema, wire.EventUse)

	s := &Server{rules: set, id: rand.Uint32()}
	s.lastClosed = s.id
	s.table = capture.New(set.world, &schema, append(sources, capture.Source{}), set.limits.MessageSize)
	s.shared = sender.NewShared(s.table, set.limits.PacketSize, set.limits.MessageSize)
	if size := s.shared.SchemaSize(); size > set.limits.MessageSize {
		return nil, failed("NewServer", fmt.Errorf("%w: the list of types takes %d bytes, which is past Limits.MessageSize", ErrTooLarge, size))
	}
	s.inputs.start(s)
	s.showToInspector()
	return s, nil
}

const parentName = "(parent)"

// World returns the World that s sends.
func (s *Server) World() *registry.World { return (*registry.World)(s.rules.world) }

// Limits returns the limits of s, with their defaults filled in.
func (s *Server) Limits() Limits { return s.rules.limits }

// SendsToAll reports whether a [Component] or [Relation] rule sends a type to a client that does not
// own the entity. So it is false for one that is [OwnerOnly].
func (s *Server) SendsToAll(t registry.TypeID) bool {
	return slices.ContainsFunc(s.rules.bindings, func(b *binding) bool {
		return (b.use == wire.Component || b.use == wire.Relation) && !b.ownerOnly && registry.TypeID(b.typ.ID()) == t
	})
}

// Ticks returns the number of ticks so far, which is that of the latest.
func (s *Server) Ticks() uint64 { return s.table.Tick }

var errSending = errors.New("called from inside a Client's Send")

// Tick takes in the World as it stands, once for all clients. Call it after each step of the
// game, and then [Client.Send]. It only reads the World, and may be called from a system
// that runs alone.
//
// A value that cannot be encoded, or that is too large, is an error that names it. Clients
// keep its last good value, and the tick goes on with everything else.
func (s *Server) Tick() error {
	switch {
	case s.closed:
		return failed("Tick", ErrClosed)
	case s.sending != nil:
		return failed("Tick", errSending)
	}
	err := s.table.Take()
	s.inputs.endTick()
	return failed("Tick", err)
}

// Connect adds a client, which sees everything until [Client.SetVisible] says otherwise.
// Past Limits.Clients it returns one that is closed, and whose Err says so.
func (s *Server) Connect(opts ...ClientOption) *Client {
	s.connections++
	c := newClient(s, s.id+s.connections)
	for _, option := range opts {
		option(c)
	}
	if limit := s.rules.limits.Clients; s.closed {
		c.Close()
	} else if len(s.clients) >= limit {
		c.fail(wire.Full("the server has %d clients, which is Limits.Clients", limit))
	} else {
		s.clients = append(s.clients, c)
	}
	return c
}

// Close closes every client, and has the World let go of s. Close a transport first, or it
// will take its clients for kicked. Closing again does nothing.
func (s *Server) Close() {
	s.closed = true
	for c := range s.Clients() {
		c.Close()
	}
	s.inputs.stop()
}

// find returns where a connection is or would be among the clients.
func (s *Server) find(connection uint32) (place int, open bool) {
	return slices.BinarySearchFunc(s.clients, connection, func(c *Client, connection uint32) int {
		return int(int32(c.connection - connection))
	})
}

// Clients yields the clients that are open, oldest first. The loop may close any of them, and
// does not visit one that connects after it began.
func (s *Server) Clients() iter.Seq[*Client] {
	return func(yield func(*Client) bool) { s.eachClient(yield) }
}

func (s *Server) eachClient(yield func(*Client) bool) {
	last := s.id + s.connections
	for i := 0; i < len(s.clients) && int32(s.clients[i].connection-last) <= 0; {
		c := s.clients[i]
		if !yield(c) {
			return
		}
		if i++; i > len(s.clients) || s.clients[i-1] != c {
			i, _ = s.find(c.connection + 1)
		}
	}
}
