// Asteroids is a playable game, made with Muster and Ebitengine.
//
// The arrow keys fly, Space fires, P pauses, and F5 and F9 save and load. Run it
// with -h for the flags. The rules are in package game, and most of the numbers
// in the prefabs folder.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/muster/muster/examples/asteroids/game"
	"github.com/muster/muster/inspect"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/prefab/watch"
)

//go:embed prefabs
var embedded embed.FS

type options struct {
	antiAlias                                  bool
	seed                                       uint64
	prefabs, save, inspect, script, screenshot string
}

func main() {
	log.SetFlags(0)
	var o options
	flag.Uint64Var(&o.seed, "seed", 0, "which game to play; 0 picks one")
	flag.StringVar(&o.prefabs, "prefabs", "", "a `folder` to use in place of the embedded prefabs, and to reload as it changes")
	flag.StringVar(&o.save, "save", defaultSave(), "the `file` for F5 and F9")
	flag.StringVar(&o.inspect, "inspect", "", "serve the inspector at this `address`, such as :7070")
	flag.StringVar(&o.script, "script", "", "take the keys from a `file`, one step a frame, and stop at its end")
	flag.StringVar(&o.screenshot, "screenshot", "", "write the last frame to a PNG `file`")
	flag.BoolVar(&o.antiAlias, "antialias", true, "smooth edges; turn it off where there is no GPU")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("asteroids: unexpected argument %q: see -h", flag.Arg(0))
	}
	if err := run(o); err != nil {
		log.Fatal("asteroids: ", err)
	}
}

func run(o options) (err error) {
	lib := prefab.NewLibrary(prefab.LiveInstances())
	var watcher *watch.Watcher
	if o.prefabs == "" {
		err = lib.LoadFS(embedded, "prefabs")
	} else if watcher, err = watch.New(lib, o.prefabs); err == nil {
		defer func() { err = errors.Join(err, watcher.Close()) }()
		_, err = watcher.Apply() // reports the files that did not load
	}
	if err != nil {
		return err
	}
	if o.seed == 0 {
		o.seed = rand.Uint64()
	}
	g, err := game.New(lib, o.seed)
	if err != nil {
		return err
	}
	win, err := newWindow(g, watcher, o)
	if err != nil {
		return err
	}
	if o.inspect != "" {
		inspector, listenErr := inspect.Listen(g.Scheduler, o.inspect, inspect.WithPrefabs(lib), inspect.WithHistory(64<<20))
		if listenErr != nil {
			return listenErr
		}
		defer func() { err = errors.Join(err, inspector.Close()) }()
		log.Print("inspector: ", inspector.URL())
	}

	if err := win.Run("Asteroids"); err != nil {
		return err
	}
	fmt.Println(g.Summary())
	return nil
}

func defaultSave() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "asteroids.save"
	}
	return filepath.Join(dir, "muster-asteroids", "quick.save")
}
