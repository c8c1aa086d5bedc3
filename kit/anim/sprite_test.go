package anim_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
)

var heroSheet = anim.SpriteSheet{Columns: 3, Rows: 2, Clips: []anim.SpriteClip{
	{Name: "once", First: 1, Count: 3},
	{Name: "loop", First: 1, Count: 3, Mode: anim.Loop},
	{Name: "swing", First: 1, Count: 4, Mode: anim.PingPong},
	{Name: "still", First: 5, Mode: anim.PingPong},
	{Name: "uneven", Frames: []int32{4, 0, 2}, Durations: []time.Duration{0, 200 * ms}, Mode: anim.PingPong},
	{Name: "slow", Count: 2, FrameTime: 300 * ms, Mode: anim.Loop},
	{Name: "vast", Count: math.MaxInt32, FrameTime: math.MaxInt64, Mode: anim.Loop},
}}

func TestSpriteClips(t *testing.T) {
	for clip, want := range map[string][]int{
		"":       {0, 1, 2, 3, 4, 5, 0, 1},
		"once":   {1, 2, 3, 3, 3, 3, 3, 3},
		"loop":   {1, 2, 3, 1, 2, 3, 1, 2},
		"swing":  {1, 2, 3, 4, 3, 2, 1, 2},
		"still":  {5, 5, 5, 5, 5, 5, 5, 5},
		"uneven": {4, 0, 0, 2, 0, 0, 4, 0},
		"slow":   {0, 0, 0, 1, 1, 1, 0, 0},
		"vast":   {0, 0, 0, 0, 0, 0, 0, 0},
	} {
		for _, steps := range []time.Duration{1, 4, 25} {
			st := newStage(t)
			a := registry.Get[anim.SpriteAnimator](st.w, spawn(st, heroSheet, anim.SpriteAnimator{Speed: 2}))
			var got []int
			for i := range want {
				frame, _ := heroSheet.Frame(clip, a.Time)
				if got = append(got, frame); a.Finished != (clip == "once" && i >= 3) {
					t.Errorf("%q: Finished is %t at frame %d", clip, a.Finished, i)
				}
				for range steps {
					a.Play(clip)
					st.run(50 * ms / steps)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q in %d steps a frame shows %v, want %v", clip, steps, got, want)
			}
		}
	}
}

func TestPlayAndSharedSheets(t *testing.T) {
	st := newStage(t)
	source := spawn(st, heroSheet, registry.Disabled{})
	a := registry.Get[anim.SpriteAnimator](st.w, spawn(st, registry.Name(""), anim.SpriteAnimator{Clip: "once", Speed: 1, Source: source}))
	if st.run(time.Second); !a.Finished {
		t.Error("the clip did not finish")
	}
	if a.Play("loop"); a.Finished || a.Time != 0 {
		t.Errorf("Play left %+v", a)
	}
	for _, speed := range []float32{-1, nan} {
		a.Speed = speed
		if st.run(10 * ms); a.Time != 290*ms {
			t.Errorf("a speed of %v led to %v", speed, a.Time)
		}
	}
}

func TestPlayBackwardsStartsFromTheEnd(t *testing.T) {
	for clip, want := range map[string][]int{"once": {3, 2, 1, 1, 1}, "loop": {3, 2, 1, 3, 2}, "swing": {2, 3, 4, 3, 2}} {
		st := newStage(t)
		a := registry.Get[anim.SpriteAnimator](st.w, spawn(st, heroSheet, anim.SpriteAnimator{Speed: -1}))
		for i := range want {
			a.Play(clip)
			if frame, _ := heroSheet.Frame(clip, a.Time); frame != want[i] || a.Finished != (clip == "once" && i >= 3) {
				t.Errorf("%q after %d frames: frame %d, finished %t", clip, i, frame, a.Finished)
			}
			st.run(100 * ms)
		}
	}
}

func TestOnlyALayerWithAnAnimatedTileKeepsTime(t *testing.T) {
	st := newStage(t)
	still := spawn(st, registry.Name(""), tile.Layer{Tiles: make([]tile.Tile, 2)})
	moving := spawn(st, registry.Name(""), tile.Layer{Tiles: []tile.Tile{{}, {Frames: []tile.Frame{{Tile: 1, Duration: ms}}}}})
	st.run(10 * ms)
	if a, b := registry.Get[tile.Layer](st.w, still).Time, registry.Get[tile.Layer](st.w, moving).Time; a != 0 || b != 10*ms {
		t.Errorf("the times are %v and %v", a, b)
	}
}

func TestSheetRegions(t *testing.T) {
	packed := anim.SpriteSheet{Columns: 9, Regions: []mgl32.Vec4{{0, 0, 1, 0.25}, {0, 0.5, 1, 1}}}
	got := []mgl32.Vec4{heroSheet.Region(3), heroSheet.Region(-1), packed.Region(1), packed.Region(7), new(anim.SpriteSheet).Region(2)}
	want := []mgl32.Vec4{{0, 0.5, 1.0 / 3, 1}, {0, 0, 1.0 / 3, 0.5}, {0, 0.5, 1, 1}, {0, 0.5, 1, 1}, {0, 0, 1, 1}}
	if !slices.Equal(got, want) {
		t.Errorf("the regions are %v, want %v", got, want)
	}
}
