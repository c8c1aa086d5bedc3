package anim

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
)

// A SpriteSheet cuts a texture into frames, numbered from 0, and names the clips
// that a [SpriteAnimator] plays from them.
type SpriteSheet struct {
	// Columns and Rows cut the texture into equal frames, row by row from the top
	// left. Less than 1 counts as 1.
	Columns, Rows int32
	// Clips are found by name. Unless one has the empty name, that name loops
	// through all the frames.
	Clips []SpriteClip
	// Regions, if there are any, are the frames in place of the grid. Each is a
	// left, top, right and bottom, from 0 to 1.
	Regions []mgl32.Vec4
}

// A SpriteClip is some frames of a [SpriteSheet], shown in turn.
type SpriteClip struct {
	Name string
	// First and Count are a range of frames. A Count below 1 counts as 1.
	First, Count int32
	// FrameTime is how long each frame is shown. Unless it is above zero, that is
	// a tenth of a second.
	FrameTime time.Duration
	// Mode says what follows the last frame. PingPong does not repeat the frames
	// at which it turns.
	Mode Mode
	// Frames, if there are any, are shown in place of the range.
	Frames []int32
	// Durations[i], if it is above zero, is the FrameTime of the i'th frame shown.
	Durations []time.Duration
}

const defaultFrameTime = 100 * time.Millisecond

func (s *SpriteSheet) frames() int64 {
	if len(s.Regions) > 0 {
		return int64(len(s.Regions))
	}
	return int64(max(s.Columns, 1)) * int64(max(s.Rows, 1))
}

// Region returns the left, top, right and bottom of a frame, from 0 to 1. A
// number that the sheet lacks gives the nearest frame that it has.
func (s *SpriteSheet) Region(frame int) mgl32.Vec4 {
	i := scalar.Clamp(int64(frame), 0, s.frames()-1)
	if len(s.Regions) > 0 {
		return s.Regions[i]
	}
	columns := int64(max(s.Columns, 1))
	x, y, w, h := float32(i%columns), float32(i/columns), float32(columns), float32(max(s.Rows, 1))
	return mgl32.Vec4{x / w, y / h, (x + 1) / w, (y + 1) / h}
}

// Frame returns the frame that a clip shows at a time, or 0 and false if the
// sheet has no such clip.
func (s *SpriteSheet) Frame(clip string, at time.Duration) (int, bool) {
	c, ok := s.clip(clip)
	if !ok {
		return 0, false
	}
	i := c.index(c.advance(at, 0, false).place)
	if len(c.Frames) > 0 {
		return int(c.Frames[i]), true
	}
	return int(min(int64(c.First)+int64(i), math.MaxInt32)), true
}

func (s *SpriteSheet) clip(name string) (SpriteClip, bool) {
	for i := range s.Clips {
		if s.Clips[i].Name == name {
			return s.Clips[i], true
		}
	}
	return SpriteClip{Count: int32(min(s.frames(), math.MaxInt32)), Mode: Loop}, name == ""
}

func (c *SpriteClip) count() int {
	if len(c.Frames) > 0 {
		return len(c.Frames)
	}
	return int(max(c.Count, 1))
}

// shown returns for how many nanoseconds the i'th frame is shown.
func (c *SpriteClip) shown(i int) float64 {
	switch {
	case i < len(c.Durations) && c.Durations[i] > 0:
		return float64(c.Durations[i])
	case c.FrameTime > 0:
		return float64(c.FrameTime)
	}
	return float64(defaultFrameTime)
}

// length returns the nanoseconds that one pass through the frames takes.
func (c *SpriteClip) length() float64 {
	listed := min(len(c.Durations), c.count())
	total := float64(c.count()-listed) * c.shown(len(c.Durations))
	for i := range listed {
		total += c.shown(i)
	}
	return min(total, float64(longest))
}

// index returns which of the clip's frames is shown at a place in one pass.
func (c *SpriteClip) index(place float64) int {
	last := c.count() - 1
	listed := min(len(c.Durations), last)
	for i := range listed {
		if place -= c.shown(i); place < 0 {
			return i
		}
	}
	return listed + int(scalar.UpTo(place/c.shown(len(c.Durations)), float64(last-listed)))
}

// advance moves on from a time by step nanoseconds.
func (c *SpriteClip) advance(from time.Duration, step float64, backwards bool) playhead {
	length := c.length()
	if c.Mode == Once && from < 0 { // The modes that repeat count back from the end anyway.
		return Once.advance(length+float64(from), step, length, backwards)
	}
	if c.Mode != PingPong {
		return c.Mode.advance(float64(from), step, length, backwards)
	}
	// The way back is a loop's second part, which leaves out the two end frames.
	first, last := c.shown(0), c.shown(c.count()-1)
	head := Loop.advance(float64(from), step, length+max(length-first-last, 0), backwards)
	if head.place >= length {
		head.place = (length - last - 1) - (head.place - length)
	}
	return head
}
