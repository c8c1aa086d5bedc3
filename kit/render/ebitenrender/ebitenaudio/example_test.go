package ebitenaudio_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/render/ebitenrender/ebitenaudio"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func Example() {
	w, assets := registry.NewWorld(), os.DirFS(".")
	s := system.NewScheduler(w)

	beep := make([]float32, 4410)
	for i := range beep {
		beep[i] = float32(math.Sin(float64(i)*2*math.Pi*880/44100)) / 2
	}
	player := ebitenaudio.NewPlayer()
	err := errors.Join(player.SetSamples("beep", beep, 1, 44100), player.LoadFS(assets, "testdata"))

	// A real game calls player.Open. This reads in the device's place.
	audio.Play(w, "beep")
	if err = errors.Join(err, audio.Install(s), s.Update(time.Second/60)); err != nil {
		log.Fatal(err)
	}
	player.Update(s)
	var sound [800][2]float32
	if err := binary.Read(player, binary.LittleEndian, &sound); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %.2f\n", player.Length("tone.ogg"), sound[14])
	// Output: 200ms [0.50 0.50]
}
