package anim

import (
	"math"
	"time"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A SpriteAnimator plays a clip of a [SpriteSheet]. Package render shows the
// present frame on each sprite of the entity's SpriteBatch, taking the sprite's
// own Region for the whole sheet. The registered default has speed 1.
type SpriteAnimator struct {
	// Clip is the name of a [SpriteClip]. [SpriteAnimator.Play] changes it and
	// starts from the beginning; writing it keeps Time.
	Clip string
	// Speed multiplies time. Zero holds the frame at Time, and a negative speed
	// plays backwards.
	Speed float32
	// Time is the place in the clip; set it to seek. A negative one counts back
	// from the end.
	Time time.Duration
	// Source is the entity whose SpriteSheet to use, so that many can share one.
	// Zero means this entity. The Source may be inactive.
	Source registry.Entity
	// Finished is set once a clip of mode Once has shown its last frame for that
	// frame's whole time. The frame stays on show.
	Finished bool
}

// Play starts a clip, unless it is the present one, so a game can call it in
// every frame. If Speed is negative, the clip starts from its end. To play the
// present clip again, set Time to zero, or to -1 for its end.
func (a *SpriteAnimator) Play(clip string) {
	if a.Clip != clip {
		a.Clip, a.Time, a.Finished = clip, 0, false
		if a.Speed < 0 {
			a.Time = -1
		}
	}
}

func advanceSprites(w *registry.World, inactive *life.InactiveSet, delta time.Duration) {
	for e, a := range view.Of[SpriteAnimator](w).All() {
		sheet := sourced[SpriteSheet](w, e, a.Source)
		if sheet == nil || inactive.Has(e) {
			continue
		}
		if clip, ok := sheet.clip(a.Clip); ok {
			head := clip.advance(a.Time, math.Round(float64(delta)*float64(a.Speed)), a.Speed < 0)
			a.Time, a.Finished = time.Duration(head.progress), head.finished
		}
	}
}

// advanceTiles leaves a layer with no animation alone, so that its state does not
// depend on the frame rate.
func advanceTiles(w *registry.World, inactive *life.InactiveSet, delta time.Duration) {
	for e, layer := range view.Of[tile.Layer](w).All() {
		if !inactive.Has(e) && isAnimated(layer) {
			layer.Time += delta
		}
	}
}

func isAnimated(layer *tile.Layer) bool {
	for i := range layer.Tiles {
		if len(layer.Tiles[i].Frames) > 0 {
			return true
		}
	}
	return false
}
