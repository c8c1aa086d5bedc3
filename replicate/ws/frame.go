package ws

import (
	"encoding/binary"
	"fmt"

	"github.com/muster/muster/replicate"
)

// A binary WebSocket message is one or more frames, each of which is a packet after its length:
//
//	| length: 2 bytes, little-endian | packet | length | packet | ...
const prefixSize = 2

// packetsPerMessage is how many packets of the greatest size fit in a message.
const packetsPerMessage = 16

// messageLimit returns the most bytes in a WebSocket message, in either direction.
func messageLimit(limits replicate.Limits) int {
	return packetsPerMessage * (prefixSize + limits.PacketSize)
}

func appendFrame(frames, packet []byte) []byte {
	return append(binary.LittleEndian.AppendUint16(frames, uint16(len(packet))), packet...)
}

// firstFrame splits off the first packet of frames, which must be whole.
func firstFrame(frames []byte) (packet, rest []byte) {
	end := prefixSize + int(binary.LittleEndian.Uint16(frames))
	return frames[prefixSize:end], frames[end:]
}

// firstMessage splits off as many whole frames as fit in limit bytes.
func firstMessage(frames []byte, limit int) (message, rest []byte) {
	for rest = frames; len(rest) > 0; {
		_, after := firstFrame(rest)
		if len(frames)-len(after) > limit {
			break
		}
		rest = after
	}
	return frames[:len(frames)-len(rest)], rest
}

var (
	errFraming = fmt.Errorf("%w: a message is not a list of whole packets", replicate.ErrDamaged)
	errText    = fmt.Errorf("%w: a message is text", replicate.ErrDamaged)
)

func errOversize(limit int) error {
	return fmt.Errorf("%w: a message is past the %d bytes that Limits.PacketSize allows", replicate.ErrTooLarge, limit)
}

// checkMessage fails unless a message is one or more whole frames.
func checkMessage(message []byte) error {
	for len(message) >= prefixSize && prefixSize+int(binary.LittleEndian.Uint16(message)) <= len(message) {
		if _, message = firstFrame(message); len(message) == 0 {
			return nil
		}
	}
	return errFraming
}
