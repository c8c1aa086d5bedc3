package main

import (
	"slices"
	"testing"
	"time"
)

// timed returns a function that runs f and reports how long it took.
func timed(f func()) func() time.Duration {
	return func() time.Duration {
		start := time.Now()
		f()
		return time.Since(start)
	}
}

// reportRatio runs two measurements in turn, at least ten times each, and
// reports the median of top/bottom under the given unit.
func reportRatio(b *testing.B, unit string, top, bottom func() time.Duration) {
	b.Helper()
	top()
	bottom()
	ratios := make([]float64, max(b.N, 10))
	for i := range ratios {
		ratios[i] = float64(top()) / float64(bottom())
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], unit)
	b.ReportMetric(0, "ns/op")
}
