package audio_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

const ms = time.Millisecond

var schedules = map[string][]system.Option{
	"no fixed step": nil,
	"fixed physics": {system.WithFixedStep(10 * ms)},
	"fixed audio":   {system.WithFixedStep(10*ms, system.PrePhysics, system.Audio, system.Lifecycle)},
}

func newGame(t *testing.T, opts ...system.Option) *stocktest.Game {
	w := registry.NewWorld()
	g := &stocktest.Game{TB: t, W: w, S: system.NewScheduler(w, opts...)}
	g.Must(audio.Install(g.S))
	return g
}

func onEachSchedule(t *testing.T, test func(t *testing.T, g *stocktest.Game, opts []system.Option)) {
	for name, opts := range schedules {
		t.Run(name, func(t *testing.T) { test(t, newGame(t, opts...), opts) })
	}
}

func ambient(g *stocktest.Game, clip string, realTime bool) registry.Entity {
	return place(g, v3{}, audio.Source{ClipPath: clip, Volume: 1, Playing: true, Ambient: true, RealTime: realTime})
}

// expect checks the voices, given as clip@time in alphabetical order.
func expect(g *stocktest.Game, when, want string) {
	g.Helper()
	var got []string
	for _, v := range audio.Voices(g.W) {
		got = append(got, fmt.Sprint(v.ClipPath, "@", v.Time))
	}
	if slices.Sort(got); strings.Join(got, " ") != want {
		g.Errorf("%s: heard %v, want [%s]", when, got, want)
	}
}

func TestOnlyRealTimeSoundsPlayWhileGameTimeStands(t *testing.T) {
	for name, stand := range map[string]func(*stocktest.Game) func(bool){
		"SetPaused": func(g *stocktest.Game) func(bool) { return g.S.SetPaused },
		"PauseIn": func(g *stocktest.Game) func(bool) {
			states := system.NewStates(g.S, false)
			states.PauseIn(true)
			return states.Set
		},
		"scale 0": func(g *stocktest.Game) func(bool) {
			return func(on bool) { g.Must(g.S.SetTimeScale(map[bool]float64{false: 1}[on])) }
		},
	} {
		onEachSchedule(t, func(_ *testing.T, g *stocktest.Game, _ []system.Option) {
			pause := stand(g)
			ambient(g, "engine", false)
			music := ambient(g, "music", true)
			audio.Play(g.W, "bang")
			g.Run(2)
			expect(g, name+", before", "bang@10ms engine@10ms music@10ms")
			pause(true)
			audio.Play(g.W, "click", audio.RealTime(), audio.WithLength(15*ms))
			audio.Play(g.W, "late")
			g.Run(1)
			expect(g, name, "click@0s music@20ms")
			g.W.Destroy(music)
			g.Run(1)
			expect(g, name+", without the music", "click@10ms")
			g.Run(1)
			expect(g, name+", after the click", "")
			pause(false)
			g.Run(1)
			expect(g, name+", after", "bang@20ms engine@20ms late@0s")
		})
	}
}

func TestASingleStepIsHeardOnce(t *testing.T) {
	onEachSchedule(t, func(_ *testing.T, g *stocktest.Game, _ []system.Option) {
		ambient(g, "engine", false)
		audio.Play(g.W, "bang")
		for _, want := range []string{"bang@0s engine@0s", "bang@10ms engine@10ms"} {
			g.S.Step()
			g.Run(1)
			expect(g, "in the step", want)
			g.Run(1)
			expect(g, "after the step", "")
		}
	})
}

func TestTimeScaleSparesRealTime(t *testing.T) {
	for scale, want := range map[float64]string{0.5: "bang@20ms click@40ms engine@20ms music@40ms", 3: "bang@120ms click@40ms engine@120ms music@40ms"} {
		onEachSchedule(t, func(_ *testing.T, g *stocktest.Game, _ []system.Option) {
			g.Must(g.S.SetTimeScale(scale))
			ambient(g, "engine", false)
			ambient(g, "music", true)
			audio.Play(g.W, "bang")
			audio.Play(g.W, "click", audio.RealTime())
			g.Run(5)
			expect(g, fmt.Sprint("scale ", scale), want)
		})
	}
}

