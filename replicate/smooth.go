package replicate

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/muster/muster/internal/core"
)

const (
	defaultDelay = 2
	maxDelay     = 32
)

// SetInterpolationDelay says by how many ticks [Mirror.Interpolate] stays behind the server.
// The default is 2, which hides the loss of one tick. It panics unless ticks is from 0 to 32.
func (m *Mirror) SetInterpolationDelay(ticks float64) {
	if !(ticks >= 0 && ticks <= maxDelay) {
		panic(fmt.Errorf("replicate: a delay of %v ticks is not from 0 to %d", ticks, maxDelay))
	}
	m.smoother.delay = ticks
}

// Interpolate writes blended values into the fields that are [Smooth]. Call it once a frame,
// last before drawing, with the time since the last call and the length of the server's tick.
//
// Other entities are shown a little behind the server, by a clock that keeps pace with its
// packets, and are never carried on past the newest. One that leaves while it is moving stays
// until it has been shown to the end, and this call then removes it. What is predicted is shown
// between its last two ticks, and a correction is spread over the next few.
//
// A blend runs no hook, and counts as a MarkChanged. It panics unless tick is positive.
func (m *Mirror) Interpolate(elapsed, tick time.Duration) {
	if tick <= 0 {
		panic(fmt.Errorf("replicate: Interpolate: a tick of %v is not positive", tick))
	}
	m.smoother.advance(float64(max(elapsed, 0))/float64(tick), float64(m.ServerTick()), float64(m.inputs.ended))
	if len(m.scene.lingering) > 0 && m.begin() == nil {
		defer m.end()
		m.scene.dropLingering(m.smoother.now)
		_ = m.scene.show() // A removal cannot fail.
	}
}

// A smoother keeps the recent values of what is blended, and the times at which to show them.
type smoother struct {
	delay   float64
	running bool
	clock   float64 // This estimates the server's tick that is arriving now.
	// now is the tick of the server that is shown, and ownNow the tick of the client's input.
	now, ownNow float64
	moving      []*track // These have samples yet to be reached.
	blend       []float64
}

// A track is the samples of one component, oldest first.
type track struct {
	id      core.ID
	binding *binding
	own     bool // It is predicted, and goes by ticks of input.
	moving  bool
	ticks   []float64
	samples []float64
	// offset is what remains to be made up of corrections, and fade the share of the latest that is.
	offset []float64
	fade   float64
}

func (t *track) sample(i int) []float64 {
	n := len(t.binding.blend.floats)
	return t.samples[i*n : (i+1)*n]
}

// drop forgets the n oldest samples.
func (t *track) drop(n int) {
	t.ticks, t.samples = slices.Delete(t.ticks, 0, n), slices.Delete(t.samples, 0, n*len(t.binding.blend.floats))
}

func (t *track) forget() {
	t.ticks, t.samples, t.fade = t.ticks[:0], t.samples[:0], 0
	clear(t.offset)
}

func (s *smoother) time(t *track) float64 {
	if t.own {
		return s.ownNow
	}
	return s.now
}

// sample notes the value that a component has at some tick. With isNew it is not blended from earlier ones.
func (s *smoother) sample(e *mirrored, b *binding, component core.Pointer, tick uint64, own, isNew bool) {
	if len(b.blend.floats) == 0 {
		return
	}
	i := slices.IndexFunc(e.tracks, func(t *track) bool { return t.binding == b })
	if i < 0 {
		i, e.tracks = len(e.tracks), append(e.tracks, &track{id: e.id, binding: b})
	}
	t := e.tracks[i]
	switch last := len(t.ticks) - 1; {
	case last < 0:
	case !s.running || isNew || own != t.own || t.ticks[last] >= float64(tick):
		t.forget()
	case t.ticks[last] < s.time(t):
		// It has been at rest, or unheard of, and sets off from where it is shown.
		t.ticks[last] = min(s.time(t), float64(tick)-1)
	case last > 2*maxDelay:
		t.drop(1)
	}
	t.own, t.ticks, t.samples = own, append(t.ticks, float64(tick)), b.blend.appendSample(t.samples, component)
	if !t.moving && len(t.ticks) > 1 {
		t.moving, s.moving = true, append(s.moving, t)
	}
}

