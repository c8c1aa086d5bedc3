// Package system runs a game's systems over a [registry.World], frame by frame.
//
// # Running systems
//
// Describe each system in a [Spec], [Scheduler.Add] it, and call
// [Scheduler.Update] once a frame. Systems run by [Phase], then by priority,
// then in the order added, unless [Spec.After] or [Spec.Before] says otherwise.
// [Scheduler.OnUpdate] runs a function for one entity.
//
// # Game states
//
// [NewStates] keeps a state such as title or playing, with functions for entering
// and leaving it, systems that run only in it, and entities that end with it.
//
// # Time
//
// [WithFixedStep] runs chosen phases at a steady rate, and [Frame.Alpha] says
// how far to interpolate. [Scheduler.SetPaused], [Scheduler.Step] and
// [Scheduler.SetTimeScale] control game time. [Spec.If] and [Spec.Every] run a
// system only some of the time.
//
// # Events and changes
//
// [EventsOf] returns a typed queue, in which each [Reader] sees each event once.
// [Added], [Changed] and [Removed] list what happened to a tracked component
// since the system last looked.
//
// # Parallel work
//
// Systems that declare [Spec.Reads] and [Spec.Writes] run side by side within
// their phase, and change the World through [Frame.Commands]. [WithChecks] finds
// a declaration that is wrong.
//
// # Servers and simulations
//
// [Scheduler.Post] reaches the World from another goroutine, and
// [Scheduler.Timings] reports to one. [Frame.Tick] numbers the steps, and
// [Frame.Random] gives streams that are the same on every run.
//
// # Rollback
//
// [Scheduler.Snapshot] and [Scheduler.Restore] rewind the Scheduler together
// with its World.
//
// # Tools
//
// [Scheduler.Systems] and [Scheduler.PhaseTiming] give the running order and the
// times. Each system runs under the runtime/pprof labels "phase" and "system",
// and in a runtime/trace region of its name. [Scheduler.AfterUpdate] is a safe
// moment to inspect or edit the game.
package system
