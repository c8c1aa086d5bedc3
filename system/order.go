package system

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

// A roster holds a Scheduler's systems, and works out their running order. Their
// After and Before lists form no cycle, and agree with the phases.
type roster struct {
	byPriority []*system // They are by phase, then by priority, then as added.
	byName     map[string]*system
	namedBy    map[string][]*system // These have the name in their After or Before.
	running    []*system            // It is nil while it has to be worked out again.
}

func (r *roster) add(sys *system) {
	after, _ := slices.BinarySearchFunc(r.byPriority, sys, func(a, b *system) int {
		return cmp.Or(cmp.Compare(a.Phase.rank(), b.Phase.rank()), cmp.Compare(a.Priority, b.Priority), -1)
	})
	r.byPriority, r.byName[sys.Name], r.running = slices.Insert(r.byPriority, after, sys), sys, nil
	for _, name := range slices.Concat(sys.After, sys.Before) { // No name is there twice.
		r.namedBy[name] = append(r.namedBy[name], sys)
	}
}

func (r *roster) remove(sys *system) {
	isSys := func(other *system) bool { return other == sys }
	r.byPriority, r.running = slices.DeleteFunc(r.byPriority, isSys), nil
	delete(r.byName, sys.Name)
	for _, name := range slices.Concat(sys.After, sys.Before) {
		if r.namedBy[name] = slices.DeleteFunc(r.namedBy[name], isSys); len(r.namedBy[name]) == 0 {
			delete(r.namedBy, name)
		}
	}
}

// leaders yields the systems that spec must run after, by its wish or by theirs.
func (r *roster) leaders(spec *Spec) iter.Seq[*system] {
	return r.neighbours(spec.Name, spec.After, func(other *system) []string { return other.Before })
}

// followers is the opposite of leaders.
func (r *roster) followers(spec *Spec) iter.Seq[*system] {
	return r.neighbours(spec.Name, spec.Before, func(other *system) []string { return other.After })
}

func (r *roster) neighbours(name string, own []string, theirs func(*system) []string) iter.Seq[*system] {
	return func(yield func(*system) bool) {
		for _, other := range own {
			if sys := r.byName[other]; sys != nil && !yield(sys) {
				return
			}
		}
		for _, sys := range r.namedBy[name] {
			if slices.Contains(theirs(sys), name) && !yield(sys) {
				return
			}
		}
	}
}

// admit returns an error if there would be no order with spec added.
func (r *roster) admit(spec *Spec) error {
	if slices.Contains(spec.After, spec.Name) || slices.Contains(spec.Before, spec.Name) {
		return cycle(spec.Name, nil)
	}
	leaders := map[*system]bool{}
	for sys := range r.leaders(spec) {
		if leaders[sys] = true; sys.Phase.rank() > spec.Phase.rank() {
			return contradiction(&sys.Spec, spec)
		}
	}
	for sys := range r.followers(spec) {
		if sys.Phase.rank() < spec.Phase.rank() {
			return contradiction(spec, &sys.Spec)
		}
	}
	if len(leaders) == 0 {
		return nil
	}
	if path := r.pathTo(leaders, spec, map[*system]bool{}); path != nil {
		slices.Reverse(path)
		return cycle(spec.Name, path)
	}
	return nil
}

// pathTo returns the names on a way from spec to one of the goals, last first, or nil.
func (r *roster) pathTo(goals map[*system]bool, spec *Spec, seen map[*system]bool) []string {
	for sys := range r.followers(spec) {
		if goals[sys] {
			return []string{sys.Name}
		}
		if !seen[sys] {
			seen[sys] = true
			if path := r.pathTo(goals, &sys.Spec, seen); path != nil {
				return append(path, sys.Name)
			}
		}
	}
	return nil
}

func cycle(name string, through []string) error {
	names := slices.Concat([]string{name}, through, []string{name})
	for i := range names {
		names[i] = strconv.Quote(names[i])
	}
	return fmt.Errorf("the order forms a cycle: %s", strings.Join(names, " before "))
}

func contradiction(first, second *Spec) error {
	return fmt.Errorf("%q in %v cannot run before %q in %v, which is an earlier phase", first.Name, first.Phase, second.Name, second.Phase)
}

// unknownNames returns an error for each After or Before that names no system.
func (r *roster) unknownNames() (err error) {
	for _, sys := range r.byPriority {
		for _, name := range slices.Concat(sys.After, sys.Before) {
			if r.byName[name] == nil {
				hint := suggest.Hint(name, maps.Keys(r.byName))
				err = errors.Join(err, fmt.Errorf("system %q: its After or Before names the system %q: %w%s", sys.Name, name, registry.ErrMissing, hint))
			}
		}
	}
	return err
}

// inOrder returns the systems in running order: each time the first by
// preference that waits for no other.
func (r *roster) inOrder() []*system {
	if len(r.namedBy) == 0 {
		return r.byPriority
	}
	if r.running != nil {
		return r.running
	}
	var ready places
	preferred, place, waiting := r.byPreference(), map[*system]int{}, map[*system]int{}
	for i, sys := range preferred {
		place[sys] = i
		for range r.leaders(&sys.Spec) {
			waiting[sys]++
		}
		if waiting[sys] == 0 {
			ready.IntSlice = append(ready.IntSlice, i)
		}
	}
	for ready.Len() > 0 {
		sys := preferred[heap.Pop(&ready).(int)]
		r.running = append(r.running, sys)
		for next := range r.followers(&sys.Spec) {
			if waiting[next]--; waiting[next] == 0 {
				heap.Push(&ready, place[next])
			}
		}
	}
	return r.running
}

// byPreference is byPriority with each system moved up to the first that its Before
// names, so that the one with the wish moves and the others keep their order.
func (r *roster) byPreference() (list []*system) {
	listed := map[*system]bool{}
	var add func(*system)
	add = func(sys *system) {
		if listed[sys] {
			return
		}
		listed[sys] = true
		for _, other := range slices.SortedStableFunc(slices.Values(r.namedBy[sys.Name]), func(a, b *system) int { return cmp.Compare(a.Priority, b.Priority) }) {
			if slices.Contains(other.Before, sys.Name) {
				add(other)
			}
		}
		list = append(list, sys)
	}
	for _, sys := range r.byPriority {
		add(sys)
	}
	return list
}

// places is a heap of indices.
type places struct{ sort.IntSlice }

func (h *places) Push(place any) { h.IntSlice = append(h.IntSlice, place.(int)) }

func (h *places) Pop() any {
	last := h.IntSlice[h.Len()-1]
	h.IntSlice = h.IntSlice[:h.Len()-1]
	return last
}
