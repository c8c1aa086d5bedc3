// Package suggest finds the name that someone probably meant to type.
package suggest

import (
	"fmt"
	"iter"
	"strings"
)

// maxLen bounds the quadratic comparison; longer names get no suggestion.
const maxLen = 128

// Nearest returns the candidate closest to typed, ignoring letter case, or ""
// if none is close. Ties go to the name that sorts first, so the order of the
// candidates does not matter.
func Nearest(typed string, candidates iter.Seq[string]) string {
	if typed == "" || len(typed) > maxLen {
		return ""
	}
	lower := strings.ToLower(typed)
	want := []rune(lower)
	limit := max(1, min((len(want)+1)/3, 4))
	best, bestCost := "", limit+1
	for name := range candidates {
		if len(name) > maxLen {
			continue
		}
		folded := strings.ToLower(name)
		cost := distance(want, []rune(folded), limit)
		if cost > limit && min(len(lower), len(folded)) >= 3 &&
			(strings.Contains(folded, lower) || strings.HasPrefix(lower, folded)) {
			cost = limit + 1 // a shortened or lengthened name ranks below any typo
		} else if cost > limit {
			continue
		}
		if best == "" || cost < bestCost || cost == bestCost && name < best {
			best, bestCost = name, cost
		}
	}
	return best
}

// Hint returns `; did you mean "name"?` for the nearest candidate, or "".
func Hint(typed string, candidates iter.Seq[string]) string {
	if name := Nearest(typed, candidates); name != "" {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b. Any result above limit means "too far".
func distance(a, b []rune, limit int) int {
	if len(a) > len(b)+limit || len(b) > len(a)+limit {
		return limit + 1
	}
	n := len(b) + 1
	rows := make([]int, 3*n)
	before, above, row := rows[:n], rows[n:2*n], rows[2*n:]
	for j := range above {
		above[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
		before, above, row = above, row, before
	}
	return above[len(b)]
}
