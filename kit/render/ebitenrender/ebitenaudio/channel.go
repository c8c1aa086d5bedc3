package ebitenaudio

import "math"

// All times here are in seconds.
const (
	// fadeTime is how long a gain takes to change, so that nothing clicks.
	fadeTime = 0.005
	// maxDrift is how far the device may be from the game. A channel that is further
	// ahead waits, as when a hidden browser tab gets no updates, and then seeks.
	maxDrift = 1.0
)

// A channel plays one clip from one place onwards. A seek makes a new channel.
type channel struct {
	clip   *clip
	at     float64 // the place in the clip
	period float64 // where a loop starts again, or 0
	speed  float64

	// owed is the real time that the game has listed the voice for, less what has
	// been played of it. The device takes sound in bursts, so it swings around 0.
	owed float64
	// A released channel has left the list of voices. It plays what it owes and fades.
	released bool

	gain, target, slope [2]float32 // left and right
}

// aim starts a fade to the given gains.
func (c *channel) aim(target [2]float32) {
	c.target = target
	for i := range target {
		c.slope[i] = max(target[i]-c.gain[i], c.gain[i]-target[i]) / (fadeTime * SampleRate)
	}
}

// ended reports whether the clip has no more to play.
func (c *channel) ended() bool { return c.period == 0 && c.at >= c.clip.seconds() }

// done reports whether a released channel can be dropped.
func (c *channel) done() bool { return c.ended() || c.owed < -2*fadeTime }

// mixInto adds the next frames of sound to out.
func (c *channel) mixInto(out [][2]float32) {
	for i := range out {
		if c.owed < -maxDrift {
			return
		}
		if c.ended() {
			c.owed -= float64(len(out)-i) / SampleRate
			return
		}
		if c.owed -= 1.0 / SampleRate; c.released && c.owed < 0 && c.target != [2]float32{} {
			c.aim([2]float32{})
		}
		for side, v := range c.sample() {
			c.gain[side] += min(max(c.target[side]-c.gain[side], -c.slope[side]), c.slope[side])
			out[i][side] += v * c.gain[side]
		}
		if c.at += c.speed / SampleRate; c.period > 0 && c.at >= c.period {
			c.at = math.Mod(c.at, c.period)
		}
	}
}

// sample returns the sound at c.at, from a Catmull-Rom curve through four frames.
func (c *channel) sample() (v [2]float32) {
	frames, position := c.clip.frames, c.at*c.clip.rate
	if position >= float64(len(frames)) { // A loop may be longer than its clip.
		return v
	}
	first, t := int(position)-1, float32(position-math.Floor(position))
	var near [4][2]int16
	if first >= 0 && first+4 <= len(frames) {
		near = [4][2]int16(frames[first:])
	} else {
		for k := range near {
			if near[k] = frames[min(max(first+k, 0), len(frames)-1)]; c.period > 0 && first+k >= len(frames) {
				near[k] = frames[(first+k)%len(frames)]
			}
		}
	}
	for side := range v {
		p0, p1, p2, p3 := float32(near[0][side]), float32(near[1][side]), float32(near[2][side]), float32(near[3][side])
		v[side] = (p1 + t/2*(p2-p0+t*(2*p0-5*p1+4*p2-p3+t*(3*(p1-p2)+p3-p0)))) / 32768
	}
	return v
}
