package ebitenaudio

import (
	"cmp"
	"encoding/binary"
	"io"
	"log/slog"
	"math"
	"slices"
	"sync"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// SampleRate is the number of samples a second in each channel of [Player.Read].
const SampleRate = 48000

// All times here are in seconds.
const (
	// maxJump is how far a voice may run ahead of its last frame's end without a
	// seek. With a fixed Audio phase, it is up to a step ahead or behind.
	maxJump = 0.25
	// maxTail is how long a voice may go on after it was paused or stopped.
	maxTail = 0.1
)

// A Player mixes the voices of a World into one stereo stream. Make one with
// [NewPlayer], and use it from the game's goroutine. Only Read is for any.
type Player struct {
	// Logger gets one warning for each unknown clip name, and one if the sound
	// device fails. Nil means slog.Default().
	Logger *slog.Logger

	clips  map[string]*clip
	warned map[string]bool
	device *device
	frame  uint64          // It counts the calls of Update.
	tracks map[voiceID]int // It finds a voice in playing.

	mu       sync.Mutex // It guards the fields below, which Read uses.
	playing  []track
	released []tail
	sum      [256][2]float32
}

type voiceID struct {
	entity  registry.Entity
	oneShot audio.OneShot
}

// A track is a channel with what the game last said of its voice.
type track struct {
	channel
	id    voiceID
	frame uint64
	// The voice's Time was from, and that frame took it to until. It returns to 0 at
	// wrap, unless that is 0.
	from, until, wrap float64
	loops             bool
	// finished is set for a one-shot sound that the game has heard to its end.
	finished bool
}

// A tail is a released channel.
type tail struct {
	channel
	age float64
}

// NewPlayer returns a Player with no clips. It opens no device.
func NewPlayer() *Player {
	return &Player{clips: map[string]*clip{}, warned: map[string]bool{}, tracks: map[voiceID]int{}}
}

// Update makes the sound follow [audio.Voices]. Call it once after each Update of s.
//
// A voice plays from its Time, and seeks when that jumps. One in game time plays at
// the time scale, with its pitch. A one-shot sound is stopped when its clip has
// ended, or at once if the clip is unknown.
func (p *Player) Update(s *system.Scheduler) {
	p.checkDevice()
	voices := audio.Voices(s.World())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frame++
	// Tails grow old also if nothing reads them, or if the frames take no time.
	for i := range p.released {
		p.released[i].age += max(s.RealDelta().Seconds(), 0.001)
	}
	p.released = slices.DeleteFunc(p.released, func(t tail) bool { return t.done() || t.age > maxDrift+maxJump })
	for i := range voices {
		p.follow(s, &voices[i])
	}
	p.releaseUnlisted()
}

func (p *Player) follow(s *system.Scheduler, v *audio.Voice) {
	w, c := s.World(), p.clips[v.ClipPath]
	at, elapsed := v.Time.Seconds(), s.RealDelta().Seconds()
	if c == nil {
		p.warnOfClip(v.ClipPath)
		if v.OneShot != 0 {
			audio.Stop(w, v.OneShot)
		}
		return
	}
	t, isNew := p.trackOf(voiceID{v.Entity, v.OneShot})
	if source := registry.Get[audio.Source](w, v.Entity); source != nil {
		if t.loops, t.wrap = source.Loop, 0; source.Loop {
			t.wrap = max(source.Length.Seconds(), 0)
		}
	}
	var period float64
	if t.loops {
		period = cmp.Or(t.wrap, c.seconds())
	}
	seeks := isNew || t.clip != c || t.jumpsTo(at) || t.period != period || math.Abs(t.owed) > maxDrift
	if seeks {
		if !isNew {
			p.release(t.channel, 0)
		}
		if t.channel = (channel{clip: c, at: at, period: period}); period > 0 {
			t.at = math.Mod(at, period)
		}
	}
	if t.speed = 1; !v.RealTime && s.TimeScale() > 0 { // At a scale of 0, this is a single step.
		t.speed = min(s.TimeScale(), math.MaxFloat32)
	}
	if t.aim([2]float32{v.Gain * min(1-v.Pan, 1), v.Gain * min(1+v.Pan, 1)}); seeks && at == 0 {
		t.gain = t.target // A fade would blunt the start of the sound.
	}
	t.frame, t.from, t.until = p.frame, at, at+elapsed*t.speed
	t.owed += elapsed
	if t.finished = v.OneShot != 0 && t.until >= c.seconds(); t.finished {
		audio.Stop(w, v.OneShot)
	}
}

// jumpsTo reports whether a Time does not follow from the last one, as after a
// restart or a load.
func (t *track) jumpsTo(at float64) bool {
	slack := maxJump * max(t.speed, 1)
	switch {
	case at < t.from && t.wrap > 0:
		return at+t.wrap > t.until+slack
	case at == 0 && !t.loops:
		return t.until > 0
	}
	return at < t.from || at > t.until+slack
}

func (p *Player) trackOf(id voiceID) (t *track, isNew bool) {
	i, ok := p.tracks[id]
	if !ok {
		i = len(p.playing)
		p.playing, p.tracks[id] = append(p.playing, track{id: id}), i
	}
	return &p.playing[i], !ok
}

func (p *Player) releaseUnlisted() {
	for i := len(p.playing) - 1; i >= 0; i-- {
		t, last := &p.playing[i], len(p.playing)-1
		if t.frame == p.frame {
			continue
		}
		if t.finished {
			p.release(t.channel, math.Inf(1))
		} else {
			p.release(t.channel, min(max(t.owed, 0), maxTail))
		}
		id := t.id
		*t, p.playing[last] = p.playing[last], track{}
		if i < last {
			p.tracks[t.id] = i
		}
		p.playing = p.playing[:last]
		delete(p.tracks, id)
	}
}

// release lets a channel play on for some time, and then fade.
func (p *Player) release(c channel, seconds float64) {
	c.released, c.owed = true, seconds
	p.released = append(p.released, tail{channel: c})
}

func (p *Player) warnOfClip(name string) {
	if !p.warned[name] {
		p.warned[name] = true
		p.logger().Warn("ebitenaudio: unknown clip", "name", name)
	}
}

func (p *Player) logger() *slog.Logger { return cmp.Or(p.Logger, slog.Default()) }

// Read gives the next sound as little-endian float32 samples from -1 to 1, left and
// right in turn, at [SampleRate]. It fills b to a multiple of 8 bytes, never waits
// and never ends. After [Player.Open] it is the device that calls it.
func (p *Player) Read(b []byte) (int, error) {
	if len(b) > 0 && len(b) < frameSize {
		return 0, io.ErrShortBuffer
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	n := 0
	for len(b)-n >= frameSize {
		sum := p.sum[:min(len(p.sum), (len(b)-n)/frameSize)]
		clear(sum)
		for i := range p.playing {
			p.playing[i].mixInto(sum)
		}
		for i := range p.released {
			if t := &p.released[i]; !t.done() {
				t.mixInto(sum)
			}
		}
		for _, frame := range sum {
			for _, v := range frame {
				binary.LittleEndian.PutUint32(b[n:], math.Float32bits(min(max(v, -1), 1)))
				n += 4
			}
		}
	}
	return n, nil
}