func TestEachStartIsHeardOnceAtAnyFrameRate(t *testing.T) {
	for _, frame := range []time.Duration{ms, 7 * ms, 10 * ms, 33 * ms, 75 * ms} {
		onEachSchedule(t, func(t *testing.T, g *stocktest.Game, _ []system.Option) {
			hum := ambient(g, "hum", false)
			started, running := 0, true
			for _, phase := range []system.Phase{system.PrePhysics, system.Lifecycle, system.Render} {
				g.Must(g.S.Add(system.Spec{Name: phase.String(), Phase: phase, Every: 20 * ms, Run: func(*system.Frame) error {
					if running {
						audio.Play(g.W, "shot", audio.WithLength(ms))
						place(g, v3{}, audio.Source{ClipPath: "blip", Volume: 1, Playing: true, Ambient: true, Length: 15 * ms})
						started += 2
					}
					return nil
				}}))
			}
			starts, last := 0, time.Duration(-1)
			for now := time.Duration(0); now < 600*ms; now += frame {
				running = now < 400*ms
				g.Must(g.S.Update(frame))
				humming := false
				for _, v := range audio.Voices(g.W) {
					if v.Entity == hum {
						if v.Time < last || (v.Time-now).Abs() > 10*ms {
							t.Fatalf("frames of %v: at %v the hum went from %v to %v", frame, now, last, v.Time)
						}
						humming, last = true, v.Time
					} else if v.Time == 0 {
						starts++
					}
				}
				if !humming && last >= 0 {
					t.Fatalf("frames of %v: the hum has a gap at %v", frame, now)
				}
			}
			if starts != started || started < 10 || last < 0 {
				t.Errorf("frames of %v: heard %d starts of %d, and the hum up to %v", frame, starts, started, last)
			}
		})
	}
}

func TestAFrameWithNoStepOrSeveral(t *testing.T) {
	g := newGame(t, schedules["fixed audio"]...)
	gun, doomed := ambient(g, "gun", false), ambient(g, "doomed", false)
	g.Must(g.S.Add(system.Spec{Name: "fire", Phase: system.PrePhysics, Run: func(f *system.Frame) error {
		if f.Tick == 3 {
			registry.Get[audio.Source](g.W, gun).Play()
		}
		return nil
	}}))
	g.Run(1)
	g.W.Destroy(doomed)
	g.Must(g.S.Update(ms))
	expect(g, "with no step", "gun@10ms")
	g.Must(g.S.Update(30 * ms))
	expect(g, "restarted in the middle step", "gun@0s")
}

func TestLoadsAndRestores(t *testing.T) {
	onEachSchedule(t, func(t *testing.T, g *stocktest.Game, opts []system.Option) {
		write := func(g *stocktest.Game) []byte {
			var file bytes.Buffer
			g.Must(save.Write(&file, g.W))
			return file.Bytes()
		}
		silent := write(g)
		ambient(g, "engine", false)
		audio.Play(g.W, "bang")
		g.Run(3)
		file, snapshot := write(g), g.S.Snapshot(nil)
		audio.Play(g.W, "later")
		g.Run(4)
		g.Must(g.S.Restore(snapshot))
		expect(g, "restored", "bang@20ms engine@20ms")

		ambient(g, "gone", false)
		audio.Play(g.W, "gone too")
		g.Run(4)
		audio.Play(g.W, "click", audio.RealTime(), audio.WithLength(ms))
		g.Must(save.ReadWith(bytes.NewReader(file), g.W, save.Replace()))
		expect(g, "straight after the load", "bang@30ms click@0s engine@30ms")
		g.Run(2)
		expect(g, "after the load", "bang@40ms engine@40ms")

		fresh := newGame(t, opts...)
		fresh.Must(save.Read(bytes.NewReader(file), fresh.W))
		expect(fresh, "in a new World", "bang@30ms engine@30ms")

		room := newGame(t, opts...)
		ambient(room, "drip", false)
		audio.Play(room.W, "echo")
		room.Run(1)
		g.Must(save.Read(bytes.NewReader(write(room)), g.W))
		g.Run(1)
		expect(g, "with a second file", "bang@50ms drip@10ms engine@50ms")

		g.Must(save.ReadWith(bytes.NewReader(silent), g.W, save.Replace()))
		audio.Play(g.W, "hello")
		g.Run(1)
		expect(g, "played straight after a load", "hello@0s")

		g.S.SetPaused(true)
		g.Run(1)
		g.Must(save.ReadWith(bytes.NewReader(file), g.W, save.Replace()))
		expect(g, "loaded in a pause", "")
	})
}

func TestOneShotsStayOutOfTheHash(t *testing.T) {
	g := newGame(t)
	before, err := save.Hash(g.W)
	audio.Play(g.W, "bang")
	after, err2 := save.Hash(g.W)
	if g.Must(errors.Join(err, err2)); before != after {
		t.Error("the hash changed")
	}
}

