package saveslot

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"syscall/js"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// callStorage calls a method of the page's local storage. What a browser throws when
// the storage is full or forbidden becomes an error.
func callStorage(method string, args ...any) (result js.Value, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("local storage is full or unavailable: %v", thrown)
		}
	}()
	// Even reading the property can throw, which Value.Call catches and Value.Get does not.
	storage := js.Global().Get("Reflect").Call("get", js.Global(), "localStorage")
	return storage.Call(method, args...), nil
}

func (s Slot) exists() bool {
	text, err := callStorage("getItem", s.Name)
	return err == nil && !text.IsNull()
}

func (s Slot) write(w *registry.World) error {
	var file bytes.Buffer
	if err := save.Write(&file, w); err != nil {
		return err
	}
	if _, err := callStorage("setItem", s.Name, base64.StdEncoding.EncodeToString(file.Bytes())); err != nil {
		return fmt.Errorf("saveslot: saving %q: %w", s.Name, err)
	}
	return nil
}

func (s Slot) read(w *registry.World, options []save.Option) error {
	text, err := callStorage("getItem", s.Name)
	if err == nil && text.IsNull() {
		err = fs.ErrNotExist
	}
	if err != nil {
		return fmt.Errorf("saveslot: loading %q: %w", s.Name, err)
	}
	file, err := base64.StdEncoding.DecodeString(text.String())
	if err != nil {
		return fmt.Errorf("saveslot: loading %q: %w: %w", s.Name, save.ErrDamaged, err)
	}
	return save.ReadWith(bytes.NewReader(file), w, options...)
}
