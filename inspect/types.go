package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/system"
)

// A typeKind is the types that fit some place in a request.
type typeKind struct {
	noun string
	has  func(*core.Type) bool
}

var (
	components = typeKind{"component", (*core.Type).IsComponent}
	relations  = typeKind{"relation", (*core.Type).IsRelation}
	resources  = typeKind{"resource", func(t *core.Type) bool { return t.IsResource() || t.UnwatchedResource() != nil }}
	queryTerms = typeKind{"component", func(t *core.Type) bool { return !t.IsResource() }}
)

// isOfStates reports whether a [system.States] keeps its records in t. They are changed through that.
func isOfStates(t *core.Type) bool {
	return t.GoType().PkgPath() == reflect.TypeFor[system.Scheduler]().PkgPath() && strings.HasPrefix(t.Name(), "muster.")
}

// typeName returns the registered name of t, or else its Go name.
func typeName(t *core.Type) string { return label(cmp.Or(t.Name(), t.GoType().String())) }

func (g *game) typeNames(kind typeKind) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, t := range g.core.Types() {
			if kind.has(t) && !yield(typeName(t)) {
				return
			}
		}
	}
}

func (g *game) findType(kind typeKind, ref typeRef) (*core.Type, error) {
	switch t := g.core.TypeByID(ref.id); {
	case ref.name != "":
		return g.typeNamed(kind, ref.name)
	case ref.id == 0:
		return nil, errors.New(`the request needs a "type"`)
	case t == nil || !kind.has(t):
		return nil, fmt.Errorf("there is no %s type %d", kind.noun, ref.id)
	default:
		return t, nil
	}
}

// typeNamed finds a type by its registered name or else by its Go name, with or
// without the package.
func (g *game) typeNamed(kind typeKind, name string) (found *core.Type, err error) {
	if t := g.core.TypeByName(name); t != nil && kind.has(t) {
		return t, nil
	}
	for _, t := range g.core.Types() {
		goType := t.GoType()
		if !kind.has(t) || t.IsRaw() || !strings.EqualFold(name, goType.String()) && !strings.EqualFold(name, goType.Name()) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("%s could be %s or %s", literal.Show(name), typeName(found), typeName(t))
		}
		found = t
	}
	if found == nil {
		return nil, fmt.Errorf("unknown %s %s%s", kind.noun, literal.Show(name), suggest.Hint(name, g.typeNames(kind)))
	}
	return found, nil
}

// A catalogReply holds the names that the page offers.
type catalogReply struct {
	Types      []string     `json:"types,omitempty"` // for a query
	Components []listedType `json:"components,omitempty"`
	Relations  []listedType `json:"relations,omitempty"`
	Prefabs    []string     `json:"prefabs,omitempty"`
}

type listedType struct {
	Type uint32 `json:"type"`
	Name string `json:"name"`
}

func (g *game) catalog() catalogReply {
	c := catalogReply{Types: slices.Sorted(g.typeNames(queryTerms)), Components: g.listTypes(components), Relations: g.listTypes(relations)}
	if g.prefabs != nil {
		c.Prefabs = g.prefabs.Names()
	}
	return c
}

func (g *game) listTypes(kind typeKind) (list []listedType) {
	for _, t := range g.core.Types() {
		if kind.has(t) && !isOfStates(t) {
			list = append(list, listedType{t.ID(), typeName(t)})
		}
	}
	slices.SortStableFunc(list, func(a, b listedType) int { return strings.Compare(a.Name, b.Name) })
	return list
}
