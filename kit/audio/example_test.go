package audio_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func ExampleVoices() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	registry.Add(w, w.Create(), audio.Listener{Volume: 1})
	bell := w.Create()
	registry.Add(w, bell, transform.Transform{Position: mgl32.Vec3{-4, 0, 0}})
	registry.Add(w, bell, audio.Source{ClipPath: "bell.ogg", Volume: 1, Playing: true, MinDistance: 1})
	if err := errors.Join(audio.Install(s), s.Update(time.Second/60)); err != nil {
		log.Fatal(err)
	}

	for _, v := range audio.Voices(w) {
		fmt.Println(v.ClipPath, "gain", v.Gain, "pan", v.Pan)
	}
	// Output: bell.ogg gain 0.25 pan -1
}

func ExamplePlay() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	if err := audio.Install(s); err != nil {
		log.Fatal(err)
	}
	registry.Add(w, w.Create(), audio.Listener{Volume: 1})
	frame := func() {
		if err := s.Update(time.Second / 60); err != nil {
			log.Fatal(err)
		}
		for _, v := range audio.Voices(w) {
			fmt.Println("paused", s.Paused(), v.ClipPath, v.Gain)
		}
	}
	crate := mgl32.Vec3{3, 0, 0}

	audio.Play(w, "coin.wav")
	audio.Play(w, "smash.wav", audio.WithPosition(crate, 4, 40), audio.WithVolume(0.5))

	frame()
	s.SetPaused(true)

	audio.Play(w, "click.wav", audio.RealTime())
	registry.Add(w, w.Create(), audio.Source{
		ClipPath: "theme.ogg", Volume: 0.4, Playing: true, Loop: true, Ambient: true, RealTime: true,
	})

	frame()
	// Output:
	// paused false coin.wav 1
	// paused false smash.wav 0.5
	// paused true click.wav 1
	// paused true theme.ogg 0.4
}
