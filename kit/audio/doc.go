// Package audio works out what should be heard. It opens no device: the game's
// engine plays the result.
//
// # Making a sound
//
// Call [Install], and give an entity a [Listener]. [Play] plays a clip once. A
// sound that loops, or that follows an entity, is a [Source].
//
// # Sound in a pause
//
// Sounds follow game time, unless they have [Source.RealTime] or the option [RealTime].
//
// # Playing it
//
// After each Update, [Voices] lists each audible sound with its gain, its pan and
// its place in the clip. Package ebitenaudio, in the module
// kit/render/ebitenrender, plays that list.
package audio
