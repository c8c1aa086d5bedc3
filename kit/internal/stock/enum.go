package stock

import (
	"fmt"
	"strings"

	"golang.org/x/exp/constraints"
)

// An Enum gives names to the values 0, 1, 2... of T.
type Enum[T constraints.Unsigned] struct {
	Kind  string // what the values are, as in "body type"
	Names []string
}

// String returns v's name, or its number if it has none.
func (e Enum[T]) String(v T) string {
	if uint64(v) < uint64(len(e.Names)) {
		return e.Names[v]
	}
	return fmt.Sprintf("%s %d", e.Kind, uint64(v))
}

// Marshal returns v's name, or an error if it has none.
func (e Enum[T]) Marshal(v T) ([]byte, error) {
	if uint64(v) >= uint64(len(e.Names)) {
		return nil, fmt.Errorf("unknown %s %d", e.Kind, uint64(v))
	}
	return []byte(e.Names[v]), nil
}

// Unmarshal sets *v to the value that text names, in any letter case.
func (e Enum[T]) Unmarshal(v *T, text []byte) error {
	for i, name := range e.Names {
		if strings.EqualFold(name, string(text)) {
			*v = T(i)
			return nil
		}
	}
	return fmt.Errorf("unknown %s %q: want one of %s", e.Kind, text, strings.Join(e.Names, ", "))
}
