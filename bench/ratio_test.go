package main

import (
	"testing"
	"time"

	"github.com/muster/muster/bench/internal/suite"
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
	var tops, bottoms suite.Samples
	for range max(b.N, 10) {
		tops = append(tops, float64(top()))
		bottoms = append(bottoms, float64(bottom()))
	}
	b.ReportMetric(tops.Over(bottoms), unit)
	b.ReportMetric(0, "ns/op")
}
