package inspect_test

import (
	"crypto/rand"
	"log"
	"net/http"
	"time"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func Example() {
	s, lib := system.NewScheduler(registry.NewWorld()), prefab.NewLibrary()

	in, err := inspect.Listen(s, ":7070", inspect.WithPrefabs(lib))
	if err != nil {
		log.Fatal(err)
	}
	log.Print(in.URL()) // http://127.0.0.1:7070/

	for range time.Tick(time.Second / 60) {
		if err := s.Update(time.Second / 60); err != nil {
			log.Fatal(err)
		}
	}
}

func ExampleNew() {
	s, mux := system.NewScheduler(registry.NewWorld()), http.NewServeMux()

	mux.Handle("/debug/muster/", inspect.New(s))
}

func ExampleWithHistory() {
	s := system.NewScheduler(registry.NewWorld())

	in, err := inspect.Listen(s, ":7070", inspect.WithHistory(256<<20))
	if err != nil {
		log.Fatal(err)
	}
	log.Print(in.URL())
}

func ExampleWithToken() {
	s := system.NewScheduler(registry.NewWorld())

	in, err := inspect.Listen(s, "0.0.0.0:7070", inspect.WithToken(rand.Text()), inspect.ReadOnly())
	if err != nil {
		log.Fatal(err)
	}
	log.Print(in.URL()) // http://localhost:7070/#token=...
}
