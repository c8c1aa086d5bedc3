package art

import (
	"math"
	"slices"
)

// SampleRate is that of Sounds, which have one channel.
const SampleRate = 22050

// rest is a silent note. The others count semitones from middle C.
const rest = -99

// Sounds returns the clips that the game and its prefabs name.
func Sounds() map[string][]float32 {
	return map[string][]float32{
		"jump":   slide(square, 0.14, 2, 16),
		"stomp":  slide(square, 0.14, 0, -20),
		"hurt":   slide(square, 0.5, 12, -18),
		"coin":   tune(square, 0.07, 23, 28),
		"gem":    tune(square, 0.06, 19, 24, 28, 31, 36),
		"flag":   tune(triangle, 0.09, 12, 16, 19),
		"switch": slices.Concat(tune(square, 0.05, 7, 0), slide(square, 0.7, -26, -17)),
		"exit":   tune(square, 0.11, 12, 16, 19, 24, 19, 24),
		"menu":   tune(triangle, 0.06, 19),
		"pause":  tune(triangle, 0.4, 0, 7, 16, 7, -3, 4, 12, 4, -7, 0, 9, 0, -5, 2, 11, 2),
		"theme": mix(
			tune(square, 0.2,
				7, rest, 12, 14, 16, rest, 14, 12, 9, rest, 12, 9, 4, rest, rest, rest,
				5, rest, 9, 12, 17, rest, 16, 12, 14, rest, 11, 9, 7, rest, rest, rest,
				7, rest, 12, 14, 16, rest, 19, 16, 21, rest, 16, 14, 12, rest, 9, rest,
				17, 16, 14, 12, 14, rest, 11, 7, 12, rest, 7, rest, 12, rest, rest, rest),
			tune(triangle, 0.4,
				-12, -5, -12, -5, -15, -8, -15, -8, -19, -12, -19, -12, -17, -10, -17, -10,
				-12, -5, -12, -5, -15, -8, -15, -8, -19, -12, -17, -10, -12, -5, -12, rest),
		),
	}
}

// A wave gives the sample at a phase from 0 to 1.
type wave func(phase float64) float64

func square(phase float64) float64   { return math.Copysign(0.15, 0.5-phase) }
func triangle(phase float64) float64 { return 1.4*math.Abs(phase-0.5) - 0.35 }

// slide is a note that goes from one pitch to another as it dies away.
func slide(w wave, seconds, from, to float64) []float32 {
	const middleC, attack = 261.63, 60 // in hertz and in samples
	samples, phase := make([]float32, int(math.Round(seconds*SampleRate))), 0.0
	if from == rest {
		return samples
	}
	for i := range samples {
		done := float64(i) / float64(len(samples))
		phase = math.Mod(phase+middleC*math.Exp2((from+(to-from)*done)/12)/SampleRate, 1)
		samples[i] = float32(w(phase) * min(float64(i)/attack, 1-done))
	}
	return samples
}

// tune plays notes of one length in turn.
func tune(w wave, seconds float64, notes ...float64) (samples []float32) {
	for _, note := range notes {
		samples = append(samples, slide(w, seconds, note, note)...)
	}
	return samples
}

// mix adds b to a, which is at least as long.
func mix(a, b []float32) []float32 {
	for i, sample := range b {
		a[i] += sample
	}
	return a
}
