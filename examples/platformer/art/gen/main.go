// Gen writes the images that the maps name. Run it with go generate.
package main

import (
	"log"

	"github.com/muster/muster/examples/platformer/art"
	"github.com/muster/muster/kit/tiled"
)

func main() {
	if err := tiled.WriteImages("../game/levels", art.LevelImages()); err != nil {
		log.Fatal(err)
	}
}
