//go:build go1.27

package main

import "github.com/muster/muster/registry"

//go:noinline
func getMethod(w *registry.World, e registry.Entity) *a { return w.Get[a](e) }

//go:noinline
func hasMethod(w *registry.World, e registry.Entity) bool { return w.Has[a](e) }

//go:noinline
func setMethod(w *registry.World, e registry.Entity) bool { return w.Set(e, a{X: 1}) }

func init() {
	w := registry.NewWorld()
	println(getMethod(w, w.Create()), hasMethod(w, w.Create()), setMethod(w, w.Create()))
}
