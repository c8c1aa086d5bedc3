package system

import (
	"reflect"
	"slices"
	"sync"

	"github.com/muster/muster/internal/probe"
)

func init() {
	probe.SchedulerOf = func(s any) probe.Scheduler { return schedulerProbe{s.(*Scheduler)} }
}

type schedulerProbe struct{ scheduler *Scheduler }

func (p schedulerProbe) Outcome() probe.Outcome { return p.scheduler.outcome }

func (p schedulerProbe) States() []probe.States {
	var list []probe.States
	for _, m := range p.scheduler.machines {
		list = append(list, m.probe())
	}
	return list
}

func (p schedulerProbe) PausedByState() bool { return p.scheduler.pausedByState() }

func (p schedulerProbe) HoldStates() { p.scheduler.statesHeld = true }

func (m *States[S]) probe() probe.States { return statesProbe[S]{m} }

type statesProbe[S comparable] struct{ states *States[S] }

func (p statesProbe[S]) Values() (current, next reflect.Value) {
	r := p.states.record()
	return reflect.ValueOf(&r.Current).Elem(), reflect.ValueOf(&r.Next).Elem()
}

func (p statesProbe[S]) Named() (list []reflect.Value) {
	for _, state := range p.states.named.all() {
		list = append(list, reflect.ValueOf(&state).Elem())
	}
	return list
}

func (p statesProbe[S]) SetValue(next reflect.Value) {
	state, _ := reflect.TypeAssert[S](next) // It fails only for a nil interface.
	p.states.Set(state)
}

// maxNamedStates bounds the list, for a game that names a state for each level.
const maxNamedStates = 64

// namedStates is the states that a game has mentioned. Go cannot list a type's constants.
type namedStates[S comparable] struct {
	mu   sync.Mutex // In may be called from parallel code.
	list []S
}

func (n *namedStates[S]) add(states ...S) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, state := range states {
		if len(n.list) < maxNamedStates && !slices.Contains(n.list, state) {
			n.list = append(n.list, state)
		}
	}
}

func (n *namedStates[S]) all() []S {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.list)
}
