// Rollback plays a two-player game between peers that talk over loopback UDP,
// through a link that delays and loses packets. Neither waits for the other's
// input: each guesses it, and rewinds and replays when the guess was wrong. They
// compare hashes as they go, and end in the same state.
//
// The game is in game.go, the rollback in peer.go and the network in link.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/muster/muster/save"
)

type options struct {
	seed          uint64
	frames, delay int
	loss          float64
}

func main() {
	var o options
	flag.Uint64Var(&o.seed, "seed", 1, "decides the players' moves, the delays and the losses")
	flag.IntVar(&o.frames, "frames", 2000, "frames to play")
	flag.IntVar(&o.delay, "delay", 6, "the longest delay of a packet, in frames")
	flag.Float64Var(&o.loss, "loss", 0.2, "the share of packets that are lost")
	flag.Parse()
	if err := o.check(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "rollback:", err)
		os.Exit(2)
	}
	if err := run(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "rollback:", err)
		os.Exit(1)
	}
}

func (o options) check(surplus []string) error {
	switch {
	case len(surplus) > 0:
		return fmt.Errorf("unexpected argument %q; -help lists the flags", surplus[0])
	case o.frames < 0 || o.frames > 1_000_000:
		return fmt.Errorf("-frames is %d, and must be from 0 to 1000000", o.frames)
	case o.delay < 0 || o.delay > 100:
		return fmt.Errorf("-delay is %d, and must be from 0 to 100", o.delay)
	case !(o.loss >= 0 && o.loss <= 0.9):
		return fmt.Errorf("-loss is %v, and must be from 0 to 0.9", o.loss)
	}
	return nil
}

func run(o options, out io.Writer) error {
	peers, err := newPeers(o.seed)
	if err != nil {
		return err
	}
	if err := play(peers, o); err != nil {
		return err
	}
	for _, p := range peers {
		fmt.Fprintf(out, "peer %d: %d frames, %d rollbacks, %d frames replayed, hits %v, hash %016x\n",
			p.player, p.frame(), p.rollbacks, p.replayed, p.game.match().Hits, p.hashes[p.frame()])
	}
	fmt.Fprintln(out, "the hashes are equal")
	return nil
}

func newPeers(seed uint64) ([2]*peer, error) {
	a, errA := newPeer(0, seed)
	b, errB := newPeer(1, seed)
	return [2]*peer{a, b}, errors.Join(errA, errB)
}

// play runs both peers from one clock, so that a seed always gives the same
// session. It ends when each has played every frame with the other's real input.
func play(peers [2]*peer, o options) error {
	var links [2]*link
	for i := range links {
		l, err := newLink(o, uint64(i))
		if err != nil {
			return err
		}
		defer l.close()
		links[i] = l
	}
	links[0].other, links[1].other = links[1], links[0]

	for now := 0; peers[0].confirmed() < o.frames || peers[1].confirmed() < o.frames; now++ {
		for i, p := range peers {
			packets, err := links[i].receive()
			if err == nil {
				err = p.tick(packets, o.frames)
			}
			if err == nil {
				err = links[i].send(now, p.packet())
			}
			if errors.Is(err, errDesync) {
				return explain(peers, p.desynced)
			} else if err != nil {
				return err
			}
		}
	}
	if peers[0].hashes[o.frames] != peers[1].hashes[o.frames] {
		return explain(peers, o.frames)
	}
	return nil
}

// explain says which types differ at a frame. Peers on two machines would send
// each other the hashes.
func explain(peers [2]*peer, frame int) error {
	var sides [2]save.Hashes
	for i, p := range peers {
		err := p.rewind(frame)
		if err == nil {
			sides[i], err = save.HashTypes(p.game.world)
		}
		if err != nil {
			return fmt.Errorf("%w at frame %d: %w", errDesync, frame, err)
		}
	}
	differing := sides[0].Diff(sides[1])
	return fmt.Errorf("%w at frame %d, in %v", errDesync, frame, differing)
}
