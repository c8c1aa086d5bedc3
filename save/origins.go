package save

import (
	"reflect"

	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/registry"
)

// These types are the value of a save's Origins section, so the names of their fields
// are part of the format. They follow those of package origin, with numbers for pointers.

type savedOrigins struct {
	Entities []savedOrigin // in order of number
	Givens   []savedGiven
	Rosters  []savedRoster
}

type savedOrigin struct {
	Entity, Given      uint32
	Children, Siblings uint32 // A roster's number plus one, or 0 for none.
	Line               uint32
	Maker              registry.Entity
	Spare              bool
	Kept               []savedField
}

type savedField struct{ Type, Path string }

type savedGiven struct {
	Prefab  string
	Values  []savedValue
	Pins    []savedPin
	Targets []savedTarget
	Links   []savedLink
}

// A savedValue is a place in one of the Given sections.
type savedValue struct{ Section, Index uint32 }

type savedPin struct {
	Value savedValue
	Path  string
	Adds  bool
}

type savedTarget struct {
	Path   string
	Entity registry.Entity
}

type savedLink struct {
	Value          savedValue
	Source, Target registry.Entity
}

type savedRoster struct {
	Prefab string
	Lines  []savedLine
}

type savedLine struct {
	Prefab, Name string
	Overrides    uint64
}

func mustDescribe[T any]() *savecodec.Type {
	codec, err := savecodec.For(reflect.TypeFor[T]())
	if err != nil {
		panic(err)
	}
	return codec
}
