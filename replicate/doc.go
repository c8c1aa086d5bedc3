// Package replicate mirrors a server's World to its clients.
//
// It opens no socket and reads no clock: it makes and takes packets, which may be lost,
// repeated or out of order. Package ws carries them over WebSockets. Everything here
// belongs to the goroutine that changes the World.
//
// # Saying what is sent
//
// Both ends are given the same list of [Rule] values: [Component], [Relation] and
// [Resource] for state, [Input] and [Event] for messages, and [Limits]. An entity with a
// replicated component is mirrored under its own id, with its parent. Nothing has to be
// marked as changed. [Step] rounds numbers to save bytes.
//
// # Serving
//
// [NewServer] wraps a World, and [Server.Connect] adds a [Client]. Each tick, pass what
// has come to [Client.Receive], run the game, call [Server.Tick], and then [Client.Send].
//
// # Who sees what
//
// [Client.SetVisible] limits a client to some entities, and package interest does that by
// distance. [OwnerOnly] keeps a component for the client that owns the entity.
// [Client.SetBudget] bounds the bytes of a tick, and [Client.Stats] says where they went.
//
// # Mirroring
//
// [NewMirror] wraps a client's World. [Mirror.Receive] changes it, and [Mirror.Send] answers.
//
// # Sharing a World
//
// With the rule [Guest], a Mirror lives beside the World's own entities and other Mirrors, and
// ids may pass among them. [Mirror.Repair] undoes what the World's systems do to its entities.
//
// # Inputs and events
//
// [SendInput] on a client leads to [Inputs] in a system. [SendEvent] and [Broadcast] on
// the server lead to [Events] on a client.
//
// # Smooth motion
//
// [Mirror.Interpolate] blends the fields that are [Smooth]. [Mirror.Predict] runs the
// game's own systems ahead of the server, for the components that are [Predicted].
package replicate
