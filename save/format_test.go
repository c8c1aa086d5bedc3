package save_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/google/uuid"

	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func fixtureTypes(sparse int) *registry.World {
	w := newWorld(sparse)
	must(registry.Register[Everything](w, "Everything"))
	return w
}

// fixtureWorld is what testdata/version1.save holds. It has every section and
// every kind of value, and does not depend on the ids that a World issues.
func fixtureWorld() *registry.World {
	w := fixtureTypes(mixed)
	var e [5]registry.Entity
	for i := range e {
		e[i] = registry.FromUUID(uuid.UUID{0: 0xab, 1: byte(i / 3), 8: 0x80, 15: byte(i + 1)})
		ok(w.CreateWithID(e[i]))
	}
	blob, _ := w.TypeByName("Blob")
	registry.Add(w, e[0], registry.Name("first"))
	registry.Add(w, e[0], everything(e[1]))
	registry.Add(w, e[1], Position{1, 2, 3})
	registry.Add(w, e[1], Frozen{})
	registry.Add(w, e[2], Position{4, 5, 6})
	registry.Add(w, e[3], Padded{true, -1, 2, -3})
	registry.Add(w, e[2], Padded{})
	registry.Add(w, e[3], Burnt{})
	registry.Add(w, e[2], Refs{e[0], e[3:], map[registry.Entity]string{e[4]: "z", e[1]: "a"}, &Refs{}})
	registry.SetResource(w, Score{Points: 99, Best: e[2]})
	likes := registry.RelationOf[Likes](w)
	ok(errors.Join(w.SetRaw(e[4], blob, []byte{7, 8, 9}), w.SetParent(e[3], e[0]), w.SetParent(e[1], e[0]),
		likes.Link(e[2], e[0], Likes{0.5}), likes.Link(e[1], e[0], Likes{1}), registry.RelationOf[Owns](w).Link(e[0], e[4], Owns{})))
	return w
}

// Never change or regenerate the fixture: players have files like it.
func TestVersion1OpensForGood(t *testing.T) {
	want := fixtureWorld()
	for _, sparse := range []int{inTables, mixed, allSparse} {
		w := fixtureTypes(sparse)
		ok(save.ReadFile("testdata/version1.save", w))
		wantSame(t, "state", state(w), state(want))
		if differing := must(save.HashTypes(w)).Diff(must(save.HashTypes(want))); differing != nil {
			t.Errorf("%v differ", differing)
		}
	}
}

// Run on another architecture, this shows that the bytes and the hash are the same there.
func TestBytesAndHashAreTheSameOnEveryMachine(t *testing.T) {
	w := fixtureWorld()
	if !bytes.Equal(saved(w), must(os.ReadFile("testdata/version1.save"))) {
		t.Error("the bytes differ from the fixture's")
	}
	if got := must(save.Hash(w)); got != 0xcb592262080063de {
		t.Errorf("the hash is %#x", got)
	}
}

func TestEveryCutAndEveryFlipIsRefused(t *testing.T) {
	file := saved(fixtureWorld())
	w := fixtureTypes(mixed)
	registry.SetResource(w, Score{Best: w.CreateNamed("here")})
	before := saved(w)
	for i := range file {
		wantError(t, load(file[:i], w, save.Replace()), save.ErrTruncated)
		wantError(t, save.Read(struct{ io.Reader }{bytes.NewReader(file[:i])}, w), save.ErrTruncated)
		for _, bits := range []byte{1, 2, 4, 8, 16, 32, 64, 128, 255} {
			file[i] ^= bits
			wantError(t, load(file, w), save.ErrDamaged)
			file[i] ^= bits
		}
	}
	wantError(t, load(append(file, 0), w), save.ErrDamaged, "follow")
	if !bytes.Equal(saved(w), before) {
		t.Error("the World changed")
	}
}

func TestForeignAndNewerFiles(t *testing.T) {
	w := newWorld(inTables)
	for _, text := range []string{"x", "{}", "name = Guard\ncomponent = Transform\n", string(make([]byte, 100)), "\x89PNG\r\n\x1a\n"} {
		wantError(t, load([]byte(text), w), save.ErrForeign)
	}
	good := body(saved(randomWorld(1, mixed, 50)))
	wantError(t, load(savefile.Frame(2, good), w), save.ErrNewer, "version 2")
	wantError(t, load(savefile.Frame(1, slices.Concat(good, section(8))), w), save.ErrNewer)
	wantError(t, load(fileOf(section(1, 1, byte(99))), w), save.ErrNewer)
	ok(load(savefile.Frame(1, slices.Concat(section(200, "from the future"), good, section(128))), w))
}

func TestAnyReaderAndWriter(t *testing.T) {
	source := randomWorld(1, mixed, 2000)
	file, broken := saved(source), errors.New("unplugged")
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader, iotest.HalfReader} {
		w := newWorld(mixed)
		ok(save.Read(wrap(bytes.NewReader(file)), w))
		wantSame(t, "state", state(w), state(source))
	}
	for _, n := range []int{0, 10, 1000, len(file) - 4, len(file)} {
		wantError(t, save.Read(io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(broken)), newWorld(mixed)), broken)
	}
	in, out := io.Pipe()
	ok(in.CloseWithError(broken))
	wantError(t, save.Write(out, source), broken)
}

