//go:build !amd64 || purego

package affine

func updateRuns(t *Tree, runs []run) { updatePortable(t, runs) }
