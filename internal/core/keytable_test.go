package core

import (
	"math/rand/v2"
	"testing"
)

func TestAKeyTableFindsEveryKeyAndNoOther(t *testing.T) {
	var table keyTable
	table.init()
	r, types := rand.New(rand.NewPCG(1, 1)), map[Key]*Type{}
	for len(types) < 3*perfectKeys {
		key := Key(0x500000 + 32*r.IntN(1<<16)) // Keys are addresses in the program.
		if got := table.find(key); got != types[key] {
			t.Fatalf("among %d keys, %#x has the wrong type", len(types), key)
		} else if got != nil {
			continue
		}
		types[key] = new(Type)
		table.add(key, types[key])
		for key, want := range types {
			if first := table.first(key); table.find(key) != want || first.key == 0 || len(types) <= 60 && first.key != key {
				t.Fatalf("among %d keys, %#x is lost or not in its first cell", len(types), key)
			}
		}
	}
}
