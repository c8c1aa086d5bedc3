// Package container holds the general containers that the engine's state is
// built from. Each zero value is empty and ready to use, and each can be copied
// into another without allocating once that one is large enough.
package container

import "slices"

// Resized returns a copy of s with the given capacity, which is at least len(s).
func Resized[T any](s []T, capacity int) []T {
	fresh := make([]T, capacity)
	copy(fresh, s)
	return fresh[:len(s)]
}

// Trimmed returns a copy of s with no spare capacity.
func Trimmed[T any](s []T) []T { return Resized(s, len(s)) }

// Emptied returns s with no elements, having let go of what they pointed to.
func Emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// Lengthened returns s with at least n elements. The new ones are zero, provided that s has
// never been shortened.
func Lengthened[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return slices.Grow(s, n-len(s))[:n]
}

// Reused returns old if it is a *T, and otherwise a new T.
func Reused[T any](old any) *T {
	if p, ok := old.(*T); ok {
		return p
	}
	return new(T)
}
