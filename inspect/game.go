package inspect

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// maxName is the most characters shown of an entity's or a system's name.
const maxName = 120

// A game is everything that only the game's goroutine may touch.
type game struct {
	scheduler *system.Scheduler
	world     *registry.World
	core      *core.World
	prefabs   *prefab.Library
	readOnly  bool
	times     recorder
}

func newGame(s *system.Scheduler, c config) *game {
	return &game{scheduler: s, world: s.World(), core: (*core.World)(s.World()), prefabs: c.prefabs, readOnly: c.readOnly}
}

// run gives a task its turn. A panic, as from a hook, goes to the page and not
// to the game.
func (g *game) run(t task, deadline time.Time) (reply any, err error) {
	defer func() {
		if v := recover(); v != nil {
			g.world.Settle()
			err = failf(http.StatusInternalServerError, "panic: %v", v)
		}
	}()
	return t(g, deadline)
}

type statusReply struct {
	Entities int  `json:"entities"`
	Paused   bool `json:"paused"`
	ReadOnly bool `json:"readOnly"`
}

func (g *game) status() statusReply {
	return statusReply{g.world.Len(), g.scheduler.Paused(), g.readOnly}
}

// A catalogReply holds the names that the page offers as one types.
type catalogReply struct {
	Types   []string `json:"types,omitempty"`
	Prefabs []string `json:"prefabs,omitempty"`
}

func (g *game) catalog() catalogReply {
	c := catalogReply{Types: slices.Sorted(g.queryNames)}
	if g.prefabs != nil {
		c.Prefabs = g.prefabs.Names()
	}
	return c
}

// queryNames yields the names of the types that an entity can have.
func (g *game) queryNames(yield func(string) bool) {
	for _, t := range g.core.Types() {
		if !t.IsResource() && !yield(typeName(t)) {
			return
		}
	}
}

// typeName returns the registered name of t, or else its Go name.
func typeName(t *core.Type) string { return label(cmp.Or(t.Name(), t.GoType().String())) }

// label makes someone's name for a thing fit for one line of the page.
func label(name string) string { return literal.Printable(literal.Shorten(name, maxName)) }

// A ref is a link to an entity.
type ref struct {
	ID   registry.Entity `json:"id"`
	Name string          `json:"name,omitempty"`
	Dead bool            `json:"dead,omitempty"`
}

func (g *game) ref(e registry.Entity) ref { return ref{e, label(g.world.Name(e)), !g.world.Alive(e)} }

func (g *game) mustBeAlive(e registry.Entity) error {
	if !g.world.Alive(e) {
		return failf(http.StatusNotFound, "%v: %w", e, registry.ErrDead)
	}
	return nil
}
