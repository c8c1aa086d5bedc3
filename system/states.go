package system

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/probe"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// States says which of several states a game is in, such as title, playing or
// paused. A Scheduler has at most one for each type S.
//
// The state is kept in the World. Loading a save or restoring a snapshot sets
// it, and runs no entry or exit function.
type States[S comparable] struct {
	owner *Scheduler
	typ   *core.Type // It is the type of the resource.
	owned *registry.Component[ownedBy[S]]
	// last stands in while the World lacks the resource, as after restoring an older snapshot.
	last stateRecord[S]

	entries, exits map[S][]*system
	sweeper        *system
	pauses         []S
	eachStep       bool
	named          namedStates[S]

	// These describe the change that the present Update makes.
	changing bool
	from, to S
	serial   uint64
}

// A stateRecord is the resource that holds a state.
type stateRecord[S comparable] struct {
	Current, Next S    // They are equal unless a change waits.
	Entered       bool // The entry functions of the first state have run.
	// Serial is that of the change in progress, until a load or a Restore overwrites the record.
	Serial uint64 `save:"-"`
}

// ownedBy is the component of an entity that ends with a state.
type ownedBy[S comparable] struct{ State S }

// A machine is a States of any type.
type machine interface {
	begin()
	changesEachStep() bool
	change() error
	pausing() bool
	probe() probe.States
}

// NewStates returns the States of type S for s, which the next Update enters in
// the state first. It panics with [registry.ErrExists] if s has one already.
func NewStates[S comparable](s *Scheduler, first S) *States[S] {
	s.mustBeAlone("NewStates")
	w, name := s.world, reflect.TypeFor[S]().String()
	m := &States[S]{owner: s, entries: map[S][]*system{}, exits: map[S][]*system{}}
	if slices.ContainsFunc(s.machines, func(other machine) bool { _, same := other.(*States[S]); return same }) {
		panic(fmt.Errorf("system: NewStates: a States of %s %w", name, registry.ErrExists))
	}
	if err := m.register(name); err != nil {
		panic(fmt.Errorf("system: NewStates: %w", err))
	}
	m.typ, m.owned = core.TypeFor[stateRecord[S]](s.core), registry.Type[ownedBy[S]](w)
	m.typ.Saving.Lasting = true
	m.sweeper = s.newTransition("ending what a state of "+name+" owns", m.sweep)
	m.store(stateRecord[S]{Current: first, Next: first})
	m.named.add(first)
	s.machines = append(s.machines, m)
	return m
}

// register names the types that saves hold, with aliases for a further name of S.
func (m *States[S]) register(name string) error {
	w, own := m.owner.world, reflect.TypeFor[S]().String()
	const record, owned = "muster.State[%s]", "muster.OwnedBy[%s]"
	return errors.Join(
		registry.RegisterResource[stateRecord[S]](w, fmt.Sprintf(record, own), registry.Alias(fmt.Sprintf(record, name))),
		registry.Define[ownedBy[S]](w, fmt.Sprintf(owned, own), registry.Alias(fmt.Sprintf(owned, name)), registry.Sparse()),
	)
}

// Alias lets saves open that were written while S had another name or package,
// such as "main.Mode". It fails with [registry.ErrExists] for a name in use.
func (m *States[S]) Alias(name string) error {
	m.mustBeAlone("Alias")
	return m.register(name)
}

var errZeroStates = errors.New("system: a zero States cannot be used; make one with NewStates")

func (m *States[S]) mustBeAlone(op string) {
	m.record()
	m.owner.mustBeAlone(op)
}

func (m *States[S]) record() stateRecord[S] {
	if m.owner == nil {
		panic(errZeroStates)
	}
	if kept := core.As[stateRecord[S]](m.typ.UnwatchedResource()); kept != nil {
		return *kept
	}
	return m.last
}

func (m *States[S]) store(r stateRecord[S]) { m.last = *registry.SetResource(m.owner.world, r) }

// Current returns the state: during an exit function the old one, and during an
// entry function the new. Any system may ask, and need declare nothing.
func (m *States[S]) Current() S { return m.record().Current }

// Set asks for a change of state as the next Update begins, paused or not. The
// last call before then wins, and if it names the current state nothing happens.
func (m *States[S]) Set(next S) {
	m.mustBeAlone("Set")
	r := m.record()
	r.Next, m.owner.statesHeld = next, false
	m.store(r)
}

// OnEnter adds a function to run on entering a state, after those added before.
// It runs like a system that declares nothing, with a Delta of zero.
func (m *States[S]) OnEnter(state S, f func(*Frame) error) { m.on("OnEnter", m.entries, state, f) }

// OnExit is like [States.OnEnter], for leaving a state. What the state owns is still there.
func (m *States[S]) OnExit(state S, f func(*Frame) error) { m.on("OnExit", m.exits, state, f) }

