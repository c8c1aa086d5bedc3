package sender

import (
	"github.com/muster/muster/replicate/internal/stream"
	"github.com/muster/muster/replicate/internal/wire"
)

// A packer makes the packets of one tick.
type packer struct {
	*Sender
	header  wire.Header
	emit    func(packet []byte)
	budget  int // This is what the finished packets have left.
	largest int // This is the size of the largest packet that the whole budget allows.

	// These say that too much from earlier ticks is unanswered: on the stream, and of huge entities.
	streamIsFull, holdHuge bool

	open          bool // A Records packet has been begun.
	items         int  // It has this many events and records.
	records, bits int  // These sum up the tick's records.
}

// minSegmentPacket is room for a packet that makes some headway on the stream.
const minSegmentPacket = wire.MaxOverhead + 9 + 8

// room returns the most bytes that the present packet may have, before its checksum.
func (p *packer) room() int { return min(p.packetSize, p.budget) - wire.ChecksumSize }

// left returns the budget that is not spent.
func (p *packer) left() int {
	if p.open {
		return p.budget - p.packet.Size()
	}
	return p.budget
}

func (p *packer) start(kind wire.Kind) []byte {
	p.header.Kind, p.header.Sequence = kind, p.flight.next()
	return p.header.Append(p.packetBuf[:0])
}

func (p *packer) send(packet []byte, segment stream.Segment) {
	p.packetBuf = wire.Seal(packet)
	p.flight.addPacket(p.header.Tick, segment)
	n := len(p.packetBuf)
	p.budget, p.LastBytes = p.budget-n, p.LastBytes+n
	p.Packets, p.Bytes = p.Packets+1, p.Bytes+uint64(n)
	p.emit(p.packetBuf)
}

// segments sends as much of the stream as fits in some bytes of the budget.
func (p *packer) segments(allowed int) {
	for reserve := p.budget - allowed; ; {
		next := p.stream.Next()
		if next.Start == next.End {
			return
		}
		packet := wire.AppendNumbers(p.start(wire.Segment), next.Start)
		room := min(p.packetSize, p.budget-reserve) - wire.ChecksumSize - len(packet)
		if room <= 0 {
			return
		}
		next.End = min(next.End, next.Start+uint64(room))
		p.send(append(packet, p.stream.Take(next)...), next)
	}
}

func (p *packer) begin() {
	if !p.open {
		p.open, p.items = true, 0
		p.packet.Begin(p.start(wire.Records))
	}
}

func (p *packer) finish() {
	p.open = false
	p.send(p.packet.Finish(), stream.Segment{})
}

// flush sends the open packet, unless it is empty.
func (p *packer) flush() {
	if p.open && p.items > 0 {
		p.finish()
	}
	p.open = false
}

// fit has write add to the open packet or, if that is then too long, to the next. It reports
// whether either worked.
func (p *packer) fit(write func(*wire.Encoder)) bool {
	for {
		p.begin()
		mark, wasEmpty := p.packet.Mark(), p.items == 0
		if write(p.packet); p.packet.Size() <= p.room() {
			p.items++
			return true
		}
		p.packet.Rewind(mark)
		if p.flush(); wasEmpty {
			return false
		}
	}
}

// unreliableEvents sends those that fit in half of what is left of the budget, and drops the rest.
func (p *packer) unreliableEvents() {
	reserve := p.budget / 2
	for column, value := range p.events.All() {
		if len(p.due) > 0 && p.left()-len(value) < reserve {
			continue
		}
		if p.fit(func(e *wire.Encoder) { e.Event(column, value) }) {
			p.Bits[column] += 8 * uint64(len(value))
		}
	}
	p.events = p.events[:0]
}

// record sends the record of an entry if it can, and reports whether there is budget left.
func (p *packer) record(alias uint32) bool {
	e, tick := &p.view.entries[alias], p.header.Tick
	if p.holdHuge && e.status == shown && p.table.Entities[e.slot].Size() > hugeSize {
		return true
	}
	var r draft
	r.Alias, r.Removed, r.ID, r.Role = alias, e.status == leaving, e.id, e.role
	if !r.Removed {
		if r.snapshot = p.view.snapshot(e, &p.stateBuf, &p.messageBuf); e.baseTick != 0 {
			r.base, r.Age, r.Rested = e.base.state, tick-e.baseTick, e.sent == e.baseTick
		}
	}
	// Until the mirror is known to have a baseline that went by the stream, what rests on it follows it there.
	follows := e.streamEnd > p.stream.Confirmed()
	large := (follows || len(r.state) > p.packetSize/2) && p.encodeMessage(&r) > p.largest-wire.MaxOverhead
	if !follows && !large {
		if p.fit(r.write) {
			p.flight.addRecord(alias, r.Removed, r.snapshot)
			p.sent(e, p.packet)
			return true
		}
		if r.Removed || p.records > 0 && p.budget < p.packetSize {
			p.table.Release(r.shared)
			return false
		}
		large = true
		p.encodeMessage(&r)
	}
	p.streamRecord(e, r.snapshot, large)
	return true
}

// A draft is a record before it is written.
type draft struct {
	wire.Head
	snapshot
	base wire.State
}

func (r *draft) write(e *wire.Encoder) { e.Record(&r.Head, r.base, r.state) }

// encodeMessage puts a record in p.messageBuf as a message for the stream, and returns its length.
func (p *packer) encodeMessage(r *draft) int {
	p.message.Begin(wire.AppendNumbers(p.messageBuf[:0], wire.LargeRecords, p.header.Tick, p.header.Input))
	r.write(p.message)
	p.messageBuf = p.message.Finish()
	return len(p.messageBuf)
}

// streamRecord puts the record in p.messageBuf on the stream, and takes over the hold on its
// snapshot. The stream is sure to deliver, so a large record is the baseline from now on.
func (p *packer) streamRecord(e *entry, sent snapshot, large bool) {
	if unsent := p.stream.End() - p.stream.Sent(); !p.streamIsFull && (p.Budget == 0 || unsent <= uint64(p.Budget)) {
		p.stream.Write(p.messageBuf)
		if p.sent(e, p.message); large {
			p.view.setBase(e, sent, p.header.Tick)
			e.streamEnd = p.stream.End()
		}
	}
	p.table.Release(sent.shared)
}

// sent notes that an Encoder has just written an entry's record.
func (p *packer) sent(e *entry, by *wire.Encoder) {
	e.sent, e.told, e.due, e.unconfirmed, e.urgency = p.header.Tick, true, false, false, 0
	p.Waiting--
	p.records++
	p.bits += headBits
	for _, cost := range by.Spent {
		p.Bits[cost.Column] += uint64(cost.Bits)
		p.bits += min(cost.Bits, 8*p.packetSize)
	}
}

// headBits is a guess at the size of a record's head.
const headBits = 8
