package core

import "github.com/muster/muster/archetype"

// The columnIndexes of a World together have at most firstColumnBudget cells for
// tables that lack their type, and cellsPerColumn more for each that has it.
const (
	firstColumnBudget = 1 << 16
	cellsPerColumn    = 8
)

// A columnIndex finds a table type's column by the number of the table.
//
//	table  3    4    5    6
//	bases     [ *  | nil | * ]   first is 4
//
// Among thousands of types and tables, an array for each type would be mostly
// nil. So it stops growing when the World's budget is spent, and a later table
// is then asked for the column.
type columnIndex struct {
	bases   []Pointer
	first   uint32
	partial bool     // A table after the end of bases has the type.
	tables  int      // This many tables name the type.
	active  []uint32 // These are the ones in tableSet.order, in that order.
}

// join takes in a table that names t, and is the newest.
func (t *Type) join(table *archetype.Table) {
	c, budget := &t.columns, &t.w.types.columnBudget
	if c.tables++; t.sparse {
		return
	}
	if c.tables == 1 && t == t.w.types.disabled {
		t.w.types.anyDisabled = true
		t.w.loops.recheckEveryRow() // Every plan gains a clause.
	}
	if c.bases == nil {
		c.first = table.ID()
	}
	*budget += cellsPerColumn
	length := int(table.ID()-c.first) + 1
	gap := length - 1 - len(c.bases)
	if c.partial = gap > *budget && length > cellsPerColumn*c.tables; !c.partial {
		*budget -= gap
		for len(c.bases) < length {
			c.bases = append(c.bases, t.askTable(c.first+uint32(len(c.bases))))
		}
	}
	t.chooseFastPaths()
}

// indexes reports whether bases covers a table.
func (c *columnIndex) indexes(table uint32) bool { return uint(table-c.first) < uint(len(c.bases)) }

// base returns t's column in a table, or nil if the table lacks t.
func (t *Type) base(table uint32) (p Pointer) {
	inlineInner(func() {
		if i := uint(table - t.columns.first); i < uint(len(t.columns.bases)) {
			p = t.columns.bases[i]
		} else if t.columns.partial {
			p = t.askTable(table)
		}
	})
	return p
}

func (t *Type) askTable(id uint32) Pointer {
	table := t.w.tables.all[id]
	switch {
	case table == nil || !table.Mask().Has(t.id):
		return nil
	case t.size == 0:
		return present
	}
	return table.Base(table.Column(t.id))
}

// cell returns the address of t's value in a row, or nil if the table lacks t.
func (t *Type) cell(table, row uint32) Pointer {
	if p := t.base(table); p != nil {
		return Advance(p, uintptr(row)*t.size)
	}
	return nil
}
