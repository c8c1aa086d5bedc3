// Package suite holds Muster's side of the common ECS workloads, and a way to
// time several things in turn.
package suite

import (
	"runtime"
	"slices"
	"time"
)

// A Trial is a piece of work that can be run any number of times.
type Trial struct {
	// Before, if not nil, runs before each Run and is not timed.
	Before func()
	Run    func()
}

// sampleTime is the least timed work in one sample.
const sampleTime = 2 * time.Millisecond

// Sample returns the mean time of a Run in nanoseconds.
func (t Trial) Sample() float64 {
	var total time.Duration
	runs := 0
	for batch := 1; total < sampleTime; runs += batch {
		if t.Before != nil {
			t.Before()
		} else if runs > 0 {
			batch = runs
		}
		start := time.Now()
		for range batch {
			t.Run()
		}
		total += time.Since(start)
	}
	return float64(total) / float64(runs)
}

// Samples are the times of one Trial in nanoseconds, one for each round.
type Samples []float64

// Interleave times the trials in turn, for a number of rounds after one to warm up.
func Interleave(rounds int, trials ...Trial) []Samples {
	samples := make([]Samples, len(trials))
	runtime.GC()
	for round := range rounds + 1 {
		for i, t := range trials {
			if ns := t.Sample(); round > 0 {
				samples[i] = append(samples[i], ns)
			}
		}
	}
	return samples
}

// Median returns the middle sample.
func (s Samples) Median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

// Over returns the median, over the rounds, of s divided by other.
func (s Samples) Over(other Samples) float64 {
	ratios := make(Samples, len(s))
	for i := range s {
		ratios[i] = s[i] / other[i]
	}
	return ratios.Median()
}
