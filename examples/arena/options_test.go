package main

import (
	"io"
	"strings"
	"testing"
)

func TestAHugeBattleIsShorterByDefault(t *testing.T) {
	for args, want := range map[string]int64{
		"":                              300,
		"-entities 100000":              300,
		"-entities 1000000":             30,
		"-entities 10000000":            3,
		"-entities 1000000 -frames 300": 300,
	} {
		o, err := parseOptions(strings.Fields(args), io.Discard)
		if must(t, err); o.frames != want {
			t.Errorf("%q plays %d frames, want %d", args, o.frames, want)
		}
	}
}
