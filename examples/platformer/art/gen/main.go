// Gen writes the images that the maps name. Run it with go generate.
package main

import (
	"bytes"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"github.com/muster/muster/examples/platformer/art"
)

func main() {
	for name, picture := range art.LevelImages() {
		var file bytes.Buffer
		err := png.Encode(&file, picture)
		if err == nil {
			err = os.WriteFile(filepath.Join("../game/levels", name), file.Bytes(), 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}
