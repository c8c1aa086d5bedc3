//go:build unix

package faults

import (
	"syscall"
	"testing"

	"github.com/muster/muster/cluster/internal/fault"
)

func (tr *trial) wakeAfterLease(m *member) {
	tr.Helper()
	tr.outlast(m, func() { m.signal(syscall.SIGCONT) })
}

func TestFreezePastLease(t *testing.T) {
	t.Parallel()
	eachSeed(t, "anywhere", func(t *testing.T, seed uint64) {
		t.Parallel()
		tr := startTrial(t, seed, settings{workers: 2})
		m := pick(tr.random, tr.members)
		m.signal(syscall.SIGSTOP)
		tr.wakeAfterLease(m)
		tr.finish()
	})
	chosen := []fault.Step{fault.Departed, fault.Uploading, fault.Uploaded, fault.Claimed}
	if isLongForm() {
		chosen = steps
	}
	for _, step := range chosen {
		eachSeed(t, string(step), func(t *testing.T, seed uint64) {
			t.Parallel()
			tr := startTrial(t, seed, settings{workers: 2})
			tr.wakeAfterLease(tr.trapOne(step, syscall.SIGSTOP))
			tr.finish()
		})
	}
}
