package system

import (
	"fmt"
	"hash/fnv"
	"math/bits"
	"math/rand/v2"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/registry"
)

// A Random is a stream of random numbers for one goroutine. It is a [rand.Source],
// so [rand.New] gives it further distributions. It is not for secrets.
type Random struct{ source rand.PCG }

// Random returns the stream for a key. It follows from the Scheduler's seed, the
// system's name, the Tick and the key alone, so it is the same on any worker and
// in a replay. Asking again with the same key starts the same numbers again.
//
// The workers of a parallel loop may all call it. It allocates nothing unless
// the stream outlives the caller.
func (f *Frame) Random(key uint64) *Random {
	r := f.stream(0, key)
	return &r
}

// RandomFor is [Frame.Random] with an entity's id as the key. Ids repeat from
// run to run only in a World with [registry.WithSeed].
func (f *Frame) RandomFor(e registry.Entity) *Random {
	r := f.streamFor(e)
	return &r
}

//go:noinline
func (f *Frame) streamFor(e registry.Entity) Random { return f.stream(core.ID(e).Halves()) }

//go:noinline
func (f *Frame) stream(hi, lo uint64) (r Random) {
	base := f.seed
	if f.system != nil {
		base = entity.Mix(base) ^ f.system.salt
	}
	base = entity.Mix(entity.Mix(entity.Mix(base)^f.Tick) ^ hi)
	r.source.Seed(base, entity.Mix(base^lo))
	return r
}

func saltOf(name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	return h.Sum64()
}

// Uint64 returns 64 random bits.
func (r *Random) Uint64() uint64 { return r.source.Uint64() }

// Float64 returns a number from 0 up to, but not including, 1.
func (r *Random) Float64() float64 { return float64(r.Uint64()>>11) / (1 << 53) }

// Float32 returns a number from 0 up to, but not including, 1.
func (r *Random) Float32() float32 { return float32(r.Uint64()>>40) / (1 << 24) }

// IntN returns a number from 0 up to, but not including, n. It panics unless n is positive.
func (r *Random) IntN(n int) int {
	if n <= 0 {
		panic(fmt.Errorf("system: IntN: the bound is %d, and must be positive", n))
	}
	for bound := uint64(n); ; {
		// A few draws are refused, so that every result has as many ways to come.
		if result, rest := bits.Mul64(r.Uint64(), bound); rest >= bound || rest >= -bound%bound {
			return int(result)
		}
	}
}
