package saveslot_test

import (
	"log"

	"github.com/muster/muster/kit/render/ebitenrender/saveslot"
	"github.com/muster/muster/registry"
)

func Example() {
	w := registry.NewWorld()
	slot := saveslot.Slot{Name: "my-game/first.save"}
	if slot.Exists() {
		if err := slot.Load(w, nil); err != nil {
			log.Fatal(err) // the World and the save are as they were
		}
	}
	if err := slot.Save(w); err != nil {
		log.Print(err)
	}
}
