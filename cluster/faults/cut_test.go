//go:build unix

package faults

import (
	"testing"
	"time"
)

// The cut begins with a write to a journal. On a stalled link that reaches the server after
// another worker's claim, where only the fence can stop it.
func TestCutOffPastLease(t *testing.T) {
	t.Parallel()
	for _, state := range []linkState{stalled, dropped, deaf} {
		eachSeed(t, string(state), func(t *testing.T, seed uint64) {
			t.Parallel()
			tr := startTrial(t, seed, settings{workers: 2, proxied: true})
			m := pick(tr.random, tr.members)
			tr.must(m.proxy.setAt("muster."+tr.name+".log.out.", state))
			tr.outlast(m, func() { m.proxy.set(open) })
			tr.finish()
		})
	}
}

// The worker keeps its lease, and tries again a commit and a delivery that have landed.
func TestLostAcknowledgements(t *testing.T) {
	t.Parallel()
	eachSeed(t, "deaf", func(t *testing.T, seed uint64) {
		tr := startTrial(t, seed, settings{workers: 2, proxied: true, lease: 5 * time.Second})
		for _, topic := range []string{".log.out.", ".log.in."} {
			m := pick(tr.random, tr.members)
			tr.must(m.proxy.setAt("muster."+tr.name+topic, deaf))
			time.Sleep(tr.lease / 10)
			m.proxy.set(open)
			tr.play()
		}
		tr.finish()
	})
}
