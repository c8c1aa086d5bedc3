package broker

import (
	"strings"
	"testing"
)

func FuzzToken(f *testing.F) {
	for _, name := range []string{"a", "a.b", "=2E", "=", "*", ">", "森", "a b\r\n"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		token := Token(name)
		if back, ok := ZoneOf(token); back != name || ok != (CheckZone(name) == nil) || strings.ContainsAny(token, ".*> \t\r\n") {
			t.Errorf("%q became %q, and then %q, %v", name, token, back, ok)
		}
	})
}
