package ebitengame

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
)

// A Script gives the keys that are down in a frame, counted from 1, and whether that
// frame is the last. It is called before the frame, and may look at the World.
type Script func(frame int) (keys []ebiten.Key, last bool)

// A hold is one line of a script: keys that are down for a span of frames.
type hold struct {
	first, last int
	keys        []ebiten.Key
}

// ReadScript reads a Script from a text file. Each line is a frame or a span of
// frames, and the keys that are down in it, by Ebitengine's names. The script ends
// with the latest frame named.
//
//	2      Enter
//	3-150  Space Left  # a comment
func ReadScript(path string) (Script, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var holds []hold
	end := 0
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 {
			h, err := parseHold(words)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
			holds, end = append(holds, h), max(end, h.last)
		}
	}
	if len(holds) == 0 {
		return nil, fmt.Errorf("%s: the script has no frames", path)
	}
	return func(frame int) (keys []ebiten.Key, last bool) {
		for _, h := range holds {
			if h.first <= frame && frame <= h.last {
				keys = append(keys, h.keys...)
			}
		}
		return keys, frame >= end
	}, nil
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
