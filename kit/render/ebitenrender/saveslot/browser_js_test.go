package saveslot_test

import (
	"strings"
	"syscall/js"
	"testing"

	"github.com/muster/muster/kit/render/ebitenrender/saveslot"
)

// These tests run under Node, with a stand-in for a browser's local storage.
func emptySlot(*testing.T) saveslot.Slot {
	js.Global().Call("eval", `{
		const items = new Map()
		const value = {getItem: key => items.get(key) ?? null, setItem: (key, text) => { items.set(key, text) }}
		Object.defineProperty(globalThis, "localStorage", {value, configurable: true})
	}`)
	return saveslot.Slot{Name: "game/first.save"}
}

func damage(_ *testing.T, slot saveslot.Slot) {
	js.Global().Get("localStorage").Call("setItem", slot.Name, "not base64")
}

func TestStorageThatThrows(t *testing.T) {
	for want, script := range map[string]string{
		"quota":       `localStorage.setItem = () => { throw new Error("quota") }`,
		"forbidden":   `Object.defineProperty(globalThis, "localStorage", {get() { throw new Error("forbidden") }})`,
		"unavailable": `delete globalThis.localStorage`,
	} {
		slot := emptySlot(t)
		js.Global().Call("eval", script)
		if err := slot.Save(worldOf("saved")); err == nil || !strings.Contains(err.Error(), want) || slot.Exists() {
			t.Errorf("got %v, want an error with %q and an empty slot", err, want)
		}
	}
}
