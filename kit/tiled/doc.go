// Package tiled reads the orthogonal maps of the Tiled editor. Each map becomes a
// prefab of a [prefab.Library], so it spawns, saves and reloads as any level does.
//
// # Loading and spawning
//
// Call [Register] on the World. [Load] reads one map or a folder of
// them, and [Loader.SetTextures] gives their images to a Renderer. Spawn a map by its
// path, and give its root to [registry.World.DestroyDeep] to unload it.
//
// # What a map makes
//
// The root has a [Map], with the size. Its children are a tile.Layer for each tile
// layer and image layer, and an entity with an [Object] for each object. An object's
// class names its prefab, its properties override that prefab's fields, and its shape
// gives the size of its collider or the points of its route. Other properties are
// in [Properties].
//
// # Editing while the game runs
//
// Make the library with prefab.LiveChildren, and call [Loader.Poll] in every frame.
package tiled
