//go:build unix

package faults

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/muster/muster/cluster/internal/fault"
)

var steps = []fault.Step{
	fault.Departed, fault.Committed, fault.Delivered, fault.Arrived, fault.Refused,
	fault.Frozen, fault.Uploading, fault.Uploaded, fault.Recorded, fault.Trimmed,
	fault.Claimed, fault.Replayed,
}

func TestKillAtEachStep(t *testing.T) {
	t.Parallel()
	for _, step := range steps {
		eachSeed(t, string(step), func(t *testing.T, seed uint64) {
			t.Parallel()
			tr := startTrial(t, seed, settings{workers: 2})
			tr.replaceDead(tr.trapOne(step, syscall.SIGKILL))
			tr.finish()
		})
	}
}

// No checkpoint falls due, so the successors have every crossing to replay.
func TestKillAllAfterEntitiesReturn(t *testing.T) {
	t.Parallel()
	eachSeed(t, "all", func(t *testing.T, seed uint64) {
		tr := startTrial(t, seed, settings{workers: 1, checkpoint: time.Hour})
		for range 2 {
			var before int
			tr.locked(func() { before = tr.oracle.returns })
			tr.await("entities have crossed and returned", func() bool { return tr.oracle.returns >= before+20 })
			tr.kill(tr.members[0])
			tr.join(nil)
			tr.play()
		}
		tr.finish()
	})
}

func TestKillBothAsTheySwap(t *testing.T) {
	t.Parallel()
	for _, step := range []fault.Step{fault.Committed, fault.Delivered} {
		eachSeed(t, string(step), func(t *testing.T, seed uint64) {
			t.Parallel()
			tr := startTrial(t, seed, settings{workers: 2})
			pair, from := slices.Clone(tr.members), tr.restWithEntities()
			tr.order.Swap = map[string]string{from[0]: from[1], from[1]: from[0]}
			for _, m := range pair {
				tr.arm(m, trap{step, 1, syscall.SIGKILL})
			}
			tr.order.Swap = nil
			for _, m := range pair {
				tr.awaitTrap(m, step)
			}
			for _, m := range pair {
				tr.replaceDead(m)
			}
			tr.finish()
		})
	}
}

// restWithEntities brings the game to rest, and returns a zone of each worker that is not empty.
func (tr *trial) restWithEntities() []string {
	for ; ; tr.play() {
		counts, found := tr.census(), []string(nil)
		tr.locked(func() {
			for _, m := range tr.members {
				for _, t := range m.tenancies {
					if len(counts[t.zone].Entities) > 0 {
						found = append(found, t.zone)
						break
					}
				}
			}
		})
		if len(found) == len(tr.members) {
			return found
		}
	}
}
