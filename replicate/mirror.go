package replicate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate/internal/wire"
)

// A Mirror keeps a client's World like what it may see of the server's. The World's own
// entities, and the components that the client gives to mirrored ones, are left alone.
type Mirror struct {
	rules     *ruleSet
	scene     scene
	smoother  smoother
	predictor predictor
	inputs    mirrorInputs
	events    eventQueues
	rewinds   rewinds

	connection *connection // It is nil before the first packet, and after Reconnect.
	former     []uint32    // These are the last few connections, whose packets may yet come.
	packet     []byte
	busy       bool // It is changing the World.
	closed     bool
}

// NewMirror returns a Mirror that waits for a server's first packet. It fails where
// [NewServer] would.
//
// A server may send fewer types than there are rules for. For others, see [SkipUnknown].
func NewMirror(w *registry.World, rules ...Rule) (*Mirror, error) {
	set, err := bind(w, rules)
	if err != nil {
		return nil, failed("NewMirror", err)
	}
	guest, err := newMarker(set)
	if err != nil {
		return nil, failed("NewMirror", err)
	}
	m := &Mirror{rules: set, events: newEventQueues(set)}
	m.events.discard = guest != nil
	if err := m.inputs.init(set); err != nil {
		return nil, failed("NewMirror", err)
	}
	m.smoother.delay = defaultDelay
	m.predictor.init(m)
	m.scene.init(set, guest, &m.smoother, &m.predictor)
	all := mirrorsOf.Of(set.world)
	all.list = append(all.list, m)
	return m, nil
}

// World returns the World that m changes.
func (m *Mirror) World() *registry.World { return (*registry.World)(m.rules.world) }

// Limits returns the limits of m, with their defaults filled in.
func (m *Mirror) Limits() Limits { return m.rules.limits }

// ServerTick returns the newest of the server's ticks that has been heard of, or 0.
func (m *Mirror) ServerTick() uint64 {
	if m.connection == nil {
		return 0
	}
	return m.connection.tick
}

// Ready reports whether all that was visible when this connection began has come.
func (m *Mirror) Ready() bool { return m.connection != nil && m.connection.isReady() }

// Has reports whether e is mirrored from the server. For a [Guest] that takes a record which is
// not hidden, and the mark.
func (m *Mirror) Has(e registry.Entity) bool {
	found := m.scene.byID[core.ID(e)]
	return found != nil && found.confirmed && m.scene.controls(found)
}

// Owns reports whether the server has made e the client's own, or is predicted to.
func (m *Mirror) Owns(e registry.Entity) bool {
	found := m.scene.byID[core.ID(e)]
	return found != nil && found.role.Owns() && m.scene.controls(found)
}

// Avatar returns the entity that the server gave to [Client.SetAvatar], or the zero Entity
// while that is not mirrored.
func (m *Mirror) Avatar() registry.Entity {
	if m.scene.avatar == nil || !m.scene.controls(m.scene.avatar) {
		return registry.Entity{}
	}
	return registry.Entity(m.scene.avatar.id)
}

var errBusy = errors.New("called from a hook or a system that the Mirror is running")

// begin starts a call that changes the World. If it succeeds, defer end.
func (m *Mirror) begin() error {
	switch {
	case m.closed:
		return ErrClosed
	case m.busy:
		return errBusy
	case m.rules.world.Shared():
		return registry.ErrShared
	}
	m.busy = true
	return nil
}

func (m *Mirror) end() {
	m.busy = false
	m.rules.world.DropUnannounced()
}

// Receive takes a packet from the server, and keeps none of its memory. The World changes at
// once, and hooks run when all of the packet is in place, except that OnRemove and OnUnlink run
// as things go. It may be called inside a loop.
//
// A packet that is refused changes nothing, and a good one can follow. After an error in
// the list of types, a large value or a reliable event, the connection cannot go on, and
// each later packet of it gives that error again.
func (m *Mirror) Receive(packet []byte) error {
	if err := m.begin(); err != nil {
		return failed("Receive", err)
	}
	defer m.end()
	h, body, err := wire.Open(packet, m.rules.limits.PacketSize)
	switch {
	case err != nil:
		return failed("Receive", err)
	case h.Kind >= wire.Reply:
		return failed("Receive", fmt.Errorf("%w: it is meant for a server", ErrForeign))
	case slices.Contains(m.former, h.Connection):
		return nil
	}
	if c := m.connection; c == nil || h.Connection != c.id {
		if !h.Opening || c != nil && !c.isReplacedBy(h) {
			return failed("Receive", fmt.Errorf("%w; to go on with a new one, call Reconnect", errOtherConnection))
		}
		m.open(h)
	}
	m.resync()
	err = m.connection.receive(h, body)
	if err != nil && m.connection.failure == nil {
		return failed("Receive", err)
	}
	err = errors.Join(err, m.scene.show())
	if m.connection.isReady() {
		m.scene.dropStale()
	}
	m.scene.dropLingering(float64(m.connection.tick) - m.smoother.delay - lingerTicks)
	return failed("Receive", errors.Join(err, m.scene.show()))
}

