// Package sender decides what one client is sent at each tick, and learns from its
// acknowledgements what it has.
//
// A [Sender] has a view, which is the entities that the client has been shown (view.go), a
// list of the packets in flight (flight.go), and a reliable stream. Each tick it brings the
// view up to date, chooses among the entries that are due (schedule.go), and packs their
// records (packer.go).
package sender

import (
	"cmp"
	"math"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/capture"
	"github.com/muster/muster/replicate/internal/fifo"
	"github.com/muster/muster/replicate/internal/stream"
	"github.com/muster/muster/replicate/internal/wire"
)

// Shared is what the Senders of one server have in common. They use it one at a time.
type Shared struct {
	table       *capture.Table
	schema      []byte
	packetSize  int
	messageSize int

	packet, message       *wire.Encoder
	packetBuf, messageBuf []byte
	stateBuf              wire.State
	slots, due            []uint32
}

// NewShared returns a Shared for the given limits.
func NewShared(table *capture.Table, packetSize, messageSize int) *Shared {
	return &Shared{
		table: table, schema: table.Schema.Append([]byte{wire.Hello}), packetSize: packetSize, messageSize: messageSize,
		packet: wire.NewEncoder(table.Schema), message: wire.NewEncoder(table.Schema),
	}
}

// SchemaSize returns the size of the schema that each client is sent.
func (s *Shared) SchemaSize() int { return len(s.schema) }

// Wishes are what the game asks for one client.
type Wishes struct {
	Visible    []core.ID
	Everything bool // This stands in place of Visible.
	// Owned has the last tick at which each was alive. The Sender forgets those long dead.
	Owned    map[core.ID]uint64
	Avatar   core.ID
	Budget   int // It is 0 for none.
	Priority func(core.ID) float32
}

// Totals count what has been sent.
type Totals struct {
	Packets, Bytes uint64
	LastBytes      int
	Waiting        int      // This many records were due at the last tick, and were not sent.
	Bits           []uint64 // This is by column.
}

// A Sender is the server's end of one connection.
type Sender struct {
	Wishes
	Totals
	*Shared
	view      view
	flight    flight
	stream    stream.Sender
	announced bool
	// progress is the last tick at which the stream had nothing waiting, or some was confirmed.
	progress   uint64
	events     wire.State                 // These are the unreliable ones for the next tick.
	eventsSent fifo.Queue[stream.Segment] // These reliable ones are not confirmed,
	eventBytes int                        // and have this many bytes.
	lastInput  uint64
	recordBits int // This is the mean size of the latest records.
}

// New returns a Sender that shows everything, and numbers its packets from first.
func New(shared *Shared, first uint64) *Sender {
	s := &Sender{Shared: shared, flight: flight{first: first}, recordBits: 32}
	s.Everything, s.Bits = true, make([]uint64, len(shared.table.Schema.Columns))
	s.view.init(shared.table)
	s.stream.Write(shared.schema)
	return s
}

// Close lets go of all that s holds.
func (s *Sender) Close() {
	s.expire(s.table.Tick + wire.Window + 1)
	s.view.close()
	s.eventsSent = fifo.Queue[stream.Segment]{}
	s.Visible, s.stream, s.flight.queues, s.events = nil, stream.Sender{}, queues{}, nil
}

// Entities returns the number of entities in the client's sight.
func (s *Sender) Entities() int { return s.view.shown }

// RoundTrip returns the smoothed ticks between a packet and its acknowledgement.
func (s *Sender) RoundTrip() float64 { return s.flight.roundTrip }

// Loss returns the smoothed share of packets that were given up for lost.
func (s *Sender) Loss() float64 { return s.flight.loss }

// Send makes the packets of the Table's tick. The header lacks only its Kind and Sequence.
func (s *Sender) Send(h wire.Header, emit func(packet []byte)) {
	s.expire(h.Tick)
	if s.stream.Backlog() == 0 {
		s.progress = h.Tick
	}
	s.view.update(&s.Wishes, &s.slots, h.Input != s.lastInput)
	s.lastInput = h.Input
	if !s.announced {
		s.announce()
	}
	budget := cmp.Or(s.Budget, math.MaxInt32)
	p := packer{Sender: s, header: h, emit: emit, budget: budget, largest: min(budget, s.packetSize)}
	p.streamIsFull = s.stream.Backlog() > s.messageSize || h.Tick-s.progress > wire.Window
	p.holdHuge = s.flight.pinned > backlogs*s.messageSize
	// On a link that loses packets, a few bytes are better repeated than waited for.
	if s.flight.loss > 0.005 && s.stream.Backlog() <= min(s.packetSize/2, budget/4) {
		s.stream.Repeat()
	}
	s.LastBytes = 0
	p.run()
}

// announce tells the mirror how many aliases the first tick has. It counts them off to know
// when it has heard of all, so each will have a record, even if that is only its removal.
func (s *Sender) announce() {
	s.announced, s.progress = true, s.table.Tick
	for i := range s.view.entries {
		s.view.entries[i].told = true
	}
	s.stream.Write(wire.AppendNumbers(nil, wire.FirstAliases, uint64(len(s.view.entries))))
}

// backlogs is how many times MessageSize may be unanswered, of events and of huge entities.
const backlogs = 4

// Event queues an event. It reports false for a reliable one that there is no room for.
func (s *Sender) Event(column int, value []byte, reliable bool) bool {
	if !reliable {
		if len(s.events) < s.messageSize {
			s.events = s.events.Add(column, value)
		}
		return true
	}
	s.messageBuf = append(wire.AppendNumbers(s.messageBuf[:0], wire.Event, uint64(column)), value...)
	if s.eventBytes+len(s.messageBuf) > backlogs*s.messageSize {
		return false
	}
	s.Bits[column] += 8 * uint64(len(s.messageBuf))
	s.stream.Write(s.messageBuf)
	s.eventsSent.Push(stream.Segment{Start: s.stream.End() - uint64(len(s.messageBuf)), End: s.stream.End()})
	s.eventBytes += len(s.messageBuf)
	return true
}

// Check returns an error if a reply speaks of what was never sent.
func (s *Sender) Check(spans []wire.Span, offset uint64) error {
	if len(spans) > 0 && spans[0].Last >= s.flight.next() || offset > s.stream.Sent() {
		return wire.Damaged("it acknowledges what was never sent")
	}
	return nil
}

// Acknowledge takes a reply that has passed Check.
func (s *Sender) Acknowledge(spans []wire.Span, offset uint64) {
	if s.stream.Confirm(offset) {
		s.progress = s.table.Tick
	}
	for s.eventsSent.Len() > 0 && s.eventsSent.Items()[0].End <= offset {
		event := s.eventsSent.Pop()
		s.eventBytes -= int(event.End - event.Start)
	}
	s.acknowledge(spans)
}
