// Package ebitenaudio plays the voices of package audio in an Ebitengine game.
//
// # Playing a World
//
// Make a [Player], give it clips and call [Player.Open]. Then call [Player.Update]
// after each Update of the Scheduler. Package ebitengame makes the last two calls.
//
// # Clips
//
// [Player.LoadFS] and [Player.Load] decode WAV and Ogg Vorbis. [Player.SetSamples]
// takes sound made by code. A clip is kept whole in memory, at its own sample rate.
//
// # With no sound device
//
// The game runs on in silence, and a warning is logged. A test need not call Open:
// [Player.Read] gives it the samples that a device would get.
package ebitenaudio
