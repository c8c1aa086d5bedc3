//go:build !unix

package inspect_test

// Only Unix can stop a process with a signal.
var processParts []pagePart
