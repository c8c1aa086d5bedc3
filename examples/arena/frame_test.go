package main

import (
	"io"
	"testing"
)

// BenchmarkBattle plays the battle of the main job, for profiles.
func BenchmarkBattle(b *testing.B) {
	prefabs, err := loadPrefabs(options{}, io.Discard)
	must(b, err)
	const frames = 300
	for b.Loop() {
		b.StopTimer()
		g, err := newGame(prefabs, 1)
		must(b, err)
		must(b, g.deploy(1, 10_000))
		b.StartTimer()
		for range frames {
			must(b, g.step())
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*frames), "ms/frame")
}
