package physics

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
)

// A Contact is the event for two colliders that touch, at least one of them
// on a Dynamic body or with AllContacts. In each step that they touch, it goes to every reader and
// to the subscribers of both entities. Either may be destroyed by the time it
// is read.
type Contact struct {
	// A and B have the colliders, in no particular order.
	A, B registry.Entity
	// Point is where they met, and Normal the unit direction from A to B.
	Point, Normal mgl32.Vec3
	// Impulse is the momentum that B gained along Normal, and A lost.
	Impulse float32
	// Time is the share of the step that was over when they met. It is 0 if they were
	// touching already, and 1 if one had first been pushed or deflected. A step's
	// contacts are sent in order of Time.
	Time float32
}

// A Trigger is the event for a collider in a trigger zone. It goes to every
// reader and to the subscribers of both entities. Each Enter is followed by a
// Stay in each later step that the two overlap, and then by one Exit, even if
// either has been destroyed, switched off or stripped of its Collider. A collider
// that crosses a zone within one step gets an Enter, and an Exit in the next. Zones
// do not notice the colliders of their own body, nor other zones without DetectsTriggers.
type Trigger struct {
	Zone, Other registry.Entity
	State       TriggerState
}

// TriggerState says what a [Trigger] reports.
type TriggerState uint8

// The states of a collider in a zone.
const (
	Enter TriggerState = iota
	Stay
	Exit
)

var triggerStates = stock.Enum[TriggerState]{Kind: "trigger state", Names: []string{"Enter", "Stay", "Exit"}}

// String returns the constant's name.
func (s TriggerState) String() string { return triggerStates.String(s) }

// MarshalText returns the constant's name, or an error if s is none of them.
func (s TriggerState) MarshalText() ([]byte, error) { return triggerStates.Marshal(s) }

// UnmarshalText reads a constant's name in any letter case.
func (s *TriggerState) UnmarshalText(text []byte) error { return triggerStates.Unmarshal(s, text) }
