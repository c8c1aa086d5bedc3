package save_test

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"

	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/save/internal/savedump"
)

func body(file []byte) []byte { return file[24 : len(file)-8] }

// FuzzRead puts a correct header and checksum around its input, which would
// otherwise never get past them.
func FuzzRead(f *testing.F) {
	for seed := range uint64(6) {
		f.Add(body(saved(randomWorld(seed, int(seed*21)&allSparse, 8*int(seed)))), uint8(seed*11))
	}
	f.Add(body(saved(levelWorld())), uint8(0))
	f.Add(body(saved(levelWorld())), uint8(64))
	other := must(savefile.Read(bytes.NewReader(saved(randomWorld(3, mixed, 24)))))
	f.Fuzz(func(t *testing.T, data []byte, mode uint8) {
		w := newWorld(int(mode) & allSparse)
		registry.Add(w, w.CreateNamed("already here"), Position{})
		before := saved(w)
		if load(data, w) == nil {
			return
		}
		file := savefile.Frame(1, data)
		if parsed, err := savefile.Read(bytes.NewReader(file)); err == nil {
			var text bytes.Buffer
			if ok(savedump.Dump(&text, parsed)); !json.Valid(text.Bytes()) {
				t.Fatalf("the dump is not JSON:\n%s", &text)
			}
			if savedump.Diff(&text, parsed, parsed) != 0 {
				t.Fatal("a file differs from itself")
			}
			savedump.Diff(io.Discard, parsed, other)
		}
		var err error
		if mode&64 != 0 {
			_, err = save.ReadCopy(bytes.NewReader(file), w, quiet, save.SkipUnknown())
		} else {
			if mode&128 == 0 {
				w.Reset()
				before = saved(w)
			}
			err = load(file, w, save.SkipUnknown())
		}
		if err != nil {
			if !bytes.Equal(saved(w), before) {
				t.Fatalf("the World changed, after %v", err)
			}
			return
		}
		again := loaded(saved(w), newWorld(int(mode)&allSparse))
		if !bytes.Equal(saved(again), saved(w)) || must(save.Hash(again)) != must(save.Hash(w)) {
			t.Fatal("what was loaded does not survive another round")
		}
		_ = levelLibrary(2).Reattach(w)
		for _, e := range all(w) {
			w.Destroy(e)
		}
		if w.Len() != 0 {
			t.Fatalf("%d entities are in no loop", w.Len())
		}
	})
}
