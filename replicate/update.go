package replicate

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/wire"
)

// A cause says why an entity is being updated.
type cause uint8

const (
	// news is a record from the server.
	news cause = iota
	// repair undoes what the game's systems did, while predicting, to what is not predicted.
	repair
	// rewind puts what is predicted back to what the server said.
	rewind
)

// update makes an entity like its Replica. Only news runs OnSet hooks.
func (s *scene) update(e *mirrored, why cause) error {
	w, state, isEntity := s.world, e.replica.State(), e != &s.resources
	if isEntity && why == news {
		s.setRole(e, e.replica.Role)
	}
	if isEntity && s.guest != nil {
		s.linker.queue(e)
		return s.updateGuest(e)
	}
	leavePredicted := why != rewind && e.prediction.isRunning()
	if isEntity && w.Slot(e.id) == 0 {
		if e.shown = 0; leavePredicted {
			return nil // It is predicted to have been destroyed.
		}
		s.makeRoom()
		if err := w.Adopt(e.id); err != nil {
			return err
		}
		s.linker.arrive(e.id)
	}
	var old wire.State // The World is known to show this.
	known := false
	if why == news {
		old, known = e.replica.At(e.shown)
	}
	e.shown = 0 // A hook may panic.
	s.dropTypes(e, state, leavePredicted)
	added, linksDiffer := false, !known && e.links.any()
	links := 0
	for column, value := range state.All() {
		r, same := s.readers[column], known && slices.Equal(old.Seek(column), value)
		switch {
		case r == nil || r.use == wire.Relation:
			links, linksDiffer = links+1, linksDiffer || !same
		case same || r.predicted && leavePredicted:
		case r.use == wire.Resource && !isEntity:
			s.putResource(r, value)
		case r.use == wire.Component && isEntity:
			added = s.putComponent(e, r, value, why, known) || added
		}
	}
	if added {
		s.addRequired(e)
	}
	if isEntity && (linksDiffer || links != e.links.columns) {
		s.linker.queue(e)
	}
	e.shown, e.links.columns = e.replica.Tick, links
	return nil
}

// dropTypes removes what an entity holds and a State lacks.
func (s *scene) dropTypes(e *mirrored, state wire.State, leavePredicted bool) {
	for i := 0; i < len(e.held); i++ {
		t := e.held[i]
		if s.holds(state, t) || leavePredicted && s.predictor.predicts(t) {
			continue
		}
		if e == &s.resources {
			t.RemoveResource()
		} else {
			t.Remove(e.id, false)
		}
		e.held = slices.Delete(e.held, i, i+1)
		i--
	}
}

// holds reports whether a State has a component or resource.
func (s *scene) holds(state wire.State, t *core.Type) bool {
	for column := range state.All() {
		if r := s.readers[column]; r != nil && r.typ == t {
			return true
		}
	}
	return false
}

func (e *mirrored) hold(t *core.Type) {
	if !slices.Contains(e.held, t) {
		e.held = append(e.held, t)
	}
}

func (s *scene) putResource(r *reader, value []byte) {
	isNew := r.typ.Resource() == nil
	p := r.typ.PutResource()
	if isNew {
		r.typ.CloneInto(p, nil)
	}
	r.update(p, value)
	s.resources.hold(r.typ)
}

// putComponent writes a value. With differs, that is known not to be the one that came before.
func (s *scene) putComponent(e *mirrored, r *reader, value []byte, why cause, differs bool) (added bool) {
	t := r.typ
	p, added := t.Set(e.id)
	if p == nil {
		return false // A hook has destroyed it.
	}
	if e.hold(t); added {
		t.CloneInto(p, nil)
		r.read(p, value)
	}
	changed := added || r.update(p, value) || differs && r.same // A blend may have left this very value.
	if why == news && s.guest == nil {
		s.smoother.sample(e, r.binding, p, e.replica.Tick, false, added)
	}
	if added || changed && why == news {
		t.NoteWrite(s.world.Slot(e.id), added)
	} else if changed {
		t.MarkChanged(e.id)
	}
	return added
}

// addRequired adds what an entity's components require, unless that is for the server to send.
func (s *scene) addRequired(e *mirrored) {
	for _, t := range e.held {
		s.addRequiredBy(t, e.id)
	}
}

func (s *scene) addRequiredBy(t *core.Type, id core.ID) {
	for _, other := range t.Required() {
		if _, sent := s.columns[other]; sent || other.Has(id) {
			continue
		}
		if p, _ := other.Set(id); p != nil {
			other.CloneInto(p, nil)
			other.NoteWrite(s.world.Slot(id), true)
		}
	}
}