func (m *States[S]) on(op string, lists map[S][]*system, state S, f func(*Frame) error) {
	if m.mustBeAlone(op); f == nil {
		panic(fmt.Errorf("system: %s: the function is nil", op))
	}
	sys := m.owner.newTransition(fmt.Sprintf("%s %v", op, state), f)
	sys.salt = saltOf(fmt.Sprintf("%s %T %d", sys.Name, state, len(lists[state])))
	lists[state] = append(lists[state], sys)
	m.named.add(state)
}

// In returns a condition for [Spec.If], which holds in any of the given states.
func (m *States[S]) In(states ...S) func(*Frame) bool {
	states = slices.Clone(states)
	m.named.add(states...)
	return func(*Frame) bool { return slices.Contains(states, m.Current()) }
}

// PauseIn stops game time, as [Scheduler.SetPaused] does, for as long as the state
// is one of these. That also holds when a load or a Restore has set the state.
func (m *States[S]) PauseIn(states ...S) {
	m.mustBeAlone("PauseIn")
	m.pauses = append(m.pauses, states...)
	m.named.add(states...)
}

// ChangeEachStep has a change that waits made between two fixed steps of one Update
// too, so that the frame rate does not decide in which step the state changes.
func (m *States[S]) ChangeEachStep() {
	m.mustBeAlone("ChangeEachStep")
	m.eachStep = true
	m.owner.stepMachines = slices.DeleteFunc(slices.Clone(m.owner.machines), func(other machine) bool { return !other.changesEachStep() })
}

// Own has e destroyed, with its descendants, when the game next leaves a state.
// A clone of e ends then too. An entity has one such state of each type, so a
// later call replaces it. If e is not alive, nothing happens.
func (m *States[S]) Own(state S, e registry.Entity) {
	m.mustBeAlone("Own")
	m.owned.Set(e, ownedBy[S]{state})
}

// Disown undoes Own, so that e outlasts its state, unless an ancestor ends then.
func (m *States[S]) Disown(e registry.Entity) {
	m.mustBeAlone("Disown")
	m.owned.Discard(e)
}

func (m *States[S]) pausing() bool { return slices.Contains(m.pauses, m.Current()) }

func (m *States[S]) changesEachStep() bool { return m.eachStep }

// begin notes the change that waits, so that a later Set belongs to the next Update.
func (m *States[S]) begin() {
	r := m.record()
	m.changing, m.from, m.to = r.Next != r.Current, r.Current, r.Next
	m.serial++
	r.Serial = m.serial
	m.store(r)
}

// change carries the noted change through, whatever fails on the way.
func (m *States[S]) change() error {
	if !m.changing && m.record().Entered {
		return nil
	}
	var failures []error
	// A load or a Restore that has set the state ends the change.
	overtaken := func() bool { return m.record().Serial != m.serial }
	run := func(list ...*system) {
		for i := 0; i < len(list) && !overtaken(); i++ {
			failures = append(failures, m.owner.runTransition(list[i]))
		}
	}
	if r := m.record(); !r.Entered && !overtaken() {
		r.Entered = true
		m.store(r)
		run(m.entries[r.Current]...)
	}
	if m.changing {
		run(m.exits[m.from]...)
		if run(m.sweeper); !overtaken() {
			r := m.record()
			r.Current = m.to
			m.store(r)
		}
		run(m.entries[m.to]...)
		run(m.sweeper) // An entry function may have given the old state more.
	}
	return errors.Join(failures...)
}

// sweepRounds bounds how often a sweep goes back for what its own hooks have made.
const sweepRounds = 16

func (m *States[S]) sweep(f *Frame) error {
	owned := view.Of[ownedBy[S]](f.World, view.IncludeDisabled())
	for round, again := 0, true; again && round < sweepRounds; round++ {
		again = false
		for e, by := range owned.All() {
			if by.State == m.from {
				again = f.World.DestroyDeep(e)
			}
		}
	}
	return nil
}

func (s *Scheduler) newTransition(name string, f func(*Frame) error) *system {
	sys := s.newSystem(Spec{Name: name, Run: f})
	sys.active, sys.transition, sys.history.known = true, true, true
	return sys
}

func (s *Scheduler) runTransition(sys *system) error {
	s.ticks.sync()
	s.beat, s.now = beat{alpha: 1, tick: s.ticks.Tick}, 0
	_, err := sys.run(&s.beat, &s.now)
	return err
}

func changeStates(machines []machine) (err error) {
	for _, m := range machines {
		m.begin()
	}
	for _, m := range machines {
		err = errors.Join(err, m.change())
	}
	return err
}

func (s *Scheduler) pausedByState() bool { return slices.ContainsFunc(s.machines, machine.pausing) }
