package wire

import (
	"fmt"
	"hash/crc32"
)

// Version is the version of the format. Every version starts a packet with the magic byte
// and its number, and ends it with the checksum.
const Version = 1

const magic = 0xA7

// Window is the most ticks for which the server waits for a packet's acknowledgement,
// and the most ticks of input that a mirror may have waiting.
const Window = 128

// A Kind says what a packet holds.
type Kind uint8

// The kinds of packet. The first two go to a mirror, and the others come from it.
const (
	Records Kind = iota
	Segment
	Reply
	Declaration
)

// The bits of a packet's second byte, below the version.
const (
	kindMask     = 3
	flagOpening  = 4
	flagDeclared = 8
)

// The sizes in bytes of what surrounds a packet's body.
const (
	ChecksumSize = 4
	// MaxOverhead is enough for any header and the checksum.
	MaxOverhead = 14 + 3*9 + 2 + ChecksumSize
)

// A Header starts every packet. One from a mirror has only a Kind and a Connection.
type Header struct {
	Kind       Kind
	Connection uint32
	Opening    bool // The server has not heard from the mirror, and so gives the next two.
	Server     uint32
	LastClosed uint32 // This is the connection that had closed last when this one was made.
	Declared   bool   // The server knows the mirror's types of input.
	Sequence   uint64
	Moment
	Queued uint64 // This many ticks of input after Moment.Input have reached the server.
}

// A Moment is a tick of the server, with the last tick of the client's input that it
// had acted on by then.
type Moment struct{ Tick, Input uint64 }

// Append appends h.
func (h *Header) Append(buf []byte) []byte {
	second := Version<<4 | byte(h.Kind)
	if h.Opening {
		second |= flagOpening
	}
	if h.Declared {
		second |= flagDeclared
	}
	if buf = le.AppendUint32(append(buf, magic, second), h.Connection); h.Kind >= Reply {
		return buf
	}
	if h.Opening {
		buf = le.AppendUint32(le.AppendUint32(buf, h.Server), h.LastClosed)
	}
	return AppendNumbers(buf, h.Sequence, h.Tick, h.Input, h.Queued)
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal appends the checksum to a header and a body.
func Seal(packet []byte) []byte { return le.AppendUint32(packet, crc32.Checksum(packet, castagnoli)) }

// Open checks a packet of at most limit bytes, and returns its header and its body.
func Open(packet []byte, limit int) (h Header, body []byte, err error) {
	end := len(packet) - ChecksumSize
	switch {
	case len(packet) > limit:
		return h, nil, fmt.Errorf("%w: a packet has %d bytes, and Limits.PacketSize is %d", ErrTooLarge, len(packet), limit)
	case len(packet) > 0 && packet[0] != magic:
		return h, nil, fmt.Errorf("%w: it is not one of Muster's", ErrForeign)
	case end < 2:
		return h, nil, errCut
	case crc32.Checksum(packet[:end], castagnoli) != le.Uint32(packet[end:]):
		return h, nil, Damaged("its checksum is wrong")
	case packet[1]>>4 != Version:
		return h, nil, fmt.Errorf("%w: the other end has version %d of the wire format, and this one has %d", ErrIncompatible, packet[1]>>4, Version)
	}
	r := NewReader(packet[2:end])
	h = Header{Kind: Kind(packet[1] & kindMask), Connection: uint32(r.word(4))}
	if h.Kind < Reply {
		h.Opening, h.Declared = packet[1]&flagOpening != 0, packet[1]&flagDeclared != 0
		if h.Opening {
			h.Server, h.LastClosed = uint32(r.word(4)), uint32(r.word(4))
		}
		h.Sequence, h.Tick, h.Input, h.Queued = r.Number(), r.Number(), r.Number(), r.Number()
	}
	if segment := NewReader(r.Rest()); h.Kind == Segment {
		if segment.Number(); len(segment.Rest()) == 0 {
			r.fail()
		}
	}
	if h.Opening && h.Input+h.Queued > 0 {
		r.fail()
	}
	return h, r.Rest(), r.Err()
}

// The first byte of a message on the reliable stream says what it holds.
const (
	Hello        = iota // The schema. It is the first message, and comes once.
	FirstAliases        // The number of aliases at the connection's first tick.
	LargeRecords        // A Moment, and the body of a Records packet.
	Event               // The number of a column, and a value.
)
