package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// oldGame returns a save of two entities, with types that laterGame has dropped.
func oldGame(sparse int) (file []byte, a, b registry.Entity) {
	w := newWorld(sparse)
	a, b = w.CreateNamed("a"), w.CreateNamed("b")
	registry.Add(w, a, Refs{One: b})
	registry.Add(w, b, Frozen{})
	registry.SetResource(w, Score{Points: 7})
	ok(registry.RelationOf[Likes](w).Link(a, b, Likes{0.5}))
	return saved(w), a, b
}

func laterGame(log *[]string, onScore func() error) *registry.World {
	w := registry.NewWorld(registry.WithSeed(2))
	note := func(words ...any) { *log = append(*log, fmt.Sprint(words...)) }
	must(registry.Register[Position](w, "Position")).OnAdd(func(e registry.Entity, _ *Position) { note("+Position ", w.Name(e)) })
	registry.Type[registry.Name](w).OnAdd(func(e registry.Entity, _ *registry.Name) { note("+", w.Name(e)) })
	ok(errors.Join(
		registry.RegisterResource[Burnt](w, "Burnt"),
		save.Retire(w, "refs", func(e registry.Entity, old Refs) error {
			note("refs ", w.Name(e), w.Name(old.One))
			registry.Add(w, e, Position{})
			return nil
		}),
		save.Retire(w, "Frozen", func(e registry.Entity, _ struct{}) error { note("frozen ", w.Name(e)); return nil }),
		save.RetireRelation(w, "Likes", func(a, b registry.Entity, old Likes) error { note("likes ", w.Name(a), w.Name(b), old); return nil }),
		save.Retire(w, "Score", func(e registry.Entity, old struct{ Points int }) error {
			note("score ", e.IsZero(), old)
			return onScore()
		}),
	))
	return w
}

func TestRetiredValuesComeBeforeAnyHook(t *testing.T) {
	for _, sparse := range []int{inTables, allSparse} {
		file, _, _ := oldGame(sparse)
		var log []string
		w := laterGame(&log, func() error { return nil })
		for range 2 {
			log = nil
			must(save.ReadCopy(bytes.NewReader(file), w, quiet))
			if sparse == allSparse {
				log[0], log[1] = log[1], log[0]
			}
			wantSame(t, "calls", fmt.Sprintf("%q", log), `["refs ab" "frozen b" "likes ab{0.5}" "score true {7}" "+a" "+b" "+Position a"]`)
		}
	}
}

func TestAFailureInRetireUndoesTheLoad(t *testing.T) {
	file, a, _ := oldGame(mixed)
	for _, opt := range []save.Option{quiet, save.Replace()} {
		for _, fail := range []func() error{func() error { return registry.ErrCycle }, func() error { panic(registry.ErrCycle) }} {
			var log []string
			w := laterGame(&log, fail)
			w.CreateNamed("here")
			registry.SetResource(w, Burnt{})
			before := saved(w)
			err := func() (err error) {
				defer func() {
					if v := recover(); v != nil {
						err = v.(error)
					}
				}()
				return load(file, w, opt)
			}()
			wantError(t, err, registry.ErrCycle)
			wantSame(t, "the World", string(saved(w)), string(before))
			log = nil
			w.CreateNamed("next")
			wantSame(t, "hooks", fmt.Sprint(log, w.Alive(a)), "[+next] false")
		}
	}
}

func TestRetireChecksItsArgumentsAndFollowsMigrations(t *testing.T) {
	file, _ := savedAs(Position{X: 2})
	w := newWorld(inTables)
	var got float32
	take := func(_ registry.Entity, old float32) error { got = old; return nil }
	wantError(t, save.Retire(w, "Position", take), registry.ErrExists, "Migrate")
	wantError(t, save.Retire[int](w, "Thing", nil), nil, "nil")
	wantError(t, save.Retire(w, "Thing", func(registry.Entity, func()) error { return nil }), save.ErrUnsupported)
	ok(save.RetireRelation(w, "Thing", func(_, _ registry.Entity, _ Position) error { return nil }))
	wantError(t, load(file, w), save.ErrIncompatible, "use save.Retire")
	ok(save.Retire(w, "Thing", take))
	wantError(t, load(file, w), save.ErrIncompatible, `retired "Thing"`)
	ok(save.Migrate(w, "Thing", 1, func(old Position, next *float32) error { *next = 10 * old.X; return nil }))
	ok(errors.Join(save.Check(w), load(file, w)))
	wantSame(t, "the value", fmt.Sprint(got), "20")
}
