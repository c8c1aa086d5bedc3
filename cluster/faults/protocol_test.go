//go:build unix

package faults

import (
	"syscall"
	"time"

	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/registry"
)

// An order goes to a worker's standard input, and replaces the one before.
type order struct {
	Play       bool
	Addressees []registry.Entity // Letters go to these.
	Census     int               // A zone at rest counts itself once for each new number.
	Swap       map[string]string // A zone at rest that is named here hands entities to the other.

	Trap *trap // It stays set until it springs.
	Stop bool
}

// A trap has a worker send itself a signal the Nth time that it takes a step.
type trap struct {
	Step   fault.Step
	Nth    int
	Signal syscall.Signal
}

// An event comes from a worker's standard output. It is written before the worker goes on, so
// a kill loses none.
type event struct {
	Kind     eventKind
	Zone     string            `json:",omitzero"`
	Tenancy  uint64            `json:",omitzero"` // It names one stay of the zone on the worker.
	Number   uint64            `json:",omitzero"`
	Entities []registry.Entity `json:",omitzero"`
	Sent     time.Time         `json:",omitzero"`
	Text     string            `json:",omitzero"`
	Count    *count            `json:",omitzero"`
}

type eventKind string

const (
	zoneTaken   eventKind = "taken"
	zoneBegan   eventKind = "began"
	zoneCounted eventKind = "counted"
	zoneStopped eventKind = "stopped"

	played   eventKind = "played"   // Number is the zone's clock.
	arrived  eventKind = "arrived"  // Entities has the root first.
	sent     eventKind = "sent"     // Number is the letter's.
	received eventKind = "received" // So it is here.

	trapped   eventKind = "trapped" // Text is the step.
	lostLease eventKind = "lost its lease"
	remarked  eventKind = "remarked"   // Text is an error that a fault may cause.
	wentWrong eventKind = "went wrong" // Text is one that none should.
)

// A count is one zone's part of a census.
type count struct {
	Census            int
	IsBusy            bool
	Frames            uint64
	Entities, Walkers []registry.Entity
	Receipts          []uint64
}
