package system

import "strconv"

// A Phase is a part of the frame. Phases run in the order of their constants,
// except that the zero value, Unphased, runs last.
type Phase int

// The phases.
const (
	Unphased Phase = iota
	PrePhysics
	Physics
	PostPhysics
	Animation
	AI
	Audio
	Lifecycle
	PreRender
	Render
	PostRender

	// Gameplay is another name for Lifecycle.
	Gameplay = Lifecycle
)

const numPhases = int(PostRender) + 1

var phaseNames = [numPhases]string{
	"Unphased", "PrePhysics", "Physics", "PostPhysics", "Animation", "AI",
	"Audio", "Lifecycle", "PreRender", "Render", "PostRender",
}

// String returns the name of the phase's constant.
func (p Phase) String() string {
	if !p.valid() {
		return "Phase(" + strconv.Itoa(int(p)) + ")"
	}
	return phaseNames[p]
}

func (p Phase) valid() bool { return p >= Unphased && p <= PostRender }

// rank returns the phase's place in the running order, from 0.
func (p Phase) rank() int { return (int(p) + numPhases - 1) % numPhases }

// draws reports whether the phase goes on while the game is paused.
func (p Phase) draws() bool { return p >= PreRender }
