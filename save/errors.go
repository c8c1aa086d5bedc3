package save

import (
	"errors"

	"github.com/muster/muster/internal/savefile"
)

// The causes that errors wrap, beside those of package registry. Test for them
// with [errors.Is].
var (
	// ErrTruncated is a save that ends early.
	ErrTruncated = savefile.ErrTruncated
	// ErrDamaged is a save whose checksum or structure is wrong.
	ErrDamaged = savefile.ErrDamaged
	// ErrForeign is a file that is not a save.
	ErrForeign = savefile.ErrForeign
	// ErrNewer is a save whose format, or whose version of a type, is later than
	// this program knows.
	ErrNewer = savefile.ErrNewer
	// ErrUnknownType is a saved type that the World has not registered.
	ErrUnknownType = errors.New("unknown type")
	// ErrIncompatible is a saved value that cannot become one of the World's type.
	ErrIncompatible = errors.New("cannot load")
	// ErrUnsupported is a type or a value that a save cannot hold.
	ErrUnsupported = errors.New("cannot save")
)
