package main

import (
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/muster/muster/system"
)

// A meter plays a game's frames and measures them.
type meter struct {
	game       *game
	last       int64 // the frame to stop at
	frames     int64
	entities   int64 // summed over frames
	busy       time.Duration
	progressed time.Time

	// Allocations are counted from half way, when buffers have grown.
	warmUp, warmAt int64
	mallocs        uint64
}

func newMeter(g *game, last int64) *meter {
	return &meter{game: g, last: last, progressed: time.Now(), warmUp: min((last-g.battle().Frame)/2, 300), mallocs: mallocs()}
}

func mallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

// step plays one frame, and shows progress at the first and every so often.
func (m *meter) step(progress io.Writer) error {
	if m.frames == m.warmUp {
		m.warmAt, m.mallocs = m.frames, mallocs()
	}
	g, start := m.game, time.Now()
	if err := g.step(); err != nil {
		return err
	}
	m.busy += time.Since(start)
	m.frames++
	m.entities += int64(g.world.Len())
	if b := g.battle(); m.frames == 1 || b.Frame == m.last || time.Since(m.progressed) >= time.Second {
		m.progressed = time.Now()
		fmt.Fprintf(progress, "frame %d: %d entities, red lost %d, blue lost %d\n", b.Frame, g.world.Len(), b.Losses[red], b.Losses[blue])
	}
	return nil
}

func (m *meter) report(out io.Writer) {
	allocated := mallocs() - m.mallocs
	g, b := m.game, m.game.battle()
	fmt.Fprintf(out, "%d frames, %d entities, %d shots, red lost %d, blue lost %d\n", b.Frame, g.world.Len(), b.Shots, b.Losses[red], b.Losses[blue])
	if m.frames > 0 {
		perFrame := func(name any, d time.Duration) {
			fmt.Fprintf(out, "  %-10v %9.3f ms/frame\n", name, d.Seconds()*1000/float64(m.frames))
		}
		var previous system.Phase
		for _, info := range g.scheduler.Systems() {
			if info.Phase != previous {
				perFrame(info.Phase, g.scheduler.PhaseTiming(info.Phase).Total)
			}
			previous = info.Phase
		}
		perFrame("total", m.busy)
		fmt.Fprintf(out, "entities per second: %.0f\n", float64(m.entities)/max(m.busy, 1).Seconds())
		fmt.Fprintf(out, "allocations per frame: %.1f, after %d frames of warm-up\n", float64(allocated)/float64(max(m.frames-m.warmAt, 1)), m.warmAt)
		fmt.Fprintf(out, "draw calls in the last frame: %d\n", g.screen.calls)
	}
	fmt.Fprintf(out, "checksum: %016x\n", checksum(g.world))
}
