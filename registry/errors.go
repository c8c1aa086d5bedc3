package registry

import "github.com/muster/muster/internal/core"

// The causes that errors and panics wrap. Test for them with [errors.Is].
var (
	// ErrDead is a change to an entity that is not alive, or is being destroyed.
	ErrDead = core.ErrDead
	// ErrExists is a component, id or name that is there already.
	ErrExists = core.ErrExists
	// ErrMissing is a component or system that is not there.
	ErrMissing = core.ErrMissing
	// ErrCycle is a parent that is the child itself, or one of its descendants.
	ErrCycle = core.ErrCycle
	// ErrFull is an entity past the limit set by [WithMaxEntities], or a function
	// past a Scheduler's limit for Post.
	ErrFull = core.ErrFull
	// ErrShared is a structural change made directly from parallel code.
	ErrShared = core.ErrShared
)
