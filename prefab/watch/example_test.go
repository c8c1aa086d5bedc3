package watch_test

import (
	"log"
	"time"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/prefab/watch"
	"github.com/muster/muster/registry"
)

func Example() {
	w := registry.NewWorld()
	frames := time.Tick(time.Second / 60)

	lib := prefab.NewLibrary(prefab.LiveInstances())
	watcher, err := watch.New(lib, "prefabs")
	if err != nil {
		log.Fatal(err)
	}
	for range frames {
		if _, err := watcher.Apply(w); err != nil {
			log.Print(err) // the last good version stays
		}
		// Run the frame.
	}

	if err := watcher.Close(); err != nil {
		log.Print(err)
	}
}
