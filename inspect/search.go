package inspect

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode"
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
	names, want := core.TypeFor[registry.Name](g.core), appendLower(nil, text)
	var (
		last    registry.Name // neighbours often come from one prefab
		matched bool
		lower   []byte
	)
	return func(slot uint32) bool {
		name := core.As[registry.Name](names.At(slot))
		if name != nil && *name != last {
			lower = appendLower(lower[:0], string((*name)[:min(len(*name), maxText)]))
			last, matched = *name, bytes.Contains(lower, want)
		}
		return name != nil && matched
	}
}

func appendLower(dst []byte, s string) []byte {
	for _, r := range s {
		switch {
		case r >= utf8.RuneSelf:
			dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
		case 'A' <= r && r <= 'Z':
			dst = append(dst, byte(r-'A'+'a'))
		default:
			dst = append(dst, byte(r))
		}
	}
	return dst
}
