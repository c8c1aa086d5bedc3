package replicate

import (
	"errors"
	"fmt"

	"github.com/muster/muster/replicate/internal/wire"
)

// The causes that errors wrap, beside registry.ErrFull for too many of something. Test
// for them with [errors.Is].
var (
	// ErrDamaged is a packet that is cut short, has a wrong checksum or makes no sense.
	ErrDamaged = wire.ErrDamaged
	// ErrForeign is a packet of another connection, or of another program.
	ErrForeign = wire.ErrForeign
	// ErrIncompatible is a type, a value or a version of the format that one end sends and the
	// other cannot take.
	ErrIncompatible = wire.ErrIncompatible
	// ErrTooLarge is a packet, an entity, an input or an event past one of the [Limits].
	ErrTooLarge = wire.ErrTooLarge
	// ErrClosed is a Server, a Client or a Mirror that has been closed.
	ErrClosed = errors.New("closed")
)

// failed names the call that gave an error, if there is one.
func failed(call string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("replicate: %s: %w", call, err)
}
