// Package fault names the steps between which a process may die, so that tests can make it do so.
package fault

// A Step is one that has just been taken.
type Step string

// These are the steps of a handover, of a checkpoint and of a takeover, each in order.
const (
	Departed  Step = "departed"  // The entity has left the World, and is only in memory.
	Committed Step = "committed" // The sender's journal has it.
	Delivered Step = "delivered" // The receiver's inbox has it.
	Arrived   Step = "arrived"   // The receiver's World has it.
	Refused   Step = "refused"   // The receiver has decided to send it back.

	Frozen    Step = "frozen"    // The World has been copied.
	Uploading Step = "uploading" // Part of the save is in the object store.
	Uploaded  Step = "uploaded"  // All of it is.
	Recorded  Step = "recorded"  // The journal names it.
	Trimmed   Step = "trimmed"   // What it has made needless is gone.

	Claimed  Step = "claimed"  // The journal has a new writer.
	Replayed Step = "replayed" // The World has been rebuilt.
)

// Hook is nil outside tests, which set it before they start a worker.
var Hook func(Step)

// At calls Hook.
func At(s Step) {
	if Hook != nil {
		Hook(s)
	}
}
