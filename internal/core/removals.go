package core

import "github.com/muster/muster/internal/container"

// A removal is a component or link whose OnRemove hooks have begun. It stays in
// progress until its hookScope ends, and repeating it meanwhile does nothing.
type removal struct {
	typ     *Type // It is nil once the entity or the link has gone.
	rest    hookList[valueHook]
	subject uint32 // This is a slot or, for a relation, a link.
	outer   uint32 // This is the subject's removal before this one, plus one.
}

// removals is a stack of those in progress.
type removals struct {
	stack []removal
	last  container.Paged[uint32] // It gives each subject's innermost removal, plus one.
}

func (s *removals) none() bool { return len(s.stack) == 0 }

// find returns the index of the removal of t from a subject, or -1.
func (s *removals) find(t *Type, subject uint32) int {
	for i := s.last.Get(subject); i != 0; i = s.stack[i-1].outer {
		if s.stack[i-1].typ == t {
			return int(i - 1)
		}
	}
	return -1
}

// begin returns the index of a removal, which it begins if need be.
func (s *removals) begin(t *Type, subject uint32) int {
	if i := s.find(t, subject); i >= 0 {
		return i
	}
	last := s.last.At(subject)
	s.stack = append(s.stack, removal{t, t.hooks[OnRemove], subject, *last})
	*last = uint32(len(s.stack))
	return len(s.stack) - 1
}

// end ends all but the first n removals.
func (s *removals) end(n int) {
	for i := len(s.stack) - 1; i >= n; i-- {
		*s.last.At(s.stack[i].subject) = s.stack[i].outer
		s.stack[i] = removal{}
		s.stack = s.stack[:i]
	}
}

// abandonEntity notes that the entity in a slot has gone, with its components.
func (s *removals) abandonEntity(slot uint32) {
	for i := s.last.Get(slot); i != 0; i = s.stack[i-1].outer {
		if r := &s.stack[i-1]; r.typ != nil && r.typ.relation == nil {
			r.typ = nil
		}
	}
}

// abandonLink notes that a link has gone.
func (s *removals) abandonLink(t *Type, link uint32) {
	if i := s.find(t, link); i >= 0 {
		s.stack[i].typ = nil
	}
}

func (w *World) beginRemoval(t *Type, subject uint32) int {
	if t.relation == nil {
		w.Tie(subject) // This keeps a destroy off the paths that skip release.
	}
	return w.hooks.removals.begin(t, subject)
}

// runRemoveHooks runs the hooks of a removal that have not yet run, and reports
// whether its subject is still there.
func (w *World) runRemoveHooks(i int, hold Hold) bool {
	for s := &w.hooks.removals; !w.voided(hold) && s.stack[i].typ != nil; {
		r := &s.stack[i]
		if len(r.rest) == 0 {
			return true
		}
		h := r.rest[0]
		r.rest = r.rest[1:]
		r.typ.runHook(h, r.subject, hold)
	}
	return false
}

// warnRemoval runs the OnRemove hooks of some of a subject's types, none of
// which is being removed yet, and reports whether it is still there.
func (w *World) warnRemoval(subject uint32, types ...*Type) bool {
	scope := w.beginHooks()
	defer w.endHooks(scope)
	for _, t := range types {
		w.beginRemoval(t, subject)
	}
	for i := range types {
		if !w.runRemoveHooks(scope.removals+i, scope.hold) {
			return false
		}
	}
	return true
}
