package ebitenaudio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2/audio/vorbis"
	"github.com/hajimehoshi/ebiten/v2/audio/wav"
)

const (
	// maxFrames bounds a clip, which then takes 256 MB and lasts 23 minutes at 48 kHz.
	maxFrames = 1 << 26
	// maxFileSize leaves a WAV file of maxFrames room for its other chunks.
	maxFileSize = 4*maxFrames + 1<<20
	// frameSize is the bytes of a left and a right float32.
	frameSize = 8
)

var errTooLong = fmt.Errorf("it is longer than the limit of %d samples a channel", maxFrames)

// A clip is decoded sound. It never changes.
type clip struct {
	frames [][2]int16
	rate   float64
}

func (c *clip) seconds() float64 { return float64(len(c.frames)) / c.rate }

// add appends a frame, held within -1 to 1. A NaN counts as silence.
func (c *clip) add(left, right float32) {
	var frame [2]int16
	for i, v := range [2]float32{left, right} {
		if !math.IsNaN(float64(v)) {
			frame[i] = int16(min(max(math.Round(float64(v)*32768), -32768), 32767))
		}
	}
	c.frames = append(c.frames, frame)
}

// SetSamples makes a clip from samples between -1 and 1, which it copies. With two
// channels they alternate, left first. A clip of the same name is replaced.
func (p *Player) SetSamples(name string, samples []float32, channels, sampleRate int) error {
	switch {
	case channels != 1 && channels != 2:
		return clipError(name, fmt.Errorf("it has %d channels, and must have 1 or 2", channels))
	case sampleRate <= 0:
		return clipError(name, fmt.Errorf("its sample rate is %d, and must be positive", sampleRate))
	case len(samples)%channels != 0:
		return clipError(name, fmt.Errorf("it has 2 channels, but an odd number of samples (%d)", len(samples)))
	case len(samples)/channels > maxFrames:
		return clipError(name, errTooLong)
	}
	c := &clip{make([][2]int16, 0, len(samples)/channels), float64(sampleRate)}
	for i := 0; i < len(samples); i += channels {
		c.add(samples[i], samples[i+channels-1])
	}
	p.clips[name] = c
	return nil
}

// Load makes a clip from a WAV file of 8 or 16 bits, or an Ogg Vorbis file, with one
// or two channels. A clip of the same name is replaced, unless there is an error.
func (p *Player) Load(name string, r io.Reader) error {
	c, err := decode(r)
	if err != nil {
		return clipError(name, err)
	}
	p.clips[name] = c
	return nil
}

// LoadFS loads each .wav and .ogg file under dir, but for hidden ones, and names it
// by its path from there, such as "steps/grass.wav". A bad file does not keep the
// others from loading.
func (p *Player) LoadFS(fsys fs.FS, dir string) error {
	var errs []error
	dir = path.Clean(dir)
	err := fs.WalkDir(fsys, dir, func(file string, d fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("ebitenaudio: %w", err)
		}
		hidden, ext := file != dir && strings.HasPrefix(d.Name(), "."), strings.ToLower(path.Ext(file))
		if hidden && d.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !d.IsDir() && (ext == ".wav" || ext == ".ogg") {
			errs = append(errs, p.loadFile(fsys, file, strings.TrimPrefix(file, dir+"/")))
		}
		return nil
	})
	return errors.Join(append(errs, err)...)
}

func (p *Player) loadFile(fsys fs.FS, file, name string) error {
	f, err := fsys.Open(file)
	if err != nil {
		return clipError(name, err)
	}
	return errors.Join(p.Load(name, f), f.Close())
}

// Length returns the length of a clip, or zero if there is none of that name.
func (p *Player) Length(name string) time.Duration {
	if c := p.clips[name]; c != nil {
		return time.Duration(math.Round(c.seconds() * float64(time.Second)))
	}
	return 0
}

func clipError(name string, err error) error {
	return fmt.Errorf("ebitenaudio: clip %q: %w", name, err)
}

// A stream is what Ebitengine's decoders give.
type stream interface {
	io.Reader
	Length() int64
	SampleRate() int
}

func decode(r io.Reader) (c *clip, err error) {
	file, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	defer func() {
		if v := recover(); v != nil {
			c, err = nil, fmt.Errorf("the file is damaged: %v", v)
		}
	}()
	var s stream
	switch {
	case len(file) > maxFileSize:
		err = fmt.Errorf("the file is larger than the limit of %d bytes", maxFileSize)
	case bytes.HasPrefix(file, []byte("RIFF")):
		// Its length is not checked here, as a file written to a pipe has no true one.
		s, err = wav.DecodeF32(bytes.NewReader(file))
	case bytes.HasPrefix(file, []byte("OggS")):
		if s, err = vorbis.DecodeF32(bytes.NewReader(file)); err == nil && s.Length()/frameSize > maxFrames {
			err = errTooLong
		}
	default:
		err = errors.New("it is neither a WAV nor an Ogg Vorbis file")
	}
	if err != nil {
		return nil, err
	}
	return readFrames(s)
}

func readFrames(s stream) (*clip, error) {
	if s.SampleRate() <= 0 {
		return nil, fmt.Errorf("its sample rate is %d, and must be positive", s.SampleRate())
	}
	c, buffer := &clip{rate: float64(s.SampleRate())}, make([]byte, 4096*frameSize)
	for {
		n, err := io.ReadFull(s, buffer)
		if len(c.frames)+n/frameSize > maxFrames {
			return nil, errTooLong
		}
		for b := buffer[:n]; len(b) >= frameSize; b = b[frameSize:] {
			c.add(math.Float32frombits(binary.LittleEndian.Uint32(b)), math.Float32frombits(binary.LittleEndian.Uint32(b[4:])))
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	if len(c.frames) == 0 {
		return nil, errors.New("it holds no sound")
	}
	return c, nil
}
