package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// A keyboard is the real one, or a script that stands in for it.
type keyboard struct {
	script      []hold
	frame       int
	now, before []ebiten.Key
}

// A hold is one line of a script: keys that are down for a span of frames.
type hold struct {
	first, last int
	keys        []ebiten.Key
}

// newKeyboard reads a script, unless the path is empty.
func newKeyboard(path string) (*keyboard, error) {
	k := new(keyboard)
	if path == "" {
		return k, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 {
			h, err := parseHold(words)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
			k.script = append(k.script, h)
		}
	}
	if len(k.script) == 0 {
		return nil, fmt.Errorf("%s: the script has no frames", path)
	}
	return k, nil
}

func parseHold(words []string) (hold, error) {
	from, to, isSpan := strings.Cut(words[0], "-")
	if !isSpan {
		to = from
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if firstErr != nil || lastErr != nil || first < 1 || last < first {
		return hold{}, fmt.Errorf("%q is not a frame from 1 up, or a span such as 10-25", words[0])
	}
	h := hold{first, last, make([]ebiten.Key, len(words)-1)}
	for i, name := range words[1:] {
		if h.keys[i].UnmarshalText([]byte(name)) != nil {
			return hold{}, fmt.Errorf("unknown key %q", name)
		}
	}
	return h, nil
}

// poll moves on to the next frame.
func (k *keyboard) poll() {
	k.frame++
	k.now, k.before = k.before[:0], k.now
	if k.script == nil {
		k.now = inpututil.AppendPressedKeys(k.now)
	}
	for _, h := range k.script {
		if h.first <= k.frame && k.frame <= h.last {
			k.now = append(k.now, h.keys...)
		}
	}
}

// held reports whether any of the keys is down.
func (k *keyboard) held(keys ...ebiten.Key) bool {
	return slices.ContainsFunc(k.now, func(key ebiten.Key) bool { return slices.Contains(keys, key) })
}

// pressed reports whether a key went down in this frame.
func (k *keyboard) pressed(key ebiten.Key) bool {
	return k.held(key) && !slices.Contains(k.before, key)
}

// finished reports whether this is the last frame of a script.
func (k *keyboard) finished() bool {
	return k.script != nil && !slices.ContainsFunc(k.script, func(h hold) bool { return h.last > k.frame })
}
