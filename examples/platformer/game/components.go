package game

import (
	"errors"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
)

// Hero is what the player moves. Lengths are in tiles, and times in seconds.
type Hero struct {
	Speed         float32       // when running
	Grip, AirGrip float32       // its acceleration on the ground and off it
	Jump          float32       // its speed as it leaves the ground
	Hop           float32       // the most that it keeps of that once the key is let go
	MaxFall       float32       // its speed downwards
	Coyote        time.Duration // how long after leaving a ledge it can still jump
	Buffer        time.Duration // how long before landing a press of the key counts

	CoyoteLeft, BufferLeft time.Duration `prefab:"-"`
	JumpHeld, Rising, Hurt bool          `prefab:"-"`
}

// Enemy hurts the hero who touches its child zone, unless that is from above.
type Enemy struct {
	LastX float32 `prefab:"-"` // where it was a step ago, which tells the way it faces
}

// Pickup is collected by touching it.
type Pickup struct {
	Worth int
	Sound string
}

// Checkpoint is where the hero comes back, once it has been touched.
type Checkpoint struct{}

// Switch opens a door for good.
type Switch struct {
	Door    registry.Entity
	Pressed bool `prefab:"-"`
}

// Exit leads to the map Next or, with none, to the ending.
type Exit struct{ Next string }

// Progress is the resource that says how far the player has come.
type Progress struct {
	Level, Hero, Camera registry.Entity
	Respawn             mgl32.Vec3
	Leaving             registry.Entity // the Exit that the hero has reached
	Shade               float32         // how far the curtain has closed, from 0 to 1

	Coins, Stomps, Falls int
	Time                 time.Duration
}

// Controls is what the player is pressing.
type Controls struct {
	Left, Right, Down, Jump        bool // held
	Previous, Next, Confirm, Pause bool // pressed in this frame
}

func register(w *registry.World) error {
	return errors.Join(
		registry.Define[Hero](w, "Hero"),
		registry.Define[Enemy](w, "Enemy"),
		registry.Define[Pickup](w, "Pickup"),
		registry.Define[Checkpoint](w, "Checkpoint"),
		registry.Define[Switch](w, "Switch"),
		registry.Define[Exit](w, "Exit"),
		registry.RegisterResource[Progress](w, "Progress"),
	)
}
