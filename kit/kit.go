package kit

import (
	"errors"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Script names code for the game's scripting engine. No stock system reads it.
type Script struct {
	ScriptPath string
	ClassName  string
	ModuleName string
	// Enabled is true in the registered default.
	Enabled bool
}

// Register gives every stock component its name, that name with "Component"
// added as an alias, and its default. It creates no entity, and can be
// repeated. To keep a stock component in a sparse set, first register it so
// under its stock name.
func Register(w *registry.World) error {
	for _, register := range []func(*registry.World) error{
		transform.Register, life.Register, physics.Register, anim.Register, ai.Register, audio.Register, render.Register,
	} {
		if err := register(w); err != nil {
			return err
		}
	}
	return stock.Register(w, "Script", Script{Enabled: true})
}

// Install calls [Register] and adds every stock system to s. Frames are drawn
// by r; a server that draws nothing passes nil. Installing twice is an error.
func Install(s *system.Scheduler, r *render.Renderer) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	return errors.Join(
		transform.Install(s), physics.Install(s), anim.Install(s), ai.Install(s),
		audio.Install(s), life.Install(s), render.Install(s, r),
	)
}
