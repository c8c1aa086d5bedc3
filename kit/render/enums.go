package render

import "github.com/muster/muster/kit/internal/stock"

// Projection is the kind of a [Camera].
type Projection uint8

const (
	// Perspective draws far things smaller.
	Perspective Projection = iota
	// Orthographic draws things at one size whatever their distance.
	Orthographic
)

// LightType is the kind of a [Light].
type LightType uint8

const (
	// Directional light has a direction but no position, like the sun's.
	Directional LightType = iota
	// Point light spreads every way from a position.
	Point
	// Spot light spreads in a cone.
	Spot
)

var (
	projections = stock.Enum[Projection]{Kind: "projection", Names: []string{"Perspective", "Orthographic"}}
	lightTypes  = stock.Enum[LightType]{Kind: "light type", Names: []string{"Directional", "Point", "Spot"}}
)

// String returns the constant's name.
func (p Projection) String() string { return projections.String(p) }

// MarshalText returns the constant's name.
func (p Projection) MarshalText() ([]byte, error) { return projections.Marshal(p) }

// UnmarshalText accepts a constant's name in any letter case.
func (p *Projection) UnmarshalText(text []byte) error { return projections.Unmarshal(p, text) }

// String returns the constant's name.
func (t LightType) String() string { return lightTypes.String(t) }

// MarshalText returns the constant's name.
func (t LightType) MarshalText() ([]byte, error) { return lightTypes.Marshal(t) }

// UnmarshalText accepts a constant's name in any letter case.
func (t *LightType) UnmarshalText(text []byte) error { return lightTypes.Unmarshal(t, text) }
