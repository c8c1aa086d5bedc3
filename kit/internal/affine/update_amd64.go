//go:build !purego

package affine

import "golang.org/x/sys/cpu"

func updateRuns(t *Tree, runs []run) {
	if cpu.X86.HasAVX2 {
		updateAVX2(t, runs)
	} else {
		updatePortable(t, runs)
	}
}

// updateAVX2 is updatePortable. There must be a run, and none may be empty.
//
//go:noescape
func updateAVX2(t *Tree, runs []run)
