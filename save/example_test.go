package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type Inventory struct {
	Coins int64    `save:"was=Gold"`
	Items []string // a field that an old save lacks gets the registered default
	Total int      `save:"-"`
}

func newGame() *registry.World {
	w := registry.NewWorld(registry.WithSeed(7))
	if _, err := registry.Register[Inventory](w, "Inventory"); err != nil {
		log.Fatal(err)
	}
	return w
}

func Example() {
	dir := must(os.MkdirTemp("", "saves"))
	defer func() { ok(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "quick.save")
	w := newGame()
	hero := w.CreateNamed("hero")
	registry.Add(w, hero, Inventory{Coins: 30, Items: []string{"rope"}})

	if err := save.WriteFile(path, w); err != nil {
		log.Fatal(err)
	}
	w.Destroy(hero)
	if err := save.ReadFile(path, w, save.Replace()); err != nil {
		log.Print(err) // the World is as it was
	}
	fmt.Println(w.Name(hero), *registry.Get[Inventory](w, hero))
	// Output: hero {30 [rope] 0}
}

func ExampleReadCopy() {
	w := newGame()
	ship := w.CreateNamed("ship")
	ok(w.SetParent(w.CreateNamed("cannon"), ship))

	var file bytes.Buffer
	if err := save.WriteEntities(&file, w, save.Subtree(w, ship)); err != nil {
		log.Fatal(err)
	}
	copied, err := save.ReadCopy(&file, w)
	if err != nil {
		log.Fatal(err)
	}
	twin := copied.IDs[ship]

	fmt.Println(w.Len(), twin != ship, w.Name(slices.Collect(w.Children(twin))[0]))
	// Output: 4 true cannon
}

func ExampleReplaceFile() {
	dir := must(os.MkdirTemp("", "saves"))
	defer func() { ok(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "party.save")
	w := newGame()
	w.CreateNamed("scenery")
	registry.Add(w, w.Create(), Inventory{})

	err := save.ReplaceFile(path, func(out io.Writer) error {
		return save.WriteEntities(out, w, view.Of[Inventory](w).Entities())
	})

	next := newGame()
	fmt.Println(errors.Join(err, save.ReadFile(path, next)), next.Len())
	// Output: <nil> 1
}

func ExampleMigrate() {
	type HealthV1 struct{ Percent int }
	type Health struct{ Now, Most float32 }
	old := registry.NewWorld()
	e := old.Create()
	must(registry.Register[HealthV1](old, "Health")).Add(e, HealthV1{Percent: 25})
	var file bytes.Buffer
	ok(save.Write(&file, old))

	w := registry.NewWorld()
	must(registry.Register[Health](w, "Health", registry.Default(Health{Most: 200})))
	err := save.Migrate(w, "Health", 1, func(old HealthV1, next *Health) error {
		next.Now = next.Most * float32(old.Percent) / 100
		return nil
	})

	fmt.Println(errors.Join(err, save.Read(&file, w)), *registry.Get[Health](w, e))
	// Output: <nil> {50 200}
}

func ExampleTransient() {
	type Selected struct{}
	w := newGame()
	registry.Add(w, w.Create(), Selected{})
	fmt.Println(save.Write(io.Discard, w))

	save.Transient(w, registry.Type[Selected](w).ID())
	fmt.Println(save.Write(io.Discard, w))
	// Output:
	// muster: save.Write: cannot save save_test.Selected: it has no name; register it, or pass it to save.Transient
	// <nil>
}

func ExampleHashTypes() {
	w, peer := newGame(), newGame()
	registry.Add(w, w.CreateNamed("hero"), Inventory{Coins: 30})
	registry.Add(peer, peer.CreateNamed("hero"), Inventory{Coins: 31})
	theirs := must(save.HashTypes(peer))

	ours, err := save.HashTypes(w)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ours.Diff(theirs))
	// Output: [Inventory]
}

func ExampleHash() {
	w := newGame()
	s := system.NewScheduler(w)
	ok(s.Add(system.Spec{Name: "spawn", Run: func(*system.Frame) error { w.CreateNamed("bat"); return nil }}))

	snapshot := s.Snapshot(nil)
	ok(s.Update(1))
	played := must(save.Hash(w))
	ok(s.Restore(snapshot))
	rewound := must(save.Hash(w))
	ok(s.Update(1))
	fmt.Println(rewound == played, must(save.Hash(w)) == played)
	// Output: false true
}

func ExampleDump() {
	w := newGame()
	registry.SetResource(w, Inventory{Coins: 30})
	var file bytes.Buffer
	ok(save.Write(&file, w))

	if err := save.Dump(os.Stdout, &file); err != nil {
		log.Print(err)
	}
	// Output:
	// {
	//   "format": 1,
	//   "types": {
	//     "Inventory": {"version": 1}
	//   },
	//   "resources": {
	//     "Inventory": {"Coins": 30, "Items": null}
	//   },
	//   "entities": []
	// }
}

func ExampleDiff() {
	w := newGame()
	var ours, theirs bytes.Buffer
	registry.SetResource(w, Inventory{Coins: 30})
	ok(save.Write(&ours, w))
	registry.SetResource(w, Inventory{Coins: 31})
	ok(save.Write(&theirs, w))

	n, err := save.Diff(os.Stdout, &ours, &theirs)
	fmt.Println(n, err)
	// Output:
	// resource Inventory.Coins: 30 -> 31
	// 1 <nil>
}

func ExampleRetire() {
	type Wallet struct{ Gold int64 }
	old := registry.NewWorld()
	ok(registry.Define[Wallet](old, "Wallet"))
	hero := old.Create()
	registry.Add(old, hero, Wallet{30})
	file := saved(old)
	w := newGame()
	err := save.Retire(w, "Wallet", func(e registry.Entity, old Wallet) error {
		registry.Set(w, e, Inventory{Coins: old.Gold})
		return nil
	})
	ok(errors.Join(err, save.Read(bytes.NewReader(file), w)))
	fmt.Println(registry.Get[Inventory](w, hero).Coins)
	// Output: 30
}

func ExampleFreshIfTaken() {
	var file bytes.Buffer
	before, w := newGame(), newGame()
	player := before.CreateNamed("Ada")
	ok(save.WriteEntities(&file, before, save.Owned(before, player)))
	w.CreateNamed("a rat, with the same id")
	var got save.Copy
	if err := save.ReadWith(&file, w, save.FreshIfTaken(), save.WithResult(&got)); err != nil {
		log.Fatal(err)
	}
	player = got.IDs[player]
	fmt.Println(w.Name(player), len(got.Entities))
	// Output: Ada 1
}

func ExampleFreeze() {
	type Ghost struct{}
	dir := must(os.MkdirTemp("", "saves"))
	defer func() { ok(os.RemoveAll(dir)) }()
	path, done := filepath.Join(dir, "auto.save"), make(chan error)
	w := newGame()
	ghost := must(registry.Register[Ghost](w, "Ghost")).ID()
	hero := w.CreateNamed("hero")
	registry.Add(w, w.Create(), Ghost{})
	var frozen *save.Frozen

	frozen = save.Freeze(w, frozen) // nil the first time
	go func() {
		frozen.Omit(ghost)
		done <- save.ReplaceFile(path, frozen.Write)
	}()
	w.Destroy(hero)

	ok(<-done)
	ok(save.ReadFile(path, w, save.Replace()))
	fmt.Println(w.Len(), w.Name(hero))
	// Output: 1 hero
}