// encode follows docs/save-format.md, apart from the package's own writer. An int is
// 32 bits, and a []byte gets a 64-bit length.
func encode(parts ...any) (data []byte) {
	for _, part := range parts {
		switch part := part.(type) {
		case byte:
			data = append(data, part)
		case int:
			data = binary.LittleEndian.AppendUint32(data, uint32(part))
		case uint64:
			data = binary.LittleEndian.AppendUint64(data, part)
		case string:
			data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
		case []byte:
			data = append(binary.LittleEndian.AppendUint64(data, uint64(len(part))), part...)
		}
	}
	return data
}

func section(tag byte, parts ...any) []byte { return encode(tag, encode(parts...)) }

func fileOf(sections ...[]byte) []byte { return savefile.Frame(1, slices.Concat(sections...)) }

func TestWhatNoWorldCouldHoldIsRefused(t *testing.T) {
	const kindInt8, kindArray, kindStruct, kindList = byte(2), byte(16), byte(17), byte(18)
	// Layout 0 is an empty struct, and layout 1 a list of itself.
	head := slices.Concat(section(1, 2, kindStruct, 0, kindList, 1), section(2, 3, "Frozen", 1, 0, "Owns", 1, 0, "Thing", 1, 1))
	entities := func(a, b uint64) []byte { return section(3, 0, 2, 2, uint64(0), a, b) }
	two, empty, noTypes := entities(1, 2), []byte{}, section(2, 0)
	thing := func(value ...byte) []byte { return fileOf(head, two, section(4, 2, 1, 0, value)) }
	type nest []nest
	world := func() *registry.World {
		w := newWorld(inTables)
		must(registry.Register[nest](w, "Thing"))
		return w
	}
	ok(load(fileOf(head, two, section(4, 0, 1, 1, empty), section(5, 1, 0, 1), section(6, 1, 1, 0, 1, 0, 1, empty)), world()))
	ok(load(thing(append(bytes.Repeat([]byte{2}, 200), 0)...), world()))

	for words, file := range map[string][]byte{
		"no list of types": fileOf(),
		"out of order":     fileOf(head, section(5, 0), two),
		"left over":        fileOf(head, section(5, 0, 0)),
		"zero id":          fileOf(head, entities(0, 1)),
		"two entities":     fileOf(head, entities(1, 1)),
		"have the id":      fileOf(head, entities(1<<31, 1<<31)),
		"no entity number": fileOf(head, two, section(4, 0, 1, 2, empty)),
		"no type 3":        fileOf(head, two, section(4, 3, 0, empty)),
		"has the type":     fileOf(head, two, section(4, 0, 2, 1, 1, empty)),
		"there twice":      fileOf(head, section(3, 1, 0, 1, 1, uint64(0), uint64(1), empty), section(4, 0, 1, 0, empty)),
		"two parents":      fileOf(head, two, section(5, 2, 0, 1, 0, 1)),
		"own ancestor":     fileOf(head, two, section(5, 2, 0, 1, 1, 0)),
		"repeat":           fileOf(head, two, section(6, 1, 1, 0, 2, 0, 1, 0, 1, empty)),
		"their sources":    fileOf(head, two, section(6, 1, 1, 1, 1, 0, 1, empty)),
		"more than its":    fileOf(head, section(3, 0, 1<<30)),
		"runs past":        thing(0xff, 0xff, 0xff, 0xff, 0x07),
		"200 deep":         thing(append(bytes.Repeat([]byte{2}, 201), 0)...),
		"50 deep":          fileOf(section(1, 1, kindStruct, 1, "Self", 0), noTypes),
		"1 GiB":            fileOf(section(1, 3, kindArray, 1<<30, 1, kindArray, 1<<30, 2, kindInt8), noTypes),
	} {
		w := world()
		if spent := testenv.Allocated(func() { wantError(t, load(file, w), save.ErrDamaged, words) }); spent > 1<<20 || w.Len() > 0 {
			t.Errorf("%s: %d bytes allocated, %d entities", words, spent, w.Len())
		}
	}
}

func TestMemoryFollowsTheBytesRead(t *testing.T) {
	claimsMuch := savefile.Frame(1, make([]byte, 32<<20))[:1000]
	farSlot := fileOf(section(1, 0), section(2, 0), section(3, 0, 1, 1, uint64(7), uint64(1<<31-3)))
	w := newWorld(inTables)
	spent := testenv.Allocated(func() {
		wantError(t, load(claimsMuch, w), save.ErrTruncated)
		wantError(t, save.Read(iotest.HalfReader(bytes.NewReader(claimsMuch)), w), save.ErrTruncated)
		ok(load(farSlot, w))
	})
	if spent > 1<<20 || w.Len() != 1 {
		t.Errorf("%d bytes allocated, %d entities", spent, w.Len())
	}
}
