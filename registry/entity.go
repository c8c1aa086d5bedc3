package registry

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/muster/muster/internal/core"
)

// An Entity is a UUID. It is comparable, and the zero Entity means none.
type Entity core.ID

// FromUUID returns the Entity with the bytes of u. It is alive in a World once
// that World has made or adopted it.
func FromUUID(u uuid.UUID) Entity { return Entity(core.IDFromUUID(u)) }

// UUID returns e as a UUID.
func (e Entity) UUID() uuid.UUID { return core.ID(e).UUID() }

// String returns the canonical form of the UUID.
func (e Entity) String() string { return core.ID(e).String() }

// IsZero reports whether e is the zero Entity.
func (e Entity) IsZero() bool { return e == Entity{} }

// MarshalText returns the canonical form of the UUID.
func (e Entity) MarshalText() ([]byte, error) { return e.UUID().MarshalText() }

// UnmarshalText reads a UUID in any form that [uuid.Parse] accepts. On an
// error e is unchanged.
func (e *Entity) UnmarshalText(text []byte) error {
	u, err := uuid.ParseBytes(text)
	if err != nil {
		return fmt.Errorf("muster: entity %.64q: %w", text, err)
	}
	*e = FromUUID(u)
	return nil
}

// MarshalBinary returns the 16 bytes of the UUID.
func (e Entity) MarshalBinary() ([]byte, error) { return e.UUID().MarshalBinary() }

// UnmarshalBinary reads the 16 bytes of a UUID. On an error e is unchanged.
func (e *Entity) UnmarshalBinary(data []byte) error {
	u, err := uuid.FromBytes(data)
	if err != nil {
		return fmt.Errorf("muster: entity: %w", err)
	}
	*e = FromUUID(u)
	return nil
}
