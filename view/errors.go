package view

import "errors"

// The errors that a view's Single returns. They are returned as they are, so
// that asking every frame for something that is not there allocates nothing.
var (
	ErrNone = errors.New("muster: Single: no entity matches the view")
	ErrMany = errors.New("muster: Single: more than one entity matches the view")
)
