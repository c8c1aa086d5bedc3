// Package probe shows the inspector what the packages below it do not export.
// They fill it in, and it imports none of them.
package probe

import (
	"reflect"

	"github.com/muster/muster/internal/core"
)

// A Scheduler is the inside of a system.Scheduler.
type Scheduler interface {
	// Outcome tells of the updates so far, the one that is ending included.
	Outcome() Outcome
	// States lists the game states, in the order made.
	States() []States
	// PausedByState reports whether a state stops game time, whatever SetPaused says.
	PausedByState() bool
	// HoldStates makes the changes of state that wait go on waiting, until an Update is
	// not stopped by SetPaused, or a state is set.
	HoldStates()
}

// SchedulerOf is given a *system.Scheduler. Package system sets it.
var SchedulerOf func(scheduler any) Scheduler

// An Outcome counts a Scheduler's updates. A Restore does not rewind it.
type Outcome struct {
	Played   uint64 // These were not paused.
	Failures uint64
	Failure  error  // This is the latest,
	FailedAt uint64 // and this is what Played was then.
}

// A States is a system.States of any type.
type States interface {
	// Values returns the state, and the one that the next Update will be in.
	Values() (current, next reflect.Value)
	// Named returns the first states that the game has named in setting it up.
	Named() []reflect.Value
	SetValue(next reflect.Value)
}

// Servers lists a World's open replication servers, oldest first.
type Servers struct {
	core.Exempt
	// Each returns a *replicate.Server, or nil if the game has dropped it.
	List []func() any
}

// ServersOf finds a World's Servers.
var ServersOf = core.NewKind[Servers]()
