//go:build go1.27

package registry

// Get is the function [Get] as a method, from Go 1.27 on.
func (w *World) Get[T any](e Entity) *T { return Get[T](w, e) }

// Has is the function [Has] as a method, from Go 1.27 on.
func (w *World) Has[T any](e Entity) bool { return Has[T](w, e) }

// Add is the function [Add] as a method, from Go 1.27 on.
func (w *World) Add[T any](e Entity, v T) { Add(w, e, v) }

// Set is the function [Set] as a method, from Go 1.27 on.
func (w *World) Set[T any](e Entity, v T) bool { return Set(w, e, v) }

// Remove is the function [Remove] as a method, from Go 1.27 on.
func (w *World) Remove[T any](e Entity) { Remove[T](w, e) }

// Discard is the function [Discard] as a method, from Go 1.27 on.
func (w *World) Discard[T any](e Entity) bool { return Discard[T](w, e) }
