//go:build unix

package faults

import (
	"flag"
	"fmt"
	"log"
	"os"
	"testing"
	"time"
)

var (
	rounds    = flag.Int("rounds", 1, "how many seeds each test runs with; more than one also adds the slow faults")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first round")
	showNotes = flag.Bool("notes", false, "say what the workers did, also in a test that passes")
)

// patience bounds every wait. It is there to end a test that hangs, and says nothing of speed.
const patience = 2 * time.Minute

// nodes is the server that all the tests share. Those that harm it do not run in parallel.
var nodes *servers

func TestMain(m *testing.M) {
	if description := os.Getenv(roleVariable); description != "" {
		if err := playRole(description); err != nil {
			log.Fatal(err)
		}
		return
	}
	if flag.Parse(); testing.Short() {
		return
	}
	if err := runTests(m); err != nil {
		log.Fatal(err)
	}
}

func runTests(m *testing.M) error {
	dir, err := os.MkdirTemp("", "muster-faults")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is in the temporary folder.
	if reaper, err = startProcess(role{}, nil); err != nil {
		return err
	}
	defer reaper.close()
	if nodes, err = startServers(dir); err != nil {
		return err
	}
	defer nodes.close()
	m.Run()
	return nil
}

func isLongForm() bool { return *rounds > 1 }

// eachSeed runs a subtest for each round.
func eachSeed(t *testing.T, name string, f func(t *testing.T, seed uint64)) {
	for round := range uint64(*rounds) {
		seed := *firstSeed + round
		t.Run(fmt.Sprintf("%s,seed=%d", name, seed), func(t *testing.T) { f(t, seed) })
	}
}

// poll calls try until that succeeds, and returns its last error if patience runs out first.
func poll(try func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
