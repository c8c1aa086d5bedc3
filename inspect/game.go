package inspect

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/probe"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// maxName is the most characters shown of an entity's or a system's name.
const maxName = 120

// A game is everything that only the game's goroutine may touch.
type game struct {
	config
	progress
	scheduler *system.Scheduler
	world     *registry.World
	core      *core.World
	started   time.Time
	times     recorder
	edits     edits
	history   *history
	locked    lockedTypes
	switched  map[string]bool // These are the systems that clients have switched, by name.
	era       uint64          // This is the World's, as of the edits.
	awaited   bool            // A request has asked something of the next Update, and the others wait for that.
}

func newGame(s *system.Scheduler, c config) *game {
	g := &game{
		config: c, progress: progress{probe: probe.SchedulerOf(s)},
		scheduler: s, world: s.World(), core: (*core.World)(s.World()), started: time.Now(), switched: map[string]bool{},
	}
	if c.historyBytes > 0 && !c.readOnly {
		g.history = &history{limit: c.historyBytes}
	}
	return g
}

var errFull = errors.New("the World has no room for that many more entities")

// run gives a task its turn. A panic, as from a hook, goes to the page and not
// to the game.
func (g *game) run(t task, deadline time.Time) (reply any, err error) {
	defer func() {
		if v := recover(); v != nil {
			g.world.Settle()
			err = failf(http.StatusInternalServerError, "panic: %v", v)
			if cause, _ := v.(error); errors.Is(cause, registry.ErrFull) {
				err = errFull
			}
		}
	}()
	g.dropOutdatedEdits()
	return t(g, deadline)
}

// label makes someone's name for a thing fit for one line of the page.
func label(name string) string { return literal.Printable(literal.Shorten(name, maxName)) }

// A ref is a link to an entity.
type ref struct {
	ID       registry.Entity `json:"id"`
	Name     string          `json:"name,omitempty"`
	Dead     bool            `json:"dead,omitempty"`
	Disabled bool            `json:"disabled,omitempty"`
}

func (g *game) ref(e registry.Entity) ref {
	return ref{e, label(g.world.Name(e)), !g.world.Alive(e), g.disabled(e)}
}

// title names an entity in a sentence: by its name, or the end of its UUID.
func (g *game) title(e registry.Entity) string {
	id := e.UUID().String()
	return cmp.Or(label(g.world.Name(e)), "entity "+id[len(id)-8:])
}

func (g *game) mustBeAlive(e registry.Entity) error {
	switch {
	case e.IsZero():
		return failf(http.StatusNotFound, "the request leaves out an entity that it needs")
	case !g.world.Alive(e):
		return failf(http.StatusNotFound, "the entity %v is not alive", e)
	}
	return nil
}
