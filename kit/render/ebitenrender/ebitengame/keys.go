package ebitengame

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
)

// Keys is the keyboard in one frame, or what a [Script] holds down in its place.
type Keys struct {
	now, before []ebiten.Key
}

// Held reports whether any of the keys is down.
func (k *Keys) Held(keys ...ebiten.Key) bool {
	return slices.ContainsFunc(keys, func(key ebiten.Key) bool { return slices.Contains(k.now, key) })
}

// Pressed reports whether any of the keys went down in this frame. A frame may have
// no fixed step, or several, so a system in a fixed phase should not ask this.
func (k *Keys) Pressed(keys ...ebiten.Key) bool {
	return slices.ContainsFunc(keys, func(key ebiten.Key) bool {
		return slices.Contains(k.now, key) && !slices.Contains(k.before, key)
	})
}

// next begins a frame in which no key is down yet.
func (k *Keys) next() { k.now, k.before = k.before[:0], k.now }
