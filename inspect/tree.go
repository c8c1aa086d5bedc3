package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

const (
	pageSize = 100
	maxOpen  = 64   // rows whose children are shown
	stride   = 1024 // slots scanned between looks at the clock
	maxHints = 6    // component names beside a row
)

type row struct {
	ref
	Hint     string `json:"hint,omitempty"`
	Parent   *ref   `json:"parent,omitempty"` // A row under its parent's has none.
	Children int    `json:"children,omitempty"`
	Rows     []row  `json:"rows,omitempty"` // a page of the children, if it is open
	First    int    `json:"first,omitempty"`
}

type entitiesReply struct {
	Rows     []row `json:"rows"`
	PageSize int   `json:"pageSize"`
	Next     int   `json:"next,omitempty"` // where the next page starts, if there is one
	// These count the matches in all and on earlier pages, if that was asked for.
	Total    int `json:"total"`
	Before   int `json:"before"`
	Previous int `json:"previous"` // where the page before this one starts

	Shown *shown `json:"shown,omitempty"`
}

// shown is the page, and the open rows, in which an entity was asked for and found.
type shown struct {
	From int                     `json:"from"`
	Open map[registry.Entity]int `json:"open"`
}

// A listing is one page of the roots or, given a search or a query, of all the
// matches. It goes by slot, so rows keep their places while components come and
// go, and a scan can stop in one frame and go on in the next.
type listing struct {
	search string
	query  []token
	from   int
	count  bool
	open   map[registry.Entity]int // the first child to show

	show registry.Entity

	test    test
	slot    int
	top     int           // This is the slot of the row that show is in or under, or 0.
	earlier [pageSize]int // These are the slots of the latest matches before the page, as a ring.
	found   []registry.Entity
	reply   entitiesReply
}

func readEntities(params url.Values) (task, error) {
	l := &listing{search: params.Get("search"), count: params.Has("count"), open: map[registry.Entity]int{}}
	var err error
	if l.query, err = tokenize(params.Get("query")); err != nil {
		return nil, err
	}
	if l.from, err = position(params.Get("from")); err != nil {
		return nil, err
	}
	if len(params["open"]) > maxOpen {
		return nil, fmt.Errorf("over %d entities are open", maxOpen)
	}
	for _, open := range params["open"] {
		id, first, _ := strings.Cut(open, ":")
		e, err := parseEntity(id)
		if err != nil {
			return nil, err
		}
		if l.open[e], err = position(first); err != nil {
			return nil, err
		}
	}
	if params.Has("show") {
		if l.show, err = parseEntity(params.Get("show")); err != nil {
			return nil, err
		}
		l.count = true
	}
	if !l.count {
		l.slot = l.from
	}
	return l.run, nil
}

func position(text string) (int, error) {
	n, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s is not a place in a list", literal.Show(text))
	}
	return int(n), nil
}

func (l *listing) run(g *game, deadline time.Time) (_ any, err error) {
	if l.test == nil {
		if l.test, err = l.filter(g); err != nil {
			return nil, err
		}
		l.aim(g)
	}
	for l.scan(g.core) {
		if !time.Now().Before(deadline) {
			return nil, errUnfinished
		}
	}
	if l.reply.Before > pageSize {
		l.reply.Previous = l.earlier[l.reply.Before%pageSize]
	}
	if l.reply.Shown != nil {
		l.reply.Shown.From = l.from
	}
	l.reply.Rows, l.reply.PageSize = make([]row, 0, len(l.found)), pageSize
	for _, e := range l.found {
		if !g.world.Alive(e) {
			continue
		}
		r := l.row(g, e)
		if parent := g.world.Parent(e); !parent.IsZero() {
			r.Parent = new(g.ref(parent))
		}
		l.reply.Rows = append(l.reply.Rows, r)
	}
	return l.reply, nil
}

// aim opens the rows above the entity to show, up to the nearest that the list has.
// If there is none within maxOpen, the list is as it would be without that wish.
func (l *listing) aim(g *game) {
	open := map[registry.Entity]int{}
	for e := l.show; g.world.Alive(e) && len(open) <= maxOpen; e = g.world.Parent(e) {
		if slot := g.core.Slot(core.ID(e)); l.test(slot) {
			l.top, l.from, l.reply.Shown = int(slot), 0, &shown{Open: open}
			maps.Copy(l.open, open)
			return
		}
		parent, place := g.world.Parent(e), 0
		for child := range g.world.Children(parent) {
			if child == e {
				break
			}
			place++
		}
		open[parent] = place - place%pageSize
	}
}

// turn leaves the page that has been found for the one that starts at the present slot.
func (l *listing) turn(w *core.World) {
	for _, e := range l.found {
		l.pass(int(w.Slot(core.ID(e))))
	}
	l.from, l.found = l.slot, l.found[:0]
}

// pass counts a match that comes before the page.
func (l *listing) pass(slot int) {
	l.earlier[l.reply.Before%pageSize] = slot
	l.reply.Before++
}

func (l *listing) filter(g *game) (test, error) {
	query, err := g.compile(l.query)
	switch search := g.search(l.search); {
	case query != nil && search != nil:
		return and(query, search), err
	case query != nil || err != nil:
		return query, err
	case search != nil:
		return search, nil
	}
	return func(slot uint32) bool { return g.core.ParentSlot(slot) == 0 }, nil
}

// scan looks at the next slots, and reports whether it has more to do.
func (l *listing) scan(w *core.World) bool {
	for end := l.slot + min(stride, w.Slots()-l.slot); l.slot < end; l.slot++ {
		id := w.IDAt(uint32(l.slot))
		if id == (core.ID{}) || !l.test(uint32(l.slot)) {
			continue
		}
		if l.reply.Total++; l.slot <= l.top && len(l.found) == pageSize {
			l.turn(w)
		}
		switch {
		case l.slot < l.from:
			l.pass(l.slot)
		case len(l.found) < pageSize:
			l.found = append(l.found, registry.Entity(id))
		case l.reply.Next == 0:
			if l.reply.Next = l.slot; !l.count {
				return false
			}
		}
	}
	return l.slot < w.Slots()
}

func (l *listing) row(g *game, e registry.Entity) row {
	r := row{ref: g.ref(e), Hint: g.hint(e), Children: g.core.ChildCount(core.ID(e))}
	first, open := l.open[e]
	if !open || r.Children == 0 {
		return r
	}
	// A descendant can match too. Opening it once keeps the reply linear.
	delete(l.open, e)
	r.First = min(first, (r.Children-1)/pageSize*pageSize)
	skip := r.First
	for child := range g.world.Children(e) {
		if skip--; skip < 0 {
			r.Rows = append(r.Rows, l.row(g, child))
		}
		if len(r.Rows) == pageSize {
			break
		}
	}
	return r
}

// hint names the first few components of e.
func (g *game) hint(e registry.Entity) string {
	var names []string
	for _, t := range g.core.AppendTypes(make([]*core.Type, 0, 16), core.ID(e)) {
		if len(names) == maxHints {
			names = append(names, "…")
			break
		}
		if t.GoType() != reflect.TypeFor[registry.Name]() {
			names = append(names, typeName(t))
		}
	}
	return strings.Join(names, " ")
}