// open starts a connection. An earlier Mirror of the same World, server and mark hands over its entities.
func (m *Mirror) open(h wire.Header) {
	m.endConnection()
	m.connection = &connection{mirror: m, id: h.Connection, server: h.Server}
	m.scene.server = h.Server
	all := mirrorsOf.Of(m.rules.world)
	all.list = slices.DeleteFunc(all.list, func(old *Mirror) bool {
		if old == m || old.busy || old.scene.server != h.Server || !old.scene.guest.isSame(m.scene.guest) {
			return false
		}
		old.endConnection()
		old.closed = true
		m.scene.inherit(&old.scene)
		return true
	})
}

// keptConnections is how many former connections are remembered.
const keptConnections = 8

func (m *Mirror) endConnection() {
	if m.connection == nil {
		return
	}
	m.former = append(m.former[max(0, len(m.former)-keptConnections+1):], m.connection.id)
	m.connection = nil
	m.inputs.restart()
	m.smoother.restart()
	if m.scene.guest == nil { // A guest keeps its records for Repair, until the next schema comes.
		m.scene.disconnect()
	}
}

// Reconnect makes m wait for a new connection, from any server. The World stays as it is
// until then, and changes only where it differs from what that connection shows. A later
// connection to the same Server is followed even without it, once the present one has missed a tick,
// or if it is the last that the Server closed. It panics in a hook of m's.
func (m *Mirror) Reconnect() {
	if m.busy {
		panic(failed("Reconnect", errBusy))
	}
	m.endConnection()
}

// Close removes the mirrored entities from the World, with the usual hooks: those for which
// [Mirror.Has] is true. Closing again does nothing.
func (m *Mirror) Close() error {
	if m.closed {
		return nil
	}
	if err := m.begin(); err != nil {
		return failed("Close", err)
	}
	defer m.end()
	m.endConnection()
	m.scene.disconnect()
	m.resync()
	m.closed = true
	all := mirrorsOf.Of(m.rules.world)
	all.list = slices.DeleteFunc(all.list, func(other *Mirror) bool { return other == m })
	m.scene.dropStale()
	m.scene.dropResources()
	return failed("Close", m.scene.show())
}

// inputPackets is the most packets of input in one Send.
const inputPackets = 4

// Send gives emit the packets for the server, each good only during the call. They
// acknowledge what has come, and repeat the input that the server lacks. Call it once a
// tick, after Receive. Before a connection's first packet has come, it gives none.
func (m *Mirror) Send(emit func(packet []byte)) {
	in, c := &m.inputs, m.connection
	if !m.predictor.on && len(in.open) > 0 && !in.isFull() {
		in.end()
	}
	if c == nil || c.failure != nil {
		return
	}
	start := func(kind wire.Kind) []byte { return (&wire.Header{Kind: kind, Connection: c.id}).Append(m.packet[:0]) }
	send := func(packet []byte) {
		m.packet = wire.Seal(packet)
		emit(m.packet)
	}
	if !c.declared {
		send(append(start(wire.Declaration), in.schema...))
	}
	const offsetSize = 9
	room := m.rules.limits.PacketSize - wire.ChecksumSize
	packet := wire.AppendNumbers(c.receipts.Append(start(wire.Reply), room-offsetSize), c.stream.Received())
	for n, next := 1, in.received+1; ; n++ {
		packet, next = in.appendFrom(packet, next, room)
		if send(packet); next > in.ended || n == inputPackets {
			return
		}
		packet = append(start(wire.Reply), 0, 0) // It acknowledges nothing.
	}
}
