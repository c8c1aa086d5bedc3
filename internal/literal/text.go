package literal

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsSpace reports whether r is blank: a Unicode space, non-breaking ones
// included, or one of the zero-width marks that come along with pasted text.
func IsSpace(r rune) bool {
	return !isInk(r) && isBlank(r)
}

// isInk reports whether r is a visible ASCII character.
func isInk(r rune) bool { return r > ' ' && r < 0x7f }

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// Trim returns s without the spaces around it, and how many bytes it lost at
// the front.
func Trim(s string) (trimmed string, skipped int) {
	if s == "" || isInk(rune(s[0])) && isInk(rune(s[len(s)-1])) {
		return s, 0
	}
	trimmed = strings.TrimLeftFunc(s, IsSpace)
	return strings.TrimRightFunc(trimmed, IsSpace), len(s) - len(trimmed)
}

// PlainSpaces replaces tabs and non-breaking spaces by ordinary spaces.
func PlainSpaces(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || r == '\u00a0' || r == '\u2007' || r == '\u202f' {
			return ' '
		}
		return r
	}, s)
}

// IsQuote reports whether r is a straight or typographic double quote.
func IsQuote(r rune) bool { return r == '"' || r == '“' || r == '”' || r == '„' }

// IsControl reports whether r cannot stand within a line of a text file.
func IsControl(r rune) bool { return r < ' ' && r != '\t' && r != '\f' || r == 0x7f }

// QuoteLen returns the length in bytes of the quoted text at the start of s,
// both quotes included: 0 if s starts with no quote, -1 if it is never closed.
// Only a straight quote closes a straight one, so it can hold typographic ones.
func QuoteLen(s string) int {
	open, i := utf8.DecodeRuneInString(s)
	if !IsQuote(open) {
		return 0
	}
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		i += size
		if !closes(open, r) {
			continue
		}
		next, size := utf8.DecodeRuneInString(s[i:])
		if !closes(open, next) {
			return i
		}
		i += size
	}
	return -1
}

func closes(open, r rune) bool { return r == '"' || open != '"' && IsQuote(r) }

// Unquote returns the text between the quotes, if s is exactly one quoted text.
func Unquote(s string) (text string, ok bool) {
	if s == "" || QuoteLen(s) != len(s) {
		return s, false
	}
	open, first := utf8.DecodeRuneInString(s)
	_, last := utf8.DecodeLastRuneInString(s)
	var b strings.Builder
	doubled := false
	for _, r := range s[first : len(s)-last] {
		switch {
		case !closes(open, r):
			b.WriteRune(r)
		case !doubled:
			b.WriteByte('"')
			doubled = true
		default:
			doubled = false
		}
	}
	return b.String(), true
}

// Quote returns s as it must be written to be read back as one piece of text,
// anywhere in a file: bare if that is safe, else in quotes. The format has no
// escapes, so it fails on line breaks, control characters and invalid UTF-8.
func Quote(s string) (string, error) {
	if !utf8.ValidString(s) || strings.ContainsFunc(s, IsControl) {
		return "", errorf(0, "%s holds a line break or other bytes that a prefab file cannot", Show(s))
	}
	bare := s != "" && s[0] != '/' && s[0] != '@' && s[len(s)-1] != '/' && !strings.ContainsFunc(s, func(r rune) bool {
		return IsSpace(r) || IsQuote(r) || strings.ContainsRune(",=:()[]", r)
	})
	if bare {
		return s, nil
	}
	return quoted(s), nil
}

func quoted(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }

// Show quotes someone's text for a message, shortened if it is long.
func Show(s string) string { return strconv.Quote(Shorten(s, 60)) }

// Printable replaces whatever would act on a terminal by a Go escape.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' { // joiners are part of Persian and of emoji
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// Shorten cuts s to n characters, and marks the cut.
func Shorten(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i] + "…"
		}
	}
	return s
}
