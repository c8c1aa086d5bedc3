package ebitenaudio_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/render/ebitenrender/ebitenaudio"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

const (
	ms   = time.Millisecond
	rate = ebitenaudio.SampleRate
)

// A rig is a game with a Player. Its clip "ramp" lasts a second, and each sample of
// that is its own time. Its clip "flat" is 0.25 for a tenth of a second.
type rig struct {
	*testing.T
	w   *registry.World
	s   *system.Scheduler
	p   *ebitenaudio.Player
	log strings.Builder
}

func newRig(t *testing.T, opts ...system.Option) *rig {
	r := &rig{T: t, w: registry.NewWorld(), p: ebitenaudio.NewPlayer()}
	r.s, r.p.Logger = system.NewScheduler(r.w, opts...), slog.New(slog.NewTextHandler(&r.log, nil))
	r.must(audio.Install(r.s))
	r.must(r.p.SetSamples("ramp", sampled(8000, 8000, func(t float64) float64 { return t }), 1, 8000))
	r.must(r.p.SetSamples("flat", sampled(rate/10, rate, func(float64) float64 { return 0.25 }), 1, rate))
	return r
}

func sampled(n, rate int, f func(seconds float64) float64) []float32 {
	samples := make([]float32, n)
	for i := range samples {
		samples[i] = float32(f(float64(i) / float64(rate)))
	}
	return samples
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) add(s audio.Source) registry.Entity {
	s.Volume, s.Playing, s.Ambient = 1, true, true
	e := r.w.Create()
	registry.Add(r.w, e, s)
	return e
}

func (r *rig) update(frame time.Duration) {
	r.must(r.s.Update(frame))
	r.p.Update(r.s)
}

func (r *rig) read(d time.Duration) [][2]float32 {
	frames := make([][2]float32, d*rate/time.Second)
	r.must(binary.Read(r.p, binary.LittleEndian, frames))
	return frames
}

// play runs frames for some time, with a device that keeps pace.
func (r *rig) play(total, frame time.Duration) (sound [][2]float32) {
	for ; total > 0; total -= frame {
		r.update(frame)
		sound = append(sound, r.read(frame)...)
	}
	return sound
}

// expect compares the left channel with a function of time. NaN matches anything.
func (r *rig) expect(what string, sound [][2]float32, want func(seconds float64) float64) {
	r.Helper()
	for i, frame := range sound {
		if t := float64(i) / rate; math.Abs(float64(frame[0])-want(t)) > 0.002 || frame[0] != frame[0] {
			r.Errorf("%s: at %.4f s the sample is %v, want %v", what, t, frame[0], want(t))
			return
		}
	}
}

// afterFade is the ramp from a place at a speed, once 6 ms have passed.
func afterFade(from, speed float64) func(float64) float64 {
	return func(t float64) float64 {
		if t < 0.006 {
			return math.NaN()
		}
		return from + speed*t
	}
}

// looped is the ramp played again after each period, leaving out where it jumps.
func looped(period float64) func(float64) float64 {
	return func(t float64) float64 {
		switch t = math.Mod(t, period); {
		case t < 0.001 || t > period-0.001 || math.Abs(t-1) < 0.001:
			return math.NaN()
		case t > 1:
			return 0
		}
		return t
	}
}

func TestGainAndPan(t *testing.T) {
	for x, want := range map[float32][2]float32{0: {0.125, 0.125}, 3: {0.04, 0.1}, -3: {0.1, 0.04}} {
		r := newRig(t)
		registry.Add(r.w, r.w.Create(), audio.Listener{Volume: 0.5})
		audio.Play(r.w, "flat", audio.WithPosition(mgl32.Vec3{x, 4, 0}, 4, 0))
		if got := r.play(10*ms, 10*ms)[0]; mgl32.Vec2(got).Sub(want).Len() > 1e-5 {
			t.Errorf("at x = %v the first frame is %v, want %v", x, got, want)
		}
	}
}

func TestLoopsHaveNoSeamAtAnyFrameRate(t *testing.T) {
	for _, opts := range [][]system.Option{nil, {system.WithFixedStep(20*ms, system.Audio)}} {
		for _, frame := range []time.Duration{3 * ms, 20 * ms, 70 * ms} {
			for length, period := range map[time.Duration]float64{0: 1, 400 * ms: 0.4, 1300 * ms: 1.3} {
				r := newRig(t, opts...)
				r.add(audio.Source{ClipPath: "ramp", Loop: true, Length: length})
				r.expect(fmt.Sprint("length ", length, ", frames of ", frame, ", options ", len(opts)), r.play(3*time.Second, frame), looped(period))
			}
		}
	}
}

