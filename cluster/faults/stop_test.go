//go:build unix

package faults

import (
	"slices"
	"testing"
)

// A zone that went back to an earlier state would play some frame twice.
func TestStopLosesNothing(t *testing.T) {
	t.Parallel()
	eachSeed(t, "in turn", func(t *testing.T, seed uint64) {
		// No lease runs out here, however slow the machine is.
		tr := startTrial(t, seed, settings{workers: 3, lease: patience})
		for _, m := range slices.Clone(tr.members) {
			tr.stop(m)
			tr.join(nil)
			tr.play()
		}
		for len(tr.members) > 0 {
			tr.stop(pick(tr.random, tr.members))
		}
		tr.join(nil)
		tr.play()
		counts := tr.census()
		tr.locked(func() {
			for zone, frames := range tr.oracle.frames {
				distinct := len(slices.Compact(slices.Sorted(slices.Values(frames))))
				if distinct != len(frames) || counts[zone].Frames != uint64(distinct) {
					t.Errorf("zone %q has played %d frames, %d of them distinct, and its clock says %d", zone, len(frames), distinct, counts[zone].Frames)
				}
			}
		})
	})
}
