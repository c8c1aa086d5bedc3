package anim

import (
	"math"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/stock"
)

// Mode says what happens at the end of a clip or a spline.
type Mode uint8

const (
	// Once stops at the end.
	Once Mode = iota
	// Loop starts again from the beginning.
	Loop
	// PingPong turns round at each end.
	PingPong
)

var modes = stock.Enum[Mode]{Kind: "play mode", Names: []string{"Once", "Loop", "PingPong"}}

// String returns the constant's name.
func (m Mode) String() string { return modes.String(m) }

// MarshalText returns the constant's name.
func (m Mode) MarshalText() ([]byte, error) { return modes.Marshal(m) }

// UnmarshalText accepts a constant's name in any letter case.
func (m *Mode) UnmarshalText(text []byte) error { return modes.Unmarshal(m, text) }

// A playhead is a place on a course of some length: a time or a distance.
type playhead struct {
	progress float64 // what to store; under PingPong it goes up to twice the length
	place    float64 // from 0 to the length
	wrapped  bool    // Loop has started again during the step
	finished bool
}

// returning reports whether h is on the second leg of PingPong.
func (h playhead) returning() bool { return h.place != h.progress }

// advance moves on from progress by step. The length must be finite and not
// negative. Values that are not finite count as zero.
func (m Mode) advance(progress, step, length float64, backwards bool) playhead {
	progress = orZero(orZero(progress) + orZero(step))
	if m != Loop && m != PingPong {
		progress = scalar.Clamp(progress, 0, length)
		return playhead{progress: progress, place: progress, finished: backwards && progress == 0 || !backwards && progress == length}
	}
	if length == 0 {
		return playhead{}
	}
	period := length
	if m == PingPong {
		period *= 2
	}
	outside := progress < 0 || progress >= period
	if outside {
		progress = math.Mod(math.Mod(progress, period)+period, period)
	}
	if progress > length {
		return playhead{progress: progress, place: period - progress}
	}
	return playhead{progress: progress, place: progress, wrapped: outside && m == Loop}
}

func orZero(x float64) float64 {
	if !scalar.IsFinite(x) {
		return 0
	}
	return x
}

// Interpolation says how a [Track] gets from one key to the next.
type Interpolation uint8

const (
	// Linear moves at a steady rate. Rotations take the short way round.
	Linear Interpolation = iota
	// Step holds each key's value until the next key.
	Step
)

var interpolations = stock.Enum[Interpolation]{Kind: "interpolation", Names: []string{"Linear", "Step"}}

// String returns the constant's name.
func (i Interpolation) String() string { return interpolations.String(i) }

// MarshalText returns the constant's name.
func (i Interpolation) MarshalText() ([]byte, error) { return interpolations.Marshal(i) }

// UnmarshalText accepts a constant's name in any letter case.
func (i *Interpolation) UnmarshalText(text []byte) error { return interpolations.Unmarshal(i, text) }
