// Package faults tests package cluster with real processes, and a NATS server of three nodes on
// loopback. It has only tests, which need Unix signals. The test binary runs itself again as each
// worker and each node.
//
// A small game keeps entities and messages moving between four zones. Each test kills, freezes or
// cuts off a process, lets the game come to rest, and takes a census of the live Worlds. That is
// compared with what the workers have said on their standard output, and never with a replay.
//
//	go test ./faults                                   the short form, as in CI
//	go test ./faults -timeout 1h -rounds 10 -seed 100  more faults, each with ten seeds
//
// A seed fixes the faults and their order, but not how the processes interleave. With -v the
// tests say how long handovers stalled. With -short they are skipped.
package faults
