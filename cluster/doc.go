// Package cluster runs a world that is too large for one process, as zones on NATS JetStream.
//
// # Workers and zones
//
// Each process calls [Start] with the same [Config]. The workers share the zones out, and take
// over those of one that stops or dies. A [Zone] is a World with its Scheduler, made by
// Config.Setup and run on a goroutine of its own. With no URL a worker embeds its own server.
//
// # Between zones
//
// [Zone.Handover] sends an entity and all that it owns to another zone, under the same ids. A [Grid]
// does that at the borders of squares, and shows each zone the entities just beyond, marked
// [Remote]. [Messages] reach an entity in whichever zone it is. [Config.Players] has clients of
// replicate/ws follow their avatars.
//
// # What a crash loses
//
// A zone that is taken over resumes from its last checkpoint, plus every handover and message since.
// So an entity that has been handed over is in exactly one zone, whatever dies. The zone's other
// changes since the checkpoint are lost. The manual's docs/cluster.md has the exact guarantees.
package cluster
