// Package ebitenrender draws the draw list of package render with Ebitengine.
// It is a module of its own, so that only games which use Ebitengine depend on it.
//
// # Drawing a World
//
// Give a [Backend] to [render.NewRenderer]. In the game's Draw, call
// [Backend.SetTarget] and then [render.Renderer.Draw]. Package ebitengame does
// that for you, and package ebitenaudio plays the World's sound.
//
// # Textures
//
// An *ebiten.Image is used as it is. Any other image is copied to the GPU when
// first drawn, so later changes to it do not show. A texture that is disposed,
// too large for the GPU or part of the target is an error of that frame.
//
// # Using Ebitengine directly
//
// A draw function can assert its back end to *Backend and paint on
// [Backend.Target], for text or shaders.
//
// # Limits
//
// Ebitengine has no depth buffer, so solid triangles are painted from far to
// near, by their centres. That is exact for layers that face the camera, and
// can be wrong where triangles cross or differ greatly in size. Light is worked
// out at vertices, textures are mapped without perspective, and their alpha
// always counts. There are no shadows.
package ebitenrender
