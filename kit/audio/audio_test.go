package audio_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type v3 = mgl32.Vec3

var nan = float32(math.NaN())

func place[T any](g *stocktest.Game, at v3, v T) registry.Entity {
	e := g.W.Create()
	registry.Add(g.W, e, transform.Transform{Position: at})
	registry.Add(g.W, e, v)
	return e
}

func sound(near, far float32) audio.Source {
	return audio.Source{Volume: 1, Playing: true, MinDistance: near, MaxDistance: far}
}

func TestGainAndPan(t *testing.T) {
	for _, g := range []*stocktest.Game{
		stocktest.New(t, audio.Install),
		stocktest.New(t, stocktest.Sparse[audio.Source]("AudioSource"), audio.Install),
	} {
		// The listener is at the origin, on a parent that turns its right ear to -Z.
		life.SetActive(g.W, place(g, v3{50, 0, 0}, audio.Listener{Volume: 1}), false)
		head := g.W.Create()
		registry.Add(g.W, head, transform.Transform{Rotation: mgl32.QuatRotate(math.Pi/2, v3{0, 1, 0}), Scale: v3{3, 3, 3}})
		g.Must(g.W.SetParent(place(g, v3{}, audio.Listener{Volume: 0.5}), head))
		for name, c := range map[string]struct {
			at        v3
			source    audio.Source
			gain, pan float32
		}{
			"on the listener": {v3{}, sound(0, 0), 1, 0},
			"near, right":     {v3{0, 0, -1}, sound(2, 10), 1, 1},
			"fading, left":    {v3{0, 0, 4}, sound(2, 10), 0.5 * 0.75, -1},
			"ahead and right": {v3{-4, 0, -3}, sound(1, 0), 0.2, 0.6},
			"only the fade":   {v3{0, 4, 0}, sound(0, 10), 0.6, 0},
			"out of range":    {v3{10, 0, 0}, sound(2, 10), 0, 0},
			"range reversed":  {v3{3, 0, 0}, sound(5, 2), 0, 0},
			"ambient":         {v3{0, 0, 500}, audio.Source{Volume: 0.25, Playing: true, Ambient: true}, 0.25, 0},
			"paused":          {v3{}, audio.Source{Volume: 1}, 0, 0},
			"at a NaN":        {v3{nan, 0, 0}, sound(1, 9), 0, 0},
			"NaN range":       {v3{1, 0, 0}, sound(nan, nan), 1, 0},
			"NaN volume":      {v3{}, audio.Source{Volume: nan, Playing: true}, 0, 0},
		} {
			e := place(g, c.at, c.source)
			g.Run(1)
			var v audio.Voice
			if voices := audio.Voices(g.W); len(voices) > 1 || (len(voices) == 1) != (c.gain > 0) {
				t.Errorf("%s: the voices are %v", name, voices)
			} else if len(voices) == 1 {
				v = voices[0]
			}
			g.Close(name+": gain", v.Gain, c.gain/2, 1e-6)
			g.Close(name+": pan", v.Pan, c.pan, 1e-6)
			life.SetActive(g.W, e, false)
		}
	}
}

func TestOnlyAmbientSoundNeedsNoListener(t *testing.T) {
	g := stocktest.New(t, audio.Install)
	place(g, v3{}, sound(1, 9))
	music := place(g, v3{}, audio.Source{ClipPath: "theme", Volume: 1, Playing: true, Ambient: true})
	g.Run(1)
	if got := audio.Voices(g.W); !slices.Equal(got, []audio.Voice{{Entity: music, ClipPath: "theme", Gain: 1}}) {
		t.Errorf("the voices are %v", got)
	}
}

func TestMaxVoicesKeepsTheLoudest(t *testing.T) {
	g := stocktest.New(t, audio.Install)
	place(g, v3{}, audio.Listener{Volume: 1, MaxVoices: 2})
	for _, x := range []float32{8, 4, 16, 2} {
		place(g, v3{x, 0, 0}, sound(1, 0))
	}
	g.Steady(1)
	if got := audio.Voices(g.W); len(got) != 2 || got[0].Gain != 0.5 || got[1].Gain != 0.25 {
		t.Errorf("the voices are %v", got)
	}
}

func TestAClipEndsOrLoops(t *testing.T) {
	for loop, want := range map[bool][]time.Duration{false: {0, 10 * ms, 20 * ms}, true: {0, 10 * ms, 20 * ms, 5 * ms, 15 * ms}} {
		g := stocktest.New(t, audio.Install)
		e := place(g, v3{}, audio.Source{Volume: 1, Ambient: true, Loop: loop, Length: 25 * ms, Time: 7})
		registry.Get[audio.Source](g.W, e).Play()
		var got []time.Duration
		for range 5 {
			g.Run(1)
			for _, v := range audio.Voices(g.W) {
				got = append(got, v.Time)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("loop %v: heard at %v, want %v", loop, got, want)
		}
	}
}
