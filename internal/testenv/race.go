//go:build race

package testenv

// Race reports whether the race detector is on. It slows code about tenfold
// and allocates by itself.
const Race = true
