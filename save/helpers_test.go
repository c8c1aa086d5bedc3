package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

type (
	Position struct{ X, Y, Z float32 }
	Padded   struct {
		Flag  bool
		Big   int64
		Small uint8
		Count int
	}
	Refs struct {
		One   registry.Entity
		Many  []registry.Entity
		ByKey map[registry.Entity]string
		Next  *Refs
	}
	Frozen struct{}
	Burnt  struct{}
	Likes  struct{ Much float64 }
	Owns   struct{}
	Score  struct {
		Points uint64
		Best   registry.Entity
		When   time.Time
	}
)

// Which of the test types are sparse: a bit for each.
const (
	inTables  = 0
	allSparse = 1<<6 - 1
	mixed     = 0b010110
)

func bothStorages(t *testing.T, f func(t *testing.T, sparse int)) {
	t.Run("tables", func(t *testing.T) { f(t, inTables) })
	t.Run("sparse", func(t *testing.T) { f(t, allSparse) })
}

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(sparse int, opts ...registry.Option) *registry.World {
	w := registry.NewWorld(append([]registry.Option{registry.WithSeed(1)}, opts...)...)
	storage := func(bit int) []registry.TypeOption {
		if sparse>>bit&1 != 0 {
			return []registry.TypeOption{registry.Sparse()}
		}
		return nil
	}
	must(registry.Register[Position](w, "Position", storage(0)...))
	must(registry.Register[Padded](w, "Padded", storage(1)...))
	must(registry.Register[Refs](w, "Refs", storage(2)...))
	must(registry.Register[Frozen](w, "Frozen", storage(3)...))
	must(registry.Register[Burnt](w, "Burnt", storage(4)...))
	must(w.RegisterRaw("Blob", 3, storage(5)...))
	must(registry.RegisterRelation[Likes](w, "Likes"))
	must(registry.RegisterRelation[Owns](w, "Owns"))
	ok(registry.RegisterResource[Score](w, "Score"))
	return w
}

// worldOf returns a World with one named type.
func worldOf[T any](opts ...registry.TypeOption) *registry.World {
	w := registry.NewWorld(registry.WithSeed(1))
	must(registry.Register[T](w, "Thing", opts...))
	return w
}

// savedAs returns a save of one entity with a value named Thing.
func savedAs[T any](v T) ([]byte, registry.Entity) {
	w := worldOf[T]()
	e := w.Create()
	registry.Add(w, e, v)
	return saved(w), e
}

func saved(w *registry.World) []byte {
	var b bytes.Buffer
	ok(save.Write(&b, w))
	return b.Bytes()
}

var quiet = save.WithLogger(slog.New(slog.DiscardHandler))

func load(file []byte, w *registry.World, opts ...save.Option) error {
	return save.ReadWith(bytes.NewReader(file), w, append([]save.Option{quiet}, opts...)...)
}

func loaded(file []byte, w *registry.World) *registry.World {
	ok(load(file, w))
	return w
}

func all(w *registry.World) []registry.Entity { return slices.Collect(view.Excluding(w).Entities()) }

func wantError(t *testing.T, err, cause error, words ...string) {
	t.Helper()
	if err == nil || cause != nil && !errors.Is(err, cause) {
		t.Fatalf("got %v, want %v", err, cause)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not mention %q", err, word)
		}
	}
}

func wantSame(t *testing.T, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	g, w := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	i := 0
	for g[i] == w[i] {
		i++
	}
	t.Fatalf("%s, line %d:\n got %s\nwant %s", what, i, g[i], w[i])
}

