package cluster

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// A neighbour is a zone's end of one border. Each tick it sends one message, with the packets of
// its Client and those of its Mirror. Both start afresh whenever either end has a new session.
type neighbour struct {
	borders     *borders
	name        string
	own, theirs borderSession
	heard       time.Time
	client      *replicate.Client // These are nil while the neighbour is silent.
	mirror      *replicate.Mirror
	shown       []registry.Entity
	failed      bool
}

// A borderSession grows when its zone moves to another worker, or gives up on a neighbour.
type borderSession struct{ Epoch, Restarts uint64 }

func (s borderSession) compare(other borderSession) int {
	return cmp.Or(cmp.Compare(s.Epoch, other.Epoch), cmp.Compare(s.Restarts, other.Restarts))
}

func (n *neighbour) shows(e registry.Entity) bool {
	return n != nil && n.mirror != nil && n.mirror.Has(e)
}

func (n *neighbour) receive(m borderMessage) {
	order := m.Sender.compare(n.theirs)
	if order < 0 { // It is from a worker that has lost the zone.
		return
	}
	if n.heard = time.Now(); order > 0 || n.client == nil {
		n.theirs = m.Sender
		n.connect()
	}
	if m.Receiver != n.own || n.mirror == nil {
		return
	}
	for _, p := range m.packets {
		receive := n.mirror.Receive
		if p.kind == toServer {
			receive = n.client.Receive
		}
		if err := receive(p.data); err != nil && !n.failed {
			n.failed = true
			n.borders.zone.report(fmt.Errorf("at the border with zone %q: %w", n.name, err))
		}
	}
}

func (n *neighbour) connect() {
	b := n.borders
	if n.client != nil {
		n.client.Close()
	}
	n.client, n.failed = b.server.Connect(replicate.WithBudget(b.zone.outbox.Room()/2)), false
	if n.mirror != nil {
		n.mirror.Reconnect()
		return
	}
	var err error
	n.mirror, err = replicate.NewMirror(b.zone.world, append(slices.Clip(b.rules), replicate.Guest(Remote{n.name}), replicate.SkipUnknown())...)
	b.report(err)
}

// dropIfSilent removes the mirror of a zone that has not come back in the time that a takeover takes.
func (n *neighbour) dropIfSilent() {
	if n.client == nil || time.Since(n.heard) < 2*n.borders.zone.worker.config.Lease {
		return
	}
	client, mirror := n.client, n.mirror
	n.client, n.mirror, n.shown = nil, nil, nil
	n.own.Restarts++
	if client.Close(); mirror != nil {
		n.borders.report(mirror.Close())
	}
}

// message returns this tick's.
func (n *neighbour) message() []byte {
	name := n.borders.zone.name
	data, _ := binary.Append(nil, binary.LittleEndian, borderHeader{borderVersion, n.own, n.theirs, uint8(len(name))})
	data = append(data, name...)
	if n.mirror == nil {
		return data
	}
	appender := func(kind byte) func([]byte) {
		return func(packet []byte) {
			data = append(binary.AppendUvarint(append(data, kind), uint64(len(packet))), packet...)
		}
	}
	n.shown = n.borders.appendShown(n.shown[:0], n.name)
	n.client.SetVisible(slices.Values(n.shown))
	n.client.Send(appender(toMirror))
	n.mirror.Send(appender(toServer))
	return data
}

// A border message is a borderHeader and the sender's name. Then each packet has a byte for its
// kind, and a varint for its length. The packets have checksums of their own.
type borderHeader struct {
	Version          uint32
	Sender, Receiver borderSession
	NameLength       uint8
}

const (
	borderVersion      = 0x01_42_53_4d // Its bytes are "MSB" and 1.
	toMirror, toServer = 0, 1
)

type borderMessage struct {
	borderHeader
	from    string
	packets []borderPacket
}

type borderPacket struct {
	kind byte
	data []byte
}

var errBorderMessage = errors.New("it is not a border's message, or is cut short")

func parseBorderMessage(data []byte) (m borderMessage, _ error) {
	n, err := binary.Decode(data, binary.LittleEndian, &m.borderHeader)
	if err != nil || m.Version != borderVersion || len(data) < n+int(m.NameLength) {
		return m, errBorderMessage
	}
	m.from, data = string(data[n:n+int(m.NameLength)]), data[n+int(m.NameLength):]
	for len(data) > 0 {
		size, n := binary.Uvarint(data[1:])
		if n <= 0 || size > uint64(len(data)-1-n) {
			return m, errBorderMessage
		}
		m.packets, data = append(m.packets, borderPacket{data[0], data[1+n:][:size]}), data[1+n+int(size):]
	}
	return m, nil
}