func TestPauseRestartLoadAndTimeScale(t *testing.T) {
	r := newRig(t)
	e := r.add(audio.Source{ClipPath: "ramp"})
	r.expect("the start", r.play(200*ms, 10*ms), afterFade(0, 1))
	r.s.SetPaused(true)
	fade := r.play(2*time.Second, 10*ms)
	r.expect("paused", fade, afterFade(0, 0))
	for i := range 400 {
		if math.Abs(float64(fade[i+1][0]-fade[i][0])) > 0.002 || fade[0][0] < 0.19 {
			t.Fatalf("the pause clicks at sample %d", i)
		}
	}
	r.s.SetPaused(false)
	r.expect("resumed", r.play(400*ms, 10*ms), afterFade(0.2, 1))

	var file bytes.Buffer
	r.must(save.Write(&file, r.w))
	registry.Get[audio.Source](r.w, e).Play()
	r.expect("restarted", r.play(10*ms, 10*ms), afterFade(0, 1))
	registry.Get[audio.Source](r.w, e).Play()
	r.expect("restarted in the next frame", r.play(50*ms, 10*ms), afterFade(0, 1))
	for _, way := range []string{"forwards", "backwards"} {
		r.must(save.ReadWith(bytes.NewReader(file.Bytes()), r.w, save.Replace()))
		r.expect("loaded "+way, r.play(50*ms, 10*ms), afterFade(0.6, 1))
	}
	r.must(r.s.SetTimeScale(0.5))
	r.expect("slowed", r.play(600*ms, 10*ms), afterFade(0.65, 0.5))
	r.expect("past the end", r.play(500*ms, 10*ms)[rate/9:], afterFade(0, 0))
}

func TestRealTimeSoundPlaysThroughAPause(t *testing.T) {
	r := newRig(t)
	r.must(r.s.SetTimeScale(3))
	r.add(audio.Source{ClipPath: "ramp", RealTime: true})
	sound := r.play(100*ms, 10*ms)
	r.s.SetPaused(true)
	r.expect("the music", append(sound, r.play(500*ms, 10*ms)...), afterFade(0, 1))
}

func TestOneShotsOverlapAndEndWithTheirClips(t *testing.T) {
	r := newRig(t)
	audio.Play(r.w, "flat")
	sound := r.play(50*ms, 10*ms)
	audio.Play(r.w, "flat")
	audio.Play(r.w, "missing")
	audio.Play(r.w, "missing")
	sound = append(sound, r.play(150*ms, 10*ms)...)
	for at, want := range map[int]float32{0: 0.25, 49: 0.25, 51: 0.5, 99: 0.5, 101: 0.25, 149: 0.25, 151: 0} {
		if got := sound[at*rate/1000][1]; got != want {
			t.Errorf("at %d ms the sample is %v, want %v", at, got, want)
		}
	}
	if left := audio.Voices(r.w); len(left) != 0 || strings.Count(r.log.String(), "name=missing") != 1 {
		t.Errorf("the voices left are %v, and the log is %q", left, &r.log)
	}
}

func TestShortSoundsOutliveALateDevice(t *testing.T) {
	r := newRig(t)
	audio.Play(r.w, "flat")
	r.add(audio.Source{ClipPath: "ramp", Length: 50 * ms})
	for range 20 {
		r.update(10 * ms)
	}
	sound := r.read(200 * ms)
	r.expect("both", sound[:rate/20], afterFade(0.25, 1))
	r.expect("the longer", sound[rate/20:rate/10], afterFade(0.25, 0))
	r.expect("neither", sound[rate/10:], afterFade(0, 0))
}

func TestAStalledDeviceOrGameCatchesUp(t *testing.T) {
	r := newRig(t)
	r.must(r.p.SetSamples("long", sampled(1000, 100, func(t float64) float64 { return t / 10 }), 1, 100))
	r.add(audio.Source{ClipPath: "long"})
	audio.Play(r.w, "flat")
	for range 500 { // A browser plays nothing before the first key.
		r.update(10 * ms)
	}
	if got := r.play(20*ms, 10*ms)[rate/100][0]; got < 0.39 || got > 0.51 {
		t.Errorf("after 5 s with no device, the sample is %v", got)
	}
	r.expect("with no updates", r.read(4 * time.Second)[5*rate/2:], afterFade(0, 0))
	r.expect("updated again", r.play(100*ms, 10*ms), afterFade(0.502, 0.1))
}

func TestLoudSoundIsClipped(t *testing.T) {
	r := newRig(t)
	r.must(r.p.SetSamples("wild", []float32{9, -9, float32(math.NaN()), 0.5}, 2, rate))
	audio.Play(r.w, "wild", audio.WithVolume(float32(math.Inf(1))))
	if got := r.play(ms, ms); got[0] != [2]float32{1, -1} || got[1][1] != 1 || got[3] != [2]float32{} {
		t.Errorf("the frames are %v", got[:4])
	}
	if n, err := r.p.Read(make([]byte, 7)); n != 0 || err != io.ErrShortBuffer { //nolint:errorlint // Readers return it bare.
		t.Errorf("a short Read gives %d and %v", n, err)
	}
}

func TestASteadyFrameDoesNotAllocate(t *testing.T) {
	r := newRig(t)
	r.add(audio.Source{ClipPath: "ramp", Loop: true})
	buffer := make([]byte, 8*rate/100)
	frame := func() {
		audio.Play(r.w, "flat")
		r.update(10 * ms)
		_, _ = r.p.Read(buffer)
	}
	for range 50 {
		frame()
	}
	if n := testing.AllocsPerRun(50, frame); n != 0 {
		t.Errorf("a frame allocates %v times", n)
	}
}

func TestReadRunsBesideUpdate(t *testing.T) {
	r := newRig(t)
	r.add(audio.Source{ClipPath: "flat", Loop: true})
	r.update(10 * ms)
	heard := make(chan [][2]float32)
	go func() { heard <- r.read(500 * ms) }()
	for range 50 {
		r.update(10 * ms)
	}
	r.expect("the loop", <-heard, afterFade(0.25, 0))
}
