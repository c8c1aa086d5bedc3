package system

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A Spec describes a system. Only Name and Run are required.
type Spec struct {
	// Name is unique within a Scheduler.
	Name  string
	Phase Phase
	// Priority orders a phase: lower first, ties in the order added.
	Priority int
	// After and Before name systems that this one must follow or precede, whatever
	// their priorities. They may be added later, but before the next Update.
	After, Before []string
	// Requires selects what [Frame.Entities] yields.
	Requires []registry.TypeID
	// Run is called once per update, or once per step in a fixed phase.
	Run func(*Frame) error

	// If, unless nil, is asked just before Run, which is skipped on false.
	If func(*Frame) bool
	// Every, if positive, gives the system a turn each time that much game time
	// has passed, and at most one per update or step. The Frame's Delta is then
	// the time since the last turn.
	Every time.Duration
	// RealTime makes the system ignore pause and time scale, as a menu should.
	// It cannot be set in a fixed phase.
	RealTime bool

	// Reads and Writes declare the component, resource and relation types that
	// Run and If use. Writing includes reading. A system that declares any may
	// run beside others of its phase, so it must leave structural changes and
	// events to [Frame.Commands]. One that declares none runs alone.
	Reads, Writes []registry.TypeID
}

func (spec *Spec) validate() error {
	switch {
	case spec.Name == "":
		return errors.New("the Spec has no Name")
	case spec.Run == nil:
		return errors.New("the Spec has no Run")
	case !spec.Phase.valid():
		return fmt.Errorf("%v is not a phase", spec.Phase)
	case spec.Every < 0:
		return fmt.Errorf("the period Every is negative (%v)", spec.Every)
	}
	for _, name := range spec.After {
		if slices.Contains(spec.Before, name) {
			return cycle(spec.Name, []string{name})
		}
	}
	return nil
}

// A Frame is what a system is given for one run. It is reused, so do not keep
// it.
type Frame struct {
	World *registry.World
	// Delta is the game time that this run covers: the step in a fixed phase,
	// and otherwise the argument of Update times the time scale.
	Delta time.Duration
	// Dt is Delta in seconds.
	Dt float32
	// Alpha is the part of a fixed step that has passed but is not simulated
	// yet, from 0 to 1. Draw previous + Alpha·(current − previous). It is 1
	// inside a fixed phase, and when there is no fixed step.
	Alpha float32
	// Tick is the number, from 1, of the step in a fixed phase, and otherwise of
	// the Update. One that is paused counts only for systems with RealTime.
	Tick uint64
	// Commands is applied after the system, or after the last of the
	// neighbours that may run beside it. It is discarded if the system fails.
	Commands *registry.Commands
	// Workers is the Scheduler's number of workers, for a view's Parallel.
	Workers int

	seed   uint64
	system *system // nil in a Frame that a test made by hand
}

// Entities yields the entities that have every type in the system's Requires.
// With no Requires, that is every entity with a component.
func (f *Frame) Entities() iter.Seq[registry.Entity] { return f.query().Entities() }

func (f *Frame) world() *registry.World {
	if f.World == nil {
		panic(errors.New("system: the Frame has no World; get one from Scheduler.Update, or set its World"))
	}
	return f.World
}

func (f *Frame) query() view.Query {
	if f.system == nil {
		return view.All(f.world())
	}
	return f.system.query
}
