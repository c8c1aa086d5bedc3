package main

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"

	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

// window is how many frames a peer may play on guessed input before it waits.
const window = 12

var errDesync = errors.New("the peers are out of step")

// A peer is one player's machine. Frame n takes the state n to the state n+1.
type peer struct {
	player int
	game   *game
	hands  *rand.Rand

	local   []Input  // by frame
	remote  []Input  // by frame, as far as it is known
	assumed []Input  // what each frame played took the remote input to be
	hashes  []uint64 // by state
	acked   int      // how much of local the other peer has

	// By state, in a ring. A rollback needs only a window of them; the rest let
	// both peers go back to a desync.
	snapshots [4 * window]*system.Snapshot

	rollbacks, replayed, desynced int
}

func newPeer(player int, seed uint64) (*peer, error) {
	g, err := newGame(seed)
	if err != nil {
		return nil, err
	}
	p := &peer{player: player, game: g, hands: rand.New(rand.NewPCG(seed, uint64(player)))}
	return p, p.remember()
}

// frame returns the next frame to play.
func (p *peer) frame() int { return len(p.assumed) }

// confirmed returns the last state that rests on no guess.
func (p *peer) confirmed() int { return min(p.frame(), len(p.remote)) }

// remember keeps the present state, and its hash.
func (p *peer) remember() error {
	kept := &p.snapshots[p.frame()%len(p.snapshots)]
	*kept = p.game.scheduler.Snapshot(*kept)
	hash, err := save.Hash(p.game.world)
	p.hashes = append(p.hashes[:p.frame()], hash)
	return err
}

func (p *peer) rewind(state int) error {
	if p.frame()-state >= len(p.snapshots) {
		return errors.New("its snapshot is gone")
	}
	p.assumed = p.assumed[:state]
	return p.game.scheduler.Restore(p.snapshots[state%len(p.snapshots)])
}

// advance plays one frame. Past what it knows, it guesses that the other player
// still holds the same buttons.
func (p *peer) advance() error {
	var inputs [2]Input
	inputs[p.player] = p.local[p.frame()]
	if len(p.remote) > 0 {
		inputs[1-p.player] = p.remote[min(p.frame(), len(p.remote)-1)]
	}
	p.assumed = append(p.assumed, inputs[1-p.player])
	if err := p.game.step(inputs); err != nil {
		return err
	}
	return p.remember()
}

// tick takes in what has arrived, mends any wrong guess, and plays a new frame.
func (p *peer) tick(packets [][]byte, lastFrame int) error {
	wrong := p.confirmed()
	var newest header
	for _, packet := range packets {
		if h, ok := p.accept(packet); ok && h.State >= newest.State {
			newest = h
		}
	}
	for wrong < p.confirmed() && p.assumed[wrong] == p.remote[wrong] {
		wrong++
	}
	if wrong < p.confirmed() {
		p.rollbacks, p.replayed = p.rollbacks+1, p.replayed+p.frame()-wrong
		if err := p.rewind(wrong); err != nil {
			return err
		}
	}
	if len(p.local) < min(lastFrame, len(p.remote)+window) {
		p.local = append(p.local, p.press())
	}
	for p.frame() < len(p.local) {
		if err := p.advance(); err != nil {
			return err
		}
	}
	if state := int(newest.State); state > 0 && state <= p.confirmed() && p.hashes[state] != newest.Hash {
		p.desynced = state
		return errDesync
	}
	return nil
}

// press stands in for a player, who changes buttons now and then.
func (p *peer) press() Input {
	if len(p.local) == 0 || p.hands.IntN(8) == 0 {
		return Input(p.hands.Uint32()) & anyButtons
	}
	return p.local[len(p.local)-1]
}

// A header starts a packet. After it comes every input that has not been
// acknowledged, so any packet makes up for those lost before it.
type header struct {
	First uint32 // the frame of the first input
	Ack   uint32 // how many of the receiver's inputs the sender has
	State uint32 // the sender's last confirmed state
	Hash  uint64 // of that state
}

func (p *peer) packet() []byte {
	h := header{uint32(p.acked), uint32(len(p.remote)), uint32(p.confirmed()), p.hashes[p.confirmed()]}
	packet, _ := binary.Append(nil, binary.LittleEndian, h) // a header has a fixed size
	for _, in := range p.local[p.acked:] {
		packet = append(packet, byte(in))
	}
	return packet
}

// accept takes the new inputs from a packet, unless it makes no sense.
func (p *peer) accept(packet []byte) (h header, ok bool) {
	size, err := binary.Decode(packet, binary.LittleEndian, &h)
	if err != nil || h.First > uint32(len(p.remote)) || h.Ack > uint32(len(p.local)) {
		return h, false
	}
	p.acked = max(p.acked, int(h.Ack))
	for i, in := range packet[size:] {
		if int(h.First)+i == len(p.remote) {
			p.remote = append(p.remote, Input(in))
		}
	}
	return h, true
}
