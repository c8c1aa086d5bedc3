// Tutorial is the program that docs/tutorial.md builds: things fall and break.
package main

import (
	"embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// Fragile breaks its entity after some bounces.
type Fragile struct{ Bounces int }

//go:embed prefabs
var prefabs embed.FS

func newGame() (*system.Scheduler, error) {
	w := registry.NewWorld()
	s := system.NewScheduler(w, system.WithFixedStep(time.Second/60))
	_, err := registry.Register[Fragile](w, "Fragile")
	return s, errors.Join(err, kit.Install(s, nil), addRules(s))
}

func addRules(s *system.Scheduler) error {
	contacts := system.EventsOf[physics.Contact](s).NewReader()
	wear := func(f *system.Frame) error {
		for c := range contacts.Read() {
			for _, e := range [2]registry.Entity{c.A, c.B} {
				if fragile := registry.Get[Fragile](f.World, e); fragile != nil {
					fragile.Bounces--
				}
			}
		}
		return nil
	}
	shatter := func(f *system.Frame) error {
		for e, fragile := range view.Of[Fragile](f.World).All() {
			if fragile.Bounces <= 0 {
				fmt.Println(f.World.Name(e), "breaks")
				f.World.Destroy(e)
			}
		}
		return nil
	}
	return errors.Join(
		s.Add(system.Spec{Name: "wear", Phase: system.PostPhysics, Run: wear}),
		s.Add(system.Spec{Name: "shatter", Phase: system.Gameplay, Run: shatter}),
	)
}

func populate(w *registry.World) error {
	lib := prefab.NewLibrary(prefab.Strict())
	if err := lib.LoadFS(prefabs, "prefabs"); err != nil {
		return err
	}
	for _, name := range []string{"Floor", "Ball", "Egg"} {
		if _, err := lib.Spawn(w, name); err != nil {
			return err
		}
	}
	return nil
}

func play(s *system.Scheduler, seconds int) error {
	for range 60 * seconds {
		if err := s.Update(time.Second / 60); err != nil {
			return err
		}
	}
	fmt.Println(view.Of[Fragile](s.World()).Count(), "left")
	return nil
}

func run(path string) error {
	first, err := newGame()
	if err != nil {
		return err
	}
	if err := errors.Join(populate(first.World()), play(first, 2)); err != nil {
		return err
	}
	if err := save.WriteFile(path, first.World()); err != nil {
		return err
	}
	second, err := newGame()
	if err != nil {
		return err
	}
	if err := save.ReadFile(path, second.World()); err != nil {
		return err
	}
	return play(second, 4)
}

func main() {
	dir, err := os.MkdirTemp("", "muster-tutorial")
	if err == nil {
		err = errors.Join(run(filepath.Join(dir, "game.save")), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}
