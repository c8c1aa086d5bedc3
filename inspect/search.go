package inspect

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

// minDigits is the shortest part of a UUID that is searched for. Fewer digits
// would match a great many entities by chance.
const minDigits = 6

// search returns the test for a whole UUID, or for part of a name or a UUID in
// any letter case. It returns nil for blank text.
func (g *game) search(text string) test {
	if text, _ = literal.Trim(text); text == "" {
		return nil
	}
	byName := g.nameContains(text)
	if u, err := uuid.Parse(text); err == nil {
		id := core.IDFromUUID(u)
		return or(func(slot uint32) bool { return g.core.IDAt(slot) == id }, byName)
	}
	digits := []byte(strings.ToLower(strings.ReplaceAll(text, "-", "")))
	if len(digits) < minDigits || len(bytes.Trim(digits, "0123456789abcdef")) > 0 {
		return byName
	}
	return or(byName, func(slot uint32) bool {
		var all [32]byte
		u := g.core.IDAt(slot).UUID()
		hex.Encode(all[:], u[:])
		return bytes.Contains(all[:], digits)
	})
}

func (g *game) nameContains(text string) test {
	names := core.TypeFor[registry.Name](g.core)
	return func(slot uint32) bool {
		name := core.As[registry.Name](names.At(slot))
		return name != nil && containsFold(string(*name), text)
	}
}

// containsFold reports whether the start of s holds part, which is not empty, in
// any letter case that has the same length.
func containsFold(s, part string) bool {
	const lower = 'a' - 'A'
	first := part[0] | lower
	for i := range min(len(s), maxText) - len(part) + 1 {
		if (s[i]|lower == first || s[i]&first >= utf8.RuneSelf) && strings.EqualFold(s[i:i+len(part)], part) {
			return true
		}
	}
	return false
}
