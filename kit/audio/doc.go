// Package audio works out what should be heard. It opens no device: the game's
// engine plays the result.
//
// # Making a sound
//
// Give an entity a [Source] and another a [Listener], and call [Install].
//
// # Playing it
//
// After the Audio phase, [Voices] lists each audible source with its gain, its
// pan and its place in the clip.
package audio