func TestOneShotsOverlapAndEnd(t *testing.T) {
	g := newGame(t)
	ear := place(g, v3{}, audio.Listener{Volume: 1})
	first := audio.Play(g.W, "bang", audio.WithPosition(v3{4, 0, 0}, 1, 0))
	audio.Play(g.W, "nowhere", audio.WithPosition(v3{nan, 0, 0}, 1, 0))
	g.Run(1)
	second := audio.Play(g.W, "bang", audio.WithVolume(0.1))
	registry.Get[transform.Transform](g.W, ear).Position[0] = 6
	g.Run(1)
	want := []audio.Voice{{ClipPath: "bang", Gain: 0.5, Pan: -1, Time: 10 * ms, OneShot: first}, {ClipPath: "bang", Gain: 0.1, OneShot: second}}
	if got := audio.Voices(g.W); !slices.Equal(got, want) || first == second {
		t.Errorf("the voices are %v, want %v", got, want)
	}
	audio.Stop(g.W, first)
	audio.Stop(g.W, first)
	g.Run(999)
	expect(g, "at the end", "bang@9.99s")
	g.Run(1)
	expect(g, "after the end", "")

	var last audio.OneShot
	for range 3000 {
		last = audio.Play(g.W, "hail")
	}
	g.Run(1)
	if got := audio.Voices(g.W); len(got) != 1024 || got[0].OneShot != last {
		t.Errorf("of 3000 sounds, %d play", len(got))
	}
}

func TestOneShotsDoNotAllocate(t *testing.T) {
	g := newGame(t, system.WithFixedStep(4*ms, system.Audio))
	place(g, v3{}, audio.Listener{Volume: 1})
	ambient(g, "engine", false)
	ambient(g, "music", true)
	g.Must(g.S.Add(system.Spec{Name: "hail", Phase: system.Audio, Run: func(f *system.Frame) error {
		audio.Play(g.W, "hail", audio.WithPosition(v3{f.Dt, 0, 0}, 1, 9), audio.WithLength(50*ms))
		return nil
	}}))
	g.Steady(30)
}

func TestAMirroredListenerHearsAsACameraSees(t *testing.T) {
	for _, scale := range []v3{{1, 1, 1}, {-1, 1, 1}, {1, -2, 1}, {1, 1, -1}, {-1, -1, 1}} {
		g := newGame(t)
		hero := g.W.Create()
		registry.Add(g.W, hero, transform.Transform{Scale: scale})
		ear := place(g, v3{}, audio.Listener{Volume: 1})
		g.Must(g.W.SetParent(ear, hero))
		place(g, v3{1, 0, 0}, sound(1, 0))
		g.Run(1)
		seen := render.ViewMatrix(transform.WorldMatrix(g.W, ear)).Mul4x1(v3{1, 0, 0}.Vec4(1))
		g.Close(fmt.Sprint("the pan at scale ", scale), audio.Voices(g.W)[0].Pan, seen[0], 1e-6)
	}
}

func TestBlendedPosesAreNotHeard(t *testing.T) {
	g := newGame(t, schedules["fixed audio"]...)
	canvas, err := raster.New(4, 4)
	g.Must(errors.Join(err, render.Install(g.S, render.NewRenderer(canvas))))
	registry.Add(g.W, place(g, v3{}, audio.Listener{Volume: 1}), render.Camera{})
	car := place(g, v3{1, 0, 0}, sound(1, 0))
	registry.Add(g.W, car, render.Interpolated{})
	g.Must(g.S.Add(system.Spec{Name: "drive", Phase: system.PrePhysics, Run: func(*system.Frame) error {
		registry.Get[transform.Transform](g.W, car).Position[0]++
		return nil
	}}))
	g.Run(1)
	for range 8 {
		g.Must(g.S.Update(3 * ms))
		g.Close("the gain", audio.Voices(g.W)[0].Gain, 1/transform.WorldPosition(g.W, car)[0], 1e-6)
	}
}

func TestAnAddedFilesSoundsStayOutOfTheNextSave(t *testing.T) {
	room, g, later := newGame(t), newGame(t), newGame(t)
	audio.Play(room.W, "echo")
	g.W.Create()
	var file bytes.Buffer
	g.Must(save.Write(&file, room.W))
	g.Must(save.Read(&file, g.W))
	g.Run(3)
	g.Must(save.Write(&file, g.W))
	g.Must(save.Read(&file, later.W))
	expect(later, "after the next load", "")
}
