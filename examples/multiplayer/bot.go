package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
	"github.com/muster/muster/system"
)

// A bot is a client with a World of its own. It does all that a player's would, except draw.
type bot struct {
	mirror  *replicate.Mirror
	conn    *ws.Conn
	systems *system.Scheduler

	random *rand.Rand
	course Steer
	over   bool

	predicted, replayed int // These count ticks.
}

func newBot(url string, network ws.DialConfig) (*bot, error) {
	w := registry.NewWorld()
	b := &bot{systems: system.NewScheduler(w), random: rand.New(rand.NewPCG(network.Seed, 2))}
	b.turn()
	err := errors.Join(register(w), b.systems.Add(steering))
	if err != nil {
		return nil, err
	}
	if b.mirror, err = replicate.NewMirror(w, rules...); err != nil {
		return nil, err
	}
	b.conn, err = ws.Dial(url, b.mirror, network)
	return b, err
}

// update plays one tick. The time since the last one paces the smoothing.
func (b *bot) update(elapsed time.Duration) error {
	if err := b.conn.Receive(); err != nil {
		return err
	}
	for range replicate.Events[Whistle](b.mirror) {
		b.over = true
	}
	if b.mirror.Ready() && !b.over {
		if b.random.IntN(tickRate) == 0 {
			b.turn()
		}
		// A server that is far behind takes no more input for now.
		if err := replicate.SendInput(b.mirror, b.course); err != nil && !errors.Is(err, registry.ErrFull) {
			return err
		}
	}
	if err := b.mirror.Predict(b.step); err != nil {
		return err
	}
	b.conn.Send()
	b.mirror.Interpolate(elapsed, tick) // A game would do this for each frame, and then draw.
	return nil
}

// step runs the systems that are shared with the server, for one tick of input.
func (b *bot) step() error {
	if b.mirror.Replaying() {
		b.replayed++
	} else {
		b.predicted++
	}
	return b.systems.Update(tick)
}

func (b *bot) turn() { b.course = Steer{Direction: heading(b.random), Sprint: b.random.IntN(3) == 0} }
