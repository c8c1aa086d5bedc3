package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate/interest"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func must(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		log.Fatal(err)
	}
}

type Purse struct{ Coins int }

func Example() {
	dir, err := os.MkdirTemp("", "world")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	ctx, arrived := context.Background(), make(chan string, 1)

	worker, err := cluster.Start(ctx, cluster.Config{
		DataDir: dir, // With no URL, NATS runs inside this process.
		Zones:   []string{"town", "forest"},
		Setup: func(z *cluster.Zone) (*system.Scheduler, error) {
			w := registry.NewWorld()
			z.OnArrive(func(a cluster.Arrival) {
				arrived <- fmt.Sprint(w.Name(a.Entity), " is in the ", z.Name(), " with ", *registry.Get[Purse](w, a.Entity))
			})
			return system.NewScheduler(w), registry.Define[Purse](w, "Purse")
		},
		Populate: func(z *cluster.Zone) error {
			if z.Name() != "town" {
				return nil
			}
			hero := z.World().CreateNamed("Ada")
			registry.Add(z.World(), hero, Purse{Coins: 10})
			return z.Handover(hero, "forest")
		},
	})
	must(err)
	fmt.Println(<-arrived)
	must(worker.Stop(ctx))
	// Output: Ada is in the forest with {10}
}

var grid = cluster.Grid{Columns: 3, Rows: 3, Size: 500, Margin: 2, Sight: 40, Rules: kit.Replicated(0.01, 5)}

func setUp(z *cluster.Zone) (*system.Scheduler, error) {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	drift := func(f *system.Frame) error {
		for _, t := range view.Of[transform.Transform](w, view.Without[cluster.Remote]()).All() {
			t.Position[0] += f.Dt
		}
		return nil
	}
	return s, errors.Join(kit.Install(s, nil), s.Add(system.Spec{Name: "drift", Run: drift}), grid.Install(z))
}

type Pay struct {
	From  registry.Entity
	Coins int
}

func ExampleNewMessages() {
	dir, err := os.MkdirTemp("", "world")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	ctx, refunded := context.Background(), make(chan Purse)

	setUp := func(z *cluster.Zone) (*system.Scheduler, error) {
		w := registry.NewWorld()
		payments := cluster.NewMessages(z, "Pay", func(to registry.Entity, pay Pay) {
			registry.Get[Purse](w, to).Coins += pay.Coins
		})
		payments.OnUndelivered(func(to registry.Entity, pay Pay, _ error) {
			if to != pay.From {
				must(payments.Send(pay.From, pay)) // The payer too may have moved on.
			}
		})

		s := system.NewScheduler(w)
		s.Post(func(*registry.World) {
			payer, nobody := w.Create(), registry.FromUUID(uuid.New())
			registry.Add(w, payer, Purse{})
			must(payments.Send(nobody, Pay{From: payer, Coins: 5}))
			var stop func()
			stop = s.AfterUpdate(func() {
				if purse := registry.Get[Purse](w, payer); purse.Coins > 0 {
					refunded <- *purse
					stop()
				}
			})
		})
		return s, registry.Define[Purse](w, "Purse")
	}
	worker, err := cluster.Start(ctx, cluster.Config{DataDir: dir, Zones: []string{"town"}, Setup: setUp})
	must(err)
	fmt.Println(<-refunded)
	must(worker.Stop(ctx))
	// Output: {5}
}

func ExamplePlayerConfig() {
	accountOf := func(*http.Request) (string, error) { return "ada", nil }
	accounts, lib := uuid.NameSpaceURL, prefab.NewLibrary()

	players := &cluster.PlayerConfig{
		Rules: kit.Replicated(0.01, 5),
		URL:   "wss://w3.example.com/play",
		Admit: func(r *http.Request) (cluster.Player, error) {
			account, err := accountOf(r)
			avatar := registry.FromUUID(uuid.NewSHA1(accounts, []byte(account)))
			return cluster.Player{Avatar: avatar, Home: grid.ZoneAt(mgl32.Vec2{}), Account: account}, err
		},
		Spawn: func(z *cluster.Zone, p cluster.Player) (registry.Entity, error) {
			err := save.ReadFile(p.Avatar.String()+".save", z.World())
			if errors.Is(err, fs.ErrNotExist) {
				return lib.Spawn(z.World(), "Hero")
			}
			return p.Avatar, err
		},
		Leave: func(z *cluster.Zone, p cluster.Player) {
			err := save.ReplaceFile(p.Avatar.String()+".save", func(out io.Writer) error {
				return save.WriteEntities(out, z.World(), save.Owned(z.World(), p.Avatar))
			})
			if err == nil {
				err = z.DestroyDurably(p.Avatar)
			}
			if err != nil {
				log.Print(err) // The avatar stays in the world.
			} else {
				z.World().DestroyDeep(p.Avatar) // No system can now make it differ from the file.
			}
		},
	}
	withSight := func(z *cluster.Zone) (*system.Scheduler, error) {
		s, err := setUp(z)
		near := interest.Near{Radius: 30}
		s.AfterUpdate(func() { near.Update(z.Server()) })
		return s, err
	}

	worker, err := cluster.Start(context.Background(), cluster.Config{
		URL:     "tls://n1.example.com,tls://n2.example.com,tls://n3.example.com",
		Options: []nats.Option{nats.UserCredentials("game.creds"), nats.RootCAs("ca.pem")},
		Zones:   grid.Zones(), Setup: withSight, Players: players,
	})
	must(err)
	http.Handle("/play", worker)

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	must(worker.Stop(ctx))
}
