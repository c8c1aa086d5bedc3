package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/probe"
	"github.com/muster/muster/internal/suggest"
)

type stateRow struct {
	Name    string   `json:"name"`
	Current string   `json:"current"`
	Next    string   `json:"next"`
	Choices []string `json:"choices"`
}

func (g *game) states() []stateRow {
	rows := []stateRow{}
	for _, states := range g.probe.States() {
		current, next := states.Values()
		row := stateRow{Name: current.Type().String(), Current: stateText(current), Next: stateText(next)}
		for _, state := range knownStates(states) {
			row.Choices = append(row.Choices, stateText(state))
		}
		rows = append(rows, row)
	}
	return rows
}

func stateText(state reflect.Value) string {
	if literal.KindOf(state.Type()) == literal.Custom {
		if text, err := literal.CustomText(state); err == nil {
			return label(text)
		}
	}
	return label(fmt.Sprint(state))
}

// knownStates returns the states that the game has named, is in or is going to,
// and all those of a bool or an enum. Numbers and text are in order.
func knownStates(states probe.States) (list []reflect.Value) {
	current, next := states.Values()
	found, t := append(states.Named(), current, next), current.Type()
	names := literal.Names(t)
	if t.Kind() == reflect.Bool {
		names = []string{"false", "true"}
	}
	for _, name := range names {
		if v := reflect.New(t).Elem(); literal.Parse(name, v) == nil {
			found = append(found, v)
		}
	}
	for _, v := range found {
		if !slices.ContainsFunc(list, v.Equal) {
			list = append(list, v)
		}
	}
	slices.SortStableFunc(list, func(a, b reflect.Value) int {
		switch {
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		case a.CanUint():
			return cmp.Compare(a.Uint(), b.Uint())
		}
		return cmp.Compare(stateText(a), stateText(b))
	})
	return list
}

// setState asks for a state by the text that it is shown with, or else in the syntax of prefabs.
func (g *game) setState(c change) (any, error) {
	states, err := g.statesNamed(c.Name)
	if err != nil {
		return nil, err
	}
	known := knownStates(states)
	var texts []string
	for _, state := range known {
		texts = append(texts, stateText(state))
	}
	next := reflect.New(known[0].Type()).Elem()
	i := slices.Index(texts, c.Text)
	if i < 0 && next.Kind() != reflect.String {
		i = slices.IndexFunc(texts, func(text string) bool { return strings.EqualFold(text, strings.TrimSpace(c.Text)) })
	}
	if i >= 0 {
		next = known[i]
	} else if literal.Parse(c.Text, next) != nil {
		return nil, fmt.Errorf("%s is not a state of %s, which has %s", literal.Show(c.Text), next.Type(), strings.Join(texts, ", "))
	}
	g.history.diverge()
	states.SetValue(next)
	g.awaited = true
	return nil, nil
}

// statesNamed finds States by the name of their type, with or without the package.
func (g *game) statesNamed(name string) (probe.States, error) {
	var names []string
	var found []probe.States
	for _, states := range g.probe.States() {
		current, _ := states.Values()
		t := current.Type()
		if t.String() == name {
			return states, nil
		}
		if names = append(names, t.String()); strings.EqualFold(t.Name(), name) {
			found = append(found, states)
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%s is not the type of one of the game's States%s", literal.Show(name), suggest.Hint(name, slices.Values(names)))
	}
	return found[0], nil
}
