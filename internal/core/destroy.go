package core

// Destroy removes an entity, and with deep its descendants. It reports whether
// the entity was alive and not already being destroyed.
func (w *World) Destroy(id ID, deep bool) bool {
	if slot := uint32(id.Lo()); uint(slot) < uint(len(w.records)) {
		if r := &w.records[slot]; r.id == id && r.state&flagMask == 0 && !w.wary {
			if w.depth.Load() != 0 {
				return w.destroyLater(r, slot, deep)
			}
			if w.canFree() {
				row, table := r.row, w.tables[r.table()]
				w.freeSlot(r, slot)
				if moved := table.Delete(int(row)); moved != slot {
					w.recordAt(moved).row = row
				}
				return true
			}
		}
	}
	return w.destroyAny(id, deep)
}

// destroyLater is Destroy inside a loop, for an entity that has only its row.
func (w *World) destroyLater(r *record, slot uint32, deep bool) bool {
	if r.table() == 0 || !w.canFree() || !w.canTouch() {
		return w.destroyAny(r.id, deep)
	}
	w.touchFirst(r, slot, 0)
	w.freeSlot(r, slot)
	return true
}

func (w *World) destroyAny(id ID, deep bool) bool {
	slot := w.changeable(id)
	switch {
	case slot == 0:
		return false
	case w.Shared():
		panic(failOn("Destroy", id, ErrShared))
	case w.hasFarewell(slot) || w.dependent(slot, deep) != 0:
		w.destroyInOrder(slot, deep)
	default:
		w.erase(slot)
	}
	return true
}

// dependent returns an entity that must die before the one in a slot, or 0.
func (w *World) dependent(slot uint32, deep bool) uint32 {
	if w.records[slot].state&flagTied == 0 {
		return 0
	}
	var found uint32
	if deep {
		found = w.firstLiving(&w.family.links, slot)
	}
	for _, t := range w.relations {
		if found == 0 && t.relation.cascade {
			found = w.firstLiving(&t.relation.links, slot)
		}
	}
	return found
}

// firstLiving returns the first source of a link to a slot that is not dying.
func (w *World) firstLiving(s *links, slot uint32) uint32 {
	for l := s.chain(slot, atTarget).first; l != 0; l = s.all[l].next[atTarget] {
		if source := s.all[l].end[atSource]; w.records[source].state&flagDying == 0 {
			return source
		}
	}
	return 0
}

// destroyInOrder destroys an entity after its dependents, with callbacks and
// hooks. It keeps its own stack, since a chain may be millions deep.
func (w *World) destroyInOrder(slot uint32, deep bool) {
	base := len(w.dying)
	scope := w.beginHooks()
	defer w.endHooks(scope)
	for next := slot; next != 0 || len(w.dying) > base; {
		if next != 0 {
			w.records[next].state |= flagDying
			w.dying = append(w.dying, next)
		}
		top := w.dying[len(w.dying)-1]
		if next = w.dependent(top, deep); next != 0 {
			continue
		}
		if !w.farewell(top, scope) {
			return
		}
		w.endRemovals(scope.removing)
		w.dying = w.dying[:len(w.dying)-1]
		w.erase(top)
	}
}

// erase removes an entity and runs no user code.
func (w *World) erase(slot uint32) {
	w.strip(slot)
	if r := &w.records[slot]; w.depth.Load() == 0 {
		moved := w.tables[r.table()].Delete(int(r.row))
		w.records[moved].row = r.row
	} else {
		w.touch(slot, 0)
	}
	w.prepareFree(1)
	w.freeSlot(&w.records[slot], slot)
}

// strip removes everything of an entity but its row and its record.
func (w *World) strip(slot uint32) {
	r := &w.records[slot]
	w.abandonRemovals(slot)
	if w.wary {
		for _, t := range w.waryTypes(slot) {
			if t.logs != nil && t.has(slot) {
				t.log(Removed, slot)
			}
		}
	}
	if r.state&flagTied != 0 {
		w.leaveFamily(slot)
		for _, t := range w.relations {
			t.unlinkAll(slot)
		}
	}
	w.eachSparse(slot, func(t *Type) bool {
		t.evict(slot)
		return true
	})
	if r.state&flagDisplaced != 0 {
		w.displaced.remove(hashID(r.id), slot)
	}
}
