package core

import (
	"github.com/muster/muster/archetype"
	"github.com/muster/muster/storage"
)

// Tables returns every table, for measuring. Outside a loop, spill tables have
// no memory. The slice is the World's own.
func (w *World) Tables() []*archetype.Table { return w.tables[1:] }

// SparseSet returns the set that holds a sparse type, for measuring.
func (t *Type) SparseSet() *storage.SparseSet { return &t.set }
