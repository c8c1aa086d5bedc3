// Package muster is the map of Muster, an entity component system for games and simulations.
// It declares nothing: import the packages below. The manual is in the module's docs folder,
// and whole programs are in its examples folder.
//
// An entity is a UUID, a component is any Go value that an entity has, and a system is a
// function that runs in each frame. Most programs start with registry, view and system:
//
//	w := registry.NewWorld()
//	e := w.Create()
//	registry.Add(w, e, Position{})
//	registry.Add(w, e, Velocity{X: 40})
//
//	s := system.NewScheduler(w)
//	err := s.Add(system.Spec{Name: "move", Phase: system.Physics, Run: func(f *system.Frame) error {
//		for _, row := range view.Of2[Position, Velocity](f.World).All() {
//			pos, vel := row.Get()
//			pos.X += vel.X * f.Dt
//		}
//		return nil
//	}})
//
// Then call s.Update once a frame. Any change to the World is allowed inside a loop.
//
// # Keeping entities and running systems
//
//   - [github.com/muster/muster/registry] has the World: entities, components, hooks,
//     parents, relations, resources, indexes and snapshots.
//   - [github.com/muster/muster/view] loops over the entities that have given components.
//   - [github.com/muster/muster/system] runs systems by phase, at a fixed step and in
//     parallel. It also has events, change lists, game states and repeatable random numbers.
//
// # Loading content and saving games
//
//   - [github.com/muster/muster/prefab] spawns entities and levels from text files.
//   - [github.com/muster/muster/prefab/watch] reloads those files while the game runs.
//   - [github.com/muster/muster/kit/tiled] makes prefabs of the Tiled editor's maps.
//   - [github.com/muster/muster/save] writes a World to a file that later versions of
//     the game can open, and hashes and compares Worlds.
//
// # Using stock components
//
// [github.com/muster/muster/kit] registers and installs the stock components and systems
// at once. Each package also works alone:
//
//   - [github.com/muster/muster/kit/transform] places entities in space.
//   - [github.com/muster/muster/kit/physics] has bodies, characters, triggers and ray casts.
//   - [github.com/muster/muster/kit/spatial] finds the neighbours of points.
//   - [github.com/muster/muster/kit/tile] holds tile maps.
//   - [github.com/muster/muster/kit/anim] has clips, sprite sheets, skins and splines.
//   - [github.com/muster/muster/kit/ai] steers bodies.
//   - [github.com/muster/muster/kit/life] has health, lifetimes and switching entities off.
//   - [github.com/muster/muster/kit/render] lists what to draw, for a back end.
//   - [github.com/muster/muster/kit/render/raster] is a back end that draws into an image.
//   - [github.com/muster/muster/kit/audio] lists what should be heard.
//
// # Opening a window
//
// These are in a module of their own, so that only the games which use Ebitengine depend on it:
//
//   - [github.com/muster/muster/kit/render/ebitenrender/ebitengame] runs a Scheduler in a
//     window, with drawing, sound and keys. Start here.
//   - [github.com/muster/muster/kit/render/ebitenrender] is the drawing alone, and
//     [github.com/muster/muster/kit/render/ebitenrender/ebitenaudio] the sound.
//   - [github.com/muster/muster/kit/render/ebitenrender/saveslot] keeps a save where a
//     desktop or a browser expects it.
//
// # Playing over a network
//
//   - [github.com/muster/muster/replicate] mirrors a server's World to its clients, with
//     inputs, interpolation and prediction, over any transport.
//   - [github.com/muster/muster/replicate/ws] is a transport over WebSockets.
//   - [github.com/muster/muster/replicate/interest] shows each client what is near it.
//   - [github.com/muster/muster/cluster], a module of its own, splits a world into zones
//     on many machines.
//
// For rollback, see [github.com/muster/muster/system.Scheduler.Snapshot].
//
// # Looking inside a game
//
//   - [github.com/muster/muster/inspect] shows a running game in a web browser.
//   - [github.com/muster/muster/cmd/muster] checks and tries out a game's files, and
//     [github.com/muster/muster/tool] builds that command for a game's own types.
//
// Packages storage and archetype lie under the World. Games do not need to import them.
package muster
