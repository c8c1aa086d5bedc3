package ws

import (
	"math/rand/v2"
	"time"

	"github.com/muster/muster/replicate/internal/fifo"
)

// An impairment loses and delays the packets of one direction, as a bad network would.
type impairment struct {
	loss   float64
	delay  time.Duration
	random *rand.Rand

	held   fifo.Queue[byte]      // These are frames, oldest first.
	due    fifo.Queue[time.Time] // This has the time at which each is let through.
	passed []byte
}

func newImpairment(config DialConfig, direction uint64) impairment {
	return impairment{loss: config.Loss, delay: config.Delay, random: rand.New(rand.NewPCG(config.Seed, direction))}
}

// pass takes frames in, and returns those that get through now, which are good until the next call.
func (im *impairment) pass(frames []byte) []byte {
	if im.loss == 0 && im.delay == 0 {
		return frames
	}
	return im.passAt(frames, time.Now())
}

func (im *impairment) passAt(frames []byte, now time.Time) []byte {
	for len(frames) > 0 {
		_, rest := firstFrame(frames)
		if im.random.Float64() >= im.loss && im.held.Len() < waitingBytes {
			im.held.PushAll(frames[:len(frames)-len(rest)])
			im.due.Push(now.Add(im.delay))
		}
		frames = rest
	}
	im.passed = im.passed[:0]
	for im.due.Len() > 0 && !im.due.Items()[0].After(now) {
		packet, _ := firstFrame(im.held.Items())
		im.passed = appendFrame(im.passed, packet)
		im.held.Drop(prefixSize + len(packet))
		im.due.Drop(1)
	}
	return im.passed
}

// clear drops what is held back.
func (im *impairment) clear() {
	im.held.Drop(im.held.Len())
	im.due.Drop(im.due.Len())
}
