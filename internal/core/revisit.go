package core

// A Revisit is a loop that lists its entities first, and then visits them in an
// order of its own.
type Revisit struct {
	sel           Selection
	hold          Hold
	version, born uint64
}

// Revisit opens a Revisit. The caller then lists the entities with a Cursor.
func (s Selection) Revisit() Revisit {
	w := s.World()
	return Revisit{s, w.Enter(), w.loops.version, w.pending.born}
}

// Disturbed reports whether the next entity must be checked.
func (r *Revisit) Disturbed() bool { return r.version != r.sel.query.w.loops.version }

// Resume is [World.Resume].
func (r *Revisit) Resume() bool { return r.sel.query.w.Resume(r.hold) }

// Find is [Selection.Find], but is false for an id that has left and come back.
func (r *Revisit) Find(id ID, values []Pointer) bool {
	w := r.sel.query.w
	return r.sel.Find(id, values) && w.livedAt(w.Slot(id), r.born)
}

// Close ends the loop.
func (r *Revisit) Close() { r.sel.query.w.Exit(r.hold) }

// Identity returns a value that is the same for Selections with the same terms.
func (s Selection) Identity() uint64 { return s.query.hash }