// churn makes n random changes. It picks entities by their order in live, so
// that Worlds whose ids differ can be given the same changes.
func churn(w *registry.World, r *rand.Rand, live []registry.Entity, n int) {
	blob, _ := w.TypeByName("Blob")
	for range n {
		if len(live) < 2 {
			live = append(live, w.Create(), w.CreateNamed("first"))
		}
		e, other := live[r.IntN(len(live))], live[r.IntN(len(live))]
		switch r.IntN(20) {
		case 0, 1:
			live = append(live, w.Create())
		case 2:
			var u uuid.UUID
			for i := range u {
				u[i] = byte(r.Uint32())
			}
			if r.IntN(2) == 0 {
				copy(u[12:], []byte{0, 0, 0, byte(r.IntN(30))})
			}
			ok(w.CreateWithID(registry.FromUUID(u)))
			live = append(live, registry.FromUUID(u))
		case 3:
			live = append(live, w.Clone(e))
		case 4, 5:
			w.Destroy(e)
		case 6, 7:
			registry.Set(w, e, Position{r.Float32(), r.Float32(), 0})
		case 8:
			registry.Set(w, e, Padded{r.IntN(2) == 0, r.Int64(), uint8(r.Uint32()), int(r.Int32()) - 1<<30})
		case 9:
			registry.Set(w, e, Refs{other, []registry.Entity{e, other}, map[registry.Entity]string{e: "me", other: "you"}, &Refs{Many: []registry.Entity{}}})
		case 10:
			registry.Set(w, e, Frozen{})
		case 11:
			registry.Set(w, e, Burnt{})
		case 12:
			_ = w.SetRaw(e, blob, []byte{1, 2, byte(r.Uint32())})
		case 13:
			registry.Discard[Position](w, e)
			registry.Discard[Burnt](w, other)
		case 14:
			registry.Discard[Refs](w, e)
			registry.Discard[Padded](w, other)
		case 15:
			_ = w.SetParent(e, other)
		case 16, 17:
			_ = registry.RelationOf[Likes](w).Link(e, other, Likes{r.Float64()})
			_ = registry.RelationOf[Owns](w).Link(other, e, Owns{})
		case 18:
			for target := range registry.RelationOf[Likes](w).Targets(e) {
				registry.RelationOf[Likes](w).Unlink(e, target)
				break
			}
		case 19:
			registry.SetResource(w, Score{r.Uint64(), e, time.Unix(int64(r.Int32()), 0).UTC()})
		}
	}
}

func randomWorld(seed uint64, sparse, changes int) *registry.World {
	w := newWorld(sparse)
	churn(w, rand.New(rand.NewPCG(seed, 0)), nil, changes)
	return w
}

// state describes a World through the public API, in order of id.
func state(w *registry.World) string {
	blob, _ := w.TypeByName("Blob")
	var lines []string
	for _, e := range all(w) {
		line := fmt.Sprint(e, w.Name(e), registry.Get[Position](w, e), registry.Get[Padded](w, e), string(w.GetRaw(e, blob)),
			registry.Has[Frozen](w, e), registry.Has[Burnt](w, e), w.Parent(e), slices.Collect(w.Children(e)))
		for r := registry.Get[Refs](w, e); r != nil; r = r.Next {
			line += fmt.Sprint(r.One, r.Many, r.Many == nil, r.ByKey, r.ByKey == nil)
		}
		for target, v := range registry.RelationOf[Likes](w).Targets(e) {
			line += fmt.Sprint(" likes ", target, *v)
		}
		for source := range registry.RelationOf[Likes](w).Sources(e) {
			line += fmt.Sprint(" liked by ", source)
		}
		for source := range registry.RelationOf[Owns](w).Sources(e) {
			line += fmt.Sprint(" owned by ", source)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return fmt.Sprint(w.Len(), registry.Resource[Score](w), "\n", strings.Join(lines, "\n"))
}

// order gives the order of a loop over each type, as places in a loop over everything.
func order(w *registry.World) string {
	entities := all(w)
	var b strings.Builder
	for id := registry.TypeID(1); w.TypeName(id) != ""; id++ {
		for e := range view.All(w, id).Entities() {
			fmt.Fprint(&b, slices.Index(entities, e), w.TypesOf(e))
		}
		b.WriteString("\n")
	}
	return b.String()
}
