package wire

import (
	"errors"
	"fmt"

	"github.com/muster/muster/internal/core"
)

// The causes that errors wrap. Package replicate documents them.
var (
	ErrDamaged      = errors.New("damaged packet")
	ErrForeign      = errors.New("foreign packet")
	ErrIncompatible = errors.New("the two ends do not match")
	ErrTooLarge     = errors.New("too large")
)

// Damaged returns an ErrDamaged with a reason.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamaged, fmt.Errorf(format, args...))
}

// Full returns an error that matches core.ErrFull, whose own text speaks of a World.
func Full(format string, args ...any) error { return fullError(fmt.Sprintf(format, args...)) }

type fullError string

func (e fullError) Error() string { return string(e) }

func (fullError) Unwrap() error { return core.ErrFull }

var errCut = Damaged("it ends early, or holds an impossible number")
