package registry

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"log/slog"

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

// AppendText appends the canonical form of the UUID. It never fails.
func (e Entity) AppendText(b []byte) ([]byte, error) {
	u := e.UUID()
	b = hex.AppendEncode(b, u[:4])
	for _, group := range [...][]byte{u[4:6], u[6:8], u[8:10], u[10:]} {
		b = hex.AppendEncode(append(b, '-'), group)
	}
	return b, nil
}

// UnmarshalText reads a UUID in the canonical form, also in braces or after
// "urn:uuid:", or as 32 hexadecimal digits. On an error e is unchanged.
func (e *Entity) UnmarshalText(text []byte) error {
	u, err := uuid.ParseBytes(text)
	if err == nil {
		err = uuid.Validate(string(text)) // Parse takes any two characters for the braces.
	}
	if err != nil {
		return fmt.Errorf("muster: entity %.64q: %w", text, err)
	}
	*e = FromUUID(u)
	return nil
}

// MarshalBinary returns the 16 bytes of the UUID.
func (e Entity) MarshalBinary() ([]byte, error) { return e.UUID().MarshalBinary() }

// AppendBinary appends the 16 bytes of the UUID. It never fails.
func (e Entity) AppendBinary(b []byte) ([]byte, error) {
	u := e.UUID()
	return append(b, u[:]...), nil
}

// UnmarshalBinary reads the 16 bytes of a UUID. On an error e is unchanged.
func (e *Entity) UnmarshalBinary(data []byte) error {
	u, err := uuid.FromBytes(data)
	if err != nil {
		return fmt.Errorf("muster: entity: %w", err)
	}
	*e = FromUUID(u)
	return nil
}

// Value gives a database the canonical form of the UUID, or NULL for the zero Entity.
func (e Entity) Value() (driver.Value, error) {
	if e.IsZero() {
		return nil, nil
	}
	return e.String(), nil
}

// Scan reads a column that holds a UUID as text or as 16 bytes. NULL gives the
// zero Entity. On an error e is unchanged.
func (e *Entity) Scan(src any) error {
	switch src := src.(type) {
	case nil:
		*e = Entity{}
		return nil
	case string:
		return e.UnmarshalText([]byte(src))
	case []byte:
		if len(src) == len(uuid.UUID{}) {
			return e.UnmarshalBinary(src)
		}
		return e.UnmarshalText(src)
	}
	return fmt.Errorf("muster: entity: cannot scan a %T", src)
}

// LogValue gives a logger the canonical form of the UUID.
func (e Entity) LogValue() slog.Value { return slog.StringValue(e.String()) }
