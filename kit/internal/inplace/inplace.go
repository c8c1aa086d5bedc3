// Package inplace builds the elements of a slice where they will stay. The compiler
// builds a large literal on the stack and then copies it, and the processor stalls
// when it reads whole what it has just written in parts.
package inplace

// Append adds a zero element, and returns it to be filled in.
func Append[T any](list *[]T) *T {
	var zero T
	*list = append(*list, zero)
	return &(*list)[len(*list)-1]
}
