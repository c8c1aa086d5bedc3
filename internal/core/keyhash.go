package core

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"

	"github.com/muster/muster/internal/typeinfo"
)

// A KeyHasher hashes the keys of one Index, with seeds of its own. Keys that are a
// few whole numbers, as most are, take a few instructions, which lets the cache
// misses of successive look-ups overlap.
type KeyHasher[K comparable] struct {
	whole bool // A K is at most two words of whole numbers, with no padding.
	words [2]uint64
	seed  maphash.Seed
}

// NewKeyHasher returns a KeyHasher with random seeds.
func NewKeyHasher[K comparable]() KeyHasher[K] {
	t := typeinfo.Of(reflect.TypeFor[K]())
	return KeyHasher[K]{t.Size <= 16 && isWholeNumbers(t), [2]uint64{rand.Uint64(), rand.Uint64()}, maphash.MakeSeed()}
}

func isWholeNumbers(t *typeinfo.Type) bool {
	switch t.Kind {
	case reflect.Array:
		return isWholeNumbers(t.Elem())
	case reflect.Struct:
		var size uintptr
		for _, f := range t.Fields {
			if !f.IsBlank() && isWholeNumbers(f.Type) {
				size += f.Type.Size
			}
		}
		return size == t.Size
	}
	return reflect.Bool <= t.Kind && t.Kind <= reflect.Uintptr
}

// Hash returns the hash of a key.
func (h *KeyHasher[K]) Hash(key K) (hash uint64) {
	inline(func() {
		if SizeOf[K]() > 16 || !h.whole {
			hash = maphash.Comparable(h.seed, key)
			return
		}
		var words [2]uint64
		*(*K)(Pointer(&words)) = key
		hi, lo := bits.Mul64(words[0]^h.words[0], words[1]^h.words[1])
		hi, lo = bits.Mul64(hi^h.words[1], lo^goldenRatio)
		hash = hi ^ lo
	})
	return hash
}
