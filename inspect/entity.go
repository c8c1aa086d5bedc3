package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

const (
	maxAncestors = 8
	maxRefs      = 32

	// A copy as prefab text is made within one frame, so its size is bounded.
	maxCopied      = 256
	maxCopiedItems = 16 * maxItems
)

type entityReply struct {
	ref
	Ancestors  []ref          `json:"ancestors,omitempty"` // nearest first
	Children   int            `json:"children"`
	ChildRefs  []ref          `json:"childRefs,omitempty"` // the first of them
	Prefab     *prefabSummary `json:"prefab,omitempty"`
	Components []component    `json:"components,omitempty"`
	Links      []linkList     `json:"links,omitempty"`
}

// A component is the value of one type, on an entity or as a resource.
type component struct {
	Type   uint32   `json:"type"`
	Name   string   `json:"name"`
	Traits []string `json:"traits,omitempty"`
	Fields []field  `json:"fields,omitempty"`
	Added  bool     `json:"added,omitempty"` // The entity has a prefab, which lacks it.
}

func aboutEntity[R any](read func(*game, registry.Entity) (R, error)) func(url.Values) (task, error) {
	return func(params url.Values) (task, error) {
		e, err := parseEntity(params.Get("id"))
		return func(g *game, _ time.Time) (any, error) {
			if err := g.mustBeAlive(e); err != nil {
				return nil, err
			}
			return read(g, e)
		}, err
	}
}

func (g *game) entity(e registry.Entity) (entityReply, error) {
	id := core.ID(e)
	r := entityReply{ref: g.ref(e), Children: g.core.ChildCount(id)}
	for p := g.world.Parent(e); !p.IsZero() && len(r.Ancestors) < maxAncestors; p = g.world.Parent(p) {
		r.Ancestors = append(r.Ancestors, g.ref(p))
	}
	for _, t := range g.core.AppendTypes(nil, id) {
		r.Components = append(r.Components, g.component(t, t.Find(id)))
	}
	for child := range g.world.Children(e) {
		if r.ChildRefs = append(r.ChildRefs, g.ref(child)); len(r.ChildRefs) == maxRefs {
			break
		}
	}
	r.Links = g.linkLists(e)
	g.compareWithPrefab(&r)
	return r, nil
}

func (g *game) resources() []component {
	named, others := []component{}, []component{}
	for _, t := range g.core.Types() {
		switch p := t.Resource(); {
		case p == nil || isOfStates(t):
		case t.Name() != "":
			named = append(named, g.component(t, p))
		default:
			others = append(others, g.component(t, p))
		}
	}
	return append(named, others...)
}

func (g *game) component(t *core.Type, p core.Pointer) component {
	c := component{Type: t.ID(), Name: typeName(t)}
	locked := isLocked(t)
	if !locked {
		c.Fields = g.fields(t.Value(p))
	}
	trait := func(has bool, name string) {
		if has {
			c.Traits = append(c.Traits, name)
		}
	}
	trait(locked, "has a lock, so is not read")
	trait(t.GoType().Size() == 0, "tag")
	trait(t.IsSparse(), "sparse")
	trait(t.IsTracked(), "tracked")
	trait(t.IsIndexed(), "indexed")
	for _, other := range t.Required() {
		trait(true, "requires "+typeName(other))
	}
	trait(t.IsRaw(), "raw")
	trait(t.Name() == "", "not registered")
	return c
}

type prefabFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// prefabText returns the files of e and its descendants, that of e first.
func (g *game) prefabText(e registry.Entity) ([]prefabFile, error) {
	if err := g.checkCopy(e); err != nil {
		return nil, err
	}
	files, err := prefab.Write(g.world, e, "")
	var list []prefabFile
	// The name of every other file extends the root's.
	for _, name := range slices.SortedFunc(maps.Keys(files), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		list = append(list, prefabFile{name, string(files[name])})
	}
	return list, err
}

func (g *game) checkCopy(root registry.Entity) error {
	w := weigher{items: maxCopiedItems, text: maxCopiedItems * 16}
	for i, tree := 0, []registry.Entity{root}; i < len(tree); i++ {
		id := core.ID(tree[i])
		if len(tree)+g.core.ChildCount(id) > maxCopied {
			return fmt.Errorf("the tree is over the inspector's limit of %d entities; prefab.Write takes more", maxCopied)
		}
		for _, t := range g.core.AppendTypes(nil, id) {
			if t.Name() != "" && !w.fitsInPrefab(t.Value(t.Find(id))) {
				return fmt.Errorf("%s is too large to copy while the game runs; prefab.Write takes more", typeName(t))
			}
		}
		tree = slices.AppendSeq(tree, g.world.Children(tree[i]))
	}
	return nil
}
