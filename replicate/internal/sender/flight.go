package sender

import (
	"github.com/muster/muster/replicate/internal/capture"
	"github.com/muster/muster/replicate/internal/fifo"
	"github.com/muster/muster/replicate/internal/stream"
	"github.com/muster/muster/replicate/internal/wire"
)

// flight is the packets whose fate is not yet known, and the records in them.
//
// Packets are given up for lost only in order. So if one is taken as acknowledged, no later
// one has been given up, which is what [wire.Receipts] counts on.
type flight struct {
	queues
	first   uint64 // This is the sequence number of the oldest packet.
	dropped place  // This counts the records and the bytes that have gone from the queues.

	// behind is set while the mirror is taking packets that have expired. To send more would
	// only lengthen the queue that they are in.
	behind bool
	heard  uint64 // This is one more than the newest sequence number that has been acknowledged.
	pinned int    // The records hold this many bytes of huge entities.

	roundTrip, loss float64
	measured        bool
}

type queues struct {
	packets fifo.Queue[sentPacket]
	records fifo.Queue[sentRecord]
	states  fifo.Queue[byte] // These are the records' snapshots that are not shared.
}

// A place is a count of records and of bytes of their snapshots, from the start of the connection.
type place struct{ record, state uint64 }

type sentPacket struct {
	tick       uint64
	start, end place
	segment    stream.Segment
	settled    bool
}

type sentRecord struct {
	shared  *capture.Version
	alias   uint32
	size    uint16 // This many of the states' bytes are its own.
	removal bool
}

// next returns the sequence number of the next packet.
func (f *flight) next() uint64 { return f.first + uint64(f.packets.Len()) }

// addRecord notes a record of the next packet, and takes over the hold on its snapshot.
func (f *flight) addRecord(alias uint32, removal bool, s snapshot) {
	r := sentRecord{shared: s.shared, alias: alias, removal: removal}
	if s.shared == nil {
		r.size = uint16(len(s.state))
		f.states.PushAll(s.state)
	}
	f.records.Push(r)
	f.pinned += s.hugeSize()
}

// addPacket notes a packet, which has the records since the last one, or a segment.
func (f *flight) addPacket(tick uint64, segment stream.Segment) {
	start, end := f.dropped, place{f.dropped.record + uint64(f.records.Len()), f.dropped.state + uint64(f.states.Len())}
	if n := f.packets.Len(); n > 0 {
		start = f.packets.Items()[n-1].end
	}
	f.packets.Push(sentPacket{tick: tick, start: start, end: end, segment: segment})
}

// lateTicks is by how many ticks a packet can be overtaken before it counts as lost.
const lateTicks = 2

func (s *Sender) acknowledge(spans []wire.Span) {
	f := &s.flight
	if len(spans) == 0 {
		return
	}
	if last := spans[0].Last; last >= f.heard {
		f.heard, f.behind = last+1, last < f.first
	}
	if spans[0].Last < f.first {
		return
	}
	packets := f.packets.Items()
	newest := packets[spans[0].Last-f.first]
	if !newest.settled {
		f.measure(float64(s.table.Tick - newest.tick))
	}
	for _, span := range spans {
		for sequence := max(span.First, f.first); sequence <= span.Last; sequence++ {
			s.settle(&packets[sequence-f.first], true)
		}
	}
	s.dropBefore(newest.tick + 1 - min(newest.tick, lateTicks))
}

func (f *flight) measure(ticks float64) {
	if !f.measured {
		f.measured, f.roundTrip = true, ticks
	}
	f.roundTrip += (ticks - f.roundTrip) / 8
}

// expire gives up on the packets that have waited too long by some tick.
func (s *Sender) expire(tick uint64) { s.dropBefore(tick - min(tick, wire.Window)) }

// dropBefore gives up on the packets from before a tick, and forgets those that are settled.
func (s *Sender) dropBefore(tick uint64) {
	f, n := &s.flight, 0
	packets := f.packets.Items()
	for ; n < len(packets) && (packets[n].settled || packets[n].tick < tick); n++ {
		s.settle(&packets[n], false)
	}
	if n > 0 {
		end := packets[n-1].end
		f.records.Drop(int(end.record - f.dropped.record))
		f.states.Drop(int(end.state - f.dropped.state))
		f.packets.Drop(n)
		f.first, f.dropped = f.first+uint64(n), end
	}
}

func (s *Sender) settle(p *sentPacket, arrived bool) {
	if p.settled {
		return
	}
	f := &s.flight
	const weight = 1.0 / 128
	if p.settled, f.loss = true, f.loss*(1-weight); !arrived {
		f.loss += weight
		s.stream.Lose(p.segment)
	}
	states := f.states.Items()[p.start.state-f.dropped.state:]
	for _, r := range f.records.Items()[p.start.record-f.dropped.record : p.end.record-f.dropped.record] {
		sent := snapshot{states[:r.size], r.shared}
		if states = states[r.size:]; r.shared != nil {
			sent.state = r.shared.State
		}
		switch e := &s.view.entries[r.alias]; {
		case e.status == unused || p.tick < e.since:
		case !arrived:
			e.due = e.due || e.sent == p.tick
		case r.removal:
			s.view.release(r.alias)
		case p.tick > e.baseTick:
			s.view.setBase(e, sent, p.tick)
		}
		f.pinned -= sent.hugeSize()
		s.table.Release(r.shared)
	}
}
