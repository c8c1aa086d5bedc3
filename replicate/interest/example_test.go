package interest_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/interest"
)

func check(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		log.Fatal(err)
	}
}

func Example() {
	world := registry.NewWorld()
	check(kit.Register(world))
	server, err := replicate.NewServer(world, kit.Replicated(0.01, 5)...)
	check(err)
	near := interest.Near{Radius: 30}

	client := server.Connect()
	for x := range 100 {
		e := world.Create()
		if registry.Add(world, e, transform.Transform{Position: mgl32.Vec3{float32(x), 0, 0}}); x == 0 {
			client.SetAvatar(e)
		}
	}

	near.Update(server)
	check(server.Tick())
	client.Send(func([]byte) {})
	fmt.Println(client.Stats().Entities)
	// Output: 31
}
