// Package render works out what to draw, and in which order, and hands it to a
// [Backend]. Package [github.com/muster/muster/kit/render/raster] is a
// back end that draws into an image.
//
// # Drawing a World
//
// Make a [Renderer], then [Install] it in a scheduler or call [Renderer.Draw].
// It looks through a [Camera], drops what is inactive or out of view, and sorts
// the rest by priority. Within one priority, such as the default 0, opaque
// items go near to far and then transparent ones far to near. At equal depth
// a [YSort] decides, and otherwise the entities' ids.
//
// # Making an entity visible
//
// Give it a [MeshRenderer], a [SpriteBatch] or a [CustomDraw], or give a
// component type of your own a draw function with [RegisterDraw]. A [Light]
// shines on materials that are lit. The layers of package tile are drawn too.
//
// # Supplying assets
//
// Components hold names, so that prefabs and saves can too. The Renderer learns
// what they stand for from [Renderer.SetMesh], [Renderer.SetMaterial],
// [Renderer.SetTexture] and [Renderer.SetCallback].
//
// # Smoothing a fixed step
//
// An [Interpolated] entity is drawn between its poses at the last two steps.
//
// # Writing a back end
//
// Implement [Backend]. For sprites, a 2D engine needs little more than
// [Scene.Project] on the corners of each [Quad].
package render
