package prefab

import (
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/registry"
)

// Reattach ties the instances that were loaded from a save to l, and applies
// today's files to them as a reload would. A field that neither an override nor the
// game had changed gets today's value, and with [LiveInstances] later reloads reach
// them too. An instance of a prefab that l lacks gets no new values, with a warning.
//
// If one of their prefabs has an error, or the new children do not fit in w's budget,
// it reports that and changes nothing.
func (l *Library) Reattach(w *registry.World) error {
	cw := (*core.World)(w)
	if l.mustExist(); cw.Shared() {
		return fmt.Errorf("prefab: Reattach: %w", registry.ErrShared)
	}
	loose := instancesOf(cw, libraryID{})
	known, err := l.checkSaved(w, loose)
	if err != nil {
		return err
	}
	u := l.plan(w, slices.DeleteFunc(loose, func(id core.ID) bool {
		o := origin.Of(cw, id)
		return !known[o.Given.Prefab] && (o.Siblings == nil || !known[o.Siblings.Prefab])
	}))
	if err := u.checkRoom(); err != nil {
		return fmt.Errorf("prefab: Reattach: %w", err)
	}
	return u.run()
}

// checkSaved says which of the prefabs behind some entities l has, and returns their errors.
func (l *Library) checkSaved(w *registry.World, ids []core.ID) (known map[string]bool, _ error) {
	var rep report
	var unknown []string
	defer func() {
		for _, name := range unknown {
			l.warn(fmt.Sprintf("prefab: Reattach: %v %s; its instances get no new values", ErrNotFound, literal.Show(name)))
		}
		l.log(&rep)
	}()
	l.mu.RLock()
	defer l.mu.RUnlock()
	s, known := l.binding(w).current(l).survey(&rep), map[string]bool{}
	check := func(name string) {
		if _, done := known[name]; done {
			return
		}
		n := s.node(name)
		if known[name] = n != nil; n != nil {
			s.visit(n)
		} else {
			unknown = append(unknown, name)
		}
	}
	for _, id := range ids {
		o := origin.Of((*core.World)(w), id)
		if check(o.Given.Prefab); o.Siblings != nil {
			check(o.Siblings.Prefab)
		}
	}
	return known, errors.Join(rep.errs...)
}
