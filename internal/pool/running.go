package pool

import (
	"sync/atomic"

	"github.com/muster/muster/internal/core"
)

type counter struct {
	core.Exempt
	atomic.Int32
}

var running = core.NewKind[counter]()

// RunningSystems returns a count that is positive while several systems may be
// running on a World at once.
func RunningSystems(w *core.World) *atomic.Int32 { return &running.Of(w).Int32 }
