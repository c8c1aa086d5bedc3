package replicate_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type Place struct{ X, Y float32 }
type Purse struct{ Coins int }
type Walk struct{ X, Y float32 }
type Notice struct{ Text string }

const tick = 50 * time.Millisecond

var gameRules = []replicate.Rule{
	replicate.Component[Place](replicate.Step("", 0.01), replicate.Smooth(), replicate.Predicted()),
	replicate.Component[Purse](replicate.OwnerOnly()),
	replicate.Input[Walk]("Walk"),
	replicate.Event[Notice]("Notice"),
}

func walk(f *system.Frame) error {
	for from, in := range replicate.Inputs[Walk](f.World) {
		if at := registry.Get[Place](f.World, from.Avatar); at != nil {
			at.X += max(-1, min(in.X, 1)) * 4 * f.Dt // a client can send any number
			at.Y += max(-1, min(in.Y, 1)) * 4 * f.Dt
		}
	}
	return nil
}

func setUp() (*registry.World, *system.Scheduler) {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	check(
		registry.Define[Place](w, "Place"),
		registry.Define[Purse](w, "Purse"),
		s.Add(system.Spec{Name: "walk", Run: walk}),
	)
	return w, s
}

func check(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		log.Fatal(err)
	}
}

// A server and a client in one program, with function calls for a network.
func Example() {
	world, systems := setUp()
	server, err := replicate.NewServer(world, gameRules...)
	check(err)

	client, hero := server.Connect(), world.Create()
	registry.Add(world, hero, Place{})
	registry.Add(world, hero, Purse{Coins: 10})
	client.SetAvatar(hero)
	check(replicate.SendEvent(client, Notice{"Welcome"}))

	local, predicted := setUp()
	mirror, err := replicate.NewMirror(local, gameRules...)
	check(err)

	toMirror := func(packet []byte) { check(mirror.Receive(packet)) }
	toServer := func(packet []byte) { check(client.Receive(packet)) }
	for range 20 {
		check(systems.Update(tick), server.Tick())
		client.Send(toMirror)

		check(replicate.SendInput(mirror, Walk{X: 1}))
		check(mirror.Predict(func() error { return predicted.Update(tick) }))
		mirror.Send(toServer)
		for notice := range replicate.Events[Notice](mirror) {
			fmt.Println(notice.Text)
		}
	}

	fmt.Printf("the server has %.1f, and the client %.1f\n", registry.Get[Place](world, hero).X, registry.Get[Place](local, hero).X)
	fmt.Println(registry.Get[Purse](local, mirror.Avatar()).Coins, "coins")
	// Output:
	// Welcome
	// the server has 3.8, and the client 4.0
	// 10 coins
}

// A shot appears on the client at once, and becomes the server's when that confirms it.
func ExampleSender_Create() {
	type Fire struct{}
	rules := append(slices.Clone(gameRules), replicate.Input[Fire]("Fire"))
	fire := func(w *registry.World) error {
		for from := range replicate.Inputs[Fire](w) {
			if at := registry.Get[Place](w, from.Avatar); at != nil {
				start := *at
				registry.Add(w, from.Create(), start)
			}
		}
		return nil
	}

	world, _ := setUp()
	local, _ := setUp()
	server, err := replicate.NewServer(world, rules...)
	check(err)
	mirror, err := replicate.NewMirror(local, rules...)
	check(err)
	client, hero := server.Connect(), world.Create()
	registry.Add(world, hero, Place{})
	client.SetAvatar(hero)
	for i := range 2 {
		check(fire(world), server.Tick())
		client.Send(func(packet []byte) { check(mirror.Receive(packet)) })
		if i == 0 {
			check(replicate.SendInput(mirror, Fire{}))
		}
		check(mirror.Predict(func() error { return fire(local) }))
		mirror.Send(func(packet []byte) { check(client.Receive(packet)) })
		for e := range view.Of[Place](local).Entities() {
			if e != hero {
				fmt.Println("a shot; confirmed:", mirror.Has(e))
			}
		}
	}
	// Output:
	// a shot; confirmed: false
	// a shot; confirmed: true
}

// An entity crosses from a zone to its neighbour, and stays in sight all the while.
func ExampleGuest() {
	type StandIn struct{ Zone string }
	east, _ := setUp()
	server, err := replicate.NewServer(east, gameRules...)
	check(err)
	client := server.Connect()

	west, systems := setUp()
	mirror, err := replicate.NewMirror(west, append(slices.Clone(gameRules), replicate.Guest(StandIn{"east"}))...)
	check(err)

	crate := west.Create()
	registry.Add(west, crate, Place{X: 9})
	check(east.CreateWithID(crate))
	registry.Add(east, crate, Place{X: 11})
	for range 2 {
		check(server.Tick())
		client.Send(func(packet []byte) { check(mirror.Receive(packet)) })
		check(mirror.Repair(), systems.Update(tick), mirror.Repair())
		mirror.Send(func(packet []byte) { check(client.Receive(packet)) })

		fmt.Println(registry.Get[Place](west, crate).X, mirror.Has(crate))
		registry.Set(west, crate, StandIn{"east"})
	}
	// Output:
	// 9 false
	// 11 true
}
