// Package stream carries messages whole, once and in order, over packets that may be
// lost, repeated or out of order. The messages, each after its length, make one run of
// bytes, and a packet holds a segment of that run.
package stream

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/muster/muster/replicate/internal/fifo"
	"github.com/muster/muster/replicate/internal/wire"
)

// A Segment is the bytes of the run from Start up to End.
type Segment struct{ Start, End uint64 }

// A Sender keeps what the other end has not confirmed. The zero value is ready.
type Sender struct {
	bytes     fifo.Queue[byte] // These start at confirmed.
	confirmed uint64
	sent      uint64 // All before this has been sent at least once.
	next      uint64 // Sending goes on from here.
	lost      fifo.Queue[Segment]
}

// Write adds a message.
func (s *Sender) Write(message []byte) {
	var length [binary.MaxVarintLen64]byte
	s.bytes.PushAll(binary.AppendUvarint(length[:0], uint64(len(message))))
	s.bytes.PushAll(message)
}

// End returns the length of the run.
func (s *Sender) End() uint64 { return s.confirmed + uint64(s.bytes.Len()) }

// Confirmed returns how much of the run the other end is known to have.
func (s *Sender) Confirmed() uint64 { return s.confirmed }

// Sent returns how much of the run has been sent at least once.
func (s *Sender) Sent() uint64 { return s.sent }

// Backlog returns the number of bytes that are not confirmed.
func (s *Sender) Backlog() int { return s.bytes.Len() }

// Next returns what to send, lost bytes first, or an empty Segment. Pass Take some or all of it.
func (s *Sender) Next() Segment {
	for s.lost.Len() > 0 {
		if first := &s.lost.Items()[0]; max(first.Start, s.confirmed) < first.End {
			first.Start = max(first.Start, s.confirmed)
			return *first
		}
		s.lost.Drop(1)
	}
	return Segment{s.next, s.End()}
}

// Take returns the bytes of a start of what Next returned, which then count as sent.
func (s *Sender) Take(seg Segment) []byte {
	if s.lost.Len() > 0 {
		s.lost.Items()[0].Start = seg.End
	} else {
		s.next, s.sent = seg.End, max(s.sent, seg.End)
	}
	return s.bytes.Items()[seg.Start-s.confirmed : seg.End-s.confirmed]
}

// Lose has a segment sent again.
func (s *Sender) Lose(seg Segment) {
	if seg.End > s.confirmed {
		s.lost.Push(seg)
	}
}

// Repeat has all that is not confirmed sent again.
func (s *Sender) Repeat() {
	s.next = s.confirmed
	s.lost.Drop(s.lost.Len())
}

// Confirm drops the run up to an offset of at most Sent, and reports whether that was news.
func (s *Sender) Confirm(offset uint64) bool {
	if offset <= s.confirmed {
		return false
	}
	s.bytes.Drop(int(offset - s.confirmed))
	if s.confirmed, s.next = offset, max(s.next, offset); s.bytes.Len() == 0 && cap(s.bytes.Items()) > keptRoom {
		s.bytes = fifo.Queue[byte]{}
	}
	return true
}

// keptRoom is the most memory that an idle end keeps.
const keptRoom = 64 << 10

// A Receiver puts the run together. The zero value is ready.
type Receiver struct {
	bytes     fifo.Queue[byte] // These end at received.
	received  uint64
	taken     int     // The message that Next last returned has this many, with its length.
	early     []piece // These follow a gap, and descend by start.
	earlyCost int
}

type piece struct {
	start uint64
	data  []byte
}

// pieceCost is what a piece counts for beside its bytes. It also bounds how many there
// are, and so the time to insert one.
const pieceCost = 512

// Received returns how much of the run has come with no gap.
func (r *Receiver) Received() uint64 { return r.received }

// Add takes a segment, unless it follows a gap and more than limit bytes would be waiting.
func (r *Receiver) Add(start uint64, data []byte, limit int) (taken bool) {
	if start > r.received {
		if r.earlyCost+len(data)+pieceCost > limit {
			return false
		}
		i, _ := slices.BinarySearchFunc(r.early, start, func(p piece, start uint64) int { return cmp.Compare(start, p.start) })
		r.early = slices.Insert(r.early, i, piece{start, slices.Clone(data)})
		r.earlyCost += len(data) + pieceCost
		return true
	}
	r.extend(piece{start, data})
	for n := len(r.early); n > 0 && r.early[n-1].start <= r.received; n-- {
		r.extend(r.early[n-1])
		r.earlyCost -= len(r.early[n-1].data) + pieceCost
		r.early = slices.Delete(r.early, n-1, n)
	}
	return true
}

func (r *Receiver) extend(p piece) {
	if end := p.start + uint64(len(p.data)); end > r.received {
		r.bytes.PushAll(p.data[r.received-p.start:])
		r.received = end
	}
}

// Next returns the next whole message, good until the next call, or nil. It fails as soon
// as it sees a length of more than limit.
func (r *Receiver) Next(limit int) ([]byte, error) {
	if r.bytes.Drop(r.taken); r.bytes.Len() == 0 && cap(r.bytes.Items()) > keptRoom {
		r.bytes = fifo.Queue[byte]{}
	}
	r.taken = 0
	length, n := binary.Uvarint(r.bytes.Items())
	switch {
	case n < 0 || n > 0 && length == 0:
		return nil, wire.Damaged("a message has an impossible length")
	case length > uint64(limit):
		return nil, fmt.Errorf("%w: a message of %d bytes is past Limits.MessageSize", wire.ErrTooLarge, length)
	case n == 0 || n+int(length) > r.bytes.Len():
		return nil, nil
	}
	r.taken = n + int(length)
	return r.bytes.Items()[n:r.taken], nil
}
