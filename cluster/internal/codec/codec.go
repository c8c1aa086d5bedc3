// Package codec encodes a value as a save that has one resource and nothing else. So whatever
// travels between workers has a checksum, matches its fields by name, and opens in muster dump.
package codec

import (
	"bytes"
	"fmt"
	"log/slog"
	"sync"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// A Codec is for values of type T. It is safe for concurrent use.
type Codec[T any] struct {
	name string
	mu   sync.Mutex
	w    *registry.World
}

// New fails for a bad name, or a type that a save cannot hold.
func New[T any](name string) (*Codec[T], error) {
	w := registry.NewWorld()
	if err := registry.RegisterResource[T](w, name); err != nil {
		return nil, err
	}
	return &Codec[T]{name: name, w: w}, save.Check(w)
}

// Must is New for a type of this module's own.
func Must[T any](name string) *Codec[T] {
	c, err := New[T](name)
	if err != nil {
		panic(err)
	}
	return c
}

// Encode returns the bytes of v.
func (c *Codec[T]) Encode(v T) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer registry.RemoveResource[T](c.w)
	registry.SetResource(c.w, v)
	var out bytes.Buffer
	err := save.Write(&out, c.w)
	return out.Bytes(), err
}

// MustEncode is Encode for a type with no pointer, map or marshalling method, which cannot fail.
func (c *Codec[T]) MustEncode(v T) []byte {
	data, err := c.Encode(v)
	if err != nil {
		panic(err)
	}
	return data
}

// A field that only the other end knows would otherwise be logged with each value.
var quiet = save.WithLogger(slog.New(slog.DiscardHandler))

// Decode fails with the errors of package save.
func (c *Codec[T]) Decode(data []byte) (v T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.w.Reset()
	defer registry.RemoveResource[T](c.w)
	if err := save.ReadWith(bytes.NewReader(data), c.w, quiet); err != nil {
		return v, err
	}
	if p := registry.Resource[T](c.w); p != nil {
		return *p, nil
	}
	return v, fmt.Errorf("%w: it holds no %s", save.ErrForeign, c.name)
}
