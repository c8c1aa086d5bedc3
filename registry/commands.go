package registry

import (
	"errors"
	"fmt"

	"github.com/muster/muster/internal/command"
	"github.com/muster/muster/internal/core"
)

// Commands records changes to make later, in the order recorded. Only parallel
// code needs it: everywhere else a World can be changed directly, even in a loop.
//
// A command whose entity is dead by its turn is skipped, since the code that
// recorded it could not have known.
//
// The zero value is empty and ready to use. It is for one goroutine at a time,
// must not be copied once used, and allocates nothing once it has grown.
type Commands command.Buffer

func (c *Commands) buffer() *command.Buffer {
	if c == nil {
		panic(errors.New("muster: the Commands buffer is nil"))
	}
	return (*command.Buffer)(c)
}

// Len returns the number of commands that wait.
func (c *Commands) Len() int { return c.buffer().Len() }

// Reset discards the commands.
func (c *Commands) Reset() { c.buffer().Reset() }

// Apply carries out the commands on w and empties c. One that fails does not
// stop the rest, and their errors are joined. A panic in a hook reaches the
// caller, and discards the rest. In parallel code Apply fails with [ErrShared]
// and keeps the commands.
func (c *Commands) Apply(w *World) error {
	if c.Len() > 0 && w.core().Shared() {
		return fmt.Errorf("muster: Commands.Apply: %w", ErrShared)
	}
	return c.buffer().Apply(w.core())
}

// Create records a [World.Create], which can fail with [ErrFull].
//
// The result is a placeholder, never alive. Later commands in c take it for the
// new entity: as an argument, and in the fields, arrays and slices of their
// values. Anywhere else, a map or a closure included, it stays a dead id.
func (c *Commands) Create() Entity {
	id := command.Placeholder()
	command.Record(c.buffer(), id, createCommand{})
	return Entity(id)
}

// DeferSpawn records a [Bundle.Spawn] in c. It returns a placeholder, as
// [Commands.Create] does.
func (b *Bundle[B]) DeferSpawn(c *Commands, v B) Entity {
	b.bundle.World() // A zero Bundle panics here, rather than in Apply.
	id := command.Placeholder()
	command.Record(c.buffer(), id, spawnCommand[B]{b, v})
	return Entity(id)
}

// Destroy records a [World.Destroy].
func (c *Commands) Destroy(e Entity) { command.Record(c.buffer(), core.ID(e), destroyCommand{}) }

// DestroyDeep records a [World.DestroyDeep].
func (c *Commands) DestroyDeep(e Entity) {
	command.Record(c.buffer(), core.ID(e), destroyCommand{deep: true})
}

// SetParent records a [World.SetParent], which can fail with [ErrCycle]. It is
// skipped if either entity is dead.
func (c *Commands) SetParent(child, parent Entity) {
	command.Record(c.buffer(), core.ID(child), parentCommand{parent})
}

// Do records a call of f, for whatever has no command of its own.
func (c *Commands) Do(f func(*World) error) {
	mustFunc("Commands.Do", f == nil)
	command.Record(c.buffer(), core.ID{}, doCommand(f))
}

// DeferAdd records an [Add] in c, which can fail with [ErrExists].
func DeferAdd[T any](c *Commands, e Entity, v T) {
	command.Record(c.buffer(), core.ID(e), putCommand[T]{v, true})
}

// DeferSet records a [Set] in c.
func DeferSet[T any](c *Commands, e Entity, v T) {
	command.Record(c.buffer(), core.ID(e), putCommand[T]{v, false})
}

// DeferRemove records a [Remove] in c, which can fail with [ErrMissing].
func DeferRemove[T any](c *Commands, e Entity) {
	command.Record(c.buffer(), core.ID(e), takeCommand[T]{strict: true})
}

// DeferDiscard records a [Discard] in c.
func DeferDiscard[T any](c *Commands, e Entity) {
	command.Record(c.buffer(), core.ID(e), takeCommand[T]{})
}

// DeferMarkChanged records a [MarkChanged] in c.
func DeferMarkChanged[T any](c *Commands, e Entity) {
	command.Record(c.buffer(), core.ID(e), markCommand[T]{})
}

type createCommand struct{}

func (*createCommand) Apply(b *command.Buffer, w *core.World, placeholder core.ID) error {
	err := w.CheckRoom("Commands.Create", 1)
	if err == nil {
		b.Made(placeholder, core.ID((*World)(w).Create()))
	}
	return err
}

type spawnCommand[B any] struct {
	bundle *Bundle[B]
	value  B
}

func (c *spawnCommand[B]) Apply(b *command.Buffer, w *core.World, placeholder core.ID) error {
	if c.bundle.bundle.World() != w {
		return errors.New("muster: DeferSpawn: the Bundle belongs to another World")
	}
	err := w.CheckRoom("DeferSpawn", 1)
	if err == nil {
		command.ResolveIn(b, &c.value)
		b.Made(placeholder, core.ID(c.bundle.Spawn(c.value)))
	}
	return err
}

type destroyCommand struct{ deep bool }

func (c *destroyCommand) Apply(_ *command.Buffer, w *core.World, e core.ID) error {
	w.Destroy(e, c.deep)
	return nil
}

type parentCommand struct{ parent Entity }

func (c *parentCommand) Apply(b *command.Buffer, engine *core.World, e core.ID) error {
	w, parent := (*World)(engine), Entity(b.Resolve(core.ID(c.parent)))
	if !w.Alive(Entity(e)) || !parent.IsZero() && !w.Alive(parent) {
		return nil
	}
	return w.SetParent(Entity(e), parent)
}

type doCommand func(*World) error

func (c *doCommand) Apply(_ *command.Buffer, w *core.World, _ core.ID) error {
	return (*c)((*World)(w))
}

type putCommand[T any] struct {
	value  T
	strict bool
}

func (c *putCommand[T]) Apply(b *command.Buffer, w *core.World, e core.ID) error {
	t := Type[T]((*World)(w))
	if c.strict && t.Has(Entity(e)) {
		return fmt.Errorf("muster: DeferAdd %v on entity %v: %w", &t.typ, e, ErrExists)
	}
	command.ResolveIn(b, &c.value)
	t.Set(Entity(e), c.value)
	return nil
}

type takeCommand[T any] struct{ strict bool }

func (c *takeCommand[T]) Apply(_ *command.Buffer, engine *core.World, e core.ID) error {
	w := (*World)(engine)
	if c.strict && w.Alive(Entity(e)) && !Has[T](w, Entity(e)) {
		return fmt.Errorf("muster: DeferRemove %v on entity %v: %w", &Type[T](w).typ, e, ErrMissing)
	}
	Discard[T](w, Entity(e))
	return nil
}

type markCommand[T any] struct{}

func (*markCommand[T]) Apply(_ *command.Buffer, w *core.World, e core.ID) error {
	MarkChanged[T]((*World)(w), Entity(e))
	return nil
}
