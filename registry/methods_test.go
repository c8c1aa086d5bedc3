//go:build go1.27

package registry_test

import (
	"fmt"

	"github.com/muster/muster/registry"
)

func ExampleWorld_Get() {
	w := registry.NewWorld()
	e := w.Create()
	w.Add(e, Health{10})
	w.Get[Health](e).Points -= 3
	fmt.Println(*w.Get[Health](e), w.Set(e, Position{X: 1}), w.Has[Position](e))
	w.Remove[Position](e)
	fmt.Println(w.Discard[Position](e), w.Discard[Health](e), w.Has[Health](e))
	// Output:
	// {7} true true
	// false true false
}
