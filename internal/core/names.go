package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// stockPrefix begins the one name that a stock type is sure to keep. It gives up
// its other names to any type that a game registers under them.
const stockPrefix = "muster."

// TypeByName returns the Type with a name or alias in any ASCII case, or nil.
func (w *World) TypeByName(name string) *Type { return w.types.names[foldName(name)] }

// SavedName returns the name of t that means the same in every game.
func (t *Type) SavedName() string {
	if t.stockName != "" {
		return t.stockName
	}
	return t.name
}

// TypeBySavedName is TypeByName, less the names that a stock type would give up.
// In a save those stand for a game's own type.
func (w *World) TypeBySavedName(name string) *Type {
	if t := w.TypeByName(name); t != nil && !t.yields(name) {
		return t
	}
	return nil
}

// yields reports whether t would give up one of its names.
func (t *Type) yields(name string) bool {
	return t.stockName != "" && slices.ContainsFunc(t.lent, func(lent string) bool { return sameName(lent, name) })
}

func (w *World) checkNames(t *Type, r Registration) error {
	names := append([]string{r.Name}, r.Aliases...)
	if r.Stock {
		names = []string{stockPrefix + r.Name}
	}
	if t != nil && t.name != "" && !sameName(t.name, r.Name) && !sameName(t.SavedName(), names[0]) {
		return fmt.Errorf("its name %q %w; register it under that to add options, or give another with Alias", t.name, ErrExists)
	}
	for _, name := range names {
		switch other := w.TypeBySavedName(name); {
		case name == "":
			return errors.New("a name cannot be empty")
		case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.TrimSpace(name) != name:
			return fmt.Errorf("the name %q must be UTF-8, with no control character and no space at either end", name)
		case other != nil && other != t:
			return fmt.Errorf("the name %q %w, for %v", name, ErrExists, other)
		}
	}
	return nil
}

// takeNames gives t the names of a Registration that has been checked.
func (t *Type) takeNames(r Registration) {
	w := t.w
	if r.Stock && t.stockName == "" {
		t.stockName = stockPrefix + r.Name
		w.types.names[foldName(t.stockName)] = t
		if t.name == "" && w.TypeByName(r.Name) != nil {
			t.name = t.stockName
		}
	}
	for _, name := range append([]string{r.Name}, r.Aliases...) {
		switch other := w.TypeByName(name); {
		case other == t, other != nil && r.Stock:
			continue
		case other != nil:
			other.giveUp(name)
		case r.Stock:
			t.lent = append(t.lent, name)
		}
		if w.types.names[foldName(name)] = t; t.name == "" {
			t.name = name
		} else {
			t.aliases = append(slices.Clip(t.aliases), name)
		}
	}
}

func (t *Type) giveUp(name string) {
	if sameName(t.name, name) {
		t.name = t.stockName
	}
	t.aliases = slices.DeleteFunc(slices.Clone(t.aliases), func(alias string) bool { return sameName(alias, name) })
}

func sameName(a, b string) bool { return foldName(a) == foldName(b) }

func foldName(name string) string {
	b := []byte(name)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}
