package view

import "github.com/muster/muster/internal/core"

// pieces appends the rows of a selection to list, in order and in Runs of at
// most size rows. They are good for as long as the caller keeps a loop open and
// changes nothing structurally.
func pieces(list []core.Run, sel core.Selection, size int) []core.Run {
	var c core.Cursor
	for c.Open(sel); c.Next(); {
		for lo := 0; lo < c.N; lo += size {
			list = append(list, c.Cut(lo, min(lo+size, c.N)))
		}
	}
	return list
}
