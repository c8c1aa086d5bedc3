package core

import (
	"errors"
	"fmt"
)

// The causes of failure that package registry exports.
var (
	ErrDead    = errors.New("entity is not alive")
	ErrExists  = errors.New("already exists")
	ErrMissing = errors.New("not found")
	ErrCycle   = errors.New("an entity cannot be its own ancestor")
	ErrFull    = errors.New("the World is full")
	ErrShared  = errors.New("the World is shared with parallel code; record the change in a Commands buffer")
)

var (
	errSettled    = errors.New("muster: a loop was resumed after Settle closed it")
	errZeroWorld  = errors.New("muster: a zero World cannot be used; make one with registry.NewWorld")
	errZeroHandle = errors.New("muster: a zero Component or Relation belongs to no World; get one from registry.Type, Register, RelationOf or RegisterRelation")
	errZeroBundle = errors.New("muster: a zero Bundle belongs to no World; make one with registry.NewBundle")
	errZeroIndex  = errors.New("muster: a zero Index belongs to no World; make one with registry.NewIndex")
	errZeroView   = errors.New("muster: a zero view or query belongs to no World; make one with a function of package view, such as Of or All")
)

// fail names an operation, its type and its entity before the cause.
func (t *Type) fail(op string, id ID, cause error) error {
	return fmt.Errorf("muster: %s %v on entity %v: %w", op, t, id, cause)
}

func failOn(op string, id ID, cause error) error {
	return fmt.Errorf("muster: %s on entity %v: %w", op, id, cause)
}

// CheckRoom returns an error that wraps ErrFull if n more entities do not fit.
func (w *World) CheckRoom(op string, n int) error {
	if n > w.Room() {
		return fmt.Errorf("muster: %s: %w: %d of at most %d entities are alive, and %d more asked for",
			op, ErrFull, w.Len(), w.entities.Limit(), n)
	}
	return nil
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