// correct moves an entity's predicted samples to where a replay has put it, and offsets them
// so that it is shown where it was. A sample must follow.
func (s *smoother) correct(e *mirrored) {
	for _, t := range e.tracks {
		plan, component := &t.binding.blend, t.binding.typ.Find(e.id)
		if !t.own || len(t.ticks) == 0 || component == nil {
			continue
		}
		last := t.sample(len(t.ticks) - 1)
		if s.blend = plan.appendSample(s.blend[:0], component); plan.isJump(last, s.blend) {
			t.forget()
			continue
		}
		if t.fade = 1; t.offset == nil {
			t.offset = make([]float64, len(last))
		}
		for i, x := range s.blend {
			if d := x - last[i]; isFinite(d) && !plan.isInQuat(i) {
				t.offset[i] -= d
				for j := i; j < len(t.samples); j += len(last) {
					t.samples[j] += d
				}
			}
		}
	}
}

// cut ends the blending of an entity, at its newest values.
func (s *smoother) cut(e *mirrored) {
	for _, t := range e.tracks {
		if n := len(t.ticks); t.moving && n > 0 {
			t.write(t.sample(n - 1))
		}
		if t.own {
			t.forget()
		} else {
			t.drop(max(0, len(t.ticks)-1))
		}
	}
}

// isOnItsWay reports whether an entity has samples from the server that are yet to be shown.
func (s *smoother) isOnItsWay(e *mirrored) bool {
	return slices.ContainsFunc(e.tracks, func(t *track) bool { return !t.own && len(t.ticks) > 1 })
}

// drop forgets an entity.
func (s *smoother) drop(e *mirrored) {
	for _, t := range e.tracks {
		t.forget()
	}
}

// settle gives the components of an entity that are predicted their newest values.
func (s *smoother) settle(e *mirrored) {
	for _, t := range e.tracks {
		if t.own && t.moving && len(t.ticks) > 0 {
			t.write(t.sample(len(t.ticks) - 1))
		}
	}
}

// forgetOwn is for an entity that is no longer predicted.
func (s *smoother) forgetOwn(e *mirrored) {
	for _, t := range e.tracks {
		if t.own {
			t.forget()
		}
	}
}

func (t *track) write(sample []float64) {
	typ := t.binding.typ
	if p := typ.Find(t.id); p != nil && t.binding.blend.write(p, sample) {
		typ.MarkChanged(t.id)
	}
}

// restart is for a new connection, whose ticks need not follow the last one's.
func (s *smoother) restart() {
	for _, t := range s.moving {
		t.moving = false
		t.forget()
	}
	*s = smoother{delay: s.delay}
}

// pull is the share of its error that the clock makes up in a tick.
const pull = 0.04

// correctionTicks is the time in which about two thirds of a correction is made up.
const correctionTicks = 4

// advance moves the times on by some ticks, given the newest of the server and of the input.
func (s *smoother) advance(elapsed, newest, newestOwn float64) {
	if s.clock += elapsed; !s.running || newest-s.clock > s.delay+4 {
		s.clock = newest
	}
	if !s.running {
		s.running, s.ownNow = true, newestOwn
	}
	s.clock = min(s.clock+(newest-s.clock)*min(1, pull*elapsed), newest+s.delay)
	s.now = max(s.now, s.clock-s.delay)
	s.ownNow = min(max(s.ownNow+elapsed, newestOwn-1), newestOwn)
	kept := math.Exp(-elapsed / correctionTicks)
	s.moving = slices.DeleteFunc(s.moving, func(t *track) bool {
		t.moving = s.show(t, kept)
		return !t.moving
	})
}

// show writes a track's value for the present time, with a share of its offset kept. It reports
// whether there is more to come.
func (s *smoother) show(t *track, kept float64) bool {
	if len(t.ticks) == 0 {
		return false
	}
	now, passed := s.time(t), 0
	for passed+1 < len(t.ticks) && t.ticks[passed+1] <= now {
		passed++
	}
	if t.drop(passed); len(t.ticks) == 1 {
		s.blend = append(s.blend[:0], t.sample(0)...)
	} else {
		s.blend = t.binding.blend.appendBlend(s.blend[:0], t.sample(0), t.sample(1), (now-t.ticks[0])/(t.ticks[1]-t.ticks[0]))
	}
	if t.fade *= kept; t.fade < 1e-3 {
		t.fade, kept = 0, 0
	}
	for i := range t.offset {
		t.offset[i] *= kept
		s.blend[i] += t.offset[i]
	}
	t.write(s.blend)
	return len(t.ticks) > 1 || t.fade > 0
}
