package ebitenaudio

import (
	"sync"
	"time"

	"github.com/ebitengine/oto/v3"
	ebitensound "github.com/hajimehoshi/ebiten/v2/audio"
)

// bufferTime is how far ahead of the device a Player mixes. Less would be heard
// sooner, but would stutter in a browser, where mixing shares the game's thread.
const bufferTime = 60 * time.Millisecond

// deviceTime is the device's own buffer. It has to be less than bufferTime, as the
// device may ask for all of it at once. Some browsers need a power of two frames.
const deviceTime = 2048*time.Second/SampleRate + 1

// A device is a Player's connection to the speakers.
type device struct {
	stop func()
	err  func() error
}

// openOutput makes the one Oto context that a process may have.
//
// Ebitengine's audio context ends the game if the device fails. So the Player goes
// to the library beneath it, where that is an error like any other.
var openOutput = sync.OnceValues(func() (*oto.Context, error) {
	context, _, err := oto.NewContext(&oto.NewContextOptions{
		SampleRate: SampleRate, ChannelCount: 2, Format: oto.FormatFloat32LE, BufferSize: deviceTime,
	})
	return context, err
})

// Open starts playing on the sound device, and does not wait for it. If there is
// none, or if it fails later, Update logs a warning and the game runs on in silence.
// A browser starts the sound at the first key or click.
//
// A game that also uses Ebitengine's audio package must make its Context before
// this call. The Player then plays through it, and a missing device ends the game.
func (p *Player) Open() {
	if p.device != nil {
		return
	}
	var err error
	if context := ebitensound.CurrentContext(); context != nil {
		p.device, err = p.openIn(context)
	} else {
		p.device, err = p.openAlone()
	}
	if err != nil {
		p.warnOfDevice(err)
	}
}

func (p *Player) openAlone() (*device, error) {
	context, err := openOutput()
	if err != nil {
		return nil, err
	}
	player := context.NewPlayer(p)
	player.SetBufferSize(int(bufferTime*SampleRate/time.Second) * frameSize)
	player.Play()
	return &device{stop: player.Pause, err: context.Err}, nil
}

func (p *Player) openIn(context *ebitensound.Context) (*device, error) {
	player, err := context.NewPlayerF32(ebitensound.ResampleReaderF32(p, 0, SampleRate, context.SampleRate()))
	if err != nil {
		return nil, err
	}
	player.SetBufferSize(2 * bufferTime) // Ebitengine gives the device a longer buffer.
	player.Play()
	return &device{stop: player.Pause, err: func() error { return nil }}, nil
}

// Close stops playing on the device. The Player can be opened again.
func (p *Player) Close() {
	if p.device != nil {
		p.device.stop()
		p.device = nil
	}
}

func (p *Player) checkDevice() {
	if p.device == nil {
		return
	}
	if err := p.device.err(); err != nil {
		p.Close()
		p.warnOfDevice(err)
	}
}

func (p *Player) warnOfDevice(err error) {
	p.logger().Warn("ebitenaudio: there is no sound device, so the game is silent", "cause", err)
}
