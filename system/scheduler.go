package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/muster/muster/internal/command"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/internal/probe"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A Scheduler runs systems over one World.
//
// Its methods belong to the goroutine that calls Update, and to systems that
// run alone. From parallel code, put the call in [registry.Commands.Do]. Only
// [Scheduler.Post], [Scheduler.TryPost] and [Scheduler.Timings] are for any goroutine.
type Scheduler struct {
	world   *registry.World
	core    *core.World
	ctx     context.Context
	workers int
	checks  bool
	fixed   [numPhases]bool
	clock   clock
	memory  *memory

	roster roster
	phases [numPhases]plan // by rank; what the current Update runs
	replan bool            // systems were added or removed since phases was made

	beat beat          // This is what the running phase covers.
	now  time.Duration // This is the stages' clock.

	ticks   ticks
	inbox   inbox
	timings timingBoard
	outcome probe.Outcome

	statesHeld bool      // See probe.Scheduler.
	machines   []machine // They are in the order made.
	// These are the machines with ChangeEachStep.
	stepMachines []machine

	updating  bool // inside Update
	inSystems bool // inside Update, and not yet at the AfterUpdate functions

	onUpdate    callbacks[func(*Frame, registry.Entity)]
	updater     *system // runs onUpdate
	afterUpdate []*func()
	queues      []queue
	queueOf     map[core.Key]queue
}

// NewScheduler returns a Scheduler with no systems. It holds no goroutines
// between updates, and needs no closing: the World does not keep it alive.
func NewScheduler(w *registry.World, opts ...Option) *Scheduler {
	if w == nil {
		panic(errors.New("system: NewScheduler: the World is nil"))
	}
	s := &Scheduler{
		world:   w,
		core:    (*core.World)(w),
		ctx:     context.Background(),
		workers: pool.Workers(0),
		memory:  newMemory((*core.World)(w)),
		clock:   clock{maxSteps: 8, scale: 1},
		roster:  roster{byName: map[string]*system{}, namedBy: map[string][]*system{}},
		inbox:   inbox{limit: defaultPostLimit},
		queueOf: map[core.Key]queue{},
	}
	for _, opt := range opts {
		opt(s)
	}
	for p := range Phase(numPhases) {
		s.phases[p.rank()] = plan{phase: p, fixed: s.fixed[p]}
	}
	s.updater = s.newSystem(Spec{Name: "OnUpdate", Phase: Lifecycle, Run: s.runOnUpdate})
	s.updater.active = true
	s.ticks.start()
	return s
}

// World returns the World that the systems run over.
func (s *Scheduler) World() *registry.World { return s.world }

// Add adds a system, enabled. During an Update it takes effect from the next
// one on. A name in use gives [registry.ErrExists]. It also fails if the After and
// Before lists would form a cycle, or contradict the phases.
func (s *Scheduler) Add(spec Spec) error {
	if err := s.admit(&spec); err != nil {
		return fmt.Errorf("system: Add %q: %w", spec.Name, err)
	}
	s.roster.add(s.newSystem(spec))
	s.replan = true
	return nil
}

func (s *Scheduler) admit(spec *Spec) error {
	if err := cmp.Or(s.alone(), spec.validate()); err != nil {
		return err
	}
	if s.roster.byName[spec.Name] != nil {
		return fmt.Errorf("the name is taken: %w", registry.ErrExists)
	}
	if spec.RealTime && s.fixed[spec.Phase] {
		return fmt.Errorf("RealTime is set, but %v runs at a fixed step", spec.Phase)
	}
	for _, id := range slices.Concat(spec.Requires, spec.Reads, spec.Writes) {
		if s.core.TypeByID(uint32(id)) == nil {
			return fmt.Errorf("the World has no type with id %d", id)
		}
	}
	return s.roster.admit(spec)
}

func (s *Scheduler) newSystem(spec Spec) *system {
	spec.Requires = slices.Clone(spec.Requires)
	spec.Reads = slices.Clone(spec.Reads)
	spec.Writes = slices.Clone(spec.Writes)
	spec.After = slices.Compact(slices.Sorted(slices.Values(spec.After)))
	spec.Before = slices.Compact(slices.Sorted(slices.Values(spec.Before)))
	sys := &system{
		Spec:    spec,
		owner:   s,
		query:   view.All(s.world, spec.Requires...),
		labels:  pprof.WithLabels(s.ctx, pprof.Labels("phase", spec.Phase.String(), "system", spec.Name)),
		salt:    saltOf(spec.Name),
		enabled: true,
		history: s.memory.open(),
	}
	buffer := (*command.Buffer)(&sys.commands)
	for _, id := range spec.Writes {
		buffer.Writes = append(buffer.Writes, s.core.TypeByID(uint32(id)))
	}
	return sys
}

// Remove removes a system. During an Update it takes effect from the next one
// on. An unknown name gives [registry.ErrMissing].
func (s *Scheduler) Remove(name string) error {
	sys, err := s.find("Remove", name)
	if err != nil {
		return err
	}
	s.roster.remove(sys)
	s.memory.close(sys.history, s.inSystems)
	s.replan = true
	return nil
}

// SetEnabled switches a system on or off. During an Update it takes effect from
// the next one on. An unknown name gives [registry.ErrMissing].
func (s *Scheduler) SetEnabled(name string, on bool) error {
	sys, err := s.find("SetEnabled", name)
	if err == nil {
		sys.enabled = on
	}
	return err
}

func (s *Scheduler) find(op, name string) (*system, error) {
	if err := s.alone(); err != nil {
		return nil, fmt.Errorf("system: %s %q: %w", op, name, err)
	}
	sys := s.roster.byName[name]
	if sys == nil {
		return nil, fmt.Errorf("system: %s %q: no system has that name: %w", op, name, registry.ErrMissing)
	}
	return sys, nil
}

var errZeroScheduler = errors.New("system: a zero Scheduler cannot be used; make one with NewScheduler")

func (s *Scheduler) mustExist() {
	if s.core == nil {
		panic(errZeroScheduler)
	}
}

// alone returns an error if the caller may be running beside other code.
func (s *Scheduler) alone() error {
	if s.mustExist(); s.core.Shared() {
		return registry.ErrShared
	}
	return nil
}

func (s *Scheduler) mustBeAlone(op string) {
	if err := s.alone(); err != nil {
		panic(fmt.Errorf("system: %s: %w", op, err))
	}
}
