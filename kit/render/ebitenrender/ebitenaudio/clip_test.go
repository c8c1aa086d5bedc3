package ebitenaudio_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/muster/muster/kit/audio"
)

// tone is also what testdata/tone.ogg holds, for 0.2 s at 22,050 samples a second.
func tone(t float64) float64 { return math.Sin(2*math.Pi*440*t) / 2 }

// wavFile holds 0.2 s of the tone. With two channels, the right one is inverted.
func wavFile(channels, bits, rate int) []byte {
	var data []byte
	for _, v := range sampled(rate/5, rate, tone) {
		for _, v := range []float32{v, -v}[:channels] {
			if bits == 8 {
				data = append(data, byte(128.5+v*128))
			} else {
				data = binary.LittleEndian.AppendUint16(data, uint16(int16(v*32768)))
			}
		}
	}
	var file bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), uint32(36 + len(data)), []byte("WAVEfmt "), uint32(16), uint16(1), uint16(channels), uint32(rate),
		uint32(rate * channels * bits / 8), uint16(channels * bits / 8), uint16(bits), []byte("data"), uint32(len(data)), data,
	} {
		_ = binary.Write(&file, binary.LittleEndian, field)
	}
	return file.Bytes()
}

func TestFilesPlayAtTheirOwnRates(t *testing.T) {
	r := newRig(t)
	ogg, err := os.ReadFile("testdata/tone.ogg")
	r.must(err)
	piped := wavFile(1, 16, 44100)
	copy(piped[40:], "\xff\xff\xff\xff")
	err = r.p.LoadFS(fstest.MapFS{
		"sounds/stereo.wav": {Data: wavFile(2, 16, 96000)}, "sounds/old/BYTES.WAV": {Data: wavFile(1, 8, 8000)},
		"sounds/piped.wav": {Data: piped}, "sounds/tone.ogg": {Data: ogg},
		"sounds/bad.wav": {Data: []byte("RIFF")}, "sounds/._stereo.wav": {}, "sounds/.git/a.ogg": {}, "sounds/notes.txt": {},
	}, "sounds/")
	if err == nil || strings.Count(err.Error(), "clip ") != 1 || !strings.Contains(err.Error(), `"bad.wav"`) {
		t.Errorf("got %v, want an error for bad.wav alone", err)
	}
	for name, c := range map[string]struct{ right, tolerance float64 }{
		"stereo.wav": {-1, 0.001}, "piped.wav": {1, 0.001}, "old/BYTES.WAV": {1, 0.02}, "tone.ogg": {1, 0.05},
	} {
		if got := r.p.Length(name); got != 200*ms {
			t.Errorf("%s lasts %v", name, got)
		}
		audio.Play(r.w, name)
		for i, got := range r.play(250*ms, 10*ms)[:rate*19/100] {
			want := tone(float64(i) / rate)
			if i > 10 && max(math.Abs(float64(got[0])-want), math.Abs(float64(got[1])-want*c.right)) > c.tolerance {
				t.Fatalf("%s: frame %d is %v, want %v on the left", name, i, got, want)
			}
		}
	}
}

func TestABadClipIsNamedAndReplacesNothing(t *testing.T) {
	r := newRig(t)
	load := func(file []byte) error { return r.p.Load("flat", bytes.NewReader(file)) }
	for cause, err := range map[string]error{
		"neither a WAV":      load([]byte("ID3 and so on")),
		"must be 8 or 16":    load(wavFile(1, 24, 8000)),
		"no sound":           load(wavFile(1, 16, 8000)[:44]),
		"EOF":                load([]byte("OggS")),
		"3 channels":         r.p.SetSamples("flat", nil, 3, 8000),
		"sample rate is 0":   r.p.SetSamples("flat", nil, 1, 0),
		"odd number":         r.p.SetSamples("flat", []float32{0}, 2, 8000),
		"longer than the li": r.p.SetSamples("flat", make([]float32, 1<<26+1), 1, 8000),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), `"flat"`) {
			t.Errorf("got %v, want the clip and %q", err, cause)
		}
	}
	if err := r.p.LoadFS(fstest.MapFS{}, "nowhere"); err == nil || !strings.Contains(err.Error(), "nowhere") {
		t.Errorf("a missing folder gives %v", err)
	}
	if got := r.p.Length("flat"); got != 100*ms {
		t.Errorf("the clip now lasts %v", got)
	}
}
