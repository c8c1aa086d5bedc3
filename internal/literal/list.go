package literal

import (
	"strings"
	"unicode/utf8"
)

// items are the parts of a list, vector or struct. They are cut off one by one,
// so that a huge list needs no memory beyond its values.
type items struct {
	n      int // in all
	rest   span
	spaced bool // spaces separate them, and not commas
}

// next returns the next of the n items.
func (it *items) next() span {
	if !it.spaced {
		item, _, _ := it.cut() // split has found no error
		return item
	}
	s := it.rest
	end := wordLen(s.text)
	it.rest = s.slice(end, len(s.text)).trim()
	return s.slice(0, end)
}

// wordLen returns the length of the word that s starts with. The spaces beside a
// | do not end it.
func wordLen(s string) int {
	for end := 0; ; {
		i := strings.IndexFunc(s[end:], IsSpace)
		if i < 0 {
			return len(s)
		}
		rest := strings.TrimLeftFunc(s[end+i:], IsSpace)
		if rest == "" || !strings.HasSuffix(s[:end+i], "|") && rest[0] != '|' {
			return end + i
		}
		end = len(s) - len(rest)
	}
}

// cut takes the text up to the next comma outside quotes and brackets, and
// reports whether there was such a comma.
func (it *items) cut() (item span, comma bool, _ *Error) {
	s := it.rest
	text := strings.TrimLeftFunc(s.text, IsSpace)
	s = s.slice(len(s.text)-len(text), len(s.text))
	end := 0
	for valueStart := true; end < len(s.text) && s.text[end] != ','; {
		n, err := skip(s.slice(end, len(s.text)), valueStart)
		if err != nil {
			return span{}, false, err
		}
		r, _ := utf8.DecodeRuneInString(s.text[end:])
		end, valueStart = end+n, r == '=' && s.in.modern || valueStart && IsSpace(r)
	}
	it.rest = s.slice(min(end+1, len(s.text)), len(s.text))
	return s.slice(0, end).trim(), end < len(s.text), nil
}

// tuple returns the items of a vector or struct, whose brackets are optional.
func tuple(s span, words bool) (items, *Error) {
	if strings.HasPrefix(s.text, "(") || strings.HasPrefix(s.text, "[") {
		n, err := bracketLen(s)
		if err != nil {
			return items{}, err
		}
		if n == len(s.text) {
			return split(s.inner(), words)
		}
	}
	return split(s, words)
}

// split checks and counts the items of s, which commas separate or end. If they are
// words, spaces may separate them instead, but not as well.
func split(s span, words bool) (items, *Error) {
	list, spaces, spaced := items{rest: s}, false, span{}
	for scan, comma := list, true; comma; {
		var item span
		var err *Error
		switch item, comma, err = scan.cut(); {
		case err != nil:
			return items{}, err
		case item.text != "":
			if end := unseparatedGroup(item); end > 0 {
				return items{}, errorf(item.at+end, "missing a comma at the end of this line")
			}
			list.n++
			if words && !spaces && wordLen(item.text) < len(item.text) {
				spaces, spaced = true, item
			}
		case comma:
			return items{}, errorf(item.at, "missing value beside a comma")
		}
	}
	if !spaces {
		return list, nil
	}
	if strings.Contains(s.text, ",") {
		if end := strings.IndexByte(spaced.text, '\n'); end >= 0 && s.in.InFile {
			return items{}, errorf(spaced.at+end, "missing a comma at the end of this line")
		} else if strings.Contains(s.text, "\n") {
			s = spaced // The place to show is on its own line.
		}
		return items{}, errorf(s.at, "mixed separators in %s: use commas or spaces, not both; decimals take a point, as in 1.5", Show(s.text))
	}
	list = items{rest: s.trim(), spaced: true}
	for scan := list; scan.rest.text != ""; scan.next() {
		list.n++
	}
	return list, nil
}

// unseparatedGroup returns the length of the bracketed group that an item starts
// with, if the item goes on in a further line, and else 0.
func unseparatedGroup(item span) int {
	if !item.in.InFile || item.text[0] != '(' && item.text[0] != '[' || !strings.Contains(item.text, "\n") {
		return 0
	}
	if n, _ := bracketLen(item); strings.Contains(item.text[n:], "\n") {
		return n
	}
	return 0
}

// skip returns the length of what s starts with: a bracketed group, a quoted
// text if an item starts here, or one character.
func skip(s span, itemStart bool) (int, *Error) {
	r, size := utf8.DecodeRuneInString(s.text)
	switch {
	case r == '(' || r == '[':
		return bracketLen(s)
	case r == ')' || r == ']':
		return 0, errorf(s.at, "this %c closes nothing", r)
	case itemStart && r == '@' && s.in.modern:
		size = RefLen(s.text)
	case itemStart && IsQuote(r):
		if size = QuoteLen(s.text); size < 0 {
			return 0, errorf(s.at, "this quote is never closed")
		}
	}
	return size, nil
}

// bracketLen returns the length of the bracketed group that s starts with.
func bracketLen(s span) (int, *Error) {
	var open [MaxDepth]int
	depth, itemStart := 0, true
	for i := 0; i < len(s.text); {
		r, size := utf8.DecodeRuneInString(s.text[i:])
		switch {
		case r == '(' || r == '[':
			if depth == MaxDepth {
				return 0, errorf(s.at+i, "brackets nest deeper than the limit of %d", MaxDepth)
			}
			open[depth] = i
			depth++
		case r == ')' || r == ']':
			depth--
			if opener := s.text[open[depth]]; (opener == '(') != (r == ')') {
				return 0, errorf(s.at+i, "this %c does not match the %c before it", r, opener)
			}
			if depth == 0 {
				return i + 1, nil
			}
		case itemStart && r == '@' && s.in.modern:
			size = RefLen(s.text[i:])
		case itemStart && IsQuote(r):
			if size = QuoteLen(s.text[i:]); size < 0 {
				return 0, errorf(s.at+i, "this quote is never closed")
			}
		}
		itemStart = r == '(' || r == '[' || r == ',' || r == '=' && s.in.modern || itemStart && IsSpace(r)
		i += size
	}
	advice := ""
	if bracket := s.text[open[depth-1]]; s.in.InFile && bracket == '[' {
		advice = "; to go on over several lines, end the line at the ["
	} else if s.in.InFile {
		advice = "; inside brackets, separate with commas and not slashes"
	}
	return 0, errorf(s.at+open[depth-1], "this %c is never closed%s", s.text[open[depth-1]], advice)
}
