package replicate

import (
	"slices"

	"github.com/muster/muster/replicate/internal/wire"
)

// A prediction is what has been predicted for one entity.
type prediction struct {
	running bool
	born    uint64 // This is the tick of input that made it, if the client did.
	checked uint64 // This is the tick of the last record that was compared.
	// past has what it was after each tick of input, from first on. The memory of old ones
	// lies beyond the length.
	first uint64
	past  []outcome
}

type outcome struct {
	alive bool
	state wire.State // Its columns are places in predictor.types.
}

func (pr *prediction) isRunning() bool { return pr != nil && pr.running }

// after returns what was predicted for the end of a tick, or nil.
func (pr *prediction) after(tick uint64) *outcome {
	if tick < pr.first || tick-pr.first >= uint64(len(pr.past)) {
		return nil
	}
	return &pr.past[tick-pr.first]
}

// keptTicks is how far before the input that the server has acted on a record may be, and still be checked.
const keptTicks = wire.Window / 4

// add returns the outcome of a tick to be filled in, and drops the later ones.
func (pr *prediction) add(tick, acted uint64) *outcome {
	if tick < pr.first || tick-pr.first > uint64(len(pr.past)) {
		pr.first = tick
	}
	pr.running, pr.past = true, pr.past[:tick-pr.first]
	if kept := min(tick, acted); kept > pr.first+keptTicks+keptTicks/2 {
		old := int(kept - keptTicks - pr.first)
		for i := old; i < len(pr.past); i++ {
			pr.past[i-old], pr.past[i] = pr.past[i], pr.past[i-old]
		}
		pr.first, pr.past = pr.first+uint64(old), pr.past[:len(pr.past)-old]
	}
	pr.past = slices.Grow(pr.past, 1)[:len(pr.past)+1]
	return &pr.past[len(pr.past)-1]
}
